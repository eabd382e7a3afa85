package compare

import (
	"context"
	"encoding/json"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay"
)

// resumeAfter is the pause from which a turn resumes its thread.
const resumeAfter = 5 * time.Minute

// A restart gives the state with which a router comes back.
type restart func(gate.State) (gate.State, error)

func throughJSON(saved gate.State) (loaded gate.State, err error) {
	data, err := json.Marshal(saved)
	if err == nil {
		err = json.Unmarshal(data, &loaded)
	}
	return loaded, err
}

func forgetting(gate.State) (gate.State, error) { return gate.State{}, nil }

// persistence is H5: the gate must decide alike if it is restarted before every turn.
func persistence(ctx context.Context, source model.Source, opts hypothesisRun) (*finding, error) {
	return survives(ctx, source, opts, throughJSON)
}

// survives compares the gate with one that restarts. A third that forgets everything is
// the control: where it too decides alike, the traces test nothing.
func survives(ctx context.Context, source model.Source, opts hypothesisRun, reload restart) (*finding, error) {
	arms := []replay.Arm{itemized(replay.Gate.Under(opts.Policy)), restarting(opts, reload), restarting(opts, forgetting)}
	var calls, resumes, compactions, changed, forgotten int64
	totals, err := pass(ctx, source, opts, arms, func(o *replay.Outcome) {
		for i := range o.Items[0] {
			kept := &o.Items[0][i]
			if !routed(kept) {
				continue
			}
			calls++
			if i > 0 && kept.NewTurn && o.Items[0][i-1].Thread == kept.Thread &&
				kept.Time.Sub(o.Items[0][i-1].Time) >= resumeAfter {
				resumes++
			}
			if o.Session.Calls[i].Compacted {
				compactions++
			}
			if !alike(kept, &o.Items[1][i]) {
				changed++
			}
			if !alike(kept, &o.Items[2][i]) {
				forgotten++
			}
		}
	})
	if err != nil {
		return nil, err
	}
	stale := totals.Arm(1).MustBeZero.StaleEffort

	f := &finding{verdict: supported}
	f.count("routed_calls", calls)
	f.count("resumes", resumes)
	f.count("compactions", compactions)
	f.count("changed_by_reloading", changed)
	f.count("changed_by_forgetting", forgotten)
	f.count("stale_efforts", stale)
	f.say("Saving and reloading the state before every turn changes the decision on %d of %d calls; "+
		"losing it would change %d.", changed, calls, forgotten)
	f.say("Resumes: %d. Compactions: %d, with a stale effort after %d.", resumes, compactions, stale)
	switch {
	case changed+stale > 0:
		f.verdict = refuted
	case min(resumes, compactions, forgotten) == 0:
		f.verdict = needsLiveRuns
		f.say("A verdict needs a resume, a compaction and a decision that depends on the state.")
	}
	return f, nil
}

func alike(a, b *replay.Item) bool {
	return a.Tier == b.Tier && a.Effort == b.Effort && a.Reason == b.Reason
}

func restarting(opts hypothesisRun, reload restart) replay.Arm {
	arm := itemized(replay.Custom.Under(opts.Policy))
	arm.Router = func(int) (replay.Router, error) {
		return &restartingRouter{rules: opts.Policy.Rules, daily: opts.RecordedPrices, reload: reload}, nil
	}
	return arm
}

// A restartingRouter is the policy's gate, restarted before every turn.
type restartingRouter struct {
	rules  gate.Rules
	daily  bool // each call is judged at its own day's prices
	reload restart

	ladder [model.Long]*model.Spec
	day    model.Date
	gate   *gate.Gate
	state  gate.State
}

func (r *restartingRouter) Begin(_, _ string, ladder [model.Long]*model.Spec, day model.Date) error {
	r.state = gate.State{}
	r.price(ladder, day)
	return nil
}

func (r *restartingRouter) price(ladder [model.Long]*model.Spec, day model.Date) {
	if ladder != r.ladder || day != r.day {
		r.ladder, r.day = ladder, day
		r.gate = gate.New(r.rules, gate.NewLadder(day, ladder[0], ladder[1], ladder[2], ladder[3]))
	}
}

func (r *restartingRouter) Route(request *gate.Request) (_ replay.Answer, err error) {
	if r.daily {
		r.price(r.ladder, request.Time.Date())
	}
	if request.NewTurn {
		if r.state, err = r.reload(r.state); err != nil {
			return replay.Answer{}, err
		}
	}
	d := r.gate.Route(&r.state, request)
	return replay.Answer{Tier: d.Tier, Effort: d.Effort, Reason: d.Reason.String(), AskedJev: d.AskedJev}, nil
}

func (r *restartingRouter) Observe(response *gate.Response) error {
	r.gate.Observe(&r.state, response)
	return nil
}
