package decision

import (
	"maps"
	"math"
	"slices"
)

// bins is the number of equal parts into which confidence is cut.
const bins = 10

// A Calibration sets the confidence of some answers against how often they were right,
// before any threshold.
type Calibration struct {
	Name    string `json:"name"` // a cascade's model, or the id of an answer
	Answers int64  `json:"answers"`
	// Error is the mean, over the answers, of the gap between their bin's confidence and
	// its accuracy.
	Error float64 `json:"expected_error"`
	Bins  []Bin   `json:"bins"` // those that hold any answer
}

// A Bin is the answers with a confidence from From to below To. The last includes 1.
type Bin struct {
	From       float64 `json:"from"`
	To         float64 `json:"to"`
	Answers    int64   `json:"answers"`
	Correct    int64   `json:"correct"`
	Confidence float64 `json:"mean_confidence"`
	Accuracy   float64 `json:"accuracy"`
}

// inMillionths gives a confidence in a form whose sums do not depend on their order.
func inMillionths(p float64) int64 { return int64(math.Round(p * 1e6)) }

type histogram [bins]struct{ answers, correct, millionths int64 }

// Calibrate gives the calibration of each model of a cascade, or of each choice that
// another router acts on. The recording must have no Faults.
func (r *Recording) Calibrate() (all []Calibration) {
	histograms := map[string]*histogram{}
	add := func(name string, a Answer, right bool) {
		if a.Confidence == nil {
			return
		}
		if histograms[name] == nil {
			histograms[name] = new(histogram)
		}
		bin := &histograms[name][min(bins-1, fixedPoint(*a.Confidence)/(certain/bins))]
		bin.answers++
		countIf(&bin.correct, right)
		bin.millionths += inMillionths(*a.Confidence)
	}
	for i := range r.Cases {
		r.judgeAnswers(&r.Cases[i], add)
	}
	for _, name := range slices.Sorted(maps.Keys(histograms)) {
		all = append(all, histograms[name].calibration(name))
	}
	return all
}

func (r *Recording) judgeAnswers(c *Case, add func(name string, a Answer, right bool)) {
	switch {
	case r.Router == Cascade:
		for _, call := range c.Calls {
			if a := call.Answers[AskRoute]; call.Error == "" {
				add(call.RequestedModel, a, slices.Contains(c.Labels, a.Choice))
			}
		}
	case failed(c.Calls):
	case r.Router == Skills:
		a, _ := c.answer(AskRoute)
		add(AskRoute, a, slices.Contains(c.Labels, a.Choice))
	default:
		m := mark(c)
		kind, _ := c.answer(AskKind)
		add(AskKind, kind, m.KindCorrect)
		if rubric, _ := c.answer(AskRubric); m.RubricCorrect != nil {
			add(AskRubric, rubric, *m.RubricCorrect)
		}
	}
}

func (h *histogram) calibration(name string) Calibration {
	c := Calibration{Name: name}
	var gaps int64
	for i, bin := range h {
		if bin.answers == 0 {
			continue
		}
		c.Answers += bin.answers
		gap := bin.millionths - bin.correct*1e6
		gaps += max(gap, -gap)
		c.Bins = append(c.Bins, Bin{
			From: float64(i) / bins, To: float64(i+1) / bins, Answers: bin.answers, Correct: bin.correct,
			Confidence: *rate(bin.millionths, bin.answers*1e6), Accuracy: *rate(bin.correct, bin.answers),
		})
	}
	c.Error = *rate(gaps, c.Answers*1e6)
	return c
}
