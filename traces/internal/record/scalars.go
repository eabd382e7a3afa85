package record

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// A problem says what is wrong with a value, after its name.
type problem string

func (p problem) Error() string { return string(p) }

const maxName = 4096 // the length in bytes of the longest id, model or path

var (
	errNested   error = problem("is a list or an object")
	errLongName error = problem(fmt.Sprintf("is longer than the limit of %d bytes", maxName))
	errNoCount  error = problem(fmt.Sprintf("is not a whole number from 0 to %d", model.MaxCount))
	errBadTime  error = problem("is not a time from 1970 to 2199")
)

// ValidText gives a text that is kept, with U+FFFD in the place of bytes that are not UTF-8.
func ValidText(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

// scalar gives a string's text, or a number or a truth value as it is written. For
// any other value it gives nothing, and says whether that was null.
func scalar(value jsontext.Value) (text string, ok bool) {
	switch value.Kind() {
	case '"':
		return ValidText(Unquote(value)), true
	case '{', '[':
		return "", false
	case 'n':
		return "", true
	}
	return string(value), true
}

// parseNext takes the next value, which a table or a careless exporter may have
// written as text, and parses it.
func parseNext[T any](d *jsontext.Decoder, into *T, parse func(string) (T, error)) error {
	value, err := d.ReadValue()
	if err != nil {
		return err
	}
	text, ok := scalar(value)
	if !ok {
		return errNested
	}
	*into, err = parse(text)
	return err
}

// A Name is a short text, such as an id or a model.
type Name string

// UnmarshalJSONFrom reads any scalar.
func (n *Name) UnmarshalJSONFrom(d *jsontext.Decoder) error { return parseNext(d, n, ParseName) }

// ParseName refuses a text that is too long for a name.
func ParseName(text string) (Name, error) {
	if len(text) > maxName {
		return "", errLongName
	}
	return Name(text), nil
}

// True reports whether the name says so, as JSON, Python or a database would write it.
func (n Name) True() bool { return strings.EqualFold(string(n), "true") || n == "t" || n == "1" }

// Effort gives the effort of that name. One that is not known counts as not recorded.
func (n Name) Effort() model.Effort {
	if n == "off" {
		return model.Minimal
	}
	effort, _ := model.ParseEffort(string(n))
	return effort
}

// A Count is a number of tokens, which is unknown if it is absent, null or empty.
type Count struct{ model.Count }

// CountOf gives the known count n, or the largest that a call may hold.
func CountOf(n int64) Count { return Count{model.CountOf(min(n, model.MaxCount))} }

// UnmarshalJSONFrom reads a number, or a string that holds one.
func (c *Count) UnmarshalJSONFrom(d *jsontext.Decoder) error { return parseNext(d, c, ParseCount) }

// ParseCount reads a count.
func ParseCount(text string) (Count, error) {
	count, err := parseCount([]byte(text))
	return Count{count}, err
}

func parseCount(text []byte) (model.Count, error) {
	if len(text) == 0 {
		return model.Count{}, nil
	}
	n, err := parseNumber(text)
	if err != nil || n < 0 || n > model.MaxCount || n != math.Trunc(n) {
		return model.Count{}, errNoCount
	}
	return model.CountOf(int64(n)), nil
}

// parseNumber is quick for plain digits, which nearly every number is.
func parseNumber(text []byte) (float64, error) {
	if n, ok := digits(text); ok {
		return float64(n), nil
	}
	return strconv.ParseFloat(string(text), 64)
}

// Plus adds a part that a format may list apart. The sum is unknown if c is.
func (c Count) Plus(part Count) Count {
	if !c.Known() {
		return c
	}
	return CountOf(c.Or(0) + part.Or(0))
}

// A Cost is an amount of dollars that a record gives. Programs write 0 where they know no price,
// so that counts as none, as does anything that is no amount.
type Cost struct{ USD *model.USD }

// UnmarshalJSONFrom takes any value.
func (c *Cost) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	text, _ := scalar(value)
	*c = ParseCost(text, 0)
	return err
}

// ParseCost reads an amount in units of 10^exponent dollars. It rounds away the noise of floating point.
func ParseCost(text string, exponent int32) Cost {
	const places, most = 12, 1e9
	if text == "" {
		return Cost{}
	}
	amount, err := model.ParseDecimal(text)
	if amount = amount.Shift(exponent).Round(places); err != nil || amount.Sign() <= 0 || amount.IntPart() > most {
		return Cost{}
	}
	return Cost{new(model.USDOf(amount))}
}

// A Time is an instant, which is zero if it is absent.
type Time struct{ At model.Time }

// UnmarshalJSONFrom reads a date and time, or a Unix time in any unit.
func (t *Time) UnmarshalJSONFrom(d *jsontext.Decoder) error { return parseNext(d, t, ParseTime) }

// ParseTime reads a time as a table may hold it.
func ParseTime(text string) (Time, error) {
	at, err := parseTime([]byte(text))
	return Time{at}, err
}

// parseTime first tries the spellings of logs and of spans, which are too many for the general rules.
func parseTime(text []byte) (model.Time, error) {
	const nanosecondDigits = 19
	switch n, isNumber := digits(text); {
	case isNumber && n == 0:
		return 0, nil
	case isNumber && len(text) == nanosecondDigits && n/1000 < uint64(model.MaxTime):
		return model.Time(n / 1000), nil
	case len(text) >= len("2006-01-02T15:04:05Z"):
		var stamp time.Time
		if stamp.UnmarshalText(text) == nil && stamp.Unix() >= 0 && stamp.Before(model.MaxTime.UTC()) {
			return model.TimeOf(stamp), nil
		}
	}
	at, err := table.ParseTime(string(text))
	if err != nil {
		return 0, errBadTime
	}
	return at, nil
}

// digits reads up to nineteen digits and nothing else. No digits at all are zero.
func digits(text []byte) (n uint64, ok bool) {
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return n, len(text) <= 19
}

// Embedded is an object that an export may have written as a string of JSON.
type Embedded[T any] struct{ Value T }

// UnmarshalJSONFrom reads an object, or a string that holds one or is empty.
func (e *Embedded[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '"' {
		return json.UnmarshalDecode(d, &e.Value)
	}
	value, err := d.ReadValue()
	if err != nil {
		return err
	}
	text := bytes.TrimSpace(Unquote(value))
	if len(text) > 0 && json.Unmarshal(text, &e.Value, lenient) != nil {
		return problem("is text that does not hold the JSON that the format gives it")
	}
	return nil
}

// Optional is a value that is of no use unless it has the expected shape, such as
// a request's settings, which callers fill as they please. Any other shape is no damage.
type Optional[T any] struct{ Value T }

// UnmarshalJSONFrom takes any value, and keeps it if it fits.
func (o *Optional[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	var fitted Embedded[T]
	if err == nil && (json.Unmarshal(value, &fitted.Value, lenient) == nil || json.Unmarshal(value, &fitted, lenient) == nil) {
		o.Value = fitted.Value
	}
	return err
}

// members takes an object or a list for an UnmarshalJSONFrom, a member at a time, so that
// memory does not grow with its length. Visit must take the value, and is given its key,
// which is valid until then. A value that does not open as asked is taken as empty.
func members(d *jsontext.Decoder, opening jsontext.Kind, visit func(key []byte) error) error {
	if d.PeekKind() != opening {
		return passValue(d)
	}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' && d.PeekKind() != ']' {
		var key jsontext.Value
		if opening == '{' {
			key, err = d.ReadValue()
		}
		if err == nil {
			err = visit(Unquote(key))
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// Each is Members for a list whose items are decoded.
func Each[T any](d *jsontext.Decoder, visit func(*T)) error {
	return members(d, '[', func([]byte) error {
		var item T
		err := json.UnmarshalDecode(d, &item)
		visit(&item)
		return err
	})
}

// passValue passes over the next value of a record, which is faster than skipping it by tokens.
func passValue(d *jsontext.Decoder) error {
	_, err := d.ReadValue()
	return err
}
