package plot

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
)

// A scale is an axis with its extent and ticks settled.
type scale struct {
	Axis
	lo, hi float64
	ticks  []tick
}

// A tick is a labelled place on a scale. The page's script reads it as JSON.
type tick struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
	Wide  bool    `json:"wide,omitempty"` // shown only in a wide figure
}

// at gives a value's place along the scale, from 0 to 1.
func (s *scale) at(v float64) float64 {
	if s.Log {
		return math.Log(v/s.lo) / math.Log(s.hi/s.lo)
	}
	return (v - s.lo) / (s.hi - s.lo)
}

// holds reports whether a value can be placed on an axis.
func (a *Axis) holds(v float64) bool {
	const largest = 1e18
	if len(a.Labels) > 0 {
		return 0 <= v && v < float64(len(a.Labels))
	}
	return math.Abs(v) < largest && (!a.Log || v > 1/largest)
}

// newScale fits an axis to values from lo to hi.
func newScale(a Axis, lo, hi float64) scale {
	const longestTick = 18
	s := scale{Axis: a}
	switch {
	case len(a.Labels) > 0:
		s.lo, s.hi = -0.5, float64(len(a.Labels))-0.5
		for i, label := range show.Shorten(a.Labels, longestTick) {
			s.ticks = append(s.ticks, tick{Value: float64(i), Text: label})
		}
	case lo > hi:
		return newScale(a, 1, 1)
	case a.Log:
		s.fitLog(lo, hi)
	case a.Zero:
		s.fitLinear(min(lo, 0), max(hi, 0))
	default:
		s.fitLinear(lo, hi)
	}
	return s
}

// fitLog leaves a margin, so that marks at the ends are drawn whole.
func (s *scale) fitLog(lo, hi float64) {
	s.lo, s.hi = lo/1.25, max(hi, 10*lo)*1.25
	multiples := []float64{1, 2, 5}
	if s.hi/s.lo > 500 {
		multiples = multiples[:1]
	}
	for power := math.Floor(math.Log10(s.lo)); power <= math.Log10(s.hi); power++ {
		for _, multiple := range multiples {
			if v := multiple * math.Pow(10, power); s.lo <= v && v <= s.hi {
				s.ticks = append(s.ticks, tick{Value: v, Text: show.Short(v)})
			}
		}
	}
}

// fitLinear widens the extent to round figures, with some five steps between them.
func (s *scale) fitLinear(lo, hi float64) {
	if hi-lo <= 1e-6*max(1, math.Abs(hi)) {
		margin := math.Abs(hi) / 10
		if margin < 1e-6 || s.Unit == Days {
			margin = 1
		}
		if hi += margin; lo != 0 {
			lo -= margin
		}
	}
	step := roundStep((hi - lo) / 6)
	if s.Unit == Whole || s.Unit == Days {
		step = max(step, 1)
	}
	first, last := math.Floor(lo/step), math.Ceil(hi/step)
	if s.lo, s.hi = first*step, last*step; s.Unit == Days {
		// No day is rounder than another.
		s.lo, s.hi, first, last = lo, hi, math.Ceil(lo/step), math.Floor(hi/step)
	}
	for i := first; i <= last; i++ {
		s.ticks = append(s.ticks, tick{Value: i * step, Text: s.Unit.word(i*step, step)})
	}
}

// roundStep gives the least of 1, 2, 5, 10, 20 and so on, at any power of ten, that
// is no less than step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= step {
			return multiple * power
		}
	}
	return 10 * power
}

// word writes a tick. All of an axis's ticks get the places that its step needs.
func (u Unit) word(v, step float64) string {
	if u == Days {
		return model.Date(v).String()
	}
	size := math.Abs(v)
	text := show.Short(size)
	if step < 5000 && size > 0 {
		places := max(0, int(math.Ceil(-math.Log10(step)-1e-9)))
		if u == Dollars && places == 1 {
			places = 2
		}
		text = show.Number(&size, places)
	}
	return show.If(v < 0, "-") + show.If(u == Dollars, "$") + text + show.If(u == Percent, "%")
}

// letterWidth is a generous width, in pixels, for a character of a tick. A percent sign
// takes half as much again.
const letterWidth = 8

func (s *scale) longestTick() (pixels int) {
	for _, t := range s.ticks {
		pixels = max(pixels, letterWidth*utf8.RuneCountInString(t.Text)+letterWidth/2*strings.Count(t.Text, "%"))
	}
	return pixels
}

// space keeps as many ticks as fit in a wide figure, and marks those that do not fit in
// a narrow one. Each takes size pixels. A tick at zero is always kept.
func (s *scale) space(size, narrow, wide int) {
	gap := 1.0 // between the two nearest ticks, as a share of the scale
	for i := 1; i < len(s.ticks); i++ {
		gap = min(gap, s.at(s.ticks[i].Value)-s.at(s.ticks[i-1].Value))
	}
	every := func(room int) int { return max(1, int(math.Ceil(float64(size)/(gap*float64(room))))) }
	wideStep := every(wide)
	narrowStep := (every(narrow) + wideStep - 1) / wideStep * wideStep
	var zero int
	for i, t := range s.ticks {
		if t.Value == 0 {
			zero = i
		}
	}
	var kept []tick
	for i, t := range s.ticks {
		if (i-zero)%wideStep == 0 {
			t.Wide = (i-zero)%narrowStep != 0
			kept = append(kept, t)
		}
	}
	s.ticks = kept
}
