package plot

import (
	"math"
	"slices"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/replay/replay/charts/internal/show"
)

// A Figure is a chart made ready to draw: its text clean, its points few enough,
// and its scales settled.
type Figure struct {
	Chart
	// Height is in pixels. The width is whatever the page gives it.
	Height int
	// Left and Right are the margins that the ticks need, in pixels.
	Left, Right int
	Bars        BarWords // of StackedBars
	Scale       []Shade  // of a HeatMap
	top, bottom int
	slanted     bool // X's labels are words too long to stand side by side
	x, y        scale
}

// Sizes, in pixels. The page's style sheet and script call a figure wide from 700.
const (
	narrowFigure = 290
	wideFigure   = 700
	widestFigure = 1054
)

// The most that a figure draws.
const (
	longestLabel = 60 // in characters
	mostBars     = 60
	mostPoints   = 400 // in a series of Lines
	// MostCells is the number of rows or columns that a heat map should not pass.
	MostCells = 32
)

// Figure lays a chart out. It leaves out points that have no place on the axes.
func (c *Chart) Figure() *Figure {
	f := &Figure{Chart: *c, Height: 280, top: 8, bottom: 24}
	f.cleanText()
	if f.Kind == StackedBars {
		f.layBars()
	}
	f.cleanSeries()
	f.X.Zero = f.X.Zero || f.Kind == StackedBars
	f.Y.Zero = f.Y.Zero || f.Kind == GroupedBars
	lo, hi := f.extent()
	f.x, f.y = newScale(f.X, lo.X, hi.X), newScale(f.Y, lo.Y, hi.Y)
	f.raiseUprights()
	f.Left, f.Right = f.y.longestTick()+10, f.x.longestTick()/2
	tickWidth := f.x.longestTick() + 4
	if f.slanted = tickWidth > 8*letterWidth && tickWidth*len(f.X.Labels) > narrowFigure-f.Left; f.slanted {
		f.Height, f.bottom, f.Left, tickWidth = f.Height+tickWidth-f.bottom, tickWidth, max(f.Left, f.Right), 18
	}
	if len(f.X.Labels) > 0 && (f.slanted || f.Kind != Lines) {
		f.Right = letterWidth
	}
	switch f.Kind {
	case StackedBars:
		f.Height, f.Left = f.top+f.bottom+f.Bars.Height*len(f.Y.Labels), f.Right
	case HeatMap:
		height := min(30*len(f.Y.Labels), lowestCell*MostCells)
		f.Height, f.Scale = f.top+f.bottom+height, f.shade()
		f.y.space(16, height, height)
	case Lines:
		f.thin()
	}
	f.x.space(tickWidth, narrowFigure-f.Left-f.Right, wideFigure-f.Left-f.Right)
	return f
}

func (f *Figure) plotHeight() int { return f.Height - f.top - f.bottom }

// Zooms reports whether the figure is a scatter, whose points may crowd.
func (f *Figure) Zooms() bool {
	scattered := func(s Series) bool { return s.Mark == Dots || s.Mark == Rings }
	return f.Kind == Lines && len(f.X.Labels)+len(f.Y.Labels) == 0 && f.X.Unit != Days &&
		slices.ContainsFunc(f.Series, scattered)
}

const longestText = 400

// cleanText replaces the words that the figure shares with its chart by clean copies.
func (f *Figure) cleanText() {
	f.Title, f.Caption = show.Clean(f.Title, longestText), show.Clean(f.Caption, longestText)
	for _, a := range []*Axis{&f.X, &f.Y} {
		a.Title, a.Labels = show.Clean(a.Title, longestText), show.Shorten(a.Labels, longestLabel)
	}
}

// cleanSeries does the same for the series, and keeps only the points that have a place.
func (f *Figure) cleanSeries() {
	all := f.Series
	f.Series = nil
	for _, s := range all {
		points := s.Points
		s.Name, s.Points = show.Clean(s.Name, longestText), nil
		for _, p := range points {
			if gap := f.joins(&s) && math.IsNaN(p.Y); f.X.holds(p.X) && (gap || f.Y.holds(p.Y)) {
				p.Tip, p.Label = show.CleanLines(p.Tip, 4, longestText), show.Clean(p.Label, longestLabel)
				s.Points = append(s.Points, p)
			}
		}
		if len(s.Points) > 0 {
			f.Series = append(f.Series, s)
		}
	}
}

// raiseUprights turns each upright into a dashed line from the bottom of the scale to its top.
// It has no tip, which would hide that of a point on the line.
func (f *Figure) raiseUprights() {
	for i := range f.Series {
		if s := &f.Series[i]; s.Mark == Upright {
			x := s.Points[0].X
			s.Mark, s.Points = Dashed, []Point{{X: x, Y: f.y.lo}, {X: x, Y: f.y.hi}}
		}
	}
}

// joins reports whether a series is drawn as a line.
func (f *Figure) joins(s *Series) bool {
	return f.Kind == Lines && (s.Mark == Line || s.Mark == Dashed)
}

// stack gives, point by point, the X at which a stacked bar's piece begins.
type stack map[[2]float64]float64

func (s stack) push(p Point) (from float64) {
	side := [2]float64{p.Y, math.Copysign(1, p.X)}
	from = s[side]
	s[side] += p.X
	return from
}

func (f *Figure) extent() (lo, hi Point) {
	lo, hi = Point{X: math.Inf(1), Y: math.Inf(1)}, Point{X: math.Inf(-1), Y: math.Inf(-1)}
	bars := stack{}
	for _, s := range f.Series {
		for _, p := range s.Points {
			if f.Kind == StackedBars {
				p.X += bars.push(p)
			}
			lo.X, hi.X = min(lo.X, p.X), max(hi.X, p.X)
			if !math.IsNaN(p.Y) && s.Mark != Upright {
				lo.Y, hi.Y = min(lo.Y, p.Y), max(hi.Y, p.Y)
			}
		}
	}
	return lo, hi
}

// thin bounds each series' points, and keeps its shape.
func (f *Figure) thin() {
	var thinned bool
	for i := range f.Series {
		s := &f.Series[i]
		if len(s.Points) <= mostPoints {
			continue
		}
		if thinned = true; f.joins(s) {
			s.Points = envelope(s.Points)
			continue
		}
		for cells := 400.0; len(s.Points) > mostPoints; cells *= 0.8 {
			taken := map[[2]int]bool{}
			s.Points = slices.DeleteFunc(s.Points, func(p Point) bool {
				cell := [2]int{int(f.x.at(p.X) * cells), int(f.y.at(p.Y) * cells / 2)}
				crowded := taken[cell]
				taken[cell] = true
				return crowded
			})
		}
	}
	f.Caption += show.If(thinned, " Where points crowd, only some are drawn.")
}

// envelope keeps a line's ends, and the lowest and highest point of each short stretch.
func envelope(points []Point) []Point {
	last := len(points) - 1
	kept := []Point{points[0]}
	for stretch := range slices.Chunk(points[1:last], last/(mostPoints/2-1)+1) {
		var low, high int
		for i, p := range stretch {
			if p.Y < stretch[low].Y {
				low = i
			}
			if p.Y > stretch[high].Y {
				high = i
			}
		}
		if kept = append(kept, stretch[min(low, high)]); low != high {
			kept = append(kept, stretch[max(low, high)])
		}
	}
	return append(kept, points[last])
}

// marked reports whether a point of a line gets a mark. All do if they are few. So does one with
// no neighbour, which no line would show.
func marked(s *Series, i int) bool {
	absent := func(i int) bool { return i < 0 || i >= len(s.Points) || math.IsNaN(s.Points[i].Y) }
	return s.Mark == Line && len(s.Points) <= 40 || absent(i-1) && absent(i+1)
}

// Parts lists the indexes of the series that an entry of the legend stands for.
func (f *Figure) Parts(named int) string {
	parts := strconv.Itoa(named)
	for i, s := range f.Series {
		if s.Name == "" && s.Color == f.Series[named].Color {
			parts += " " + strconv.Itoa(i)
		}
	}
	return parts
}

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
