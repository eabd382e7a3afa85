package parquetfile

import (
	"encoding/binary"
	"math"
)

// runs reads Parquet's mix of repeated and bit-packed numbers, a few at a time:
// five bytes of it can stand for two billion values.
type runs struct {
	data  []byte
	width uint // of a number, in bits

	left   int    // in the current run
	value  int64  // that it repeats
	packed []byte // nil if it repeats a value
	bit    uint   // where its next number begins
}

// start moves to a run with numbers left, and reports whether there is one.
func (r *runs) start() bool {
	for r.left == 0 {
		header, n := binary.Uvarint(r.data)
		if n <= 0 || header>>1 > math.MaxInt32 {
			return false
		}
		r.data = r.data[n:]
		size := int(r.width+7) / 8
		r.left, r.packed, r.bit = int(header>>1), nil, 0
		if header&1 != 0 {
			r.left *= 8
			if size = min(r.left/8*int(r.width), len(r.data)); r.width > 0 { // the last run may be cut to its numbers
				r.left, r.packed = size*8/int(r.width), r.data
			}
		}
		if size > len(r.data) {
			r.left = 0
			return false
		}
		r.value, r.data = int64(word(r.data[:size])), r.data[size:]
	}
	return true
}

// word gives the first eight bytes of data, which may have fewer.
func word(data []byte) uint64 {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data)
	}
	var w uint64
	for i, b := range data {
		w |= uint64(b) << (8 * i)
	}
	return w
}

// skipSame passes over the next n numbers if they are one repeated value.
func (r *runs) skipSame(n int) (value int64, same bool) {
	if !r.start() || r.packed != nil || r.left < n {
		return 0, false
	}
	r.left -= n
	return r.value, true
}

// read fills out, and reports whether there were enough numbers.
func (r *runs) read(out []int64) bool {
	for len(out) > 0 {
		if !r.start() {
			return false
		}
		run := out[:min(len(out), r.left)]
		if value := r.value; r.packed == nil {
			for i := range run {
				run[i] = value
			}
		} else {
			packed, bit, width := r.packed, r.bit, r.width
			mask := uint64(1)<<width - 1
			for i := range run {
				run[i] = int64(word(packed[bit/8:]) >> (bit % 8) & mask)
				bit += width
			}
			r.bit = bit
		}
		r.left, out = r.left-len(run), out[len(run):]
	}
	return true
}
