package agentlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is the depth of nesting past which the JSON decoder refuses a line.
const maxDepth = 10000

// Tool output is often not UTF-8, and looking for repeated keys is slow.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Rows decodes each line of r into a Row and passes it to visit, which must not
// keep the pointer. It lists the lines that are damaged, or that visit refuses
// with an error. The fields of a Row say what is kept; the rest of a line is
// only checked.
//
// Agents add types of row with every release, and reuse keys in them. So if a
// line is sound JSON that does not fit a Row, it is damaged only if matters is
// true of its type and subtype, which is its own or that of its data or payload.
func Rows[Row any](r io.Reader, matters func(typ, subtype string) bool, visit func(line int, row *Row) error) ([]Skip, error) {
	var skipped []Skip
	var row, zero Row
	err := Lines(r, func(number int, line []byte, err error) error {
		if err == nil {
			row = zero
			if err = decode(line, &row); err == nil {
				err = visit(number, &row)
			} else if !damaged(line, matters) {
				err = nil
			}
		}
		if err != nil {
			skipped = append(skipped, Skip{number, err.Error()})
		}
		return nil
	})
	return skipped, err
}

func decode(line []byte, into any) error {
	if line[0] != '{' {
		return errors.New("the line is not a JSON object")
	}
	if err := json.Unmarshal(line, into, lenient); err != nil {
		return explain(err)
	}
	return nil
}

// damaged reports whether a line that did not fit a Row is a loss.
func damaged(line []byte, matters func(typ, subtype string) bool) bool {
	var row struct {
		Type    Name  `json:"type"`
		Subtype Name  `json:"subtype"`
		Data    typed `json:"data"`
		Payload typed `json:"payload"`
	}
	return decode(line, &row) != nil || matters(string(row.Type), string(row.Subtype+row.Data.Value.Type+row.Payload.Value.Type))
}

type typed = IfObject[struct {
	Type Name `json:"type"`
}]

// explain words a decoder's error without quoting the line, which may be a prompt.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("the line is cut short")
		case strings.Count(string(syntax.JSONPointer), "/") >= maxDepth-1:
			return fmt.Errorf("the line is nested deeper than the limit of %d", maxDepth)
		}
		return fmt.Errorf("the line is not valid JSON at byte %d", syntax.ByteOffset+1)
	}
	key, problem := "a value", error(badValue("has the wrong type"))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		key = semantic.JSONPointer.LastToken() // a key that a Row names, or an index
	}
	if bad, ok := errors.AsType[badValue](err); ok {
		problem = bad
	}
	return fmt.Errorf("%s %w", key, problem)
}

// Keys maps the top-level keys of a line to their values, if those are short
// strings, and otherwise to nothing.
type Keys map[string]string

// Has reports whether all of the keys are present.
func (k Keys) Has(keys ...string) bool {
	for _, key := range keys {
		if _, ok := k[key]; !ok {
			return false
		}
	}
	return true
}

// Peek yields the Keys of each line of head, as far as the line can be read: it
// may be damaged or cut short. It passes over the rows of a trace table, whose
// labels may have any name.
func Peek(head []byte) iter.Seq[Keys] {
	return func(yield func(Keys) bool) {
		for line := range bytes.Lines(head) {
			keys := keysOf(bytes.TrimPrefix(line, byteOrderMark))
			if !keys.Has("uncached_tokens") && !yield(keys) {
				return
			}
		}
	}
}

func keysOf(line []byte) Keys {
	dec := jsontext.NewDecoder(bytes.NewBuffer(line), lenient)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	keys := Keys{}
	for dec.PeekKind() == '"' {
		var key, text Name
		if json.UnmarshalDecode(dec, &key) != nil {
			break
		}
		value, err := dec.ReadValue()
		_ = json.Unmarshal(value, &text) // any other value leaves it empty
		if keys[string(key)] = string(text); err != nil {
			break
		}
	}
	return keys
}
