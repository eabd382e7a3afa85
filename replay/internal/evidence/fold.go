// Package evidence turns a replay into findings. Every job that sets an arm against a baseline does
// so here, which is why no two jobs can disagree.
//
// A job describes its arms in a Plan, and folds the sessions into a State of its own, made of these:
//
//   - A Pair is an arm and a baseline, over the sessions that count for both.
//   - A Table is many arms over the same sessions, from which any Pair can be read.
//   - Groups are sums by the value of a key.
//
// The fold also gives the Evidence, whose Compare turns a Pair into a report's comparison: the
// saving for the same work with its interval and range, the forecast, and the verdict.
//
// Every sum is exact, so states merge in any order. That is all that workers and shards need: a
// shard's part is the state, stored.
package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/thread"
)

// A Plan says what a fold replays.
type Plan struct {
	engine.Options
	Arms []engine.Arm
	// Calibration, if set, replaces the published factors on the calls that it covers.
	Calibration *report.Calibration
	// Ranking is for a job that ranks variants of one policy. It sets aside the curve of a policy that
	// was run live: no variant would share it, so each could look cheaper for that alone.
	Ranking bool
	// Seed is that of the intervals and of the forecast's draws.
	Seed uint64
	// Cluster names a label whose values are resampled, in place of single sessions.
	Cluster string
}

// A State is what a job keeps of the sessions. Each worker has its own. To be sharded, all that
// it adds up must be in exported fields.
type State[S any] interface {
	// Add adds a session, which is valid only until it returns.
	Add(s *Session) error
	// Merge adds a state of other sessions, which is not used again.
	Merge(other S) error
}

// A ThreadState is a State that also looks at single calls.
type ThreadState interface {
	// AddThread is given each thread of a session as it was recorded, before Add is. The session has no
	// outcome yet, and serves only to be counted in Groups.
	AddThread(s *Session, t *thread.Thread) error
}

// A Session is what one session cost under each arm.
type Session struct {
	*engine.Outcome
	// Hash is that of its id, by which jobs hold sessions out.
	Hash uint64

	unit      uint64
	serial    uint64     // is never 0, and is another for each session of a fold
	forecasts []Forecast // by arm
}

// Forecast gives the session's forecast under an arm.
func (s *Session) Forecast(arm int) *Forecast { return &s.forecasts[arm] }

// Evidence is what a fold found, besides the job's own state.
type Evidence struct {
	*engine.Totals
	plan      Plan
	curves    *calibrated
	forecasts *forecaster
	noise     *noise
}

// Fold replays every session under the plan's arms, and adds each to a state.
func Fold[S State[S]](ctx context.Context, source model.Source, plan Plan, newState func() S) (*Evidence, S, error) {
	plan.Options = plan.WithDefaults()
	whole := newState()
	curves, arms, err := calibrate(&plan)
	if err != nil {
		return nil, whole, err
	}
	states, forecasters := []S{whole}, []*forecaster{newForecaster(len(plan.Arms), curves)}
	for len(states) < plan.Workers {
		states, forecasters = append(states, newState()), append(forecasters, newForecaster(len(plan.Arms), curves))
	}
	var serial atomic.Uint64
	inHand := make([]Session, plan.Workers)
	for worker := range inHand {
		inHand[worker].serial = serial.Add(1)
	}
	opts := plan.Options
	if _, ok := any(whole).(ThreadState); ok {
		opts.EachThread = func(worker int, t *thread.Thread) error {
			return any(states[worker]).(ThreadState).AddThread(&inHand[worker], t)
		}
	}
	totals, err := engine.Run(ctx, source, opts, arms, func(worker int, o *engine.Outcome) error {
		s := &inHand[worker]
		s.Outcome = o
		s.Hash = Hash(o.Session.ID)
		s.unit = unitOf(o.Session, plan.Cluster)
		s.forecasts = forecasters[worker].add(o)
		err := states[worker].Add(s)
		*s = Session{serial: serial.Add(1)}
		return err
	})
	for worker := 1; worker < plan.Workers && err == nil; worker++ {
		forecasters[0].merge(forecasters[worker])
		err = whole.Merge(states[worker])
	}
	return &Evidence{totals, plan, curves, forecasters[0], newNoise(plan.Seed)}, whole, err
}

// A part is a fold of some of the sessions, as a shard stores it.
type part struct {
	// Digest is of the arms and the sums, so that only a whole part of the same job is merged.
	Digest string
	Sums   json.RawMessage
}

type partSums[S any] struct {
	Totals    json.RawMessage
	Forecasts *forecaster
	State     S
}

// Store gives a fold of some of the sessions in the form that Join takes.
func Store[S any](e *Evidence, state S) ([]byte, error) {
	totals, err := e.Export()
	if err != nil {
		return nil, err
	}
	sums, err := json.Marshal(partSums[S]{totals, e.forecasts, state})
	if err != nil {
		return nil, err
	}
	return json.Marshal(part{e.digest(sums), sums})
}

// Join gives what Fold would have given on the sessions of all the parts. They must have been
// stored from folds of this plan, by this version of the package.
func Join[S State[S]](ctx context.Context, parts [][]byte, plan Plan, newState func() S) (*Evidence, S, error) {
	e, whole, err := Fold(ctx, model.Sessions{}, plan, newState)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = join(e, whole, parts[i])
	}
	return e, whole, err
}

func join[S State[S]](e *Evidence, whole S, stored []byte) error {
	var p part
	if err := json.Unmarshal(stored, &p); err != nil || p.Digest != e.digest(p.Sums) {
		return errors.New("a shard is damaged, or was made with other options; make it again")
	}
	var sums partSums[S]
	if err := json.Unmarshal(p.Sums, &sums); err != nil {
		return err
	}
	e.forecasts.merge(sums.Forecasts)
	return errors.Join(e.Merge(sums.Totals), whole.Merge(sums.State))
}

func (e *Evidence) digest(sums []byte) string {
	shape := fmt.Appendln(nil, e.plan.By, len(e.curves.curves))
	for i := range e.plan.Arms {
		shape = fmt.Appendln(shape, e.plan.Arms[i].Name, e.plan.Arms[i].Kind)
	}
	return fmt.Sprintf("%x %x", sha256.Sum256(shape), sha256.Sum256(sums))
}

// Provenance records what the findings were made from.
func (e *Evidence) Provenance(policies ...policy.Policy) report.Provenance {
	p := e.Totals.Provenance(policies...)
	p.Seed, p.Cluster = e.plan.Seed, e.plan.Cluster
	if e.plan.Calibration != nil {
		p.CalibrationSHA256 = e.plan.Calibration.SHA256
	}
	return p
}

// Brief gives the figures that every arm has, with its forecast.
func (e *Evidence) Brief(arm int) report.Totals {
	totals := e.Totals.Brief(arm)
	totals.Forecast = e.describe(e.Forecast(arm))
	return totals
}

// Arm gives all the figures of an arm that is not CostOnly, with its forecast.
func (e *Evidence) Arm(arm int) report.Arm {
	a := e.Totals.Arm(arm)
	a.Forecast = e.describe(e.Forecast(arm))
	return a
}

// Forecast gives an arm's forecast over all sessions.
func (e *Evidence) Forecast(arm int) *Forecast {
	return new(e.forecasts.Moves.complete(e.forecasts.Arms[arm], arm))
}

// Filter gives those of a source's sessions that keep accepts.
func Filter(source model.Source, keep func(*model.Session) bool) model.Source {
	return filtered{source, keep}
}

type filtered struct {
	source model.Source
	keep   func(*model.Session) bool
}

func (s filtered) Each(ctx context.Context, workers int, visit func(int, *model.Session) error) error {
	return s.source.Each(ctx, workers, func(worker int, session *model.Session) error {
		if !s.keep(session) {
			return nil
		}
		return visit(worker, session)
	})
}
