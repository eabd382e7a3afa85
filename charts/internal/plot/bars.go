package plot

import (
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/replay/replay/charts/internal/show"
)

// The sizes of stacked bars, in pixels.
const (
	barHeight = 14
	barGap    = 10 // between a bar and the words of the next
	wordsLine = 16
)

// BarWords stand above stacked bars. The page sets them as running text, which wraps where a
// drawing would be cut off.
type BarWords struct {
	Rows []BarRow
	// Top is where the first row begins, and Height is that of each. A row ends on its bar.
	Top, Height int
}

// A BarRow is the words above one bar.
type BarRow struct{ Name, Total string }

// layBars gives every bar room for the longest words, as they wrap on a phone.
func (f *Figure) layBars() {
	if len(f.Y.Labels) > mostBars {
		f.Caption += " Only the first " + show.Int(mostBars) + " are drawn."
	}
	f.Y.Labels = f.Y.Labels[:min(len(f.Y.Labels), mostBars)]
	lines := 1
	for i, name := range f.Y.Labels {
		row := BarRow{Name: name}
		if i < len(f.Totals) {
			row.Total = show.Clean(f.Totals[i], longestLabel)
		}
		f.Bars.Rows, lines = append(f.Bars.Rows, row), max(lines, row.lines())
	}
	f.Bars.Height = barHeight + barGap + wordsLine*lines
	f.top += wordsLine / 2 * (lines - 1)
	f.Bars.Top = f.top - (f.Bars.Height+barHeight)/2
}

// lines counts those that the words take on a phone. A total is never split to fill a line.
func (r BarRow) lines() int {
	const lettersInLine = 30
	name, total := text.StringWidth(r.Name+": "), text.StringWidth(r.Total)
	lines := (name + lettersInLine - 1) / lettersInLine
	if name+total > lines*lettersInLine {
		lines += (total + lettersInLine - 1) / lettersInLine
	}
	return lines
}
