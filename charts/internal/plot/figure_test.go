package plot

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTicks(t *testing.T) {
	for want, s := range map[string]scale{
		"$0 $20 $40 $60 $80 $100 $120":     newScale(Axis{Unit: Dollars, Zero: true}, 10, 112),
		"-$0.10 $0 $0.10 $0.20 $0.30":      newScale(Axis{Unit: Dollars}, -0.06, 0.3),
		"0 1 2":                            newScale(Axis{Unit: Whole}, 0, 2),
		"5k 10k 20k 50k 100k 200k":         newScale(Axis{Log: true}, 5000, 200_000),
		"1970-01-10 1970-01-11 1970-01-12": newScale(Axis{Unit: Days}, 10, 10),
	} {
		var texts []string
		for _, tick := range s.ticks {
			texts = append(texts, tick.Text)
		}
		if got := strings.Join(texts, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestScaleHoldsItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := Axis{Log: rapid.Bool().Draw(t, "log"), Zero: rapid.Bool().Draw(t, "zero"), Unit: Unit(rapid.IntRange(0, int(Days)).Draw(t, "unit"))}
		value := rapid.Float64Range(-1e17, 1e17).Filter(a.holds)
		x, y := value.Draw(t, "x"), value.Draw(t, "y")
		s := newScale(a, min(x, y), max(x, y))
		if at := s.at(x); !(at > -1e-6 && at < 1+1e-6) || len(s.ticks) == 0 || len(s.ticks) > 40 {
			t.Fatalf("%v lies at %v, among %d ticks", x, at, len(s.ticks))
		}
	})
}

func TestStackedBarsGrowFromZeroOnBothSides(t *testing.T) {
	c := Chart{Kind: StackedBars, Y: Axis{Labels: []string{"a"}}, Series: []Series{{Points: []Point{{X: 30}, {X: -20}, {X: 50}}}}}
	svg := string(c.Figure().SVG())
	// The axis runs from -20 to 80, so zero is a fifth of the way along.
	for _, want := range []string{`x="20%" width="30%"`, `x="0%" width="20%"`, `x="50%" width="50%"`} {
		if !strings.Contains(svg, want) {
			t.Errorf("no bar at %s in %s", want, svg)
		}
	}
}

func TestThinningKeepsAnOutlier(t *testing.T) {
	for _, mark := range []Mark{Line, Dots} {
		points := make([]Point, 20_000)
		for i := range points {
			points[i] = Point{X: float64(i), Y: math.Sin(float64(i))}
		}
		points[12_345].Y = 9
		f := (&Chart{Kind: Lines, Series: []Series{{Mark: mark, Points: points}}}).Figure()
		if kept := f.Series[0].Points; len(kept) > mostPoints || !slices.Contains(kept, points[12_345]) || f.Caption == "" {
			t.Errorf("%q: %d points are kept, with the caption %q", mark, len(kept), f.Caption)
		}
	}
}
