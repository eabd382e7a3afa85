// Package columnar writes long tables quickly. Rows are gathered into groups, a column at a
// time. Groups are encoded on several cores and written in order, so the same rows give the
// same bytes on any machine.
package columnar

import (
	"iter"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/schema"
)

// Runs are a column's cells, with neighbours that are equal stored once. Most columns seldom
// change from one row to the next, and then cost next to nothing to encode.
type Runs[T comparable] struct {
	Values []T
	ends   []int32 // the row after the last of each run
}

// Append adds the cell that each row gives.
func Append[Row any, T comparable](r *Runs[T], rows []Row, cell func(*Row) T) {
	if len(rows) == 0 {
		return
	}
	if len(r.Values) == 0 {
		r.Values, r.ends = append(r.Values, cell(&rows[0])), append(r.ends, 0)
	}
	last := len(r.Values) - 1
	current, first := r.Values[last], r.ends[last]
	values, ends := r.Values, r.ends[:last]
	for i := range rows {
		if value := cell(&rows[i]); value != current {
			current, values, ends = value, append(values, value), append(ends, first+int32(i))
		}
	}
	ends = append(ends, first+int32(len(rows)))
	r.Values, r.ends = values, ends
}

// All yields each run's value and length.
func (r *Runs[T]) All() iter.Seq2[T, int] {
	return func(yield func(T, int) bool) {
		start := int32(0)
		for i, end := range r.ends {
			if !yield(r.Values[i], int(end-start)) {
				return
			}
			start = end
		}
	}
}

func (r *Runs[T]) reset() { r.Values, r.ends = r.Values[:0], r.ends[:0] }

// A Column holds its cells in the one set of runs that suits its kind, which is not Float.
type Column struct {
	schema.Field
	Numbers Runs[int64]      // Bool, Int and Time, as in a schema.Vector; schema.Null is an empty cell
	Texts   Runs[string]     // Text; empty text is an empty cell
	Amounts Runs[model.Cost] // Money; an UNKNOWN cost is an empty cell

	// sizedRuns of Texts have ended, and their cells hold sizedBytes.
	sizedRuns, sizedBytes int
}

// textBytes gives the memory that the column's text takes once every cell is written out.
func (c *Column) textBytes() int {
	const perRun = 20
	size, start := c.sizedBytes, int32(0)
	if c.sizedRuns > 0 {
		start = c.Texts.ends[c.sizedRuns-1]
	}
	for i := c.sizedRuns; i < len(c.Texts.ends); i++ {
		c.sizedRuns, c.sizedBytes = i, size // the last run may yet grow
		size += perRun + len(c.Texts.Values[i])*int(c.Texts.ends[i]-start)
		start = c.Texts.ends[i]
	}
	return size
}

// A Group is a stretch of a table's rows.
type Group struct {
	Rows    int
	Columns []Column
}

// A group ends at whichever of these limits it reaches first.
const (
	groupRows      = 1 << 15
	groupTextBytes = 12 << 20
)

func (g *Group) full() bool {
	size := 0
	for i := range g.Columns {
		size += g.Columns[i].textBytes()
	}
	return g.Rows >= groupRows || size >= groupTextBytes
}

func (g *Group) reset() {
	g.Rows = 0
	for i := range g.Columns {
		c := &g.Columns[i]
		c.Numbers.reset()
		c.Texts.reset()
		c.Amounts.reset()
		c.sizedRuns, c.sizedBytes = 0, 0
	}
}
