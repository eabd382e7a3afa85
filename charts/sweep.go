package charts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// A sweep is a sweep's record, while it is laid out.
type sweep struct {
	*report.Sweep
	policyList
	money show.Money
	// ownBaselines is set if the baselines cost more at some points than at others.
	ownBaselines bool
	// byForecast is set if the costs on which the points were ranked are more than the same work.
	byForecast bool
}

func sweepPage(record *report.Sweep) *doc.Document {
	s := sweep{Sweep: record, policyList: record.Provenance.Policies, money: show.MoneyFor(record.Start.KnownUSD)}
	s.ownBaselines = s.baselinesVary()
	s.byForecast = usesCurve(s.Start.Forecast) ||
		slices.ContainsFunc(s.Points, func(p report.Point) bool { return usesCurve(p.Forecast) })
	d := &doc.Document{Kind: "sweep", Title: "Sweep of " + s.name(s.Start.Name), Sheet: s.sheet()}
	title, table := "Cost against underserved calls", s.pointTable()
	var points doc.Block = doc.Only(doc.Everywhere, s.frontierCharts(), doc.Only(doc.Terminal|doc.Markdown, table),
		doc.Only(doc.HTML, doc.Fold("The points, in figures", table)))
	if !s.routes() {
		title, points = "Cost at each point", table
	}
	d.Add(s.answer(), doc.Warnings(s.Notes), doc.Details(
		doc.Section(title, points),
		doc.Section("How the point was chosen", scope(&s.Traces, &s.Provenance), s.coverage(), s.baselineLine(),
			s.searchLine(), s.recommendation(), s.bestWithinLimit()),
		doc.Section("Where the saving changes sign, "+basisOf(s.byForecast), s.savingCharts(), s.signChanges()),
		doc.Section("Switch counts", s.switchCharts()),
		doc.Section("Notes", doc.Remarks(s.Notes)),
		provenance(&s.Header, &s.Provenance),
	))
	return d
}

func (s sweep) coverage() doc.Block {
	var unknown int
	for i := range s.Points {
		if s.Points[i].USD == nil {
			unknown++
		}
	}
	if unknown == 0 {
		return nil
	}
	shown := "A cost after >= is a lower bound, and savings are of the known parts."
	if s.byForecast {
		shown = "Forecasts and savings are of the known parts."
	}
	return doc.Paragraph{Tone: doc.Caution, Text: report.Sprintf("Partial result: at %d of %s some cost is UNKNOWN. %s",
		unknown, show.Count(len(s.Points), "point"), shown)}
}

// baselines names those that the points are set against, the main one first. A policy that does
// not route is set against the user's own bill alone.
func (s sweep) baselines() []string {
	if s.Baseline == report.Repriced {
		return []string{report.Repriced}
	}
	return []string{report.FixedStrong, report.FixedBalanced}
}

// routes reports whether any point has an underserved share.
func (s sweep) routes() bool {
	return slices.ContainsFunc(s.Points, func(p report.Point) bool { return p.UnderservedPct != nil })
}

// forecasts reports whether the points were ranked on forecasts, as all have been since release 1.2.
func (s sweep) forecasts() bool { return s.Start.Forecast != nil }

// ranked gives the cost on which an arm was ranked. A forecast is no lower bound, so it is not
// shown as one.
func ranked(t *report.Totals) report.ArmCost {
	if f := t.Forecast; f != nil {
		return report.ArmCost{USD: &f.USD, KnownUSD: f.USD}
	}
	return t.ArmCost
}

// cost words the cost on which an arm was ranked.
func (s sweep) cost(t *report.Totals) string {
	if f := t.Forecast; f == nil || !s.byForecast && f.USD == t.KnownUSD || t.USD == nil && t.KnownUSD.Sign() == 0 {
		return s.money.Cost(t.ArmCost)
	}
	// Points may lie so close together that three figures would not tell them apart.
	amount := s.money.USD(t.Forecast.USD)
	if dollars := t.Forecast.USD.Float(); dollars >= 100 {
		amount = report.Sprintf("$%.0f", dollars)
	}
	return show.If(!s.byForecast, "about ") + amount
}

// saving gives a point's saving in the cost on which it was ranked.
func (s sweep) saving(p *report.Point, baseline string) report.Saving {
	if saving, ok := p.ForecastSavings[baseline]; ok || s.byForecast {
		return saving
	}
	return p.Savings[baseline]
}

// settings names a point. Of a search's many keys it gives those that differ from the start.
func (s sweep) settings(p *report.Point) string {
	if !s.Searched || len(s.policyList) == 0 {
		return show.Settings(p.Settings)
	}
	changes := maps.Clone(p.Settings)
	maps.DeleteFunc(changes, func(key, value string) bool { return s.policyList[0].Keys[key] == value })
	return cmp.Or(show.Settings(changes), s.name(s.Start.Name)+" as given")
}

// limitIsStarts reports whether the limit is the starting policy's own share. A report from
// release 1.0.0 shows that only in its figures.
func (s sweep) limitIsStarts() bool {
	return s.LimitFromStart || orNaN(s.MaxUnderservedPct) == orNaN(s.Start.Train.UnderservedPct)
}

// limit gives the limit on the underserved share of all sessions, if it is known.
func (s sweep) limit() *float64 {
	if s.limitIsStarts() {
		return s.Start.UnderservedPct
	}
	return s.MaxUnderservedPct
}

func (s sweep) baselineLine() doc.Block {
	if s.Baseline != report.Repriced {
		return nil
	}
	return doc.Asidef("The baseline, %s, is your own bill: the calls as they were served, at these prices.", report.Repriced)
}

func (s sweep) searchLine() doc.Block {
	if !s.Searched {
		return nil
	}
	var keys []string
	for _, a := range s.Axes {
		keys = append(keys, a.Key)
	}
	return doc.Asidef("A search picked these points, with seed %d and without seeing the held-out sessions. It "+
		"varied %s.", s.Provenance.Seed, show.List(keys))
}

// signChanges says, for each baseline, where the policy is cheaper. Along one key it
// names the values between which that changes.
func (s sweep) signChanges() (list doc.List) {
	const mostChanges = 6
	for _, baseline := range s.baselines() {
		var cheaper, dearer int
		var changes []string
		var last *report.Point
		for i := range s.Points {
			p := &s.Points[i]
			sign, becomes := s.saving(p, baseline).SavingUSD.Sign(), report.Cheaper
			switch sign {
			case 0:
				continue
			case 1:
				cheaper++
			default:
				dearer, becomes = dearer+1, report.Dearer
			}
			if len(s.Axes) == 1 && last != nil && sign != s.saving(last, baseline).SavingUSD.Sign() {
				key := s.Axes[0].Key
				changes = append(changes,
					report.Sprintf("%s between %s and %s", becomes, last.Settings[key], p.Settings[key]))
			}
			last = p
		}
		if len(changes) > mostChanges {
			changes = append(changes[:mostChanges], report.Sprintf("back and forth %d more times", len(changes)-mostChanges))
		}
		where := report.Sprintf("cheaper at %s and dearer at %d", show.Count(cheaper, "point"), dearer)
		switch len(s.Points) {
		case cheaper:
			where = "cheaper at every point"
		case dearer:
			where = "dearer at every point"
		}
		if len(changes) > 0 {
			where += ". Along " + s.Axes[0].Key + " it turns " + strings.Join(changes, ", then ")
		}
		list = append(list, "Against "+baseline+": "+where+".")
	}
	return list
}
