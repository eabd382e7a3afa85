package model

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/shopspring/decimal"
)

// usdPlaces is the number of decimal places that a USD holds.
const usdPlaces = 18

// A USD is an exact amount of dollars with 18 decimal places. It is read,
// written and scaled as a decimal.Decimal, and held as a 128-bit integer so
// that sums allocate nothing and do not depend on their order. Amounts may be
// compared with ==.
type USD struct {
	hi int64
	lo uint64
}

// USDOf converts d, rounding it to 18 places. It must be below 10^20 dollars.
func USDOf(d decimal.Decimal) USD {
	n := d.Shift(usdPlaces).Round(0).BigInt()
	lo := new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64))
	return USD{hi: n.Rsh(n, 64).Int64(), lo: lo.Uint64()}
}

// RoundedUSD converts an amount that is not exact, such as a mean or a forecast, to so many places.
// It must be finite.
func RoundedUSD(dollars float64, places int32) USD {
	return USDOf(decimal.NewFromFloat(dollars).Round(places))
}

// ParseDecimal reads a decimal number exactly. It refuses one of 10^15 or more,
// and one with so many digits or so wide an exponent that arithmetic on it
// would stall.
func ParseDecimal(text string) (decimal.Decimal, error) {
	const longest, wholeDigits = 64, 15
	if len(text) <= longest {
		d, err := decimal.NewFromString(text)
		if err == nil && d.Exponent() >= -longest && d.NumDigits()+int(d.Exponent()) <= wholeDigits {
			return d, nil
		}
	}
	return decimal.Zero, fmt.Errorf("%.40q is not a number below 10^15; write one such as 0.25", text)
}

// ParseUSD reads an amount of dollars, such as 0.25.
func ParseUSD(text string) (USD, error) {
	d, err := ParseDecimal(text)
	return USDOf(d), err
}

// Add gives a + b.
func (a USD) Add(b USD) USD {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, _ := bits.Add64(uint64(a.hi), uint64(b.hi), carry)
	return USD{int64(hi), lo}
}

// Sub gives a - b.
func (a USD) Sub(b USD) USD {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	hi, _ := bits.Sub64(uint64(a.hi), uint64(b.hi), borrow)
	return USD{int64(hi), lo}
}

// Times gives a × n.
func (a USD) Times(n int64) USD {
	hi, lo := bits.Mul64(a.lo, uint64(n))
	return USD{int64(hi) + a.hi*n - int64(a.lo)&(n>>63), lo}
}

// Less reports whether a < b.
func (a USD) Less(b USD) bool { return a.Sub(b).hi < 0 }

// Cmp gives -1, 0 or +1 as a is below, equal to or above b.
func (a USD) Cmp(b USD) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	return cmp.Compare(a.lo, b.lo)
}

// Sign gives -1, 0 or +1 as a is negative, zero or positive.
func (a USD) Sign() int { return a.Cmp(USD{}) }

// Decimal converts a exactly.
func (a USD) Decimal() decimal.Decimal {
	n := big.NewInt(a.hi)
	n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.lo))
	return decimal.NewFromBigInt(n, -usdPlaces)
}

// Units gives a in units of 10^-18 dollars, as the halves of a 128-bit two's complement. That is
// how Parquet and Arrow store a decimal.
func (a USD) Units() (high int64, low uint64) { return a.hi, a.lo }

// USDOfUnits is the reverse of Units.
func USDOfUnits(high int64, low uint64) USD { return USD{high, low} }

// Float approximates a, for statistics and charts.
func (a USD) Float() float64 {
	if a.hi < 0 {
		a = USD{}.Sub(a)
		return -math.FMA(float64(uint64(a.hi)), 1<<64, float64(a.lo)) / 1e18
	}
	return math.FMA(float64(a.hi), 1<<64, float64(a.lo)) / 1e18
}

// String gives the exact amount, with no sign of currency and no trailing zeros.
func (a USD) String() string {
	const dollar = 1e18
	if uint64(a.hi) >= dollar { // it is negative, or its dollars do not fit in 64 bits
		return a.Decimal().String()
	}
	dollars, fraction := bits.Div64(uint64(a.hi), a.lo, dollar)
	text := strconv.AppendUint(make([]byte, 0, 40), dollars, 10)
	if fraction == 0 {
		return string(text)
	}
	// Adding a dollar keeps the fraction's leading zeros, and the point takes the place of its 1.
	point := len(text)
	text = strconv.AppendUint(text, dollar+fraction, 10)
	text[point] = '.'
	return string(bytes.TrimRight(text, "0"))
}

// MarshalText writes the exact amount, which JSON holds as a string.
func (a USD) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads an amount.
func (a *USD) UnmarshalText(text []byte) (err error) {
	*a, err = ParseUSD(string(text))
	return err
}

// A Cost is an amount of which some part may be UNKNOWN.
type Cost struct {
	Known   USD  // the whole cost, or a lower bound if Unknown is set
	Unknown bool // some part could not be priced
}

// Add gives c + d, which is UNKNOWN if either is.
func (c Cost) Add(d Cost) Cost { return Cost{c.Known.Add(d.Known), c.Unknown || d.Unknown} }

// Exact gives the whole cost, or nil if it is UNKNOWN.
func (c Cost) Exact() *USD {
	if c.Unknown {
		return nil
	}
	return &c.Known
}
