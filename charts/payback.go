package charts

import (
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

func paybackPage(p *report.Payback) *doc.Document {
	d := &doc.Document{Kind: "breakeven", Title: "Break-even of a switch"}
	d.Sheet = doc.SheetOf(slices.Values(p.Rows), paybackCells)
	t := doc.NewTable()
	saving := plot.Series{Name: "Saving", Color: plot.Nth(0)}
	claimed := plot.Series{Name: "What repricing the same tokens claims", Color: plot.Faint, Mark: plot.Dashed}
	repaid := plot.Series{Name: "Repaid", Color: plot.Gain, Mark: plot.Diamonds}
	lost := plot.Series{Name: "Dearer again", Color: plot.Loss, Mark: plot.Diamonds}
	var turns []string
	var wasRepaid bool
	for _, row := range p.Rows {
		saved, naive := row.Saved(), row.Claimed()
		calls := show.Count(row.Calls, "call")
		point := plot.Point{X: float64(row.Calls), Y: saved.Float(), Tip: "After " + calls + ": " + turnMoney.USD(saved)}
		saving.Points = append(saving.Points, point)
		var mark string
		switch isRepaid := saved.Sign() >= 0; {
		case isRepaid && !wasRepaid:
			mark, repaid.Points = "repaid", append(repaid.Points, point)
			turns = append(turns, "repaid on call "+show.Int(row.Calls))
		case wasRepaid && !isRepaid:
			mark, lost.Points = "dearer again", append(lost.Points, point)
			turns = append(turns, "dearer again from call "+show.Int(row.Calls))
		}
		wasRepaid = saved.Sign() >= 0
		t.Add(append(paybackCells(row), doc.Text("", mark))...).Strong = mark != ""
		claimed.Points = append(claimed.Points,
			plot.Point{X: float64(row.Calls), Y: naive.Float(), Tip: "Claimed after " + calls + ": " + turnMoney.USD(naive)})
	}

	move := report.Sprintf("A switch from %s to %s, at %d tokens of context, is ", p.From, p.To, p.Context)
	headline := doc.Headline{Text: move + "not repaid within " + show.Count(p.Horizon, "call") + ".", Tone: doc.Bad}
	if p.RepaidOnCall != nil {
		headline = doc.Headline{Text: move + "repaid on call " + show.Int(*p.RepaidOnCall) + "."}
	}
	var why doc.Block
	// The rows hold both sides of each turn only if the record names the first.
	if p.DearerFromCall != nil && len(turns) > 1 {
		headline = doc.Headline{Text: move + turns[0] + ", but " + strings.Join(turns[1:], ", then ") + ".",
			Tone: doc.Caution}
		why = doc.Textf("As the prompt grows, a call comes to cost more on %s than on %s. By call %d the prompt "+
			"holds %d tokens.",
			p.To, p.From, *p.DearerFromCall, p.Context+*p.DearerFromCall*p.Growth)
	}
	lifetime := "short"
	if p.LongLifetime {
		lifetime = "long"
	}
	d.Add(headline, why,
		doc.Asidef("Each further call adds %d tokens and emits %d, at %s, writing at the %s lifetime.%s", p.Growth,
			p.Output, pricesOf(p.PricesAt.String()), lifetime,
			show.If(p.SharedPrefix > 0, report.Sprintf(" %d tokens are warm on both models.", p.SharedPrefix))),
		doc.Paragraph{Tone: doc.Caution, Text: show.If(p.HourlyPrices,
			"A price here changes with the hour. These figures are for the hours at its standard rates.")},
		doc.Charts{{
			Kind: plot.Lines, Title: "Saving of switching over staying", Series: []plot.Series{saving, claimed, repaid, lost},
			X: plot.Axis{Title: "Calls after the switch", Unit: plot.Whole},
			Y: plot.Axis{Title: "Saving so far (USD)", Unit: plot.Dollars, Zero: true},
		}},
		t,
		doc.Asidef("Repricing the same tokens is the usual estimate. It leaves out the cache that the new model has "+
			"to write again. Quality is not measured."),
	)
	return d
}

func paybackCells(row report.PaybackRow) []doc.Cell {
	return []doc.Cell{
		doc.Int("Calls", row.Calls).CSV("calls"),
		doc.USD("Stay", turnMoney, row.Stay).CSV("stay_usd"),
		doc.USD("Same tokens, repriced", turnMoney, row.SameTokens).CSV("same_tokens_usd"),
		doc.USD("Switch", turnMoney, row.Switch).CSV("switch_usd"),
		doc.USD("Saving", turnMoney, row.Saved()),
		doc.Exact("switch_is_no_dearer", row.Saved().Sign() >= 0),
	}
}
