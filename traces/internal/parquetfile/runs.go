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

// read fills out with the entries that the next numbers are indexes of. It
// reports whether there were enough numbers, and all were indexes.
func (r *runs) read(out, entries []int64) bool {
	for len(out) > 0 {
		if !r.start() {
			return false
		}
		run := out[:min(len(out), r.left)]
		if r.packed == nil && uint64(r.value) < uint64(len(entries)) {
			fill(run, entries[r.value])
		} else if r.packed == nil || !r.unpack(run, entries) {
			return false
		}
		r.left, out = r.left-len(run), out[len(run):]
	}
	return true
}

// unpack takes as many numbers from each word as it surely holds.
func (r *runs) unpack(out, entries []int64) bool {
	const usableBits = 64 - 7 // a number may begin at the last bit of a byte
	width := r.width & 63
	mask, perWord := uint64(1)<<width-1, int(usableBits/width)
	for len(out) > 0 {
		some := out[:min(len(out), perWord)]
		w := word(r.packed[r.bit/8:]) >> (r.bit % 8)
		if w == 0 && len(entries) > 0 {
			fill(some, entries[0])
		} else {
			for i := range some {
				if w&mask >= uint64(len(entries)) {
					return false
				}
				some[i], w = entries[w&mask], w>>width
			}
		}
		out, r.bit = out[len(some):], r.bit+uint(len(some))*width
	}
	return true
}

func fill(out []int64, value int64) {
	for ; len(out) >= 4; out = out[4:] {
		out[0], out[1], out[2], out[3] = value, value, value, value
	}
	for i := range out {
		out[i] = value
	}
}
