package claude

import (
	"bytes"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// A row is what is kept of a line.
type row struct {
	entry
	sessionID, agentID, parentUUID, cwd string
	sidechain                           bool

	costState costState

	// A progress row has these.
	progress      string // its type
	progressAgent string
	copied        entry
}

// An entry is the part of a row that a progress row copies from a subagent.
type entry struct {
	typ, subtype, uuid string
	time               model.Time
	notPrompt          bool // a user row that the user did not write to the model

	requestID, messageID string
	model, advisorModel  string
	effort               model.Effort
	stopReason           string
	refusal              category // why the model refused, if the row says
	usage                *usage
	content              content

	searches int64 // that the tool WebSearch ran, in the row of its result

	httpStatus model.Count
	unsent     bool // the request failed before it reached the provider
	retryInMS  float64
}

// matters reports whether the entry has any bearing on calls.
func (e *entry) matters() bool {
	return e.typ == "user" || e.typ == "assistant" || e.subtype == "api_error" || e.subtype == "compact_boundary" ||
		e.subtype == "away_summary" || strings.HasPrefix(e.subtype, "model_refusal")
}

func (r *row) decode(d *record.Decoder) error {
	for key := range d.Fields() {
		switch string(key) {
		case "sessionId":
			r.sessionID = d.Name()
		case "agentId":
			r.agentID = d.Name()
		case "parentUuid":
			r.parentUUID = d.Name()
		case "cwd":
			r.cwd = d.Name()
		case "isSidechain":
			r.sidechain, _ = d.Bool()
		case "modelUsage":
			r.costState = decodeCostState(d)
		case "data":
			r.decodeProgress(d)
		default:
			r.decodeField(key, d)
		}
	}
	if r.matters() || r.typ == "cost-state" || r.progress == "agent_progress" && r.copied.matters() {
		return d.Misfit()
	}
	return nil
}

func (r *row) decodeProgress(d *record.Decoder) {
	for key := range d.Fields() {
		switch string(key) {
		case "type":
			r.progress = d.Name()
		case "agentId":
			r.progressAgent = d.Name()
		case "message":
			for key := range d.Fields() {
				r.copied.decodeField(key, d)
			}
		}
	}
}

func (e *entry) decodeField(key []byte, d *record.Decoder) {
	switch string(key) {
	case "type":
		e.typ = d.Name()
	case "subtype":
		e.subtype = d.Name()
	case "uuid":
		e.uuid = d.Name()
	case "timestamp":
		e.time = d.Time()
	case "isMeta", "isCompactSummary":
		set, _ := d.Bool()
		e.notPrompt = e.notPrompt || set
	case "requestId":
		e.requestID = d.Name()
	case "advisorModel":
		e.advisorModel = d.Name()
	case "effort":
		e.effort = d.Effort()
	case "message":
		e.decodeMessage(d)
	case "retryInMs":
		e.retryInMS, _ = d.Number(model.MaxCount)
	case "error", "cause":
		e.decodeError(d)
	case "apiRefusalCategory":
		e.refusal = categoryOf(d.Name())
	case "toolUseResult":
		e.searches = countSearches(d)
	}
}

func (e *entry) decodeMessage(d *record.Decoder) {
	for key := range d.Fields() {
		switch string(key) {
		case "id":
			e.messageID = d.Name()
		case "model":
			e.model = d.Name()
		case "stop_reason":
			e.stopReason = d.Name()
		case "stop_details":
			e.refusal = decodeCategory(d)
		case "content":
			e.content.decode(d)
			e.notPrompt = e.notPrompt || e.content.notPrompt
		case "usage":
			e.usage = decodeUsage(d)
		}
	}
}

// content is what is kept of a message's text or blocks: their sort and their
// size, and none of their words.
type content struct {
	notPrompt bool // it is a tool's result or a notice
	size      replySize
	searches  int      // uses of the tool WebSearch
	declined  category // why a fallback took over
}

func (c *content) decode(d *record.Decoder) {
	if !d.Is('[') {
		c.notPrompt = isNotice(d.Opening())
		return
	}
	for i := range d.Items() {
		c.decodeBlock(d, i == 0)
	}
}

func (c *content) decodeBlock(d *record.Decoder, first bool) {
	for key := range d.Fields() {
		switch string(key) {
		case "type":
			switch d.Name() {
			case "tool_result":
				c.notPrompt = true
			case "tool_use", "server_tool_use":
				c.size.tools++
			}
		case "name":
			if string(d.Opening()) == "WebSearch" {
				c.searches++
			}
		case "trigger":
			c.declined = decodeCategory(d)
		case "text":
			opening, length := d.Measure()
			c.notPrompt = c.notPrompt || first && isNotice(opening)
			c.size.text += length
		case "input":
			_, length := d.Measure()
			c.size.toolInput += length
		case "signature":
			_, length := d.Measure()
			c.size.signature += length
		}
	}
}

// notices begin the texts that Claude Code writes in the user's name.
var notices = []string{"[Request interrupted", "<command-name>", "<local-command-", "<bash-"}

func isNotice(text []byte) bool {
	return slices.ContainsFunc(notices, func(notice string) bool { return bytes.HasPrefix(text, []byte(notice)) })
}

// A replySize adds up the blocks of a reply, as model.Reply describes them.
type replySize struct{ text, toolInput, signature, tools int64 }

func (s *replySize) add(more replySize) {
	s.text += more.text
	s.toolInput += more.toolInput
	s.signature += more.signature
	s.tools += more.tools
}

// blanked reports whether a tool was called with no input at all, not even {}. The
// text of such a transcript was taken out, so its lengths mean nothing.
func (s *replySize) blanked() bool { return s.tools > 0 && s.toolInput == 0 }

// known gives nil for a reply with no length.
func (s *replySize) known() *model.Reply {
	if *s == (replySize{}) {
		return nil
	}
	count := func(n int64) model.Count { return model.CountOf(min(n, model.MaxCount)) }
	return &model.Reply{TextBytes: count(s.text), ToolInputBytes: count(s.toolInput),
		SignatureBytes: count(s.signature), Tools: count(s.tools)}
}
