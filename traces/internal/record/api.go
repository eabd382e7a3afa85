package record

import (
	"cmp"

	"github.com/replay/replay/model"
)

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
	Total             Count         `json:"total_tokens"`
	Tools             struct {
		Searches Count `json:"web_search_requests"`
	} `json:"server_tool_use"`
	Speed       Name `json:"speed"`
	ServiceTier Name `json:"service_tier"`
	Region      Name `json:"inference_geo"`
	// OpenRouter gives a cost in dollars, and xAI in units of 10^-10 dollars.
	Cost  Cost           `json:"cost"`
	Ticks Optional[Name] `json:"cost_in_usd_ticks"`
}

type promptDetails struct {
	Cached    Count     `json:"cached_tokens"`
	Creation  Count     `json:"cache_creation_tokens"`
	Write     Count     `json:"cache_write_tokens"`
	Lifetimes lifetimes `json:"cache_creation_token_details"`
	Text      Count     `json:"text_tokens"`
	Audio     Count     `json:"audio_tokens"`
	// Gemini's searches stand here, and so does Qwen's explicit cache.
	Searches      Count `json:"web_search_requests"`
	CacheType     Name  `json:"cache_type"`
	ExplicitWrite Count `json:"cache_creation_input_tokens"`
}

type lifetimes struct {
	Long Count `json:"ephemeral_1h_input_tokens"`
}

type outputDetails struct {
	Reasoning Count `json:"reasoning_tokens"`
	Thinking  Count `json:"thinking_tokens"`
	Audio     Count `json:"audio_tokens"`
}

// Usage gives the counts under whichever names they have.
func (a *APIUsage) Usage() Usage {
	prompt, output := cmp.Or(a.PromptDetails, a.InputDetails), cmp.Or(a.CompletionDetails, a.OutputDetails)
	u := Usage{
		Total: a.Total, CacheInside: !a.isAnthropic(),
		Input:     cmp.Or(a.Prompt, a.Input),
		Read:      larger(prompt.Cached, a.CacheRead, a.CacheHit),
		Write:     larger(a.CacheCreation, prompt.Creation, prompt.Write, prompt.ExplicitWrite),
		Long:      cmp.Or(a.Lifetimes.Long, prompt.Lifetimes.Long),
		Output:    cmp.Or(a.Completion, a.Output),
		Reasoning: cmp.Or(output.Reasoning, output.Thinking),
	}
	// Gemini leaves out a cached count of zero. LiteLLM then lists the whole prompt as text or audio that
	// was not cached.
	if !u.Read.Known() && prompt.Text.Known() && prompt.Text.Plus(prompt.Audio) == u.Input {
		u.Read = CountOf(0)
	}
	return u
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

// isAnthropic reports whether the usage has Anthropic's own shape, whose input
// leaves out the cache.
func (a *APIUsage) isAnthropic() bool {
	return !a.Prompt.Known() && a.InputDetails == promptDetails{} && (a.CacheRead.Known() || a.CacheCreation.Known())
}

// Terms fills in what a call, whose counts are set, was billed for besides them.
func (a *APIUsage) Terms(c *model.Call) {
	prompt, output := cmp.Or(a.PromptDetails, a.InputDetails), cmp.Or(a.CompletionDetails, a.OutputDetails)
	c.WebSearches = larger(a.Tools.Searches, prompt.Searches).Count
	c.ServiceTier = ServiceTier(a.Speed, a.ServiceTier)
	c.Region, c.ExplicitCache = Region(string(a.Region)), prompt.CacheType == "ephemeral"
	c.Logged = cmp.Or(c.Logged, a.Cost.USD, ParseCost(string(a.Ticks.Value), -10).USD)
	AddAudio(c, prompt.Audio, output.Audio)
}
