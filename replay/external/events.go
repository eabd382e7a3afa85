package external

import (
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// protocol is the version of the messages. A key may be added to an event without changing it.
const protocol = 1

type hello struct {
	Type     string `json:"type"`
	Protocol int    `json:"protocol"`
}

type begin struct {
	Type          string              `json:"type"`
	Session       string              `json:"session"`
	Thread        string              `json:"thread"`
	Labels        map[string]string   `json:"labels"`
	PricesAt      model.Date          `json:"prices_at"`
	ShortLifetime int64               `json:"short_lifetime_us"`
	LongLifetime  int64               `json:"long_lifetime_us"`
	Ladder        map[model.Tier]rung `json:"ladder"`
}

type rung struct {
	Model        string         `json:"model"`
	Window       *int64         `json:"window"`
	Efforts      []model.Effort `json:"efforts"`
	InBandEffort bool           `json:"in_band_effort"`
	Rates        rates          `json:"rates"`
	LongAbove    *int64         `json:"long_context_above"`
	LongRates    *rates         `json:"long_context_rates"`
	// Bands are all the size bands, for a price that has more than those two.
	Bands []band `json:"bands,omitempty"`
}

type band struct {
	Above int64 `json:"above"`
	Rates rates `json:"rates"`
}

type rates struct {
	Input          decimal.NullDecimal `json:"input"`
	CacheRead      decimal.NullDecimal `json:"cache_read"`
	CacheWrite     decimal.NullDecimal `json:"cache_write"`
	CacheWriteLong decimal.NullDecimal `json:"cache_write_long"`
	Output         decimal.NullDecimal `json:"output"`
}

func newBegin(session, thread string, labels model.Labels, ladder [model.Long]*model.Spec, day model.Date) begin {
	provider := &ladder[model.Strong-model.Fast].Provider
	b := begin{
		Type: "begin", Session: session, Thread: thread, Labels: map[string]string{}, PricesAt: day,
		ShortLifetime: provider.ShortLifetime.Microseconds(), LongLifetime: provider.LongLifetime.Microseconds(), Ladder: map[model.Tier]rung{},
	}
	for _, label := range labels {
		b.Labels[label.Name] = label.Value
	}
	for i, spec := range ladder {
		r := rung{Model: spec.Name, Window: orNull(spec.Window), Efforts: []model.Effort{}, InBandEffort: spec.InBandEffort}
		for e := max(spec.Efforts.Lowest, model.Minimal); e <= spec.Efforts.Highest; e++ {
			r.Efforts = append(r.Efforts, e)
		}
		if price := spec.PriceOn(day); price != nil {
			if r.Rates = newRates(price.Rates); price.LongAbove > 0 {
				r.LongAbove, r.LongRates = &price.LongAbove, new(newRates(price.LongRates))
			}
			if bands := price.Bands(); len(bands) > 2 {
				for _, one := range bands {
					r.Bands = append(r.Bands, band{one.Above, newRates(one.Rates)})
				}
			}
		}
		b.Ladder[model.Fast+model.Tier(i)] = r
	}
	return b
}

func newRates(r model.Rates) rates {
	r = r.Billed()
	return rates{r[model.Uncached], r[model.CacheRead], r[model.CacheWrite], r[model.CacheWriteLong], r[model.Output]}
}

type call struct {
	Type      string  `json:"type"`
	ID        int64   `json:"id"`
	Time      int64   `json:"time_us"`
	Compacted bool    `json:"compacted"`
	Signal    *signal `json:"signal"`
}

type turn struct {
	call
	Prompt       map[model.Tier]model.Count `json:"prompt_tokens"`
	LongLifetime bool                       `json:"long_lifetime"`
	Override     *model.Tier                `json:"override"`
}

type signal struct {
	Tier       *model.Tier `json:"tier"`
	Failed     bool        `json:"failed"`
	Confidence model.Score `json:"confidence"`
	Complexity model.Score `json:"complexity"`
	Reasoning  model.Score `json:"reasoning"`
}

// newQuestion gives a turn or a call.
func newQuestion(id int64, r *gate.Request) any {
	c := call{Type: "call", ID: id, Time: int64(r.Time), Compacted: r.Compacted}
	if s := r.Signal; s != nil {
		c.Signal = &signal{orNull(s.Tier), s.Failed, s.Confidence, s.Complexity, s.Reasoning}
	}
	if !r.NewTurn {
		return c
	}
	c.Type = "turn"
	t := turn{call: c, Prompt: map[model.Tier]model.Count{}, LongLifetime: r.LongLifetime, Override: orNull(r.Override)}
	for tier := model.Fast; tier <= model.Long; tier++ {
		t.Prompt[tier] = r.Prompt[tier]
	}
	return t
}

type response struct {
	Type         string       `json:"type"`
	Time         int64        `json:"time_us"`
	Status       model.Status `json:"status"`
	Read         model.Count  `json:"cache_read_tokens"`
	Cached       model.Count  `json:"cached_tokens"`
	LongLifetime bool         `json:"long_lifetime"`
}

func newResponse(r *gate.Response) response {
	return response{"response", int64(r.Time), r.Status, r.Read, r.Cached, r.LongLifetime}
}

func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}
