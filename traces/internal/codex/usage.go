package codex

import (
	"errors"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// A usage is the counts of one call, or a thread's running total of them. The
// input includes what was cached and written.
type usage struct {
	input, cached, written, output, reasoning model.Count
	// estimate is set if total_tokens is all that it gives. Codex writes such a
	// row to say how full the context is after a compaction.
	estimate bool
}

// decode takes the counts with take, since a total may pass the limit of one call.
func (u *usage) decode(d *agentlog.Decoder, take func(*agentlog.Decoder) model.Count) {
	var all model.Count
	for key := range d.Fields() {
		switch string(key) {
		case "input_tokens":
			u.input = take(d)
		case "cached_input_tokens":
			u.cached = take(d)
		case "cache_write_input_tokens":
			u.written = take(d)
		case "output_tokens":
			u.output = take(d)
		case "reasoning_output_tokens":
			u.reasoning = take(d)
		case "total_tokens":
			all = largeCount(d)
		}
	}
	u.estimate = all.Or(0) > 0 && u.tokens() == 0
}

func largeCount(d *agentlog.Decoder) model.Count {
	const limit = 1e15
	if n, ok := d.Number(limit); ok {
		return model.CountOf(int64(n))
	}
	return model.Count{}
}

func (u *usage) tokens() int64 { return u.input.Or(0) + u.output.Or(0) }

// A size is enough of a usage to know it again, whichever counts a row leaves out.
type size struct{ input, cached, output int64 }

func (u *usage) size() size { return size{u.input.Or(0), u.cached.Or(0), u.output.Or(0)} }

// plus adds sign times v to each count that u knows. One that would be negative
// becomes unknown.
func (u *usage) plus(sign int64, v *usage) usage {
	add := func(a, b model.Count) model.Count {
		if n := a.Or(0) + sign*b.Or(0); a.Known() && n >= 0 {
			return model.CountOf(n)
		}
		return model.Count{}
	}
	return usage{
		input: add(u.input, v.input), cached: add(u.cached, v.cached), written: add(u.written, v.written),
		output: add(u.output, v.output), reasoning: add(u.reasoning, v.reasoning),
	}
}

// fill gives a call its counts. No prompt is empty, so one of zero is unknown: a
// proxy that reports no usage writes zeros.
func (u *usage) fill(c *model.Call) error {
	if u.input.Or(1) == 0 {
		if u.output.Or(0) > 0 {
			c.Output = u.output
		}
		return nil
	}
	uncached := u.input.Or(model.MaxCount) - u.cached.Or(0) - u.written.Or(0)
	if uncached < 0 {
		return errors.New("input_tokens is less than its cached and written parts")
	}
	if max(u.input.Or(0), u.output.Or(0)) > model.MaxCount {
		return errors.New("the running total grew by more than one call can use")
	}
	if u.input.Known() && u.cached.Known() {
		c.Uncached = model.CountOf(uncached)
	}
	c.CacheRead, c.CacheWrite, c.Output = u.cached, u.written, u.output
	if u.reasoning.Or(0) <= u.output.Or(0) {
		c.Reasoning = u.reasoning
	}
	return nil
}
