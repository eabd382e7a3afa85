package main_test

import (
	"bytes"
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/traces"
)

// This file uses every Go name that the manual promises, as another module would: from here no
// internal package can be imported. A change that stops it compiling breaks users' programs.

var (
	_ replay.Router = (*embeddedGate)(nil)
	_ model.Source  = (*traces.Set)(nil)

	_ func(context.Context, []string, traces.Options) (*traces.Set, error) = traces.Open

	_ = []report.Record{
		new(report.Run), new(report.Advice), new(report.Sweep), new(report.Explanation), new(report.Payback), new(report.Backtest),
		new(report.Savings), new(report.Plan), new(report.Verdict), new(report.Calibration), new(report.Decisions),
	}
)

// An embeddedGate is a router of one's own that embeds this project's gate, as docs/own-gate.md shows.
type embeddedGate struct {
	rules gate.Rules
	gate  *gate.Gate
	state gate.State
}

func (e *embeddedGate) Begin(_, _ string, ladder [model.Long]*model.Spec, day model.Date) error {
	e.gate, e.state = gate.New(e.rules, gate.NewLadder(day, ladder[0], ladder[1], ladder[2], ladder[3])), gate.State{}
	return nil
}

func (e *embeddedGate) Route(r *gate.Request) (replay.Answer, error) {
	asked := e.gate.NeedsSignal(e.state, r)
	d := e.gate.Route(&e.state, r)
	return replay.Answer{Tier: d.Tier, Effort: d.Effort, Reason: d.Reason.String(), AskedJev: asked}, nil
}

func (e *embeddedGate) Observe(r *gate.Response) error {
	e.gate.Observe(&e.state, r)
	return nil
}

var nineOClock = model.TimeOf(time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC))

func easyTurn() *model.Signal {
	return &model.Signal{
		Tier: model.Fast, Confidence: model.ScoreOf(0.95), Complexity: model.ScoreOf(0.1), Reasoning: model.ScoreOf(0.1), Tokens: model.CountOf(0),
	}
}

// oneCall sends 10,000 uncached tokens to a model that charges $5 for a million.
func oneCall() model.Sessions {
	none := model.CountOf(0)
	return model.Sessions{{ID: "s", Calls: []model.Call{{
		Thread: model.MainThread, Time: nineOClock, Turn: "1", Model: "claude-opus-4-6", Jev: easyTurn(),
		Uncached: model.CountOf(10_000), CacheRead: none, CacheWrite: none, Output: none,
	}}}}
}

func builtin(t *testing.T) policy.Policy {
	p, err := policy.Builtin("v1.1")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestThePromisedGate(t *testing.T) {
	p, book := builtin(t), pricebook.Builtin()
	var models policy.Tiers
	models, _ = p.Tiers("anthropic")
	g := gate.New(p.Rules, gate.NewLadder(book.AsOf(), book.Lookup(models[0]), book.Lookup(models[1]), book.Lookup(models[2]), book.Lookup(models[3])))

	var state gate.State
	d := g.Route(&state, &gate.Request{Time: nineOClock, NewTurn: true, Prompt: gate.PromptOf(12_000), Signal: easyTurn()})
	g.Observe(&state, &gate.Response{Time: nineOClock, Read: model.CountOf(0), Cached: model.CountOf(12_000)})
	if d.Tier != model.Fast || state.Tier != d.Tier {
		t.Errorf("an easy first turn is served on %v, and the state holds %v", d.Tier, state.Tier)
	}
}

func TestThePromisedRun(t *testing.T) {
	p := builtin(t)
	arms := []replay.Arm{replay.Recorded.Under(p), replay.FixedStrong.Under(p), replay.FixedBalanced.Under(p), replay.Gate.Under(p)}
	var visited []string
	totals, err := replay.Run(t.Context(), oneCall(), replay.Options{Book: pricebook.Builtin()}, arms, func(_ int, o *replay.Outcome) error {
		visited = append(visited, o.Session.ID)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	want := model.USDOf(decimal.New(5, -2))
	if got := totals.Brief(0).USD; got == nil || got.Cmp(want) != 0 || got.Add(want).Decimal().String() != "0.1" || len(visited) != 1 {
		t.Errorf("%s cost %v in the sessions %v, want %v in one", arms[0].Name, got, visited, want)
	}
}

func TestThePromisedComparisonAndItsRecord(t *testing.T) {
	p := builtin(t)
	run, err := compare.Run(t.Context(), oneCall(), compare.Options{
		Options: replay.Options{Workers: 1}, Policies: []policy.Policy{p},
		External: func(int) (replay.Router, error) { return &embeddedGate{rules: p.Rules}, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	report.Seal(run, "test")
	stored, err := json.Marshal(run)
	if err != nil {
		t.Fatal(err)
	}
	record, err := report.Read(bytes.NewReader(stored), "run.json")
	if err != nil || len(report.Verify(record)) > 0 {
		t.Fatalf("the stored report is not intact: %v", err)
	}
	costs := map[string]model.USD{}
	for _, arm := range record.(*report.Run).Arms {
		costs[arm.Name] = arm.KnownUSD
	}
	if own := costs[report.External]; own.Sign() <= 0 || own != costs[p.Name] {
		t.Errorf("the embedded gate cost %v, and the built-in one %v", own, costs[p.Name])
	}
}
