package replay

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/report"
)

// Totals are a run's results over all sessions.
type Totals struct {
	plan *plan
	sums *runSums
}

// Export gives the totals in a form that Merge takes. The form may differ between
// versions of this package.
func (t *Totals) Export() ([]byte, error) { return json.Marshal(t.sums) }

// Merge adds what was exported from a run of the same arms over other sessions.
func (t *Totals) Merge(exported []byte) error {
	var other runSums
	if err := json.Unmarshal(exported, &other); err != nil {
		return err
	}
	if len(other.Arms) != len(t.sums.Arms) || slices.Contains(slices.Collect(maps.Values(other.Providers)), nil) ||
		slices.ContainsFunc(other.Arms, func(s sums) bool { return len(s.Models) > len(t.plan.models) }) {
		return errors.New("the totals are those of other arms or prices")
	}
	t.sums.add(&other)
	return nil
}

// Traces describes the calls that were counted.
func (t *Totals) Traces() report.Traces {
	f := &t.sums.Facts
	traces := report.Traces{
		Sessions: f[allSessions], SyntheticSessions: f[syntheticSessions],
		Calls: f[allCalls], FailedCalls: f[failedCalls], Turns: f[allTurns], UnmarkedTurns: f[unmarkedTurns],
		SkippedLines: t.plan.Input.SkippedLines, First: min(t.sums.First, t.sums.Last), Last: t.sums.Last,
		RoutedCalls: f[callsRouted], Unrouted: map[string]int64{}, UnroutedUSD: t.sums.UnroutedUSD,
		Signals:     report.Signals{Recorded: f[recordedSignals], Estimated: f[estimatedSignals], Missing: f[missingSignals], Inferred: f[inferredSignals]},
		Compactions: f[compactions], MissingSummaries: f[missingSummaries],
	}
	maps.Copy(traces.Unrouted, t.sums.Unrouted)
	return traces
}

// Brief gives the figures that every arm has.
func (t *Totals) Brief(arm int) report.Totals {
	s := &t.sums.Arms[arm]
	cost := model.Cost{Unknown: s.Count[unknownCalls] > 0}
	for _, part := range s.Parts {
		cost.Known = cost.Known.Add(part)
	}
	reasons := named(s.Reasons[1:], func(i int) string { return gate.Reason(i + 1).String() })
	maps.Copy(reasons, s.CustomReasons)
	served := Counts{Routed: s.Count[routedCalls], Signalled: s.Count[signalledCalls], Underserved: s.Count[underservedCalls]}
	return report.Totals{
		ArmCost: report.ArmCost{Name: t.plan.arms[arm].Name, USD: cost.Exact(), KnownUSD: cost.Known, UnknownCalls: s.Count[unknownCalls]},
		Tokens: report.Tokens{
			Uncached: s.Tokens[model.Uncached], CacheRead: s.Tokens[model.CacheRead], CacheWrite: s.Tokens.Written(), Output: s.Tokens[model.Output],
		},
		Switches: s.Count[switches], EffortUpdates: s.Count[effortUpdates], JevCalls: s.Count[jevCalls],
		Reasons: reasons, UnderservedPct: served.UnderservedPct(),
	}
}

// UnderservedPct gives the share of routed calls that were served below their turn's
// signal, or nil if no turn had one.
func (c *Counts) UnderservedPct() *float64 {
	if c.Signalled == 0 {
		return nil
	}
	return report.Percent(float64(c.Underserved), float64(c.Routed))
}

// Arm gives the figures of an arm that is not Brief, but for those that need each
// session's outcome: ChangePct and SessionsBySwitches.
func (t *Totals) Arm(arm int) report.Arm {
	s, planned, brief := &t.sums.Arms[arm], &t.plan.arms[arm], t.Brief(arm)
	sessions, turns := t.sums.Facts[allSessions], t.sums.Facts[allTurns]
	per := func(a, b int64) *float64 { return report.Ratio(float64(a), float64(b)) }
	a := report.Arm{
		Totals: brief,
		Gate:   planned.Kind == Gate || planned.Kind == Custom,
		Parts: report.Parts{
			Uncached: s.Parts[model.Uncached], CacheRead: s.Parts[model.CacheRead], CacheWrite: s.Parts[model.CacheWrite],
			CacheWriteLong: s.Parts[model.CacheWriteLong], Output: s.Parts[model.Output],
			Jev: s.Parts[jevPart], Edge: s.Parts[edgePart], Search: s.Parts[searchPart], ExtraWork: s.Parts[extraWorkPart],
		},
		PerSessionUSD: mean(brief.KnownUSD, sessions), PerTurnUSD: mean(brief.KnownUSD, turns),
		CachedPct:          per(100*s.Tokens[model.CacheRead], s.Tokens.Prompt()),
		SwitchesPerSession: per(brief.Switches, sessions), EffortUpdatesPerSession: per(brief.EffortUpdates, sessions),
		RefusedRebuilds: brief.Reasons[gate.DowngradeRefused.String()],
		Models:          named(s.Models, func(i int) string { return t.plan.models[i] }),
		Efforts:         named(s.Efforts[:], effortName),
		Fallbacks: named([]int64{s.Count[rateFallbacks], brief.Reasons[gate.JevUnavailable.String()]},
			func(i int) string { return []string{"missing-rate-or-context", gate.JevUnavailable.String()}[i] }),
		Unknown:        named(s.Gaps[:], func(i int) string { return gapNames[i] }),
		SimulatedCalls: s.Count[simulatedCalls], SimulatedUSD: s.Simulated,
		JevLatencyMS: s.JevLatency.latency(), FirstOutputMS: s.FirstOutput.latency(), EndToEndMS: s.EndToEnd.latency(),
		MustBeZero: report.MustBeZero{
			ChangesInToolLoop: s.Count[changesInToolLoop], ChangesOnRetry: s.Count[changesOnRetry], StaleEffort: s.Count[staleEfforts],
		},
	}
	maps.Copy(a.Models, s.Unlisted)
	if planned.simulated() {
		a.RebuildTokens = s.Count[rebuildTokens]
		a.RebuildTokensPerSwitch = per(a.RebuildTokens, s.Count[upgrades]+s.Count[downgrades])
		a.Downgrades, a.NeverRepaid = new(s.Count[downgrades]), new(s.Count[neverRepaid])
		signals := t.Traces().Signals
		a.UpgradePct = per(100*s.Count[upgrades], signals.Recorded+signals.Estimated+signals.Missing)
	}
	for _, sampled := range s.Sample.lowest() {
		a.SwitchSample = append(a.SwitchSample, sampled.Switch)
	}
	return a
}

// InexactThreads counts the threads on which a Hindsight arm cut its search short.
func (t *Totals) InexactThreads(arm int) int64 { return t.sums.Arms[arm].Count[inexactThreads] }

// Backtest says how well the cache model predicts, blind, the prompts that follow the
// recording's own switches and expiries. It is empty if there were none.
func (t *Totals) Backtest() []report.Accuracy {
	events := []report.Accuracy{}
	var all trial
	for _, provider := range slices.Sorted(maps.Keys(t.sums.Providers)) {
		for event, tried := range t.sums.Providers[provider].Events {
			if tried.Calls > 0 {
				events = append(events, tried.accuracy(provider, cache.Event(event).String()))
				all.add(&tried)
			}
		}
	}
	if all.Calls > 0 {
		events = append(events, all.accuracy("all", "all"))
	}
	return events
}

func (t *trial) accuracy(provider, event string) report.Accuracy {
	return report.Accuracy{
		Provider: provider, Event: event, Calls: t.Calls, ActualUSD: t.Actual, PredictedUSD: t.Predicted, ErrorUSD: t.Error,
		BiasPct: report.Percent(t.Predicted.Sub(t.Actual).Float(), t.Actual.Float()), ErrorPct: report.Percent(t.Error.Float(), t.Actual.Float()),
	}
}

// A Workload is a provider's mean routed call, in the tokens of its strong model.
type Workload struct {
	Growth, Output, SharedPrefix model.Count
	LongLifetime                 bool // most writes were long
}

// Workload describes a provider's routed calls, if it had any.
func (t *Totals) Workload(provider string) (Workload, bool) {
	p := t.sums.Providers[provider]
	if p == nil || p.Growth.Of+p.Output.Of+p.Prefix.Of == 0 {
		return Workload{}, false
	}
	return Workload{p.Growth.mean(), p.Output.mean(), p.Prefix.mean(), 2*p.LongWrites.Sum > p.LongWrites.Of}, true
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
