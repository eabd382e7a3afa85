package record

import (
	"bytes"
	"cmp"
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

// The scanner's errors, as they are worded where a value need not be a line.
var inDocument = map[error]error{
	errCutShort: errors.New("the JSON is cut short"),
	errNotJSON:  errors.New("the text is not valid JSON"),
	errTooDeep:  fmt.Errorf("the JSON is nested deeper than the limit of %d", maxDepth),
}

func (r *Reader) line() int {
	if r.text == nil {
		return r.row
	}
	return r.text.line()
}

// goesOn reports whether the current line or document can be read on.
func (r *Reader) goesOn() bool { return r.syntax == nil && r.err == nil }

// Objects stops before each object at the top of the file, or in a list at its top.
// The body of the loop takes the object with Decode, DecodeRest, Walk or Fields, and does
// not break. A damaged line is skipped. A damaged document is an error, since there
// is no telling how much of it is lost.
func (r *Reader) Objects() iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		text := newFramer(r.File.Text)
		defer func() { r.Fail(text.close()) }()
		text.fill(HeadSize)
		r.text, text.byLine = text, !spansLines(text.buf[:min(len(text.buf), HeadSize)])
		object := func() bool {
			if r.IsObject() {
				yield(struct{}{})
			} else if r.pass(); r.goesOn() {
				r.Skip(errors.New("a value is not a JSON object"))
			}
			return true
		}
		for more := text.startLine(); more && r.err == nil; more = r.endLine() {
			for r.syntax, r.depth = nil, 0; r.goesOn() && r.peek() != atEnd; {
				if r.peek() == '[' {
					r.members('[', ']', func() bool { return r.offer(object) })
				} else {
					r.offer(object)
				}
			}
		}
	}
}

// endLine deals with what ended a line or a document, and reports whether a line follows.
func (r *Reader) endLine() bool {
	line, reason := r.line(), cmp.Or(inDocument[r.syntax], r.syntax)
	more := r.err == nil && r.text.nextLine()
	switch {
	case reason == nil || r.err != nil:
	case !more && r.text.err != nil && r.text.err != io.EOF: //nolint:errorlint // the reader's own fault is the cause
	case r.text.byLine && (more || line > 1):
		r.Fail(r.File.Skip(line, reason))
	default:
		r.failAt(line, reason)
	}
	return more
}

// atEnd is what peek gives at the end of a line or a document, or after damage in it.
const atEnd = -1

// peek passes over white space, and gives the byte that is next.
func (r *Reader) peek() int {
	for more := r.syntax == nil; more; more = r.text.more() {
		s := scanner{line: r.text.rest()}
		next := s.peek()
		if r.text.at += s.at; s.at < len(s.line) {
			return int(next)
		}
	}
	return atEnd
}

// take has step walk what is next, and gives the bytes that it took, which are valid until more
// is taken. If step runs out of text it is tried again with more.
func (r *Reader) take(step func(*Decoder)) []byte {
	for d := &r.decoder; r.goesOn(); {
		r.peek()
		d.reset(r.text.rest())
		d.depth, d.inDocument = r.depth, !r.text.byLine
		step(d)
		if ranOut := d.at == len(d.line) && (d.syntax == nil || errors.Is(d.syntax, errCutShort)); ranOut && !r.text.whole {
			if !r.text.more() {
				r.syntax = ErrTooLarge
			}
		} else if r.syntax = d.damage(); r.syntax != nil {
			r.text.at += d.faultAt
		} else {
			r.text.at, r.depth, r.taken = r.text.at+d.at, d.depth, r.taken+1
			return d.line[:d.at]
		}
	}
	return nil
}

// offer lets the body of a loop take the next value, and passes over it if the body does not.
func (r *Reader) offer(body func() bool) bool {
	before := r.taken
	if !body() {
		return false
	}
	if r.taken == before {
		r.pass()
	}
	return true
}

// pass passes over a value piece by piece, so that it may be of any size.
func (r *Reader) pass() {
	switch r.peek() {
	case '{':
		r.Fields()(func(string) bool { return true })
	case '[':
		r.Items()(func(struct{}) bool { return true })
	default:
		r.take((*Decoder).Skip)
	}
}

// IsObject reports whether the next value is an object.
func (r *Reader) IsObject() bool { return r.peek() == '{' }

// Fields yields the keys of the next value, which should be an object. A value that
// the loop does not take is passed over.
func (r *Reader) Fields() iter.Seq[string] {
	return func(yield func(string) bool) {
		r.members('{', '}', func() bool {
			var key string
			r.take(func(d *Decoder) { key = d.intern(d.name()) })
			return r.goesOn() && r.offer(func() bool { return yield(key) })
		})
	}
}

// Items stops before each item of the next value, which should be a list. An item
// that the loop does not take is passed over.
func (r *Reader) Items() iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		r.members('[', ']', func() bool { return r.offer(func() bool { return yield(struct{}{}) }) })
	}
}

// members takes an object or a list. Null is an empty one, and any other value is damage.
func (r *Reader) members(opening, closing byte, member func() bool) {
	if first := r.peek(); first != int(opening) {
		if r.pass(); r.goesOn() && first != 'n' {
			r.Skip(errors.New("a list or an object is not where the format has one"))
		}
		return
	}
	var more bool
	r.take(func(d *Decoder) { more = d.enter(closing) })
	for more && r.goesOn() && member() {
		r.take(func(d *Decoder) { more = d.more(closing) })
	}
}

// Walk has decode take the next value in place, which is several times as fast as Decode, and
// reports whether the value was sound. Decode may be called more than once for it.
func (r *Reader) Walk(decode func(*Decoder)) bool {
	text := r.take(decode)
	if !r.goesOn() {
		return false
	}
	if r.count(text); r.decoder.misfit != nil {
		r.Skip(r.decoder.misfit)
	}
	return r.decoder.misfit == nil
}

// Decode takes the next value into v, and reports whether it could. A value that
// does not fit v is listed as damaged. If types are named, only a value whose member
// "type" is one of them is: programs add types of row with every release, and reuse
// keys in them.
func (r *Reader) Decode(v any, types ...Name) bool {
	value := r.take((*Decoder).Skip)
	return r.goesOn() && r.Unmarshal(value, v, types...)
}

// DecodeRest is Decode for an object that may hold long lists. It offers each member
// to take, and decodes into v those that are left.
func (r *Reader) DecodeRest(v any, take func(key string), types ...Name) bool {
	rest := []byte{'{'}
	for key := range r.Fields() {
		before := r.taken
		if take(key); r.taken > before || !r.goesOn() {
			continue
		}
		value := r.take((*Decoder).Skip)
		if len(rest)+len(value) > MaxRecord {
			r.syntax = ErrTooLarge
			continue
		}
		rest, _ = jsontext.AppendQuote(rest, key) // its one error is for bytes that it has replaced
		rest = append(append(append(rest, ':'), value...), ',')
	}
	return r.goesOn() && r.Unmarshal(append(bytes.TrimSuffix(rest, []byte(",")), '}'), v, types...)
}

// Unmarshal is Decode for a record that is at hand.
func (r *Reader) Unmarshal(text []byte, v any, types ...Name) bool {
	r.count(text)
	err := json.Unmarshal(text, v, lenient)
	if err == nil {
		return true
	}
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); broken && r.text != nil {
		r.syntax = errNotJSON // in a string, where the scanner does not look
		return false
	}
	var row struct {
		Type Name `json:"type"`
	}
	if len(types) == 0 || json.Unmarshal(text, &row, lenient) != nil || row.Type == "" || slices.Contains(types, row.Type) {
		r.Skip(reasonOf(err))
	}
	return false
}

// count refuses a file of records that are smaller than any format's, since each takes far
// longer than its bytes do.
func (r *Reader) count(text []byte) {
	const many, smallest = 200_000, 32
	r.records, r.recordBytes = r.records+1, r.recordBytes+int64(len(text))
	if r.records > many && r.recordBytes < smallest*r.records {
		r.Fail(fmt.Errorf("it has more than the limit of %d records that are all but empty; "+
			"export it again, or remove it", many))
	}
}

// reasonOf words an error of the JSON library, whose own words may quote a prompt.
func reasonOf(err error) error {
	misfit, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return inDocument[errCutShort]
	case !ok:
		return inDocument[errNotJSON]
	}
	problem, ours := errors.AsType[problem](misfit.Err)
	if !ours {
		problem = "is not of the type that the format gives it"
	}
	path := strings.Join(slices.Collect(misfit.JSONPointer.Tokens()), ".")
	return fmt.Errorf("%.100s %w", cmp.Or(path, "a record"), problem)
}
