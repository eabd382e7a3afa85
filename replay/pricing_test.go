package replay_test

import (
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func onFirstOf(month time.Month) rt.Edit {
	return func(c *model.Call) { c.Time = model.TimeOf(time.Date(2026, month, 1, 12, 0, 0, 0, time.UTC)) }
}

// The first cases are mistakes that cost tools have made.
func TestRecordedCost(t *testing.T) {
	for name, c := range map[string]struct {
		calls []model.Call
		want  string
	}{
		"a long write has its own rate": {[]model.Call{
			rt.Call(rt.Opus, 0, 0, 100_000, 0, func(c *model.Call) { c.CacheWriteLong = model.CountOf(40_000) })}, "0.775"},
		"a long context reprices the whole request": {[]model.Call{rt.Call("gpt-5.5", 100_000, 200_000, 0, 1000)}, "1.245"},
		"reasoning is a part of output": {[]model.Call{
			rt.Call("gpt-5.5", 0, 0, 0, 1000, func(c *model.Call) { c.Reasoning = model.CountOf(400) })}, "0.03"},
		"a prompt has three parts": {[]model.Call{rt.Call("gpt-5.6-sol", 10_000, 60_000, 30_000, 0, onFirstOf(9))}, "0.214"},
		"before a price cut":       {[]model.Call{rt.Call("gpt-5.6-sol", 100_000, 0, 0, 0, onFirstOf(8))}, "0.5"},
		"after a price cut":        {[]model.Call{rt.Call("gpt-5.6-sol", 100_000, 0, 0, 0, onFirstOf(9))}, "0.4"},
		"a name is not matched by resemblance": {[]model.Call{
			rt.Call(rt.Opus, 100_000, 0, 0, 0), rt.Call("gpt-5.5-nano", 100_000, 0, 0, 0)}, ">= 0.5"},
		"a row with no output is kept": {[]model.Call{
			rt.Call(rt.Opus, 100_000, 0, 0, 0, func(c *model.Call) { c.Output = model.Count{} })}, ">= 0.5"},

		"exactly on the long-context threshold": {[]model.Call{rt.Call("gpt-5.5", 272_000, 0, 0, 0)}, "1.36"},
		"one token above it":                    {[]model.Call{rt.Call("gpt-5.5", 272_001, 0, 0, 0)}, "2.72001"},
		"a service tier multiplies": {[]model.Call{
			rt.Call("gpt-5.5", 100_000, 0, 0, 0, func(c *model.Call) { c.ServiceTier = "priority" })}, "1.25"},
		"an unknown service tier": {[]model.Call{
			rt.Call("gpt-5.5", 100_000, 0, 0, 0, func(c *model.Call) { c.ServiceTier = "gold" })}, ">= 0"},
		"no write rate bills writes as input": {[]model.Call{rt.Call("gpt-5.5", 0, 0, 100_000, 0)}, "0.5"},
		"an empty write count with no write rate": {[]model.Call{
			rt.Call("gpt-5.5", 100_000, 0, 0, 0, func(c *model.Call) { c.CacheWrite = model.Count{} })}, "0.5"},
		"an empty write count with one": {[]model.Call{
			rt.Call(rt.Opus, 100_000, 0, 0, 0, func(c *model.Call) { c.CacheWrite = model.Count{} })}, ">= 0.5"},
		"a partial output": {[]model.Call{rt.Call(rt.Opus, 0, 0, 0, 1000, func(c *model.Call) { c.OutputPartial = true })}, ">= 0.025"},
		"a rejected call is free": {[]model.Call{
			rt.Call(rt.Opus, 100_000, 0, 0, 0, func(c *model.Call) { c.Status = model.Rejected })}, "0"},
		"a cut call and its retry are both billed": {[]model.Call{
			rt.Call(rt.Opus, 100_000, 0, 0, 0, func(c *model.Call) { c.Status = model.Cut }),
			rt.Call(rt.Opus, 100_000, 0, 0, 0, rt.SameTurn, func(c *model.Call) { c.Kind = model.Retry })}, "1"},
		"searches and the edge": {[]model.Call{
			rt.Call(rt.Opus, 0, 0, 0, 0, func(c *model.Call) { c.WebSearches, c.Edge = model.CountOf(3), new(rt.USD("0.002")) })}, "0.032"},
		"a Jev call": {[]model.Call{
			rt.Call(rt.Opus, 0, 0, 0, 0, func(c *model.Call) { c.Jev = &model.Signal{Tokens: model.CountOf(252_752)} })}, "0.010615584"},
		"a failed Jev call with no count": {[]model.Call{
			rt.Call(rt.Opus, 0, 0, 0, 0, func(c *model.Call) { c.Jev = &model.Signal{Failed: true} })}, ">= 0"},
	} {
		t.Run(name, func(t *testing.T) {
			arm, _ := serve(t, replay.Options{}, replay.Recorded.Under(rt.RoundPolicy()), rt.Session("s", c.calls...))
			wantCost(t, arm, c.want)
		})
	}
}

func TestArmsPayOneDaysPrices(t *testing.T) {
	session := rt.Session("s", rt.Call("gpt-5.6-sol", 100_000, 0, 0, 0, onFirstOf(8)))
	day := func(text string) (d model.Date) { rt.Must(0, d.UnmarshalText([]byte(text))); return d }
	for want, opts := range map[string]replay.Options{
		"0.4": {PricesAt: day("2026-09-01")},
		"0.5": {RecordedPrices: true},
	} {
		arm, _ := serve(t, opts, replay.Repriced.Under(rt.RoundPolicy()), session)
		wantCost(t, arm, want)
	}
	unreleased, _ := serve(t, replay.Options{PricesAt: day("2026-08-01")}, replay.FixedStrong.Under(rt.Policy("v1.1")), session)
	if wantCost(t, unreleased, ">= 0"); unreleased.Unknown["no-price-on-that-day"] != 1 {
		t.Errorf("the causes are %v", unreleased.Unknown)
	}
}

func TestSinceCountsOnlyLaterCalls(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 100_000, 0, 0, 0), rt.Call(rt.Opus, 1000, 0, 0, 0, rt.After(48*time.Hour)))
	arm, _ := serve(t, replay.Options{Since: rt.Start.Add(24 * time.Hour)}, replay.Recorded.Under(rt.RoundPolicy()), session)
	if arm.Tokens.Uncached != 1000 {
		t.Errorf("counted %d tokens, want 1000", arm.Tokens.Uncached)
	}
}

func TestCallsBeforeSinceWarmTheCache(t *testing.T) {
	session := rt.Session("s",
		rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Demand(model.Fast)),
		rt.Call(rt.Opus, 0, 100_000, 0, 0, rt.Demand(model.Strong)),
		rt.Call(rt.Opus, 0, 100_000, 0, 0, rt.Demand(model.Fast)))
	opts := freeJev()
	opts.Since = rt.Start.Add(2 * time.Minute)
	arm, _ := serve(t, opts, replay.Gate.Under(rt.RoundPolicy()), session)
	wantCost(t, arm, "0.01")
}

func TestCountsAreConvertedToTheArmsModel(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 1001, 2000, 3000, 1000, func(c *model.Call) { c.Effort = model.Medium }))
	for assumption, want := range map[string][4]int64{
		// 1.56 / 1.2 on every count, rounded down; and on output 1 / 0.81 for the effort.
		"tokenizers=true":  {1301, 2600, 3900, 1604},
		"tokenizers=false": {1001, 2000, 3000, 1234},
	} {
		arm, _ := serve(t, freeJev(assumption), replay.FixedStrong.Under(rt.Policy("v1.1")), session)
		if got := [4]int64{arm.Tokens.Uncached, arm.Tokens.CacheRead, arm.Tokens.CacheWrite, arm.Tokens.Output}; got != want {
			t.Errorf("%s: tokens are %v, want %v", assumption, got, want)
		}
	}
}

func TestExtraWorkFallsOnReducedCalls(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 1_000_000, 0, 0, 0))
	for kind, want := range map[replay.Kind]string{replay.FixedStrong: "5", replay.FixedBalanced: "3.3"} {
		arm, _ := serve(t, freeJev("extra_work=0.1"), kind.Under(rt.RoundPolicy()), session)
		wantCost(t, arm, want)
	}
}

func TestWhatIsNotRoutedStaysAsRecorded(t *testing.T) {
	session := rt.Session("s",
		rt.Call(rt.Opus, 100_000, 0, 0, 0),
		rt.Call(rt.Opus, 100_000, 0, 0, 0, func(c *model.Call) { c.Kind = model.Verify }),
		rt.Call(rt.Sonnet, 100_000, 0, 0, 0, func(c *model.Call) { c.Thread = "scout" }))
	for subagents, want := range map[string]string{"recorded": "0.9", "route": "0.7"} {
		arm, _ := serve(t, freeJev(), replay.FixedCheap.Under(rt.RoundPolicy("subagents="+subagents)), session)
		wantCost(t, arm, want)
	}
}

func TestSignals(t *testing.T) {
	// One call scores 0.35 at 1,003 tokens of output, and 0.65 at 3,991.
	for output, want := range map[int64]model.Tier{1002: model.Fast, 1003: model.Balanced, 3990: model.Balanced, 3991: model.Strong} {
		session := rt.Session("s", rt.Call(rt.Opus, 10, 0, 0, output))
		for _, kind := range []replay.Kind{replay.Gate, replay.PerCall} {
			if _, items := serve(t, replay.Options{}, kind.Under(rt.RoundPolicy("downgrade=always")), session); items[0].Tier != want {
				t.Errorf("%s serves %d tokens of output on %s, want %s", items[0].Arm, output, items[0].Tier, want)
			}
		}
	}
	arm, _ := serve(t, replay.Options{RecordedSignals: true}, replay.Gate.Under(rt.RoundPolicy()), rt.Session("s", rt.Call(rt.Opus, 0, 0, 0, 1000)))
	if wantCost(t, arm, "0.025"); arm.JevCalls != 0 || arm.Reasons["jev-unavailable"] != 1 {
		t.Errorf("a turn with no signal made %d Jev calls, with reasons %v", arm.JevCalls, arm.Reasons)
	}
}
