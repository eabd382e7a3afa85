package codex

import (
	"cmp"
	"errors"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// A row is what is kept of a line. All but time and typ are from its payload.
type row struct {
	time         model.Time
	typ, subtype string

	meta        meta         // session_meta
	model       string       // turn_context
	effort      model.Effort // turn_context
	role        string       // response_item
	serviceTier string       // thread_settings_applied
	last        usage        // token_count, token_usage_record
	total       usage        // token_count
	turnID      string       // task_started, turn_context
	threadID    string       // token_usage_record
	responseID  string       // token_usage_record, compacted
	action      string       // web_search_call
}

// meta says whose thread a rollout holds.
type meta struct {
	id, session, parent, forkedFrom, cwd string
	// spawned is set if it has turns of its own, where a review or a guardian may work within its parent's.
	spawned bool
}

// matters reports whether rows of a type have any bearing on calls.
func matters(typ, subtype string) bool {
	if typ == "event_msg" {
		return subtype == "token_count" || subtype == "task_started" || subtype == "turn_aborted" ||
			subtype == "user_message" || subtype == "thread_settings_applied"
	}
	return typ == "session_meta" || typ == "turn_context" || typ == "compacted" || typ == "token_usage_record" ||
		typ == "response_item"
}

// isOutput and isInput tell which way a response_item went. Some, such as
// snapshots of the working tree, are neither.
func (r *row) isOutput() bool {
	return r.role == "assistant" || r.subtype == "reasoning" || strings.HasSuffix(r.subtype, "_call")
}

func (r *row) isInput() bool {
	return r.subtype == "message" && r.role != "assistant" || r.subtype == "agent_message" ||
		strings.HasSuffix(r.subtype, "_output")
}

func (r *row) decode(d *record.Decoder) error {
	for key := range d.Fields() {
		switch string(key) {
		case "timestamp":
			r.time = d.Time()
		case "type":
			r.typ = d.Name()
		case "payload":
			for key := range d.Fields() {
				r.decodePayload(key, d)
			}
		}
	}
	if matters(r.typ, r.subtype) {
		return d.Misfit()
	}
	return nil
}

func (r *row) decodePayload(key []byte, d *record.Decoder) {
	switch string(key) {
	case "type":
		r.subtype = d.Name()
	case "role":
		r.role = d.Name()
	case "model":
		r.model = d.Name()
	case "effort":
		r.effort = d.Effort()
	case "thread_settings":
		r.serviceTier = record.ServiceTier(nameAt(d, "service_tier"))
	case "info":
		for key := range d.Fields() {
			switch string(key) {
			case "last_token_usage":
				r.last.decode(d, (*record.Decoder).Count)
			case "total_token_usage":
				r.total.decode(d, largeCount)
			}
		}
	case "usage":
		r.last.decode(d, (*record.Decoder).Count)
	case "turn_id":
		r.turnID = d.Name()
	case "thread_id":
		r.threadID = d.Name()
	case "response_id", "compaction_response_id":
		r.responseID = d.Name()
	case "action":
		r.action = nameAt(d, "type")
	case "id":
		r.meta.id = d.Name()
	case "session_id":
		r.meta.session = d.Name()
	case "parent_thread_id":
		r.meta.parent = cmp.Or(d.Name(), r.meta.parent)
	case "source":
		spawner := nameAt(d, "subagent", "thread_spawn", "parent_thread_id")
		r.meta.parent, r.meta.spawned = cmp.Or(r.meta.parent, spawner), spawner != ""
	case "forked_from_id":
		r.meta.forkedFrom = cmp.Or(d.Name(), r.meta.forkedFrom)
	case "history_base":
		r.meta.forkedFrom = cmp.Or(r.meta.forkedFrom, nameAt(d, "thread_id"))
	case "cwd":
		r.meta.cwd = d.Name()
	}
}

// nameAt takes any value, and gives the name that the keys lead to in it, if any.
func nameAt(d *record.Decoder, path ...string) (name string) {
	if len(path) == 0 {
		return d.Name()
	}
	if !d.Is('{') {
		d.Skip()
		return ""
	}
	for key := range d.Fields() {
		if string(key) == path[0] {
			name = nameAt(d, path[1:]...)
		}
	}
	return name
}

// A usage is the counts of one call, or a thread's running total of them. The
// input includes what was cached and written.
type usage struct {
	input, cached, written, output, reasoning model.Count
	// estimate is set if total_tokens is all that it gives. Codex writes such a
	// row to say how full the context is after a compaction.
	estimate bool
}

// decode takes the counts with take, since a total may pass the limit of one call.
func (u *usage) decode(d *record.Decoder, take func(*record.Decoder) model.Count) {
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

func largeCount(d *record.Decoder) model.Count {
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
