package replay_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// allOn gives a policy whose ladder for a provider is one model, and the arm that stays on it.
func allOn(provider, name string) replay.Arm {
	var changes []string
	for tier := model.Fast; tier <= model.Long; tier++ {
		changes = append(changes, "tiers."+provider+"."+tier.String()+"="+name)
	}
	return replay.FixedStrong.Under(rt.Policy("v1.1", changes...))
}

func withPrices(opts replay.Options, files ...string) replay.Options {
	opts.Book = pricebook.Builtin()
	for _, text := range files {
		book, _, err := opts.Book.Overlay(strings.NewReader(text), "prices.csv")
		opts.Book = rt.Must(book, err)
	}
	return opts
}

func sameCounts(assumptions ...string) replay.Options {
	return freeJev(append(assumptions, "tokenizers=false")...)
}

func reads(items []replay.Item) (all []int64) {
	for _, item := range items {
		all = append(all, item.CacheRead.Or(-1))
	}
	return all
}

func TestEachModelFollowsItsOwnProvidersCache(t *testing.T) {
	const acme = "provider,model,input,cache_read,cache_write,output\nacme,acme-1,1,0.1,1.25,5\n"
	rules := func(columns, values string) string { return "provider," + columns + "\nacme," + values + "\n" }
	minutes := func(n time.Duration) rt.Edit { return rt.After(n * time.Minute) }
	growing := []model.Call{
		rt.Call(rt.Opus, 0, 0, 1000, 0), rt.Call(rt.Opus, 0, 1000, 2000, 0, minutes(4)),
		rt.Call(rt.Opus, 0, 3000, 1000, 0, minutes(8)), rt.Call(rt.Opus, 0, 4000, 0, 0, minutes(12)),
	}
	for name, c := range map[string]struct {
		calls []model.Call
		arm   replay.Arm
		opts  replay.Options
		want  []int64
	}{
		"a miss after 10 minutes is a hit where the lifetime is 30": {
			[]model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 0, 102_000, 0, minutes(10))},
			allOn("anthropic", "gpt-5.6-sol"), sameCounts(), []int64{0, 100_000}},
		"a hit after 10 minutes is a miss where the lifetime is 5": {
			[]model.Call{rt.Call("gpt-5.6-sol", 0, 0, 100_000, 0), rt.Call("gpt-5.6-sol", 0, 100_000, 0, 0, minutes(10))},
			allOn("openai", rt.Sonnet), sameCounts(), []int64{0, 0}},
		"a user's provider with a short lifetime": {
			growing, allOn("anthropic", "acme-1"), withPrices(sameCounts(), rules("cache_lifetime", "3m"), acme), []int64{0, 0, 0, 0}},
		"a read that does not renew the entry": {
			growing, allOn("anthropic", "acme-1"), withPrices(sameCounts(), rules("read_renews", "no"), acme), []int64{0, 1000, 0, 4000}},
		"a prompt below the minimum is not cached": {
			growing, allOn("anthropic", "acme-1"), withPrices(sameCounts(), rules("min_cached", "2048"), acme), []int64{0, 0, 3000, 4000}},
		"hits that are not promised": {
			growing, allOn("anthropic", "glm-4.6"), sameCounts("implicit_hit_share=0.75"), []int64{0, 750, 2250, 3000}},
		"hits that were recorded are not doubted": {
			[]model.Call{rt.Call("glm-4.6", 9000, 0, 0, 0), rt.Call("glm-4.6", 0, 9000, 0, 0)},
			allOn("zai", "glm-4.6"), sameCounts("implicit_hit_share=0.75"), []int64{0, 9000}},
	} {
		t.Run(name, func(t *testing.T) {
			_, items := serve(t, c.opts, c.arm, rt.Session("s", slices.Clone(c.calls)...))
			if got := reads(items); !slices.Equal(got, c.want) {
				t.Errorf("the calls read %v, want %v", got, c.want)
			}
		})
	}
}

func TestWhatACallCostsOnAnotherModel(t *testing.T) {
	fast := func(c *model.Call) { c.ServiceTier = "fast" }
	inUS := func(c *model.Call) { c.Region = "us" }
	at := func(hour int) rt.Edit { return rt.After(time.Duration(hour-9) * time.Hour) } // on a Tuesday
	for name, c := range map[string]struct {
		call model.Call
		arm  replay.Arm
		want string
	}{
		"no write rate bills a write as input":     {rt.Call(rt.Opus, 0, 0, 100_000, 0), allOn("anthropic", "glm-4.6"), "0.06"},
		"Sonnet has no fast mode":                  {rt.Call("claude-opus-5-5", 100_000, 0, 0, 0, fast), allOn("anthropic", rt.Sonnet), "0.3"},
		"nor has Haiku":                            {rt.Call("claude-opus-5-5", 100_000, 0, 0, 0, fast), allOn("anthropic", rt.Haiku), "0.1"},
		"Opus 5 has":                               {rt.Call("claude-opus-5-5", 100_000, 0, 0, 0, fast), allOn("anthropic", "claude-opus-5"), "1"},
		"a tier that is no longer sold":            {rt.Call(rt.Opus, 100_000, 0, 0, 0, fast, onFirstOf(3)), replay.Repriced.Under(rt.RoundPolicy()), "0.5"},
		"that tier on its own day":                 {rt.Call(rt.Opus, 100_000, 0, 0, 0, fast, onFirstOf(3)), replay.Recorded.Under(rt.RoundPolicy()), "3"},
		"a region, as recorded":                    {rt.Call(rt.Opus, 100_000, 0, 0, 0, inUS), replay.Recorded.Under(rt.RoundPolicy()), "0.55"},
		"a region is kept":                         {rt.Call(rt.Opus, 100_000, 0, 0, 0, inUS), allOn("anthropic", rt.Sonnet), "0.33"},
		"a region in the name is kept":             {rt.Call("eu.anthropic."+rt.Opus+"-v1", 100_000, 0, 0, 0), allOn("anthropic", rt.Sonnet), "0.33"},
		"a global profile has no premium":          {rt.Call("global.anthropic."+rt.Opus+"-v1", 100_000, 0, 0, 0), allOn("anthropic", rt.Sonnet), "0.3"},
		"DeepSeek's dear hours":                    {rt.Call(rt.Opus, 100_000, 0, 0, 0, at(7)), allOn("anthropic", "deepseek-v4-pro"), "0.132"},
		"DeepSeek's cheap hours":                   {rt.Call(rt.Opus, 100_000, 0, 0, 0, at(10)), allOn("anthropic", "deepseek-v4-pro"), "0.066"},
		"those hours as recorded":                  {rt.Call("deepseek-v4-pro", 100_000, 0, 0, 0, at(7)), replay.Recorded.Under(rt.RoundPolicy()), "0.132"},
		"a provider with no ladder is not routed":  {rt.Call("glm-4.6", 100_000, 0, 0, 0), replay.FixedStrong.Under(rt.RoundPolicy()), "0.06"},
		"the default ladder serves that provider":  {rt.Call("glm-4.6", 100_000, 0, 0, 0), allOn("default", rt.Sonnet), "0.375"},
		"but not one that has a ladder of its own": {rt.Call(rt.Haiku, 100_000, 0, 0, 0), allOn("default", rt.Sonnet), "0.4"},
	} {
		t.Run(name, func(t *testing.T) {
			arm, _ := serve(t, sameCounts(), c.arm, rt.Session("s", c.call))
			wantCost(t, arm, c.want)
		})
	}
}

func TestALiteLLMWriteRateOfZeroIsNoPremium(t *testing.T) {
	opts := withPrices(sameCounts(), string(rt.Must(os.ReadFile(rt.DataPath(t, "litellm-prices.json")))))
	arm, _ := serve(t, opts, allOn("anthropic", "zai/glm-4.6"), rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0)))
	wantCost(t, arm, "0.06")
}

func TestAModelWithoutTheServiceTierIsNoted(t *testing.T) {
	call := rt.Call("claude-opus-5-5", 100_000, 0, 0, 0, func(c *model.Call) { c.ServiceTier = "fast" })
	for name, want := range map[string]bool{rt.Sonnet: true, "claude-opus-5": false} {
		if got := hasNote(t, allOn("anthropic", name), "standard-rate", rt.Session("s", call)); got != want {
			t.Errorf("on %s the note is there: %v", name, got)
		}
	}
}

func TestPoliciesThatCannotWorkAreRefused(t *testing.T) {
	for change, want := range map[string]string{
		"tiers.gogle.fast=glm-4.6":                            `did you mean "google"`,
		"tiers.zai.strong=glm-4.6":                            "tiers.zai.fast is not set",
		"tiers.anthropic.fast=claude-haiku-9":                 `tiers.anthropic.fast: unknown model "claude-haiku-9"`,
		"lifetime.antropic=long":                              `did you mean "anthropic"`,
		"replace.claude-opus-9=" + rt.Sonnet:                  `unknown model "claude-opus-9"`,
		"replace." + rt.Opus + "=sonet":                       `unknown model "sonet"`,
		"subagent_model.anthropic=sonet":                      `unknown model "sonet"`,
		"compact_above=60k":                                   "restart at 60000 tokens",
		"rules=[{when: turn > 1, model: sonet, name: later}]": `rule later: unknown model "sonet"`,
	} {
		p := rt.Policy(policy.Default, change)
		if err := (replay.Options{}).Check(&p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", change, err, want)
		}
		if _, err := replay.Run(t.Context(), model.Sessions{}, replay.Options{}, []replay.Arm{replay.Gate.Under(p)}, nil); err == nil {
			t.Errorf("%s was replayed", change)
		}
	}
}
