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

// labelRoom gives the width from which a heat map's cells hold their labels whole.
func (f *Figure) labelRoom() int {
	if f.plotHeight()/max(1, len(f.Y.Labels)) < 14 {
		return math.MaxInt32
	}
	cell := 0
	for _, s := range f.Series {
		for _, p := range s.Points {
			cell = max(cell, 6+letterWidth*len(p.Label))
		}
	}
	return f.Left + f.Right + cell*len(f.X.Labels)
}
