// Package gemini reads the chats that Gemini CLI records.
//
// A chat is a header and then its messages, a line each, or in early versions one
// document. A message is written again whenever it changes, and again in each
// snapshot of the history, so the last copy that has tokens counts. A rewind takes
// messages out of the history, but they were billed, so it is ignored.
package gemini

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is a chat of Gemini CLI.
var Format = &record.Format{
	Name: "gemini-cli", Standing: record.AgentLog,
	Recognize: record.Recognize(record.Shape{"projectHash", "sessionId"}, record.Shape{"tokens/thoughts", "type=gemini"}),
	Read:      record.Read(read),
	Folders:   folders,
}

// folders includes the place under .cache to which Gemini CLI writes from the sandbox of macOS.
func folders(home string) []string {
	home = cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home)
	return append(record.Within(home, ".gemini/tmp/*/chats"), record.Within(home, ".cache/.gemini/tmp/*/chats")...)
}

// A row is a header or a message.
type row struct {
	Session record.Name `json:"sessionId"`
	Kind    record.Name `json:"kind"`

	ID      record.Name  `json:"id"`
	Type    record.Name  `json:"type"`
	Time    record.Time  `json:"timestamp"`
	Model   record.Name  `json:"model"`
	Content isToolResult `json:"content"`
	Tokens  *struct {
		Input    record.Count `json:"input"`
		Cached   record.Count `json:"cached"`
		Tool     record.Count `json:"tool"`
		Output   record.Count `json:"output"`
		Thoughts record.Count `json:"thoughts"`
		Total    record.Count `json:"total"`
	} `json:"tokens"`
}

// isToolResult says whether a message's content holds what a tool gave back.
type isToolResult bool

// UnmarshalJSONFrom takes any content.
func (is *isToolResult) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	type part = record.Optional[struct {
		Response *struct{} `json:"functionResponse"`
	}]
	return record.Each(d, func(p *part) { *is = *is || p.Value.Response != nil })
}

type chat struct {
	*record.Reader
	session  record.Name
	subagent bool

	calls []model.Call
	seen  map[record.Name]int // the index of a message's call, or -1
	turns record.Turns
	ready model.Time // the time of the input since the last call, or zero
}

func read(r *record.Reader) {
	c := &chat{Reader: r, seen: map[record.Name]int{}}
	for range r.Objects() {
		c.object()
	}
	// A subagent's chat lies in a folder that is named after its parent's session.
	session, thread := cmp.Or(string(c.session), record.Unnamed(c.calls[:min(1, len(c.calls))]...)), ""
	if path, err := filepath.Abs(r.File.Path); err == nil && c.subagent &&
		filepath.Base(filepath.Dir(filepath.Dir(path))) == "chats" {
		session, thread = filepath.Base(filepath.Dir(path)), session
	}
	labels := record.Agent("gemini-cli", "")
	for i := range c.calls {
		c.calls[i].Thread, c.calls[i].Labels = thread, labels
	}
	r.AddInOrder(session, c.calls)
}

// object takes a row, and the messages inside it.
func (c *chat) object() {
	inner := func(key string) {
		switch key {
		case "$set":
			c.object()
		case "messages":
			for range c.Items() {
				if row := new(row); c.Decode(row, "gemini") {
					c.add(row)
				}
			}
		}
	}
	if row := new(row); c.DecodeRest(row, inner, "gemini") {
		c.add(row)
	}
}

func (c *chat) add(row *row) {
	// A resumed chat is given a new id, but what was imported before has the first.
	c.session, c.subagent = cmp.Or(c.session, row.Session), c.subagent || row.Kind == "subagent"
	id := cmp.Or(row.ID, record.Name(model.Digest(c.session, row.Type, row.Time)))
	i, seen := c.seen[id]
	switch {
	case row.Type == "user" && !seen:
		if c.seen[id], c.ready = -1, row.Time.At; !row.Content {
			c.turns.Prompt()
		}
	case row.Type == "gemini" && row.Tokens != nil:
		if !seen || i < 0 {
			i = len(c.calls)
			c.calls = c.Append(c.calls, model.Call{
				ID: string(id), Turn: c.turns.Next(), Time: cmp.Or(c.ready, row.Time.At),
				LatencyMS: record.Latency(c.ready, row.Time.At),
			})
			c.seen[id], c.ready = i, 0
		}
		t, call := row.Tokens, &c.calls[i]
		call.Model = cmp.Or(string(row.Model), call.Model)
		if call.Model == "gemini-3-flash" { // the name under which Gemini CLI serves this model to some accounts
			call.Model = "gemini-3.5-flash"
		}
		c.Fill(call, record.Usage{
			Input: t.Input.Plus(t.Tool), Read: t.Cached, Output: t.Output, Reasoning: t.Thoughts, Total: t.Total,
			CacheInside: true, ReasoningApart: true,
		})
	}
}
