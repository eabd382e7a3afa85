package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

// MaxLine is the length in bytes of the longest line that is read.
const MaxLine = 64 << 20

// ErrLongLine stands in the place of a line longer than MaxLine.
var ErrLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)

const bufferSize = 256 << 10

var (
	byteOrderMark = []byte("\xef\xbb\xbf")
	buffers       = sync.Pool{New: func() any { return new([bufferSize]byte) }}
)

// Lines calls visit with each line of r that is not blank, and its number from
// 1, without a byte-order mark or the white space around it. The line is valid
// only during the call. A line longer than MaxLine is never held whole: visit
// gets ErrLongLine in its place, as soon as the limit is passed. Lines stops at
// the first error from r or from visit.
func Lines(r io.Reader, visit func(number int, line []byte, err error) error) error {
	pooled := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(pooled)
	in := lineReader{r: r, buf: pooled[:0]}
	for number := 1; in.err == nil || len(in.buf) > in.start; number++ {
		line, whole := in.next()
		if len(line) > MaxLine {
			if err := visit(number, nil, ErrLongLine); err != nil {
				return err
			}
			for !whole && in.err == nil {
				_, whole = in.next()
			}
			continue
		}
		if !whole && !errors.Is(in.err, io.EOF) {
			break
		}
		if line = trim(line); len(line) > 0 {
			if err := visit(number, line, nil); err != nil {
				return err
			}
		}
	}
	if errors.Is(in.err, io.EOF) {
		return nil
	}
	return in.err
}

func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark)) }

// A lineReader differs from a bufio.Scanner in that it can go on after a line
// that is too long.
type lineReader struct {
	r     io.Reader
	buf   []byte
	start int // where the next line begins in buf
	err   error
}

// next gives the bytes up to the next line break. If the input ends first, or
// there are more than MaxLine of them, it gives those it has, and false.
func (in *lineReader) next() (line []byte, whole bool) {
	for searched := 0; ; in.fill() {
		rest := in.buf[in.start:]
		if i := bytes.IndexByte(rest[searched:], '\n'); i >= 0 {
			in.start += searched + i + 1
			return rest[:searched+i], true
		}
		if searched = len(rest); in.err != nil || searched > MaxLine {
			in.start = len(in.buf)
			return rest, false
		}
	}
}

// fill reads more input, first making room for it.
func (in *lineReader) fill() {
	if len(in.buf) == cap(in.buf) {
		rest := in.buf[in.start:]
		if len(rest) > cap(in.buf)/2 {
			in.buf = make([]byte, 0, min(2*cap(in.buf), MaxLine+bufferSize))
		}
		in.buf, in.start = append(in.buf[:0], rest...), 0
	}
	n, err := in.r.Read(in.buf[len(in.buf):cap(in.buf)])
	in.buf, in.err = in.buf[:len(in.buf)+n], err
}
