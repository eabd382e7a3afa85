package gate_test

import (
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
)

// A router serves one thread. A real one would keep a State for each.
type router struct {
	gate   *gate.Gate
	models policy.Tiers
	state  gate.State
}

// startRouter resumes from a saved state; "{}" is a new thread.
func startRouter(saved []byte) *router {
	p, err := policy.Builtin("v1.1")
	if err != nil {
		log.Fatal(err)
	}
	m, _ := p.Tiers("anthropic")
	book := pricebook.Builtin()
	ladder := gate.NewLadder(book.AsOf(), book.Lookup(m[0]), book.Lookup(m[1]), book.Lookup(m[2]), book.Lookup(m[3]))
	r := &router{gate: gate.New(p.Rules, ladder), models: m}
	if err := json.Unmarshal(saved, &r.state); err != nil {
		log.Fatal(err)
	}
	return r
}

// serve handles one request. A user's prompt starts a turn; a tool's result has none.
func (r *router) serve(now time.Time, prompt string, tokens int64) {
	request := gate.Request{Time: model.TimeOf(now), NewTurn: prompt != "", Prompt: gate.PromptOf(tokens)}
	if r.gate.NeedsSignal(r.state, &request) {
		request.Signal = askJev(prompt)
	}
	d := r.gate.Route(&r.state, &request)
	fmt.Printf("%s at %s effort, reason %q\n", r.models[d.Tier-model.Fast], d.Effort, d.Reason)

	// Here the request goes to the provider, whose answer says what it read from the cache.
	r.gate.Observe(&r.state, &gate.Response{Time: request.Time, Read: model.CountOf(tokens - 2000), Cached: model.CountOf(tokens)})
}

// askJev stands in for the classifier.
func askJev(prompt string) *model.Signal {
	tier, score := model.Strong, model.ScoreOf(0.9)
	if prompt == "Fix the typo." {
		tier, score = model.Fast, model.ScoreOf(0.1)
	}
	return &model.Signal{Tier: tier, Confidence: model.ScoreOf(0.95), Complexity: score, Reasoning: score}
}

// A live router embeds the gate, is restarted in the middle of a turn, and resumes with
// the pin and the cooldown intact.
func Example() {
	now := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	r := startRouter([]byte("{}"))
	r.serve(now, "Fix the typo.", 12_000)

	saved, err := json.Marshal(r.state)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", saved)

	r = startRouter(saved)
	r.serve(now.Add(1*time.Minute), "", 14_000)
	r.serve(now.Add(2*time.Minute), "Now find the deadlock.", 16_000)
	r.serve(now.Add(3*time.Minute), "It still hangs.", 18_000)

	// Output:
	// claude-haiku-5-5 at low effort, reason "cache-break-even"
	// {"tier":"fast","effort":"low","turns":1,"switches":1,"since_switch":0,"decided_at":"2026-12-01T09:00:00Z","responded_at":"2026-12-01T09:00:00Z","read_nothing":false}
	// claude-haiku-5-5 at low effort, reason ""
	// claude-haiku-5-5 at low effort, reason "switch-cooldown"
	// claude-opus-5-6 at high effort, reason "jev"
}
