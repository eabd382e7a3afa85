package codex

import (
	"errors"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// A row is what is kept of a line.
type row struct {
	Timestamp agentlog.Time `json:"timestamp"`
	Type      agentlog.Name `json:"type"`
	Payload   struct {
		Type agentlog.Name `json:"type"`
		Role agentlog.Name `json:"role"`
		meta
		// A turn_context has these.
		Model  agentlog.Name `json:"model"`
		Effort agentlog.Name `json:"effort"`
		// A thread_settings_applied has this.
		Settings struct {
			ServiceTier agentlog.Name `json:"service_tier"`
		} `json:"thread_settings"`
		// A token_count has this.
		Info struct {
			Total total `json:"total_token_usage"`
			Last  usage `json:"last_token_usage"`
		} `json:"info"`
	} `json:"payload"`
}

// matters reports whether rows of a type have any bearing on calls.
func matters(typ, subtype string) bool {
	if typ == "event_msg" {
		return subtype == "token_count" || subtype == "task_started" || subtype == "turn_aborted" ||
			subtype == "user_message" || subtype == "thread_settings_applied"
	}
	return typ == "session_meta" || typ == "turn_context" || typ == "compacted" || typ == "response_item"
}

// fromModel reports whether a response_item is output, and toModel whether it is
// input. Some, such as snapshots of the working tree, are neither.
func (r *row) fromModel() bool {
	p := &r.Payload
	return p.Role == "assistant" || p.Type == "reasoning" || strings.HasSuffix(string(p.Type), "_call")
}

func (r *row) toModel() bool {
	p := &r.Payload
	return p.Type == "message" && p.Role != "assistant" || p.Type == "agent_message" || strings.HasSuffix(string(p.Type), "_output")
}

// meta is the payload of a session_meta.
type meta struct {
	ID         agentlog.Name `json:"id"`
	SessionID  agentlog.Name `json:"session_id"`
	Parent     agentlog.Name `json:"parent_thread_id"`
	ForkedFrom agentlog.Name `json:"forked_from_id"`
	Cwd        string        `json:"cwd"`
	Source     agentlog.IfObject[struct {
		Subagent agentlog.IfObject[struct {
			Spawn struct {
				Parent agentlog.Name `json:"parent_thread_id"`
			} `json:"thread_spawn"`
		}] `json:"subagent"`
	}] `json:"source"`
}

// A total is a thread's running total, which may pass the limit of a Count.
type total struct {
	Input  uint64 `json:"input_tokens"`
	Cached uint64 `json:"cached_input_tokens"`
	Output uint64 `json:"output_tokens"`
	All    uint64 `json:"total_tokens"`
}

type usage struct {
	Input     agentlog.Count `json:"input_tokens"` // includes Cached and Written
	Cached    agentlog.Count `json:"cached_input_tokens"`
	Written   agentlog.Count `json:"cache_write_input_tokens"`
	Output    agentlog.Count `json:"output_tokens"`
	Reasoning agentlog.Count `json:"reasoning_output_tokens"`
}

func (u *usage) fill(c *model.Call) error {
	uncached := u.Input.Or(model.MaxCount) - u.Cached.Or(0) - u.Written.Or(0)
	if uncached < 0 {
		return errors.New("input_tokens is less than its cached and written parts")
	}
	if u.Input.Known() && u.Cached.Known() {
		c.Uncached = model.CountOf(uncached)
	}
	c.CacheRead, c.CacheWrite, c.Output = u.Cached.Count, u.Written.Count, u.Output.Count
	if u.Reasoning.Or(0) <= u.Output.Or(0) {
		c.Reasoning = u.Reasoning.Count
	}
	return nil
}
