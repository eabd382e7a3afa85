package doc

import (
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
)

// A Cell declares a column and fills it in one step: it has the column's title, its kind and its
// value in one row. Tables and sheets take their columns from their cells, so a title is never
// written apart from its value.
//
//	doc.Int("Switches", arm.Switches)                 // in a table
//	doc.Int("Switches", arm.Switches).CSV("switches") // and in CSV
//	doc.Exact("jev_usd", arm.Parts.Jev)               // in CSV alone
type Cell struct {
	title, text string
	kind        kind
	key         string // of the column in CSV, if it is there
	value       any
}

type kind uint8

const (
	exactOnly kind = iota
	words
	figure
)

// Text is a cell of words.
func Text(title, text string) Cell { return Cell{title: title, text: text, kind: words, value: text} }

// Figure is a cell with a figure that is worded already, such as a range.
func Figure(title, text string) Cell {
	return Cell{title: title, text: text, kind: figure, value: text}
}

// Int is a cell with a count.
func Int[T int | int64](title string, n T) Cell { return Figure(title, show.Int(n)).exactly(n) }

// Percent is a cell with a percentage, or with none.
func Percent(title string, pct *float64) Cell { return Figure(title, show.Percent(pct)).exactly(pct) }

// Number is a cell with a figure that is shown to so many places, or with none.
func Number(title string, v *float64, places int) Cell {
	return Figure(title, show.Number(v, places)).exactly(v)
}

// USD is a cell with an amount.
func USD(title string, money show.Money, amount model.USD) Cell {
	return Figure(title, money.USD(amount)).exactly(amount)
}

// Exact is a cell that only CSV holds. A string is text. Any other value is a number, a boolean
// or an amount, or a pointer to one; nil is an empty cell.
func Exact(key string, value any) Cell { return Cell{key: key, value: value} }

func (c Cell) exactly(value any) Cell {
	c.value = value
	return c
}

// CSV puts the cell's exact value in CSV too, under a key.
func (c Cell) CSV(key string) Cell {
	c.key = key
	return c
}

// If empties the cell unless the condition holds. A table leaves out a column that is all empty.
func (c Cell) If(condition bool) Cell {
	if !condition {
		c.text, c.value = "", nil
	}
	return c
}

// Lines makes the text of a cell of several lines, out of those that are not empty.
func Lines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
