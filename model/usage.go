package model

// A Usage is a router's own running sums of the tokens that one session used.
type Usage struct {
	File       string
	StartModel string // the model on which the session began; may be empty
	Entries    []UsageEntry
	// Flaw says why Entries are not the whole session. It is empty if they are.
	Flaw string
}

// A UsageEntry adds up the requests that share a model and a baseline: the model
// that would have served them without the router.
type UsageEntry struct {
	Served, Baseline string // Baseline may be empty
	// FollowsStart is set if the requests could be routed, and came before the user
	// first chose a model.
	FollowsStart bool
	Tokens       Tokens
}
