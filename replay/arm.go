package replay

import (
	"fmt"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

// A Kind says how an arm chooses the model of each call.
type Kind uint8

// The kinds of arm.
const (
	Gate          Kind = iota // the policy's gate
	Recorded                  // as served, at each day's prices
	Repriced                  // as served, at the prices that the other arms pay
	FixedStrong               // one tier at the base effort, without Jev
	FixedBalanced             // likewise
	FixedCheap                // likewise, on the fast tier
	EffortOnly                // the strong tier, with Jev choosing each turn's effort
	PerCall                   // Jev's tier on every call but retries
	Hindsight                 // the cheapest tiers that are never below a turn's signal
	Custom                    // the choice of Arm.Router
	Assigned                  // the models that Arm.Assign names, at the recorded effort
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

	// Brief gives up all figures but those of report.Totals and a Bill's first four,
	// for speed. The gate is then asked only about calls that can change its mind.
	Brief bool
	// Range asks for Bill.Range, of an arm that is not Brief.
	Range bool
	// Itemize asks for an Item for each call.
	Itemize bool

	// Router makes one worker's router, for a Custom arm.
	Router func(worker int) (Router, error)
	// Assign names the model of session.Calls[call], for an Assigned arm, which
	// routes subagents too. It is called from several goroutines. A thread that is
	// assigned an unlisted model, or more than four, is UNKNOWN.
	Assign func(session *model.Session, call int) string
}

// A Router is a caller's own gate. It is told all that the built-in one is, for one
// thread at a time.
type Router interface {
	// Begin starts a thread, on these models.
	Begin(session, thread string, ladder [model.Long]*model.Spec, day model.Date) error
	// Route is asked about every step and retry. A new turn's request holds its
	// signal, if it has one, whether or not the router would have asked for it.
	Route(r *gate.Request) (Answer, error)
	Observe(r *gate.Response) error
}

// An Answer is a Router's decision.
type Answer struct {
	Tier   model.Tier
	Effort model.Effort // served at the nearest level that the model has
	// These two count only on a new turn.
	Reason   string
	AskedJev bool
}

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
