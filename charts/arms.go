package charts

import (
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// builtinArms are the arms that are not policies. Each has the same colour in every report.
var builtinArms = map[string]struct {
	about string
	color plot.Color
}{
	report.Recorded:      {"as served and billed", "#64748b"},
	report.Repriced:      {"as served, at these prices", "#a3adbd"},
	report.FixedStrong:   {"always the strong model", "#7c3aed"},
	report.FixedBalanced: {"always the balanced model", "#f59e0b"},
	report.FixedCheap:    {"always the fast model", "#c9bd7a"},
	report.EffortOnly:    {"strong, with effort routed", "#c4a7f5"},
	report.PerCall:       {"rerouted on every call", "#f4a3b4"},
	report.Hindsight:     {"best tiers, in hindsight", "#111827"},
	report.External:      {"your own gate", "#0d9488"},
}

// A policyList names and colours the arms of a record, given its policies.
type policyList []report.Policy

func (c policyList) index(arm string) int {
	return slices.IndexFunc(c, func(p report.Policy) bool { return p.Name == arm })
}

// name stars a policy that a flag changed.
func (c policyList) name(arm string) string {
	i := c.index(arm)
	return arm + show.If(i >= 0 && len(c[i].Changed) > 0, "*")
}

func (c policyList) color(arm string) plot.Color {
	if builtin, ok := builtinArms[arm]; ok {
		return builtin.color
	}
	return plot.Nth(max(0, c.index(arm)))
}

// row adds a row for an arm to a table, under the arm's name and colour. The title is the first column's.
func (c policyList) row(t *doc.Table, title, arm string, cells ...doc.Cell) *doc.Row {
	row := t.Add(append([]doc.Cell{doc.Text(title, c.name(arm))}, cells...)...)
	row.Color, row.Strong = c.color(arm), c.index(arm) == 0
	return row
}
