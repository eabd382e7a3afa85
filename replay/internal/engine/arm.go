package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/strategy"
)

// A Kind says how an arm chooses the model of each call.
type Kind uint8

// The kinds of arm, which package replay describes.
const (
	Gate Kind = iota
	Recorded
	Repriced
	FixedStrong
	FixedBalanced
	FixedCheap
	EffortOnly
	PerCall
	Hindsight
	Custom
	Assigned
)

var kindNames = map[Kind]string{
	Recorded: report.Recorded, Repriced: report.Repriced,
	FixedStrong: report.FixedStrong, FixedBalanced: report.FixedBalanced, FixedCheap: report.FixedCheap,
	EffortOnly: report.EffortOnly, PerCall: report.PerCall, Hindsight: report.Hindsight, Custom: report.External,
}

// Under gives the arm of this kind that takes its keys from p, under its usual name.
func (k Kind) Under(p policy.Policy) Arm {
	if k == Gate {
		return Arm{Name: p.Name, Kind: k, Policy: p}
	}
	return Arm{Name: kindNames[k], Kind: k, Policy: p}
}

// An Arm is one way of serving the recorded calls.
type Arm struct {
	Name   string
	Kind   Kind
	Policy policy.Policy

	// Book and Assumptions, where set, stand in for those of the run's options.
	Book        *pricebook.Book
	Assumptions *policy.Assumptions

	// CostOnly gives up a Bill's Detail and all figures but those of report.Totals, for speed.
	// Such gates are served only once where they decide alike.
	CostOnly bool
	// Range asks for Bill.Range, of an arm that is not CostOnly.
	Range bool
	// RangeOnly gives up all other figures of an arm with Range, so that many gates can share their passes.
	RangeOnly bool
	// Itemize asks for an Item for each call.
	Itemize bool

	// Router makes one worker's router, for a Custom arm.
	Router func(worker int) (strategy.Router, error)
	// Assign names the model of session.Calls[call], for an Assigned arm, which
	// routes subagents too. It is called from several goroutines. A thread that is
	// assigned an unlisted model is UNKNOWN.
	Assign func(session *model.Session, call int) string

	// plain keeps the arm off the fast path, and rows sends its rows to Options.Rows.
	plain, rows bool
}

func (a *Arm) simulated() bool { return a.Kind != Recorded && a.Kind != Repriced }

// followsPolicy reports whether the arm is a policy's own, and so has its levers and rules.
func (a *Arm) followsPolicy() bool { return a.Kind == Gate || a.Kind == Custom }

func (a *Arm) hasRules() bool { return a.followsPolicy() && len(a.Policy.UserRules()) > 0 }

// Distinct gives the policies of a run, renamed with a number where one would share its
// name with another arm. None gives the default policy.
func Distinct(policies []policy.Policy) ([]policy.Policy, error) {
	if len(policies) == 0 {
		p, err := policy.Builtin(policy.Default)
		return []policy.Policy{p}, err
	}
	policies = slices.Clone(policies)
	taken := slices.Collect(maps.Values(kindNames))
	for i := range policies {
		name := policies[i].Name
		for n := 2; slices.Contains(taken, policies[i].Name); n++ {
			policies[i].Name = fmt.Sprintf("%s#%d", name, n)
		}
		taken = append(taken, policies[i].Name)
	}
	return policies, nil
}

// KeepPlain keeps an arm off the fast path, so that the plain loop serves its every call.
func KeepPlain(a *Arm) { a.plain = true }
