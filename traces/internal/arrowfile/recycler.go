package arrowfile

import "math/bits"

// A recycler is an allocator that hands out again the buffers of the batch before. Each batch
// takes about the same ones, which would otherwise be garbage faster than it can be collected.
// It keeps the free buffers by their capacity, a power of two, and is for one goroutine at a time.
type recycler map[int][][]byte

func (r recycler) Allocate(size int) []byte {
	capacity := 1 << bits.Len(uint(max(size, 64)-1))
	free := r[capacity]
	if len(free) == 0 {
		return make([]byte, size, capacity)
	}
	buffer := free[len(free)-1][:size]
	r[capacity] = free[:len(free)-1]
	clear(buffer)
	return buffer
}

func (r recycler) Reallocate(size int, old []byte) []byte {
	buffer := r.Allocate(size)
	copy(buffer, old)
	r.Free(old)
	return buffer
}

func (r recycler) Free(buffer []byte) {
	if cap(buffer) > 0 {
		r[cap(buffer)] = append(r[cap(buffer)], buffer)
	}
}
