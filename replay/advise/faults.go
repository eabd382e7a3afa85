package advise

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// suspects are the ways of dividing the calls in which a broken cache is looked for. The first keeps
// them all together, and so finds a bad week. All but it and the last are labels.
var suspects = [...]string{"", "developer", "user", "team", "project", "model"}

// A cache is taken to be broken over some days if unexplained misses are at least brokenShare of what
// those days cost, and timesTheRest times their share of all else. The other bars keep one odd session,
// or a trifling sum, from leading the report.
const (
	brokenShare   = 0.25
	timesTheRest  = 4
	leastMisses   = 20
	leastSessions = 3
	leastOfBill   = 0.01
)

// mostDays bounds the memory of one suspect. With more days, over all its values, it is given up.
const mostDays = 100_000

// misses are the unexplained misses among some calls.
type misses struct {
	calls, sessions int64
	usd             model.USD
	outOf           model.USD // the cost of all those calls
}

func (m *misses) add(n *misses) {
	m.calls, m.sessions, m.usd, m.outOf = m.calls+n.calls, m.sessions+n.sessions, m.usd.Add(n.usd), m.outOf.Add(n.outOf)
}

// excess is what the misses cost beyond brokenShare of the calls' cost.
func (m *misses) excess() float64 { return m.usd.Float() - brokenShare*m.outOf.Float() }

// A missLog holds the misses of each value of one suspect, by day.
type missLog struct {
	days    map[valueOnDay]*missesOnDay
	tooMany bool
}

type valueOnDay struct {
	value string
	day   model.Date
}

type missesOnDay struct {
	misses
	lastSession string
}

// at gives nil once the log is given up.
func (l *missLog) at(key valueOnDay) *missesOnDay {
	switch {
	case l.tooMany || l.days[key] != nil:
	case len(l.days) == mostDays:
		*l = missLog{tooMany: true}
	case l.days == nil:
		l.days = map[valueOnDay]*missesOnDay{key: {}}
	default:
		l.days[key] = new(missesOnDay)
	}
	return l.days[key]
}

// add adds some calls of a session. Those of two sessions must not be mixed.
func (l *missLog) add(key valueOnDay, session string, m *misses) {
	if day := l.at(key); day != nil {
		if day.add(m); m.calls > 0 && day.lastSession != session {
			day.sessions, day.lastSession = day.sessions+1, session
		}
	}
}

func (l *missLog) merge(k *missLog) {
	if k.tooMany {
		*l = missLog{tooMany: true}
	}
	for key, from := range k.days {
		if to := l.at(key); to != nil {
			to.add(&from.misses)
		}
	}
}

// A spell is a run of days on which one value had its misses.
type spell struct {
	value       string
	first, last model.Date
	misses
}

// worstSpells gives each value's run of days with the greatest excess, if it has one with any.
func (l *missLog) worstSpells() (worst map[string]spell, whole misses) {
	worst = map[string]spell{}
	var run spell
	for _, key := range slices.SortedFunc(maps.Keys(l.days), func(a, b valueOnDay) int {
		return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.day, b.day))
	}) {
		if key.value != run.value || run.excess() <= 0 {
			run = spell{value: key.value, first: key.day}
		}
		run.last = key.day
		run.add(&l.days[key].misses)
		whole.add(&l.days[key].misses)
		if best := worst[key.value]; run.excess() > best.excess() {
			worst[key.value] = run
		}
	}
	return worst, whole
}

// faults gives the spells that stand out from all the other calls, the dearest first, and their excess.
func (l *missLog) faults(suspect string) (faults []report.Fault, excess float64) {
	worst, whole := l.worstSpells()
	spells := slices.DeleteFunc(slices.Collect(maps.Values(worst)), func(s spell) bool {
		unnamed := s.value == "" && suspect != ""
		return unnamed || s.calls < leastMisses || s.sessions < leastSessions || s.usd.Float() < leastOfBill*whole.outOf.Float()
	})
	slices.SortFunc(spells, func(a, b spell) int { return cmp.Or(b.usd.Cmp(a.usd), cmp.Compare(a.value, b.value)) })
	rest := whole
	for _, s := range spells {
		rest.usd, rest.outOf = rest.usd.Sub(s.usd), rest.outOf.Sub(s.outOf)
	}
	restPct := report.Percent(rest.usd.Float(), rest.outOf.Float())
	for _, s := range spells {
		if pct := report.Percent(s.usd.Float(), s.outOf.Float()); restPct == nil || *pct >= timesTheRest**restPct {
			excess += s.excess()
			faults = append(faults, report.Fault{
				Kind: report.BrokenCache, Label: suspect, Value: s.value, First: s.first, Last: s.last,
				Calls: s.calls, USD: s.usd, SharePct: pct, OthersPct: restPct,
			})
		}
	}
	return faults, excess
}

// brokenCaches blames the suspect that best sets the misses apart. Of two that do so about as well, it
// takes the one with fewer values: one project, and not the ten developers who work on it.
func brokenCaches(logs *[len(suspects)]missLog) (blamed []report.Fault) {
	const aboutAsWell = 0.9
	var most float64
	for i, suspect := range suspects {
		faults, excess := logs[i].faults(suspect)
		needed := most
		switch {
		case len(faults) < len(blamed):
			needed *= aboutAsWell
		case len(faults) > len(blamed):
			needed /= aboutAsWell
		}
		if excess > needed {
			blamed, most = faults, excess
		}
	}
	return blamed
}

// unseenLifetimes gives a fault for each long lifetime that is advised for calls through a gateway, if
// none of those wrote at it. Some gateways drop the request for it without a word.
func (j *job) unseenLifetimes(advised []string) (faults []report.Fault) {
	for _, provider := range j.usage.providers() {
		var through use
		for _, u := range j.usage.on(provider).where(func(u *use) bool { return u.viaGateway }) {
			through.Add(&u.Spending)
		}
		if through.Calls > 0 && !through.WroteLong && slices.Contains(advised, longLifetimeLever(provider)) {
			faults = append(faults, report.Fault{
				Kind: report.LongLifetimeUnseen, Label: "provider", Value: provider, Calls: through.Calls, USD: through.Known,
			})
		}
	}
	return faults
}
