package agentlog

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
)

// A badValue says what is wrong with a value, in words that follow its key.
type badValue string

func (b badValue) Error() string { return string(b) }

// A Count is a model.Count that refuses what no call can hold.
type Count struct{ model.Count }

// UnmarshalJSONFrom reads a whole number from 0 to model.MaxCount, or null.
func (c *Count) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil || value.Kind() == 'n' {
		return err
	}
	n, err := strconv.ParseFloat(string(value), 64)
	if err != nil || n < 0 || n > model.MaxCount || n != math.Trunc(n) {
		return badValue(fmt.Sprintf("is not a whole number from 0 to %d", model.MaxCount))
	}
	c.Count = model.CountOf(int64(n))
	return nil
}

// A Time is a model.Time that is zero if the row has none.
type Time model.Time

// UnmarshalText reads RFC 3339. Empty text is no time.
func (t *Time) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	var parsed time.Time
	if parsed.UnmarshalText(text) != nil || parsed.Unix() < 0 || model.TimeOf(parsed) >= model.MaxTime {
		return badValue("is not a time from 1970 to 2199, written as 2026-01-31T12:00:00Z")
	}
	*t = Time(model.TimeOf(parsed))
	return nil
}

// A Name is a short string: an id, a type or a model, and so never a prompt.
type Name string

const maxName = 512

// UnmarshalText refuses text that is too long to be a name.
func (n *Name) UnmarshalText(text []byte) error {
	if len(text) > maxName {
		return badValue(fmt.Sprintf("is longer than the limit of %d bytes", maxName))
	}
	*n = Name(text)
	return nil
}

// Effort reads the name as an effort. One that is not known is not recorded.
func (n Name) Effort() model.Effort {
	effort, _ := model.ParseEffort(string(n))
	return effort
}

// IfObject holds a value that some rows give as an object, and others as
// something of no interest.
type IfObject[T any] struct{ Value T }

// UnmarshalJSONFrom reads an object, and passes over anything else.
func (o *IfObject[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}
	return json.UnmarshalDecode(dec, &o.Value)
}
