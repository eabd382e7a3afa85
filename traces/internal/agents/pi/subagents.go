package pi

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Extensions run subagents as tools, and record them in the tool's result in one of three ways.
// The result holds the child's messages; or it names the child's own session file; or it has
// only the sum of the child's calls.

type toolDetails struct {
	Results []child `json:"results"`
	// Completions are of children that ran in the background.
	Completions []struct {
		Results []child `json:"results"`
	} `json:"completions"`
}

type child struct {
	Agent       record.Name `json:"agent"`
	Model       record.Name `json:"model"`
	SessionFile record.Name `json:"sessionFile"`
	Usage       *usage      `json:"usage"`
	Messages    []message   `json:"messages"`
}

// toolResult takes in the result of a tool, which may have called some model itself.
func (s *session) toolResult(e *entry) {
	details := &e.Message.Details.Value
	children := details.Results
	for _, done := range details.Completions {
		children = append(children, done.Results...)
	}
	children = slices.DeleteFunc(children, func(c child) bool { return !c.Usage.counts().Given() })
	if len(children) == 0 {
		s.side(e, "", e.Message.Usage)
		return
	}
	if e.Message.Usage != nil { // it is the sum of the children, which an earlier release took for a call
		s.retracted = append(s.retracted, s.sideCall(e, "", e.Message.Usage).ID)
	}
	for i, c := range children {
		s.addChild(e, i, &c)
	}
}

func (s *session) addChild(e *entry, i int, c *child) {
	sum := s.sideCall(e, string(c.Model), c.Usage)
	sum.ID += "/" + strconv.Itoa(i)
	sum.Thread = fmt.Sprintf("%s-%.8s", cmp.Or(c.Agent, "subagent"), model.Digest(sum.ID))
	if !slices.ContainsFunc(c.Messages, func(m message) bool { return m.Role == "assistant" && m.Usage != nil }) {
		s.sums = append(s.sums, childSum{sum, string(c.SessionFile)})
		return
	}
	for _, m := range c.Messages {
		if m.Role == "assistant" {
			call := model.Call{Thread: sum.Thread, Turn: "1", Labels: sum.Labels}
			s.complete(&call, &m, 0)
			s.calls = s.Append(s.calls, call)
		}
	}
}

// A childSum stands for a child's calls unless the child's own log turns up, which may be in
// another file or another import. That log is known by its counts or by its path, so sums and
// logs are held under both.
type childSum struct {
	call model.Call
	path string
}

// The roles of the parts.
const logRole, sumRole, namedRole = "log", "sum", "named"

func countsGroup(calls ...model.Call) string {
	var sum record.Sum
	for i := range calls {
		sum.Add(&calls[i])
	}
	return "counts " + model.Digest(sum.Prompt(), sum.Read(), sum.Output())
}

// pathGroup goes by the last three parts of a path, since the rest is that of the machine where pi ran.
func pathGroup(path string) string {
	path, _, _ = strings.Cut(path, ".jsonl")
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	return "path " + model.Digest(parts[max(0, len(parts)-3):])
}

// holdChildren holds the session's sums, and the session itself as a log that another's sum may stand for.
func (s *session) holdChildren(id string) {
	for _, sum := range s.sums {
		s.Hold(countsGroup(sum.call), record.Part{Session: id, Role: sumRole, Call: &sum.call})
		s.Hold(pathGroup(sum.path), record.Part{Session: id, Role: namedRole, Call: &sum.call})
	}
	if path, err := filepath.Abs(s.File.Path); err == nil && len(s.calls) > 0 {
		s.Hold(countsGroup(s.calls...), record.Part{Role: logRole})
		s.Hold(pathGroup(path), record.Part{Role: logRole})
	}
}

// settle books the sums of a group as side calls, or takes them back if it has a log.
func settle(_ string, parts []record.Part) error {
	logged := slices.ContainsFunc(parts, func(p record.Part) bool { return p.Role == logRole })
	for _, p := range parts {
		if p.Call == nil || !logged && p.Role != sumRole {
			continue
		}
		pieces, err := p.File.Split(*p.Call)
		for _, piece := range pieces {
			if logged {
				err = cmp.Or(err, p.File.Retract(p.Session, []string{piece.ID}))
			} else {
				err = cmp.Or(err, record.Add(p.File, p.Session, piece))
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.File.Path, err)
		}
	}
	return nil
}
