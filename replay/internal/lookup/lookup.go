// Package lookup turns the names in recorded calls into what the later stages need: rates,
// cache keys, and the ratios between tokenizers.
//
// An Origin is how a call was served in the recording. A Target is a model that could
// serve the calls of an origin. A Ladder is a policy's four models for one provider.
package lookup

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/cache"
)

// Settings are all that a lookup depends on.
type Settings struct {
	Book        *pricebook.Book
	Assumptions *policy.Assumptions
	// Listed holds the names of all the run's models, sorted. A model's number is its index.
	Listed []string
	// PricesAt is the day whose prices the arms pay, or zero if each call pays its own day's.
	PricesAt model.Date
	// OwnDays is set if any arm pays the prices of each call's own day.
	OwnDays bool
}

// PayDay gives the day whose prices the arms pay for a call made on day.
func (s *Settings) PayDay(day model.Date) model.Date { return cmp.Or(s.PricesAt, day) }

// A Table remembers what it has looked up. It belongs to one goroutine.
type Table struct {
	*Settings
	models  memo[string, *Model]
	origins memo[originKey, *Origin]
	ladders memo[policy.Tiers, *Ladder]
	tariffs memo[billing.Terms, *billing.Tariff]
	scales  memo[scaleKey, *Scale]
}

// NewTable makes an empty table.
func NewTable(s *Settings) *Table { return &Table{Settings: s} }

// A Model is a model of the price book, or the name of one that the book lacks.
type Model struct {
	Name   string      // as the book spells it, if it is listed
	Spec   *model.Spec // nil if it is not listed
	Number int         // if it is listed
	// Tokenizer is the model's count for a text, in thousandths of OpenAI's.
	Tokenizer int64
	// RealTokenizer is the book's ratio, even where counts are assumed to be equal on all models.
	RealTokenizer float64
	Efforts       model.Efforts
	// Keys names the model's cache entry at each effort.
	Keys        [model.Max + 1]cache.Key
	BillsWrites bool
}

// Is reports whether two models are the same, under whatever names they were recorded.
func (m *Model) Is(other *Model) bool {
	return m.Spec == other.Spec && (m.Spec != nil || m.Name == other.Name)
}

// Recount gives n of the model's tokens as another model counts them.
func (m *Model) Recount(n int64, to *Model) int64 {
	if m.Tokenizer == to.Tokenizer {
		return n
	}
	return n * to.Tokenizer / m.Tokenizer
}

// Model looks up a model's name.
func (t *Table) Model(name string) *Model { return t.models.get(name, t.newModel) }

func (t *Table) newModel(name string) *Model {
	m := &Model{Name: name, Spec: t.Book.Lookup(name), Tokenizer: 1000, RealTokenizer: 1}
	if m.Spec == nil {
		return m
	}
	m.Name, m.Efforts, m.RealTokenizer = m.Spec.Name, m.Spec.Efforts, m.Spec.Tokenizer.InexactFloat64()
	m.Number, _ = slices.BinarySearch(t.Listed, m.Name)
	m.BillsWrites = slices.ContainsFunc(m.Spec.Prices, func(p model.Price) bool { return p.Rates[model.CacheWrite].Valid })
	if t.Assumptions.Tokenizers {
		m.Tokenizer = thousandths(m.Spec.Tokenizer)
	}
	oneEntry := m.Spec.InBandEffort && t.Assumptions.EffortKeepsCache || m.Efforts == (model.Efforts{})
	for effort := range model.Max + 1 {
		m.Keys[effort] = cache.KeyOf(m.Number, effort)
		if oneEntry {
			m.Keys[effort] = cache.KeyOf(m.Number, model.NoEffort)
		}
	}
	return m
}

func (t *Table) tariff(terms billing.Terms, day model.Date) *billing.Tariff {
	if terms.Spec != nil && day != 0 {
		terms.Price = terms.Spec.PriceOn(day)
	}
	terms.Undated = terms.Undated && (day == 0 || terms.Price != nil)
	return t.tariffs.get(terms, billing.NewTariff)
}

// A memo makes each value once. It forgets them all when it is full, so that traces with
// endless names cannot exhaust memory.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, build func(K) V) V {
	const full = 1 << 16
	v, ok := (*m)[key]
	if !ok {
		if len(*m) == 0 || len(*m) == full {
			*m = memo[K, V]{}
		}
		v = build(key)
		(*m)[key] = v
	}
	return v
}
