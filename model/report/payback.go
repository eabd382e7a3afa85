package report

import "github.com/replay/replay/model"

// A Payback says when a switch from one model to another repays the cache that
// it throws away.
type Payback struct {
	Header
	From         string     `json:"from"`
	To           string     `json:"to"`
	PricesAt     model.Date `json:"prices_at"`
	Context      int64      `json:"context"`
	Growth       int64      `json:"growth_per_call"`
	Output       int64      `json:"output_per_call"`
	SharedPrefix int64      `json:"shared_prefix"`
	LongLifetime bool       `json:"long_lifetime"`
	// RepaidOnCall is null if none of the first Horizon calls repays the switch.
	// The horizon is 1,000 calls, or fewer if the prompt outgrows a window.
	RepaidOnCall *int64 `json:"repaid_on_call"`
	Horizon      int64  `json:"horizon"`
	// DearerFromCall is the first call by which a switch that was repaid has cost more than
	// staying after all. The rows then hold both sides of every such turn.
	DearerFromCall *int64 `json:"dearer_again_from_call,omitempty"`
	// HourlyPrices is set if either price changes with the hour. The standard rates are paid.
	HourlyPrices bool         `json:"hourly_prices,omitempty"`
	Rows         []PaybackRow `json:"rows"`
}

func (*Payback) kind() string { return "breakeven" }

// A PaybackRow is the cost of so many further calls.
type PaybackRow struct {
	Calls      int64     `json:"calls"`
	Stay       model.USD `json:"stay_usd"`
	SameTokens model.USD `json:"same_tokens_usd"` // at the other model's rates, with no rebuild
	Switch     model.USD `json:"switch_usd"`
}
