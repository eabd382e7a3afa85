package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// This file has the kinds of value that a key can hold.

// field makes a value from a field's parser and formatter. A failed parse
// leaves the field alone.
func field[T any](p *T, parse func(string) (T, error), format func(T) string) value {
	return value{
		get: func() string { return format(*p) },
		set: func(text string) error {
			v, err := parse(text)
			if err == nil {
				*p = v
			}
			return err
		},
	}
}

func word(p *string) value {
	return field(p, func(text string) (string, error) {
		if text == "" {
			return "", errors.New("the value is empty; write a name")
		}
		if text[0] == '[' || !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
			return !unicode.IsPrint(r)
		}) {
			return "", fmt.Errorf("%.40q is not a name; write one, in printable characters", text)
		}
		return text, nil
	}, func(s string) string { return s })
}

// oneOf is an enumeration whose values are the positions of names.
func oneOf[T ~uint8](p *T, names ...string) value {
	return field(p, func(text string) (T, error) {
		i := slices.Index(names, strings.ToLower(text))
		if i < 0 {
			return 0, &model.UnknownNameError{What: "value", Name: text, Valid: names}
		}
		return T(i), nil
	}, func(v T) string { return names[v] })
}

// either is a bool that is spelled with two words.
func either(p *bool, no, yes string) value {
	return field(p, func(text string) (bool, error) {
		var i uint8
		err := oneOf(&i, no, yes).set(text)
		return i == 1, err
	}, func(b bool) string { return map[bool]string{false: no, true: yes}[b] })
}

func flag(p *bool) value { return either(p, "false", "true") }

// named is a tier or an effort, which must not be empty.
func named[T interface {
	~uint8
	fmt.Stringer
}](p *T, parse func(string) (T, error)) value {
	return field(p, func(text string) (T, error) {
		if text == "" {
			return 0, errors.New("the value is empty; write a name")
		}
		return parse(text)
	}, T.String)
}

func whole(p *int64, least, most int64) value {
	return field(p, func(text string) (int64, error) {
		n, err := ParseSize(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%.40q is not a whole number from %d to %d", text, least, most)
		}
		return n, nil
	}, func(n int64) string { return strconv.FormatInt(n, 10) })
}

func tokens(p *int64) value { return whole(p, 0, model.MaxCount) }

// ParseSize reads a count of tokens, in which a final k stands for thousands
// and M for millions.
func ParseSize(text string) (int64, error) {
	digits, shift := text, int32(0)
	if rest, ok := strings.CutSuffix(strings.ToLower(text), "k"); ok {
		digits, shift = rest, 3
	} else if rest, ok := strings.CutSuffix(text, "M"); ok {
		digits, shift = rest, 6
	}
	d, err := model.ParseDecimal(digits)
	if d = d.Shift(shift); err != nil || !d.IsInteger() || d.IsNegative() || d.GreaterThan(decimal.NewFromInt(model.MaxCount)) {
		return 0, fmt.Errorf("%.40q is not a count up to %d; write one such as 20000 or 20k", text, model.MaxCount)
	}
	return d.IntPart(), nil
}

// number is an exact decimal within bounds, with at most so many places.
func number(p *decimal.Decimal, least, most float64, places int32) value {
	return field(p, func(text string) (decimal.Decimal, error) {
		d, err := model.ParseDecimal(text)
		if f := d.InexactFloat64(); err != nil || f < least || f > most {
			return d, fmt.Errorf("%.40q is not a number from %v to %v, written with a decimal point", text, least, most)
		}
		if !d.Equal(d.Round(places)) {
			return d, fmt.Errorf("%q has more than %d decimal places; round it", text, places)
		}
		return d, nil
	}, decimal.Decimal.String)
}

// share is a number from 0 to 1.
func share(p *float64) value { return field(p, parseShare, formatShare) }

func parseShare(text string) (float64, error) {
	var d decimal.Decimal
	err := number(&d, 0, 1, 15).set(text)
	return d.InexactFloat64(), err
}

func formatShare(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

func duration(p *time.Duration) value { return field(p, parseDuration, formatDuration) }

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%.40q is not a duration; write one such as 90s, 10m or 24h", text)
	}
	return d, nil
}

// formatDuration drops the zero units at the end: 24h, not 24h0m0s.
func formatDuration(d time.Duration) string {
	switch text := d.String(); {
	case d == 0 || d%time.Minute != 0:
		return text
	case d%time.Hour != 0:
		return strings.TrimSuffix(text, "0s")
	default:
		return strings.TrimSuffix(text, "0m0s")
	}
}
