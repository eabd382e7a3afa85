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
