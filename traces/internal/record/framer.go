package record

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"sync"
)

// MaxRecord is the size in bytes of the largest record: a line of a log, a span or a message. A
// file may hold any number of them.
const MaxRecord = 64 << 20

// The errors that stand in the place of more than MaxRecord bytes.
var (
	ErrTooLarge = fmt.Errorf("a record is larger than the limit of %d MiB", MaxRecord>>20)
	errLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", MaxRecord>>20)
)

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// A framer holds the part of a text that is being read. The text is a value on each line, so that
// damage ends with its line, or else one document, which the framer treats as a single line. It
// differs from a bufio.Scanner in that a line may be of any length, if it is taken piece by piece.
type framer struct {
	r      io.Reader
	err    error // of r, or io.EOF
	pooled *[bufferSize]byte
	buf    []byte
	byLine bool

	at, end int  // buf[at:end] is what has been read of the line, and not yet taken
	whole   bool // the line ends at end

	number  int // of the text's line in which buf[counted] stands
	counted int
}

func newFramer(r io.Reader) *framer {
	pooled := buffers.Get().(*[bufferSize]byte)
	return &framer{r: r, pooled: pooled, buf: pooled[:0], number: 1}
}

// close gives up the buffer, and gives any error of the reader.
func (f *framer) close() error {
	f.line() // so that nothing in the buffer is left to count
	buffers.Put(f.pooled)
	if f.err == io.EOF { //nolint:errorlint // a wrapped one is damage
		return nil
	}
	return f.err
}

func (f *framer) rest() []byte { return f.buf[f.at:f.end] }

// line gives the number of the text's line in which the rest begins.
func (f *framer) line() int {
	if !f.byLine {
		f.number += bytes.Count(f.buf[f.counted:f.at], []byte("\n"))
	}
	f.counted = f.at
	return f.number
}

// more at least doubles the rest, so that a value which is tried again after each call takes linear
// time. It reports false if the line is whole, or if the rest is too large to grow.
func (f *framer) more() bool {
	if f.whole || f.end-f.at > MaxRecord {
		return false
	}
	f.fill(2*(f.end-f.at) + 1)
	f.findEnd()
	return true
}

// fill reads until so many bytes are at hand, or more than MaxRecord, or the text ends.
func (f *framer) fill(size int) {
	for size = min(size, MaxRecord+1); f.err == nil && len(f.buf)-f.at < size; {
		if len(f.buf) == cap(f.buf) {
			f.line()
			unread := f.buf[f.at:]
			if len(unread) > cap(f.buf)/2 {
				f.buf = make([]byte, 0, min(2*cap(f.buf), MaxRecord+bufferSize))
			}
			f.buf, f.at, f.end, f.counted = append(f.buf[:0], unread...), 0, f.end-f.at, 0
		}
		n, err := f.r.Read(f.buf[len(f.buf):cap(f.buf)])
		f.buf, f.err = f.buf[:len(f.buf)+n], err
	}
}

func (f *framer) findEnd() {
	if f.byLine {
		if i := bytes.IndexByte(f.buf[f.end:], '\n'); i >= 0 {
			f.end, f.whole = f.end+i, true
			return
		}
	}
	f.end, f.whole = len(f.buf), f.err != nil
}

// startLine reports whether there is any text left. A file that was made by joining others has
// their byte-order marks at the starts of lines.
func (f *framer) startLine() bool {
	const mark = "\uFEFF"
	if f.fill(len(mark)); bytes.HasPrefix(f.buf[f.at:], []byte(mark)) {
		f.at += len(mark)
	}
	f.end = f.at
	f.findEnd()
	return f.at < len(f.buf) || f.err == nil
}

// nextLine passes over the rest of the line, and reports whether another follows.
func (f *framer) nextLine() bool {
	for f.at = f.end; f.byLine && f.more(); {
		f.at = f.end
	}
	if !f.byLine || f.end == len(f.buf) {
		return false
	}
	f.at, f.end, f.number = f.end+1, f.end+1, f.number+1
	return f.startLine()
}

// Lines calls visit with each line of r that is not blank, and its number from 1, without the
// white space around it. The line is valid only during the call. One that is longer than MaxRecord
// is never held whole: visit gets an error in its place. Lines stops at the first error from r or
// from visit.
func Lines(r io.Reader, visit func(number int, line []byte, err error) error) error {
	f := newFramer(r)
	f.byLine = true
	for more := f.startLine(); more; more = f.nextLine() {
		for growing := true; growing; {
			growing = f.more()
		}
		var err error
		switch line := bytes.TrimSpace(f.rest()); {
		case len(f.rest()) > MaxRecord:
			err = visit(f.number, nil, errLongLine)
		case f.end == len(f.buf) && f.err != io.EOF: //nolint:errorlint // a fault of the reader has cut the line
		case len(line) > 0:
			err = visit(f.number, line, nil)
		}
		if err != nil {
			return cmp.Or(err, f.close())
		}
	}
	return f.close()
}

// spansLines reports whether a text opens with a value that goes on past its first line.
func spansLines(head []byte) bool {
	first, _, broken := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	first = bytes.TrimSpace(first)
	if rest, isList := bytes.CutPrefix(first, []byte("[")); isList {
		rest = bytes.TrimSpace(rest)
		return len(rest) == 0 || rest[0] == '{' && !bytes.HasSuffix(rest, []byte("]"))
	}
	return broken && first[0] == '{' && bytes.ContainsAny(first[len(first)-1:], "{[,")
}
