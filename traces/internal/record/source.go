package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrTooLarge refuses a record of more than MaxRecord bytes.
var ErrTooLarge = fmt.Errorf("a record is larger than the limit of %d MiB", MaxRecord>>20)

// A source feeds a JSON decoder. If the file has a value on each line it gives one
// line at a time, so that damage ends with its line. No line is ever held whole.
type source struct {
	text    *bufio.Reader
	decoder *jsontext.Decoder
	byLine  bool

	breaks  int   // the line breaks that have been given
	given   int64 // the bytes that the decoder has been given since it was reset
	atBreak bool  // the current line has been given whole
	err     error // of the file, or io.EOF
}

func newSource(r io.Reader, decoder *jsontext.Decoder) *source {
	s := &source{text: bufio.NewReaderSize(r, HeadSize), decoder: decoder}
	head, err := s.text.Peek(HeadSize)
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	text := bytes.TrimPrefix(head, byteOrderMark)
	s.byLine = !spansLines(text)
	_, _ = s.text.Discard(len(head) - len(text)) // cannot fail: these bytes were peeked
	return s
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

// Read gives the decoder more of the current line or document.
func (s *source) Read(p []byte) (int, error) {
	if s.given-s.decoder.InputOffset() > MaxRecord {
		return 0, ErrTooLarge
	}
	n := copy(p, s.take(len(p)))
	if s.given += int64(n); n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// take gives up to n bytes of the current line or document, and none at its end.
func (s *source) take(n int) []byte {
	if s.atBreak || s.err != nil {
		return nil
	}
	if _, s.err = s.text.Peek(1); s.err != nil {
		return nil
	}
	text, _ := s.text.Peek(min(n, s.text.Buffered()))
	if !s.byLine {
		s.breaks += bytes.Count(text, []byte("\n"))
	} else if i := bytes.IndexByte(text, '\n'); i >= 0 {
		text, s.atBreak = text[:i+1], true
	}
	_, _ = s.text.Discard(len(text)) // cannot fail: these bytes were peeked
	return text
}

// nextLine passes over the rest of the current line, and reports whether there is another.
func (s *source) nextLine() bool {
	for s.byLine && !s.atBreak && s.err == nil {
		s.take(HeadSize)
	}
	if !s.atBreak {
		return false
	}
	s.breaks, s.given, s.atBreak = s.breaks+1, 0, false
	_, s.err = s.text.Peek(1)
	return s.err == nil
}

// line gives the number of the line that the decoder has reached.
func (s *source) line() int {
	if s.byLine {
		return s.breaks + 1
	}
	return s.breaks + 1 - bytes.Count(s.decoder.UnreadBuffer(), []byte("\n"))
}
