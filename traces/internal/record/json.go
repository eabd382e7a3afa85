package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts what real writers produce. Neither fault bears on a count.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A walker is a Reader's place in a file of JSON.
type walker struct {
	source  *source
	decoder jsontext.Decoder
	syntax  error // why the current line or document cannot be read on
}

func (r *Reader) line() int {
	if r.json.source == nil {
		return r.row
	}
	return r.json.source.line()
}

// check notes the error of a step of the decoder, and reports whether the walk goes on.
func (r *Reader) check(err error) bool {
	if r.json.syntax == nil {
		r.json.syntax = err
	}
	return r.json.syntax == nil && r.err == nil
}

// Objects stops before each object at the top of the file, or in a list at its top.
// The body of the loop takes the object with Decode, DecodeRest or Fields, and does
// not break. A damaged line is skipped. A damaged document is an error, since there
// is no telling how much of it is lost.
func (r *Reader) Objects() iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		w := &r.json
		w.source = newSource(r.File.Text, &w.decoder)
		object := func() {
			if w.decoder.PeekKind() == '{' {
				yield(struct{}{})
			} else if r.check(w.decoder.SkipValue()) {
				r.Skip(errors.New("a value is not a JSON object"))
			}
		}
		for more := true; more && r.err == nil; {
			w.decoder.Reset(w.source, lenient)
			for w.syntax = nil; r.check(nil); {
				if before := w.decoder.InputOffset(); w.decoder.PeekKind() == '[' {
					for range r.Items() {
						object()
					}
				} else if object(); w.decoder.InputOffset() == before {
					r.check(w.decoder.SkipValue())
				}
			}
			more = r.endLine()
		}
	}
}

// endLine deals with what ended a line or a document, and reports whether a line follows.
func (r *Reader) endLine() bool {
	w := &r.json
	line := r.line()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](w.syntax); ok && !w.source.byLine {
		unread := w.decoder.UnreadBuffer()
		sound := min(max(0, fault.ByteOffset-w.decoder.InputOffset()), int64(len(unread)))
		line += bytes.Count(unread[:sound], []byte("\n"))
	}
	more := w.source.nextLine()
	switch {
	case w.source.err != nil && w.source.err != io.EOF: //nolint:errorlint // a wrapped one is damage
		r.Fail(w.source.err)
	case w.syntax == nil || w.syntax == io.EOF: //nolint:errorlint // the decoder gives it bare after a whole value
	case w.source.byLine && (more || line > 1):
		r.skipAt(line, reasonOf(w.syntax))
	default:
		r.failAt(line, reasonOf(w.syntax))
	}
	return more
}

// reasonOf words an error of the decoder, whose own words may quote a prompt.
func reasonOf(err error) error {
	if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
		problem, ours := errors.AsType[problem](misfit.Err)
		if !ours {
			problem = "is not of the type that the format gives it"
		}
		path := strings.Join(slices.Collect(misfit.JSONPointer.Tokens()), ".")
		if path == "" {
			path = "a record"
		}
		return fmt.Errorf("%.100s %w", path, problem)
	}
	switch {
	case errors.Is(err, ErrTooLarge):
		return ErrTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	case strings.HasSuffix(fmt.Sprint(errors.Unwrap(err)), "max depth"):
		return errors.New("the JSON is nested deeper than the limit of 10000")
	}
	return errors.New("the text is not valid JSON")
}

// IsObject reports whether the next value is an object.
func (r *Reader) IsObject() bool { return r.json.decoder.PeekKind() == '{' }

// Fields yields the keys of the next value, which should be an object. A value that
// the loop does not take is passed over.
func (r *Reader) Fields() iter.Seq[string] {
	return func(yield func(string) bool) {
		d := &r.json.decoder
		r.members('{', '}', func() bool {
			name, err := d.ReadToken()
			if !r.check(err) {
				return false
			}
			key := name.String()
			before := d.InputOffset()
			return yield(key) && (d.InputOffset() > before || r.check(d.SkipValue()))
		})
	}
}

// Items stops before each item of the next value, which should be a list. An item
// that the loop does not take is passed over.
func (r *Reader) Items() iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		d := &r.json.decoder
		r.members('[', ']', func() bool {
			before := d.InputOffset()
			return yield(struct{}{}) && (d.InputOffset() > before || r.check(d.SkipValue()))
		})
	}
}

// members takes an object or a list. Null is an empty one, and any other value is damage.
func (r *Reader) members(opening, closing jsontext.Kind, member func() bool) {
	d := &r.json.decoder
	if kind := d.PeekKind(); kind != opening {
		if r.check(d.SkipValue()) && kind != 'n' {
			r.Skip(errors.New("a list or an object is not where the format has one"))
		}
		return
	}
	_, err := d.ReadToken()
	for more := r.check(err); more && d.PeekKind() != closing; {
		more = member() && r.check(nil)
	}
	if r.check(nil) {
		_, err = d.ReadToken()
		r.check(err)
	}
}

// Decode takes the next value into v, and reports whether it could. A value that
// does not fit v is listed as damaged. If types are named, only a value whose member
// "type" is one of them is: programs add types of row with every release, and reuse
// keys in them.
func (r *Reader) Decode(v any, types ...Name) bool {
	value, err := r.json.decoder.ReadValue()
	return r.check(err) && r.Unmarshal(value, v, types...)
}

// DecodeRest is Decode for an object that may hold long lists. It offers each member
// to take, and decodes into v those that are left.
func (r *Reader) DecodeRest(v any, take func(key string), types ...Name) bool {
	rest := []byte{'{'}
	for key := range r.Fields() {
		before := r.json.decoder.InputOffset()
		if take(key); r.json.decoder.InputOffset() > before || !r.check(nil) {
			continue
		}
		value, err := r.json.decoder.ReadValue()
		if len(rest)+len(value) > MaxRecord {
			err = ErrTooLarge
		}
		if r.check(err) {
			rest, _ = jsontext.AppendQuote(rest, key) // its one error is for bytes that it has replaced
			rest = append(append(append(rest, ':'), value...), ',')
		}
	}
	return r.check(nil) && r.Unmarshal(append(bytes.TrimSuffix(rest, []byte(",")), '}'), v, types...)
}

// Unmarshal is Decode for a record that is at hand.
func (r *Reader) Unmarshal(text []byte, v any, types ...Name) bool {
	// No format has records this small, and each takes far longer than its bytes do.
	const many, smallest = 200_000, 32
	if r.records, r.recordBytes = r.records+1, r.recordBytes+int64(len(text)); r.records > many && r.recordBytes < smallest*r.records {
		r.Fail(fmt.Errorf("it has more than the limit of %d records that are all but empty; export it again, or remove it", many))
	}
	err := json.Unmarshal(text, v, lenient)
	if err == nil {
		return true
	}
	var row struct {
		Type Name `json:"type"`
	}
	if len(types) == 0 || json.Unmarshal(text, &row, lenient) != nil || row.Type == "" || slices.Contains(types, row.Type) {
		r.Skip(reasonOf(err))
	}
	return false
}
