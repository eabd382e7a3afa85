package otel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/feed"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/spantree"
)

// The attributes of a span, as the GenAI conventions, OpenLLMetry and OpenInference
// name them. In all three the prompt includes the cache, and the output the reasoning.
var (
	promptKey = newKey("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
	readKey   = newKey("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens", "gen_ai.usage.cache_read_tokens",
		"gen_ai.usage.input_tokens.cached", "gen_ai.usage.details.cache_read_tokens", "llm.token_count.prompt_details.cache_read")
	writeKey = newKey("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_creation_input_tokens",
		"gen_ai.usage.cache_write_tokens", "gen_ai.usage.details.cache_write_tokens", "llm.token_count.prompt_details.cache_write")
	outputKey    = newKey("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion")
	reasoningKey = newKey("gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens",
		"llm.token_count.completion_details.reasoning")

	modelKey      = newKey("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "embedding.model_name")
	responseIDKey = newKey("gen_ai.response.id")
	effortKey     = newKey("gen_ai.request.reasoning.level", "gen_ai.request.reasoning_effort", "llm.request.reasoning_effort")
	tierKey       = newKey("openai.response.service_tier", "gen_ai.openai.response.service_tier")
	operationKey  = newKey("gen_ai.operation.name", "openinference.span.kind", "llm.request.type", "traceloop.span.kind")
	agentNameKey  = newKey("gen_ai.agent.name", "agent.name", "traceloop.entity.name")
)

// roles gives the role of a span by the operation that it names, in lower case.
var roles = map[string]string{
	"chat": spantree.Request, "text_completion": spantree.Request, "generate_content": spantree.Request,
	"completion": spantree.Request, "llm": spantree.Request,
	"invoke_agent": spantree.Agent, "agent": spantree.Agent,
	"execute_tool": spantree.Tool, "tool": spantree.Tool,
}

// sums are the other operations whose usage is that of many calls.
var sums = []string{"invoke_workflow", "workflow", "chain", "task"}

// spanPart gives a span's place in its trace, and its call if it has usage or labels.
func (r *record) spanPart(reader *feed.Reader) importer.Part {
	operation := strings.ToLower(string(r.text(operationKey)))
	p := importer.Part{ID: r.span, Parent: r.parent, Session: string(r.text(sessionKey)), Role: roles[operation]}
	if p.ID == "" {
		p.ID = feed.Digest(r.name, r.start, r.end, r.own)
	}
	if p.Role == spantree.Agent {
		p.Name = cmp.Or(string(r.text(agentNameKey)), p.ID)
	}
	usage := feed.Usage{
		Input: r.count(promptKey), Read: r.count(readKey), Write: r.count(writeKey), Output: r.count(outputKey), Reasoning: r.count(reasoningKey),
	}
	var c model.Call
	switch {
	case r.name == "claude_code.llm_request":
		c, p.Role = r.claudeCall(), spantree.Request
	case strings.HasPrefix(string(r.text(serviceKey)), "codex"):
		if p.Role = ""; usage.Given() {
			reader.Note("Codex's spans repeat its log events with no id to tie them, and are not counted; export its logs")
		}
		return p
	case usage.Given() || p.Role == spantree.Request:
		c = model.Call{
			ID: feed.ResponseID(r.text(responseIDKey)), Model: string(r.text(modelKey)), Labels: r.labels(""),
			Effort: r.text(effortKey).Effort(), ServiceTier: feed.ServiceTier(r.text(tierKey)),
		}
		if strings.HasPrefix(operation, "embedding") { // which has no cache and no output
			zero := feed.CountOf(0)
			c.Kind, usage.Read, usage.Write, usage.Output = model.Side, zero, zero, cmp.Or(usage.Output, zero)
		}
		reader.Inclusive(usage, &c)
		if slices.Contains(sums, operation) {
			p.Role = spantree.Agent
		} else if p.Role != spantree.Agent {
			p.Role = spantree.Request
		}
	case r.text(userKey) != "" || r.text(teamKey) != "":
		p.Call = &model.Call{Time: max(r.start, 1), Labels: r.labels("")}
		return p
	default:
		return p
	}
	if r.failed {
		c.Status = model.Cut
	}
	c.ID = cmp.Or(c.ID, r.trace+"/"+p.ID)
	c.Time, c.LatencyMS = cmp.Or(r.start, r.end), agentlog.Latency(r.start, r.end)
	p.Call = &c
	return p
}
