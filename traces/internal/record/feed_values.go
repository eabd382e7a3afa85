package record

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// A problem says what is wrong with a value, after its name.
type problem string

func (p problem) Error() string { return string(p) }

// Unquote gives the text of a string, in its own bytes if it can, and nothing for any other value.
func Unquote(value jsontext.Value) []byte {
	if len(value) < len(`""`) || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // its one error is for bytes that it has replaced
	return text
}

// Scalar gives a string's text, or a number or a truth value as it is written. For
// any other value it gives nothing, and says whether that was null.
func Scalar(value jsontext.Value) (text string, ok bool) {
	switch value.Kind() {
	case '"':
		return strings.ToValidUTF8(string(Unquote(value)), "\uFFFD"), true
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
	text, ok := Scalar(value)
	if !ok {
		return problem("is a list or an object")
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
		return "", problem(fmt.Sprintf("is longer than the limit of %d bytes", maxName))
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
	if text == "" {
		return Count{}, nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 0 || n > model.MaxCount || n != math.Trunc(n) {
		return Count{}, problem(fmt.Sprintf("is not a whole number from 0 to %d", model.MaxCount))
	}
	return CountOf(int64(n)), nil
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
	text, _ := Scalar(value)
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
	const nanosecondDigits = 19
	if n, err := strconv.ParseUint(text, 10, 63); err == nil && (n == 0 || len(text) == nanosecondDigits && n/1000 < uint64(model.MaxTime)) {
		return Time{model.Time(n / 1000)}, nil // the times of spans, which are too many for the general rules
	}
	t, err := table.ParseTime(text)
	if err != nil {
		return Time{}, problem("is not a time from 1970 to 2199")
	}
	return Time{t}, nil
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

// Members takes an object or a list for an UnmarshalJSONFrom, a member at a time, so that
// memory does not grow with its length. Visit must take the value, and is given its key,
// which is valid until then. A value that does not open as asked is taken as empty.
func Members(d *jsontext.Decoder, opening jsontext.Kind, visit func(key []byte) error) error {
	if d.PeekKind() != opening {
		return Pass(d)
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
	return Members(d, '[', func([]byte) error {
		var item T
		err := json.UnmarshalDecode(d, &item)
		visit(&item)
		return err
	})
}

// Pass passes over the next value of a record, which is faster than skipping it by tokens.
func Pass(d *jsontext.Decoder) error {
	_, err := d.ReadValue()
	return err
}
