package merge

import (
	"slices"

	"github.com/replay/replay/traces/internal/totals"
)

// withoutGuesses leaves out the copies of a call that an agent's printed output gave,
// whose output is a share of a sum or which name no model, if another copy is whole.
func withoutGuesses(copies []*row) []*row {
	guessed := func(r *row) bool { return r.Model == "" || r.Labels.Get(totals.InferredLabel) != "" }
	measured := func(r *row) bool { return r.Output.Known() && !r.OutputPartial && !guessed(r) }
	if len(copies) == 1 || !slices.ContainsFunc(copies, guessed) || !slices.ContainsFunc(copies, measured) {
		return copies
	}
	return slices.DeleteFunc(slices.Clone(copies), guessed)
}
