package show

import (
	"math"
	"strconv"

	"github.com/replay/replay/model"
)

// A forecast or an estimate is shown with no more figures than it can bear.

// significant rounds to so many figures, and gives the decimal places that they take.
func significant(v float64, figures int) (rounded float64, places int) {
	if v == 0 {
		return 0, 0
	}
	rounded, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', figures-1, 64), 64)
	return rounded, max(0, figures-1-int(math.Floor(math.Log10(math.Abs(rounded)))))
}

// Rough gives a percentage to two figures: "15%", "9.3%" or "350%".
func Rough(pct *float64) string {
	if pct == nil {
		return None
	}
	rounded, places := significant(*pct, 2)
	return Number(&rounded, min(places, 2)) + "%"
}

// RoughSaved is Saved to two figures.
func RoughSaved(pct *float64) string { return saved(pct, Rough) }

// RoughBetween is SavedBetween to two figures.
func RoughBetween(pct *[2]float64) string { return between(pct, Rough) }

// RoughUSD gives an amount to three figures: "$4,460", "$66.10" or "$0.0215".
func RoughUSD(amount model.USD) string {
	rounded, places := significant(math.Abs(amount.Float()), 3)
	if places == 1 {
		places = 2
	}
	if places > 6 {
		return Money(6).USD(amount)
	}
	return If(amount.Sign() < 0, "-") + "$" + Number(&rounded, places)
}

// Chance gives a chance in whole percent. It never claims certainty, and it rounds down, so that
// a chance that falls short of a threshold is not shown as meeting it.
func Chance(pct *float64) string {
	switch {
	case pct == nil:
		return None
	case *pct > 99:
		return "over 99%"
	case *pct < 1:
		return "under 1%"
	}
	return Int(int(*pct)) + "%"
}
