package advise

import (
	"cmp"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/published"
)

// judge fills in a lever's figures, and says whether it is recommended.
func (j *job) judge(l *lever, all, heldOut *evidence.Pair, found *evidence.Evidence) {
	compare := func(p *evidence.Pair) *report.Comparison {
		c := found.Compare(p)
		if f := &p.Arm.Forecast; f.Uncalibrated == f.Moved {
			c.Forecast = nil
		}
		return &c
	}
	whole := compare(all)
	l.Estimate, l.Range, l.Forecast = whole.Estimate, extremes(all), whole.Forecast
	l.Per30DaysUSD, l.UnderservedPct = j.spend.Per30Days(l.SavingUSD), all.Arm.Bill.UnderservedPct()
	// No calibration covers a compaction, since its curves are those of moves between models.
	if covers(&all.Arm.Forecast) && l.Settings["compact_above"] == "" {
		l.Evidence = report.Calibrated
	}
	if moved := all.Arm.Bill.Moved; l.Evidence == report.NeedsLiveRuns && l.SavingUSD.Sign() > 0 && moved.Sign() > 0 {
		l.Work = published.Work(l.SavingUSD.Float() / moved.Float())
	}
	var test *report.Comparison
	if j.split.heldOut > 0 {
		test = compare(heldOut)
		l.HeldOut = &test.Estimate
	}
	l.Why = l.doubt(test, j.survey.sessions)
	l.Recommended = l.Why == ""
}

// covers reports whether a calibration covers at least nine in ten of the calls that an arm moves.
func covers(s *evidence.Forecast) bool { return s.Moved > 0 && 10*s.Uncalibrated <= s.Moved }

// doubt says why a lever is not recommended, given its result on the held-out sessions if there
// are any, and the number of all sessions. It gives nothing for a lever that is.
func (l *lever) doubt(heldOut *report.Comparison, sessions int64) string {
	switch {
	case l.SavingUSD.Sign() == 0 && l.Sessions < sessions:
		return "it could not be priced where it would apply"
	case l.SavingUSD.Sign() == 0:
		return "it changes nothing"
	case l.SavingUSD.Sign() < 0:
		return "it loses money"
	case l.Forecast != nil && l.Forecast.SavingUSD.Sign() <= 0:
		return "by your live runs, it loses money"
	case l.erasedByUsualWork():
		return "in most published runs, cheaper models needed enough extra work to erase it"
	case heldOut == nil:
		return "there are too few sessions to hold any out"
	case heldOut.SavingUSD.Sign() == 0:
		return "it changes nothing in the held-out sessions"
	case heldOut.Result != report.Cheaper:
		return "on the held-out sessions, " + cmp.Or(heldOut.Why, "it loses money")
	case heldOut.Forecast != nil && heldOut.Forecast.Result != report.Cheaper:
		return "in the forecast for the held-out sessions, " + cmp.Or(heldOut.Forecast.Why, "it loses money")
	}
	return ""
}

// erasedByUsualWork reports whether the extra work that cheaper models usually need would erase the saving.
func (l *lever) erasedByUsualWork() bool {
	return l.Work != nil && 2*l.Work.ErasedIn > l.Work.Published
}
