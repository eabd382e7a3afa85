package charts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// sheet has a row for each arm or, with a breakdown, for each group and arm. The hypotheses are about
// the whole run, so every row ends with the same values for them, and the file stays one table.
func (r run) sheet() doc.Sheet {
	var s doc.Sheet
	if r.By != nil {
		s = r.groupSheet()
	} else {
		s = r.armSheet()
	}
	for _, h := range r.Hypotheses {
		prefix := strings.ToLower(h.ID) + "_"
		s.AddConstant(prefix+"verdict", h.Verdict)
		for _, f := range h.Figures {
			s.AddConstant(prefix+f.Name, f.Value)
		}
	}
	return s
}

func (r run) armSheet() doc.Sheet {
	s := doc.Sheet{Columns: slices.Concat([]string{"arm"}, totalsColumns, []string{
		"uncached_usd", "cache_read_usd", "cache_write_usd", "cache_write_long_usd", "output_usd", "jev_usd", "edge_usd", "search_usd", "extra_work_usd",
		"change_pct_fixed_strong", "change_pct_fixed_balanced", "estimate_usd", "estimate_high_usd",
	})}
	for _, a := range r.Arms {
		p := a.Parts
		var estimate, high *model.USD
		if a.Estimate != nil {
			estimate, high = &a.Estimate.USD, &a.Estimate.HighUSD
		}
		s.Add(slices.Concat([]any{a.Name}, totalsValues(&a.Totals), []any{
			p.Uncached, p.CacheRead, p.CacheWrite, p.CacheWriteLong, p.Output, p.Jev, p.Edge, p.Search, p.ExtraWork,
			a.ChangePct[report.FixedStrong], a.ChangePct[report.FixedBalanced], estimate, high,
		})...)
	}
	if r.Provenance.CalibrationSHA256 != "" {
		s.Columns = append(s.Columns, "forecast_usd", "forecast_low_usd", "forecast_high_usd", "calibrated_pct")
		for i, a := range r.Arms {
			f := cmp.Or(a.Forecast, &report.Forecast{})
			s.Rows[i] = append(s.Rows[i], f.USD, f.LowUSD, f.HighUSD, f.CalibratedPct)
		}
	}
	return s
}

func (r run) groupSheet() doc.Sheet {
	s := doc.Sheet{Columns: []string{"label", "value", "sessions", "calls", "arm", "usd", "known_usd", "unknown_calls"}}
	s.More = func(yield func([]any) bool) {
		for _, g := range r.By.Groups {
			for _, a := range g.Arms {
				if !yield([]any{r.By.Label, g.Value, g.Sessions, g.Calls, a.Name, a.USD, a.KnownUSD, a.UnknownCalls}) {
					return
				}
			}
		}
	}
	return s
}

// totalsColumns are those that an arm and a point of a sweep share.
var totalsColumns = []string{
	"usd", "known_usd", "unknown_calls", "uncached_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens",
	"switches", "effort_updates", "jev_calls", "underserved_pct",
}

func totalsValues(t *report.Totals) []any {
	return []any{
		t.USD, t.KnownUSD, t.UnknownCalls, t.Tokens.Uncached, t.Tokens.CacheRead, t.Tokens.CacheWrite, t.Tokens.Output,
		t.Switches, t.EffortUpdates, t.JevCalls, t.UnderservedPct,
	}
}
