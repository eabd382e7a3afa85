package model

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// MaxCount is the largest count that one call may hold: a thousand times the
// widest context window, and small enough that no sum or product overflows.
const MaxCount = 1_000_000_000

// A Count is a whole number that may be unknown. The zero value is unknown.
type Count struct{ plusOne int64 }

// CountOf gives the known count n, which must not be negative.
func CountOf(n int64) Count { return Count{n + 1} }

// Known reports whether the count was recorded.
func (c Count) Known() bool { return c.plusOne > 0 }

// Or gives the count, or fallback if it is unknown.
func (c Count) Or(fallback int64) int64 {
	if c.plusOne > 0 {
		return c.plusOne - 1
	}
	return fallback
}

// String gives the digits of a known count, and nothing for an unknown one.
func (c Count) String() string {
	if !c.Known() {
		return ""
	}
	return strconv.FormatInt(c.plusOne-1, 10)
}

// MarshalJSON writes a number, or null.
func (c Count) MarshalJSON() ([]byte, error) {
	if !c.Known() {
		return []byte("null"), nil
	}
	return []byte(c.String()), nil
}

// UnmarshalJSON reads a whole number that is not negative, or null.
func (c *Count) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		*c = Count{}
		return nil
	}
	n, err := strconv.ParseUint(string(data), 10, 62)
	if err != nil {
		return fmt.Errorf("%.40s is not a count: write a whole number that is not negative, or null", data)
	}
	*c = CountOf(int64(n))
	return nil
}

// A Score is a number from 0 to 1 that may be unknown. The zero value is
// unknown. Scores are only ever compared, and reading decimal text as float64
// keeps both order and equality, so a score that ties with a threshold meets it.
type Score struct {
	value float64
	known bool
}

// ScoreOf gives the known score v.
func ScoreOf(v float64) Score { return Score{v, true} }

// Known reports whether the score was given.
func (s Score) Known() bool { return s.known }

// Or gives the score, or fallback if it is unknown.
func (s Score) Or(fallback float64) float64 {
	if s.known {
		return s.value
	}
	return fallback
}

// String gives the digits of a known score, and nothing for an unknown one.
func (s Score) String() string {
	if !s.known {
		return ""
	}
	return strconv.FormatFloat(s.value, 'f', -1, 64)
}

// MarshalJSON writes a number, or null.
func (s Score) MarshalJSON() ([]byte, error) {
	if !s.known {
		return []byte("null"), nil
	}
	return []byte(s.String()), nil
}

// UnmarshalJSON reads a number from 0 to 1, or null.
func (s *Score) UnmarshalJSON(data []byte) error {
	var v *float64
	if err := json.Unmarshal(data, &v); err != nil || v != nil && (*v < 0 || *v > 1) {
		return fmt.Errorf("%.40s is not a score: write a number from 0 to 1, or null", data)
	}
	if *s = (Score{}); v != nil {
		*s = ScoreOf(*v)
	}
	return nil
}
