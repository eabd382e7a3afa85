package survey

import (
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/thread"
)

// Logged adds up the calls whose record gives a cost of its own, and that can be priced in full.
type Logged report.Logged

func (l *Logged) add(m *Logged) {
	l.Calls, l.DifferingCalls = l.Calls+m.Calls, l.DifferingCalls+m.DifferingCalls
	l.LoggedUSD, l.RecordedUSD = l.LoggedUSD.Add(m.LoggedUSD), l.RecordedUSD.Add(m.RecordedUSD)
}

// check prices a call as the arm recorded does, less the fees that its record cannot know of.
func (l *Logged) check(t *thread.Thread, c *thread.Call) {
	var plan strategy.Plan
	plan.Reset(t, c)
	plan.Target = &c.Origin.Recorded
	order := billing.Order{Tokens: &c.Tokens, Card: plan.Target.Tariff.At(c.Time).Card(c.Tokens.Prompt())}
	plan.Order(t, 1, &order)
	order.Edge = model.USD{}
	var charge billing.Charge
	if order.Charge(&charge); charge.Gaps != 0 || c.OutputPartial {
		return
	}
	one := Logged{Calls: 1, LoggedUSD: *c.Logged, RecordedUSD: charge.Total}
	// Programs round their costs, some to a millionth of a dollar.
	if gap := math.Abs(charge.Total.Sub(*c.Logged).Float()); gap > max(1e-6, charge.Total.Float()/1000) {
		one.DifferingCalls = 1
	}
	l.add(&one)
}
