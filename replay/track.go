package replay

import (
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/policy"
)

// A track is a thread's steps and retries, with everything worked out that does not
// depend on the arm.
type track struct {
	steps []step
	turns []turn
	tails []tail
	// prompts holds each step's prompt in each view, reading what was recorded.
	prompts [maxViews][]model.Tokens
	// prefix is the thread's shared prefix, as recorded and then in each view.
	recordedPrefix int64
	prefix         [maxViews]int64
}

// A step is one call that an arm may route.
type step struct {
	*call
	cache     cache.Call // if the call is sized
	turn      int32
	tail      int32 // of the steps that ride along with this one; -1 if there are none
	compacted bool  // since the step before
	bands     uint8 // a bit for each tier on which the prompt is above the threshold
}

// A tail is the steps after some step that every pinned arm serves just as it serves
// that one: on the same model and rates, reading what was recorded. They are added up
// once for each view and effort, not once for each arm.
type tail struct {
	calls    int
	recorded model.Tokens
	views    [maxViews]struct {
		prompt model.Tokens
		output [model.Max + 1]int64
	}
}

// follow lays out the thread's steps, and what the recording shows of its cache.
func (t *track) follow(th *thread, r *resolver) {
	t.steps = resize(t.steps, len(th.calls))
	var recording cache.Recording
	if th.provider != nil {
		recording = cache.Recording{Short: th.provider.ShortLifetime, Long: th.provider.LongLifetime}
		recording.Imposed = [...]time.Duration{policy.LifetimeShort: recording.Short, policy.LifetimeLong: recording.Long}[r.assumptions.Lifetime]
	}
	// A compaction reaches the gate at the next step, and the cache at the next sized one.
	var toGate, toCache, begun bool
	n, turn := 0, int32(-1)
	for i := range th.calls {
		c := &th.calls[i]
		toGate, toCache = toGate || c.Compacted, toCache || c.Compacted
		if !c.routable {
			continue
		}
		if c.newTurn {
			turn++
		}
		s := &t.steps[n]
		s.call, s.turn, s.tail, s.compacted, toGate = c, turn, -1, toGate, false
		n++
		if !c.sized {
			continue
		}
		if !begun {
			t.recordedPrefix, begun = min(c.tokens[model.CacheRead], r.assumptions.SharedPrefixCap), true
		}
		recording.Next(&cache.Usage{
			Time: c.Time, Key: c.origin.key, Tokens: &c.tokens,
			WritesUnseen: !c.origin.billsWrite || !c.CacheWrite.Known(), Compacted: toCache,
		}, &s.cache)
		toCache = false
	}
	t.steps, t.turns = t.steps[:n], t.turns[:0]
}

// convert puts every step into the tokens of the thread's ladder, and gathers the tails.
func (t *track) convert(th *thread, r *resolver) {
	l := th.ladder
	views := len(l.tokenizers)
	for view := range views {
		t.prompts[view] = resize(t.prompts[view], len(t.steps))
	}
	t.tails = t.tails[:0]
	var head *step
	begun := false
	for i := range t.steps {
		s := &t.steps[i]
		o := s.origin
		if o.ladder != l {
			r.move(o, l)
		}
		var sizes [maxViews]int64
		for view := range views {
			prompt := &t.prompts[view][i]
			if s.sized {
				o.scales[view].prompt(&s.tokens, prompt)
				s.cache.Shape(prompt)
			} else {
				*prompt = s.tokens
				prompt[model.Output] = 0
			}
			sizes[view] = prompt.Prompt()
			if s.sized && !begun {
				t.prefix[view] = o.scales[view][model.NoEffort].of(t.recordedPrefix)
			}
		}
		begun = begun || s.sized
		s.bands = 0
		for tier := model.Fast; tier <= model.Long; tier++ {
			s.bands |= uint8(o.offer.tariffs[tier].band(sizes[l.rungs[tier].view])) << tier
		}

		if head != nil && s.ridesWith(head) {
			t.addToTail(head, i, views)
		} else if head = nil; s.sized && s.Status == model.OK && o.offer.complete {
			head = s
		}
	}
}

// ridesWith reports whether s can be in the tail of head.
func (s *step) ridesWith(head *step) bool {
	return !s.newTurn && !s.compacted && s.Kind == model.Step && s.Status == model.OK && s.sized && s.cache.Steady() &&
		s.origin == head.origin && s.slice == head.slice && s.bands == head.bands
}

func (t *track) addToTail(head *step, i, views int) {
	if head.tail < 0 {
		head.tail, t.tails = int32(len(t.tails)), append(t.tails, tail{})
	}
	s, tail := &t.steps[i], &t.tails[head.tail]
	tail.calls++
	tail.recorded.Add(&s.tokens)
	for view := range views {
		sum, scale := &tail.views[view], s.origin.scales[view]
		sum.prompt.Add(&t.prompts[view][i])
		for effort := range scale {
			sum.output[effort] += scale[effort].of(s.tokens[model.Output])
		}
	}
}

// output gives a step's output in a view, at an effort. A call of unknown size keeps its
// recorded count.
func (s *step) output(view int, effort model.Effort) int64 {
	if !s.sized {
		return s.tokens[model.Output]
	}
	return s.origin.scales[view][effort].of(s.tokens[model.Output])
}

func (s *step) band(tier model.Tier) int { return int(s.bands >> tier & 1) }
