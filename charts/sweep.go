package charts

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

var fixedBaselines = []string{report.FixedStrong, report.FixedBalanced}

// A sweep is a sweep's record, while it is laid out.
type sweep struct {
	*report.Sweep
	cast
	money show.Money
}

func sweepPage(record *report.Sweep) *doc.Document {
	s := sweep{record, record.Provenance.Policies, show.MoneyFor(record.Start.KnownUSD)}
	d := &doc.Document{Kind: "sweep", Title: "Sweep of " + s.name(s.Start.Name), Sheet: s.sheet()}
	d.Add(s.coverage(), s.headline(), scope(&s.Traces, &s.Provenance), s.recommendation())
	d.Add(doc.Only(doc.Markdown|doc.HTML, caveat(&s.Traces, s.Notes, s.money, "Quality is not measured: the underserved share stands in for the risk.")))
	d.Add(
		doc.Section("Cost against underserved calls", s.frontierCharts(),
			doc.Only(doc.Terminal|doc.Markdown, s.pointTable()), doc.Only(doc.HTML, doc.Fold("The points, in figures", s.pointTable()))),
		doc.Section("Where the saving changes sign", s.savingCharts(), s.signChanges()),
		doc.Section("Switch counts", s.switchCharts()),
		doc.Section("Notes", doc.Notes(s.Notes)),
		provenance(&s.Header, &s.Provenance),
	)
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
	return doc.Paragraph{Tone: doc.Caution, Text: report.Sprintf(
		"Partial result: at %d of %s some cost is UNKNOWN. A cost after >= is a lower bound, and savings are of the known parts.",
		unknown, show.Count(len(s.Points), "point"))}
}

// recommended gives the recommended point, or nil.
func (s sweep) recommended() *report.Point {
	if r := s.Recommended; r != nil && 0 <= r.Point && r.Point < len(s.Points) {
		return &s.Points[r.Point]
	}
	return nil
}

func (s sweep) headline() doc.Headline {
	points, r := show.Count(len(s.Points), "point"), s.Recommended
	if s.recommended() == nil {
		low, high := s.savingRange(report.FixedStrong)
		text := report.Sprintf("Over %s, %s costs from %s to %s than %s.", points, s.name(s.Start.Name), show.Saved(high), show.Saved(low), report.FixedStrong)
		if low == nil {
			text = report.Sprintf("None of %s can be compared with %s.", points, report.FixedStrong)
		}
		return doc.Headline{Text: text}
	}
	if s.recommended().Train.SavingUSD == s.Start.Train.SavingUSD {
		return doc.Headline{Text: report.Sprintf("Of %s, none within the limit on underserved calls beats %s as given; %s equals it.", points, s.name(s.Start.Name), show.Settings(r.Settings))}
	}
	text := report.Sprintf("Of %s, the cheapest within the limit on underserved calls is %s", points, show.Settings(r.Settings))
	if r.Holds {
		return doc.Headline{Text: text + ", and it holds on held-out sessions.", Tone: doc.Good}
	}
	return doc.Headline{Text: text + ", but it does not hold on held-out sessions.", Tone: doc.Caution}
}

func (s sweep) savingRange(baseline string) (low, high *float64) {
	for i := range s.Points {
		if pct := s.Points[i].Savings[baseline].SavingPct; pct != nil {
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
	p := s.recommended()
	if p == nil {
		if i := slices.IndexFunc(s.Notes, func(n report.Note) bool { return n.Code == "no-recommendation" }); i >= 0 {
			return doc.Paragraph{Text: s.Notes[i].Text}
		}
		return nil
	}
	t := doc.NewTable("On held-out sessions, against", "Saving", "Share", "95% interval")
	for _, h := range s.Recommended.HeldOut {
		row := t.Add(s.name(h.Baseline), saved(h.Saving, s.money), show.Percent(h.SavingPct), show.Interval(h.CIPct))
		row.Color, row.Tone = s.color(h.Baseline), signTone(h.SavingUSD)
	}
	start := s.name(s.Start.Name)
	limit := show.Percent(s.MaxUnderservedPct) + " of calls"
	if orNaN(s.MaxUnderservedPct) == orNaN(s.Start.Train.UnderservedPct) {
		limit = "as many calls as " + start + " does (" + show.Percent(s.MaxUnderservedPct) + " there)"
	}
	verdict := "It holds: it is within the limit, and no dearer than " + start
	switch {
	case s.Recommended.Holds:
	case p.Test.SavingUSD.Less(s.Start.Test.SavingUSD):
		verdict = "It does not hold: it is dearer than " + start
	default:
		verdict = "It does not hold: it is over the limit"
	}
	return doc.Only(doc.Everywhere, t, doc.Asidef("The point was chosen on %s, among those that underserve at most %s. "+
		"On the %d held out, it underserves %s, where %s underserves %s. %s.", show.Count(p.Train.Sessions, "session"), limit, p.Test.Sessions,
		show.Percent(s.Recommended.UnderservedPct), start, show.Percent(s.Start.Test.UnderservedPct), verdict))
}

// frontier gives the points on the frontier, the safest first, with each outcome once.
func (s sweep) frontier() (points []*report.Point) {
	if p := s.recommended(); p != nil && p.Frontier {
		points = append(points, p)
	}
	for i := range s.Points {
		if s.Points[i].Frontier {
			points = append(points, &s.Points[i])
		}
	}
	order := func(a, b *report.Point) int {
		return cmp.Or(cmp.Compare(orNaN(a.UnderservedPct), orNaN(b.UnderservedPct)), a.KnownUSD.Cmp(b.KnownUSD))
	}
	slices.SortStableFunc(points, order)
	return slices.CompactFunc(points, func(a, b *report.Point) bool { return order(a, b) == 0 })
}

// orNaN turns a figure that is missing into one that no chart draws.
func orNaN(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}

// pointTable lists every point of a small sweep, and the frontier of a large one.
func (s sweep) pointTable() doc.Block {
	const most = 25
	var points []*report.Point
	var aside doc.Block
	for i := range s.Points {
		points = append(points, &s.Points[i])
	}
	if len(points) > most {
		frontier := s.frontier()
		points = spaced(frontier, most)
		aside = doc.Asidef("These are %d of the frontier's %s; JSON and CSV hold all %d points.", len(points), show.Count(len(frontier), "distinct outcome"), len(s.Points))
		if p := s.recommended(); p != nil && !slices.Contains(points, p) {
			points = append(points, p)
		}
	}

	// The keys share a column, since one for each would not fit.
	label := func(of func(key string) string) string {
		var words []string
		for _, a := range s.Axes {
			words = append(words, of(a.Key))
		}
		return strings.Join(words, ", ")
	}
	title := label(func(key string) string { return key })
	t := doc.NewTable(title, "Cost", "Against fixed-strong", "Against fixed-balanced", "Underserved", "Switches", "")
	add := func(name string, p *report.Point, mark string) *doc.Row {
		return t.Add(name, s.money.Cost(p.ArmCost), show.Saved(p.Savings[report.FixedStrong].SavingPct), show.Saved(p.Savings[report.FixedBalanced].SavingPct),
			show.Percent(p.UnderservedPct), show.Int(p.Switches), mark)
	}
	for _, p := range points {
		name := label(func(key string) string { return p.Settings[key] })
		if p == s.recommended() {
			add(name, p, "chosen").Strong = true
		} else {
			add(name, p, show.If(p.Frontier && aside == nil, "frontier"))
		}
	}
	add(s.name(s.Start.Name)+", as given", &s.Start, "").Color = s.color(s.Start.Name)
	for _, b := range s.Baselines {
		s.row(t, b.Name, s.money.Cost(b.ArmCost), "", "", show.Percent(b.UnderservedPct), show.Int(b.Switches))
	}
	return doc.Only(doc.Everywhere, t, aside)
}

// spaced gives at most so many items, evenly spaced from the first to the last.
func spaced[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	some := make([]T, most)
	for i := range some {
		some[i] = items[i*(len(items)-1)/(most-1)]
	}
	return some
}

// signChanges says, for each baseline, where the policy is cheaper. Along one key it
// names the values between which that changes.
func (s sweep) signChanges() (list doc.List) {
	const mostChanges = 6
	for _, baseline := range fixedBaselines {
		var cheaper, dearer int
		var changes []string
		var last *report.Point
		for i := range s.Points {
			p := &s.Points[i]
			sign, becomes := p.Savings[baseline].SavingUSD.Sign(), report.Cheaper
			switch sign {
			case 0:
				continue
			case 1:
				cheaper++
			default:
				dearer, becomes = dearer+1, report.Dearer
			}
			if len(s.Axes) == 1 && last != nil && sign != last.Savings[baseline].SavingUSD.Sign() {
				key := s.Axes[0].Key
				changes = append(changes, report.Sprintf("%s between %s and %s", becomes, last.Settings[key], p.Settings[key]))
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

func (s sweep) sheet() (sheet doc.Sheet) {
	for _, a := range s.Axes {
		sheet.Columns = append(sheet.Columns, a.Key)
	}
	sheet.Columns = slices.Concat(sheet.Columns, totalsColumns, []string{
		"frontier", "recommended", "saving_usd_fixed_strong", "saving_pct_fixed_strong", "saving_usd_fixed_balanced", "saving_pct_fixed_balanced",
		"train_saving_pct", "train_underserved_pct", "test_saving_pct", "test_underserved_pct",
	})
	for i := range s.Points {
		p := &s.Points[i]
		var settings []any
		for _, a := range s.Axes {
			settings = append(settings, p.Settings[a.Key])
		}
		strong, balanced := p.Savings[report.FixedStrong], p.Savings[report.FixedBalanced]
		sheet.Add(slices.Concat(settings, totalsValues(&p.Totals), []any{
			p.Frontier, p == s.recommended(), strong.SavingUSD, strong.SavingPct, balanced.SavingUSD, balanced.SavingPct,
			p.Train.SavingPct, p.Train.UnderservedPct, p.Test.SavingPct, p.Test.UnderservedPct,
		})...)
	}
	return sheet
}
