package charts

import (
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

func paybackPage(p *report.Payback) *doc.Document {
	d := &doc.Document{Kind: "breakeven", Title: "Break-even of a switch"}
	d.Sheet.Columns = []string{"calls", "stay_usd", "same_tokens_usd", "switch_usd", "switch_is_no_dearer"}
	t := doc.NewTable("Calls", "Stay", "Same tokens, repriced", "Switch", "Saving", "")
	saving := plot.Series{Name: "Saving", Color: plot.Nth(0)}
	claimed := plot.Series{Name: "What repricing the same tokens claims", Color: plot.Faint, Mark: plot.Dashed}
	repaid := plot.Series{Name: "Repaid", Color: plot.Gain, Mark: plot.Diamonds}
	for _, row := range p.Rows {
		saved, naive := row.Stay.Sub(row.Switch), row.Stay.Sub(row.SameTokens)
		repays, calls := p.RepaidOnCall != nil && row.Calls == *p.RepaidOnCall, show.Count(row.Calls, "call")
		d.Sheet.Add(row.Calls, row.Stay, row.SameTokens, row.Switch, saved.Sign() >= 0)
		t.Add(show.Int(row.Calls), turnMoney.USD(row.Stay), turnMoney.USD(row.SameTokens), turnMoney.USD(row.Switch), turnMoney.USD(saved),
			show.If(repays, "repaid")).Strong = repays
		saving.Points = append(saving.Points, plot.Point{X: float64(row.Calls), Y: saved.Float(), Tip: "After " + calls + ": " + turnMoney.USD(saved)})
		if repays {
			repaid.Points = slices.Clone(saving.Points[len(saving.Points)-1:])
		}
		claimed.Points = append(claimed.Points, plot.Point{X: float64(row.Calls), Y: naive.Float(), Tip: "Claimed after " + calls + ": " + turnMoney.USD(naive)})
	}

	move := report.Sprintf("A switch from %s to %s, at %d tokens of context, is ", p.From, p.To, p.Context)
	headline := doc.Headline{Text: move + "not repaid within " + show.Count(p.Horizon, "call") + ".", Tone: doc.Bad}
	if p.RepaidOnCall != nil {
		headline = doc.Headline{Text: move + "repaid on call " + show.Int(*p.RepaidOnCall) + "."}
	}
	lifetime := "short"
	if p.LongLifetime {
		lifetime = "long"
	}
	d.Add(headline,
		doc.Asidef("Each further call adds %d tokens and emits %d, at %s, writing at the %s lifetime.%s", p.Growth, p.Output, pricesOf(p.PricesAt.String()), lifetime,
			show.If(p.SharedPrefix > 0, report.Sprintf(" %d tokens are warm on both models.", p.SharedPrefix))),
		doc.Charts{{
			Kind: plot.Lines, Title: "Saving of switching over staying", Series: []plot.Series{saving, claimed, repaid},
			X: plot.Axis{Title: "Calls after the switch", Unit: plot.Whole}, Y: plot.Axis{Title: "Saving so far (USD)", Unit: plot.Dollars, Zero: true},
		}},
		t,
		doc.Asidef("Repricing the same tokens is the usual estimate. It leaves out the cache that the new model has to write again. Quality is not measured."),
	)
	return d
}
