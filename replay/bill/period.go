package bill

import (
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/thread"
)

// An extent says when all the calls were made, counted or not.
type extent struct {
	mu             sync.Mutex
	oldest, newest model.Time
	undated        int64
}

// add takes in a session, and gives the times of its own oldest and newest call.
func (e *extent) add(s *model.Session) (oldest, newest model.Time) {
	oldest = model.MaxTime
	var undated int64
	for i := range s.Calls {
		if c := &s.Calls[i]; c.Undated {
			undated++
		} else {
			oldest, newest = min(oldest, c.Time), max(newest, c.Time)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.oldest, e.newest, e.undated = min(e.oldest, oldest), max(e.newest, newest), e.undated+undated
	return oldest, newest
}

func (s *side) local(t model.Time) time.Time { return t.UTC().In(s.opts.Zone) }

func (s *side) dayOf(t model.Time) model.Date { return thread.DayOf(t, s.opts.Zone) }

func (s *side) midnight(day model.Date) model.Time { return thread.Midnight(day, s.opts.Zone) }

// monthStart gives the start of the month that lies so many months after that of Since.
func (s *side) monthStart(later int) model.Time {
	since := s.local(s.opts.Since)
	return model.TimeOf(time.Date(since.Year(), since.Month()+time.Month(later), 1, 0, 0, 0, 0, s.opts.Zone))
}

// isMonth reports whether the period is one calendar month, or as much of it as has passed.
func (s *side) isMonth() bool {
	o, end := s.opts, s.monthStart(1)
	return o.Since == s.monthStart(0) && (o.Until == end || o.Until == 0 && s.newest < end)
}

// previous gives the month before a month, or else the period of the same length just before.
func (s *side) previous() (since, until model.Time) {
	o, end := s.opts, s.opts.Until
	if end == 0 {
		_, end = model.LastDays(s.newest, 0)
	}
	first, last := s.dayOf(o.Since), s.dayOf(end)
	switch {
	case s.isMonth() && (o.SinceMonth || o.Until != 0):
		since = s.monthStart(-1)
	case o.Since == s.midnight(first) && end == s.midnight(last):
		since = s.midnight(first - (last - first)) // in days, since one may have 23 or 25 hours
	default:
		since = o.Since - (end - o.Since)
	}
	return max(1, since), o.Since
}

// project gives the end of the month that is billed, if the newest call lies in it. A day to come
// costs the mean of the same weekday so far, and the newest call's day at least that.
func (s *side) project() *report.Projection {
	if !s.isMonth() || s.newest >= s.monthStart(1) {
		return nil
	}
	// Days before the traces begin are unknown, which is not the same as idle.
	first, today, end := s.dayOf(max(s.opts.Since, s.oldest)), s.dayOf(s.newest), s.dayOf(s.monthStart(1))
	p := &report.Projection{
		Month: thread.PeriodOf("month", today), USD: s.whole.Likely(), WholeDays: int64(today - first),
		DaysLeft: int64(end - today - 1),
	}
	for day := today; day < end; day++ {
		if more := s.usualCost(day, first, today).Sub(s.days[day]); more.Sign() > 0 {
			p.USD = p.USD.Add(more)
		}
	}
	return p
}

// usualCost gives the mean cost of the days that are most like one, from first to before today.
// Early in a month those may be any working days, any days at all, or today alone.
func (s *side) usualCost(day, first, today model.Date) model.USD {
	weekday := func(d model.Date) time.Weekday { return d.Start().UTC().Weekday() }
	weekend := func(d model.Date) bool { return weekday(d) == time.Saturday || weekday(d) == time.Sunday }
	for _, alike := range []func(model.Date) bool{
		func(d model.Date) bool { return weekday(d) == weekday(day) },
		func(d model.Date) bool { return weekend(d) == weekend(day) },
		func(model.Date) bool { return true },
	} {
		var sum model.USD
		var days int64
		for d := first; d < today; d++ {
			if alike(d) {
				sum, days = sum.Add(s.days[d]), days+1
			}
		}
		if days > 0 {
			return model.USDOf(sum.Decimal().DivRound(decimal.NewFromInt(days), 6))
		}
	}
	return s.days[today]
}
