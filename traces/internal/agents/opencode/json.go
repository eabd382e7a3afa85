package opencode

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// JSON is an export, a list of messages from the server, a message's own file, or
// the output of a run.
var JSON = &record.Format{
	Name: "opencode", Standing: record.AgentLog,
	Recognize: record.Recognize(
		record.Shape{"info/id=ses_*"},
		record.Shape{"info/sessionID=ses_*", "info/role"},
		record.Shape{"messages/info/sessionID", "messages/info/role"},
		record.Shape{"sessionID=ses_*", "role", "time/created"},
		record.Shape{"part/sessionID", "part/messageID", "sessionID", "type"},
	),
	Read: record.Read(readJSON),
}

// An object is a message, a wrapper of one, or an event of a run.
type object struct {
	message
	Info      *message    `json:"info"`
	Timestamp record.Time `json:"timestamp"`
	Part      struct {
		Message record.Name `json:"messageID"`
		Tokens  *tokens     `json:"tokens"`
		Cost    record.Cost `json:"cost"`
	} `json:"part"`
}

func readJSON(r *record.Reader) {
	var loose thread // for messages that are in no export
	for range r.Objects() {
		var o object
		var messages []*message
		list := func(key string) {
			if key != "messages" {
				return
			}
			for range r.Items() {
				if o := new(object); r.Decode(o) {
					messages = append(messages, cmp.Or(o.Info, &o.message))
				}
				r.Limit(len(messages))
			}
		}
		switch {
		case !r.DecodeRest(&o, list, "step_finish"):
		case len(messages) > 0:
			addExport(r, cmp.Or(o.Info, &message{}), messages)
		case o.Type == "step_finish" && o.Part.Tokens != nil:
			loose.turn = cmp.Or(loose.turn, o.Part.Message) // a run answers one prompt
			addStep(r, &o, loose.turn)
		default:
			loose.add(r, cmp.Or(o.Info, &o.message))
		}
	}
}

func addExport(r *record.Reader, session *message, messages []*message) {
	t := thread{session: string(session.ID), folder: session.Folder, began: session.Time.Created.At,
		early: predatesSplit(string(session.Version.Value))}
	if session.Parent != "" {
		t.session, t.name = string(session.Parent), string(session.ID)
	}
	var input int64
	for _, m := range messages {
		if t.add(r, m); m.Tokens != nil {
			input += m.Tokens.Input.Or(0)
		}
	}
	if session.Tokens != nil && session.Tokens.Input.Or(0) > input {
		r.Note("an export of OpenCode states more tokens than its messages hold; " +
			"the messages are counted, so calls may be missing")
	}
}

// addStep takes the end of a step of a run. It gets the id that its message has in the
// database, so that the two count once.
func addStep(r *record.Reader, o *object, turn record.Name) {
	u := o.Part.Tokens.usage(false)
	created := createdAt(o.Part.Message, o.Timestamp.At)
	c := model.Call{
		Logged: o.Part.Cost.USD, Time: created, Turn: string(turn), LatencyMS: record.Latency(created, o.Timestamp.At),
		Labels: record.Agent(agent, ""),
	}
	r.Fill(&c, u)
	c.ID = callID(&c, u)
	r.Note("the output of opencode run names no model, so its cost is UNKNOWN; " +
		"name OpenCode's database or an export of the session too")
	r.Add(cmp.Or(string(o.Session), c.ID), c)
}

// createdAt gives the time of a message, shortly before a known one. Its id opens with
// the low 36 bits of the millisecond, in hex.
func createdAt(id record.Name, soonAfter model.Time) model.Time {
	const bits, longestCall = 36, 24 * 60 * 60 * 1000
	digits := strings.TrimPrefix(string(id), "msg_")
	low, err := strconv.ParseInt(digits[:min(len(digits), bits/4)], 16, 64)
	now := int64(soonAfter / 1000)
	if age := (now - low) & (1<<bits - 1); err == nil && age < min(now, longestCall) {
		return model.Time(now-age) * 1000
	}
	return soonAfter
}
