package report

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Per30Days scales an amount from the days that were counted to 30, and rounds it to six places.
// It gives nil if there are no days.
func (s *Spend) Per30Days(amount model.USD) *model.USD {
	if s.Days <= 0 {
		return nil
	}
	return new(model.USDOf(amount.Decimal().Mul(decimal.NewFromInt(30)).DivRound(decimal.NewFromInt(s.Days), 6)))
}

// Likely reports whether the chance of a saving meets the judge's bar. With too few sessions for a
// verdict, that is all that advice has to go on.
func (s *ForecastSaving) Likely() bool { return s.ChancePct != nil && *s.ChancePct >= shownChancePct }

func (s *Spend) checkPer30Days(f *faults, where string, stored *model.USD, amount model.USD) {
	equal(f, where, fmt.Sprint(stored), fmt.Sprint(s.Per30Days(amount)))
}

func (a *Advice) check(f *faults) {
	s := &a.Spend
	s.check(f, "spend")
	equal(f, "spend: known_usd, as the sum of its causes,", s.KnownUSD, sumOfCauses(s.Causes))
	s.checkPer30Days(f, "spend: per_30_days_usd", s.Per30DaysUSD, s.KnownUSD)
	for _, spenders := range []*Spenders{&s.Weeks, &s.Projects, &s.Models, &s.Sessions, s.By} {
		spenders.check(f, s.KnownUSD)
	}
	for _, lever := range append(slices.Clip(a.Levers), a.Together) {
		lever.checkIn(f, a)
	}
	a.Provenance.check(f)
}

func sumOfCauses(causes []SpendCause) (total model.USD) {
	for _, cause := range causes {
		total = total.Add(cause.USD)
	}
	return total
}

// check does nothing for a breakdown that was not asked for.
func (s *Spenders) check(f *faults, known model.USD) {
	if s == nil {
		return
	}
	total := s.OthersUSD
	for _, g := range s.Groups {
		equal(f, Sprintf("%s %q: known_usd, as the sum of its causes,", s.Label, g.Value), g.KnownUSD, sumOfCauses(g.Causes))
		total = total.Add(g.KnownUSD)
	}
	equal(f, "spend: known_usd, as the sum by "+s.Label+",", known, total)
}

func (l *Lever) checkIn(f *faults, a *Advice) {
	where := "lever " + l.Name
	l.check(f, where)
	l.Forecast.check(f, where)
	a.Spend.checkPer30Days(f, where+": saving_per_30_days_usd", l.Per30DaysUSD, l.SavingUSD)
	if l.Forecast != nil && l.Forecast.Basis != "" {
		a.Spend.checkPer30Days(f, where+": forecast_per_30_days_usd", l.ForecastPer30DaysUSD, l.Forecast.SavingUSD)
		if l.Recommended && l.Forecast.Result != Cheaper {
			f.add("%s is recommended, but its forecast shows no saving", where)
		}
	}
	if l.Sessions == a.Traces.Sessions {
		equal(f, where+": baseline_known_usd", l.BaselineUSD, a.RepricedUSD)
	}
	for _, extreme := range l.Range {
		extreme.check(f, where+": "+extreme.Name)
	}
	if l.StrongOnly != nil {
		l.StrongOnly.check(f, where+": strong_only")
	}
	if l.HeldOut != nil {
		l.HeldOut.check(f, where+": held_out")
	}
	sameWorkHolds := l.SavingUSD.Sign() > 0 && l.HeldOut != nil && l.HeldOut.supports(1)
	if byLiveRuns := l.Forecast.decidesAlone() && l.Forecast.Basis != ""; l.Recommended && !sameWorkHolds && !byLiveRuns {
		f.add("%s is recommended, but the held-out sessions do not bear it out", where)
	}
}
