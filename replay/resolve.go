package replay

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
)

// A resolver turns the names in one world's calls into tariffs, keys and scales.
// It is consulted only where a call's names differ from those of the call before.
type resolver struct {
	*world
	plan    *plan
	tariffs memo[tariffKey, *tariff] // shared by a worker's resolvers
	scales  memo[scaleKey, *scale]   // likewise
	origins memo[originKey, *origin]
	ladders memo[policy.Tiers, *ladder]
	// common holds what all of the world's simulated arms pay alike.
	common sums
}

type originKey struct {
	model, service string
	effort         model.Effort
	day            model.Date // zero, if no arm of the world pays by the day
}

// An origin is how a call was served in the recording.
type origin struct {
	originKey
	spec       *model.Spec // nil if the model is unlisted
	number     int         // of the model, if it is listed
	assumed    model.Effort
	key        cache.Key
	billsWrite bool
	// tariffs and jev are for the recorded arm, then for the repriced one.
	tariffs, jev [2]*tariff

	// These say how the call moves onto the ladder that was last asked for.
	ladder *ladder
	offer  *offer
	scales [maxViews]*scale
}

const maxViews = int(model.Long)

// A ladder is a policy's models for one provider. A view is one of their tokenizers:
// a prompt is converted once for each.
type ladder struct {
	specs      [model.Long]*model.Spec
	rungs      [model.Long + 1]rung
	tokenizers []int64 // by view
	periods    map[[model.Long]*model.Price]*period
	offers     map[offerKey]*offer
}

type rung struct {
	name    string
	number  int
	view    int
	efforts model.Efforts
	keys    [model.Max + 1]cache.Key
}

// A period is a ladder under one set of prices, with its gates by the arms' seats.
type period struct {
	ladder *gate.Ladder
	gates  []*gate.Gate
}

// An offer is what a ladder's models charge for a call.
type offer struct {
	offerKey
	complete bool // every rate of every tier is known, and that of Jev
}

type offerKey struct {
	*period
	tariffs [model.Long + 1]*tariff
	jev     *tariff
}

func (r *resolver) origin(c *model.Call) *origin {
	key := originKey{model: c.Model, service: c.ServiceTier, effort: c.Effort}
	if r.daily() {
		key.day = c.Time.Date()
	}
	return r.origins.get(key, r.newOrigin)
}

func (r *resolver) daily() bool { return r.plan.RecordedPrices || len(r.recorded) > 0 }

func (r *resolver) newOrigin(key originKey) *origin {
	o := &origin{originKey: key, spec: r.book.Lookup(key.model), assumed: cmp.Or(key.effort, r.assumptions.UnrecordedEffort)}
	for i, day := range []model.Date{key.day, r.plan.payDay(key.day)} {
		o.tariffs[i] = r.tariff(tariffKey{spec: o.spec, service: key.service}, day)
		o.jev[i] = r.tariff(tariffKey{spec: r.book.Lookup(model.JevModel)}, day)
	}
	if o.spec != nil {
		o.number = r.plan.number(o.spec)
		o.key = r.key(o.spec, o.assumed)
		o.billsWrite = slices.ContainsFunc(o.spec.Prices, func(p model.Price) bool { return p.Rates[model.CacheWrite].Valid })
	}
	return o
}

func (r *resolver) tariff(key tariffKey, day model.Date) *tariff {
	if key.spec != nil {
		key.price = key.spec.PriceOn(day)
	}
	return r.tariffs.get(key, newTariff)
}

func (r *resolver) key(spec *model.Spec, effort model.Effort) cache.Key {
	if spec.InBandEffort && r.assumptions.EffortKeepsCache || spec.Efforts == (model.Efforts{}) {
		effort = model.NoEffort
	}
	return cache.KeyOf(r.plan.number(spec), effort)
}

func (r *resolver) tokenizer(spec *model.Spec) int64 {
	if !r.assumptions.Tokenizers {
		return 1
	}
	return thousandths(spec.Tokenizer)
}

// newLadder gives nil if a model is unlisted.
func (r *resolver) newLadder(tiers policy.Tiers) *ladder {
	l := &ladder{periods: map[[model.Long]*model.Price]*period{}, offers: map[offerKey]*offer{}}
	for i, name := range tiers {
		spec := r.book.Lookup(name)
		if spec == nil {
			return nil
		}
		if !slices.Contains(l.tokenizers, r.tokenizer(spec)) {
			l.tokenizers = append(l.tokenizers, r.tokenizer(spec))
		}
		rung := rung{name: spec.Name, number: r.plan.number(spec), view: slices.Index(l.tokenizers, r.tokenizer(spec)), efforts: spec.Efforts}
		for effort := range model.Max + 1 {
			rung.keys[effort] = r.key(spec, effort)
		}
		l.specs[i], l.rungs[i+1] = spec, rung
	}
	return l
}

// move readies an origin for a ladder.
func (r *resolver) move(o *origin, l *ladder) {
	day := r.plan.payDay(o.day)
	key := offerKey{period: r.period(l, day), jev: o.jev[1]}
	extraWork := ""
	if !r.assumptions.ExtraWork.IsZero() {
		extraWork = r.assumptions.ExtraWork.String()
	}
	complete := key.jev.cards[0].Has(model.Uncached)
	for i, spec := range l.specs {
		key.tariffs[i+1] = r.tariff(tariffKey{spec: spec, service: o.service, standIn: true, extraWork: extraWork}, day)
		complete = complete && key.tariffs[i+1].complete
	}
	if l.offers[key] == nil {
		l.offers[key] = &offer{key, complete}
	}
	o.ladder, o.offer = l, l.offers[key]
	for view, tokenizer := range l.tokenizers {
		// A failed attempt may name no model, and then has nothing to convert.
		from := tokenizer
		if o.spec != nil {
			from = r.tokenizer(o.spec)
		}
		o.scales[view] = r.scales.get(scaleKey{from, tokenizer, o.assumed, r.factors}, newScale)
	}
}

func (r *resolver) period(l *ladder, day model.Date) *period {
	var prices [model.Long]*model.Price
	for i, spec := range l.specs {
		prices[i] = spec.PriceOn(day)
	}
	if l.periods[prices] == nil {
		p := &period{ladder: gate.NewLadder(day, l.specs[0], l.specs[1], l.specs[2], l.specs[3])}
		for _, arm := range r.simulated {
			rules := arm.Policy.Rules
			if arm.Kind == EffortOnly && rules.Effort == gate.EffortOff {
				rules.Effort = gate.EffortPerTurn
			}
			p.gates = append(p.gates, gate.New(rules, p.ladder))
		}
		l.periods[prices] = p
	}
	return l.periods[prices]
}
