// Package survey describes the traces themselves, whatever any arm does with them: what they
// hold, what a mean call looks like, and how well the cache model predicts them.
package survey

import (
	"maps"
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A fact is one of the counts that describe the traces.
type fact uint8

const (
	allSessions fact = iota
	syntheticSessions
	allCalls
	failedCalls
	allTurns
	unmarkedTurns // turns that are estimated, because none was recorded
	routedCalls
	recordedSignals
	estimatedSignals
	missingSignals
	inferredSignals
	compactions
	missingSummaries
	undatedCalls

	allTokens
	unpricedTokens // in calls whose model had no price on their day
	numFacts
)

// A Survey adds up, exactly and in any order, what the counted calls hold.
type Survey struct {
	Facts                 [numFacts]int64
	First, Last           model.Time
	Unrouted              tally.ByName // calls, by the reason
	UnroutedUSD           model.USD
	Logged                Logged
	FirstOutput, EndToEnd tally.Histogram
	Providers             map[string]*Provider

	// These are of the session in hand.
	began model.Time
	// witness follows the recording's own models through the cache.
	witness cache.Store
}

// New makes an empty survey.
func New() *Survey {
	return &Survey{First: model.MaxTime, began: model.MaxTime, Providers: map[string]*Provider{}}
}

// Add adds another survey.
func (s *Survey) Add(t *Survey) {
	tally.AddEach(s.Facts[:], t.Facts[:])
	s.First, s.Last = min(s.First, t.First), max(s.Last, t.Last)
	s.Unrouted.Add(t.Unrouted)
	s.UnroutedUSD = s.UnroutedUSD.Add(t.UnroutedUSD)
	s.Logged.add(&t.Logged)
	s.FirstOutput.Add(&t.FirstOutput)
	s.EndToEnd.Add(&t.EndToEnd)
	for name, from := range t.Providers {
		s.provider(name).add(from)
	}
}

// AddThread counts what a thread holds, here and in the session's slices.
func (s *Survey) AddThread(t *thread.Thread, slices []thread.Slice) {
	var steps, unlisted, others int64
	for i := range t.Calls {
		c := &t.Calls[i]
		if c.Slice == thread.Uncounted {
			continue
		}
		switch {
		case c.IsStep:
			steps++
		case c.InConversation():
			unlisted++
		default:
			others++
		}
		s.addCall(t, c, &slices[c.Slice])
	}
	if unlisted > 0 {
		s.Unrouted.Count(thread.Unlisted, unlisted)
	}
	if others > 0 {
		s.Unrouted.Count(thread.SideOrVerify, others)
	}
	if t.Unrouted == "" {
		s.Facts[routedCalls] += steps
		s.addSignals(t)
	} else if steps > 0 {
		s.Unrouted.Count(t.Unrouted, steps)
	}
	if t.Provider != nil && t.Unrouted != thread.Unlisted {
		s.addCache(t)
	}
}

func (s *Survey) addCall(t *thread.Thread, c *thread.Call, slice *thread.Slice) {
	slice.Calls++
	tokens := c.Tokens.Prompt() + c.Tokens[model.Output]
	s.Facts[allTokens] += tokens
	if spec := c.Origin.Model.Spec; spec == nil || !c.Undated && spec.PriceOn(c.Time.Date()) == nil {
		s.Facts[unpricedTokens] += tokens
	}
	if c.Undated {
		s.Facts[undatedCalls]++
	} else {
		s.began, s.Last = min(s.began, c.Time), max(s.Last, c.Time)
	}
	if c.Status != model.OK {
		s.Facts[failedCalls]++
	}
	if c.Compacted {
		s.Facts[compactions]++
	}
	if c.UnloggedPrompt > 0 {
		s.Facts[missingSummaries]++
	}
	if c.Logged != nil {
		s.Logged.check(t, c)
	}
	if c.LatencyMS.Known() || c.FirstOutputMS.Known() {
		s.FirstOutput.Observe(c.FirstOutputMS)
		s.EndToEnd.Observe(c.LatencyMS)
	}
	if c.OpensTurn && (t.Unrouted == "" || t.Name == model.MainThread) {
		slice.Turns++
		if c.Turn == "" {
			s.Facts[unmarkedTurns]++
		}
	}
}

func (s *Survey) addSignals(t *thread.Thread) {
	for i := range t.Turns {
		turn := &t.Turns[i]
		switch first := t.Steps[turn.First]; {
		case first.Slice == thread.Uncounted:
		case turn.Estimated:
			s.Facts[estimatedSignals]++
		case turn.Request.Signal == nil:
			s.Facts[missingSignals]++
		default:
			s.Facts[recordedSignals]++
			if first.Labels.Get(model.InferredLabel) != "" {
				s.Facts[inferredSignals]++
			}
		}
	}
}

// EndSession counts the session whose threads were just added, and gives the time of its
// first counted call, or model.MaxTime if none has a date.
func (s *Survey) EndSession(slices []thread.Slice) (began model.Time) {
	began, s.began = s.began, model.MaxTime
	if len(slices) == 0 {
		return began
	}
	s.Facts[allSessions]++
	s.First = min(s.First, began)
	synthetic := false
	for _, slice := range slices {
		s.Facts[allCalls] += slice.Calls
		s.Facts[allTurns] += slice.Turns
		synthetic = synthetic || slice.Synthetic
	}
	if synthetic {
		s.Facts[syntheticSessions]++
	}
	return began
}

// Traces puts the survey in a report's terms.
func (s *Survey) Traces() report.Traces {
	f := &s.Facts
	traces := report.Traces{
		Sessions: f[allSessions], SyntheticSessions: f[syntheticSessions],
		Calls: f[allCalls], FailedCalls: f[failedCalls], Turns: f[allTurns], UnmarkedTurns: f[unmarkedTurns],
		First: min(s.First, s.Last), Last: s.Last,
		RoutedCalls: f[routedCalls], Unrouted: map[string]int64{}, UnroutedUSD: s.UnroutedUSD,
		Signals: report.Signals{
			Recorded: f[recordedSignals], Estimated: f[estimatedSignals], Missing: f[missingSignals],
			Inferred: f[inferredSignals],
		},
		Compactions: f[compactions], MissingSummaries: f[missingSummaries], UndatedCalls: f[undatedCalls],
	}
	if f[unpricedTokens] > 0 {
		traces.UnpricedTokensPct = report.Percent(float64(f[unpricedTokens]), float64(f[allTokens]))
	}
	if s.Logged.Calls > 0 {
		traces.Logged = new(report.Logged(s.Logged))
	}
	maps.Copy(traces.Unrouted, s.Unrouted)
	return traces
}

// Logged adds up the calls whose record gives a cost of its own, and that can be priced in full.
type Logged report.Logged

func (l *Logged) add(m *Logged) {
	l.Calls, l.DifferingCalls = l.Calls+m.Calls, l.DifferingCalls+m.DifferingCalls
	l.LoggedUSD, l.RecordedUSD = l.LoggedUSD.Add(m.LoggedUSD), l.RecordedUSD.Add(m.RecordedUSD)
}

// check prices a call as the arm recorded does, less the fees that its record cannot know of.
func (l *Logged) check(t *thread.Thread, c *thread.Call) {
	var plan strategy.Plan
	plan.Reset(t, c)
	plan.Target = &c.Origin.Recorded
	order := billing.Order{Tokens: &c.Tokens, Card: plan.Target.Tariff.At(c.Time).Card(c.Tokens.Prompt())}
	plan.Order(t, 1, &order)
	order.Edge = model.USD{}
	var charge billing.Charge
	if order.Charge(&charge); charge.Gaps != 0 || c.OutputPartial {
		return
	}
	one := Logged{Calls: 1, LoggedUSD: *c.Logged, RecordedUSD: charge.Total}
	// Programs round their costs, some to a millionth of a dollar.
	if gap := math.Abs(charge.Total.Sub(*c.Logged).Float()); gap > max(1e-6, charge.Total.Float()/1000) {
		one.DifferingCalls = 1
	}
	l.add(&one)
}
