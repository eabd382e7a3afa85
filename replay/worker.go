package replay

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/policy"
)

// A worker replays one session at a time. It owns all of its buffers, and once they
// have grown it allocates nothing.
type worker struct {
	*plan
	number    int
	resolvers []*resolver // by world
	sums      *runSums

	outcome   Outcome
	strata    map[Stratum]*Slice
	spare     []*Slice
	uncounted *Slice // takes the charges of calls outside the counted period
	discarded sums   // likewise

	thread     thread
	track      track
	walker     walker
	precedents precedents

	// For the survey of the traces.
	witness                cache.Store // follows the recording's own keys
	compactions, sideCalls int64       // of the session in hand
}

func newWorker(p *plan, number int) *worker {
	w := &worker{plan: p, number: number, sums: newRunSums(len(p.arms)), strata: map[Stratum]*Slice{}}
	tariffs, scales := memo[tariffKey, *tariff]{}, memo[scaleKey, *scale]{}
	for _, world := range p.worlds {
		w.resolvers = append(w.resolvers, &resolver{
			world: world, plan: p, tariffs: tariffs, scales: scales,
			origins: memo[originKey, *origin]{}, ladders: memo[policy.Tiers, *ladder]{},
		})
	}
	w.uncounted = &Slice{Bills: make([]Bill, len(p.arms))}
	w.outcome.Items = make([][]Item, len(p.arms))
	w.walker = walker{worker: w, track: &w.track, custom: map[int]Router{}}
	return w
}

func (w *worker) replay(session *model.Session) (*Outcome, error) {
	w.begin(session)
	for _, r := range w.resolvers {
		for first := 0; first < len(session.Calls); first += len(w.thread.calls) {
			w.thread.load(w, r, first)
			if err := w.replayThread(r); err != nil {
				return nil, err
			}
		}
		for _, slice := range w.outcome.Slices {
			for _, arm := range r.simulated {
				if arm.Brief {
					slice.Bills[arm.index].addBrief(&slice.common)
				} else {
					slice.Bills[arm.index].Add(&slice.common)
				}
			}
			slice.common = Bill{}
		}
	}
	w.surveySession()
	return &w.outcome, nil
}

func (w *worker) begin(session *model.Session) {
	w.spare = append(w.spare, w.outcome.Slices...)
	w.outcome.Session, w.outcome.Began, w.outcome.Slices = session, model.MaxTime, w.outcome.Slices[:0]
	clear(w.strata)
	for _, r := range w.resolvers {
		for _, arm := range r.itemized {
			w.outcome.Items[arm.index] = resize(w.outcome.Items[arm.index], len(session.Calls))
		}
	}
}

// resize gives a buffer the length n, with no promise about its contents.
func resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

func (w *worker) replayThread(r *resolver) error {
	w.billAsRecorded(r)
	surveyed := r.index == 0
	if w.thread.ladder == nil && !surveyed {
		return nil
	}
	w.track.follow(&w.thread, r)
	if w.thread.ladder != nil && len(w.track.steps) > 0 {
		w.track.convert(&w.thread, r)
		w.track.signal(&w.thread, r, w.threadHash())
		w.precedents.reset()
		returnWithin := r.assumptions.ReturnWithin(w.thread.provider.Name)
		for _, arm := range r.simulated {
			serve := (*worker).serveInFull
			if arm.Brief {
				serve = (*worker).serveBrief
			}
			if err := serve(w, arm, returnWithin); err != nil {
				return err
			}
		}
	}
	if surveyed {
		w.surveyThread(r)
	}
	return nil
}

// slice gives the session's slice for a stratum.
func (w *worker) slice(stratum Stratum) *Slice {
	s := w.strata[stratum]
	if s != nil {
		return s
	}
	if n := len(w.spare) - 1; n >= 0 {
		s, w.spare = w.spare[n], w.spare[:n]
		clear(s.Bills)
		*s = Slice{Stratum: stratum, Bills: s.Bills}
	} else {
		s = &Slice{Stratum: stratum, Bills: make([]Bill, len(w.arms))}
	}
	w.strata[stratum], w.outcome.Slices = s, append(w.outcome.Slices, s)
	return s
}

// account gives an arm's account for a slice.
func (w *worker) account(s *Slice, arm int) account {
	if s == w.uncounted {
		return account{&s.Bills[arm], &w.discarded}
	}
	return account{&s.Bills[arm], &w.sums.Arms[arm]}
}

// commonAccount gives the account that all simulated arms of a world share.
func (w *worker) commonAccount(s *Slice, r *resolver) account {
	if s == w.uncounted {
		return account{&s.common, &w.discarded}
	}
	return account{&s.common, &r.common}
}

// threadHash identifies the thread in hand, whatever file it came from.
func (w *worker) threadHash() uint64 {
	return mix(xxhash.Sum64String(w.outcome.Session.ID)) ^ xxhash.Sum64String(w.thread.name)
}

// finish gives the worker's sums, once it has replayed its last session.
func (w *worker) finish() *runSums {
	for _, r := range w.resolvers {
		for _, arm := range r.simulated {
			w.sums.Arms[arm.index].add(&r.common)
		}
	}
	return w.sums
}
