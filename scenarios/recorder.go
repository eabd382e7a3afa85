package scenarios

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Sessions begin in the four weeks from firstDay, when every model had a price.
var firstDay = model.TimeOf(time.Date(2026, time.November, 16, 0, 0, 0, 0, time.UTC))

var gatewayFee = new(model.USDOf(decimal.New(1, -4)))

// A recorder acts out one session's script, and writes down the calls.
type recorder struct {
	scenario *scenario
	agent    *agent
	cache    string

	dice
	session   *model.Session
	labels    model.Labels
	edge      *model.USD
	now       model.Time
	subagents int
}

// record overwrites s with the nth session of the recorder's scenario.
func (r *recorder) record(s *model.Session, seed uint64, n int) {
	// The cache condition is left out of the dice, so that it changes no work.
	r.dice = dice{rand.New(rand.NewPCG(seed, xxhash.Sum64String(fmt.Sprint(r.scenario.id, "/", r.agent.provider, "/", n))))}
	s.ID, s.Calls = fmt.Sprintf("%s-%s-%s-%d.%d", r.scenario.id, r.agent.provider, r.cache, seed, n), s.Calls[:0]
	r.session = s

	turns := r.scenario.script(r.dice)
	r.label(turns)
	day := time.Duration(7*r.between(0, 3)+r.between(0, 4)) * 24 * time.Hour
	r.now = firstDay.Add(day + r.seconds(8*3600, 17*3600))

	main := r.begin(model.MainThread, r.agent.main, r.draw(r.agent.firstPrompt))
	if r.scenario.id == olderModelShape {
		main.model = r.agent.older
	}
	for i := range turns {
		main.turn = strconv.Itoa(i + 1)
		r.play(main, &turns[i])
		if i == 0 && !r.scenario.shape {
			r.aside(main, model.Side, r.agent.small, r.between(300, 900), r.between(8, 25))
		}
	}
	if !r.scenario.shape && r.chance(400) {
		r.aside(main, model.Verify, r.agent.helper, r.between(3000, 12000), r.between(150, 600))
	}

	// Subagents' names sort before that of the main thread, which must come first.
	rank := func(c *model.Call) string { return strings.TrimPrefix(c.Thread, model.MainThread) }
	slices.SortStableFunc(s.Calls, func(a, b model.Call) int { return strings.Compare(rank(&a), rank(&b)) })
}

func (r *recorder) label(turns []turn) {
	hardest := slices.MaxFunc(turns, func(a, b turn) int { return int(a.level - b.level) }).level
	project, sort := pick(r.dice, projects...), "task"
	if r.scenario.shape {
		sort = "shape"
	}
	if project == gatewayProject {
		r.edge = gatewayFee
	}
	r.labels = model.Labels{
		{Name: "cache", Value: r.cache},
		{Name: "difficulty", Value: string(levels[hardest].difficulty)},
		{Name: "project", Value: project},
		{Name: model.SourceLabel, Value: model.Synthetic},
		{Name: sort, Value: r.scenario.id},
	}
	slices.SortFunc(r.labels, func(a, b model.Label) int { return strings.Compare(a.Name, b.Name) })
}

// play makes the calls of one turn.
func (r *recorder) play(th *thread, t *turn) {
	r.now = r.now.Add(t.pause)
	th.prompt += r.draw(userMessage)
	for i := range t.calls {
		if t.compacts && i == t.calls/2 || !r.scenario.shape && i > 0 && th.prompt > r.agent.compactAbove {
			r.compact(th)
		}
		first, kind := len(r.session.Calls), model.Step
		if i == t.calls-1 && t.fails != model.OK {
			r.fail(th, t.fails)
			kind = model.Retry
		}
		c := r.send(th, kind, r.draw(r.agent.output))
		th.prompt += c.Output.Or(0) - c.Reasoning.Or(0)
		if i == 0 {
			r.session.Calls[first].Jev, r.session.Calls[first].Override = t.jev, t.override
			c.WebSearches = model.CountOf(t.searches)
			th.prompt += t.reads
		}
		if i == t.calls-1 {
			break
		}
		if i == 0 && t.subagent {
			r.delegate()
		}
		th.prompt += r.draw(r.agent.toolResult)
		r.wait(r.draw(toolMS))
	}
}

// fail makes an attempt that has to be repeated.
func (r *recorder) fail(th *thread, status model.Status) {
	if status == model.Cut {
		r.send(th, model.Step, r.between(5, 60)).Status = status
	} else {
		r.add(th, model.Step).Status = status
	}
	r.wait(r.between(1000, 8000))
}

// compact has the history summarised, and starts again from the summary.
func (r *recorder) compact(th *thread) {
	summary := r.between(2000, 6000)
	r.send(th, model.Side, summary)
	th.prompt, th.cached, th.compacted = max(r.draw(r.agent.compacted), th.shared+summary), 0, true
}

// delegate runs a subagent, for which the main thread waits.
func (r *recorder) delegate() {
	r.subagents++
	th := r.begin("agent-"+strconv.Itoa(r.subagents), r.agent.helper, r.draw(r.agent.firstPrompt)*2/3)
	th.turn, th.long = "1", false
	r.play(th, &turn{calls: r.draw(subagentCalls)})
}

// aside makes a call that stands outside the conversation, and caches nothing.
func (r *recorder) aside(th *thread, kind model.Kind, name string, prompt, output int64) {
	c := r.add(th, kind)
	c.Model, c.Effort = name, model.Low
	c.Uncached, c.CacheRead, c.CacheWrite = model.CountOf(prompt), model.CountOf(0), model.CountOf(0)
	r.respond(c, output)
}

// add appends a call that starts now. The pointer is good until the next is added.
func (r *recorder) add(th *thread, kind model.Kind) *model.Call {
	s := r.session
	s.Calls = append(s.Calls, model.Call{
		Thread: th.name, Time: r.now, ID: s.ID + "/" + strconv.Itoa(len(s.Calls)+1), Turn: th.turn,
		Model: th.model, Effort: model.High, Kind: kind, Compacted: th.compacted, Labels: r.labels,
	})
	th.compacted = false
	return &s.Calls[len(s.Calls)-1]
}

// respond fills in a call's answer, and waits for it.
func (r *recorder) respond(c *model.Call, output int64) {
	const tokensPerMS = 40 // of the prompt that was not read from the cache
	first := r.draw(firstOutputMS) + (c.Uncached.Or(0)+c.CacheWrite.Or(0))/tokensPerMS
	latency := first + output*msPerOutputToken
	c.Output, c.Edge = model.CountOf(output), r.edge
	c.FirstOutputMS, c.LatencyMS = model.CountOf(first), model.CountOf(latency)
	if pct := r.agent.reasoningPct; pct > 0 {
		c.Reasoning = model.CountOf(output * r.between(0, 2*pct) / 100)
	}
	r.wait(latency)
}

func (r *recorder) wait(ms int64) { r.now = r.now.Add(time.Duration(ms) * time.Millisecond) }

// A thread is a growing prompt, and what the provider's cache holds of it.
type thread struct {
	name, model, turn string

	prompt    int64
	compacted bool // since the last call

	shared  int64 // the system prompt and tools
	cached  int64
	expires model.Time
	long    bool // writes are made at the long lifetime
}

func (r *recorder) begin(name, modelName string, prompt int64) *thread {
	th := &thread{name: name, model: modelName, prompt: prompt}
	th.long = r.agent.longLifetime > 0 && r.chance(750)
	th.shared = min(r.draw(r.agent.sharedPrefix), prompt*4/5)
	th.shared -= th.shared % r.agent.block
	return th
}

// send makes a call on the thread's prompt, which reads what the cache still holds
// and writes nearly all the rest.
func (r *recorder) send(th *thread, kind model.Kind, output int64) *model.Call {
	missed := !r.scenario.shape && r.chance(r.agent.missPerMille)
	if missed || r.now > th.expires {
		th.cached = 0
	}
	read := th.cached
	if r.cache == Warm {
		read = max(read, th.shared)
	}
	extent := th.prompt - r.between(1, 8)
	extent = max(read, extent-extent%r.agent.block)

	c := r.add(th, kind)
	c.Uncached, c.CacheRead, c.CacheWrite = model.CountOf(th.prompt-extent), model.CountOf(read), model.CountOf(extent-read)
	th.cached, th.expires, c.CacheWriteLong = extent, r.now.Add(r.agent.lifetime), model.CountOf(0)
	if th.long {
		th.expires, c.CacheWriteLong = r.now.Add(r.agent.longLifetime), c.CacheWrite
	}
	r.respond(c, output)
	return c
}
