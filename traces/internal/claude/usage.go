package claude

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

type usage struct {
	tokens
	Speed         agentlog.Name `json:"speed"`
	ServiceTier   agentlog.Name `json:"service_tier"`
	ServerToolUse struct {
		WebSearches agentlog.Count `json:"web_search_requests"`
	} `json:"server_tool_use"`
	Iterations []iteration `json:"iterations"`
}

// An iteration is one pass of a model in answer to a request.
type iteration struct {
	tokens
	Type  agentlog.Name `json:"type"`
	Model agentlog.Name `json:"model"`
}

type tokens struct {
	Input  agentlog.Count `json:"input_tokens"`
	Read   agentlog.Count `json:"cache_read_input_tokens"`
	Write  agentlog.Count `json:"cache_creation_input_tokens"`
	Output agentlog.Count `json:"output_tokens"`
	Split  struct {
		Long agentlog.Count `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func (t *tokens) sum() int64 { return t.Input.Or(0) + t.Read.Or(0) + t.Write.Or(0) + t.Output.Or(0) }

func (t *tokens) fill(c *model.Call) {
	c.Uncached, c.CacheRead, c.CacheWrite, c.Output = t.Input.Count, t.Read.Count, t.Write.Count, t.Output.Count
	c.CacheWriteLong = model.Count{}
	if t.Write.Known() && t.Split.Long.Known() {
		c.CacheWriteLong = model.CountOf(min(t.Split.Long.Or(0), t.Write.Or(0)))
	}
}

func (u *usage) serviceTier() string {
	return cmp.Or(agentlog.ServiceTier(u.Speed), agentlog.ServiceTier(u.ServiceTier))
}

// An extra is an iteration that is billed on top of the usage's own counts.
type extra struct {
	iteration
	index int
}

// extras lists the iterations that the top level leaves out. It holds only those
// that wrote the answer, and after a fallback only those of the model that took
// over. An extra's model is left empty where nothing says which it was.
func (u *usage) extras(served, advisor agentlog.Name) []extra {
	var extras []extra
	room, answered, fellBack := u.sum(), false, false
	for i, it := range slices.Backward(u.Iterations) {
		switch it.Type {
		case "message", "fallback_message", "":
			replaced := answered && (fellBack || it.Model != "" && it.Model != served)
			answered, fellBack = true, fellBack || it.Type == "fallback_message"
			if !replaced || it.sum() <= room {
				room -= it.sum()
				continue
			}
		case "advisor_message":
			it.Model = cmp.Or(it.Model, advisor)
		case "compaction":
			it.Model = cmp.Or(it.Model, served)
		}
		extras = append(extras, extra{it, i})
	}
	slices.Reverse(extras)
	return extras
}
