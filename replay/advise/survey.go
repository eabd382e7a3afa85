package advise

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/compaction"
	"github.com/replay/replay/replay/internal/thread"
)

// projectLabel is the label in which the importers name a call's project.
const projectLabel = "project"

// A survey is what the recording shows before any lever is tried. It adds up in any order.
type survey struct {
	sessions    int64
	first, last model.Time
	whole       spending

	byWeek, byProject, byModel, bySession, byLabel groups
	// bySubagentModel holds the part of byModel that subagents spent.
	bySubagentModel groups
	mondays         map[string]model.Date // by week

	compactions compaction.Sizes
	sample      *sample // shared by all workers
}

func takeSurvey(ctx context.Context, source model.Source, opts replay.Options) (*survey, error) {
	shared, surveyors := newSample(), make([]*surveyor, opts.Workers)
	for i := range surveyors {
		surveyors[i] = newSurveyor(opts, shared)
	}
	err := source.Each(ctx, opts.Workers, func(worker int, s *model.Session) error { return surveyors[worker].addSession(s) })
	all := &surveyors[0].survey
	for _, other := range surveyors[1:] {
		all.merge(&other.survey)
	}
	return all, err
}

func (s *survey) merge(t *survey) {
	s.sessions, s.first, s.last = s.sessions+t.sessions, min(s.first, t.first), max(s.last, t.last)
	s.whole.add(&t.whole)
	s.byWeek.merge(&t.byWeek)
	s.byProject.merge(&t.byProject)
	s.byModel.merge(&t.byModel)
	s.bySession.merge(&t.bySession)
	s.byLabel.merge(&t.byLabel)
	s.bySubagentModel.merge(&t.bySubagentModel)
	maps.Copy(s.mondays, t.mondays)
	s.compactions.Merge(&t.compactions)
}

// spend gives all of the report's section but the bill itself.
func (s *survey) spend(opts replay.Options) *report.Spend {
	known := s.whole.total()
	r := &report.Spend{
		Days: int64(thread.DayOf(s.last, opts.Zone)-thread.DayOf(s.first, opts.Zone)) + 1, Causes: s.whole.ranked(),
		Weeks: s.byWeek.report("week", mostValues, known), Projects: s.byProject.report(projectLabel, listed, known),
		Models: s.byModel.report("model", listed, known), Sessions: s.bySession.report("session", listed, known),
	}
	r.Per30DaysUSD = r.Per30Days(known)
	for i := range r.Weeks.Groups {
		r.Weeks.Groups[i].Monday = s.mondays[r.Weeks.Groups[i].Value]
	}
	slices.SortFunc(r.Weeks.Groups, func(a, b report.Spender) int { return cmp.Compare(a.Monday, b.Monday) })
	if opts.By != "" {
		r.By = new(s.byLabel.report(opts.By, mostValues, known))
	}
	return r
}

// A surveyor is one worker's part of the survey.
type surveyor struct {
	survey
	opts     replay.Options
	thread   *thread.Thread
	slices   *thread.Slicer
	splitter splitter
	week     week

	session spending
	// Neighbouring calls nearly always belong to the same groups, so they are added up as a
	// stretch, which is then posted to each group once.
	stretch spending
	place   place
}

// A place is the groups to which a call belongs.
type place struct {
	week, project, model string
	slice                int32
}

func newSurveyor(opts replay.Options, shared *sample) *surveyor {
	return &surveyor{
		survey: survey{first: model.MaxTime, mondays: map[string]model.Date{}, sample: shared},
		opts:   opts, thread: compaction.NewReader(opts),
		slices:   thread.NewSlicer(opts.Slicing()),
		splitter: splitter{tariffs: map[billing.Terms]*billing.Tariff{}},
	}
}

func (s *surveyor) addSession(session *model.Session) error {
	s.slices.Reset()
	s.session = spending{}
	err := s.slices.Each(s.thread, session, func() error {
		s.addThread()
		s.compactions.Add(s.thread)
		return nil
	})
	if s.session.calls > 0 {
		s.sessions++
		s.whole.add(&s.session)
		s.bySession.add(session.ID, &s.session)
		s.bySession.keepDearest()
		s.sample.offer(session)
	}
	return err
}

func (s *surveyor) addThread() {
	var before *thread.Call
	for i := range s.thread.Calls {
		c := &s.thread.Calls[i]
		if c.Slice != thread.Uncounted {
			s.moveTo(c)
			s.splitter.split(s.thread, c, before, &s.stretch)
			s.first, s.last = min(s.first, c.Time), max(s.last, c.Time)
		}
		if c.IsStep && c.Sized {
			before = c
		}
	}
	s.endStretch()
}

// moveTo ends the stretch in hand, unless the call belongs to it.
func (s *surveyor) moveTo(c *thread.Call) {
	if !s.week.holds(c.Time) {
		s.week = weekOf(c.Time, s.opts.Zone)
		s.mondays[s.week.name] = s.week.monday
	}
	if next := (place{s.week.name, c.Labels.Get(projectLabel), c.Origin.Model.Name, c.Slice}); next != s.place {
		s.endStretch()
		s.place = next
	}
}

func (s *surveyor) endStretch() {
	if s.stretch.calls == 0 {
		return
	}
	s.session.add(&s.stretch)
	s.byWeek.add(s.place.week, &s.stretch)
	s.byProject.add(s.place.project, &s.stretch)
	s.byModel.add(s.place.model, &s.stretch)
	if s.thread.Name != model.MainThread {
		s.bySubagentModel.add(s.place.model, &s.stretch)
	}
	if s.opts.By != "" {
		s.byLabel.add(s.slices.Slices[s.place.slice].Label, &s.stretch)
	}
	s.stretch = spending{}
}
