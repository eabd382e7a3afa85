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

// answer is the first screen: what to run, what that saves, how sure that is, and the points nearby.
func (s sweep) answer() doc.Block {
	forecast := s.Start.Forecast
	if p := s.replacement(); p != nil {
		forecast = p.Forecast
	}
	cautions := doc.Paragraph{Tone: doc.Caution, Text: sentences(alarms(&s.Traces, forecast)...)}
	partial := show.If(s.Start.USD == nil, "Some costs are known only in part.")
	return doc.Only(doc.Everywhere, s.headline(), cautions, s.basis(), s.shortList(),
		smallPrint(&s.Traces, &s.Provenance, show.If(s.byForecast, forecastSource(forecast, &s.Provenance)), partial))
}

// replacement gives the point that should take the starting policy's place, if any should.
func (s sweep) replacement() *report.Point {
	if p := s.pointOf(s.Recommended); p != nil && s.Recommended.Holds && !s.equalsStart(p) {
		return p
	}
	return nil
}

func (s sweep) equalsStart(p *report.Point) bool {
	return p.Train.SavingUSD == s.Start.Train.SavingUSD && p.KnownUSD == s.Start.KnownUSD
}

func (s sweep) headline() doc.Headline {
	points, start, r := show.Count(len(s.Points), "point"), s.name(s.Start.Name), s.Recommended
	p, baseline := s.pointOf(r), s.baselines()[0]
	if p == nil {
		low, high := s.savingRange(baseline)
		if low == nil {
			return doc.Headline{Text: report.Sprintf("None of %s can be compared with %s.", points, baseline)}
		}
		if *low == *high {
			return doc.Headline{Text: report.Sprintf("At each of %s, %s costs %s, %s.", points, start,
				s.findingAt(&s.Points[0], baseline).than(baseline), basisOf(s.byForecast))}
		}
		return doc.Headline{Text: report.Sprintf("Over %s, %s costs from %s to %s than %s, %s.",
			points, start, changeInCost(high, s.byForecast), changeInCost(low, s.byForecast), baseline,
			basisOf(s.byForecast))}
	}
	chosen := cmp.Or(show.If(s.tooManyKeys(p), "point "+s.number(p)+" (its settings follow)"), s.settings(p))
	v := s.heldOut(r, s.Start.Name)
	outcome := show.If(v.pct != nil, "On held-out sessions, "+basisOf(v.forecast)+", it costs "+
		v.than(start+" as given")+v.sureness()+".")
	switch {
	case s.equalsStart(p):
		return doc.Headline{Text: report.Sprintf("Keep %s as it is. %s, none of %s is cheaper%s.",
			start, upperFirst(basisOf(s.byForecast)), points,
			show.If(s.routes(), " and also safely within the limit on underserved calls"))}
	case !r.Holds:
		return doc.Headline{Tone: doc.Caution,
			Text: report.Sprintf("Keep %s as it is. The best of %s%s is %s, but it does not hold on held-out sessions%s.",
				start, points, show.If(s.passesOverCheaper(p), " that is safely within the limit"), chosen,
				show.If(r.Why != "", ": "+r.Why))}
	case v.usd.Sign() < 0 || v.result != "" && v.result != report.Cheaper:
		return doc.Headline{Tone: doc.Caution,
			Text: sentences("To keep the limit on underserved calls, use "+chosen+".", outcome)}
	}
	// Before release 1.2, a point could hold although its saving was not shown.
	if v.result == "" && orNaN(lowEnd(v.interval)) <= 0 {
		return doc.Headline{Tone: doc.Caution,
			Text: sentences("The best of "+points+" is "+chosen+", but its saving is not sure.", outcome)}
	}
	return doc.Headline{Tone: doc.Good, Text: sentences("Use "+chosen+", the best of "+points+".", outcome)}
}

// tooManyKeys reports whether a search changed more keys than a headline can name.
func (s sweep) tooManyKeys(p *report.Point) bool { return s.Searched && len(s.settings(p)) > 70 }

// passesOverCheaper reports whether a cheaper point keeps the limit, but without the margin that a choice needs.
func (s sweep) passesOverCheaper(chosen *report.Point) bool {
	best := s.onlyBest()
	return s.routes() && best != nil && ranked(&best.Totals).KnownUSD.Less(ranked(&chosen.Totals).KnownUSD)
}

// basis follows the headline with the chance, the limit and the risk.
func (s sweep) basis() doc.Paragraph {
	r, start := s.Recommended, s.name(s.Start.Name)
	var said []string
	switch p := s.pointOf(r); {
	case p == nil:
		said = append(said, notesOf(s.Notes, "no-recommendation"))
	case !s.equalsStart(p):
		v := s.heldOut(r, s.Start.Name)
		said = append(said,
			show.If(!r.Holds && v.pct != nil, "On those sessions, "+basisOf(v.forecast)+", it costs "+v.than(start)+
				v.sureness()+"."),
			show.If(r.Holds && v.result != report.Cheaper && r.Why != "", upperFirst(r.Why)+"."),
			show.If(v.chance != nil, "The chance that it saves is "+show.Chance(v.chance)+"."),
			show.If(s.tooManyKeys(p), "It sets "+s.settings(p)+"."),
			show.If(r.Holds, "--save-policy FILE writes it."))
		if next := s.pointOf(s.RunnerUp); next != nil && s.RunnerUp.Holds && !s.equalsStart(next) && !s.tooManyKeys(next) {
			said = append(said, "The runner-up, "+s.settings(next)+", does hold; check it on new traces.")
		}
	}
	if limit := s.limit(); limit != nil && s.routes() {
		said = append(said, underservedMeans+"; the limit is "+
			show.Percent(limit)+show.If(s.limitIsStarts(), ", the share of "+start)+".")
	}
	const key = "compact_above"
	compacts := len(s.policyList) > 0 && s.policyList[0].Keys[key] != "" ||
		slices.ContainsFunc(s.Axes, func(a report.Axis) bool { return a.Key == key })
	said = append(said, show.If(compacts, compactionCaveat))
	return doc.Textf("%s", sentences(said...))
}

// heldOut gives a choice's saving on the sessions that played no part in it.
func (s sweep) heldOut(r *report.Recommendation, baseline string) finding {
	for _, h := range r.HeldOut {
		if h.Baseline == baseline {
			return findingOf(h.Estimate, h.Forecast, s.byForecast)
		}
	}
	return finding{}
}

func (s sweep) savingRange(baseline string) (low, high *float64) {
	for i := range s.Points {
		if pct := s.saving(&s.Points[i], baseline).Pct(); pct != nil {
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

// recommendation gives the held-out check.
func (s sweep) recommendation() doc.Block {
	r := s.Recommended
	p := s.pointOf(r)
	if p == nil {
		return nil
	}
	return doc.Only(doc.Everywhere, s.howChosen(r, p), s.heldOutTable(r), s.runnerUp())
}

func (s sweep) howChosen(r *report.Recommendation, p *report.Point) doc.Paragraph {
	if p.UnderservedPct == nil {
		return doc.Asidef("The point was chosen on %s, and checked on the %d held out. %s",
			show.Count(p.Train.Sessions, "session"), p.Test.Sessions, heldOutVerdict(r))
	}
	start := s.name(s.Start.Name)
	margin := show.If(orNaN(r.MarginPct) > 0,
		report.Sprintf(" It had to leave a margin of %s points, since sessions differ.", show.Number(r.MarginPct, 1)))
	return doc.Asidef("The point was chosen on %s, where it underserves %s of calls, and %s %s.%s On the %d held "+
		"out it underserves %s, and %s %s. %s",
		show.Count(p.Train.Sessions, "session"), show.Percent(p.Train.UnderservedPct), start,
		show.Percent(s.Start.Train.UnderservedPct), margin,
		p.Test.Sessions, show.Percent(r.UnderservedPct), start, show.Percent(s.Start.Test.UnderservedPct), heldOutVerdict(r))
}

func (s sweep) heldOutTable(r *report.Recommendation) *doc.Table {
	t := doc.NewTable()
	for _, h := range r.HeldOut {
		if h.Baseline != s.Start.Name && !slices.Contains(s.baselines(), h.Baseline) {
			continue
		}
		v := s.heldOut(r, h.Baseline)
		row := t.Add(slices.Concat([]doc.Cell{doc.Text("On held-out sessions, against", s.name(h.Baseline))}, v.cells(),
			[]doc.Cell{doc.Figure("Same work", show.Saved(h.Pct())).If(v.forecast)})...)
		row.Color, row.Tone = s.color(h.Baseline), signTone(v.usd)
	}
	return t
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
			return doc.Textf("There is no runner-up: no point has another outcome%s.",
				show.If(s.routes(), " and is safely within the limit"))
		}
		return nil
	}
	caution := " The held-out sessions helped to pick it, so check it on new traces."
	if !s.RunnerUp.Holds {
		caution = " Nor does any other point."
	}
	return doc.Textf("The runner-up is %s. On the held-out sessions it %scosts %s. %s%s",
		s.settings(p), show.If(p.UnderservedPct != nil, "underserves "+show.Percent(p.Test.UnderservedPct)+", and "),
		s.heldOut(s.RunnerUp, s.baselines()[0]).than(s.baselines()[0])+", "+basisOf(s.byForecast),
		heldOutVerdict(s.RunnerUp), caution)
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
	v := s.findingAt(best, baseline)
	return doc.Textf("Over all sessions and with no margin, the best point within the limit is %s. It underserves "+
		"%s, and costs %s, %s.",
		s.settings(best), show.Percent(best.UnderservedPct), v.than(baseline), basisOf(s.byForecast))
}

// findingAt gives a point's saving over all sessions, which has no range.
func (s sweep) findingAt(p *report.Point, baseline string) finding {
	saving := s.saving(p, baseline)
	return finding{forecast: s.byForecast, usd: saving.SavingUSD, pct: saving.Pct()}
}
