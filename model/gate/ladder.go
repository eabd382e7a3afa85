package gate

import (
	"math"
	"time"

	"github.com/replay/replay/model"
)

// A Ladder is the four models that a gate chooses among, with one day's rates.
type Ladder struct {
	rungs [model.Long + 1]rung
	moves [model.Long + 1][model.Long + 1]move // from one tier to another
	// priced is set for a class of write if reads, output and such writes all have
	// rates from fast to strong.
	priced [model.Classes]bool
}

type rung struct {
	name         string
	window       int64
	efforts      model.Efforts
	inBandEffort bool
	// card holds the base rates, and bands those of larger prompts in rising order.
	card  model.Card
	bands []band
	// shortLifetime and longLifetime are those of the model's own provider.
	shortLifetime, longLifetime time.Duration
}

// A move is what going from one tier to another saves on a token, at base rates.
type move struct {
	onRead, onOutput model.USD
	priced           bool // both tiers have both rates
}

func newMove(from, to *model.Card) move {
	saved := func(class model.Class) model.USD { return from.Price(class, 1).Sub(to.Price(class, 1)) }
	needed := model.Tokens{model.CacheRead: 1, model.Output: 1}
	return move{saved(model.CacheRead), saved(model.Output), from.Covers(&needed) && to.Covers(&needed)}
}

type band struct {
	above int64
	card  model.Card
}

// NewLadder makes a ladder at the prices of one day. A model with no price on
// that day can still be chosen, by the rules that need no rates.
func NewLadder(day model.Date, fast, balanced, strong, long *model.Spec) *Ladder {
	l := new(Ladder)
	for i, spec := range []*model.Spec{fast, balanced, strong, long} {
		r := rung{name: spec.Name, window: math.MaxInt64, efforts: spec.Efforts, inBandEffort: spec.InBandEffort}
		r.shortLifetime, r.longLifetime = spec.Provider.ShortLifetime, spec.Provider.LongLifetime
		if spec.Window > 0 {
			r.window = spec.Window
		}
		if price := spec.PriceOn(day); price != nil {
			r.card = price.Rates.Card()
			for _, b := range price.Bands()[1:] {
				r.bands = append(r.bands, band{b.Above, b.Rates.Card()})
			}
		}
		l.rungs[model.Fast+model.Tier(i)] = r
	}
	l.weigh()
	return l
}

// at gives the same models at other rates.
func (l *Ladder) at(prices Prices) *Ladder {
	other := &Ladder{rungs: l.rungs}
	for tier := model.Fast; tier <= model.Long; tier++ {
		r := &other.rungs[tier]
		r.card, r.bands = prices[r.name].Card(), nil
	}
	other.weigh()
	return other
}

// weigh works out what follows from the rungs' rates.
func (l *Ladder) weigh() {
	for from := range l.rungs {
		for to := range l.rungs {
			l.moves[from][to] = newMove(&l.rungs[from].card, &l.rungs[to].card)
		}
	}
	for _, write := range []model.Class{model.CacheWrite, model.CacheWriteLong} {
		needed := model.Tokens{model.CacheRead: 1, model.Output: 1}
		needed[write] = 1
		l.priced[write] = true
		for tier := model.Fast; tier <= model.Strong; tier++ {
			r := &l.rungs[tier]
			l.priced[write] = l.priced[write] && r.card.Covers(&needed) && r.cardFor(math.MaxInt64).Covers(&needed)
		}
	}
}

func (r *rung) cardFor(prompt int64) *model.Card {
	card := &r.card
	for i := range r.bands {
		if prompt > r.bands[i].above {
			card = &r.bands[i].card
		}
	}
	return card
}
