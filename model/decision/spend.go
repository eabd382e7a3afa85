package decision

import (
	"cmp"

	"github.com/replay/replay/model"
)

// A Tariff gives rates by model id. A call to a model that it lacks has an UNKNOWN cost.
type Tariff map[string]Rate

// A Rate is what one token costs.
type Rate struct {
	Input  model.USD `json:"input_usd_per_token"`
	Output model.USD `json:"output_usd_per_token"`
	// A call with more than LongAbove input tokens pays Long, and is UNKNOWN without it.
	LongAbove int64 `json:"long_above,omitempty"`
	Long      *Rate `json:"long,omitempty"`
}

// Served gives the id under which a call is priced.
func (c *Call) Served() string { return cmp.Or(c.Model, c.RequestedModel) }

func (t Tariff) cost(call *Call) model.Cost {
	if call.USD != nil {
		return model.Cost{Known: *call.USD}
	}
	input, output := orZero(call.Usage.Input), orZero(call.Usage.Output)
	rate, priced := t[call.Served()]
	if rate.LongAbove > 0 && input > rate.LongAbove {
		rate, priced = orZero(rate.Long), rate.Long != nil
	}
	return model.Cost{
		Known:   rate.Input.Times(input).Add(rate.Output.Times(output)),
		Unknown: !priced || call.Usage.Input == nil || call.Usage.Output == nil,
	}
}

// A Spend is what some calls used. A total is nil if any part of it is missing, and its
// known subtotal stands beside it.
type Spend struct {
	PaidCalls         int64      `json:"paid_calls"`
	InputTokens       *int64     `json:"input_tokens"`
	KnownInputTokens  int64      `json:"known_input_tokens"`
	OutputTokens      *int64     `json:"output_tokens"`
	KnownOutputTokens int64      `json:"known_output_tokens"`
	USD               *model.USD `json:"usd"`
	KnownUSD          model.USD  `json:"known_usd"`
}

// A meter adds up a Spend.
type meter struct {
	calls         int64
	input, output subtotal
	cost          model.Cost
}

type subtotal struct {
	known   int64
	missing bool
}

func (s *subtotal) add(known int64, complete bool) {
	s.known, s.missing = s.known+known, s.missing || !complete
}

func (s subtotal) total() *int64 {
	if s.missing {
		return nil
	}
	return &s.known
}

func (m *meter) add(s Spend) {
	m.calls += s.PaidCalls
	m.input.add(s.KnownInputTokens, s.InputTokens != nil)
	m.output.add(s.KnownOutputTokens, s.OutputTokens != nil)
	m.cost = m.cost.Add(model.Cost{Known: s.KnownUSD, Unknown: s.USD == nil})
}

func (m *meter) spend() Spend {
	return Spend{m.calls, m.input.total(), m.input.known, m.output.total(), m.output.known, m.cost.Exact(), m.cost.Known}
}

func (t Tariff) spend(calls []Call) Spend {
	var m meter
	for i := range calls {
		u, cost := calls[i].Usage, t.cost(&calls[i])
		m.add(Spend{1, u.Input, orZero(u.Input), u.Output, orZero(u.Output), cost.Exact(), cost.Known})
	}
	return m.spend()
}

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
