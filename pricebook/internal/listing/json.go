package listing

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// An Object is a JSON object whose members are still text, so that numbers never
// pass through a float and one bad member spoils no other.
type Object map[string]jsontext.Value

// Unmarshal decodes JSON. Of two members with one name the later counts, as it
// does for the programs that write these files.
func Unmarshal(data []byte, v any) error {
	return json.Unmarshal(data, v, jsontext.AllowDuplicateNames(true))
}

// Text gives a number or a plain word, whether or not it stands in quotes.
func Text(value jsontext.Value) string { return strings.TrimSpace(strings.Trim(string(value), `"`)) }

// Rate reads a JSON number, or a string that holds one, as USD per million
// tokens: it is multiplied by 10^shift. An absent or null value is a missing rate.
func Rate(value jsontext.Value, shift int32) (decimal.NullDecimal, error) {
	if len(value) == 0 || value.Kind() == 'n' {
		return decimal.NullDecimal{}, nil
	}
	rate, err := model.ParseDecimal(Text(value))
	if err != nil {
		return decimal.NullDecimal{}, err
	}
	rate = rate.Shift(shift)
	return decimal.NewNullDecimal(rate), checkRate(rate)
}

// Rates reads the members that hold each class's rate, as [Rate] does.
func (o Object) Rates(members [model.Classes]string, shift int32) (rates model.Rates, err error) {
	for class, member := range members {
		if rates[class], err = Rate(o[member], shift); err != nil {
			return rates, fmt.Errorf("%s: %w", member, err)
		}
	}
	return rates, nil
}

// WithoutFreeWrites drops write rates of 0. Published price files write that for
// a model with no premium on writes, which are then billed as input.
func WithoutFreeWrites(rates model.Rates) model.Rates {
	for _, class := range []model.Class{model.CacheWrite, model.CacheWriteLong} {
		if rates[class].Decimal.IsZero() {
			rates[class] = decimal.NullDecimal{}
		}
	}
	return rates
}

// ErrNotAnObject is the answer for a row that is some other JSON value.
var ErrNotAnObject = errors.New("it is not an object")

// ErrNoRates is the answer for a row that cannot price a call.
var ErrNoRates = errors.New("it lacks a price per token for input or output")

// ErrNotAModel is the answer for a row that is rightly no price of a language
// model. Collect passes over it without a warning.
var ErrNotAModel = errors.New("not a language model")

// Collect reads the rows of a file that a program wrote, in order of name. Its
// user cannot be asked to mend it, so bad rows are passed over and counted.
func Collect[Row any](file string, rows map[string]Row, read func(name string, row Row) (Listing, error)) (File, error) {
	if len(rows) > MaxRows {
		return File{}, fmt.Errorf("%s: %w", file, ErrTooManyRows)
	}
	var f File
	var bad int
	var first string
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		l, err := read(name, rows[name])
		if err == nil {
			err = CheckName(name)
		}
		switch {
		case err == nil:
			l.Name = strings.TrimSpace(name)
			f.Listings = append(f.Listings, l)
		case !errors.Is(err, ErrNotAModel):
			if bad++; bad == 1 {
				first = fmt.Sprintf("%.80q: %v", name, err)
			}
		}
	}
	switch {
	case len(f.Listings) == 0 && bad > 0:
		return f, fmt.Errorf("%s: no row can be used; the first is %s", file, first)
	case bad > 0:
		f.Warnings = append(f.Warnings,
			fmt.Sprintf("%s: passed over %d of %d rows that hold no usable price; the first is %s",
				file, bad, len(rows), first))
	}
	return f, nil
}
