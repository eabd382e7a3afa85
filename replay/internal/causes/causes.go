// Package causes bills recorded calls, and says what each part of the charge went on.
package causes

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A cause is one thing that money goes on.
type cause int

const (
	output cause = iota
	newInput
	carryingContext
	afterExpiry
	afterSwitch
	afterCompactionOrEdit
	unexplainedMisses
	longContextSurcharge
	speedSurcharge
	regionSurcharge
	fees

	numCauses
)

var causeNames = [numCauses]string{
	output: "output", newInput: "new-input", carryingContext: "carrying-context",
	afterExpiry: "rebuild-after-expiry", afterSwitch: "rebuild-after-switch",
	afterCompactionOrEdit: "rebuild-after-compaction-or-edit",
	unexplainedMisses:     "unexplained-misses",
	longContextSurcharge:  "long-context-surcharge", speedSurcharge: "speed-surcharge", regionSurcharge: "region-surcharge",
	fees: "fees",
}

// A Spending is the recorded cost of some calls, and its known part by cause.
type Spending struct {
	tally.Cost
	Calls     int64
	Causes    [numCauses]model.USD
	WroteLong bool // some call wrote to the cache at the long lifetime
}

func (s *Spending) charge(c cause, amount model.USD) { s.Causes[c] = s.Causes[c].Add(amount) }

// Add adds t to s.
func (s *Spending) Add(t *Spending) {
	s.Cost.Add(&t.Cost)
	s.Calls, s.WroteLong = s.Calls+t.Calls, s.WroteLong || t.WroteLong
	for c := range numCauses {
		s.charge(c, t.Causes[c])
	}
}

// Misses gives what unexplained misses of the cache cost.
func (s *Spending) Misses() model.USD { return s.Causes[unexplainedMisses] }

// SpeedSurcharge gives what service tiers added to the standard one. A discount is negative.
func (s *Spending) SpeedSurcharge() model.USD { return s.Causes[speedSurcharge] }

// Ranked lists every cause, the dearest first.
func (s *Spending) Ranked() []report.SpendCause {
	causes := make([]report.SpendCause, numCauses)
	for c, amount := range s.Causes {
		causes[c] = report.SpendCause{Name: causeNames[c], USD: amount}
	}
	slices.SortStableFunc(causes, func(a, b report.SpendCause) int { return b.USD.Cmp(a.USD) })
	return causes
}

// Paid is Ranked without the causes that cost nothing.
func (s *Spending) Paid() []report.SpendCause {
	return slices.Clone(slices.DeleteFunc(s.Ranked(), func(c report.SpendCause) bool { return c.USD.Sign() == 0 }))
}

// A Splitter bills recorded calls, and splits each charge among the causes. Tokens are
// charged at the model's plain rates, and what the call paid beyond those is a surcharge.
// The zero value is ready for one goroutine to use.
type Splitter struct {
	plan    strategy.Plan
	entry   tally.Entry
	tariffs map[billing.Terms]*billing.Tariff

	// These are the tariffs of the origin last seen: at the standard service tier, without
	// and with the premium of its region.
	origin             *lookup.Origin
	standard, regional *billing.Tariff
}

// Split adds a call's cost to a spending. Before is the thread's last step of known size, or nil.
// It gives the call as it was billed, which is valid until the next.
func (s *Splitter) Split(t *thread.Thread, c, before *thread.Call, to *Spending) *tally.Entry {
	s.plan.Reset(t, c)
	s.plan.Target, s.plan.Jev = &c.Origin.Recorded, c.Jev
	s.entry.Plan, s.entry.Usage.Tokens = &s.plan, c.Tokens
	card, charge := c.Origin.Recorded.Tariff.At(c.Time).Card(c.Tokens.Prompt()), &s.entry.Charge
	s.entry.Bill(t, 1, card)

	to.Calls++
	to.WroteLong = to.WroteLong || c.Tokens[model.CacheWriteLong] > 0
	to.AddRecorded(t, &s.entry)
	to.charge(fees, charge.Total.Sub(charge.Tokens))
	// Where a rate is missing, there is no telling what part of the rest is a surcharge.
	if charge.Gaps&billing.Unpriced == 0 {
		card = s.surcharges(t, c, card, to)
	}
	to.charge(output, card.Price(model.Output, c.Tokens[model.Output]))
	to.charge(carryingContext, card.Price(model.CacheRead, c.Tokens[model.CacheRead]))

	// What is sent again comes first in the prompt, as long writes come before short ones.
	again, why := sentAgain(c, before)
	for _, class := range [...]model.Class{model.CacheWriteLong, model.CacheWrite, model.Uncached} {
		if n := c.Tokens[class]; n > 0 {
			old := min(again, n)
			again -= old
			to.charge(why, card.Price(class, old))
			to.charge(newInput, card.Price(class, n-old))
		}
	}
	return &s.entry
}

// surcharges charges what a call paid beyond its model's plain rates, and gives those rates.
func (s *Splitter) surcharges(t *thread.Thread, c *thread.Call, paid *billing.Card, to *Spending) *billing.Card {
	if c.Origin != s.origin {
		s.findTariffs(t, c)
	}
	standard, prompt := s.standard.At(c.Time), c.Tokens.Prompt()
	plain := standard.Card(0)
	if plain == paid {
		return plain
	}
	atPlain, atSize := plain.Cost(&c.Tokens), standard.Card(prompt).Cost(&c.Tokens)
	inRegion := s.regional.At(c.Time).Card(prompt).Cost(&c.Tokens)
	to.charge(longContextSurcharge, atSize.Sub(atPlain))
	to.charge(regionSurcharge, inRegion.Sub(atSize))
	to.charge(speedSurcharge, paid.Cost(&c.Tokens).Sub(inRegion))
	return plain
}

func (s *Splitter) findTariffs(t *thread.Thread, c *thread.Call) {
	s.origin, s.standard, s.regional = c.Origin, c.Origin.Recorded.Tariff, c.Origin.Recorded.Tariff
	spec := c.Origin.Model.Spec
	if spec == nil || c.ServiceTier == "" && c.Region == "" {
		return
	}
	terms := billing.Terms{Spec: spec, Price: spec.PriceOn(c.Time.Date())}
	s.standard = s.tariff(terms)
	terms.Region = t.Book.RegionFactor(c.Model, c.Region).String()
	s.regional = s.tariff(terms)
}

func (s *Splitter) tariff(terms billing.Terms) *billing.Tariff {
	if s.tariffs == nil {
		s.tariffs = map[billing.Terms]*billing.Tariff{}
	}
	if s.tariffs[terms] == nil {
		s.tariffs[terms] = billing.NewTariff(terms)
	}
	return s.tariffs[terms]
}

// cacheBlock is the most that a full hit may leave unread, since providers cache in blocks.
const cacheBlock = 1024

// sentAgain gives the tokens of the prompt before that a step paid for afresh, and why it did.
func sentAgain(c, before *thread.Call) (int64, cause) {
	if before == nil || !c.IsStep || !c.Sized {
		return 0, newInput
	}
	prompt, earlier := c.Tokens.Prompt(), before.Origin.Model.Recount(before.Tokens.Prompt(), c.Origin.Model)
	again := min(prompt, earlier) - c.Tokens[model.CacheRead]
	switch {
	case again <= cacheBlock:
		return 0, newInput
	case c.AfterCompaction:
		return again, afterCompactionOrEdit
	case c.Time > before.Cache.Expires && before.Origin.Model.Spec != nil:
		return again, afterExpiry
	case c.Cache.Key != before.Cache.Key:
		return again, afterSwitch
	case prompt < earlier:
		return again, afterCompactionOrEdit
	}
	return again, unexplainedMisses
}
