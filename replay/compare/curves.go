package compare

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/diagnose"
)

// contexts are the sizes, in thousands of tokens, at which a curve is worked out.
var contexts = []int64{
	5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90, 95, 100, 110, 125, 150, 175, 200, 250, 270, 300, 400, 500, 600, 800,
}

// curves gives the break-even of each move down the subject's ladders, for the providers
// that the traces use, on their mean call. A subject that routes nothing makes no such move.
func (j *job) curves() []report.Curve {
	curves, p := []report.Curve{}, &j.Policies[0]
	if !j.subjectRoutes() {
		return curves
	}
	top := model.Strong
	if p.AllowLong {
		top = model.Long
	}
	for _, provider := range j.found.Providers() {
		load, used := j.found.Workload(provider)
		tiers, _ := p.Tiers(provider)
		for from := top; used && from > model.Fast; from-- {
			for to := from - 1; to >= model.Fast; to-- {
				s := diagnose.Switch{
					From: j.Book.Lookup(tiers[from-1]), To: j.Book.Lookup(tiers[to-1]), Day: j.PricesAt,
					Growth: load.Growth.Or(diagnose.DefaultGrowth), Output: load.Output.Or(diagnose.DefaultOutput),
					SharedPrefix: load.SharedPrefix.Or(0), LongLifetime: load.LongLifetime,
					SameTokenizer: !j.Assumptions.Tokenizers,
				}
				if s.From != nil && s.To != nil && s.From != s.To {
					curves = append(curves, curve(provider, from, to, s))
				}
			}
		}
	}
	return slices.DeleteFunc(curves, func(c report.Curve) bool { return len(c.Points) == 0 })
}

// curve has no point where a rate is missing or the context does not fit.
func curve(provider string, from, to model.Tier, s diagnose.Switch) report.Curve {
	c := report.Curve{
		Provider: provider, FromTier: from, ToTier: to, From: s.From.Name, To: s.To.Name,
		Growth: s.Growth, Output: s.Output, SharedPrefix: s.SharedPrefix, LongLifetime: s.LongLifetime,
	}
	for _, thousands := range contexts {
		s.Context = thousands * 1000
		if calls, err := diagnose.RepaidOnCall(s); err == nil {
			c.Points = append(c.Points, report.CurvePoint{Context: s.Context, Calls: calls})
		}
	}
	return c
}
