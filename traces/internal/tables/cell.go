package tables

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// A Kind is a type of cell.
type Kind uint8

// The kinds of cell, with what a Cell of each holds.
const (
	Empty   Kind = iota
	Bool         // Value is 0 or 1
	Int          // Value
	Float        // Value holds the bits of a float64
	Time         // Value is in microseconds
	Text         // Text, as a person may have typed it
	Decimal      // Text is a number as a program writes it: a point is a decimal point
	Money        // Text is the MoneyBytes bytes of a stored decimal
)

// A Cell is one value of a table. The zero value is an empty cell. It is small
// enough to travel in registers, and one more field would halve the speed of writing.
type Cell struct {
	Kind  Kind
	Value int64
	Text  string
}

// TextCell gives a cell of text, which is empty if the text is.
func TextCell(text string) Cell {
	if text == "" {
		return Cell{}
	}
	return Cell{Kind: Text, Text: text}
}

// BoolCell gives a cell that is true or false.
func BoolCell(b bool) Cell {
	if b {
		return Cell{Kind: Bool, Value: 1}
	}
	return Cell{Kind: Bool}
}

// CountCell gives a count's cell, which is empty if the count is unknown.
func CountCell(n model.Count) Cell {
	if !n.Known() {
		return Cell{}
	}
	return Cell{Kind: Int, Value: n.Or(0)}
}

// ScoreCell gives a score's cell, which is empty if the score is unknown.
func ScoreCell(s model.Score) Cell {
	if !s.Known() {
		return Cell{}
	}
	return Cell{Kind: Float, Value: FloatValue(s.Or(0))}
}

// TimeCell gives a time's cell.
func TimeCell(t model.Time) Cell { return Cell{Kind: Time, Value: int64(t)} }

// Float gives the number in a cell of kind Float.
func (c Cell) Float() float64 { return math.Float64frombits(uint64(c.Value)) }

// String gives the cell as text.
func (c Cell) String() string {
	switch c.Kind {
	case Bool:
		return strconv.FormatBool(c.Value != 0)
	case Int:
		return strconv.FormatInt(c.Value, 10)
	case Float:
		return strconv.FormatFloat(c.Float(), 'f', -1, 64)
	case Time:
		return model.Time(c.Value).String()
	case Money:
		return DecimalText(Unscaled(c.Text), MoneyPlaces)
	}
	return c.Text
}

// A Field describes a column that is to be written.
type Field struct {
	Name string
	Kind Kind
}

// A CellFunc gives a cell that is to be written. It is empty, or of its field's kind.
type CellFunc func(row, column int) Cell

// Null stands for an empty cell in a Vector.
const Null = math.MinInt64

// A Vector is a stretch of one column. Where the kind is Text or Decimal its
// values are indexes of Texts; otherwise each is the Value of a Cell.
type Vector struct {
	Kind   Kind
	Values []int64
	Texts  []string
}

// Cell gives the cell in a row.
func (v *Vector) Cell(row int) Cell {
	switch value := v.Values[row]; {
	case value == Null:
		return Cell{}
	case v.Kind < Text:
		return Cell{Kind: v.Kind, Value: value}
	case v.Texts[value] == "":
		return Cell{}
	default:
		return Cell{Kind: v.Kind, Text: v.Texts[value]}
	}
}

// IntValue gives the vector value of a whole number. The one number that would
// pass for Null stays out of every range instead.
func IntValue(n int64) int64 { return max(n, Null+1) }

// FloatValue gives the vector value of f. Data frames write NaN for "missing".
func FloatValue(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return Null
	case f == 0: // the bits of -0 are Null
		return 0
	}
	return int64(math.Float64bits(f))
}

// Float32Value is FloatValue for the shortest decimal that gives f, so that a
// score of 0.7 still meets a threshold of 0.7. Whole numbers are taken as they are.
func Float32Value(f float32) int64 {
	wide := float64(f)
	if wide != math.Trunc(wide) {
		wide, _ = strconv.ParseFloat(strconv.FormatFloat(wide, 'e', -1, 32), 64)
	}
	return FloatValue(wide)
}

// TimeValue gives the vector value of n units since 1970, a unit lasting the
// given nanoseconds. A time that would overflow stays out of range instead.
func TimeValue(n, nanoseconds int64) int64 {
	if nanoseconds < 1000 {
		return n / (1000 / nanoseconds)
	}
	micros := nanoseconds / 1000
	limit := math.MaxInt64 / micros
	return min(max(n, -limit), limit) * micros
}

// Clean gives text as a trace holds it: valid UTF-8 with no space around it.
func Clean(text string) string { return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")) }

// Label gives the value of a label with plain spaces in the place of no-break
// ones, which look the same and come with text that was pasted.
func Label(value string) string {
	if strings.IndexByte(value, "\u00a0"[0]) < 0 && strings.IndexByte(value, "\u202f"[0]) < 0 {
		return value // it lacks their first bytes
	}
	return strings.Map(func(r rune) rune {
		if r == '\u00a0' || r == '\u2007' || r == '\u202f' {
			return ' '
		}
		return r
	}, value)
}

var errLongText = fmt.Errorf("the text is longer than the limit of %d bytes; shorten it or remove the column", MaxText)

// Money is stored as a decimal of this size, which holds a model.USD exactly.
const (
	MoneyDigits = 38
	MoneyPlaces = 18
	MoneyBytes  = 16
)

// USDCell gives an amount's cell, which is empty if there is none.
func USDCell(amount *model.USD) Cell {
	if amount == nil {
		return Cell{}
	}
	stored := StoredUSD(*amount)
	return Cell{Kind: Money, Text: string(stored[:])}
}

// StoredUSD gives the digits of an amount as they are stored: a two's complement, high byte first.
func StoredUSD(amount model.USD) (stored [MoneyBytes]byte) {
	high, low := amount.Units()
	binary.BigEndian.PutUint64(stored[:8], uint64(high))
	binary.BigEndian.PutUint64(stored[8:], low)
	return stored
}

// Unscaled reads the digits of a stored decimal: a two's complement, high byte first.
func Unscaled(stored string) *big.Int {
	const widest = 32 // bytes of any decimal type
	stored = stored[:min(len(stored), widest)]
	n := new(big.Int).SetBytes([]byte(stored))
	if stored != "" && stored[0] >= 0x80 {
		n.Sub(n, modulus(len(stored)))
	}
	return n
}

func modulus(bytes int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*bytes)) }

// DecimalText gives the text of unscaled × 10^-scale.
func DecimalText(unscaled *big.Int, scale int32) string {
	const widest = 76 // of any decimal type; a wider scale is damage, and would fill memory with zeros
	return decimal.NewFromBigInt(unscaled, -min(max(scale, -widest), widest)).String()
}
