package plot

import (
	"math"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"github.com/replay/replay/charts/internal/show"
)

// Interactive is what the page's script needs to draw a figure. It is data alone.
// The renderer of go-echarts is not used, since it lets a label run as code; nor is
// any of ECharts' text templates, since they would read a label as one.
type Interactive struct {
	Option  map[string]any `json:"option"`
	X       []tick         `json:"x"`
	Y       []tick         `json:"y"`
	Slanted bool           `json:"slanted"`
	// Dark gives the colours that stand in for the series' on a dark page.
	Dark map[Color]Color `json:"dark"`
	// Zoom says how to word the ticks of X and Y once the reader has zoomed in, if they can.
	Zoom []wording `json:"zoom,omitempty"`
	// Focus is the place that zooming keeps in view, in percent of X and of Y.
	Focus []float64 `json:"focus,omitempty"`
}

// A wording lets the page's script write a tick at any value.
type wording struct {
	Prefix string `json:"prefix"`
	Suffix string `json:"suffix"`
	Log    bool   `json:"log"`
}

// ECharts describes the figure for ECharts. A series is named by its index, and a
// point by its tip.
func (f *Figure) ECharts() Interactive {
	xType, xData, xMin, xMax := f.x.echarts()
	yType, yData, yMin, yMax := f.y.echarts()

	// Any of the rectangular charts would do, since each series names its own type.
	c := charts.NewBar()
	c.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "item"}),
		charts.WithGridOpts(opts.Grid{Left: strconv.Itoa(f.Left), Right: strconv.Itoa(f.Right),
			Top: strconv.Itoa(f.top), Bottom: strconv.Itoa(f.bottom)}),
		charts.WithXAxisOpts(opts.XAxis{Type: xType, Data: xData, Min: xMin, Max: xMax}),
		charts.WithYAxisOpts(opts.YAxis{Type: yType, Data: yData, Min: yMin, Max: yMax,
			Inverse: opts.Bool(f.Kind == StackedBars)}),
	)
	drawing := Interactive{X: f.x.placedTicks(), Y: f.y.placedTicks(), Slanted: f.slanted, Dark: map[Color]Color{}}
	for i, s := range f.Series {
		c.MultiSeries = append(c.MultiSeries, f.series(i))
		drawing.Dark[s.Color] = s.Color.Dark()
		for _, p := range s.Points {
			if dark := p.Color.Dark(); dark != p.Color {
				drawing.Dark[p.Color] = dark
			}
		}
		if p := s.Points[0]; s.Focus {
			drawing.Focus = []float64{100 * f.x.at(p.X), 100 * f.y.at(p.Y)}
		}
	}
	if f.Zooms() {
		drawing.Zoom = []wording{f.x.wording(), f.y.wording()}
	}
	drawing.Option = c.JSON()
	return drawing
}

func (s *scale) echarts() (axisType string, data, lo, hi any) {
	if len(s.Labels) == 0 {
		return "value", nil, s.place(s.lo), s.place(s.hi)
	}
	indexes := make([]string, len(s.Labels))
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	return "category", indexes, nil, nil
}

// place gives the coordinate that ECharts is told. It gets logarithms in place of a logarithmic
// axis, on which its zoom would not follow the pointer.
func (s *scale) place(v float64) float64 {
	if s.Log {
		return math.Log10(v)
	}
	return v
}

func (s *scale) placedTicks() []tick {
	ticks := slices.Clone(s.ticks)
	for i := range ticks {
		ticks[i].Value = s.place(ticks[i].Value)
	}
	return ticks
}

func (s *scale) wording() wording {
	return wording{Prefix: show.If(s.Unit == Dollars, "$"), Suffix: show.If(s.Unit == Percent, "%"), Log: s.Log}
}

func (f *Figure) series(index int) charts.SingleSeries {
	s := &f.Series[index]
	var data []opts.BarData
	for n, p := range s.Points {
		value := []any{float32(f.x.place(p.X)), float32(f.y.place(p.Y))}
		if math.IsNaN(p.Y) {
			value[1] = nil
		}
		if f.Kind == HeatMap {
			// ECharts skips a cell that has no value, though its colour is given.
			value = append(value, 0)
			if room := f.labelRoom(p); room <= widestFigure {
				value = append(value, p.Label, room)
			}
		}
		item := opts.BarData{Name: p.Tip, Value: value}
		if f.joins(s) && marked(s, n) {
			p.Color = s.Color
		}
		if p.Color != "" {
			item.ItemStyle = &opts.ItemStyle{Color: string(p.Color)}
		}
		data = append(data, item)
	}
	color := string(s.Color)
	out := charts.SingleSeries{Name: strconv.Itoa(index), Data: data, SymbolSize: diameter(s.Mark),
		ItemStyle: &opts.ItemStyle{Color: color}}
	switch {
	case f.Kind == StackedBars:
		out.Type, out.Stack, out.BarWidth = types.ChartBar, "all", strconv.Itoa(barHeight)
		out.ShowBackground = opts.Bool(index == 0)
	case f.Kind == GroupedBars:
		out.Type, out.BarGap, out.BarCategoryGap = types.ChartBar, "0%", "20%"
	case f.Kind == HeatMap:
		out.Type = types.ChartHeatMap
	case f.joins(s):
		out.Type, out.Symbol, out.LineStyle = types.ChartLine, "circle",
			&opts.LineStyle{Color: color, Width: 2, Type: string(s.Mark)}
		// A point that has no mark of its own cannot be seen, but still shows its tip.
		out.ItemStyle.Color = "transparent"
	case s.Mark == Rings:
		out.Type, out.ItemStyle = types.ChartScatter,
			&opts.ItemStyle{Color: "transparent", BorderColor: color, BorderWidth: 1.5}
	case s.Mark == Diamonds:
		out.Type, out.Symbol = types.ChartScatter, "diamond"
		out.ItemStyle = &opts.ItemStyle{Color: color, BorderColor: "#fff", BorderWidth: 1, Opacity: opts.Float(1)}
	default:
		out.Type = types.ChartScatter
	}
	return out
}
