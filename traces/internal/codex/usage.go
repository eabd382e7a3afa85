package codex

import (
	"errors"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// A usage is the counts of one call. The input includes what was cached and written.
type usage struct{ input, cached, written, output, reasoning model.Count }

func (u *usage) decode(d *agentlog.Decoder) {
	for key := range d.Fields() {
		switch string(key) {
		case "input_tokens":
			u.input = d.Count()
		case "cached_input_tokens":
			u.cached = d.Count()
		case "cache_write_input_tokens":
			u.written = d.Count()
		case "output_tokens":
			u.output = d.Count()
		case "reasoning_output_tokens":
			u.reasoning = d.Count()
		}
	}
}

func (u *usage) fill(c *model.Call) error {
	uncached := u.input.Or(model.MaxCount) - u.cached.Or(0) - u.written.Or(0)
	if uncached < 0 {
		return errors.New("input_tokens is less than its cached and written parts")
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

// A total is a thread's running total, which may pass the limit of a Count.
type total struct{ input, output float64 }

func (t *total) decode(d *agentlog.Decoder) {
	const limit = 1e15
	for key := range d.Fields() {
		switch string(key) {
		case "input_tokens":
			t.input, _ = d.Number(limit)
		case "output_tokens":
			t.output, _ = d.Number(limit)
		}
	}
}
