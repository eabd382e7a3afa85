package report

import (
	"fmt"
	"strconv"

	"github.com/replay/replay/model"
)

// faults collects what is wrong with a record.
type faults []string

func (f *faults) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

// equal notes a figure that is not what the others make it.
func equal[T comparable](f *faults, what string, stated, computed T) {
	if stated != computed {
		f.add("%s is %v, but should be %v", what, stated, computed)
	}
}

// percent is equal for a figure that may be null.
func (f *faults) percent(what string, stated, computed *float64) {
	text := func(p *float64) string {
		if p == nil {
			return "null"
		}
		return strconv.FormatFloat(*p, 'f', -1, 64)
	}
	equal(f, what, text(stated), text(computed))
}

func sum(amounts ...model.USD) (total model.USD) {
	for _, amount := range amounts {
		total = total.Add(amount)
	}
	return total
}

func (r *Run) check(f *faults) {
	for _, arm := range r.Arms {
		where := "arm " + arm.Name
		arm.check(f, where)
		arm.Forecast.check(f, where)
		if e := arm.Estimate; e != nil && (e.USD.Less(arm.KnownUSD) || e.HighUSD.Less(e.USD)) {
			f.add("%s: the estimate of %v is not between known_usd and high_usd", where, e.USD)
		}
		equal(f, where+": known_usd, as the sum of its parts,", arm.KnownUSD, arm.Parts.Sum())
	}
	for _, c := range r.Comparisons {
		c.checkIn(f, r)
	}
	if r.AgainstRecorded != nil {
		r.AgainstRecorded.checkIn(f, r)
	}
	if r.Check != nil {
		r.Check.check(f, r)
	}
	if r.By != nil {
		totals := map[string]model.USD{}
		for _, group := range r.By.Groups {
			for _, arm := range group.Arms {
				totals[arm.Name] = totals[arm.Name].Add(arm.KnownUSD)
			}
		}
		for _, arm := range r.Arms {
			equal(f, "arm "+arm.Name+": known_usd, as the sum of its groups,", arm.KnownUSD, totals[arm.Name])
		}
	}
	checkAccuracies(f, r.Backtest)
	r.Provenance.check(f)
}

func (a *ArmCost) check(f *faults, where string) {
	equal(f, where+": whether usd is null", a.USD == nil, a.UnknownCalls > 0 || a.MissingCalls)
	if a.USD != nil {
		equal(f, where+": usd", *a.USD, a.KnownUSD)
	}
}

func (s *Saving) check(f *faults, where string) {
	want := NewSaving(s.Sessions, s.ArmUSD, s.BaselineUSD)
	equal(f, where+": saving_usd", s.SavingUSD, want.SavingUSD)
	f.percent(where+": saving_pct", s.SavingPct, want.SavingPct)
}

func (c *Comparison) checkIn(f *faults, r *Run) {
	where := c.Arm + " against " + c.Baseline
	c.check(f, where)
	equal(f, where+": saving_usd, as the sum of its causes,", c.SavingUSD,
		sum(c.Causes.Rates, c.Causes.Rebuilds, c.Causes.Effort, c.Causes.Jev, c.Causes.ExtraWork, c.Causes.Pings,
			c.Causes.Compaction))
	equal(f, where+": sessions", c.Sessions, c.Coverage.Complete+c.Coverage.Incomplete)
	equal(f, where+": the traces' sessions", r.Traces.Sessions, c.Sessions+c.Coverage.LeftOut)
	result, _ := c.Judge()
	equal(f, where+": result", c.Result, result)

	if arm, baseline := r.Arm(c.Arm), r.Arm(c.Baseline); arm == nil || baseline == nil {
		f.add("%s: the report has no such arm", where)
	} else if c.Coverage.LeftOut == 0 {
		equal(f, where+": arm_known_usd", c.ArmUSD, arm.KnownUSD)
		equal(f, where+": baseline_known_usd", c.BaselineUSD, baseline.KnownUSD)
	}
	for _, extreme := range c.Range {
		extreme.check(f, where+", "+extreme.Name)
	}
	if c.AtEstimate != nil {
		c.AtEstimate.check(f, where+", at the estimate")
	}
	c.Forecast.check(f, where)
	if c.Forecast != nil && c.Forecast.Basis != "" {
		verdict, _ := c.JudgeForecast()
		equal(f, where+": forecast: result", c.Forecast.Result, verdict)
	}
	if c.Work != nil {
		c.Work.check(f, where, c)
	}
	var sorts []string
	totals := map[string]model.USD{}
	for _, s := range c.Strata {
		s.check(f, fmt.Sprintf("%s, %s %q", where, s.By, s.Value))
		if _, seen := totals[s.By]; !seen {
			sorts = append(sorts, s.By)
		}
		totals[s.By] = totals[s.By].Add(s.SavingUSD)
	}
	for _, by := range sorts {
		equal(f, where+": saving_usd, as the sum of its strata by "+by+",", c.SavingUSD, totals[by])
	}
}

func (p *Provenance) check(f *faults) {
	equal(f, "provenance: policies_sha256", p.PoliciesSHA256, Digest(p.Policies))
	equal(f, "provenance: assumptions_sha256", p.AssumptionsSHA256, Digest(p.Assumptions))
	equal(f, "provenance: prices_sha256", p.PricesSHA256, Digest(p.Prices))
}

func (e *Explanation) check(f *faults) {
	for _, arm := range e.Arms {
		arm.check(f, "arm "+arm.Name)
	}
	e.Provenance.check(f)
}

func (p *Payback) check(f *faults) {
	for _, row := range p.Rows {
		if p.RepaidOnCall == nil || row.Calls <= *p.RepaidOnCall {
			equal(f, fmt.Sprintf("whether call %d repays", row.Calls),
				p.RepaidOnCall != nil && row.Calls == *p.RepaidOnCall, !row.Stay.Less(row.Switch))
		}
	}
}

func (b *Backtest) check(f *faults) {
	checkAccuracies(f, b.Events)
	checkAccuracies(f, b.Compactions)
	if c := b.Conformance; c != nil && c.Agreed+int64(len(c.Differences)) > c.Turns {
		f.add("conformance: %d turns agree and %d differ, of only %d", c.Agreed, len(c.Differences), c.Turns)
	}
	b.Provenance.check(f)
}

func checkAccuracies(f *faults, events []Accuracy) {
	for _, a := range events {
		where := "back-test of " + a.Event
		f.percent(where+": bias_pct", a.BiasPct, Percent(a.PredictedUSD.Sub(a.ActualUSD).Float(), a.ActualUSD.Float()))
		f.percent(where+": absolute_error_pct", a.ErrorPct, Percent(a.ErrorUSD.Float(), a.ActualUSD.Float()))
	}
}
