package advise

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/causes"
	"github.com/replay/replay/replay/internal/compaction"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

// A survey is what the recording shows before any lever is tried. It adds up in any order.
type survey struct {
	sessions int64
	whole    causes.Spending

	byWeek, byProject, byModel, bySession, byLabel groups
	mondays                                        map[string]model.Date // by week

	uses        map[habit]*use
	misses      [len(suspects)]missLog
	compactions compaction.Sizes
	sample      *sample // shared by all workers
}

// takeSurvey reads every session. The last 30 days begin at recent.
func takeSurvey(ctx context.Context, source model.Source, opts replay.Options, recent model.Time) (*survey, error) {
	shared := newSample()
	all, err := evidence.Scan(ctx, source, opts, func() *surveyor {
		return &surveyor{
			survey: survey{mondays: map[string]model.Date{}, uses: map[habit]*use{}, sample: shared},
			opts:   opts, recent: recent, by: thread.NewKey(opts.By, opts.Zone),
		}
	})
	return &all.survey, err
}

func (s *survey) merge(t *survey) {
	s.sessions += t.sessions
	s.whole.Add(&t.whole)
	s.byWeek.merge(&t.byWeek)
	s.byProject.merge(&t.byProject)
	s.byModel.merge(&t.byModel)
	s.bySession.merge(&t.bySession)
	s.byLabel.merge(&t.byLabel)
	maps.Copy(s.mondays, t.mondays)
	for h, u := range t.uses {
		s.useOf(h).add(&u.Spending, u.largestPrompt)
	}
	for i := range s.misses {
		s.misses[i].merge(&t.misses[i])
	}
	s.compactions.Merge(&t.compactions)
}

func (s *survey) useOf(h habit) *use {
	if s.uses[h] == nil {
		s.uses[h] = &use{habit: h}
	}
	return s.uses[h]
}

// spend gives the report's breakdowns, the last by a label if one is named.
func (s *survey) spend(by string) report.Spend {
	known := s.whole.Known
	r := report.Spend{
		Causes: s.whole.Ranked(),
		Weeks:  s.byWeek.report("week", thread.MaxGroups, known), Projects: s.byProject.report("project", listed, known),
		Models: s.byModel.report("model", listed, known), Sessions: s.bySession.report("session", listed, known),
	}
	for i := range r.Weeks.Groups {
		r.Weeks.Groups[i].Monday = s.mondays[r.Weeks.Groups[i].Value]
	}
	slices.SortFunc(r.Weeks.Groups, func(a, b report.Spender) int { return cmp.Compare(a.Monday, b.Monday) })
	if by != "" {
		r.By = new(s.byLabel.report(by, thread.MaxGroups, known))
	}
	return r
}

// A surveyor is one worker's part of the survey.
type surveyor struct {
	survey
	opts     replay.Options
	recent   model.Time
	by       *thread.Key
	splitter causes.Splitter

	// These are the thread, the session and the stretch in hand.
	thread  *thread.Thread
	session causes.Spending
	stretch stretch
	// weekOf is the day whose week was named last.
	weekOf model.Date
	week   string
}

// A stretch is neighbouring calls that are alike. Nearly all are, so it is they that are posted to each group.
type stretch struct {
	causes.Spending
	first                 *thread.Call
	day                   model.Date
	checkDayAt            model.Time
	misses, largestPrompt int64
}

func (s *surveyor) Merge(other *surveyor) { s.merge(&other.survey) }

func (s *surveyor) EndSession(session *model.Session) {
	if s.session.Calls > 0 {
		s.sessions++
		s.whole.Add(&s.session)
		s.bySession.add(session.ID, &s.session)
		s.bySession.keepDearest()
		s.sample.offer(session)
	}
	s.session = causes.Spending{}
}

func (s *surveyor) AddThread(t *thread.Thread) {
	s.thread = t
	s.compactions.Add(t)
	var before *thread.Call
	for i := range s.thread.Calls {
		c := &s.thread.Calls[i]
		if c.Slice != thread.Uncounted {
			if !s.continuesStretch(c) {
				s.endStretch()
				s.stretch.first, s.stretch.day = c, thread.DayOf(c.Time, s.opts.Zone)
			}
			missed := s.stretch.Misses()
			if s.splitter.Split(s.thread, c, before, &s.stretch.Spending); s.stretch.Misses() != missed {
				s.stretch.misses++
			}
			s.stretch.largestPrompt = max(s.stretch.largestPrompt, c.Tokens.Prompt())
		}
		if c.IsStep && c.Sized {
			before = c
		}
	}
	s.endStretch()
}

func (s *surveyor) continuesStretch(c *thread.Call) bool {
	// A quarter of an hour is the finest step by which time zones differ or change.
	const step = 15 * time.Minute
	first := s.stretch.first
	if first == nil || c.Model != first.Model || c.Effort != first.Effort || c.Slice != first.Slice ||
		c.ReadFrom != first.ReadFrom || (c.Edge == nil) != (first.Edge == nil) ||
		(c.Time < s.recent) != (first.Time < s.recent) || !slices.Equal(c.Labels, first.Labels) {
		return false
	}
	if c.Time < s.stretch.checkDayAt {
		return true
	}
	s.stretch.checkDayAt = model.TimeOf(c.Time.UTC().Truncate(step).Add(step))
	return thread.DayOf(c.Time, s.opts.Zone) == s.stretch.day
}

func (s *surveyor) endStretch() {
	c, spent := s.stretch.first, &s.stretch.Spending
	if c == nil {
		return
	}
	s.session.Add(spent)
	s.byWeek.add(s.nameWeek(c), spent)
	s.byProject.add(c.Labels.Get("project"), spent)
	s.byModel.add(c.Origin.Model.Name, spent)
	if s.opts.By != "" {
		s.byLabel.add(s.by.Of(s.thread, c), spent)
	}
	if m := c.Origin.Model.Spec; m != nil {
		h := habit{
			model: m, effort: c.Effort,
			subagent: s.thread.Name != model.MainThread, viaGateway: viaGateway(c.Call), recent: c.Time >= s.recent,
		}
		h.agent, h.guessed = agentOf(c.Labels.Get("agent"), m)
		s.useOf(h).add(spent, s.stretch.largestPrompt)
		// A miss is no fault where no hit was promised, or where the pause before it is not known.
		if !m.Provider.ImplicitCache && !c.Undated {
			s.logMisses(c)
		}
	}
	s.stretch = stretch{}
}

func (s *surveyor) nameWeek(c *thread.Call) string {
	if c.Undated {
		return thread.Undated
	}
	if day := s.stretch.day; day != s.weekOf || s.week == "" {
		s.weekOf, s.week = day, thread.PeriodOf("week", day)
		s.mondays[s.week] = day - model.Date(day.Start().UTC().Weekday()+6)%7
	}
	return s.week
}

func (s *surveyor) logMisses(c *thread.Call) {
	m := misses{calls: s.stretch.misses, usd: s.stretch.Misses(), outOf: s.stretch.Known}
	for i, suspect := range suspects {
		value := c.Labels.Get(suspect)
		if suspect == "model" {
			value = c.Origin.Model.Name
		}
		s.misses[i].add(valueOnDay{value, s.stretch.day}, s.thread.Session.ID, &m)
	}
}
