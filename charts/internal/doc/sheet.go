package doc

import (
	"iter"
	"slices"
)

// A Sheet is a flat table of exact values. A string is text. Any other value is a
// number, a boolean or an amount, or a pointer to one; nil is an empty cell.
type Sheet struct {
	Columns []string
	Rows    [][]any
	// More, if set, gives further rows while the sheet is written, so that a long sheet is never
	// whole in memory and costs nothing in the formats that do not use it.
	More iter.Seq[[]any]

	constants []any
}

// Add appends a row.
func (s *Sheet) Add(values ...any) { s.Rows = append(s.Rows, values) }

// AddConstant appends a column that has one value in every row.
func (s *Sheet) AddConstant(column string, value any) {
	s.Columns, s.constants = append(s.Columns, column), append(s.constants, value)
}

// All gives every row, with the constants at its end.
func (s *Sheet) All(yield func([]any) bool) {
	for _, row := range s.Rows {
		if !yield(slices.Concat(row, s.constants)) {
			return
		}
	}
	if s.More != nil {
		s.More(func(row []any) bool { return yield(append(row, s.constants...)) })
	}
}
