package plot

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/replay/replay/charts/internal/show"
)

// SVG draws the figure's plot. Places along it are percentages and sizes are pixels,
// so that it fills any width while its text keeps its size. The ticks hang outside,
// in the margins.
func (f *Figure) SVG() template.HTML {
	c := &canvas{Figure: f, height: float64(f.plotHeight())}
	c.printf(`<svg class="static" role="img" aria-label="%s" height="%v" `+
		`style="margin:%vpx 0 0 %vpx;width:calc(100%% - %vpx)">`,
		f.Title, c.height, f.top, f.Left, f.Left+f.Right)
	c.axes()
	bars := stack{}
	for i := range f.Series {
		s := &f.Series[i]
		c.printf(`<g class="series %s" color="%s" style="--dark:%s">`, string(s.Mark), string(s.Color), string(s.Color.Dark()))
		if f.joins(s) {
			c.line(s)
		}
		for n, p := range s.Points {
			switch f.Kind {
			case StackedBars:
				from := bars.push(p)
				c.box(p, min(from, from+p.X), max(from, from+p.X), c.barTop(p.Y), barHeight)
			case GroupedBars:
				width := 0.8 / float64(len(f.Series))
				left := p.X - 0.4 + width*float64(i)
				c.box(p, left, left+width, c.down(max(p.Y, 0)), math.Abs(c.down(0)-c.down(p.Y)))
			case HeatMap:
				c.cell(p)
			case Lines:
				c.mark(s, n)
			}
		}
		c.printf(`</g>`)
	}
	c.printf(`</svg>`)
	return template.HTML(c.out.String())
}

type canvas struct {
	*Figure
	height float64
	out    strings.Builder
}

// printf escapes every string that it is given, and rounds every float.
func (c *canvas) printf(format string, args ...any) {
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			args[i] = html.EscapeString(arg)
		case float64:
			args[i] = strconv.FormatFloat(math.Round(arg*100)/100, 'f', -1, 64)
		}
	}
	fmt.Fprintf(&c.out, format, args...)
}

// across gives a value's distance from the left, as a percentage.
func (c *canvas) across(x float64) float64 { return 100 * c.x.at(x) }

// down gives a value's distance from the top, in pixels.
func (c *canvas) down(y float64) float64 { return c.height * (1 - c.y.at(y)) }

func (c *canvas) barTop(row float64) float64 { return float64(c.Bars.Height)*(row+0.5) - barHeight/2 }

func (c *canvas) axes() {
	rule := func(t tick) string { return "rule" + show.If(t.Value == 0, " zero") }
	for _, t := range c.x.ticks {
		c.printf(`<g class="%s">`, show.If(t.Wide, "wide"))
		if len(c.X.Labels) == 0 {
			c.printf(`<line class="%s" x1="%v%%" x2="%[2]v%%" y2="100%%"/>`, rule(t), c.across(t.Value))
		}
		label := `<text x="%v%%" y="%v" dy="9" text-anchor="middle">%s</text></g>`
		if c.slanted {
			label = `<svg x="%v%%" y="%v"><text dy="4" transform="rotate(-60)" text-anchor="end">%s</text></svg></g>`
		}
		c.printf(label, c.across(t.Value), c.height+8, t.Text)
	}
	if c.Kind == StackedBars {
		for i := range c.Y.Labels {
			c.printf(`<rect class="track" y="%v" width="100%%" height="%v"/>`, c.barTop(float64(i)), barHeight)
		}
		return
	}
	for _, t := range c.y.ticks {
		if len(c.Y.Labels) == 0 {
			c.printf(`<line class="%s" x2="100%%" y1="%v" y2="%[2]v"/>`, rule(t), c.down(t.Value))
		}
		c.printf(`<text x="-8" y="%v" text-anchor="end">%s</text>`, c.down(t.Value)+4, t.Text)
	}
}

func (c *canvas) box(p Point, left, right, y, height float64) {
	c.printf(`<rect x="%v%%" width="%v%%" y="%v" height="%v" fill="currentColor"`,
		c.across(left), c.across(right)-c.across(left), y, height)
	if p.Color != "" {
		c.printf(` color="%s" style="--dark:%s"`, string(p.Color), string(p.Color.Dark()))
	}
	c.printf(`><title>%s</title></rect>`, p.Tip)
}

func (c *canvas) cell(p Point) {
	columns, height := len(c.X.Labels), c.height/float64(len(c.Y.Labels))
	c.printf(`<rect x="%v%%" width="%v%%" y="%v" height="%v" fill="%s"/>`,
		c.across(p.X-0.5), 100/float64(columns), c.down(p.Y+0.5), height, string(cmp.Or(p.Color, "currentColor")))
	if room := c.labelRoom(p); room <= widestFigure {
		c.printf(`<text class="cell" style="--room:%vpx" x="%v%%" y="%v">%s</text>`,
			room, c.across(p.X), c.down(p.Y)+4, p.Label)
	}
}

// line draws in a box of its own that is stretched to the width, since a path takes no percentages.
func (c *canvas) line(s *Series) {
	c.printf(`<svg viewBox="0 0 100 %v" preserveAspectRatio="none"><path d="`, c.height)
	command := "M"
	for _, p := range s.Points {
		if math.IsNaN(p.Y) {
			command = "M"
			continue
		}
		c.printf("%s%v %v", command, c.across(p.X), c.down(p.Y))
		command = "L"
	}
	c.printf(`"/></svg>`)
}

func (c *canvas) mark(s *Series, n int) {
	switch p := s.Points[n]; {
	case math.IsNaN(p.Y), c.joins(s) && !marked(s, n):
	case s.Mark == Diamonds:
		c.printf(`<svg x="%v%%" y="%v"><polygon points="0,-8 8,0 0,8 -8,0"><title>%s</title></polygon></svg>`,
			c.across(p.X), c.down(p.Y), p.Tip)
	default:
		c.printf(`<circle cx="%v%%" cy="%v" r="%v"/>`, c.across(p.X), c.down(p.Y), diameter(s.Mark)/2)
	}
}

func diameter(m Mark) float64 {
	return map[Mark]float64{Line: 5, Dashed: 5, Dots: 7, Rings: 7, Diamonds: 16}[m]
}
