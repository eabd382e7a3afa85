package charts

import (
	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

var armMetrics = []struct {
	name string
	of   func(*report.Arm) string
}{
	{"Known cost per session", func(a *report.Arm) string { return show.Money(4).USD(a.PerSessionUSD) }},
	{"Known cost per turn", func(a *report.Arm) string { return show.Money(4).USD(a.PerTurnUSD) }},
	{"Calls of UNKNOWN cost", func(a *report.Arm) string { return show.Int(a.UnknownCalls) }},
	{"Cost with partial outputs estimated", estimated},
	{"Cached share of the prompt", func(a *report.Arm) string { return show.Percent(a.CachedPct) }},
	{"Calls with a simulated cache", func(a *report.Arm) string { return show.Int(a.SimulatedCalls) }},
	{"Switches per session", func(a *report.Arm) string { return show.Number(a.SwitchesPerSession, 2) }},
	{"Effort updates per session", func(a *report.Arm) string { return show.Number(a.EffortUpdatesPerSession, 2) }},
	{"Tokens rebuilt per switch", func(a *report.Arm) string { return show.Number(a.RebuildTokensPerSwitch, 0) }},
	{"Switches never repaid", func(a *report.Arm) string { return optional(a.NeverRepaid) }},
	{"Rebuilds refused", func(a *report.Arm) string { return show.Int(a.RefusedRebuilds) }},
	{"Turns upgraded", func(a *report.Arm) string { return show.Percent(a.UpgradePct) }},
	{"Jev calls", func(a *report.Arm) string { return show.Int(a.JevCalls) }},
	{"Jev latency, p50 to p95 (ms)", func(a *report.Arm) string { return latency(a.JevLatencyMS) }},
	{"First output, p50 to p95 (ms)", func(a *report.Arm) string { return latency(a.FirstOutputMS) }},
	{"End to end, p50 to p95 (ms)", func(a *report.Arm) string { return latency(a.EndToEndMS) }},
	{"Model changes in a tool loop", func(a *report.Arm) string { return show.Int(a.MustBeZero.ChangesInToolLoop) }},
	{"Model changes on a retry", func(a *report.Arm) string { return show.Int(a.MustBeZero.ChangesOnRetry) }},
	{"Stale effort after a compaction", func(a *report.Arm) string { return show.Int(a.MustBeZero.StaleEffort) }},
}

func estimated(a *report.Arm) string {
	if a.Estimate == nil {
		return show.None
	}
	return roughly(a.Estimate.USD, a.KnownUSD)
}

func latency(l *report.Latency) string {
	if l == nil {
		return show.None
	}
	return show.Int(l.P50) + " to " + show.Int(l.P95)
}

func (r run) metrics() doc.Block {
	t := doc.NewTable("Metric")
	for _, a := range r.Arms {
		t.Columns = append(t.Columns, r.name(a.Name))
	}
	for _, metric := range armMetrics {
		cells := t.Add(metric.name).Cells[1:]
		for i := range r.Arms {
			cells[i] = metric.of(&r.Arms[i])
		}
	}
	return doc.Only(doc.Everywhere, t, doc.Asidef("For a gate, the last three must be zero."))
}

func (r run) counts() *doc.Table {
	t := doc.NewTable("Arm", "Calls by model", "Calls by effort", "Fallbacks", "UNKNOWN, by cause")
	for _, a := range r.Arms {
		r.row(t, a.Name, show.Counts(a.Models), show.Counts(a.Efforts), show.Counts(a.Fallbacks), show.Counts(a.Unknown))
	}
	return t
}
