package doc

import (
	"slices"

	"github.com/replay/replay/charts/internal/plot"
)

// A Table is rows of text under column titles. A column of figures is aligned to
// the right, and one with no text in any row is left out.
type Table struct {
	Columns []string
	Rows    []*Row
	// Most is the number of rows to show, if not all. The rest are counted.
	Most int
	// Cards makes HTML draw each row as a card: the first cell is its title, the
	// second its large figure, and the others are listed under their columns' titles.
	Cards bool
	// Lines says that cells were made by Lines. In other tables a line break is not kept.
	Lines bool

	kinds []kind // of the columns
}

// A Row is one line of a table.
type Row struct {
	Cells  []string
	Strong bool       // the row that the report is about
	Tone   Tone       // colours the second cell
	Color  plot.Color // of a swatch before the first cell, and of the bar
	// Bar, from 0 to 1, is drawn after the last cell, where the medium has room.
	Bar float64
}

// NewTable makes a table with no rows. Its columns come with their cells.
func NewTable() *Table { return &Table{} }

// Add appends a row, and returns it to be marked. Each cell goes under its title. A title that is
// new makes a column after that of the cell before, which is empty in the other rows.
func (t *Table) Add(cells ...Cell) *Row {
	row := &Row{Cells: make([]string, len(t.Columns))}
	t.Rows = append(t.Rows, row)
	next := 0
	for _, c := range cells {
		if c.kind == exactOnly {
			continue
		}
		// The search goes on from the last cell, so two columns may share a title.
		if skipped := slices.Index(t.Columns[next:], c.title); skipped >= 0 {
			next += skipped
		} else {
			t.Columns, t.kinds = slices.Insert(t.Columns, next, c.title), slices.Insert(t.kinds, next, c.kind)
			for _, r := range t.Rows {
				r.Cells = slices.Insert(r.Cells, next, "")
			}
		}
		row.Cells[next] = c.text
		next++
	}
	return row
}

// Transposed gives a table whose rows are this one's columns. The first title stays in its place.
func (t *Table) Transposed() *Table {
	turned := NewTable()
	for i := 1; i < len(t.Columns); i++ {
		cells := []Cell{Text(t.Columns[0], t.Columns[i])}
		for _, row := range t.Rows {
			cells = append(cells, Figure(row.Cells[0], row.Cells[i]))
		}
		turned.Add(cells...)
	}
	return turned
}

// Numeric says which columns hold figures. The first never does: it names the row.
func (t *Table) Numeric() []bool {
	numeric := make([]bool, len(t.Columns))
	for i := 1; i < len(numeric); i++ {
		numeric[i] = t.kinds[i] == figure
	}
	return numeric
}

// HasBars reports whether any row has a bar.
func (t *Table) HasBars() bool {
	return slices.ContainsFunc(t.Rows, func(r *Row) bool { return r.Bar > 0 })
}
