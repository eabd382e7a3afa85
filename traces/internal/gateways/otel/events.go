package otel

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Attributes of the events of both Claude Code and Codex.
var (
	eventNameKey   = newKey("event.name")
	eventTimeKey   = newKey("event.timestamp")
	eventModelKey  = newKey("model")
	eventEffortKey = newKey("effort", "model_reasoning_effort", "reasoning_effort")
	durationKey    = newKey("duration_ms")
	firstOutputKey = newKey("ttft_ms")
	statusKey      = newKey("status_code", "http.response.status_code")
)

// Attributes of Claude Code, whose input leaves out the cache.
var (
	claudeInputKey  = newKey("input_tokens")
	claudeReadKey   = newKey("cache_read_tokens")
	claudeWriteKey  = newKey("cache_creation_tokens")
	claudeLongKey   = newKey("cache_creation_1h_tokens")
	claudeOutputKey = newKey("output_tokens")
	lifetimeKey     = newKey("cache_ttl")
	requestIDKey    = newKey("request_id")
	promptIDKey     = newKey("prompt.id")
	speedKey        = newKey("speed")
	sourceKey       = newKey("query_source")
	agentIDKey      = newKey("agent_id")
	claudeCostKey   = newKey("cost_usd")
)

// Attributes of Codex, whose input includes the cache.
var (
	codexInputKey     = newKey("input_token_count")
	codexReadKey      = newKey("cached_token_count")
	codexWriteKey     = newKey("cache_write_token_count")
	codexOutputKey    = newKey("output_token_count")
	codexReasoningKey = newKey("reasoning_token_count")
	codexTierKey      = newKey("service_tier")
)

// The roles of events. Those of one instant are taken in the order of these texts.
const (
	settingsRole = "1 settings" // the effort that later calls have, unless they name their own
	promptRole   = "2 prompt"   // the start of a turn
	sentRole     = "3 sent"     // the start of the next call
	callRole     = "4 call"
	summaryRole  = "5 summary" // a call that compacts the history
)

// event gives the part that a log event plays in its session. One that plays none has no role.
func (r *entry) event(reader *file) record.Part {
	name := cmp.Or(string(r.text(eventNameKey)), r.name)
	end := cmp.Or(get(r, eventTimeKey, record.ParseTime).At, r.end)
	took := r.millis(durationKey)
	start := end
	if end != 0 {
		start = max(1, end.Add(-time.Duration(took.Or(0))*time.Millisecond))
	}
	p := record.Part{Session: string(r.text(sessionKey)), Role: callRole}
	c := model.Call{Time: end}
	switch name = strings.TrimPrefix(name, "claude_code."); {
	case name == "user_prompt" || name == "codex.user_prompt":
		p.Role = promptRole
	case name == "codex.conversation_starts":
		p.Role, c.Effort = settingsRole, r.text(eventEffortKey).Effort()
	case name == "codex.api_request" || name == "codex.websocket_request":
		p.Role, c.Time = sentRole, start
	case (name == "api_request" || name == "api_error") && r.text(eventModelKey) != "":
		c = r.claudeCall(reader)
		c.ID = cmp.Or(c.ID, model.Digest(p.Session, end, c.Model, c.Uncached, c.CacheRead, c.Output))
		c.Time, c.LatencyMS, c.Turn = start, took, string(r.text(promptIDKey))
		if name == "api_error" {
			c.Status = failure(r.millis(statusKey))
		} else if r.text(sourceKey) == "compact" {
			p.Role = summaryRole
		}
	case strings.HasPrefix(name, "codex.") && r.count(codexInputKey).Or(0) > 0:
		c = r.codexCall(reader)
		c.ID, c.Time = model.Digest(p.Session, end, r.count(codexInputKey), c.Output), end
	default:
		if (r.has(promptKey) || r.has(codexInputKey)) && !strings.HasPrefix(name, "codex.") {
			reader.Note("a log event has token counts but is not Claude Code's or Codex's, and is not counted; " +
				"other programs' calls are read from their spans")
		}
		r.fault = nil
		return record.Part{}
	}
	if p.Call = &c; p.Session == "" && p.Role >= callRole {
		reader.Note("an event names no session, so its call is a session of its own")
		p.Session = c.ID
	} else if p.Session == "" {
		return record.Part{}
	}
	return p
}

// failure says how a request ended. With no HTTP status it may have been billed.
func failure(status model.Count) model.Status {
	if status.Or(0) >= 400 {
		return model.Rejected
	}
	return model.Cut
}

// claudeCall gives what Claude Code's event and its span both say of a request.
func (r *entry) claudeCall(reader *file) model.Call {
	c := model.Call{
		Effort: r.text(eventEffortKey).Effort(), ServiceTier: record.ServiceTier(r.text(speedKey)),
		FirstOutputMS: r.millis(firstOutputKey), Thread: string(r.text(agentIDKey)), Labels: r.labels(reader, "claude-code"),
		Logged: r.cost(claudeCostKey),
	}
	c.Model, _, _ = strings.Cut(string(cmp.Or(r.text(modelKey), r.text(eventModelKey))), "[") // a context size follows
	if id := string(r.text(responseIDKey) + ":" + r.text(requestIDKey)); id != ":" {
		c.ID = strings.TrimPrefix(id, string(r.text(requestIDKey))) // some versions give the request's id as the response's
	}
	switch source := string(r.text(sourceKey)); {
	case source == "" || source == "sdk" || source == "main" || strings.HasPrefix(source, "repl_main_thread"):
	case source == "subagent" || strings.HasPrefix(source, "agent"):
		c.Thread = cmp.Or(c.Thread, source)
	default:
		c.Kind = model.Side
	}
	u := record.Usage{
		Input: r.count(claudeInputKey), Read: r.count(claudeReadKey), Write: r.count(claudeWriteKey),
		Long: r.count(claudeLongKey), Output: r.count(claudeOutputKey),
	}
	switch r.text(lifetimeKey) {
	case "1h":
		u.Long = cmp.Or(u.Long, u.Write)
	case "5m":
		u.Long = cmp.Or(u.Long, record.CountOf(0))
	}
	reader.Fill(&c, u)
	return c
}

func (r *entry) codexCall(reader *file) model.Call {
	c := model.Call{
		Model: string(r.text(eventModelKey)), Effort: r.text(eventEffortKey).Effort(),
		ServiceTier:   record.ServiceTier(r.text(codexTierKey)),
		FirstOutputMS: r.millis(firstOutputKey), Labels: r.labels(reader, "codex"),
	}
	u := record.Usage{
		Input: r.count(codexInputKey), Read: r.count(codexReadKey), Write: r.count(codexWriteKey),
		Output: r.count(codexOutputKey), Reasoning: r.count(codexReasoningKey), CacheInside: true,
	}
	if u.Read.Or(0)+u.Write.Or(0) > u.Input.Or(0) {
		r.fault = errors.New("input_token_count is less than its cached and written parts")
		return c
	}
	if reader.Fill(&c, u); u.Output.Or(1) == 0 { // Codex warms the cache with a request for no output
		c.Kind = model.Side
	}
	return c
}

// settleEvents gives each call of a session what only the events before it say.
func settleEvents(session string, parts []record.Part) error {
	slices.SortFunc(parts, func(a, b record.Part) int {
		return cmp.Or(cmp.Compare(a.Call.Time, b.Call.Time), strings.Compare(a.Role, b.Role),
			strings.Compare(a.Call.ID, b.Call.ID), strings.Compare(a.File.Path, b.File.Path))
	})
	parts = slices.CompactFunc(parts, func(a, b record.Part) bool { return a.Call.ID != "" && a.Call.ID == b.Call.ID })
	var next model.Call // what the events since the last call say of the next
	for _, p := range parts {
		c := *p.Call
		switch p.Role {
		case settingsRole:
			next.Effort = c.Effort
			continue
		case promptRole: // a number would depend on which files were given
			next.Turn, next.Time = c.Time.String(), 0
			continue
		case sentRole:
			next.Time = c.Time
			continue
		}
		c.Turn, c.Effort = cmp.Or(c.Turn, next.Turn), cmp.Or(c.Effort, next.Effort)
		if next.Time != 0 {
			c.Time, c.LatencyMS, next.Time = next.Time, record.Latency(next.Time, c.Time), 0
		}
		if p.Role == summaryRole {
			next.Compacted = true
		} else if c.Kind == model.Step && c.Thread == "" && c.Status == model.OK {
			c.Compacted, next.Compacted = next.Compacted, false
		}
		if err := record.Add(p.File, session, c); err != nil {
			return err
		}
	}
	return nil
}
