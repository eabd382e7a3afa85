package replay

import (
	"math"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
)

// A track is a thread's steps and retries, with everything worked out that does not
// depend on the arm.
//
// Most steps are served just as the one before, by any arm that holds its pin: on the same
// model and rates, reading what was recorded. Such steps form a leg. The track keeps running
// totals, so that an arm pays for any part of a leg with one subtraction.
type track struct {
	steps  []step
	turns  []turn
	inTurn gate.Request // see request

	recorded runningTokens
	// converted reads what was recorded, and emits what was at whatever effort.
	converted [maxViews]runningTokens
	// outputs are running totals by view and effort, made when an arm first needs them.
	outputs [maxViews][model.Max + 1][]int64

	// prefix is the thread's shared prefix, as recorded and then in each view.
	recordedPrefix int64
	prefix         [maxViews]int64
}

// runningTokens holds at each index the tokens of all steps before that one.
type runningTokens []model.Tokens

func (r *runningTokens) reset(steps int) {
	*r = resize(*r, steps+1)
	(*r)[0] = model.Tokens{}
}

func (r runningTokens) set(i int, t *model.Tokens) {
	sum, before := &r[i+1], &r[i]
	sum[0], sum[1], sum[2], sum[3], sum[4] = before[0]+t[0], before[1]+t[1], before[2]+t[2], before[3]+t[3], before[4]+t[4]
}

// between gives in t the tokens of the steps from at up to end.
func (r runningTokens) between(at, end int, t *model.Tokens) {
	a, b := &r[at], &r[end]
	t[0], t[1], t[2], t[3], t[4] = b[0]-a[0], b[1]-a[1], b[2]-a[2], b[3]-a[3], b[4]-a[4]
}

func (r runningTokens) prompt(i int) int64 { return r[i+1].Prompt() - r[i].Prompt() }

// A step is one call that an arm may route.
type step struct {
	*call
	cache     cache.Call // if the call is sized
	turn      int32
	legEnd    int32 // the index after the last step of its leg
	compacted bool  // since the step before
	bands     uint8 // a bit for each tier on which the prompt is above the threshold
}

func (s *step) band(tier model.Tier) int { return int(s.bands >> tier & 1) }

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
		s.call, s.turn, s.compacted, toGate = c, turn, toGate, false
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

// convert puts every step into the tokens of the thread's ladder, and finds the legs.
func (t *track) convert(th *thread, r *resolver) {
	l := th.ladder
	t.recorded.reset(len(t.steps))
	for i := range t.steps {
		s := &t.steps[i]
		if s.origin.ladder != l {
			r.move(s.origin, l)
		}
		t.recorded.set(i, &s.tokens)
	}
	for view := range l.tokenizers {
		t.convertTo(view)
	}
	for at := 0; at < len(t.steps); {
		at = t.layLeg(l, at)
	}
}

func (t *track) convertTo(view int) {
	for effort := range t.outputs[view] {
		t.outputs[view][effort] = t.outputs[view][effort][:0]
	}
	t.converted[view].reset(len(t.steps))
	converted, begun := t.converted[view], false
	var tokens model.Tokens
	for i := range t.steps {
		s := &t.steps[i]
		// A call of unknown size keeps its recorded counts.
		if !s.sized {
			converted.set(i, &s.tokens)
			continue
		}
		scale := s.origin.scales[view]
		scale.convert(&s.tokens, &tokens)
		s.cache.Shape(&tokens)
		converted.set(i, &tokens)
		if !begun {
			t.prefix[view], begun = scale[model.NoEffort].of(t.recordedPrefix), true
		}
	}
}

// layLeg marks the leg that begins at a step, and gives its end.
func (t *track) layLeg(l *ladder, at int) (end int) {
	head := &t.steps[at]
	offer := head.origin.offer
	end = at + 1
	if head.sized && head.Status == model.OK && offer.complete {
		for end < len(t.steps) && t.steps[end].continues(head) {
			end++
		}
	}
	// The leg ends where a prompt crosses a long-context threshold or a window.
	var bands uint8
	var zones [maxViews]zone
	for view := range l.tokenizers {
		zones[view] = zone{size: t.converted[view].prompt(at), above: -1, upTo: math.MaxInt64}
	}
	for tier := model.Fast; tier <= model.Long; tier++ {
		z, tariff := &zones[l.rungs[tier].view], offer.tariffs[tier]
		bands |= uint8(tariff.band(z.size)) << tier
		z.bound(tariff.longAbove)
		z.bound(l.specs[tier-1].Window)
	}
	for view := range l.tokenizers {
		for i := at + 1; i < end; i++ {
			if size := t.converted[view].prompt(i); size <= zones[view].above || size > zones[view].upTo {
				end = i
			}
		}
	}
	for i := at; i < end; i++ {
		t.steps[i].legEnd, t.steps[i].bands = int32(end), bands
	}
	return end
}

// continues reports whether, its size aside, s belongs to the leg of head.
func (s *step) continues(head *step) bool {
	return !s.newTurn && !s.compacted && s.Kind == model.Step && s.Status == model.OK && s.sized && s.cache.Steady() &&
		s.origin == head.origin && s.slice == head.slice
}

// A zone is the sizes of prompt that lie on the same side of some limits as one size does.
type zone struct{ size, above, upTo int64 }

func (z *zone) bound(limit int64) {
	if z.size > limit {
		z.above = max(z.above, limit)
	} else {
		z.upTo = min(z.upTo, limit)
	}
}

// output gives what the steps from at up to end emit in a view, at an effort.
func (t *track) output(view int, effort model.Effort, at, end int) int64 {
	if len(t.outputs[view][effort]) == 0 {
		t.addUpOutput(view, effort)
	}
	running := t.outputs[view][effort]
	return running[end] - running[at]
}

func (t *track) addUpOutput(view int, effort model.Effort) {
	running := resize(t.outputs[view][effort], len(t.steps)+1)
	var sum int64
	for i := range t.steps {
		s := &t.steps[i]
		running[i] = sum
		if n := s.tokens[model.Output]; s.sized {
			sum += s.origin.scales[view][effort].of(n)
		} else {
			sum += n
		}
	}
	running[len(t.steps)], t.outputs[view][effort] = sum, running
}
