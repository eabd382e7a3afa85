// Package plot describes a chart once, and draws it twice: as SVG, which needs no
// script, and as options for ECharts.
//
// Both drawings share their scales, ticks, colours and words, all settled here.
// Titles and legends are left to the page around them, where text can wrap.
package plot

import "slices"

// A Kind is a way of drawing series.
type Kind string

// The kinds. On an axis with labels, a point's coordinate is a label's index.
const (
	// StackedBars has a horizontal bar for each of Y's labels, made of the points
	// that share it. X is a point's length, and may be negative.
	StackedBars Kind = "stacked"
	// GroupedBars has, at each of X's labels, an upright bar for each series.
	GroupedBars Kind = "grouped"
	// Lines draws each series with its mark. X may have labels. A reader can zoom in on
	// one that has dots or rings.
	Lines Kind = "lines"
	// HeatMap has labels on both axes, and a cell for each point, shaded by its Z. Cells
	// below zero belong in a series of their own.
	HeatMap Kind = "heat"
)

// A Chart is a description of a chart. None of its text is markup.
type Chart struct {
	Kind    Kind
	Title   string
	Caption string // how to read it
	X, Y    Axis
	ZUnit   Unit // of a heat map's scale
	Series  []Series
	// Totals are written above stacked bars, one after each of Y's labels.
	Totals []string
}

// An Axis is numeric, unless it has labels.
type Axis struct {
	Title  string // with the unit
	Labels []string
	Unit   Unit
	Log    bool
	// Zero makes a numeric axis of Lines include zero, as those of bars always do.
	Zero bool
}

// A Unit says how an axis words its ticks.
type Unit uint8

// The units.
const (
	Plain   Unit = iota
	Whole        // counts, with no tick between two of them
	Dollars      // USD
	Percent      // 0 to 100
	Days         // since 1970, as a model.Date counts them
)

// A Series is points that share a name and a colour. One with no name has no entry
// in the legend: it is part of the named series of its colour, if there is one.
type Series struct {
	Name   string
	Color  Color
	Mark   Mark // for Lines
	Points []Point
	// Focus makes the buttons that zoom keep the first point in view.
	Focus bool
}

// A Mark is how a series of Lines is drawn.
type Mark string

// The marks.
const (
	Line     Mark = ""       // joined in order; a Y of NaN leaves a gap
	Dashed   Mark = "dashed" // a line of reference
	Dots     Mark = "dots"
	Rings    Mark = "rings"
	Diamonds Mark = "diamonds" // large, for a few points that matter
	Upright  Mark = "upright"  // a dashed line across the whole plot, at the X of its one point
)

// A Point is a bar, a mark or a cell.
type Point struct {
	X, Y  float64
	Z     float64 // the value of a heat map's cell
	Tip   string  // shown under the pointer
	Color Color   // if not the series'
	Label string  // written in a heat map's cell, if there is room
}

// Empty reports whether there is nothing to draw. A nil chart is empty.
func (c *Chart) Empty() bool {
	return c == nil || !slices.ContainsFunc(c.Series, func(s Series) bool { return len(s.Points) > 0 })
}
