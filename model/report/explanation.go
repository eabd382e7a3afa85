package report

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// An Explanation is a turn-by-turn account of one session.
type Explanation struct {
	Header
	Session string `json:"session"`
	// Arms are the policies, then fixed-strong, with their costs for the session.
	Arms  []ArmCost `json:"arms"`
	Turns []Turn    `json:"turns"`
	// UnroutedCalls are in the arms' costs and in no turn.
	UnroutedCalls int64      `json:"unrouted_calls"`
	Notes         []Note     `json:"notes"`
	Provenance    Provenance `json:"provenance"`
}

func (*Explanation) kind() string { return "explain" }

// A Turn is one routed turn.
type Turn struct {
	Thread    string        `json:"thread"`
	Turn      string        `json:"turn"`
	Time      model.Time    `json:"time"`
	Calls     int64         `json:"calls"`
	Context   model.Count   `json:"context"` // the first prompt, as recorded
	Compacted bool          `json:"compacted"`
	Override  model.Tier    `json:"override"`
	Signal    *model.Signal `json:"signal"`
	Estimated bool          `json:"estimated"`
	Arms      []ArmTurn     `json:"arms"` // those that route this thread
}

// An ArmTurn is how one arm served a turn.
type ArmTurn struct {
	ArmCost
	Tier    model.Tier    `json:"tier"`
	Model   string        `json:"model"`
	Effort  model.Effort  `json:"effort"`
	Reason  string        `json:"reason"`
	Working *gate.Working `json:"working,omitempty"`
	// Cache says where the first call's read came from: recorded, returned (to a
	// warm entry), shared-prefix, or untouched. Read and Written are its tokens.
	Cache   string      `json:"cache"`
	Read    model.Count `json:"cache_read_tokens"`
	Written model.Count `json:"cache_write_tokens"`
}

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
	RepaidOnCall *int64       `json:"repaid_on_call"`
	Horizon      int64        `json:"horizon"`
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
