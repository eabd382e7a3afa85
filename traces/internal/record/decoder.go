package record

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
)

// A Decoder walks one record of JSON in place, copying only the values that are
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

// WalkLines has decode walk each line of a file, and passes what it gives to visit if the line is
// sound JSON. It lists as damaged the lines that are not, and those that either function refuses
// with an error.
func WalkLines[Row any](f *File, decode func(*Row, *Decoder) error, visit func(line int, row *Row) error) error {
	var (
		d         Decoder
		row, zero Row
	)
	read := func(number int, line []byte) error {
		if line[0] != '{' {
			return errors.New("the line is not a JSON object")
		}
		d.reset(line)
		row = zero
		misfit := decode(&row, &d)
		if d.syntax == nil && d.at < len(line) {
			return errNotJSON
		}
		if err := cmp.Or(d.damage(), misfit); err != nil {
			return err
		}
		return visit(number, &row)
	}
	return Lines(f.Text, func(number int, line []byte, err error) error {
		if err == nil {
			err = read(number, line)
		}
		if err != nil {
			return f.Skip(number, err)
		}
		return nil
	})
}

func (d *Decoder) reset(line []byte) { d.scanner, d.misfit = scanner{line: line}, nil }

// Misfit tells of the first value in the line that was not of the sort asked for.
// Agents add types of row with every release, and reuse keys in them, so it is
// damage only in a row that matters.
func (d *Decoder) Misfit() error { return d.misfit }

// refuse notes a misfit. The key is one that an importer named, never a prompt.
func (d *Decoder) refuse(problem error) {
	if d.misfit == nil {
		d.misfit = fmt.Errorf("%s %w", d.key, problem)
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
			d.key = d.name()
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
func (d *Decoder) open(opening, closing byte, problem problem) bool {
	if d.Is(opening) {
		return d.enter(closing)
	}
	if d.present() != nil {
		d.refuse(problem)
	}
	return false
}

// Try lets take read the next value in the spelling that it usually has, with Literal, which is
// quicker than Fields. If take reports that the value is spelled in another way, nothing is taken.
func (d *Decoder) Try(take func() bool) bool {
	start := d.at
	if take() || d.syntax != nil {
		return true
	}
	d.at = start
	return false
}

// Literal takes the given bytes, if they are next.
func (d *Decoder) Literal(text string) bool {
	rest := d.line[d.at:]
	if len(rest) < len(text) || string(rest[:len(text)]) != text {
		return false
	}
	d.at += len(text)
	return true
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

// Unquote gives the text of a string, which may have been cut short, in its own bytes if it can.
func Unquote(quoted []byte) []byte {
	if n := len(quoted); n >= 2 && bytes.IndexByte(quoted, '\\') < 0 {
		if quoted[n-1] == '"' {
			n--
		}
		return quoted[1:n]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // it gives what it can, with bad bytes replaced
	return text
}

const openingSize = 64

// text takes a string, whose bytes are valid until the next value is taken.
func (d *Decoder) text() []byte {
	switch v := d.present(); {
	case v == nil:
	case v[0] != '"':
		d.refuse(problem("is not text"))
	case len(v) > maxName+len(`""`):
		d.refuse(errLongName)
	default:
		return d.unquote(v)
	}
	return nil
}

// Name takes a short string, such as an id, a type or a model.
func (d *Decoder) Name() string { return d.intern(d.text()) }

// Scalar takes a short string, a number or a truth value, and gives it as text.
func (d *Decoder) Scalar() string { return d.intern(d.scalar()) }

// OptionalScalar is Scalar for a place in which any other value is no damage.
func (d *Decoder) OptionalScalar() string {
	misfit := d.misfit
	d.misfit = errNotJSON // which spares the wording of another
	text := d.Scalar()
	d.misfit = misfit
	return text
}

func (d *Decoder) scalar() []byte {
	if d.Is('"') {
		return d.text()
	}
	v := d.present()
	if len(v) > maxName || v != nil && (v[0] == '{' || v[0] == '[') {
		d.refuse(errNested)
		return nil
	}
	return v
}

// intern gives a text as a string, with no copy if it has come by lately.
func (d *Decoder) intern(text []byte) string {
	n := len(text)
	if n == 0 {
		return ""
	}
	slot := &d.recent[byte(n)+text[0]*7+text[n/2]*31+text[n-1]*131]
	if *slot != string(text) {
		*slot = ValidText(text)
	}
	return *slot
}

// Opening takes any value. Of a string it gives the first few dozen bytes, which
// are valid until the next value is taken.
func (d *Decoder) Opening() []byte {
	opening, _ := d.Measure()
	return opening
}

// Measure is Opening, and also gives the number of bytes that the value is
// written in, less the quotes of a string.
func (d *Decoder) Measure() (opening []byte, length int64) {
	v := d.present()
	if v == nil || v[0] != '"' {
		return nil, int64(len(v))
	}
	if len(v) <= openingSize {
		return d.unquote(v), int64(len(v) - len(`""`))
	}
	return Unquote(v[:openingSize]), int64(len(v) - len(`""`))
}

// Effort takes the name of an effort. One that is not known counts as not recorded.
func (d *Decoder) Effort() model.Effort {
	effort, _ := model.ParseEffort(string(d.Opening()))
	return effort
}

// Tier takes the name of a tier.
func (d *Decoder) Tier() model.Tier {
	tier, err := model.ParseTier(d.Name())
	if err != nil {
		d.refuse(problem("is not fast, balanced, strong or long"))
	}
	return tier
}

// Time takes a time that is written as text.
func (d *Decoder) Time() model.Time { return parsed(d, d.text(), parseTime) }

// AnyTime takes a time that may also be a number.
func (d *Decoder) AnyTime() model.Time { return parsed(d, d.scalar(), parseTime) }

func parsed[T any](d *Decoder, text []byte, parse func([]byte) (T, error)) T {
	value, err := parse(text)
	if err != nil {
		d.refuse(err)
	}
	return value
}

// Bool takes true or false, and says whether it was there.
func (d *Decoder) Bool() (value, ok bool) {
	v := d.present()
	if v != nil && v[0] != 't' && v[0] != 'f' {
		d.refuse(problem("is not true or false"))
		return false, false
	}
	return v != nil && v[0] == 't', v != nil
}

// Number takes a number from 0 to limit, and says whether it was there.
func (d *Decoder) Number(limit float64) (value float64, ok bool) {
	v := d.present()
	if v == nil {
		return 0, false
	}
	n, err := parseNumber(v)
	if err != nil || n < 0 || n > limit {
		d.refuse(problem(fmt.Sprintf("is not a number from 0 to %.10g", limit)))
		return 0, false
	}
	return n, true
}

// Count takes a whole number from 0 to model.MaxCount.
func (d *Decoder) Count() model.Count { return parsed(d, d.present(), parseCount) }
