package report

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// An Explanation is a turn-by-turn account of one session.
type Explanation struct {
	Header
	Session string `json:"session"`
	// Arms are the policies, then fixed-strong and recorded, with their costs for the session.
	Arms  []ArmCost `json:"arms"`
	Turns []Turn    `json:"turns"`
	// UnroutedCalls are in the arms' costs and in no turn.
	UnroutedCalls int64      `json:"unrouted_calls"`
	Notes         []Note     `json:"notes"`
	Provenance    Provenance `json:"provenance"`
}

func (*Explanation) kind() string { return "explain" }

// A Turn is a turn that some arm routes or changes.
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
	Arms      []ArmTurn     `json:"arms"` // those that route or change it, and those that keep to the recording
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
	// Pings and Summaries are the requests that levers added, and are part of the turn's cost.
	// A ping belongs to the turn that it follows.
	Pings     ExtraRequests `json:"pings,omitzero"`
	Summaries ExtraRequests `json:"summaries,omitzero"`
}

// ExtraRequests are requests of one kind that the recording does not have.
type ExtraRequests struct {
	Requests int64     `json:"requests"`
	KnownUSD model.USD `json:"known_usd"`
}
