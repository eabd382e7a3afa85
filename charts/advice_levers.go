package charts

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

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
	rest := show.If(len(losers) > 0, "For the same work, these would have lost money: "+strings.Join(losers, "; ")+". ") +
		show.If(len(idle) > 0, "Would have changed nothing: "+strings.Join(idle, "; ")+". ") +
		show.If(len(unpriced) > 0, "Could not be priced where it would apply: "+strings.Join(unpriced, "; ")+".")
	return doc.Section("Every change that was tried",
		doc.Charts{a.leverChart()}, a.leverTable(savers), a.leverRemarks(savers),
		doc.Paragraph{Text: strings.TrimSpace(rest)}, a.method(),
		doc.Fold("Each lever's keys, and the settings that were tried", a.keyTable(), a.triedTable()),
	)
}

func (a advice) leverTable(savers []*report.Lever) *doc.Table {
	t := doc.NewTable()
	for i, l := range savers {
		word, tone := verdict(l)
		v, heldOut := a.finding(l), cmp.Or(l.HeldOut, &report.Estimate{})
		t.Add(
			doc.Text("Change", show.Int(i+1)+". "+shortTitle(l)),
			doc.Text("Verdict", word),
			doc.USD("Same work", a.money, l.SavingUSD),
			doc.Percent("Share", l.Pct()),
			doc.Figure("95%, held out", show.Interval(heldOut.CIPct)).If(l.HeldOut != nil),
			doc.Figure("Forecast", show.RoughUSD(v.usd)).If(v.forecast),
			doc.Figure("Chance", show.Chance(v.chance)).If(v.forecast && v.chance != nil),
		).Tone = tone
	}
	return t
}

// leverRemarks says, under the table, what each row rests on and how to turn it on.
func (a advice) leverRemarks(savers []*report.Lever) (steps doc.Steps) {
	for _, l := range savers {
		step := a.step(l)
		step.Text = sentences(step.Text, show.If(l.Why != "", "Unproven: "+l.Why+"."), sentences(a.doubts(l)...))
		steps = append(steps, step)
	}
	return steps
}

var extremeWords = map[string]string{
	"large-restarts":       "If compactions leave prompts as large as one in ten do",
	"wrong-classifier":     "If the classifier is wrong on a fifth of turns",
	"returns-cold":         "If no return to a model finds its cache",
	"estimated-outputs":    "With the estimate of the outputs that were logged in part",
	"effort-saves-nothing": "If a lower effort does not shorten the output",
	"cold-start":           "If the new model's cache starts cold",
}

// doubts gives a sentence for each thing that a lever's saving rests on.
func (a advice) doubts(l *report.Lever) (sentences []string) {
	if l.Sessions < a.Traces.Sessions {
		sentences = append(sentences,
			report.Sprintf("It could be priced in only %d of %d sessions.", l.Sessions, a.Traces.Sessions))
	}
	if len(l.Range) > 0 {
		// An extreme that takes away less than a tenth is not worth the reader's time.
		least := slices.MinFunc(l.Range, func(x, y report.Extreme) int { return x.SavingUSD.Cmp(y.SavingUSD) })
		if least.SavingUSD.Times(10).Less(l.SavingUSD.Times(9)) {
			outcome := "the same work saves only " + show.RoughUSD(least.SavingUSD)
			if least.SavingUSD.Sign() < 0 {
				outcome = "the same work loses " + show.RoughUSD(least.SavingUSD.Times(-1))
			}
			sentences = append(sentences,
				cmp.Or(extremeWords[least.Name], "At the cost model's extreme "+least.Name)+", "+outcome+".")
		}
	}
	return sentences
}

func (a advice) leverChart() *plot.Chart {
	c := &plot.Chart{
		Kind: plot.StackedBars, Title: "Each change on its own", Caption: "The savings overlap, so they do not add up.",
		X: plot.Axis{Title: "Saving in the period (USD)", Unit: plot.Dollars},
		Series: []plot.Series{
			{Name: "Do it", Color: plot.Gain}, {Name: "Try it: the work may change", Color: "#d9a441"},
			{Name: "Unproven", Color: plot.Faint}, {Name: "Loses money", Color: plot.Loss},
		},
	}
	for _, l := range slices.SortedStableFunc(slices.Values(a.Levers), func(x, y report.Lever) int {
		return a.finding(&y).usd.Cmp(a.finding(&x).usd)
	}) {
		_, tone := verdict(&l)
		v, series := a.finding(&l), slices.Index([]doc.Tone{doc.Good, doc.Caution, ""}, tone)
		switch v.usd.Sign() {
		case 0:
			continue
		case -1:
			series = len(c.Series) - 1
		}
		total := show.RoughUSD(v.usd) + ", " + strings.ToLower(kindOfCost(v.forecast))
		point := plot.Point{X: v.usd.Float(), Y: float64(len(c.Y.Labels)), Tip: l.Title + "\n" + total + a.sureness(&l)}
		c.Series[series].Points = append(c.Series[series].Points, point)
		c.Y.Labels, c.Totals = append(c.Y.Labels, shortTitle(&l)), append(c.Totals, total)
	}
	c.Series = slices.DeleteFunc(c.Series, func(s plot.Series) bool { return len(s.Points) == 0 })
	return c
}

// method says what the savings are measured against, and who decided the verdicts.
func (a advice) method() doc.Paragraph {
	text := report.Sprintf("The table gives savings in the whole period, against the %s that these calls cost at %s.",
		a.money.USD(a.RepricedUSD), pricesOf(a.Provenance.PricesAt))
	if a.HeldOutSessions > 0 {
		text += report.Sprintf(" Settings were chosen on %d sessions; the other %d were held out, and must bear a saving out.",
			a.ChoosingSessions, a.HeldOutSessions)
	}
	return doc.Paragraph{Tone: doc.Quiet, Text: text}
}

var plainWord = regexp.MustCompile(`^[\w.=:/@,+-]*$`)

// setFlags gives settings as the main job takes them.
func setFlags(settings map[string]string) string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		word := key + "=" + settings[key]
		// A model's name comes from a file, and must not run as a command when this is pasted.
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		flags = append(flags, "--set "+word)
	}
	return strings.Join(flags, " ")
}

func (a advice) keyTable() *doc.Table {
	t, command := doc.NewTable(), "replay --policy as-recorded --baseline repriced"
	if since := a.Provenance.Since; since != nil {
		command += " --since " + since.String()
	}
	for _, l := range a.Levers {
		t.Add(
			doc.Text("Change", l.Title),
			doc.USD("Same work", a.money, l.SavingUSD),
			doc.Text("Repeat it with "+command, setFlags(l.Settings)),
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
