package charts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// armCells declares an arm's metrics. A cell with a title is a line of the table of metrics, and
// one with a key is a column of the CSV.
func (r run) armCells(a report.Arm) []doc.Cell {
	const fine = show.Money(4)
	p, estimate := &a.Parts, cmp.Or(a.Estimate, &report.CostEstimate{})
	cells := slices.Concat([]doc.Cell{
		doc.Exact("arm", a.Name),
		doc.Text("Metric", r.name(a.Name)),
		doc.USD("Known cost per session", fine, a.PerSessionUSD),
		doc.USD("Known cost per turn", fine, a.PerTurnUSD),
		doc.Int("Calls of UNKNOWN cost", a.UnknownCalls),
		doc.Figure("Cost with partial outputs estimated", estimated(&a)),
		doc.Percent("Cached share of the prompt", a.CachedPct),
		doc.Int("Calls with a simulated cache", a.SimulatedCalls),
		doc.Number("Switches per session", a.SwitchesPerSession, 2),
		doc.Number("Effort updates per session", a.EffortUpdatesPerSession, 2),
		doc.Number("Tokens rebuilt per switch", a.RebuildTokensPerSwitch, 0),
		doc.Figure("Switches never repaid", optional(a.NeverRepaid)),
		doc.Int("Rebuilds refused", a.RefusedRebuilds),
		doc.Percent("Turns upgraded", a.UpgradePct),
		doc.Int("Jev calls", a.JevCalls),
		doc.Figure("Jev latency, p50 to p95 (ms)", latency(a.JevLatencyMS)),
		doc.Figure("First output, p50 to p95 (ms)", latency(a.FirstOutputMS)),
		doc.Figure("End to end, p50 to p95 (ms)", latency(a.EndToEndMS)),
		doc.Int("Model changes in a tool loop", a.MustBeZero.ChangesInToolLoop),
		doc.Int("Model changes on a retry", a.MustBeZero.ChangesOnRetry),
		doc.Int("Stale effort after a compaction", a.MustBeZero.StaleEffort),
	}, totalsCells(&a.Totals), []doc.Cell{
		doc.Exact("uncached_usd", p.Uncached),
		doc.Exact("cache_read_usd", p.CacheRead),
		doc.Exact("cache_write_usd", p.CacheWrite),
		doc.Exact("cache_write_long_usd", p.CacheWriteLong),
		doc.Exact("output_usd", p.Output),
		doc.Exact("jev_usd", p.Jev),
		doc.Exact("edge_usd", p.Edge),
		doc.Exact("search_usd", p.Search),
		doc.Exact("extra_work_usd", p.ExtraWork),
		doc.Exact("change_pct_fixed_strong", a.ChangePct[report.FixedStrong]),
		doc.Exact("change_pct_fixed_balanced", a.ChangePct[report.FixedBalanced]),
		doc.Exact("estimate_usd", estimate.USD).If(a.Estimate != nil),
		doc.Exact("estimate_high_usd", estimate.HighUSD).If(a.Estimate != nil),
	})
	if r.forecastOf(r.Subject) != nil {
		cells = append(cells, forecastCells(a.Forecast)...)
	}
	return cells
}

// totalsCells are the columns of CSV that an arm and a point of a sweep share.
func totalsCells(t *report.Totals) []doc.Cell {
	return []doc.Cell{
		doc.Exact("usd", t.USD),
		doc.Exact("known_usd", t.KnownUSD),
		doc.Exact("unknown_calls", t.UnknownCalls),
		doc.Exact("uncached_tokens", t.Tokens.Uncached),
		doc.Exact("cache_read_tokens", t.Tokens.CacheRead),
		doc.Exact("cache_write_tokens", t.Tokens.CacheWrite),
		doc.Exact("output_tokens", t.Tokens.Output),
		doc.Exact("switches", t.Switches),
		doc.Exact("effort_updates", t.EffortUpdates),
		doc.Exact("jev_calls", t.JevCalls),
		doc.Exact("underserved_pct", t.UnderservedPct),
	}
}

// forecastCells are empty where a record has no forecast.
func forecastCells(forecast *report.Forecast) []doc.Cell {
	f, present := cmp.Or(forecast, &report.Forecast{}), forecast != nil
	return []doc.Cell{
		doc.Exact("forecast_usd", f.USD).If(present),
		doc.Exact("forecast_low_usd", f.LowUSD).If(present),
		doc.Exact("forecast_high_usd", f.HighUSD).If(present),
		doc.Exact("calibrated_pct", f.CalibratedPct).If(present),
	}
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
	t := doc.NewTable()
	for _, a := range r.Arms {
		t.Add(r.armCells(a)...)
	}
	return doc.Only(doc.Everywhere, t.Transposed(), doc.Asidef("For a gate, the last three must be zero."))
}

func (r run) counts() *doc.Table {
	t := doc.NewTable()
	for _, a := range r.Arms {
		r.row(t, "Arm", a.Name,
			doc.Text("Calls by model", show.Counts(a.Models)),
			doc.Text("Calls by effort", show.Counts(a.Efforts)),
			doc.Text("Fallbacks", show.Counts(a.Fallbacks)),
			doc.Text("UNKNOWN, by cause", show.Counts(a.Unknown)),
		)
	}
	return t
}

// sheet has a row for each arm or, with a breakdown, for each group and arm. The hypotheses are about
// the whole run, so every row ends with the same values for them, and the file stays one table.
func (r run) sheet() doc.Sheet {
	var hypotheses []doc.Cell
	for _, h := range r.Hypotheses {
		prefix := strings.ToLower(h.ID) + "_"
		hypotheses = append(hypotheses, doc.Exact(prefix+"verdict", h.Verdict))
		for _, f := range h.Figures {
			hypotheses = append(hypotheses, doc.Exact(prefix+f.Name, f.Value))
		}
	}
	if r.By == nil {
		return doc.SheetOf(slices.Values(r.Arms),
			func(a report.Arm) []doc.Cell { return append(r.armCells(a), hypotheses...) })
	}
	return doc.SheetOf(r.groupRows, func(g groupRow) []doc.Cell {
		return append([]doc.Cell{
			doc.Exact("label", r.By.Label),
			doc.Exact("value", g.Value),
			doc.Exact("sessions", g.Sessions),
			doc.Exact("calls", g.Calls),
			doc.Exact("arm", g.Name),
			doc.Exact("usd", g.USD),
			doc.Exact("known_usd", g.KnownUSD),
			doc.Exact("unknown_calls", g.UnknownCalls),
		}, hypotheses...)
	})
}

// A groupRow is what one arm cost in one group.
type groupRow struct {
	report.Group
	report.ArmCost
}

func (r run) groupRows(yield func(groupRow) bool) {
	for _, g := range r.By.Groups {
		for _, a := range g.Arms {
			if !yield(groupRow{g, a}) {
				return
			}
		}
	}
}
