package agentlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is the depth of nesting past which jsontext refuses a line.
const maxDepth = 10000

// A Decoder walks one line of JSON in place, checking all of it and copying only
// the values that are asked for. Unmarshalling into structs takes half as long again.
//
// Each method takes the next value. A null, like an absent key, gives the zero
// value. So does a value of the wrong sort, and the walk goes on; Misfit tells
// of it. After a syntax error there are no more values.
type Decoder struct {
	json   jsontext.Decoder
	line   bytes.Buffer
	size   int
	key    []byte // of the value that is next, or was last
	taken  int    // counts tokens and values
	syntax error
	misfit error
	recent [256]string // names seen lately, by a hash, since most are repeated
}

// Tool output is often not UTF-8, and looking for repeated keys is slow.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

func (d *Decoder) reset(line []byte) {
	d.line, d.size, d.syntax, d.misfit = *bytes.NewBuffer(line), len(line), nil, nil
	d.json.Reset(&d.line, lenient...)
}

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
func (d *Decoder) Is(kind jsontext.Kind) bool { return d.syntax == nil && d.json.PeekKind() == kind }

// Fields yields the keys of an object, which are valid until the next. A value
// that the loop does not take is passed over.
func (d *Decoder) Fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !d.open('{', "is not an object") {
			return
		}
		for more := true; d.Is('"'); {
			d.key = append(d.key[:0], unquote(d.value())...)
			before := d.taken
			if more = more && d.syntax == nil && yield(d.key); d.taken == before {
				d.Skip()
			}
		}
		d.token()
	}
}

// Items yields the indexes of an array. A value that the loop does not take is
// passed over.
func (d *Decoder) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !d.open('[', "is not a list") {
			return
		}
		for i, more := 0, true; d.syntax == nil && !d.Is(']'); i++ {
			before := d.taken
			d.key = append(d.key[:0], "an item of a list"...)
			if more = more && yield(i); d.taken == before {
				d.Skip()
			}
		}
		d.token()
	}
}

func (d *Decoder) open(kind jsontext.Kind, problem string) bool {
	if d.Is(kind) {
		d.token()
		return d.syntax == nil
	}
	if d.present() != nil {
		d.refuse(problem)
	}
	return false
}

func (d *Decoder) token() {
	if d.taken++; d.syntax == nil {
		_, d.syntax = d.json.ReadToken()
	}
}

// Skip takes any value.
func (d *Decoder) Skip() { d.value() }

// value takes a value as it is written.
func (d *Decoder) value() (v []byte) {
	if d.taken++; d.syntax == nil {
		v, d.syntax = d.json.ReadValue()
	}
	return v
}

// present takes a value, and gives nil for null.
func (d *Decoder) present() []byte {
	if v := d.value(); d.syntax == nil && v[0] != 'n' {
		return v
	}
	return nil
}

// unquote gives the text of a string, which may have been cut short.
func unquote(quoted []byte) []byte {
	if n := len(quoted); n >= 2 && quoted[n-1] == '"' && bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : n-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return text
}

// damage says why the line, once walked, is not JSON, without quoting from it.
func (d *Decoder) damage() error {
	if d.syntax == nil && d.json.InputOffset() == int64(d.size) {
		return nil
	}
	if errors.Is(d.syntax, io.ErrUnexpectedEOF) {
		return errors.New("the line is cut short")
	}
	if err, ok := errors.AsType[*jsontext.SyntacticError](d.syntax); ok && strings.Count(string(err.JSONPointer), "/") >= maxDepth {
		return fmt.Errorf("the line is nested deeper than the limit of %d", maxDepth)
	}
	return errors.New("the line is not valid JSON")
}
