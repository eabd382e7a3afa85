// Package replay is the front door of the engine, which serves recorded sessions again under
// other policies and prices, and says what each would have cost.
//
// An arm is one way of serving the calls: as recorded, on a fixed tier, or through a policy.
// A thread is one conversation with a model, and is routed if a gate may move its calls among
// the models of a ladder. A Bill is what one arm pays for some calls.
//
// A replay holds the work fixed: the same calls, at the same times, with the same
// history. It estimates cost, and says nothing of quality.
//
// Run is the one entry point. The packages below this one are jobs on top of it.
package replay

import (
	"context"
	"errors"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// These say what to replay.
type (
	// Options hold for all arms of a run. The zero value is ready to use.
	Options = engine.Options
	// An Input is what a report says of the files that were read.
	Input = engine.Input
	// An Arm is one way of serving the recorded calls. Kind.Under makes the usual ones.
	Arm = engine.Arm
	// A Kind says how an arm chooses the model of each call.
	Kind = engine.Kind
)

// The kinds of arm.
const (
	Gate          = engine.Gate          // the policy's gate, levers and rules
	Recorded      = engine.Recorded      // as served, at each day's prices
	Repriced      = engine.Repriced      // as served, at the prices that the other arms pay
	FixedStrong   = engine.FixedStrong   // one tier at the base effort, without Jev
	FixedBalanced = engine.FixedBalanced // likewise
	FixedCheap    = engine.FixedCheap    // likewise, on the fast tier
	EffortOnly    = engine.EffortOnly    // the strong tier, with Jev choosing each turn's effort
	PerCall       = engine.PerCall       // Jev's tier on every call but retries
	Hindsight     = engine.Hindsight     // the cheapest tiers that are never below a turn's signal
	Custom        = engine.Custom        // the choice of Arm.Router
	Assigned      = engine.Assigned      // the models that Arm.Assign names, at the recorded effort
)

// These let a caller replay a gate of their own.
type (
	// A Router is a caller's own gate. It is told all that the built-in one is, for one thread at a time.
	Router = strategy.Router
	// A LabelledRouter is a Router that also wants each thread's labels, and each call's signal.
	LabelledRouter = strategy.LabelledRouter
	// An Answer is a Router's decision.
	Answer = strategy.Answer
)

// These are the results.
type (
	// Totals are a run's results over all sessions.
	Totals = engine.Totals
	// An Outcome is what one session cost under each arm.
	Outcome = engine.Outcome
	// A Bill is what one arm pays for some calls.
	Bill = tally.Bill
	// An Item is how one arm served one call.
	Item = engine.Item
)

// ErrNoCalls is a job's answer when there is nothing to report on.
var ErrNoCalls = errors.New("no call lies in the period that is counted")

// Run replays every session under every arm, in one pass, and adds up the results.
// Figures that describe the traces are those of the first arm's policy.
//
// If visit is not nil it is given each session's outcome, which is valid until it
// returns. Calls with the same worker number, which is below Options.Workers, never
// overlap. A session with no counted call has no outcome.
func Run(
	ctx context.Context, source model.Source, opts Options, arms []Arm, visit func(worker int, o *Outcome) error,
) (*Totals, error) {
	return engine.Run(ctx, source, opts, arms, visit)
}

// Dimensions lists what Options.By takes besides a label: day, week (an ISO one, such as
// 2026-W07), month, model, provider, session and thread. A call's model is the recorded one.
func Dimensions() []string { return thread.Dimensions() }
