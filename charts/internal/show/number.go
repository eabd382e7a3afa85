package show

import (
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// What stands in the place of a figure.
const (
	None    = "-"       // there is no such figure
	Unknown = "UNKNOWN" // there is one, and it is not known
)

// Money is the number of decimal places to which amounts are shown. Amounts that
// stand together share one, so that their points line up.
type Money int32

// MoneyFor picks the places for amounts up to the largest of these: cents from
// ten dollars, and hundredths of a cent below.
func MoneyFor(amounts ...model.USD) Money {
	for _, amount := range amounts {
		if math.Abs(amount.Float()) >= 10 {
			return 2
		}
	}
	return 4
}

// USD gives "$1,234.50", "-$0.25" or "<$0.01".
func (m Money) USD(amount model.USD) string {
	sign, size := If(amount.Sign() < 0, "-"), amount.Decimal().Abs().Round(int32(m))
	if size.IsZero() && amount.Sign() != 0 {
		sign, size = sign+"<", decimal.New(1, -int32(m))
	}
	_, fraction, _ := strings.Cut(size.StringFixed(int32(m)), ".")
	return report.Sprintf("%s$%d.%s", sign, size.IntPart(), fraction)
}

// Exact shows an amount that is nil where it is UNKNOWN.
func (m Money) Exact(amount *model.USD) string {
	if amount == nil {
		return Unknown
	}
	return m.USD(*amount)
}

// Cost shows an arm's cost or, if that is UNKNOWN, its lower bound: ">= $12.40".
func (m Money) Cost(c report.ArmCost) string {
	if c.USD == nil && c.KnownUSD.Sign() == 0 {
		return Unknown
	}
	return If(c.USD == nil, ">= ") + m.USD(c.KnownUSD)
}

// Int gives "12,400".
func Int[T int | int64](n T) string { return report.Sprintf("%d", n) }

// Number gives a figure to so many places, or None.
func Number(v *float64, places int) string {
	if v == nil {
		return None
	}
	return report.Sprintf("%."+strconv.Itoa(places)+"f", *v)
}

// Short gives a round figure in few characters: "0.25", "1,500", "20k", "1.5M".
func Short(v float64) string {
	switch size := math.Abs(v); {
	case size >= 1e6:
		return Short(v/1e6) + "M"
	case size >= 5e3:
		return Short(v/1e3) + "k"
	case size == 0:
		return "0"
	}
	return strings.TrimSuffix(strings.TrimRight(Number(&v, 8), "0"), ".")
}

// Percent gives "12.3%", or None. Below a tenth it keeps a record's two places. So it does for a
// figure like 14.75, which a record may have rounded from either side.
func Percent(pct *float64) string {
	if pct != nil && math.Abs(math.Abs(math.Remainder(*pct*100, 10))-5) < 1e-9 {
		return Number(pct, 2) + "%"
	}
	return estimate(pct)
}

// estimate is Percent for a figure whose last place is noise, as at the end of an interval.
func estimate(pct *float64) string {
	switch {
	case pct == nil:
		return None
	case *pct != 0 && math.Abs(*pct) < 0.1:
		return Number(pct, 2) + "%"
	}
	return Number(pct, 1) + "%"
}

// Share gives part over whole as a percentage, which it rounds once.
func Share[T int | int64 | float64](part, whole T) string {
	if whole == 0 {
		return None
	}
	return estimate(new(100 * float64(part) / float64(whole)))
}

// Signed gives "+12.3%" or "-4.0%", or None.
func Signed(pct *float64) string { return If(pct != nil && *pct > 0, "+") + Percent(pct) }

// Interval gives "-1.2% to 4.0%", or None.
func Interval(pct *[2]float64) string {
	if pct == nil {
		return None
	}
	return estimate(&pct[0]) + " to " + estimate(&pct[1])
}

// Change words a change in cost, so that no reader has to guess what its sign
// means: "12.3% less", "4.0% more" or "same".
func Change(pct *float64) string { return change(pct, Percent) }

func change(pct *float64, size func(*float64) string) string {
	switch {
	case pct == nil:
		return None
	case *pct == 0:
		return "same"
	case *pct < 0:
		return size(new(-*pct)) + " less"
	}
	return size(pct) + " more"
}

// Saved words a saving as the change in cost that it is.
func Saved(pct *float64) string { return saved(pct, Percent) }

func saved(pct *float64, size func(*float64) string) string {
	if pct == nil {
		return None
	}
	return change(new(-*pct), size)
}

// SavedBetween words a range of savings likewise: "3.0% to 5.0% more", or
// "2.0% less to 1.0% more" if it holds zero.
func SavedBetween(pct *[2]float64) string { return between(pct, estimate) }

func between(pct *[2]float64, size func(*float64) string) string {
	switch {
	case pct == nil:
		return None
	case pct[0] == pct[1]:
		return saved(&pct[0], size)
	case pct[0] > 0:
		return size(&pct[0]) + " to " + saved(&pct[1], size)
	case pct[1] < 0:
		return size(new(-pct[1])) + " to " + saved(&pct[0], size)
	case pct[0] == 0:
		return "0% to " + saved(&pct[1], size)
	case pct[1] == 0:
		return "0% to " + saved(&pct[0], size)
	}
	return saved(&pct[1], size) + " to " + saved(&pct[0], size)
}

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
