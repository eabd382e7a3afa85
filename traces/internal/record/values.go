package record

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/replay/replay/model"
)

const (
	maxName     = 4096 // the length in bytes of the longest id, model or path
	openingSize = 64
)

// text takes a string, whose bytes are valid until the next value is taken.
func (d *Decoder) text() []byte {
	switch v := d.present(); {
	case v == nil:
	case v[0] != '"':
		d.refuse("is not text")
	case len(v) > maxName+len(`""`):
		d.refuse(fmt.Sprintf("is longer than the limit of %d bytes", maxName))
	default:
		return unquote(v)
	}
	return nil
}

// Name takes a short string, such as an id, a type or a model.
func (d *Decoder) Name() string {
	text := d.text()
	n := len(text)
	if n == 0 {
		return ""
	}
	slot := &d.recent[byte(n)+text[0]*7+text[n/2]*31+text[n-1]*131]
	if *slot != string(text) {
		if *slot = string(text); !utf8.Valid(text) {
			*slot = strings.ToValidUTF8(*slot, "\uFFFD")
		}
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
	return unquote(v[:min(len(v), openingSize)]), int64(len(v) - len(`""`))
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
		d.refuse("is not fast, balanced, strong or long")
	}
	return tier
}

// Time takes a time in RFC 3339.
func (d *Decoder) Time() model.Time {
	text := d.text()
	if len(text) == 0 {
		return 0
	}
	var t time.Time
	if t.UnmarshalText(text) != nil || t.Unix() < 0 || model.TimeOf(t) >= model.MaxTime {
		d.refuse("is not a time from 1970 to 2199, written as 2026-01-31T12:00:00Z")
		return 0
	}
	return model.TimeOf(t)
}

// Bool takes true or false, and says whether it was there.
func (d *Decoder) Bool() (value, ok bool) {
	v := d.present()
	if v != nil && v[0] != 't' && v[0] != 'f' {
		d.refuse("is not true or false")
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
		d.refuse(fmt.Sprintf("is not a number from 0 to %.10g", limit))
		return 0, false
	}
	return n, true
}

// parseNumber is quick for a few plain digits, which nearly every number is.
func parseNumber(text []byte) (float64, error) {
	const exactDigits = 15
	var n int64
	for i, c := range text {
		if c-'0' > 9 || i == exactDigits {
			return strconv.ParseFloat(string(text), 64)
		}
		n = n*10 + int64(c-'0')
	}
	return float64(n), nil
}

// Count takes a whole number from 0 to model.MaxCount.
func (d *Decoder) Count() model.Count {
	n, ok := d.Number(model.MaxCount)
	if n != math.Trunc(n) {
		d.refuse("is not a whole number")
	} else if ok {
		return model.CountOf(int64(n))
	}
	return model.Count{}
}
