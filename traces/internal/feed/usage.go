package feed

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// A Usage is the counts of a call as a format gives them. Whether Input includes
// the cache depends on the format and not on the vendor, so the importer says which,
// by calling Inclusive or Exclusive. Long is a part of Write, and Reasoning of Output.
type Usage struct{ Input, Read, Write, Long, Output, Reasoning Count }

// Given reports whether any tokens are counted. A provider bills every answer for
// some, so nothing but zeros means that the counts were lost.
func (u Usage) Given() bool { return u.Input.Or(0)+u.Read.Or(0)+u.Write.Or(0)+u.Output.Or(0) > 0 }

// Exclusive fills in a call's counts, where Input is only what was not cached.
func (u Usage) Exclusive(c *model.Call) {
	if !u.Given() {
		u = Usage{}
	}
	c.Uncached, c.CacheRead, c.CacheWrite, c.Output = u.Input.Count, u.Read.Count, u.Write.Count, u.Output.Count
	if u.Long.Known() && u.Write.Known() {
		c.CacheWriteLong = model.CountOf(min(u.Long.Or(0), u.Write.Or(0)))
	}
	if u.Reasoning.Or(0) <= u.Output.Or(0) && u.Output.Known() {
		c.Reasoning = u.Reasoning.Count
	}
}

// Inclusive fills in a call's counts, where Input is the whole prompt. Some writers
// pass on Anthropic's count, which is not, under the same name. A prompt that is
// smaller than its cached parts can only be such a one, and gets a warning.
func (r *Reader) Inclusive(u Usage, c *model.Call) {
	switch uncached := u.Input.Or(0) - u.Read.Or(0) - u.Write.Or(0); {
	case !u.Input.Known():
	case uncached >= 0:
		u.Input = CountOf(uncached)
	default:
		r.Note("a prompt count that should include the cache is smaller than its cached parts, so it was taken to leave them out; " +
			"larger prompts from the same writer may be undercounted")
	}
	u.Exclusive(c)
}

// APIUsage is the usage in a provider's own answer, in the shape of OpenAI's Chat
// Completions or Responses, of Anthropic's Messages, or of a gateway's blend of them.
type APIUsage struct {
	Prompt            Count         `json:"prompt_tokens"`
	Input             Count         `json:"input_tokens"`
	PromptDetails     promptDetails `json:"prompt_tokens_details"`
	InputDetails      promptDetails `json:"input_tokens_details"`
	CacheRead         Count         `json:"cache_read_input_tokens"`
	CacheHit          Count         `json:"prompt_cache_hit_tokens"`
	CacheCreation     Count         `json:"cache_creation_input_tokens"`
	Lifetimes         lifetimes     `json:"cache_creation"`
	Completion        Count         `json:"completion_tokens"`
	Output            Count         `json:"output_tokens"`
	CompletionDetails outputDetails `json:"completion_tokens_details"`
	OutputDetails     outputDetails `json:"output_tokens_details"`
	Tools             struct {
		Searches Count `json:"web_search_requests"`
	} `json:"server_tool_use"`
	Speed       Name `json:"speed"`
	ServiceTier Name `json:"service_tier"`
	Region      Name `json:"inference_geo"`
}

type promptDetails struct {
	Cached    Count     `json:"cached_tokens"`
	Creation  Count     `json:"cache_creation_tokens"`
	Write     Count     `json:"cache_write_tokens"`
	Lifetimes lifetimes `json:"cache_creation_token_details"`
}

type lifetimes struct {
	Long Count `json:"ephemeral_1h_input_tokens"`
}

type outputDetails struct {
	Reasoning Count `json:"reasoning_tokens"`
	Thinking  Count `json:"thinking_tokens"`
}

// Usage gives the counts under whichever names they have.
func (a *APIUsage) Usage() Usage {
	prompt, output := cmp.Or(a.PromptDetails, a.InputDetails), cmp.Or(a.CompletionDetails, a.OutputDetails)
	return Usage{
		Input:     cmp.Or(a.Prompt, a.Input),
		Read:      larger(prompt.Cached, a.CacheRead, a.CacheHit),
		Write:     larger(a.CacheCreation, prompt.Creation, prompt.Write),
		Long:      cmp.Or(a.Lifetimes.Long, prompt.Lifetimes.Long),
		Output:    cmp.Or(a.Completion, a.Output),
		Reasoning: cmp.Or(output.Reasoning, output.Thinking),
	}
}

// larger picks among spellings of one count, of which a gateway leaves some at zero.
func larger(counts ...Count) (most Count) {
	for _, c := range counts {
		if c.Or(-1) > most.Or(-1) {
			most = c
		}
	}
	return most
}

// IsAnthropic reports whether the usage has Anthropic's own shape, whose input
// leaves out the cache.
func (a *APIUsage) IsAnthropic() bool {
	return !a.Prompt.Known() && a.InputDetails == promptDetails{} && (a.CacheRead.Known() || a.CacheCreation.Known())
}

// Terms fills in what a call was billed for besides its tokens.
func (a *APIUsage) Terms(c *model.Call) {
	c.WebSearches = a.Tools.Searches.Count
	c.ServiceTier = ServiceTier(a.Speed, a.ServiceTier)
	c.Region = agentlog.Region(string(a.Region))
}

// ServiceTier gives the first of the names that is not that of the usual tier or speed.
func ServiceTier(names ...Name) string {
	for _, name := range names {
		if tier := agentlog.ServiceTier(string(name)); tier != "" && tier != "normal" && tier != "on_demand" {
			return tier
		}
	}
	return ""
}
