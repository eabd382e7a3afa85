package plot

import (
	"cmp"
	"math"
)

// A Shade is one step of a heat map's scale.
type Shade struct {
	Color Color
	Text  string
}

// shade colours a heat map's cells, and gives the scale by which to read them.
func (f *Figure) shade() (shades []Shade) {
	lo, hi := math.Inf(1), math.Inf(-1)
	var above, below Color
	for _, s := range f.Series {
		for _, p := range s.Points {
			lo, hi = min(lo, p.Z), max(hi, p.Z)
			if p.Z < 0 {
				below = s.Color
			} else {
				above = s.Color
			}
		}
	}
	z := newScale(Axis{Unit: f.ZUnit}, lo, hi)
	// The palest shade stands for zero or, where all cells have one sign, for the end nearest it.
	palest, deepest := max(0, z.lo, -z.hi), max(z.hi, -z.lo)
	color := func(value float64) Color {
		// The least opacity keeps a small value's sign visible, and the greatest lets text be read.
		opacity := 0.1 + 0.55*(math.Abs(value)-palest)/(deepest-palest)
		switch {
		case value == 0:
			return Faint.tint(0.1)
		case value < 0:
			return cmp.Or(below, Faint).tint(opacity)
		}
		return cmp.Or(above, Faint).tint(opacity)
	}
	for _, s := range f.Series {
		for i := range s.Points {
			s.Points[i].Color = color(s.Points[i].Z)
		}
	}
	for _, t := range z.ticks {
		shades = append(shades, Shade{color(t.Value), t.Text})
	}
	return shades
}

// lowestCell is the least height, in pixels, of a cell that holds a label.
const lowestCell = 14

// labelRoom gives the width of figure from which a cell holds its label whole.
func (f *Figure) labelRoom(p Point) int {
	if f.plotHeight()/max(1, len(f.Y.Labels)) < lowestCell {
		return math.MaxInt32
	}
	pixels := 3
	for _, letter := range p.Label {
		pixels += cmp.Or(letterWidths[letter], 7)
	}
	return f.Left + f.Right + pixels*len(f.X.Labels)
}

// letterWidths are of those in a cell's label that are not as wide as a digit, in the widest common font.
var letterWidths = map[rune]int{'.': 4, ',': 4, '-': 4, '%': 11}
