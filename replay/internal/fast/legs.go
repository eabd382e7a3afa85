package fast

import (
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// legs holds a routed thread's steps in the form that lets any part of a leg be added up at once.
type legs struct {
	ends []int32 // by step, the index after the last step of its leg
	// These hold at each index the total of all steps before that one.
	recorded runningTokens
	partial  []thread.Partial

	// There is a conversion for each distinct tokenizer on the ladder.
	conversions []conversion
}

// endInTurn gives the index after the last step that shares both its leg and its turn with a step.
// It is not kept, since estimated turns may be laid out again.
func (l *legs) endInTurn(t *thread.Thread, step int) int {
	return min(int(l.ends[step]), t.Turns[t.Steps[step].TurnIndex].End)
}

// A conversion is the thread's steps as one tokenizer counts them, reading what was recorded.
type conversion struct {
	steps     []*thread.Call
	tier      model.Tier // any that has the tokenizer
	tokenizer int64
	tokens    runningTokens
	// outputs are running totals by effort, which are made when an arm first needs them.
	outputs [model.Max + 1][]int64
}

// runningTokens holds at each index the tokens of all steps before that one.
type runningTokens []model.Tokens

func (r *runningTokens) reset(steps int) {
	*r = thread.Resize(*r, steps+1)
	(*r)[0] = model.Tokens{}
}

func (r runningTokens) set(i int, t *model.Tokens) {
	sum, before := &r[i+1], &r[i]
	sum[0], sum[1], sum[2], sum[3], sum[4] = before[0]+t[0], before[1]+t[1], before[2]+t[2], before[3]+t[3], before[4]+t[4]
}

// between gives in t the tokens of the steps from first up to end.
func (r runningTokens) between(first, end int, t *model.Tokens) {
	a, b := &r[first], &r[end]
	t[0], t[1], t[2], t[3], t[4] = b[0]-a[0], b[1]-a[1], b[2]-a[2], b[3]-a[3], b[4]-a[4]
}

func (r runningTokens) extent(i int) int64 { return cache.Extent(&r[i+1]) - cache.Extent(&r[i]) }

func (r runningTokens) prompt(i int) int64 { return r[i+1].Prompt() - r[i].Prompt() }

// find lays out the steps of a routed thread.
func (l *legs) find(t *thread.Thread) {
	l.recorded.reset(len(t.Steps))
	l.partial = thread.Resize(l.partial, len(t.Steps)+1)
	l.partial[0] = thread.Partial{}
	for i, c := range t.Steps {
		l.recorded.set(i, &c.Tokens)
		l.partial[i+1] = l.partial[i].Plus(c.Partial)
	}

	l.conversions = l.conversions[:0]
	for tier := model.Fast; tier <= model.Long; tier++ {
		if target := t.Steps[0].Origin.OnLadder.Targets[tier]; l.on(target) == nil {
			l.conversions = thread.Extend(l.conversions)
			l.conversions[len(l.conversions)-1].fill(t.Steps, tier, target.Tokenizer)
		}
	}

	l.ends = thread.Resize(l.ends, len(t.Steps))
	for first := 0; first < len(t.Steps); {
		end := l.legEnd(t.Steps, first)
		for ; first < end; first++ {
			l.ends[first] = int32(end)
		}
	}
}

// on gives the conversion to a target's tokenizer.
func (l *legs) on(target *lookup.Target) *conversion {
	for i := range l.conversions {
		if l.conversions[i].tokenizer == target.Tokenizer {
			return &l.conversions[i]
		}
	}
	return nil
}

func (c *conversion) fill(steps []*thread.Call, tier model.Tier, tokenizer int64) {
	c.steps, c.tier, c.tokenizer = steps, tier, tokenizer
	for effort := range c.outputs {
		c.outputs[effort] = c.outputs[effort][:0]
	}
	c.tokens.reset(len(steps))
	var tokens model.Tokens
	for i, step := range steps {
		// A step of unknown size keeps its recorded counts.
		if !step.Sized {
			c.tokens.set(i, &step.Tokens)
			continue
		}
		step.Origin.OnLadder.Targets[tier].Scale.Convert(&step.Tokens, &tokens)
		step.RoutedCache.Shape(&tokens)
		c.tokens.set(i, &tokens)
	}
}

// output gives what the steps from first up to end emit at an effort.
func (c *conversion) output(effort model.Effort, first, end int) int64 {
	if effort == model.NoEffort {
		return c.tokens[end][model.Output] - c.tokens[first][model.Output]
	}
	if len(c.outputs[effort]) == 0 {
		c.addUpOutput(effort)
	}
	return c.outputs[effort][end] - c.outputs[effort][first]
}

func (c *conversion) addUpOutput(effort model.Effort) {
	running := thread.Resize(c.outputs[effort], len(c.steps)+1)
	running[0] = 0
	for i, step := range c.steps {
		n := step.Tokens[model.Output]
		if step.Sized {
			n = step.Origin.OnLadder.Targets[c.tier].Scale.Output(n, effort)
		}
		running[i+1] = running[i] + n
	}
	c.outputs[effort] = running
}

// legEnd gives the index after the last step of the leg that begins at first.
func (l *legs) legEnd(steps []*thread.Call, first int) int {
	head, end := steps[first], first+1
	if !head.Origin.OnLadder.Complete || !billedAlike(head, head) {
		return end
	}
	for end < len(steps) && continuesLeg(head, steps[end]) {
		end++
	}
	// The leg ends early where a prompt crosses into another band of rates, or past a window.
	for i := range l.conversions {
		c := &l.conversions[i]
		above, upTo := c.sizesAlike(&head.Origin.OnLadder.Targets, c.tokens.prompt(first))
		for step := first + 1; step < end; step++ {
			if size := c.tokens.prompt(step); size <= above || size > upTo {
				end = step
			}
		}
	}
	return end
}

// continuesLeg reports whether, its size aside, a step belongs to the leg of head.
func continuesLeg(head, step *thread.Call) bool {
	jevFailed := step.Jev != nil && step.Jev.Failed
	return !step.AfterCompaction && !jevFailed && step.Kind == model.Step && billedAlike(head, step) &&
		step.RoutedCache.Steady()
}

// sizesAlike gives the sizes of prompt that every model with this tokenizer treats as it does one size.
func (c *conversion) sizesAlike(targets *[model.Long + 1]*lookup.Target, size int64) (above, upTo int64) {
	above, upTo = -1, math.MaxInt64
	for tier := model.Fast; tier <= model.Long; tier++ {
		target := targets[tier]
		if target.Tokenizer != c.tokenizer {
			continue
		}
		card := target.Tariff.Card(size)
		above, upTo = max(above, card.Above), min(upTo, card.UpTo)
		if window := target.Spec.Window; size > window {
			above = max(above, window)
		} else {
			upTo = min(upTo, window)
		}
	}
	return above, upTo
}
