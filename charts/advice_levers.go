package charts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

var evidenceWords = map[report.Evidence]string{
	report.SameWork: "same work", report.NeedsLiveRuns: "needs live runs", report.Calibrated: "calibrated",
}

// needsProxy reports whether none of the user's agents can turn a lever on by itself.
func needsProxy(l *report.Lever) bool {
	return len(l.TurnOn) > 0 && !slices.ContainsFunc(l.TurnOn, func(s report.AgentSetting) bool { return s.Setting != report.NeedsProxy })
}

// howToTurnOn gives nothing if the lever's agent is not known.
func howToTurnOn(l *report.Lever) string {
	if needsProxy(l) {
		return "It " + report.NeedsProxy + "."
	}
	var ways []string
	for _, s := range l.TurnOn {
		ways = append(ways, s.Agent+": "+s.Setting)
	}
	return strings.Join(ways, "; ")
}

// shortTitle leaves out the names of models that follow a title in brackets.
func shortTitle(l *report.Lever) string {
	title, _, _ := strings.Cut(l.Title, " (")
	return title
}

// verdict says in a word or two what to do with a lever that saves.
func verdict(l *report.Lever) (string, doc.Tone) {
	switch {
	case !l.Recommended:
		return "unproven", ""
	case l.Evidence != report.SameWork:
		return "try it", doc.Caution
	}
	return "do it", doc.Good
}

// heldOut gives "12.0% (8.1% to 15.3%)".
func heldOut(l *report.Lever) string {
	if l.HeldOut == nil {
		return ""
	}
	return withInterval(l.HeldOut.SavingPct, l.HeldOut.CIPct)
}

func withInterval(pct *float64, interval *[2]float64) string {
	return show.Percent(pct) + show.If(interval != nil, " ("+show.Interval(interval)+")")
}

func (a advice) leverSection() doc.Block {
	var savers []*report.Lever
	var losers, idle, unpriced []string
	for i := range a.Levers {
		switch l := &a.Levers[i]; {
		case l.SavingUSD.Sign() > 0:
			savers = append(savers, l)
		case l.SavingUSD.Sign() < 0:
			losers = append(losers, lowerFirst(shortTitle(l))+" ("+a.money.USD(l.SavingUSD.Times(-1))+" more)")
		case l.Sessions < a.Traces.Sessions:
			unpriced = append(unpriced, lowerFirst(shortTitle(l)))
		default:
			idle = append(idle, lowerFirst(shortTitle(l)))
		}
	}
	rest := show.If(len(losers) > 0, "Would have lost money: "+strings.Join(losers, "; ")+". ") +
		show.If(len(idle) > 0, "Would have changed nothing: "+strings.Join(idle, "; ")+". ") +
		show.If(len(unpriced) > 0, "Could not be priced where it would apply: "+strings.Join(unpriced, "; ")+".")
	return doc.Section("What would have saved money",
		doc.Charts{a.leverChart()},
		doc.Only(doc.HTML, a.leverCards(savers), turnOnTable(savers)),
		doc.Only(doc.Terminal|doc.Markdown, a.leverTable(savers), a.leverRemarks(savers)),
		doc.Paragraph{Text: strings.TrimSpace(rest)}, a.method(),
		doc.Fold("Each lever's keys, and the settings that were tried", a.keyTable(), a.triedTable()),
	)
}

// leverTable keeps each kind of evidence apart, the surest first.
func (a advice) leverTable(savers []*report.Lever) *doc.Table {
	t := doc.NewTable()
	for i, l := range byEvidence(savers) {
		word, tone := verdict(l)
		var interval, forecast string
		if l.HeldOut != nil {
			interval = show.Interval(l.HeldOut.CIPct)
		}
		if l.Forecast != nil {
			forecast = a.money.USD(l.Forecast.SavingUSD)
		}
		t.Add(
			doc.Text("Change", show.Int(i+1)+". "+shortTitle(l)),
			doc.USD("Saves", a.money, l.SavingUSD),
			doc.Percent("Share", l.SavingPct),
			doc.Figure("95%, held out", interval),
			doc.Figure("By live runs", forecast),
			doc.Text("Evidence", evidenceWords[l.Evidence]),
			doc.Text("Verdict", word),
		).Tone = tone
	}
	return t
}

// byEvidence orders ranked levers by their kind of evidence, the surest first.
func byEvidence(levers []*report.Lever) []*report.Lever {
	order := []report.Evidence{report.SameWork, report.Calibrated, report.NeedsLiveRuns}
	return slices.SortedStableFunc(slices.Values(levers), func(x, y *report.Lever) int {
		return cmp.Compare(slices.Index(order, x.Evidence), slices.Index(order, y.Evidence))
	})
}

// leverRemarks says, under the table, what each row rests on, and how to turn it on unless the
// opening has said so.
func (a advice) leverRemarks(savers []*report.Lever) (list doc.List) {
	for i, l := range byEvidence(savers) {
		told := l == a.safest() && l.Recommended || slices.Contains(a.toTry(), l)
		remarks := a.risks(l)
		if l.HeldOut != nil && !l.Recommended {
			// Its risks are beside the point, and an interval that includes zero speaks for itself.
			ci := l.HeldOut.CIPct
			remarks = []string{show.If(ci == nil || ci[0] >= 0 || ci[1] <= 0, whyNot(l))}
		}
		remarks = append(remarks, show.If(!told, howToTurnOn(l)))
		if text := strings.Join(strings.Fields(strings.Join(remarks, " ")), " "); text != "" {
			list = append(list, "("+show.Int(i+1)+") "+text)
		}
	}
	return list
}

func whyNot(l *report.Lever) string { return show.If(l.Why != "", "Unproven: "+l.Why+".") }

var extremeWords = map[string]string{
	"large-restarts":    "If compactions leave prompts as large as one in ten do",
	"wrong-classifier":  "If the classifier is wrong on a fifth of turns",
	"returns-cold":      "If no return to a model finds its cache",
	"estimated-outputs": "With the estimate of the outputs that were logged in part",
	"cold-start":        "If the new model's cache starts cold",
}

// risks gives a sentence for each thing that a lever's saving rests on.
func (a advice) risks(l *report.Lever) (sentences []string) {
	if f := l.Forecast; f != nil {
		sentences = append(sentences, report.Sprintf("By your live runs it saves %s, or %s.", a.money.USD(f.SavingUSD), withInterval(f.SavingPct, f.CIPct)))
	}
	if l.Sessions < a.Traces.Sessions {
		sentences = append(sentences, report.Sprintf("It could be priced in only %d of %d sessions.", l.Sessions, a.Traces.Sessions))
	}
	if strong := l.StrongOnly; strong != nil && strong.SavingUSD.Sign() > 0 {
		sentences = append(sentences, "With no routing, its strong model already saves "+a.round(strong.SavingUSD)+" ("+show.Percent(strong.SavingPct)+").")
	}
	if l.Work != nil {
		sentences = append(sentences, "Gone if it takes "+erasingWork(l.Work)+".")
	}
	if l.Settings["routing"] != "" && a.Traces.Signals.Estimated > 0 {
		sentences = append(sentences, "It is flattered by signals that are estimated from hindsight.")
	}
	if len(l.Range) > 0 {
		// An extreme that takes away less than a tenth is not worth the reader's time.
		least := slices.MinFunc(l.Range, func(x, y report.Extreme) int { return x.SavingUSD.Cmp(y.SavingUSD) })
		if least.SavingUSD.Times(10).Less(l.SavingUSD.Times(9)) {
			outcome := "it saves only " + a.round(least.SavingUSD)
			if least.SavingUSD.Sign() < 0 {
				outcome = "it loses " + a.round(least.SavingUSD.Times(-1))
			}
			sentences = append(sentences, cmp.Or(extremeWords[least.Name], "At the cost model's extreme "+least.Name)+", "+outcome+".")
		}
	}
	return sentences
}

func (a advice) leverCards(savers []*report.Lever) *doc.Table {
	t := doc.NewTable()
	t.Cards = true
	for _, l := range byEvidence(savers) {
		word, tone := verdict(l)
		t.Add(
			doc.Text("Change", l.Title),
			doc.USD("Saves", a.money, l.SavingUSD),
			doc.Text("Verdict", word+show.If(l.Why != "", ": "+l.Why)),
			doc.Text("Evidence", evidenceWords[l.Evidence]),
			doc.Text("All sessions", withInterval(l.SavingPct, l.CIPct)),
			doc.Text("Held out", heldOut(l)),
			doc.Figure("Per 30 days", show.If(a.spansAWeek(), a.money.USD(l.Per30DaysUSD))),
			doc.Text("Risk", strings.Join(a.risks(l), " ")),
		).Tone = tone
	}
	return t
}

func turnOnTable(savers []*report.Lever) *doc.Table {
	t := doc.NewTable()
	for _, l := range byEvidence(savers) {
		settings := map[string]string{}
		for _, s := range l.TurnOn {
			settings[s.Agent] = s.Setting
		}
		t.Add(doc.Text("How to turn it on", shortTitle(l)), doc.Text("Claude Code", settings["Claude Code"]), doc.Text("Codex", settings["Codex"]))
	}
	return t
}

func (a advice) leverChart() *plot.Chart {
	c := &plot.Chart{
		Kind: plot.StackedBars, Title: "Each change on its own", X: plot.Axis{Title: "Saving (USD)", Unit: plot.Dollars},
		Series: []plot.Series{
			{Name: "Do it", Color: plot.Gain}, {Name: "Try it: the work may change", Color: "#d9a441"},
			{Name: "Unproven", Color: plot.Faint}, {Name: "Loses money", Color: plot.Loss},
		},
	}
	for _, l := range a.Levers {
		_, tone := verdict(&l)
		series := slices.Index([]doc.Tone{doc.Good, doc.Caution, ""}, tone)
		switch l.SavingUSD.Sign() {
		case 0:
			continue
		case -1:
			series = len(c.Series) - 1
		}
		tip := l.Title + "\n" + a.money.USD(l.SavingUSD) + ", " + withInterval(l.SavingPct, l.CIPct) + "\n" + evidenceWords[l.Evidence]
		c.Series[series].Points = append(c.Series[series].Points, plot.Point{X: l.SavingUSD.Float(), Y: float64(len(c.Y.Labels)), Tip: tip})
		c.Y.Labels, c.Totals = append(c.Y.Labels, l.Title), append(c.Totals, a.money.USD(l.SavingUSD))
	}
	c.Series = slices.DeleteFunc(c.Series, func(s plot.Series) bool { return len(s.Points) == 0 })
	return c
}

// method says what the savings are measured against, and who decided the verdicts.
func (a advice) method() doc.Paragraph {
	text := report.Sprintf("Savings are for the same work, against the %s that these calls cost at %s.", a.money.USD(a.RepricedUSD), pricesOf(a.Provenance.PricesAt))
	if a.HeldOutSessions > 0 {
		text += report.Sprintf(" Settings were chosen on %d sessions; the other %d were held out, and decide the verdict.", a.ChoosingSessions, a.HeldOutSessions)
	}
	if p := a.Published; p != nil {
		text += " In published runs, cheaper models also passed a median " + fewerOrMore(p.MedianAcceptancePP) + " tasks."
	}
	return doc.Paragraph{Tone: doc.Quiet, Text: text}
}

// setFlags gives settings as the main job takes them.
func setFlags(settings map[string]string) string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		flags = append(flags, "--set "+key+"="+settings[key])
	}
	return strings.Join(flags, " ")
}

func (a advice) keyTable() *doc.Table {
	t := doc.NewTable()
	for _, l := range a.Levers {
		t.Add(
			doc.Text("Change", l.Title),
			doc.USD("Saves", a.money, l.SavingUSD),
			doc.Text("Repeat it with replay --policy as-recorded --baseline repriced", setFlags(l.Settings)),
		)
	}
	return t
}

func (a advice) triedTable() *doc.Table {
	t := doc.NewTable()
	for _, l := range a.Levers {
		for _, tried := range l.Tried {
			t.Add(
				doc.Text("Setting", tried.Title),
				doc.Percent("Saves on the choosing sessions", tried.SavingPct),
				doc.Percent("At the least, within the model's range", tried.LeastPct),
			).Strong = tried.Title == l.Title
		}
	}
	return t
}

func (a advice) togetherSection() doc.Block {
	all := &a.Together
	var titles []string
	for _, l := range a.members() {
		titles = append(titles, lowerFirst(shortTitle(l)))
	}
	if len(titles) == 0 {
		return doc.Section("Together", doc.Textf("No change is recommended, so there is nothing to combine."))
	}
	text := upperFirst(show.List(titles)) + ": " + show.If(len(titles) > 1, "replayed at once, these ") + a.saves(all) +
		show.If(a.spansAWeek() && all.Forecast == nil, ", or "+a.round(all.Per30DaysUSD)+" per 30 days") + "." +
		show.If(all.HeldOut != nil, " For the same work on the held-out sessions, it is "+heldOut(all)+".") +
		show.If(all.Evidence == report.NeedsLiveRuns, " It needs live runs.") + show.If(all.Why != "", " "+whyNot(all))
	_, tone := verdict(all)
	if slices.ContainsFunc(a.Levers, func(l report.Lever) bool { return l.SavingUSD.Sign() > 0 && !slices.Contains(all.Includes, l.Name) }) {
		text += " Of rival changes, this takes the least risky."
	}
	return doc.Section("Together", doc.Paragraph{Tone: tone, Text: text + " --save-policy FILE writes it as a policy."})
}
