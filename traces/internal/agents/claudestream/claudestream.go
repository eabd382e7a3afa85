// Package claudestream reads what "claude -p" prints as stream-json or json.
//
// Its assistant rows are written before their output is counted, and some calls
// have no row at all. The true counts come at the end of a turn, in a result row:
// usage is the sum of the turn's main thread, and modelUsage that of everything so
// far, by model. The first is shared out among the turn's calls, and the second is
// booked as a total, of which the merger keeps what no call accounts for.
package claudestream

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is the saved output of a headless run of Claude Code.
var Format = &record.Format{
	Name: "claude-stream", Standing: record.AgentOutput,
	Recognize: record.Recognize(
		record.Shape{"session_id", "subtype=init", "type=system"},
		record.Shape{"parent_tool_use_id", "session_id", "type=assistant"},
		record.Shape{"total_cost_usd", "session_id", "type=result"},
	),
	Read:   record.Read(read),
	Settle: settle,
}

const agent = "claude-code"

type row struct {
	Type      record.Name `json:"type"`
	Subtype   record.Name `json:"subtype"`
	Session   record.Name `json:"session_id"`
	UUID      record.Name `json:"uuid"`
	Time      record.Time `json:"timestamp"`
	Thread    record.Name `json:"parent_tool_use_id"`
	RequestID record.Name `json:"request_id"`
	Message   message     `json:"message"`
	Model     record.Name `json:"model"`
	Folder    record.Name `json:"cwd"`

	// Event is a piece of the provider's stream, as --include-partial-messages prints it.
	Event struct {
		Type  record.Name     `json:"type"`
		Usage record.APIUsage `json:"usage"`
	} `json:"event"`

	Usage      record.APIUsage            `json:"usage"`
	ModelUsage map[record.Name]modelUsage `json:"modelUsage"`
}

type message struct {
	ID         record.Name      `json:"id"`
	Model      record.Name      `json:"model"`
	StopReason record.Name      `json:"stop_reason"`
	Usage      *record.APIUsage `json:"usage"`
}

// A run is the rows of one session that one process printed.
type run struct {
	*record.Reader
	session record.Name
	model   record.Name // that the process began with
	labels  model.Labels

	calls     []model.Call
	byID      map[record.Name]int // the index of a call, by its message's id
	threads   map[record.Name]*thread
	turnStart int        // the index of the first call of the current turn
	now       model.Time // the latest time that a row gave
	results   []result
}

type thread struct {
	last      int        // the index of its latest call, or -1
	ready     model.Time // the time of its input since that call, or zero
	compacted bool
}

func read(r *record.Reader) {
	current := &run{Reader: r}
	for range r.Objects() {
		var row row
		if !r.Decode(&row, "assistant", "result") {
			continue
		}
		if current.byID == nil || row.Session != "" && row.Session != current.session {
			current.finish()
			current = &run{Reader: r, session: row.Session, labels: record.Agent(agent, ""),
				byID: map[record.Name]int{}, threads: map[record.Name]*thread{}}
		}
		current.add(&row)
	}
	current.finish()
}

func (r *run) add(row *row) {
	t := r.threads[row.Thread]
	if t == nil {
		t = &thread{last: -1}
		r.threads[row.Thread] = t
	}
	r.now = cmp.Or(row.Time.At, r.now)
	switch {
	case row.Subtype == "init":
		r.model, r.labels, r.turnStart = row.Model, record.Agent(agent, row.Folder), len(r.calls)
	case row.Subtype == "compact_boundary":
		t.compacted = true
	case row.Type == "user":
		t.ready = row.Time.At
	case row.Type == "assistant" && row.Message.Usage == nil:
		r.Note("an answer in a stream like that of claude -p has no token counts, so its cost is missing")
	case row.Type == "assistant" && row.Message.Model != "<synthetic>":
		r.answer(t, row)
	case row.Event.Type == "message_delta" && t.last >= 0:
		c, final := &r.calls[t.last], row.Event.Usage.Output
		if c.OutputPartial && final.Or(-1) >= c.Output.Or(0) {
			c.Output, c.OutputPartial = final.Count, false
		}
	case row.Type == "result":
		r.endTurn(row)
	}
}

// answer takes in one of the rows of a call, which has one for each block of content.
func (r *run) answer(t *thread, row *row) {
	m := &row.Message
	id := cmp.Or(m.ID, row.UUID, record.Name(model.Digest(r.session, len(r.calls), m.Usage.Usage().Key())))
	i, seen := r.byID[id]
	if !seen {
		i = len(r.calls)
		r.calls = r.Append(r.calls, model.Call{
			ID: string(id + ":" + row.RequestID), Thread: string(row.Thread), Model: string(m.Model), Labels: r.labels,
			Time: cmp.Or(t.ready, r.now), LatencyMS: record.Latency(t.ready, row.Time.At), Turn: "1",
			OutputPartial: true, Compacted: t.compacted,
		})
		if row.Thread == "" { // a resumed session goes on in another file, where a number would start again
			r.calls[i].Turn = r.calls[r.turnStart].ID
		}
		r.byID[id], *t = i, thread{last: i}
	}
	c := &r.calls[i]
	if u := m.Usage.Usage(); u.Output.Or(-1) >= c.Output.Or(-1) {
		u.CacheInside = false
		r.Fill(c, u)
		m.Usage.Terms(c)
	}
	c.OutputPartial = c.OutputPartial && m.StopReason == ""
}

// endTurn takes in a result.
func (r *run) endTurn(row *row) {
	turn := r.calls[r.turnStart:]
	var all, main record.Sum
	var stubs []*model.Call
	for i := range turn {
		c := &turn[i]
		if all.Add(c); c.Thread == "" {
			if main.Add(c); c.OutputPartial {
				stubs = append(stubs, c)
			}
		}
	}
	var stated model.Call
	turnUsage := row.Usage.Usage()
	turnUsage.CacheInside = false
	r.Fill(&stated, turnUsage)
	var billed record.Sum
	billed.Add(&stated)
	if rest := billed.Output() - main.Output(); rest >= 0 && billed.Prompt() == main.Prompt() {
		for i, c := range stubs {
			c.Output = model.CountOf(c.Output.Or(0) + record.Share(rest, int64(i), int64(len(stubs))))
			r.infer(c)
		}
	}

	res := result{id: cmp.Or(string(row.UUID), model.Digest(len(r.calls), billed)), own: max(all.Prompt(), billed.Prompt())}
	for _, name := range slices.Sorted(maps.Keys(row.ModelUsage)) {
		res.add(r.Reader, name, row.ModelUsage[name])
	}
	switch {
	case len(res.models) == 0 && len(turn) == 0 && billed.Prompt() > 0: // the first versions had no modelUsage
		stated.Model = string(r.model)
		res.models = append(res.models, stated)
	case !res.covers(turn):
		if len(res.models) > 0 {
			r.Note("a result of claude -p has no total for a model that answered, so its totals were not used, " +
				"and calls that have no row are missing")
		}
		res.models = nil
	default: // the total holds the output that subagents' rows lack
		for i := range turn {
			if turn[i].OutputPartial {
				r.infer(&turn[i])
			}
		}
	}
	r.results, r.turnStart = append(r.results, res), len(r.calls)
}

// infer marks a call whose own output is not logged, though the sum that it is in is.
func (r *run) infer(c *model.Call) {
	c.OutputPartial, c.Labels = false, record.Label(c.Labels, record.SharedOutputLabel, "true")
}

// finish hands over the calls, and holds the results for settle.
func (r *run) finish() {
	if len(r.calls)+len(r.results) == 0 {
		return
	}
	session := string(r.session)
	if first := r.calls[:min(1, len(r.calls))]; session == "" && len(first) > 0 {
		session = record.Unnamed(model.Call{ID: first[0].ID})
	} else if session == "" {
		session = record.Unnamed(model.Call{ID: r.results[0].id})
	}
	place := model.Call{Time: r.now, Turn: "1", Labels: r.labels}
	if len(r.calls) > 0 {
		r.calls[0].Time = cmp.Or(r.calls[0].Time, r.firstTime())
	}
	r.AddInOrder(session, r.calls)
	var rows record.Sum
	for i := range r.calls {
		c := &r.calls[i]
		if rows.Add(c); c.Thread == model.MainThread {
			place.Turn = c.Turn
		}
		place.Time, place.Undated = max(place.Time, min(c.Time+1, model.MaxTime-1)), c.Undated
	}
	if place.Time == 0 {
		place.Time, place.Undated = record.UndatedTime, true
	}
	beyond := false
	for _, res := range r.results {
		res.hold(r.Reader, session, place)
		sum := res.sum()
		beyond = beyond || sum.Prompt() > rows.Prompt()
	}
	if beyond {
		r.Note("claude -p gives some usage only as a total, such as that of helpers, " +
			"hidden subagents and earlier runs of a resumed session; " +
			"what no other call accounts for is booked as side calls, which no arm routes")
	}
}

// firstTime dates the first call of a run whose only times come after its last call.
func (r *run) firstTime() model.Time {
	if slices.ContainsFunc(r.calls, func(c model.Call) bool { return c.Time != 0 }) {
		return 0
	}
	return r.now
}
