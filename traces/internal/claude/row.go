package claude

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/traces/internal/agentlog"
)

// A row is what is kept of a line.
type row struct {
	entry
	SessionID   agentlog.Name `json:"sessionId"`
	AgentID     agentlog.Name `json:"agentId"`
	ParentUUID  agentlog.Name `json:"parentUuid"`
	IsSidechain bool          `json:"isSidechain"`
	Cwd         string        `json:"cwd"`
	Data        struct {
		Type    agentlog.Name            `json:"type"`
		AgentID agentlog.Name            `json:"agentId"`
		Message agentlog.IfObject[entry] `json:"message"`
	} `json:"data"`
}

// An entry is the part of a row that a progress row copies from a subagent.
type entry struct {
	Type             agentlog.Name `json:"type"`
	Subtype          agentlog.Name `json:"subtype"`
	UUID             agentlog.Name `json:"uuid"`
	Timestamp        agentlog.Time `json:"timestamp"`
	RequestID        agentlog.Name `json:"requestId"`
	Effort           agentlog.Name `json:"effort"`
	AdvisorModel     agentlog.Name `json:"advisorModel"`
	IsMeta           bool          `json:"isMeta"`
	IsCompactSummary bool          `json:"isCompactSummary"`
	RetryInMS        float64       `json:"retryInMs"`
	Error            agentlog.IfObject[struct {
		Status agentlog.Count `json:"status"`
	}] `json:"error"`
	Message struct {
		ID         agentlog.Name `json:"id"`
		Model      agentlog.Name `json:"model"`
		StopReason agentlog.Name `json:"stop_reason"`
		Content    content       `json:"content"`
		Usage      *usage        `json:"usage"`
	} `json:"message"`
}

// matters reports whether rows of a type have any bearing on calls.
func matters(typ, subtype string) bool {
	return typ == "user" || typ == "assistant" ||
		subtype == "agent_progress" || subtype == "api_error" || subtype == "compact_boundary"
}

// startsTurn reports whether a user row is a prompt.
func (e *entry) startsTurn() bool {
	return !e.IsMeta && !e.IsCompactSummary && !e.Message.Content.notPrompt
}

// content is all that is kept of a message's text or blocks.
type content struct{ notPrompt bool }

func (c *content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		var text opening
		err := text.UnmarshalJSONFrom(dec)
		c.notPrompt = text.notice
		return err
	}
	var blocks []struct {
		Type agentlog.Name `json:"type"`
		Text opening       `json:"text"`
	}
	err := json.UnmarshalDecode(dec, &blocks)
	for i, block := range blocks {
		c.notPrompt = c.notPrompt || block.Type == "tool_result" || i == 0 && block.Text.notice
	}
	return err
}

// An opening says whether a text is one of the notices that Claude Code writes
// in the user's name.
type opening struct{ notice bool }

var notices = [][]byte{
	[]byte("[Request interrupted"), []byte("<command-name>"), []byte("<local-command-"), []byte("<bash-"),
}

func (o *opening) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	quoted, err := dec.ReadValue()
	if err != nil || quoted.Kind() != '"' {
		return err
	}
	var buffer [64]byte
	start, _ := jsontext.AppendUnquote(buffer[:0], quoted[:min(len(quoted), len(buffer))]) // it may end early
	for _, notice := range notices {
		o.notice = o.notice || bytes.HasPrefix(start, notice)
	}
	return nil
}
