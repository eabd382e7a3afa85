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
}

type rates struct {
	Input          decimal.NullDecimal `json:"input"`
	CacheRead      decimal.NullDecimal `json:"cache_read"`
	CacheWrite     decimal.NullDecimal `json:"cache_write"`
	CacheWriteLong decimal.NullDecimal `json:"cache_write_long"`
	Output         decimal.NullDecimal `json:"output"`
}

func newBegin(session, thread string, ladder [model.Long]*model.Spec, day model.Date) begin {
	provider := &ladder[model.Strong-model.Fast].Provider
	b := begin{"begin", session, thread, day, provider.ShortLifetime.Microseconds(), provider.LongLifetime.Microseconds(), map[model.Tier]rung{}}
	for i, spec := range ladder {
		r := rung{Model: spec.Name, Window: orNull(spec.Window), Efforts: []model.Effort{}, InBandEffort: spec.InBandEffort}
		for e := max(spec.Efforts.Lowest, model.Minimal); e <= spec.Efforts.Highest; e++ {
			r.Efforts = append(r.Efforts, e)
		}
		if price := spec.PriceOn(day); price != nil {
			if r.Rates = newRates(price.Rates); price.LongAbove > 0 {
				r.LongAbove, r.LongRates = &price.LongAbove, new(newRates(price.LongRates))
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
	Type      string `json:"type"`
	ID        int64  `json:"id"`
	Time      int64  `json:"time_us"`
	Compacted bool   `json:"compacted"`
}

type turn struct {
	call
	Prompt       map[model.Tier]model.Count `json:"prompt_tokens"`
	LongLifetime bool                       `json:"long_lifetime"`
	Override     *model.Tier                `json:"override"`
	Signal       *signal                    `json:"signal"`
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
	if !r.NewTurn {
		return call{"call", id, int64(r.Time), r.Compacted}
	}
	t := turn{call: call{"turn", id, int64(r.Time), r.Compacted}, Prompt: map[model.Tier]model.Count{}, LongLifetime: r.LongLifetime, Override: orNull(r.Override)}
	for tier := model.Fast; tier <= model.Long; tier++ {
		t.Prompt[tier] = r.Prompt[tier]
	}
	if s := r.Signal; s != nil {
		t.Signal = &signal{orNull(s.Tier), s.Failed, s.Confidence, s.Complexity, s.Reasoning}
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
