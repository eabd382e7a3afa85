package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// maxDepth is the depth of nesting past which a line is refused.
const maxDepth = 10000

// Why a line is not JSON. None of these quotes from it.
var (
	errCutShort = errors.New("the line is cut short")
	errNotJSON  = errors.New("the line is not valid JSON")
	errTooDeep  = fmt.Errorf("the line is nested deeper than the limit of %d", maxDepth)
)

// A scanner checks the grammar of one line of JSON, but not what stands between
// the quotes of a string. Nine tenths of a log are text that no importer reads,
// and a general decoder spends most of its time on each byte of that.
//
// After a fault it is at the end of the line, so every loop over it ends.
type scanner struct {
	line       []byte
	at         int
	depth      int
	syntax     error
	inDocument bool // line may hold line breaks
	plain      bool // the last string is known to hold no backslash
	faultAt    int  // where the syntax error is
}

func (s *scanner) fail(err error) {
	if s.syntax == nil {
		s.syntax, s.faultAt = err, s.at
	}
	s.at = len(s.line)
}

// unexpected refuses the next byte, or the lack of one.
func (s *scanner) unexpected() {
	if s.at == len(s.line) {
		s.fail(errCutShort)
	}
	s.fail(errNotJSON)
}

// peek moves to the next byte that is not white space and gives it, or 0 at the end.
func (s *scanner) peek() byte {
	for line := s.line; uint(s.at) < uint(len(line)); s.at++ {
		if c := line[s.at]; c > ' ' || whiteSpace>>c&1 == 0 {
			return c
		}
	}
	return 0
}

const whiteSpace uint64 = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'

// enter takes the bracket that is next, and reports whether a member follows.
func (s *scanner) enter(closing byte) bool {
	s.at++
	if s.depth++; s.depth > maxDepth {
		s.fail(errTooDeep)
		return false
	}
	return s.peek() != closing || s.more(closing)
}

// more takes what follows a member, and reports whether there is another.
func (s *scanner) more(closing byte) bool {
	switch s.peek() {
	case ',':
		s.at++
		return true
	case closing:
		s.at, s.depth = s.at+1, s.depth-1
	default:
		s.unexpected()
	}
	return false
}

// name takes the name of a member and the colon, and gives the name's text.
func (s *scanner) name() []byte {
	if s.peek() == '"' {
		start := s.at
		s.skipString()
		if end := s.at; s.peek() == ':' {
			s.at++
			return s.unquote(s.line[start:end])
		}
	}
	s.unexpected()
	return nil
}

// unquote gives the text of the string that was taken last.
func (s *scanner) unquote(quoted []byte) []byte {
	if s.plain {
		return quoted[1 : len(quoted)-1]
	}
	return Unquote(quoted)
}

func (s *scanner) skipValue() {
	switch s.peek() {
	case '"':
		s.skipString()
	case '{':
		for more := s.enter('}'); more; more = s.more('}') {
			s.name()
			s.skipValue()
		}
	case '[':
		for more := s.enter(']'); more; more = s.more(']') {
			s.skipValue()
		}
	case 't':
		s.skipWord("true")
	case 'f':
		s.skipWord("false")
	case 'n':
		s.skipWord("null")
	default:
		s.skipNumber()
	}
}

// skipString finds the first quote with an even number of backslashes before it. Keys are short,
// and code is full of escaped quotes, so a search for each quote would seldom get far.
func (s *scanner) skipString() {
	line, at := s.line, s.at+1
	if at >= 2 && !s.inDocument {
		var slashed bool
		if at, slashed = skipText(line, at); !slashed && at < len(line) && line[at] == '"' && line[at-1] != '\\' {
			s.at, s.plain = at+1, true
			return
		}
	}
	end := closingQuote(line, at)
	if s.plain = false; s.inDocument {
		if i := bytes.IndexByte(line[s.at:end], '\n'); i >= 0 {
			s.at += i
			s.fail(errNotJSON)
			return
		}
	}
	if s.at = end; !s.accept('"') {
		s.fail(errCutShort)
	}
}

// closingQuote gives the place of the quote that ends a string, from at on, or else the end of the line.
func closingQuote(line []byte, at int) int {
	for {
		i := bytes.IndexByte(line[at:], '"')
		if i < 0 {
			return len(line)
		}
		at += i
		before := at - 1
		for line[before] == '\\' {
			before--
		}
		if (at-before)%2 == 1 {
			return at
		}
		at, _ = skipText(line, at+1)
	}
}

// skipWords goes on through a string, eight bytes at a time, and passes no quote but those that
// have exactly one backslash before them. It stops at any other, or once quotes prove scarce, or
// near the end of the line. Slashed is set if it may have passed a backslash before its last byte.
func skipWords(line []byte, at int) (stop int, slashed bool) {
	const scarce = 16 // words with no quote
	var slashesBefore, seen uint64
	for idle := 0; at+8 <= len(line) && idle < scarce; at += 8 {
		word := binary.LittleEndian.Uint64(line[at:])
		quotes, slashes := bytesEqual(word, '"'), bytesEqual(word, '\\')
		oneBack, twoBack := slashes<<8|slashesBefore>>56, slashes<<16|slashesBefore>>48
		if seen |= slashes; quotes&^(oneBack&^twoBack) != 0 {
			return at + bits.TrailingZeros64(quotes&^(oneBack&^twoBack))/8, seen != 0
		}
		if slashesBefore, idle = slashes, idle+1; quotes != 0 {
			idle = 0
		}
	}
	return at, seen != 0
}

// bytesEqual sets the high bit of each byte of word that is c, and no other bit.
func bytesEqual(word uint64, c byte) uint64 {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	word ^= ones * uint64(c)
	return ^(word&low + low | word | low)
}

func (s *scanner) skipWord(word string) {
	for i := range len(word) {
		if !s.accept(word[i]) {
			s.unexpected()
			return
		}
	}
}

func (s *scanner) skipNumber() {
	if s.accept('-'); !s.accept('0') {
		s.skipDigits()
	}
	if s.accept('.') {
		s.skipDigits()
	}
	if s.accept('e') || s.accept('E') {
		_ = s.accept('+') || s.accept('-')
		s.skipDigits()
	}
}

func (s *scanner) skipDigits() {
	start := s.at
	for s.at < len(s.line) && s.line[s.at]-'0' <= 9 {
		s.at++
	}
	if s.at == start {
		s.unexpected()
	}
}

func (s *scanner) accept(c byte) bool {
	ok := s.at < len(s.line) && s.line[s.at] == c
	if ok {
		s.at++
	}
	return ok
}

// damage says why what has been walked is not JSON. Zero bytes are what a crash leaves in the
// place of data.
func (s *scanner) damage() error {
	if s.syntax == nil {
		if zero := bytes.IndexByte(s.line[:s.at], 0); zero >= 0 {
			s.syntax, s.faultAt = errNotJSON, zero
		}
	}
	return s.syntax
}
