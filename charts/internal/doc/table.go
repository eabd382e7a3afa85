package doc

import (
	"regexp"
	"slices"
	"strings"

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

// NewTable makes a table with no rows.
func NewTable(columns ...string) *Table { return &Table{Columns: columns} }

// Add appends a row, whose missing cells are empty, and returns it to be marked.
func (t *Table) Add(cells ...string) *Row {
	row := &Row{Cells: make([]string, len(t.Columns))}
	copy(row.Cells, cells)
	t.Rows = append(t.Rows, row)
	return row
}

// Lines makes a cell of several lines, out of those that are not empty.
func Lines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

var figure = regexp.MustCompile(`^(|-|UNKNOWN|never|same|(>= )?[-+<$]*\d[\d,.]*([%kM]| ms|% less|% more|% of \$[\d,.]+|%? to [-+\d,.%]+)?)$`)

// Numeric says which columns hold figures. The first never does: it names the row.
func (t *Table) Numeric() []bool {
	numeric := make([]bool, len(t.Columns))
	for i := 1; i < len(numeric); i++ {
		numeric[i] = !slices.ContainsFunc(t.Rows, func(r *Row) bool { return !figure.MatchString(r.Cells[i]) })
	}
	return numeric
}

// HasBars reports whether any row has a bar.
func (t *Table) HasBars() bool {
	return slices.ContainsFunc(t.Rows, func(r *Row) bool { return r.Bar > 0 })
}
