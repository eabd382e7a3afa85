package scenarios_test

import (
	"slices"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/scenarios"
)

// A shown is one session of a shape, with the test that it is under.
type shown struct {
	*testing.T
	model.Session
}

// serve replays the session under v1.1 with some keys changed, given as key and value,
// and gives the routed calls of each turn.
func (s shown) serve(changes ...string) (turns [][]replay.Item) {
	p := must(policy.Builtin("v1.1"))
	for pair := range slices.Chunk(changes, 2) {
		if err := p.Set(pair[0], pair[1]); err != nil {
			s.Fatal(err)
		}
	}
	arm := replay.Gate.Under(p)
	arm.Itemize = true
	must(replay.Run(s.Context(), model.Sessions{s.Session}, replay.Options{Workers: 1}, []replay.Arm{arm}, func(_ int, o *replay.Outcome) error {
		for _, item := range o.Items[0] {
			if item.NewTurn {
				turns = append(turns, nil)
			}
			if item.Tier != model.NoTier {
				turns[len(turns)-1] = append(turns[len(turns)-1], item)
			}
		}
		return nil
	}))
	return turns
}

func (s shown) want(holds bool, what string) {
	if s.Helper(); !holds {
		s.Fatalf("%s: want that %s", s.ID, what)
	}
}

func (s shown) decided(turn []replay.Item, tier model.Tier, reason string) {
	if s.Helper(); turn[0].Tier != tier || turn[0].Reason != reason {
		s.Fatalf("%s: turn %s is on %s for the reason %s, want %s for %s", s.ID, turn[0].Turn, turn[0].Tier, turn[0].Reason, tier, reason)
	}
}

func last[T any](items []T) T { return items[len(items)-1] }

func cached(item replay.Item) int64 { return item.CacheRead.Or(0) + item.CacheWrite.Or(0) }

// sharedPrefix is all that a call of the session reads from a cache that has lost the thread.
func (s shown) sharedPrefix() int64 { return s.Calls[0].CacheRead.Or(0) }

const refused = "downgrade-not-worth-cache-rebuild"

var mustShow = map[string]func(shown){
	"S1": func(s shown) {
		turns := s.serve()
		s.want(len(turns) == 1 && len(turns[0]) >= 3 && len(turns[0]) <= 6, "one turn has 2 to 5 tool calls and an answer")
		s.decided(turns[0], model.Fast, "cache-break-even")
	},
	"S2": func(s shown) {
		turns := s.serve()
		s.want(len(turns) == 1 && len(turns[0]) >= 21 && len(turns[0]) <= 51, "one turn has 20 to 50 tool calls and an answer")
		s.decided(turns[0], model.Strong, "jev")
		for _, item := range turns[0][1:] {
			s.want(item.Model == turns[0][0].Model && item.Effort == turns[0][0].Effort && item.Reason == "", "the pin holds")
		}
	},
	"S3": func(s shown) {
		turns := s.serve()
		s.want(len(turns) == 10, "there are ten turns")
		for i := 1; i < len(turns); i++ {
			before, first := last(turns[i-1]), turns[i][0]
			s.want(first.Model == before.Model && first.Effort != before.Effort, "only the effort changes")
			s.want(first.CacheRead.Or(0) == cached(before), "the cache survives")
		}
	},
	"S4": func(s shown) {
		turns := s.serve()
		s.want(len(turns) >= 9, "there are many turns")
		for _, turn := range turns[1:min(12, len(turns))] {
			s.decided(turn, model.Strong, refused)
			sums := turn[0].Working.BreakEven
			s.want(turn[0].Signal.Tier == model.Balanced && sums.Context > 100_000, "Jev says balanced on a large context")
			s.want(sums.Saving.Times(sums.Remaining).Less(sums.Rebuild), "the move cannot repay")
		}
		s.decided(s.serve("downgrade", "always")[1], model.Balanced, "jev")
	},
	"S5": func(s shown) {
		turns := s.serve()
		s.want(turns[2][0].Time.Sub(last(turns[1]).Time) > 5*time.Minute, "the last turn is a resume")
		s.decided(turns[2], model.Fast, "upgrade-not-triggered")

		h5 := must(compare.Run(s.Context(), model.Sessions{s.Session}, compare.Options{Hypotheses: true})).Hypotheses[4]
		figures := map[string]float64{}
		for _, f := range h5.Figures {
			figures[f.Name] = *f.Value
		}
		s.want(h5.Verdict != "refuted" && figures["changed_by_forgetting"] > 0, "a reloaded state keeps the pin, and a lost one does not")
	},
	"S6": func(s shown) {
		turns := s.serve()
		resumed := last(turns)[0]
		s.want(turns[len(turns)-2][0].Reason == "session-lock", "the session was locked")
		s.want(resumed.Time.Sub(last(turns[len(turns)-2]).Time) > 30*time.Minute, "the pause is long")
		s.want(resumed.Reason == "jev" || resumed.Reason == "upgrade-not-triggered", "Jev is asked again")
		s.want(resumed.CacheRead.Or(0) <= s.sharedPrefix(), "the cache is cold")
		s.want(last(s.serve("idle_reset", "4h"))[0].Reason == "session-lock", "it is the pause that unlocks")
	},
	"S7": func(s shown) {
		turn := s.serve("effort_cap", "max", "base_effort", "xhigh")[1]
		at := s.Calls[slices.IndexFunc(s.Calls, func(c model.Call) bool { return c.Compacted })].Time
		i := slices.IndexFunc(turn, func(item replay.Item) bool { return item.Time == at })
		s.want(turn[i-1].Effort < model.XHigh && turn[i].Effort == model.XHigh, "effort returns to its base")
		s.want(turn[i].CacheRead.Or(0) <= s.sharedPrefix() && cached(turn[i]) < cached(turn[i-1]), "a smaller prompt is written afresh")
		s.want(turn[i].Model == turn[0].Model, "the model stays")
	},
	"S8": func(s shown) {
		turns := s.serve()
		retry := last(turns[1])
		s.want(s.Calls[len(turns[0])+len(turns[1])-1].Kind == model.Retry, "the second turn ends in a retry")
		s.want(retry.Reason == "" && retry.Model == turns[1][0].Model && retry.Effort == turns[1][0].Effort, "the retry gets no decision")
		s.decided(turns[2], model.Strong, "jev")
		s.decided(s.serve("failure_window", "1s")[2], model.Fast, "upgrade-not-triggered")
	},
	"S9": func(s shown) {
		recorded := s.Calls[0]
		ladder := []string{"tiers.anthropic.strong", "claude-opus-4-8", "tiers.openai.strong", "gpt-5.6-sol", "downgrade", "context"}
		for _, item := range slices.Concat(s.serve(ladder...)...) {
			s.want(item.Model == recorded.Model && item.Effort == recorded.Effort, "the request's effort stays")
		}
		forced := s.serve(append(ladder, "effort", "request")...)[1][0]
		s.want(forced.Effort < recorded.Effort && forced.CacheRead.Or(0) <= s.sharedPrefix(), "a change of effort would lose the cache")
	},
	"S10": func(s shown) {
		turns := s.serve("max_switches", "1")
		s.decided(turns[1], model.Strong, "override")
		s.decided(last(turns), model.Balanced, "override")

		s.Calls = slices.Clone(s.Calls)
		for i := range s.Calls {
			s.Calls[i].Override = model.NoTier
		}
		turns = s.serve()
		s.decided(turns[1], model.Fast, "switch-cooldown")
		s.decided(last(turns), model.Fast, "session-lock")
		s.decided(s.serve("max_switches", "1")[1], model.Fast, "switch-budget")
	},
}

func TestEveryShapeShowsItsPoint(t *testing.T) {
	for _, shape := range scenarios.Shapes() {
		t.Run(shape.ID, func(t *testing.T) {
			for _, session := range generate(t, scenarios.Options{Scenarios: []string{shape.ID}, Sessions: 40}) {
				mustShow[shape.ID](shown{t, session})
			}
		})
	}
}
