package claude

import (
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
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

func (r *row) decode(d *agentlog.Decoder) error {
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

func (r *row) decodeProgress(d *agentlog.Decoder) {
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

func (e *entry) decodeField(key []byte, d *agentlog.Decoder) {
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

func (e *entry) decodeMessage(d *agentlog.Decoder) {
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
