package scenarios_test

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/scenarios"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func collect(t *testing.T, source model.Source) (all model.Sessions) {
	t.Helper()
	err := source.Each(t.Context(), 1, func(_ int, s *model.Session) error {
		all = append(all, model.Session{ID: s.ID, Calls: slices.Clone(s.Calls)})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func generate(t *testing.T, opts scenarios.Options) model.Sessions {
	t.Helper()
	return collect(t, must(scenarios.Generate(opts)))
}

func prompt(c *model.Call) int64 { return c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0) }

func taskIDs() (ids []string) {
	for _, task := range scenarios.Tasks() {
		ids = append(ids, task.ID)
	}
	return ids
}

func TestSessionsAreWellFormed(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range generate(t, scenarios.Options{Sessions: 2200}) {
		for i := range s.Calls {
			c := &s.Calls[i]
			if seen[c.ID] {
				t.Fatalf("%s stands twice", c.ID)
			}
			seen[c.ID] = true
			if c.Labels.Get(model.SourceLabel) != model.Synthetic {
				t.Fatalf("%s is not labelled synthetic", c.ID)
			}
			counted := c.Uncached.Known() && c.CacheRead.Known() && c.CacheWrite.Known() && c.Output.Known()
			if counted == (c.Status == model.Rejected) || c.CacheWriteLong.Or(0) > c.CacheWrite.Or(0) || c.Reasoning.Or(0) > c.Output.Or(0) {
				t.Fatalf("impossible counts: %+v", c)
			}
			if i == 0 {
				continue
			}
			before := &s.Calls[i-1]
			if c.Thread == before.Thread && c.Time <= before.Time ||
				c.Thread != before.Thread && (c.Thread == model.MainThread || before.Thread != model.MainThread && c.Thread < before.Thread) {
				t.Fatalf("%s is out of order", c.ID)
			}
			if (c.Kind == model.Retry) != (before.Status != model.OK) || before.Status == model.Cut && prompt(c) != prompt(before) {
				t.Fatalf("%s does not repeat a failed request", c.ID)
			}
		}
	}
}

func TestTheDefaultCoversEveryCase(t *testing.T) {
	cases := map[string]bool{}
	for _, s := range generate(t, scenarios.Options{}) {
		c := s.Calls[0]
		cases[c.Labels.Get("task")+c.Labels.Get("shape")+c.Labels.Get("cache")+c.Model] = true
	}
	if want := (12 + 10) * 2 * 2; len(cases) != want {
		t.Errorf("%d cases of scenario, cache and provider, want %d", len(cases), want)
	}
}

func TestATaskKeepsItsDifficulty(t *testing.T) {
	for _, task := range scenarios.Tasks() {
		for _, s := range generate(t, scenarios.Options{Scenarios: []string{task.ID}, Sessions: 20}) {
			if got := s.Calls[0].Labels.Get("difficulty"); got != string(task.Difficulty) {
				t.Errorf("%s is labelled %s, want %s", s.ID, got, task.Difficulty)
			}
		}
	}
}

func TestASessionDependsOnlyOnItsID(t *testing.T) {
	all := generate(t, scenarios.Options{Seed: 5})
	alone := generate(t, scenarios.Options{Seed: 5, Scenarios: []string{"t03"}, Provider: "anthropic", Cache: scenarios.Cold, Sessions: 1})[0]
	i := slices.IndexFunc(all, func(s model.Session) bool { return s.ID == alone.ID })
	if i < 0 || !reflect.DeepEqual(all[i], alone) {
		t.Errorf("%s differs in other company", alone.ID)
	}
	if other := generate(t, scenarios.Options{Seed: 6}); other[0].Calls[0].Time == all[0].Calls[0].Time {
		t.Error("the seed changed nothing")
	}
}

func TestColdAndWarmDoTheSameWork(t *testing.T) {
	cold, warm := generate(t, scenarios.Options{Cache: scenarios.Cold}), generate(t, scenarios.Options{Cache: scenarios.Warm})
	for i := range cold {
		if !slices.EqualFunc(cold[i].Calls, warm[i].Calls, func(a, b model.Call) bool {
			return prompt(&a) == prompt(&b) && a.Output == b.Output && reflect.DeepEqual(a.Jev, b.Jev)
		}) {
			t.Errorf("%s and %s differ in their work", cold[i].ID, warm[i].ID)
		}
		if c, w := cold[i].Calls[0], warm[i].Calls[0]; c.Status == model.OK && (c.CacheRead.Or(0) > 0 || w.CacheRead.Or(0) == 0) {
			t.Errorf("%s: the first call reads %v cold and %v warm", cold[i].ID, c.CacheRead, w.CacheRead)
		}
	}
}

// A trivial task has only trivial turns, so any answer but fast is a mistake.
func TestTheClassifierIsSometimesWrong(t *testing.T) {
	var turns, wrong, unsureAndWrong, unsure, failed int
	for _, s := range generate(t, scenarios.Options{Scenarios: []string{"T01"}, Sessions: 2000}) {
		for _, c := range s.Calls {
			if c.Jev == nil {
				continue
			}
			if turns++; c.Jev.Failed {
				failed++
				continue
			}
			doubts := c.Jev.Confidence.Or(0) < 0.5
			if doubts {
				unsure++
			}
			if c.Jev.Tier != model.Fast {
				if wrong++; doubts {
					unsureAndWrong++
				}
			}
		}
	}
	if 100*wrong < 5*turns || 100*wrong > 15*turns || failed == 0 || 100*failed > 4*turns {
		t.Errorf("of %d turns, %d are wrong and %d failed", turns, wrong, failed)
	}
	if unsureAndWrong == wrong || unsureAndWrong*turns < 3*wrong*unsure {
		t.Errorf("doubt should hint at a mistake, and no more: %d wrong, %d unsure, %d both", wrong, unsure, unsureAndWrong)
	}
}

func TestTasksHoldEverySortOfCall(t *testing.T) {
	missing := map[string]func(c *model.Call) bool{
		"rejected":   func(c *model.Call) bool { return c.Status == model.Rejected },
		"cut":        func(c *model.Call) bool { return c.Status == model.Cut },
		"verify":     func(c *model.Call) bool { return c.Kind == model.Verify },
		"side":       func(c *model.Call) bool { return c.Kind == model.Side },
		"compaction": func(c *model.Call) bool { return c.Compacted },
		"subagent":   func(c *model.Call) bool { return c.Thread != model.MainThread },
		"override":   func(c *model.Call) bool { return c.Override != model.NoTier },
		"long write": func(c *model.Call) bool { return c.CacheWriteLong.Or(0) > 0 },
		"search":     func(c *model.Call) bool { return c.WebSearches.Or(0) > 0 },
		"edge fee":   func(c *model.Call) bool { return c.Edge != nil },
	}
	for _, s := range generate(t, scenarios.Options{Scenarios: taskIDs(), Sessions: 240}) {
		for i := range s.Calls {
			maps.DeleteFunc(missing, func(_ string, is func(*model.Call) bool) bool { return is(&s.Calls[i]) })
		}
	}
	for sort := range missing {
		t.Errorf("no %s", sort)
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]scenarios.Options{
		`unknown scenario "T4"; did you mean "T04"?`: {Scenarios: []string{"S1", "T4"}},
		`unknown cache condition "hot"`:              {Cache: "hot"},
		`did you mean "openai"?`:                     {Provider: "open-ai"},
		"cannot generate -1 sessions":                {Sessions: -1},
	} {
		if _, err := scenarios.Generate(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAHugeSourceStreamsAndStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := must(scenarios.Generate(scenarios.Options{Sessions: 1 << 30})).Each(ctx, 2, func(int, *model.Session) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
