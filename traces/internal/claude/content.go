package claude

import (
	"bytes"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// content is what is kept of a message's text or blocks: their sort and their
// size, and none of their words.
type content struct {
	notPrompt bool // it is a tool's result or a notice
	size      replySize
	searches  int      // uses of the tool WebSearch
	declined  category // why a fallback took over
}

func (c *content) decode(d *agentlog.Decoder) {
	if !d.Is('[') {
		c.notPrompt = isNotice(d.Opening())
		return
	}
	for i := range d.Items() {
		c.decodeBlock(d, i == 0)
	}
}

func (c *content) decodeBlock(d *agentlog.Decoder, first bool) {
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
	return &model.Reply{TextBytes: count(s.text), ToolInputBytes: count(s.toolInput), SignatureBytes: count(s.signature), Tools: count(s.tools)}
}
