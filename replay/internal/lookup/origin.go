package lookup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/billing"
)

// An Origin is how some calls were served in the recording.
type Origin struct {
	originKey
	Model *Model
	// AssumedEffort is the recorded effort, or the assumed one where none was recorded.
	AssumedEffort model.Effort
	// Recorded and Repriced leave the calls where they are. The first pays the prices of
	// their own day, and the second those that the arms pay.
	Recorded, Repriced Target
	// OnLadder holds the targets on the ladder that Bind was last given.
	OnLadder LadderTargets

	// These are the billing terms that the calls take with them to any model.
	tier    string
	offered bool
	region  string
	targets []*Target
}

type originKey struct {
	name, service, place string
	effort               model.Effort
	day                  model.Date // zero if no arm's prices depend on it, or if the calls are undated
	quirks               billing.Quirks
}

// A Target is a model as it would serve the calls of one origin.
type Target struct {
	*Model
	Tariff, JevTariff *billing.Tariff
	// Scale is nil if the calls stay as they were recorded.
	Scale *Scale
	// AtAskedService is set if a lever asked for a service tier, and the model has it.
	AtAskedService bool

	service string // the one that a lever asked for, if any
}

// Origin looks up how a call was served. Neighbouring calls nearly always share their origin,
// so it takes that of the call before, which may be nil.
func (t *Table) Origin(c *model.Call, before *Origin) *Origin {
	var day model.Date
	if t.OwnDays && !c.Undated {
		day = c.Time.Date()
	}
	quirks := billing.Quirks{
		CacheUnknown: c.Uncached.Known() && !c.CacheRead.Known(), ExplicitCache: c.ExplicitCache, Undated: c.Undated,
	}
	if before != nil && before.day == day && before.effort == c.Effort && before.name == c.Model &&
		before.service == c.ServiceTier && before.place == c.Region && before.quirks == quirks {
		return before
	}
	key := originKey{name: c.Model, service: c.ServiceTier, place: c.Region, effort: c.Effort, day: day, quirks: quirks}
	return t.origins.get(key, t.newOrigin)
}

func (t *Table) newOrigin(key originKey) *Origin {
	o := &Origin{originKey: key, Model: t.Model(key.name), AssumedEffort: cmp.Or(key.effort, t.Assumptions.UnrecordedEffort)}
	o.tier = t.Book.ServiceTier(key.name, key.service)
	if spec := o.Model.Spec; spec != nil {
		o.offered = wasOffered(spec, o.tier)
		o.region = t.Book.RegionFactor(key.name, key.place).String()
	}
	// A call that had a service tier on its own day did not pay the standard rates, so there
	// the tier must have a price. On another day it may no longer be sold.
	unmoved := func(day model.Date, offered bool) Target {
		return Target{
			Model: o.Model,
			Tariff: t.tariff(billing.Terms{Spec: o.Model.Spec, Service: o.tier, Offered: offered, Region: o.region,
				Quirks: key.quirks}, day),
			JevTariff: t.tariff(billing.Terms{Spec: t.Model(model.JevModel).Spec}, cmp.Or(day, t.Book.AsOf())),
		}
	}
	o.Recorded, o.Repriced = unmoved(key.day, false), unmoved(t.PayDay(key.day), o.offered && t.PricesAt != 0)
	return o
}

// wasOffered reports whether a model had a service tier at any time.
func wasOffered(spec *model.Spec, service string) bool {
	return slices.ContainsFunc(spec.Prices, func(p model.Price) bool {
		_, sold := spec.ServiceFactor(&p, service)
		return sold
	})
}

// Target gives a listed model as it would serve the calls of an origin.
func (t *Table) Target(o *Origin, m *Model) *Target { return t.target(o, m, true, "") }

// AtService gives a target at another service tier, if its model has that tier.
func (t *Table) AtService(o *Origin, from *Target, service string) *Target {
	if served := t.target(o, from.Model, from.Scale != nil, service); served.AtAskedService {
		return served
	}
	return from
}

func (t *Table) target(o *Origin, m *Model, moved bool, service string) *Target {
	for _, known := range o.targets {
		if known.Is(m) && (known.Scale != nil) == moved && known.service == service {
			return known
		}
	}
	target := &Target{Model: m, JevTariff: o.Repriced.JevTariff, service: service}
	day := t.PayDay(o.day)
	terms := billing.Terms{Spec: m.Spec, Service: o.tier, Offered: o.offered, Region: o.region, Quirks: o.quirks}
	_, sold := m.Spec.ServiceFactor(m.Spec.PriceOn(day), service)
	if service != "" && sold {
		terms.Service, target.AtAskedService = service, true
	}
	if moved {
		_, usual := m.Spec.Provider.Services[strings.ToLower(o.tier)]
		terms.Offered = terms.Offered || usual
		if !t.Assumptions.ExtraWork.IsZero() {
			terms.ExtraWork = t.Assumptions.ExtraWork.String()
		}
		scale := scaleKey{from: o.Model.Tokenizer, to: m.Tokenizer, recorded: o.AssumedEffort}
		if o.Model.Spec == nil {
			scale.from = scale.to // a failed attempt may name no model, and has nothing to convert
		}
		target.Scale = t.scales.get(scale, t.newScale)
	}
	target.Tariff = t.tariff(terms, day)
	o.targets = append(o.targets, target)
	return target
}
