package codex

import (
	"cmp"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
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
	spawned                              bool // it has turns of its own, where a review or a guardian may work within its parent's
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

func (r *row) decode(d *agentlog.Decoder) error {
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

func (r *row) decodePayload(key []byte, d *agentlog.Decoder) {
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
		r.serviceTier = agentlog.ServiceTier(nameAt(d, "service_tier"))
	case "info":
		for key := range d.Fields() {
			switch string(key) {
			case "last_token_usage":
				r.last.decode(d, (*agentlog.Decoder).Count)
			case "total_token_usage":
				r.total.decode(d, largeCount)
			}
		}
	case "usage":
		r.last.decode(d, (*agentlog.Decoder).Count)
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
func nameAt(d *agentlog.Decoder, path ...string) (name string) {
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
