package gate

import "github.com/replay/replay/model"

// A State is all that the gate remembers of one thread. The zero value is a new
// thread. It holds no text, and survives being saved as JSON.
type State struct {
	Tier   model.Tier   `json:"tier"`
	Effort model.Effort `json:"effort"`

	Turns       int64 `json:"turns"`
	Switches    int64 `json:"switches"`
	SinceSwitch int64 `json:"since_switch"`

	DecidedAt   model.Time `json:"decided_at,omitzero"`
	FailedAt    model.Time `json:"failed_at,omitzero"`
	RespondedAt model.Time `json:"responded_at,omitzero"`
	ReadNothing bool       `json:"read_nothing"` // of the response at RespondedAt

	// Compacted is kept for Rules.StayCompacted alone, and is set from the first compaction on.
	Compacted bool `json:"compacted,omitzero"`

	// Caches are kept for DowngradeForecast alone, from the fast tier up.
	Caches [model.Long]Cache `json:"caches,omitzero"`
}

// A Cache is what the gate last saw a tier's prompt cache hold.
type Cache struct {
	Tokens     int64      `json:"tokens"`
	Expires    model.Time `json:"expires,omitzero"`
	CallsSince int64      `json:"calls_since"` // on other tiers
}
