package charts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/report"
)

// turnMoney suits the cost of a turn, which is often below a cent.
const turnMoney = show.Money(4)

// An explanation is one session's record, while it is laid out.
type explanation struct {
	*report.Explanation
	policyList
}

func explanationPage(record *report.Explanation) *doc.Document {
	e := explanation{record, record.Provenance.Policies}
	d := &doc.Document{Kind: "explain", Title: "Session " + e.Session, Sheet: e.sheet()}
	d.Add(
		e.headline(),
		doc.Asidef("%s, at %s.%s%s", show.Count(len(e.Turns), "turn"), pricesOf(e.Provenance.PricesAt),
			show.If(e.UnroutedCalls > 0,
				" The costs include "+show.Count(e.UnroutedCalls, "call")+" that no arm routes."), changes(&e.Provenance)),
		doc.Charts{e.chart()}, e.table(), doc.Section("Notes", doc.Notes(e.Notes)), provenance(&e.Header, &e.Provenance),
	)
	return d
}

// headline gives what the session really cost, and then what each arm makes of it.
func (e explanation) headline() doc.Headline {
	var recorded string
	var replayed []string
	for _, a := range e.Arms {
		if cost := inWords(show.MoneyFor(e.Arms[0].KnownUSD), a); a.Name == report.Recorded {
			recorded = cost
		} else {
			replayed = append(replayed, cost+" under "+e.name(a.Name))
		}
	}
	if recorded == "" {
		return doc.Headline{Text: "For the same work, session " + e.Session + " would cost " + show.List(replayed) + "."}
	}
	return doc.Headline{Text: "Session " + e.Session + " cost " + recorded +
		" as recorded. For the same work, it would cost " + show.List(replayed) + "."}
}

// served gives how an arm served a turn, or nil if it does not route that thread.
func served(t *report.Turn, arm string) *report.ArmTurn {
	if i := slices.IndexFunc(t.Arms, func(a report.ArmTurn) bool { return a.Name == arm }); i >= 0 {
		return &t.Arms[i]
	}
	return nil
}

// table gives each turn a few lines, with a column for each policy. A lone policy stands
// beside the baseline.
func (e explanation) table() *doc.Table {
	arms := e.Arms[:min(len(e.Arms), max(2, len(e.policyList)))]
	zone := zoneOf(&e.Provenance)
	t := doc.NewTable()
	for i := range e.Turns {
		turn := &e.Turns[i]
		cells := []doc.Cell{doc.Text("Turn ("+zone.String()+")", turnLines(i+1, turn, zone))}
		for _, a := range arms {
			cells = append(cells, doc.Text(e.name(a.Name), armLines(served(turn, a.Name))))
		}
		t.Add(cells...)
	}
	t.Lines = true
	return t
}

func turnLines(number int, t *report.Turn, zone *time.Location) string {
	return doc.Lines(
		report.Sprintf("%d. %s", number, t.Time.UTC().In(zone).Format(time.DateTime)),
		show.If(t.Thread != model.MainThread, "thread "+t.Thread),
		show.Count(t.Calls, "call")+", context "+tokens(t.Context),
		signal(t),
		show.If(t.Override != model.NoTier, "the user asks for "+t.Override.String()),
		show.If(t.Compacted, "compacted"),
		recordedLines(served(t, report.Recorded)),
	)
}

func recordedLines(a *report.ArmTurn) string {
	if a == nil {
		return ""
	}
	return "recorded: " + turnMoney.Cost(a.ArmCost) + "\non " + cmp.Or(a.Model, "no model")
}

func tokens(c model.Count) string {
	if !c.Known() {
		return show.Unknown
	}
	return show.Int(c.Or(0))
}

func signal(t *report.Turn) string {
	s := t.Signal
	score := func(name string, v model.Score) string {
		return show.If(v.Known(), report.Sprintf("%s %.2f", name, v.Or(0)))
	}
	switch {
	case s == nil:
		return "no signal"
	case s.Failed:
		return "Jev failed"
	case t.Estimated:
		return "estimated: " + s.Tier.String() + score(",", s.Complexity)
	}
	return doc.Lines("Jev: "+cmp.Or(s.Tier.String(), "no tier"), score("confidence", s.Confidence),
		score("complexity", s.Complexity), score("reasoning", s.Reasoning))
}

// simulated words the sources of a cache read that the recording does not show.
var simulated = map[string]string{"returned": "(simulated: still warm)", "shared-prefix": "(simulated: shared prefix only)"}

func armLines(a *report.ArmTurn) string {
	if a == nil {
		return "not routed"
	}
	return doc.Lines(
		turnMoney.Cost(a.ArmCost)+show.If(a.Tier != model.NoTier, " on "+a.Tier.String())+
			show.If(a.Effort != model.NoEffort, ", effort "+a.Effort.String()),
		a.Model, show.If(a.Reason != "", "rule: "+a.Reason), working(a.Working),
		show.If(a.Cache != "", "cache read "+tokens(a.Read)+", wrote "+tokens(a.Written)), simulated[a.Cache],
		extraLine(a.Summaries, "summary call"), extraLine(a.Pings, "ping"),
	)
}

func extraLine(extra report.ExtraRequests, noun string) string {
	return show.If(extra.Requests > 0, "with "+show.Count(extra.Requests, noun)+", "+turnMoney.USD(extra.KnownUSD))
}

// working gives the arithmetic by which the gate weighed a downgrade.
func working(w *gate.Working) string {
	if w == nil {
		return ""
	}
	var lines []string
	if b := w.BreakEven; b != nil {
		lines = append(lines, report.Sprintf("a rebuild costs %s, to save\n%s x %s = %s", turnMoney.USD(b.Rebuild),
			show.Count(b.Remaining, "turn"), turnMoney.USD(b.Saving), turnMoney.USD(b.Saving.Times(b.Remaining))),
			show.If(w.Cold, "the cache looks cold already"))
	}
	for _, f := range w.Forecasts {
		lines = append(lines, "forecast on "+f.Tier.String()+" "+turnMoney.USD(f.Turn)+
			show.If(f.Return.Sign() != 0, " + "+turnMoney.USD(f.Return)+" to return"))
	}
	return doc.Lines(lines...)
}

func (e explanation) chart() *plot.Chart {
	c := &plot.Chart{
		Kind: plot.Lines, Title: "Cost, turn by turn",
		X: plot.Axis{Title: "Turn", Unit: plot.Whole},
		Y: plot.Axis{Title: "Known cost of these turns so far (USD)", Unit: plot.Dollars, Zero: true},
	}
	for _, arm := range e.Arms {
		s := plot.Series{Name: e.name(arm.Name), Color: e.color(arm.Name)}
		if e.index(arm.Name) < 0 {
			s.Mark = plot.Dashed // so that a policy which keeps to the baseline shows through
		}
		var total model.USD
		for i := range e.Turns {
			if a := served(&e.Turns[i], arm.Name); a != nil {
				total = total.Add(a.KnownUSD)
				s.Points = append(s.Points, plot.Point{X: float64(i + 1), Y: total.Float(),
					Tip: strings.TrimSpace(report.Sprintf("%s, turn %d\n%s on %s\n%s", s.Name, i+1,
						turnMoney.Cost(a.ArmCost), a.Model, a.Reason))})
			}
		}
		c.Series = append(c.Series, s)
	}
	return c
}

// sheet has a row for each turn and arm.
func (e explanation) sheet() doc.Sheet {
	type row struct {
		turn report.Turn
		arm  report.ArmTurn
	}
	var rows []row
	for _, t := range e.Turns {
		for _, a := range t.Arms {
			rows = append(rows, row{t, a})
		}
	}
	return doc.SheetOf(slices.Values(rows), func(r row) []doc.Cell {
		t, a := &r.turn, &r.arm
		var asked model.Tier
		if t.Signal != nil {
			asked = t.Signal.Tier
		}
		return []doc.Cell{
			doc.Exact("session", e.Session),
			doc.Exact("thread", t.Thread),
			doc.Exact("turn", t.Turn),
			doc.Exact("time", t.Time),
			doc.Exact("calls", t.Calls),
			doc.Exact("context", t.Context),
			doc.Exact("signal_tier", asked),
			doc.Exact("signal_estimated", t.Estimated),
			doc.Exact("arm", a.Name),
			doc.Exact("tier", a.Tier),
			doc.Exact("model", a.Model),
			doc.Exact("effort", a.Effort),
			doc.Exact("reason", a.Reason),
			doc.Exact("cache", a.Cache),
			doc.Exact("cache_read_tokens", a.Read),
			doc.Exact("cache_write_tokens", a.Written),
			doc.Exact("usd", a.USD),
			doc.Exact("known_usd", a.KnownUSD),
			doc.Exact("pings", a.Pings.Requests),
			doc.Exact("pings_usd", a.Pings.KnownUSD),
			doc.Exact("summaries", a.Summaries.Requests),
			doc.Exact("summaries_usd", a.Summaries.KnownUSD),
		}
	})
}
