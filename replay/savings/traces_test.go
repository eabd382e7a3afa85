package savings_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/savings"
)

const opus, sonnet, haiku = "claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5"

func minute(n int) model.Time { return model.TimeOf(time.Date(2026, 12, 1, 9, n, 0, 0, time.UTC)) }

// call uses a million uncached tokens, which cost $5 on Opus, $3 on Sonnet and $1 on Haiku.
func call(thread string, at int, name string, edits ...func(*model.Call)) model.Call {
	zero := model.CountOf(0)
	c := model.Call{
		Thread: thread, Time: minute(at), Turn: fmt.Sprint(at), Model: name,
		Uncached: model.CountOf(1e6), CacheRead: zero, CacheWrite: zero, CacheWriteLong: zero, Output: zero,
	}
	for _, edit := range edits {
		edit(&c)
	}
	return c
}

func byJev(c *model.Call) { c.Jev = &model.Signal{Tier: model.Balanced, Tokens: model.CountOf(1000)} }

func cached(read, written, output int64) func(*model.Call) {
	return func(c *model.Call) {
		c.Uncached, c.CacheRead, c.CacheWrite, c.Output = model.CountOf(0), model.CountOf(read), model.CountOf(written), model.CountOf(output)
	}
}

func measure(t *testing.T, opts savings.Options, calls ...model.Call) *report.Savings {
	t.Helper()
	s, err := savings.FromTraces(t.Context(), model.Sessions{{ID: "s", Calls: calls}}, opts)
	if err != nil {
		t.Fatal(err)
	}
	report.Seal(s, "test")
	if faults := report.Verify(s); len(faults) > 0 {
		t.Error(faults)
	}
	return s
}

// outcome gives the two totals, or the reasons why there are none.
func outcome(s *report.Savings) string {
	if s.SavedUSD == nil {
		return strings.Join(s.NoEstimate, "; ")
	}
	return fmt.Sprint(s.BaselineUSD, " - ", s.ServedUSD)
}

func TestBaselines(t *testing.T) {
	var own savings.Options
	fromOpus := savings.Options{SessionStart: true, StartModel: opus}
	side := func(c *model.Call) { c.Kind = model.Side }
	for _, c := range []struct {
		name  string
		opts  savings.Options
		calls []model.Call
		want  string
	}{
		{"a subagent follows the main thread's model of the moment", own,
			[]model.Call{call("main", 1, opus), call("main", 3, sonnet), call("a", 0, haiku), call("a", 2, haiku), call("a", 3, haiku)}, "21 - 11"},
		{"side calls neither count nor set the baseline", own,
			[]model.Call{call("main", 0, opus), call("main", 1, "unlisted", side), call("a", 2, haiku), call("a", 3, haiku, side)}, "10 - 6"},
		{"a rejected call is free", own,
			[]model.Call{call("main", 0, opus), call("a", 1, haiku), {Thread: "a", Time: minute(2), Status: model.Rejected}}, "10 - 6"},
		{"a write with no split is long", own,
			[]model.Call{call("main", 0, opus), call("a", 1, haiku, cached(0, 1e6, 0), func(c *model.Call) { c.CacheWriteLong = model.Count{} })}, "15 - 7"},
		{"context tiers do not apply", own, []model.Call{call("main", 0, "gpt-5.5"), call("a", 1, "gpt-5.4")}, "10 - 7.5"},
		{"calls before the period still set the baseline", savings.Options{Options: replay.Options{Since: minute(1), Until: minute(2)}},
			[]model.Call{call("main", 0, opus), call("a", 1, haiku), call("a", 2, haiku)}, "5 - 1"},
		{"Jev's switches keep the start model", fromOpus,
			[]model.Call{call("main", 0, sonnet), call("main", 1, haiku, byJev), call("a", 2, haiku)}, "15 - 5"},
		{"a change without Jev is the user's", fromOpus,
			[]model.Call{call("main", 0, haiku), call("main", 2, sonnet), call("main", 4, haiku, byJev), call("a", 1, haiku), call("a", 3, haiku)}, "17 - 7"},
		{"so is an override", fromOpus,
			[]model.Call{call("main", 0, sonnet), call("main", 0, sonnet, byJev, func(c *model.Call) { c.Override = model.Balanced })}, "8 - 6"},
		{"another spelling is no change", fromOpus, []model.Call{call("main", 0, haiku), call("main", 1, haiku+"-20251001")}, "10 - 2"},

		{"a main thread is its own baseline", own,
			[]model.Call{call("main", 0, opus), call("main", 1, haiku, byJev)}, "nothing ran on a model other than its baseline"},
		{"no main thread", own, []model.Call{call("a", 0, haiku)}, "some tokens have no baseline"},
		{"a partial output", fromOpus,
			[]model.Call{call("main", 0, haiku, func(c *model.Call) { c.OutputPartial = true })}, "the output was logged only in part in 1"},
		{"a call that was cut", fromOpus,
			[]model.Call{call("main", 0, haiku), {Thread: "main", Time: minute(1), Status: model.Cut}}, "a token count is missing in 1"},
		{"no write count on a model that bills writes", fromOpus,
			[]model.Call{call("main", 0, haiku, func(c *model.Call) { c.CacheWrite = model.Count{} })}, "a token count is missing in 1"},
		{"no write count on one that does not", fromOpus,
			[]model.Call{call("main", 0, "gpt-5", func(c *model.Call) { c.CacheWrite = model.Count{} })}, "5 - 1.25"},
		{"a model not yet released", savings.Options{Options: replay.Options{RecordedPrices: true}},
			[]model.Call{call("main", 0, "claude-opus-5-6"), call("a", 1, haiku)}, "claude-opus-5-6 has no price on 2026-12-01"},
	} {
		if got := outcome(measure(t, c.opts, c.calls...)); got != c.want && (strings.Contains(c.want, " - ") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// Staying on Opus for three calls costs $0.2280, and switching to Sonnet $0.4818.
func TestASwitchThatOnlyLooksLikeASaving(t *testing.T) {
	s := measure(t, savings.Options{SessionStart: true, StartModel: opus},
		call("main", 0, opus, cached(0, 100_000, 0)),
		call("main", 1, sonnet, cached(0, 102_000, 500), byJev),
		call("main", 2, sonnet, cached(102_000, 2000, 500)),
		call("main", 3, sonnet, cached(104_000, 2000, 500)))
	const want = "0.3212 -0.253842 {-0.575 0 -0.000042 0}" // 100,000 tokens read at 0.50, not written at 6.25
	if got := fmt.Sprint(s.SavedUSD, s.ReplaySavedUSD, *s.Gap); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTokenizersPartOfTheGap(t *testing.T) {
	small := func(c *model.Call) { c.Uncached = model.CountOf(100_000) }
	s := measure(t, savings.Options{}, call("main", 0, "claude-opus-4-8", small), call("a", 1, haiku, small))
	const want = "0.4 0.55 {0 0.15 0 0}" // Opus 4.8 counts Haiku's 100,000 tokens as 130,000
	if got := fmt.Sprint(s.SavedUSD, s.ReplaySavedUSD, *s.Gap); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheCacheAwareFigureCanBeUnknownAlone(t *testing.T) {
	s := measure(t, savings.Options{}, call("main", 0, opus, func(c *model.Call) { c.Jev = &model.Signal{Failed: true} }), call("a", 1, haiku))
	if outcome(s) != "10 - 6" || s.ReplaySavedUSD != nil || !strings.Contains(fmt.Sprint(s.Notes), "Jev request failed") {
		t.Errorf("got %s, %v, %v", outcome(s), s.ReplaySavedUSD, s.Notes)
	}
}

func TestTracesNeedAListedStartModel(t *testing.T) {
	source := model.Sessions{{ID: "s", Calls: []model.Call{call("main", 0, opus)}}}
	if _, err := savings.FromTraces(t.Context(), source, savings.Options{SessionStart: true}); !errors.Is(err, savings.ErrNoStartModel) {
		t.Error(err)
	}
	if _, err := savings.FromTraces(t.Context(), source, savings.Options{SessionStart: true, StartModel: "opsu"}); !errors.As(err, new(*model.UnknownNameError)) {
		t.Error(err)
	}
}

func TestTheSessionsThatCanBePricedGetAFigureOfTheirOwn(t *testing.T) {
	source := model.Sessions{
		{ID: "priced", Calls: []model.Call{call("main", 0, opus), call("a", 1, haiku)}},
		{ID: "plain", Calls: []model.Call{call("main", 0, opus)}},
		{ID: "unlisted", Calls: []model.Call{call("main", 0, opus), call("a", 1, "acme"), call("a", 2, "zeta")}},
		{ID: "uncounted", Calls: []model.Call{call("main", 0, opus), call("a", 1, haiku), {Thread: "a", Time: minute(2), Model: haiku, Status: model.Cut}}},
		{ID: "free", Calls: []model.Call{{Thread: "main", Time: minute(2), Status: model.Rejected}}},
	}
	s, err := savings.FromTraces(t.Context(), source, savings.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if s.Text != nil || s.SavedUSD != nil || s.ReplaySavedUSD != nil || len(s.Routes) > 0 {
		t.Errorf("the figures of the whole are not null: %+v", s)
	}
	p := s.Priced
	// They hold 3 of the 8 million tokens, and 1 of the 4 million that were rerouted.
	const want = "2 4 50 37.5 25 15 11 4 4"
	if got := fmt.Sprint(p.Sessions, p.AllSessions, *p.SessionsPct, *p.TokensPct, *p.ReroutedPct, p.BaselineUSD, p.ServedUSD, p.SavedUSD, p.ReplaySavedUSD); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if all := fmt.Sprint(s.NoEstimate, s.Notes); strings.Count(all, "model,input") != 1 || !strings.Contains(all, "\nacme,?,?,?,?,?\nzeta,?") {
		t.Errorf("the price lines are not given once, as one table: %s", all)
	}
	p.SavedUSD = p.BaselineUSD
	if report.Seal(s, "test"); len(report.Verify(s)) == 0 {
		t.Error("an edited figure passes for intact")
	}
}

func TestTheCacheAwareFigurePaysEverySizeBand(t *testing.T) {
	const prices = "provider,model,tokenizer,input,output,tier_above,tier_input,tier_output\n" +
		"anthropic,acme,1.2,1,1,1000,2,2\n" +
		"anthropic,acme,1.2,1,1,500000,4,4\n"
	book, _, err := pricebook.Builtin().Overlay(strings.NewReader(prices), "acme.csv")
	if err != nil {
		t.Fatal(err)
	}
	tokens := func(n int64) func(*model.Call) { return func(c *model.Call) { c.Uncached = model.CountOf(n) } }
	s := measure(t, savings.Options{Options: replay.Options{Book: book}},
		call("main", 0, opus, tokens(0)), call("a", 1, "acme", tokens(1000)), call("b", 2, "acme", tokens(100_000)), call("c", 3, "acme", tokens(600_000)))
	const want = "0.701 2.601" // at the base rate, as the router has it; and 0.001 + 0.2 + 2.4
	if got := fmt.Sprint(s.ServedUSD, s.ReplayServedUSD); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// With no other evidence, an output is taken to be 450 of OpenAI's tokens: 540 of Haiku's.
func TestAnOutputThatWasLoggedInPartIsEstimatedInBothFigures(t *testing.T) {
	s := measure(t, savings.Options{}, call("main", 0, opus), call("a", 1, haiku, func(c *model.Call) { c.OutputPartial = true }))
	const want = "<nil> 1 4.0108 4.0108"
	if got := fmt.Sprint(s.SavedUSD, s.Priced.PartialCalls, s.Priced.SavedUSD, s.Priced.ReplaySavedUSD); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
