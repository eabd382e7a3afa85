package record

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// A Decoder walks one line of JSON in place, copying only the values that are
// asked for.
//
// Each method takes the next value. A null, like an absent key, gives the zero
// value. So does a value of the wrong sort, and the walk goes on; Misfit tells
// of it. After a syntax error there are no more values.
type Decoder struct {
	scanner
	key    []byte // of the value that is next, or was last
	misfit error
	recent [256]string // names seen lately, by a hash, since most are repeated
}

func (d *Decoder) reset(line []byte) { d.scanner, d.misfit = scanner{line: line}, nil }

// Misfit tells of the first value in the line that was not of the sort asked for.
// Agents add types of row with every release, and reuse keys in them, so it is
// damage only in a row that matters.
func (d *Decoder) Misfit() error { return d.misfit }

// refuse notes a misfit. The key is one that an importer named, never a prompt.
func (d *Decoder) refuse(problem string) {
	if d.misfit == nil {
		d.misfit = fmt.Errorf("%s %s", d.key, problem)
	}
}

// Is reports whether the next value begins with the given character: '{', '[' or
// '"'. It does not take the value.
func (d *Decoder) Is(first byte) bool { return d.peek() == first }

// Fields yields the keys of an object, which are valid until the next line. A
// value that the loop does not take is passed over.
func (d *Decoder) Fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		wanted := true
		for more := d.open('{', '}', "is not an object"); more; more = d.more('}') {
			d.key = unquote(d.name())
			d.peek()
			before := d.at
			if wanted = wanted && d.syntax == nil && yield(d.key); d.at == before {
				d.skipValue()
			}
		}
	}
}

var listItem = []byte("an item of a list")

// Items yields the indexes of an array. A value that the loop does not take is
// passed over.
func (d *Decoder) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		wanted := true
		for i, more := 0, d.open('[', ']', "is not a list"); more; i, more = i+1, d.more(']') {
			d.key = listItem
			d.peek()
			before := d.at
			if wanted = wanted && yield(i); d.at == before {
				d.skipValue()
			}
		}
	}
}

// open enters an object or an array, and reports whether it has members.
func (d *Decoder) open(opening, closing byte, problem string) bool {
	if d.Is(opening) {
		return d.enter(closing)
	}
	if d.present() != nil {
		d.refuse(problem)
	}
	return false
}

// Skip takes any value.
func (d *Decoder) Skip() { d.skipValue() }

// present takes a value as it is written, and gives nil for null.
func (d *Decoder) present() []byte {
	first := d.peek()
	start := d.at
	if d.skipValue(); d.syntax != nil || first == 'n' {
		return nil
	}
	return d.line[start:d.at]
}

// unquote gives the text of a string, which may have been cut short.
func unquote(quoted []byte) []byte {
	if n := len(quoted); n >= 2 && bytes.IndexByte(quoted, '\\') < 0 {
		if quoted[n-1] == '"' {
			n--
		}
		return quoted[1:n]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return text
}
