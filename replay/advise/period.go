package advise

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

// Advice is about the last recentDays. Where those hold fewer than wantedSessions it reaches further
// back, but never across idleDays without a call, since habits change over such a break.
const (
	recentDays     = 30
	wantedSessions = 40
	idleDays       = 60
)

const day = 24 * time.Hour

// A period is the stretch of time that advice is about.
type period struct {
	// since is zero if no call is left out.
	since model.Time
	// first is no later than its first call.
	first model.Time
	// recent is the start of its last 30 days. Only what was used from then on is changed.
	recent model.Time
	// days is what an amount is divided by to give that of a day. It is zero if no call has a date.
	days int64
	// olderSessions and undatedCalls are what a period that was not asked for leaves out.
	olderSessions, undatedCalls int64
}

// findPeriod reads when the calls were made.
func findPeriod(ctx context.Context, source model.Source, opts replay.Options) (period, error) {
	d, err := evidence.Scan(ctx, source, opts, func() *diary { return &diary{firstOfDay: map[model.Date]model.Time{}} })
	return d.period(&opts), err
}

// A diary says when the calls were made that the options count.
type diary struct {
	firstOfDay map[model.Date]model.Time
	// ends are the times of the sessions' last calls.
	ends    []model.Time
	undated int64

	end model.Time // of the session in hand, so far
}

func (d *diary) AddThread(t *thread.Thread) {
	today := model.Date(-1)
	for i := range t.Calls {
		switch c := &t.Calls[i]; {
		case c.Slice == thread.Uncounted:
		case c.Undated:
			d.undated++
		default:
			if d.end = max(d.end, c.Time); c.Time.Date() != today {
				today = c.Time.Date()
				d.note(c.Time)
			}
		}
	}
}

func (d *diary) EndSession(*model.Session) {
	if d.end != 0 {
		d.ends = append(d.ends, d.end)
	}
	d.end = 0
}

func (d *diary) note(at model.Time) {
	d.firstOfDay[at.Date()] = min(at, cmp.Or(d.firstOfDay[at.Date()], at))
}

func (d *diary) Merge(e *diary) {
	for _, at := range e.firstOfDay {
		d.note(at)
	}
	d.ends, d.undated = append(d.ends, e.ends...), d.undated+e.undated
}

func (d *diary) period(opts *replay.Options) (p period) {
	if len(d.firstOfDay) == 0 {
		return period{since: opts.Since}
	}
	slices.Sort(d.ends)
	newest := d.ends[len(d.ends)-1]
	recent, end := model.LastDays(newest, recentDays)
	// An hour is allowed for a change of the clocks between two midnights.
	if opts.Until != 0 {
		end = opts.Until.Add(-time.Hour)
	}
	days := slices.Sorted(maps.Keys(d.firstOfDay))
	if opts.Since != 0 {
		begun := int64((end.Sub(opts.Since) + day - 1) / day)
		return period{since: opts.Since, first: d.firstOfDay[days[0]], recent: recent, days: max(1, begun)}
	}

	afterBreak := len(days) - 1
	for afterBreak > 0 && days[afterBreak]-days[afterBreak-1] <= idleDays {
		afterBreak--
	}
	first := d.firstOfDay[days[afterBreak]]
	p = period{since: first, recent: recent, undatedCalls: d.undated}
	if n := len(d.ends); n >= wantedSessions {
		p.since = max(first, min(recent, d.ends[n-wantedSessions]))
	}
	switch p.days = int64(thread.DayOf(newest, opts.Zone)-thread.DayOf(p.since, opts.Zone)) + 1; {
	case p.since >= recent:
		// Thirty times 24 hours touch 31 days of the calendar.
		p.days = min(p.days, recentDays)
	case p.since > first:
		p.since = max(first, thread.Midnight(thread.DayOf(p.since, opts.Zone), opts.Zone))
	}
	older, _ := slices.BinarySearch(d.ends, p.since)
	if p.first, p.olderSessions = p.since, int64(older); p.since == d.firstOfDay[days[0]] && d.undated == 0 {
		p.since = 0
	}
	return p
}
