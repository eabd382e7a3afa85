package replay_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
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
		p := rt.Policy("v1.1", rt.Changes(seed, rt.RandomKeys)...)
		for kind := replay.Gate; kind <= replay.Hindsight; kind++ {
			tr.arms = append(tr.arms, kind.Under(p))
		}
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
				bills[arm] = bills[arm].Add(o.Bill(arm).Known)
				for _, item := range o.Items[arm] {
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

// An itemized arm is served call by call. The others take every shortcut that there is.
func TestShortcutsChangeNothing(t *testing.T) {
	property(t, func(tr *trial) {
		slow, fast, brief := tr.run(itemize, nil), tr.run(nil, nil), tr.run(func(a *replay.Arm) { a.Brief = true }, nil)
		for i := range tr.arms {
			if want, got := slow.Arm(i), fast.Arm(i); !reflect.DeepEqual(got, want) {
				tr.Fatalf("in strides: %+v\ncall by call: %+v", got, want)
			}
			if want, got := slow.Brief(i), brief.Brief(i); !reflect.DeepEqual(got, want) {
				tr.Fatalf("brief: %+v\ncall by call: %+v", got, want)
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
				if item.Thread == before.Thread && item.Turn == before.Turn && item.Model != before.Model {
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
