package engine

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/survey"
	"github.com/replay/replay/replay/internal/tally"
)

// Totals are a run's results over all sessions.
type Totals struct {
	plan *plan
	sums *runSums
}

// runSums are everything that a run adds up.
type runSums struct {
	Arms   []tally.Sums
	Survey *survey.Survey
}

func newRunSums(arms int) *runSums { return &runSums{make([]tally.Sums, arms), survey.New()} }

// Export gives the totals in a form that Merge takes. The form may differ between
// versions of this package.
func (t *Totals) Export() ([]byte, error) { return json.Marshal(t.sums) }

// Merge adds what was exported from a run of the same arms over other sessions.
func (t *Totals) Merge(exported []byte) error {
	var other runSums
	if err := json.Unmarshal(exported, &other); err != nil {
		return err
	}
	otherModels := func(s tally.Sums) bool { return len(s.Models) > len(t.plan.listed) }
	if len(other.Arms) != len(t.sums.Arms) || slices.ContainsFunc(other.Arms, otherModels) ||
		other.Survey == nil || slices.Contains(slices.Collect(maps.Values(other.Survey.Providers)), nil) {
		return errors.New("the totals are those of other arms or prices")
	}
	for i := range other.Arms {
		t.sums.Arms[i].Add(&other.Arms[i])
	}
	t.sums.Survey.Add(other.Survey)
	return nil
}

// Traces describes the calls that were counted.
func (t *Totals) Traces() report.Traces {
	traces := t.sums.Survey.Traces()
	traces.SkippedLines = t.plan.Input.SkippedLines
	return traces
}

// Bill gives what an arm pays for all sessions.
func (t *Totals) Bill(arm int) *tally.Bill { return &t.sums.Arms[arm].Bill }

// Brief gives the figures that every arm has.
func (t *Totals) Brief(arm int) report.Totals {
	s := &t.sums.Arms[arm]
	reasons := named(s.Reasons[1:], func(i int) string { return gate.Reason(i + 1).String() })
	maps.Copy(reasons, s.OtherReasons)
	return report.Totals{
		ArmCost: s.Bill.Named(t.plan.arms[arm].Name, t.plan.Input.Incomplete),
		Tokens: report.Tokens{
			Uncached: s.Tokens[model.Uncached], CacheRead: s.Tokens[model.CacheRead], CacheWrite: s.Tokens.Written(),
			Output: s.Tokens[model.Output],
		},
		Switches: s.Bill.Switches, EffortUpdates: s.Count[tally.EffortUpdates], JevCalls: s.Count[tally.JevCalls],
		Reasons: reasons, UnderservedPct: s.Bill.UnderservedPct(),
	}
}

// Arm gives the figures of an arm that is not CostOnly, but for those that need each
// session's outcome: ChangePct and SessionsBySwitches.
func (t *Totals) Arm(arm int) report.Arm {
	s, planned, summary := &t.sums.Arms[arm], &t.plan.arms[arm], t.Brief(arm)
	traces := t.Traces()
	sessions, turns := traces.Sessions, traces.Turns
	per := func(a, b int64) *float64 { return report.Ratio(float64(a), float64(b)) }
	a := report.Arm{
		Totals: summary,
		Gate:   planned.followsPolicy(), Estimate: s.Bill.Estimate(),
		Parts: report.Parts{
			Uncached: s.Parts[model.Uncached], CacheRead: s.Parts[model.CacheRead], CacheWrite: s.Parts[model.CacheWrite],
			CacheWriteLong: s.Parts[model.CacheWriteLong], Output: s.Parts[model.Output],
			Jev: s.Parts[billing.JevPart], Edge: s.Parts[billing.EdgePart], Search: s.Parts[billing.SearchPart],
			ExtraWork: s.Parts[billing.ExtraWorkPart],
		},
		PerSessionUSD: mean(summary.KnownUSD, sessions), PerTurnUSD: mean(summary.KnownUSD, turns),
		CachedPct:          per(100*s.Tokens[model.CacheRead], s.Tokens.Prompt()),
		SwitchesPerSession: per(summary.Switches, sessions), EffortUpdatesPerSession: per(summary.EffortUpdates, sessions),
		RefusedRebuilds: summary.Reasons[gate.DowngradeRefused.String()],
		Models:          named(s.Models, func(i int) string { return t.plan.listed[i] }),
		Efforts:         named(s.Efforts[:], effortName),
		Fallbacks: named([]int64{s.Count[tally.RateFallbacks], summary.Reasons[gate.JevUnavailable.String()]},
			func(i int) string { return []string{"missing-rate-or-context", gate.JevUnavailable.String()}[i] }),
		Unknown:        named(s.Gaps[:], gapName),
		SimulatedCalls: s.Count[tally.SimulatedCalls], SimulatedUSD: s.Simulated,
		JevLatencyMS: s.JevLatency.Latency(),
		MustBeZero: report.MustBeZero{
			ChangesInToolLoop: s.Count[tally.ChangesInToolLoop], ChangesOnRetry: s.Count[tally.ChangesOnRetry],
			StaleEffort: s.Count[tally.StaleEfforts],
		},
	}
	maps.Copy(a.Models, s.Unlisted)
	if planned.Kind == Recorded {
		a.FirstOutputMS, a.EndToEndMS = t.sums.Survey.FirstOutput.Latency(), t.sums.Survey.EndToEnd.Latency()
	}
	if planned.simulated() {
		a.RebuildTokens = s.Count[tally.RebuildTokens]
		a.RebuildTokensPerSwitch = per(a.RebuildTokens, s.Count[tally.Upgrades]+s.Count[tally.Downgrades])
		a.Downgrades, a.NeverRepaid = new(s.Count[tally.Downgrades]), new(s.Count[tally.NeverRepaid])
		signals := traces.Signals
		a.UpgradePct = per(100*s.Count[tally.Upgrades], signals.Recorded+signals.Estimated+signals.Missing)
	}
	for _, sampled := range s.Sample.Lowest() {
		a.SwitchSample = append(a.SwitchSample, sampled.Switch)
	}
	return a
}

// InexactThreads counts the threads on which a Hindsight arm cut its search short.
func (t *Totals) InexactThreads(arm int) int64 { return t.sums.Arms[arm].Count[tally.InexactThreads] }

// Backtest says how well the cache model predicts, blind, the prompts that follow the
// recording's own switches and expiries. It is empty if there were none.
func (t *Totals) Backtest() []report.Accuracy { return t.sums.Survey.Backtest() }

// A Workload is a provider's mean routed call, in the tokens of its strong model.
type Workload struct {
	Growth, Output, SharedPrefix model.Count
	LongLifetime                 bool // most writes were long
}

// Providers lists the providers on which the threads began.
func (t *Totals) Providers() []string { return slices.Sorted(maps.Keys(t.sums.Survey.Providers)) }

// Workload describes a provider's routed calls, if it had any.
func (t *Totals) Workload(provider string) (Workload, bool) {
	p := t.sums.Survey.Providers[provider]
	if p == nil || p.Growth.Of+p.Output.Of+p.Prefix.Of == 0 {
		return Workload{}, false
	}
	return Workload{p.Growth.Mean(), p.Output.Mean(), p.Prefix.Mean(), 2*p.LongWrites.Sum > p.LongWrites.Of}, true
}

// named gives the counts that are not zero, by name.
func named(counts []int64, name func(int) string) map[string]int64 {
	m := map[string]int64{}
	for i, n := range counts {
		if n != 0 {
			m[name(i)] = n
		}
	}
	return m
}

func effortName(i int) string {
	if i == int(model.NoEffort) {
		return "none"
	}
	return model.Effort(i).String()
}

func mean(total model.USD, n int64) model.USD {
	return model.USDOf(total.Decimal().DivRound(decimal.NewFromInt(max(1, n)), 6))
}
