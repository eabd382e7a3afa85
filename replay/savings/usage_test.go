package savings_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/savings"
)

func ExampleFromUsage() {
	usage := &model.Usage{Entries: []model.UsageEntry{
		{Baseline: "claude-opus-4-8", Served: "claude-opus-4-8",
			Tokens: model.Tokens{model.Uncached: 1000, model.CacheRead: 200_000, model.Output: 4000}},
		{Baseline: "claude-opus-4-8", Served: "claude-haiku-4-5",
			Tokens: model.Tokens{model.Uncached: 1000, model.CacheRead: 100_000, model.CacheWriteLong: 20_000, model.Output: 2000}},
	}}
	s, err := savings.FromUsage([]*model.Usage{usage}, savings.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.BaselineUSD, s.ServedUSD, *s.Text)
	// Output: 0.51 0.266 💰 Est. saved with smart routing: $0.24 (48%)
}

// priced measures a million input tokens, at these rates on the baseline and as served.
func priced(t *testing.T, baseline, served string) *report.Savings {
	t.Helper()
	book, _, err := pricebook.Builtin().Overlay(strings.NewReader("model,input,output\nb,"+baseline+",0\ns,"+served+",0\n"), "rates")
	if err != nil {
		t.Fatal(err)
	}
	var opts savings.Options
	opts.Book = book
	s, err := savings.FromUsage([]*model.Usage{{Entries: []model.UsageEntry{{Baseline: "b", Served: "s", Tokens: model.Tokens{1e6}}}}}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestStatusText(t *testing.T) {
	const saved = "💰 Est. saved with smart routing: "
	for _, c := range []struct{ baseline, served, want string }{
		{"1", "0.875", saved + "$0.13 (13%)"},
		{"1", "0.8751", saved + "$0.12 (12%)"},
		{"1", "0.9901", saved + "<$0.01 (1%)"},
		{"1", "0.99", saved + "$0.01 (1%)"},
		{"4000", "2000.005", saved + "$2,000.00 (50%)"},
		{"0.4", "0.44", "Smart routing cost $0.04 more (10%)"},
		{"1", "1.005", "Smart routing cost <$0.01 more (1%)"},
	} {
		if got := *priced(t, c.baseline, c.served).Text; got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.served, c.baseline, got, c.want)
		}
	}
}

func TestAFreeBaselineGivesNoEstimate(t *testing.T) {
	if s := priced(t, "0", "1"); s.Text != nil || !strings.HasPrefix(outcome(s), "the baseline costs nothing") {
		t.Error(outcome(s))
	}
}

func TestUsageFiles(t *testing.T) {
	million := model.Tokens{1e6}
	good := model.UsageEntry{Baseline: sonnet, Served: haiku, Tokens: million}
	early := model.UsageEntry{Baseline: sonnet, Served: sonnet, Tokens: million, FollowsStart: true}
	with := func(e model.UsageEntry) model.Usage {
		return model.Usage{File: "f", StartModel: opus, Entries: []model.UsageEntry{good, e}}
	}
	for _, c := range []struct {
		usage model.Usage
		opts  savings.Options
		want  string
	}{
		{with(early), savings.Options{}, "6 - 4"},
		{with(early), savings.Options{SessionStart: true}, "8 - 4"},
		{with(early), savings.Options{SessionStart: true, StartModel: haiku}, "4 - 4"},
		{with(model.UsageEntry{Served: "unlisted"}), savings.Options{}, "3 - 1"},
		{with(model.UsageEntry{Baseline: opus, Served: "acme-5", Tokens: million}), savings.Options{}, `model "acme-5" has no price`},
		{with(model.UsageEntry{Baseline: "acme-5", Served: opus, Tokens: million}), savings.Options{}, `model "acme-5" has no price`},
		{with(model.UsageEntry{Served: opus, Tokens: million}), savings.Options{}, "some tokens have no baseline"},
		{with(model.UsageEntry{Baseline: "gpt-5-pro", Served: "gpt-5", Tokens: model.Tokens{model.CacheRead: 1}}), savings.Options{},
			"gpt-5-pro has no rate for cache reads"},
		{model.Usage{File: "f", Entries: []model.UsageEntry{good}, Flaw: "torn"}, savings.Options{}, "f: torn"},
		{model.Usage{File: "f", Entries: []model.UsageEntry{good}}, savings.Options{SessionStart: true}, "f names no start_model"},
		{model.Usage{Entries: []model.UsageEntry{{Baseline: "system.ai." + opus, Served: opus + "[1m]", Tokens: million}}}, savings.Options{}, "nothing ran"},
		{model.Usage{}, savings.Options{}, "nothing ran"},
	} {
		s, err := savings.FromUsage([]*model.Usage{&c.usage}, c.opts)
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(s); !strings.HasPrefix(got, c.want) || s.SavedUSD == nil && (s.Text != nil || s.ServedUSD != nil || len(s.Routes) > 0) {
			t.Errorf("%+v: got %s, want %s", c.usage, got, c.want)
		}
	}
}
