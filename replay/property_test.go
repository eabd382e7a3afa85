package replay_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/engine"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/internal/tally"
)

// A trial is random sessions under every kind of arm, with random keys and assumptions.
type trial struct {
	*rapid.T
	seed     uint64
	sessions model.Sessions
	opts     replay.Options
	arms     []replay.Arm
}

func property(t *testing.T, holds func(*trial)) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		tr := &trial{T: t, seed: seed, sessions: rt.Random(seed, 6)}
		tr.opts = replay.Options{
			Assumptions: rt.Assume(rt.Changes(seed, rt.RandomAssumptions)...), By: "project",
			RecordedSignals: seed%5 == 0, RecordedPrices: seed%7 == 0,
		}
		if seed%3 == 0 {
			tr.opts.By, tr.opts.Since = "day", rt.Start.Add(20*time.Hour)
		}
		keys := slices.Clip(rt.Changes(seed, rt.RandomKeys))
		p := rt.Policy("v1.1", keys...)
		for kind := replay.Gate; kind <= replay.Hindsight; kind++ {
			tr.arms = append(tr.arms, kind.Under(p))
		}
		// The policy comes twice more, with levers: as a gate, and routing nothing.
		levers := rt.Changes(seed, rt.RandomLevers)
		tr.arms = append(tr.arms, replay.Gate.Under(rt.Policy("v1.1", append(keys, levers...)...)),
			replay.Gate.Under(rt.Policy("as-recorded", append(keys, levers...)...)))
		holds(tr)
	})
}

// run replays the trial with every arm changed by edit.
func (tr *trial) run(edit func(*replay.Arm), visit func(*replay.Outcome)) *replay.Totals {
	arms := slices.Clone(tr.arms)
	for i := range arms {
		if edit != nil {
			edit(&arms[i])
		}
	}
	return rt.Must(replay.Run(tr.Context(), tr.sessions, tr.opts, arms, func(_ int, o *replay.Outcome) error {
		if visit != nil {
			visit(o)
		}
		return nil
	}))
}

func itemize(a *replay.Arm) { a.Itemize = true }

func TestPartsBillsAndRowsAddUpToTheTotal(t *testing.T) {
	property(t, func(tr *trial) {
		bills, rows := make([]model.USD, len(tr.arms)), make([]model.USD, len(tr.arms))
		unknown := make([]int64, len(tr.arms))
		totals := tr.run(itemize, func(o *replay.Outcome) {
			for arm := range tr.arms {
				bills[arm] = bills[arm].Add(o.Bills[arm].Known)
				items := slices.Clone(o.Items[arm])
				for _, extra := range o.Extras[arm] {
					items = append(items, extra.Item)
				}
				for _, item := range slices.DeleteFunc(items, func(item replay.Item) bool { return !item.Counted }) {
					if rows[arm] = rows[arm].Add(item.Cost.Known); item.Cost.Unknown {
						unknown[arm]++
					}
				}
			}
		})
		for i := range tr.arms {
			if a := totals.Arm(i); a.Parts.Sum() != a.KnownUSD || bills[i] != a.KnownUSD || rows[i] != a.KnownUSD || unknown[i] != a.UnknownCalls {
				tr.Fatalf("%s costs %s with %d UNKNOWN; parts give %s, bills %s, rows %s with %d", a.Name, a.KnownUSD, a.UnknownCalls, a.Parts.Sum(), bills[i], rows[i], unknown[i])
			}
		}
	})
}

// A result is all that a run gives for one arm.
type result struct {
	Arm   report.Arm
	Bills map[string]replay.Bill    // by session
	Moves map[string]tally.MoveCost // by session and move
}

// results replays the trial with ranges, and with every arm changed by the edits.
func (tr *trial) results(edits ...func(*replay.Arm)) []result {
	all := make([]result, len(tr.arms))
	for i := range all {
		all[i] = result{Bills: map[string]replay.Bill{}, Moves: map[string]tally.MoveCost{}}
	}
	totals := tr.run(func(a *replay.Arm) {
		a.Range = true
		for _, edit := range edits {
			edit(a)
		}
	}, func(o *replay.Outcome) {
		for i, r := range all {
			r.Bills[o.Session.ID] = o.Bills[i]
			for _, m := range o.Moves[i] {
				key := fmt.Sprint(o.Session.ID, m.Recorded, m.Served)
				sum := r.Moves[key]
				r.Moves[key] = tally.MoveCost{Calls: sum.Calls + m.Calls, USD: sum.USD.Add(m.USD), Forecast: sum.Forecast.Add(m.Forecast)}
			}
		}
	})
	for i := range all {
		all[i].Arm = totals.Arm(i)
	}
	return all
}

// costOnly keeps only the figures that a CostOnly arm promises.
func (r result) costOnly() result {
	kept := result{report.Arm{Totals: r.Arm.Totals}, map[string]replay.Bill{}, r.Moves}
	for key, b := range r.Bills {
		b.HasDetail, b.Detail = false, tally.Detail{}
		kept.Bills[key] = b
	}
	return kept
}

func (tr *trial) wantEqual(how string, got, want result) {
	if !reflect.DeepEqual(got, want) {
		tr.Fatalf("%s:\n%s\nthe plain loop:\n%s", how, rt.Must(json.Marshal(got)), rt.Must(json.Marshal(want)))
	}
}

// The plain loop reads none of the batches, legs or shared decisions that the fast path prepares.
func TestTheFastPathEqualsThePlainLoop(t *testing.T) {
	property(t, func(tr *trial) {
		// These gates differ from the first in one key, so that they often decide alike.
		for _, change := range [][2]string{
			{"remaining_turns", "2"}, {"remaining_turns", "9"}, {"min_confidence", "0.5"}, {"upgrade_threshold", "0.6"},
			{"lock_after_turns", "3"}, {"downgrade_max_context", "100k"}, {"base_effort", "low"},
		} {
			arm := tr.arms[replay.Gate]
			if err := arm.Policy.Set(change[0], change[1]); err != nil {
				tr.Fatal(err)
			}
			tr.arms = append(tr.arms, arm)
		}
		plain, fast, costOnly := tr.results(engine.KeepPlain), tr.results(), tr.results(func(a *replay.Arm) { a.CostOnly = true })
		for i := range tr.arms {
			tr.wantEqual("the fast path", fast[i], plain[i])
			tr.wantEqual("cost only", costOnly[i].costOnly(), plain[i].costOnly())
		}
	})
}

func TestAsRecordedCostsWhatRepricedDoes(t *testing.T) {
	property(t, func(tr *trial) {
		p := tr.arms[replay.Gate].Policy
		p.RoutingOff = true
		idle := p
		if err := idle.Set("rules", "[{when: turn < 0, tier: fast}]"); err != nil {
			tr.Fatal(err)
		}
		tr.arms = []replay.Arm{replay.Repriced.Under(p), replay.Gate.Under(p), replay.Gate.Under(idle)}
		all := tr.results()
		for key, bill := range all[2].Bills {
			bill.Routed = 0 // a rule could have routed them
			all[2].Bills[key] = bill
		}
		for _, r := range all[1:] {
			if r.Arm.Parts != all[0].Arm.Parts || !maps.Equal(r.Bills, all[0].Bills) {
				tr.Fatalf("as-recorded pays %+v, and repriced %+v", r.Bills, all[0].Bills)
			}
		}
	})
}

// A session that is cut short must be served as it was in the whole, but for its last pings.
func TestLeversAndRulesCannotSeeTheFuture(t *testing.T) {
	property(t, func(tr *trial) {
		tr.opts.RecordedSignals, tr.opts.Since = true, 0 // an estimate is hindsight, and says so
		tr.arms = tr.arms[len(tr.arms)-2:]
		served := func() (rows [][]string) {
			rows = make([][]string, len(tr.arms))
			tr.run(itemize, func(o *replay.Outcome) {
				for arm := range rows {
					for _, item := range o.Items[arm] {
						rows[arm] = append(rows[arm], fmt.Sprint(item.Model, item.Effort, item.Reason, item.CacheRead, item.Cost))
					}
				}
			})
			return rows
		}
		tr.sessions = tr.sessions[:1]
		whole, calls := served(), tr.sessions[0].Calls
		// The cut falls between turns.
		end := len(calls) / 2
		for end < len(calls) && (end == 0 || calls[end].Turn == calls[end-1].Turn) {
			end++
		}
		tr.sessions[0].Calls = calls[:end]
		for arm, rows := range served() {
			if !slices.Equal(rows, whole[arm][:end]) {
				tr.Fatalf("cut short: %q\nwhole: %q", rows, whole[arm][:end])
			}
		}
	})
}

func TestOrderAndWorkersChangeNothing(t *testing.T) {
	property(t, func(tr *trial) {
		tr.opts.Workers = 1
		want := tr.run(nil, nil)
		tr.opts.Workers = 2 + int(tr.seed%4)
		rand.New(rand.NewPCG(tr.seed, 0)).Shuffle(len(tr.sessions), reflect.Swapper(tr.sessions))
		got := tr.run(nil, nil)
		for i := range tr.arms {
			if !reflect.DeepEqual(got.Arm(i), want.Arm(i)) {
				tr.Fatalf("got %+v\nwant %+v", got.Arm(i), want.Arm(i))
			}
		}
		if !reflect.DeepEqual(got.Traces(), want.Traces()) || !reflect.DeepEqual(got.Backtest(), want.Backtest()) {
			tr.Fatalf("got %+v\nwant %+v", got.Traces(), want.Traces())
		}
	})
}

func TestTheGateNeverChangesModelInsideATurn(t *testing.T) {
	property(t, func(tr *trial) {
		totals := tr.run(itemize, func(o *replay.Outcome) {
			var before replay.Item
			for _, item := range o.Items[replay.Gate] {
				if item.Tier == model.NoTier {
					continue
				}
				if item.Thread == before.Thread && (item.Turn == before.Turn && item.Turn != "" || !item.NewTurn) && item.Model != before.Model {
					tr.Fatalf("turn %s of %s went from %s to %s", item.Turn, item.Session, before.Model, item.Model)
				}
				before = item
			}
		})
		if z := totals.Arm(0).MustBeZero; z != (report.MustBeZero{}) {
			tr.Fatalf("must be zero: %+v", z)
		}
	})
}

// The recording is complete and moves among the ladder's models, and the gate is told to follow it.
func TestAnArmEqualToTheRecordingCostsWhatRepricedDoes(t *testing.T) {
	tiers := map[string]model.Tier{"claude-opus-5-6": model.Fast, rt.Sonnet: model.Balanced, rt.Opus: model.Strong}
	property(t, func(tr *trial) {
		for _, s := range tr.sessions {
			served := rt.Opus
			for i := range s.Calls {
				c := &s.Calls[i]
				if c.Kind = model.Step; (i == 0 || c.Turn != s.Calls[i-1].Turn) && strings.HasPrefix(c.Model, "claude") {
					served = c.Model
				}
				c.Model, c.Override, c.Effort, c.Jev, c.ServiceTier = served, tiers[served], model.High, nil, ""
				c.CacheWrite = model.CountOf(c.CacheWrite.Or(7))
			}
		}
		p := rt.RoundPolicy("tiers.anthropic.fast=claude-opus-5-6", "effort=off")
		tr.opts, tr.arms = freeJev(), []replay.Arm{replay.Gate.Under(p), replay.Repriced.Under(p)}
		totals := tr.run(nil, nil)
		if got, want := totals.Arm(0), totals.Arm(1); got.Parts != want.Parts || got.SimulatedCalls != 0 {
			tr.Fatalf("the gate pays %+v, with %d calls simulated; repriced pays %+v", got.Parts, got.SimulatedCalls, want.Parts)
		}
	})
}

func TestRangeOnlyGivesTheSameRange(t *testing.T) {
	property(t, func(tr *trial) {
		for _, turns := range []int64{1, 2, 30} {
			tr.arms = append(tr.arms, tr.arms[replay.Gate])
			tr.arms[len(tr.arms)-1].Policy.RemainingTurns = turns
		}
		whole, only := tr.run(func(a *replay.Arm) { a.Range = true }, nil), tr.run(func(a *replay.Arm) { a.Range, a.RangeOnly = true, true }, nil)
		for i := range tr.arms {
			if got, want := only.Bill(i).Range, whole.Bill(i).Range; got != want {
				tr.Fatalf("arm %d has the range %v, want %v", i, got, want)
			}
		}
	})
}
