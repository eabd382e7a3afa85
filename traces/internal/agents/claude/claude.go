// Package claude reads the transcripts that Claude Code writes.
//
// A transcript is a row for each content block, not for each call, and mixes the
// rows of subagents with those of the main thread. Read follows each thread, and
// gathers the rows of a call wherever they lie.
package claude

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is a transcript of Claude Code.
var Format = &record.Format{
	Name: agent, Standing: record.AgentLog,
	Recognize: recognize,
	Read:      read,
	Folders:   folders,
	Routine:   []string{noteBackground, noteSearches, noteRefusals, noteCostState},
}

// unnamedAgent begins the name of a subagent that has no id.
const unnamedAgent = "sidechain"

func recognize(head record.Head) bool {
	for keys := range record.PeekKeys(head.Text) {
		if keys.Has("payload") {
			return false // a row of Codex, which spares a look at the rest
		}
		var known bool
		switch keys["type"] {
		case "user", "assistant":
			known = keys.Has("message", "sessionId") || keys.Has("message", "timestamp")
		case "summary":
			known = keys.Has("leafUuid")
		case "file-history-snapshot", "queue-operation":
			known = true
		case "last-prompt", "ai-title", "custom-title", "permission-mode", "cost-state":
			known = keys.Has("sessionId")
		}
		if known || keys.Has("parentUuid", "isSidechain") {
			return true
		}
	}
	return false
}

// read takes from the path the session, the subagent and the project where the rows do not give them.
func read(_ context.Context, f *record.File) error {
	t := transcript{
		place: placeOf(f.Path),
		byKey: map[threadKey]*thread{}, byID: map[string]*attempt{}, chains: map[string]string{},
		byRow: map[string]*attempt{}, unlogged: map[unloggedRow]int{}, costStates: map[string]costState{},
	}
	if err := record.WalkLines(f, (*row).decode, t.add); err != nil {
		return err
	}
	return t.handOver(f)
}

type transcript struct {
	place      place
	cwd        string
	blanked    bool       // see replySize.blanked
	began, now model.Time // the first and the latest time that a row gave
	threads    []*thread
	byKey      map[threadKey]*thread
	byID       map[string]*attempt
	byRow      map[string]*attempt // by uuid, for the rows that have no request id
	unlogged   map[unloggedRow]int
	costStates map[string]costState // the last of each session
	chains     map[string]string    // the unnamed subagent of each row that has one
}

type threadKey struct{ session, name string }

func (t *transcript) add(line int, r *row) error {
	t.now = cmp.Or(r.time, t.now)
	t.began, t.cwd = cmp.Or(t.began, t.now), cmp.Or(t.cwd, r.cwd)
	e, name := &r.entry, model.MainThread
	switch {
	case r.typ == "progress" && r.progress == "agent_progress":
		e, name = &r.copied, cmp.Or(r.progressAgent, unnamedAgent)
	case t.place.agent != "" || r.sidechain && r.agentID != "":
		name = cmp.Or(r.agentID, t.place.agent)
	case r.sidechain:
		name = t.chain(r)
	}
	if r.typ == "cost-state" && len(r.costState) > 0 {
		t.costStates[cmp.Or(r.sessionID, t.place.session)] = r.costState
	}
	if r.typ == "ai-title" {
		t.unlogged[unloggedRow{note: noteBackground}] = 1
	}
	if !e.matters() {
		return nil
	}
	t.place.session = cmp.Or(r.sessionID, t.place.session)
	t.follow(t.thread(name), e, line)
	return nil
}

// follow takes in an entry of a thread.
func (t *transcript) follow(th *thread, e *entry, line int) {
	written := cmp.Or(e.time, t.now)
	switch {
	case e.typ == "user":
		th.user(e)
		t.addSearches(th, e, line)
	case e.subtype == "away_summary":
		t.unlogged[unloggedRow{noteBackground, th.rowID(e, line)}] = 1
	case strings.HasPrefix(e.subtype, "model_refusal"):
		th.explainRefusal(e.refusal)
	case e.subtype == "compact_boundary":
		th.compacted = true
	case e.subtype == "api_error":
		if id := "error:" + th.rowID(e, line); t.byID[id] == nil {
			t.byID[id] = th.begin(id, line, written)
			th.fail(t.byID[id], e)
		}
	case e.typ == "assistant" && e.usage != nil && e.model != "<synthetic>":
		t.attemptOf(th, e, line, written).answer(e)
		t.blanked = t.blanked || e.content.size.blanked()
		if e.content.searches > 0 {
			t.unlogged[unloggedRow{noteSearches, th.rowID(e, line)}] = e.content.searches
		}
	}
}

// chain names the subagent of a row that early versions wrote with no id. Such
// agents run side by side, so each is known by the prompt that its rows lead back to.
func (t *transcript) chain(r *row) string {
	name := cmp.Or(t.chains[r.parentUUID], unnamedAgent)
	if r.uuid == "" {
		return name
	}
	if r.parentUUID == "" && r.typ == "user" && !r.notPrompt {
		name = fmt.Sprintf("%s-%.8s", unnamedAgent, r.uuid)
	}
	t.chains[r.uuid] = name
	return name
}

// rowID names a row in the same way in every copy of it.
func (t *thread) rowID(e *entry, line int) string {
	if e.uuid != "" {
		return e.uuid
	}
	return fmt.Sprintf("%s/%s/%d", t.session, t.name, line)
}

func (t *transcript) thread(name string) *thread {
	key := threadKey{t.place.session, name}
	th := t.byKey[key]
	if th == nil {
		th = &thread{session: key.session, name: name}
		t.byKey[key], t.threads = th, append(t.threads, th)
	}
	return th
}

// handOver gives the file all that the transcript holds.
func (t *transcript) handOver(f *record.File) (err error) {
	labels := t.place.project(t.cwd)
	f.Began = t.began
	calls, named, former := map[string][]model.Call{}, map[string]*attempt{}, map[*thread][]string{}
	for _, th := range t.threads {
		th.attempts = slices.DeleteFunc(th.attempts, func(a *attempt) bool {
			if a.OutputPartial && !t.blanked {
				a.Reply = a.reply.known()
			}
			if a.Time, a.Labels = cmp.Or(a.Time, t.began), labels; a.Time == 0 {
				err = cmp.Or(err, f.Skip(a.line, record.ErrNoTime))
			}
			return a.Time == 0
		})
		former[th] = th.completeIDs(named)
	}
	for _, th := range t.threads {
		for _, id := range former[th] {
			if named[id] == nil {
				err = cmp.Or(err, f.Retract(th.session, []string{id}))
			}
		}
		if len(th.attempts) > 0 {
			calls[th.session] = th.appendCalls(slices.Grow(calls[th.session], len(th.attempts)))
		}
	}
	slices.SortFunc(f.Skipped, func(a, b record.Skip) int { return a.Line - b.Line })
	for text, n := range t.notes(len(t.costStates) > 0 && len(calls) <= 1) {
		f.Note(text, n)
	}
	for _, id := range slices.Sorted(maps.Keys(calls)) {
		// If the transcript holds another session's calls, its total may cover them.
		if state := t.costStates[id]; state != nil && len(calls) == 1 {
			calls[id] = state.appendTotals(calls[id], id)
		}
		record.Order(calls[id])
		err = cmp.Or(err, f.Add(&model.Session{ID: id, Calls: calls[id]}))
	}
	return err
}

// folders gives the one place that CLAUDE_CONFIG_DIR names, or else the two that
// releases of Claude Code have used.
func folders(home string) []string {
	if config := strings.TrimSpace(os.Getenv("CLAUDE_CONFIG_DIR")); config != "" {
		return []string{filepath.Join(config, "projects")}
	}
	return []string{filepath.Join(home, ".claude", "projects"), filepath.Join(home, ".config", "claude", "projects")}
}

// agent is the label that tells these calls from those of other agents.
const agent = "claude-code"

// A place is what a transcript's path says of it. Transcripts lie at
// projects/FOLDER/SESSION.jsonl and projects/FOLDER/SESSION/subagents/agent-AGENT.jsonl.
type place struct{ folder, session, agent string }

func placeOf(path string) place {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	parts := strings.Split(filepath.ToSlash(path), "/")
	at := len(parts) - 1
	var p place
	p.session, _, _ = strings.Cut(parts[at], ".jsonl")
	// Workflows keep their subagents up to two folders further down.
	for i, part := range slices.Backward(parts[:at]) {
		if part == "subagents" && i > 0 && i >= len(parts)-4 {
			at = i - 1
			p.agent, p.session = strings.TrimPrefix(p.session, "agent-"), parts[at]
			break
		}
	}
	if at >= 2 && parts[at-2] == "projects" {
		p.folder = parts[at-1]
	}
	return p
}

var dashed = regexp.MustCompile(`[^a-zA-Z0-9]`)

// project labels a transcript whose first working directory is cwd. The folder
// is named after the directory where the session began, with a dash for all but
// letters and digits; a subagent may start below that.
func (p place) project(cwd string) model.Labels {
	if cwd == "" {
		return record.Agent(agent, record.Name(p.folder))
	}
	asFolder := dashed.ReplaceAllString(cwd, "-")
	if p.folder != "" && len(asFolder) >= len(p.folder) && strings.EqualFold(asFolder[:len(p.folder)], p.folder) {
		rest := string([]rune(cwd)[len(p.folder):])
		if strings.IndexAny(rest, `/\`) == 0 {
			cwd = strings.TrimSuffix(cwd, rest)
		}
	}
	return record.Agent(agent, record.Name(cwd))
}
