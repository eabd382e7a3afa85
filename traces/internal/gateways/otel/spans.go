package otel

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/gateways/spantree"
	"github.com/replay/replay/traces/internal/record"
)

// The attributes of a span, as the GenAI conventions, OpenLLMetry, OpenInference, the AI SDK and
// others name them. The prompt should include the cache, and the output the reasoning.
var (
	promptKey = newKey("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt",
		"ai.usage.inputTokens", "ai.usage.promptTokens", "ai.usage.tokens")
	readKey = newKey("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens",
		"gen_ai.usage.cache_read_tokens",
		"gen_ai.usage.input_tokens.cached", "gen_ai.usage.details.cache_read_tokens",
		"llm.token_count.prompt_details.cache_read",
		"gen_ai.usage.prompt_tokens_details.cached_tokens", "ai.usage.inputTokenDetails.cacheReadTokens",
		"ai.usage.cachedInputTokens")
	writeKey = newKey("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_write.input_tokens",
		"gen_ai.usage.cache_creation_input_tokens", "gen_ai.usage.cache_write_input_tokens", "gen_ai.usage.cache_write_tokens",
		"gen_ai.usage.details.cache_write_tokens", "llm.token_count.prompt_details.cache_write",
		"gen_ai.usage.prompt_tokens_details.cache_creation_tokens", "ai.usage.inputTokenDetails.cacheWriteTokens")
	longKey   = newKey("gen_ai.usage.cache_creation.1h_input_tokens")
	outputKey = newKey("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion",
		"ai.usage.outputTokens", "ai.usage.completionTokens")
	reasoningKey = newKey("gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens",
		"llm.token_count.completion_details.reasoning", "gen_ai.usage.reasoning_output_tokens",
		"gen_ai.usage.details.reasoning_tokens",
		"gen_ai.usage.details.thoughts_tokens", "gen_ai.usage.completion_tokens_details.reasoning_tokens",
		"ai.usage.outputTokenDetails.reasoningTokens", "ai.usage.reasoningTokens")
	totalKey = newKey("gen_ai.usage.total_tokens", "llm.usage.total_tokens", "llm.token_count.total",
		"ai.usage.totalTokens")
	audioInputKey = newKey("gen_ai.usage.audio.input_tokens", "gen_ai.usage.audio_input_tokens",
		"gen_ai.usage.details.input_audio_tokens",
		"llm.token_count.prompt_details.audio")
	audioOutputKey = newKey("gen_ai.usage.audio.output_tokens", "gen_ai.usage.audio_output_tokens",
		"gen_ai.usage.details.output_audio_tokens",
		"llm.token_count.completion_details.audio", "gen_ai.usage.completion_tokens_details.audio_tokens")
	costKey = newKey("gen_ai.usage.cost", "gen_ai.cost.total_cost", "llm.cost.total", "operation.cost")
	// detailsKey holds JSON, in spans that Langfuse's SDK wrote.
	detailsKey = newKey("langfuse.observation.usage_details")

	modelKey = newKey("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "embedding.model_name",
		"ai.response.model", "ai.model.id", "langfuse.observation.model.name")
	providerKey   = newKey("gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system", "ai.model.provider")
	responseIDKey = newKey("gen_ai.response.id", "ai.response.id")
	effortKey     = newKey("gen_ai.request.reasoning.level", "gen_ai.request.reasoning_effort", "llm.request.reasoning_effort")
	tierKey       = newKey("openai.response.service_tier", "gen_ai.openai.response.service_tier")
	operationKey  = newKey("gen_ai.operation.name", "openinference.span.kind", "llm.request.type", "traceloop.span.kind",
		"ai.operationId", "langfuse.observation.type")
	agentNameKey = newKey("gen_ai.agent.name", "agent.name", "traceloop.entity.name")
)

// roles gives the role of a span by the operation that it names, in lower case.
var roles = map[string]string{
	"chat": spantree.Request, "text_completion": spantree.Request, "generate_content": spantree.Request,
	"completion": spantree.Request, "llm": spantree.Request, "generation": spantree.Request,
	"invoke_agent": spantree.Agent, "agent": spantree.Agent,
	"execute_tool": spantree.Tool, "tool": spantree.Tool, "ai.toolcall": spantree.Tool,
}

// sums are the other operations whose usage is that of many calls.
var sums = []string{"invoke_workflow", "workflow", "chain", "task", "ai.generatetext", "ai.streamtext", "ai.embedmany"}

// spanPart gives a span's place in its trace, and its call if it has usage or labels.
func (r *entry) spanPart(reader *file) record.Part {
	operation := strings.ToLower(string(r.text(operationKey)))
	p := record.Part{ID: r.span, Parent: r.parent, Session: string(r.text(sessionKey)), Role: roles[operation]}
	if p.ID == "" {
		p.ID = model.Digest(r.name, r.start, r.end, r.own.byName())
	}
	if p.Role == spantree.Agent {
		p.Name = cmp.Or(string(r.text(agentNameKey)), p.ID)
	}
	usage := record.Usage{
		Input: r.count(promptKey), Read: r.count(readKey), Write: r.count(writeKey), Long: r.count(longKey),
		Output: r.count(outputKey), Reasoning: r.count(reasoningKey), CacheInside: true,
	}
	var details record.Details
	if !usage.Given() && r.has(detailsKey) {
		details = r.details()
	}
	var c model.Call
	switch {
	case r.name == "claude_code.llm_request":
		c, p.Role = r.claudeCall(reader), spantree.Request
	case strings.HasPrefix(string(r.text(serviceKey)), "codex"):
		if p.Role = ""; usage.Given() {
			reader.Note("Codex's spans repeat its log events with no id to tie them, and are not counted; export its logs")
		}
		return p
	case usage.Given() || details != record.Details{} || p.Role == spantree.Request:
		c = model.Call{
			ID: record.ResponseID(r.text(responseIDKey)), Model: string(r.text(modelKey)), Labels: r.labels(reader, ""),
			Effort: r.text(effortKey).Effort(), ServiceTier: record.ServiceTier(r.text(tierKey)), Logged: r.cost(costKey),
		}
		if strings.Contains(operation, "embed") { // which has no cache and no output
			zero := record.CountOf(0)
			c.Kind, usage.Read, usage.Write, usage.Output = model.Side, zero, zero, cmp.Or(usage.Output, zero)
		}
		if usage.Total = r.count(totalKey); details == (record.Details{}) {
			r.fill(reader, &p, &c, usage)
		} else {
			details.Fill(reader.Reader, &c)
		}
		if slices.Contains(sums, operation) {
			p.Role = spantree.Agent
		} else if p.Role != spantree.Agent {
			p.Role = spantree.Request
		}
	case r.text(userKey) != "" || r.text(teamKey) != "":
		p.Call = &model.Call{Time: max(r.start, 1), Labels: r.labels(reader, "")}
		return p
	default:
		return p
	}
	if r.failed {
		c.Status = model.Cut
	}
	if c.ID == "" && r.trace == "" { // settle names the others, which keeps their parts short
		c.ID = "/" + p.ID
	}
	c.Time, c.LatencyMS = cmp.Or(r.start, r.end), record.Latency(r.start, r.end)
	reader.call, p.Call = c, &reader.call
	return p
}

// fill gives a span's call its counts. Some writers pass on a provider's count of input that
// leaves out the cache, with a total that does too. That shows only in the spans whose input is
// smaller than their cache, so the part says who wrote it, and whether it is such a one.
func (r *entry) fill(reader *file, p *record.Part, c *model.Call, usage record.Usage) {
	reading := reader.Fill(c, usage)
	record.AddAudio(c, r.count(audioInputKey), r.count(audioOutputKey))
	if usage.Read.Or(0)+usage.Write.Or(0) > 0 && reading.ReadApart == reading.WriteApart {
		p.Writer = reader.digest(writer{r.scope, r.text(serviceKey), r.text(providerKey), strings.Contains(c.Model, "claude")})
		p.CacheApart = reading.ReadApart
	}
}

func (r *entry) details() (details record.Details) {
	if name, text := r.lookUp(detailsKey); json.Unmarshal([]byte(text), &details) != nil {
		r.fault = &attributeError{name, errors.New("does not hold the JSON that the format gives it")}
	}
	return details
}

// A writer is what tells apart the programs that may count a prompt in different ways.
type writer struct {
	library           string
	service, provider record.Name
	claude            bool
}

func (f *file) digest(w writer) string {
	if w != f.lastWriter || f.lastDigest == "" {
		f.lastWriter, f.lastDigest = w, model.Digest(w.library, w.service, w.provider, w.claude)
	}
	return f.lastDigest
}
