package decision

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Change is how the cases of one dataset fared in one run against another.
type Change struct {
	Fixed  []string `json:"fixed"`  // the ids of cases that were wrong and are right
	Broken []string `json:"broken"` // and of those that were right and are wrong
	Same   int64    `json:"same"`
	// P is the chance of so uneven a split of fixed and broken between runs that are
	// equally good: McNemar's exact test, two-sided, to four places.
	P float64 `json:"p_value"`
}

// Compare sets two replays of the same items, in the same order, side by side.
func Compare(before, after []Outcome) Change {
	c := Change{Fixed: []string{}, Broken: []string{}, P: 1}
	for i, o := range after {
		switch {
		case o.Correct == before[i].Correct:
			c.Same++
		case o.Correct:
			c.Fixed = append(c.Fixed, o.item.ID)
		default:
			c.Broken = append(c.Broken, o.item.ID)
		}
	}
	if n := len(c.Fixed) + len(c.Broken); n > 0 {
		tail := distuv.Binomial{N: float64(n), P: 0.5}.CDF(float64(min(len(c.Fixed), len(c.Broken))))
		// The nudge settles a value such as 0.03125 alike on every processor.
		c.P = min(1, math.Round(2e4*tail+1e-6)/1e4)
	}
	return c
}

// A Spread is how far repeated runs of one policy differ.
type Spread struct {
	Runs         int     `json:"runs"`
	MinAccuracy  float64 `json:"min_accuracy"`
	MeanAccuracy float64 `json:"mean_accuracy"`
	MaxAccuracy  float64 `json:"max_accuracy"`
	// Unstable are the ids of the cases that are right in some runs only.
	Unstable []string `json:"unstable"`
	// MeanDrift is over the cases with a confidence in two runs or more; nil if none has.
	MeanDrift *float64 `json:"mean_drift"`
	Drifts    []Drift  `json:"drifts"` // those above zero, largest first
}

// A Drift is the range of one case's confidence over the runs.
type Drift struct {
	ID    string  `json:"id"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	Drift float64 `json:"drift"`
}

// SpreadOf describes replays of the same items, in the same order.
func SpreadOf(runs [][]Outcome) Spread {
	s := Spread{Runs: len(runs), Unstable: []string{}, Drifts: []Drift{}}
	correct := make([]int64, len(runs))
	var allCorrect, drifting, millionths int64
	for i, first := range runs[0] {
		var right int64
		var confidences []float64
		for r, run := range runs {
			countIf(&correct[r], run[i].Correct)
			countIf(&right, run[i].Correct)
			if run[i].Confidence != nil {
				confidences = append(confidences, *run[i].Confidence)
			}
		}
		if allCorrect += right; right > 0 && right < int64(len(runs)) {
			s.Unstable = append(s.Unstable, first.item.ID)
		}
		if len(confidences) < 2 {
			continue
		}
		d := Drift{ID: first.item.ID, Min: slices.Min(confidences), Max: slices.Max(confidences)}
		if d.Drift = float64(fixedPoint(d.Max)-fixedPoint(d.Min)) / certain; d.Drift > 0 {
			s.Drifts = append(s.Drifts, d)
		}
		drifting++
		millionths += inMillionths(d.Drift)
	}
	slices.SortStableFunc(s.Drifts, func(a, b Drift) int { return cmp.Compare(b.Drift, a.Drift) })
	cases := int64(len(runs[0]))
	s.MinAccuracy, s.MaxAccuracy = *rate(slices.Min(correct), cases), *rate(slices.Max(correct), cases)
	s.MeanAccuracy, s.MeanDrift = *rate(allCorrect, cases*int64(len(runs))), rate(millionths, drifting*1e6)
	return s
}
