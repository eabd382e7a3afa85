package charts

import (
	"cmp"
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// pointOf gives the point of a recommendation, or nil.
func (s sweep) pointOf(r *report.Recommendation) *report.Point {
	if r != nil && 0 <= r.Point && r.Point < len(s.Points) {
		return &s.Points[r.Point]
	}
	return nil
}

func (s sweep) headline() doc.Headline {
	points, start, r := show.Count(len(s.Points), "point"), s.name(s.Start.Name), s.Recommended
	p, baseline := s.pointOf(r), s.baselines()[0]
	if p == nil {
		low, high := s.savingRange(baseline)
		if low == nil {
			return doc.Headline{Text: report.Sprintf("None of %s can be compared with %s.", points, baseline)}
		}
		return doc.Headline{Text: report.Sprintf("Over %s, %s costs from %s to %s than %s, %s.", points, start, show.Saved(high), show.Saved(low), baseline, s.basis())}
	}
	// A search changes too many keys for a headline.
	named := show.If(!s.Searched, " ("+s.settings(p)+")")
	chosen := report.Sprintf("Of %s, the cheapest%s%s", points, show.If(s.routes(), " that is "+show.If(r.MarginPct != nil, "safely ")+"within the limit on underserved calls"), named)
	switch {
	case !r.Holds:
		return doc.Headline{Text: chosen + " does not hold on held-out sessions" + show.If(r.Why != "", ": "+r.Why) + ".", Tone: doc.Caution}
	case p.Train.SavingUSD == s.Start.Train.SavingUSD:
		return doc.Headline{Text: chosen + " only equals " + start + " as given, " + s.basis() + "."}
	}
	return doc.Headline{Tone: doc.Good, Text: report.Sprintf("%s holds on held-out sessions. There, %s, it costs %s.", chosen, s.basis(), heldOutAgainst(r, baseline))}
}

// compactionRisk warns of what a sweep of the threshold leaves out: it works out no range.
func (s sweep) compactionRisk() doc.Block {
	const key = "compact_above"
	given := len(s.cast) > 0 && s.cast[0].Keys[key] != ""
	if !given && !slices.ContainsFunc(s.Axes, func(a report.Axis) bool { return a.Key == key }) {
		return nil
	}
	return doc.Paragraph{Tone: doc.Caution, Text: compactionCaveat +
		" The saving also rests on how small a prompt restarts; give a point's settings to the main job to see by how much."}
}

// heldOutAgainst words a choice's held-out saving, by the forecast if it has one.
func heldOutAgainst(r *report.Recommendation, baseline string) string {
	for _, h := range r.HeldOut {
		switch {
		case h.Baseline != baseline:
		case h.Forecast != nil:
			return than(h.Forecast.SavingPct, baseline) + show.If(h.Forecast.Result == report.Inconclusive, ", which is inconclusive")
		default:
			return than(h.SavingPct, baseline)
		}
	}
	return than(nil, baseline)
}

// than gives "4.0% less than b", or "the same as b".
func than(savingPct *float64, baseline string) string {
	switch {
	case savingPct == nil:
		return "an amount that cannot be compared with " + baseline
	case *savingPct == 0:
		return "the same as " + baseline
	}
	return show.Saved(savingPct) + " than " + baseline
}

func (s sweep) savingRange(baseline string) (low, high *float64) {
	for i := range s.Points {
		if pct := s.saving(&s.Points[i], baseline).SavingPct; pct != nil {
			if low == nil || *pct < *low {
				low = pct
			}
			if high == nil || *pct > *high {
				high = pct
			}
		}
	}
	return low, high
}

// recommendation gives the held-out check, or the note that says why there is none.
func (s sweep) recommendation() doc.Block {
	r := s.Recommended
	p := s.pointOf(r)
	if p == nil {
		if i := slices.IndexFunc(s.Notes, func(n report.Note) bool { return n.Code == "no-recommendation" }); i >= 0 {
			return doc.Paragraph{Text: s.Notes[i].Text}
		}
		return nil
	}
	return doc.Only(doc.Everywhere, doc.Paragraph{Text: show.If(s.Searched, "The chosen point: "+s.settings(p)+".")},
		s.heldOutTable(r), s.howChosen(r, p), s.uncalibrated(p), s.runnerUp())
}

func (s sweep) howChosen(r *report.Recommendation, p *report.Point) doc.Paragraph {
	if p.UnderservedPct == nil {
		return doc.Asidef("The point was chosen on %s, and checked on the %d held out. %s", show.Count(p.Train.Sessions, "session"), p.Test.Sessions, heldOutVerdict(r))
	}
	start := s.name(s.Start.Name)
	limit := show.Percent(cmp.Or(s.MaxUnderservedPct, new(0.0))) + show.If(s.limitIsStarts(), ", the share of "+start)
	margin := show.If(orNaN(r.MarginPct) > 0, report.Sprintf(" It had to leave a margin of %s points, since sessions differ.", show.Number(r.MarginPct, 1)))
	return doc.Asidef("The point was chosen on %s, where it underserves %s of calls and the limit is %s.%s On the %d held out it underserves %s, and %s %s. %s",
		show.Count(p.Train.Sessions, "session"), show.Percent(p.Train.UnderservedPct), limit, margin,
		p.Test.Sessions, show.Percent(r.UnderservedPct), start, show.Percent(s.Start.Test.UnderservedPct), heldOutVerdict(r))
}

func (s sweep) heldOutTable(r *report.Recommendation) *doc.Table {
	t := doc.NewTable()
	for _, h := range r.HeldOut {
		if h.Baseline != s.Start.Name && !slices.Contains(s.baselines(), h.Baseline) {
			continue
		}
		shown, sameWork := h.Estimate, show.If(s.calibrated(), show.Percent(h.SavingPct))
		if f := h.Forecast; f != nil {
			shown = report.Estimate{Saving: report.Saving{Sessions: h.Sessions, SavingUSD: f.SavingUSD, SavingPct: f.SavingPct}, CIPct: f.CIPct}
		} else if s.calibrated() {
			shown = report.Estimate{}
		}
		row := t.Add(
			doc.Text("On held-out sessions, against", s.name(h.Baseline)),
			doc.Figure(cmp.Or(show.If(s.calibrated(), "Forecast saving"), "Saving"), saved(shown.Saving, s.money)),
			doc.Percent("Share", shown.SavingPct),
			doc.Figure("95% interval", show.Interval(shown.CIPct)),
			doc.Figure("For the same work", sameWork),
		)
		row.Color, row.Tone = s.color(h.Baseline), signTone(shown.SavingUSD)
	}
	return t
}

// uncalibrated warns that a ranking on forecasts favours the moves that were never measured.
func (s sweep) uncalibrated(p *report.Point) doc.Block {
	if p.Forecast == nil || p.Forecast.UncalibratedCalls == 0 {
		return nil
	}
	return doc.Paragraph{Tone: doc.Caution, Text: report.Sprintf(
		"The calibration covers %s of the calls that this point moves to another model or effort. The rest are taken to do the same work, which may be why it ranks first.",
		show.Percent(&p.Forecast.CalibratedPct))}
}

func heldOutVerdict(r *report.Recommendation) string {
	verdict := "It does not hold"
	if r.Holds {
		verdict = "It holds"
	}
	return verdict + show.If(r.Why != "", ": "+r.Why) + "."
}

func (s sweep) runnerUp() doc.Block {
	p := s.pointOf(s.RunnerUp)
	if p == nil {
		if !s.Recommended.Holds && s.Recommended.Why != "" {
			return doc.Textf("There is no runner-up: no point has another outcome%s.", show.If(s.routes(), " and is safely within the limit"))
		}
		return nil
	}
	caution := " The held-out sessions helped to pick it, so check it on new traces."
	if !s.RunnerUp.Holds {
		caution = " Nor does any other point."
	}
	return doc.Textf("The runner-up is %s. On the held-out sessions it %scosts %s. %s%s",
		s.settings(p), show.If(p.UnderservedPct != nil, "underserves "+show.Percent(p.Test.UnderservedPct)+", and "), heldOutAgainst(s.RunnerUp, s.baselines()[0]), heldOutVerdict(s.RunnerUp), caution)
}

// onlyBest gives the best point within the limit, unless there is one for each of several
// tiers, prices or assumptions.
func (s sweep) onlyBest() (best *report.Point) {
	for i := range s.Points {
		if s.Points[i].BestWithinLimit {
			if best != nil {
				return nil
			}
			best = &s.Points[i]
		}
	}
	return best
}

func (s sweep) bestWithinLimit() doc.Block {
	best, chosen, baseline := s.onlyBest(), s.pointOf(s.Recommended), s.baselines()[0]
	if best == nil || chosen != nil && chosen.KnownUSD == best.KnownUSD {
		return nil
	}
	return doc.Textf("Over all sessions and with no margin, the best point within the limit is %s. It underserves %s, and costs %s.",
		s.settings(best), show.Percent(best.UnderservedPct), than(s.saving(best, baseline).SavingPct, baseline))
}
