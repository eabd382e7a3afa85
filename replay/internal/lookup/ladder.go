package lookup

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
)

// A Ladder is the models among which a policy chooses, by tier.
type Ladder struct {
	Models  [model.Long + 1]*Model
	periods map[[model.Long]*model.Price]*PricePeriod
}

// Ladder looks up a policy's models for one provider. It gives nil if one is not listed.
func (t *Table) Ladder(tiers policy.Tiers) *Ladder { return t.ladders.get(tiers, t.newLadder) }

func (t *Table) newLadder(tiers policy.Tiers) *Ladder {
	l := &Ladder{periods: map[[model.Long]*model.Price]*PricePeriod{}}
	for i, name := range tiers {
		l.Models[i+1] = t.Model(name)
		if l.Models[i+1].Spec == nil {
			return nil
		}
	}
	return l
}

// Specs gives the ladder's models from the fast tier up.
func (l *Ladder) Specs() (specs [model.Long]*model.Spec) {
	for i := range specs {
		specs[i] = l.Models[i+1].Spec
	}
	return specs
}

// LadderTargets are the models of a ladder as they would serve the calls of one origin.
type LadderTargets struct {
	ladder  *Ladder
	Targets [model.Long + 1]*Target
	Period  *PricePeriod
	// Complete is set if every rate of every tier is known, and so is that of Jev.
	Complete bool
	// Hourly is set if the rates of some tier depend on the time of day.
	Hourly bool
}

// Bind readies an origin's OnLadder for a ladder.
func (t *Table) Bind(o *Origin, l *Ladder) {
	if o.OnLadder.ladder == l {
		return
	}
	on := LadderTargets{
		ladder: l, Period: l.period(cmp.Or(t.PayDay(o.day), t.Book.AsOf())), Complete: o.Repriced.JevTariff.PricesInput(),
	}
	for tier := model.Fast; tier <= model.Long; tier++ {
		target := t.Target(o, l.Models[tier])
		on.Targets[tier], on.Complete = target, on.Complete && target.Tariff.Complete
		on.Hourly = on.Hourly || target.Tariff.Hourly()
	}
	o.OnLadder = on
}

// A PricePeriod is a ladder over the days on which none of its prices changes. A gate weighs
// prices, so each arm has a gate for each period.
type PricePeriod struct {
	ladder *gate.Ladder
	gates  []*gate.Gate // by the arm's number
}

func (l *Ladder) period(day model.Date) *PricePeriod {
	specs := l.Specs()
	var prices [model.Long]*model.Price
	for i, spec := range specs {
		prices[i] = spec.PriceOn(day)
	}
	if l.periods[prices] == nil {
		l.periods[prices] = &PricePeriod{ladder: gate.NewLadder(day, specs[0], specs[1], specs[2], specs[3])}
	}
	return l.periods[prices]
}

// Gate gives the gate of an arm, which must always come with the same rules.
func (p *PricePeriod) Gate(arm int, rules *gate.Rules) *gate.Gate {
	if arm < len(p.gates) && p.gates[arm] != nil {
		return p.gates[arm]
	}
	return p.addGate(arm, rules)
}

func (p *PricePeriod) addGate(arm int, rules *gate.Rules) *gate.Gate {
	for len(p.gates) <= arm {
		p.gates = append(p.gates, nil)
	}
	p.gates[arm] = gate.New(*rules, p.ladder)
	return p.gates[arm]
}
