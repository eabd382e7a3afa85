package compaction_test

import (
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/compaction"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// The thread's shared prefix is 10k. The model has the restart read that at 0.5 and write 50k at
// 6.25, for $0.3175, and the next call read 60k and write 2k, for $0.0425.
func TestBacktestByHand(t *testing.T) {
	for _, test := range []struct {
		restart     int64
		first, both string // as billed
	}{{40_000, "0.1925", "0.225"}, {80_000, "0.4425", "0.495"}} {
		s := rt.Session("s", rt.Call(rt.Opus, 0, 10_000, 140_000, 0),
			rt.Call(rt.Opus, 0, 10_000, test.restart-10_000, 500, func(c *model.Call) { c.Compacted = true }), rt.Call(rt.Opus, 0, test.restart, 2000, 500))
		rows := rt.Must(compaction.Backtest(t.Context(), model.Sessions{s}, replay.Options{}.WithDefaults()))
		first, both := rows[0], rows[1]
		if first.ActualUSD != rt.USD(test.first) || first.PredictedUSD != rt.USD("0.3175") || first.ErrorUSD != rt.USD("0.125") {
			t.Errorf("a restart at %d: %+v", test.restart, first)
		}
		if both.Calls != 2 || both.ActualUSD != rt.USD(test.both) || both.PredictedUSD != rt.USD("0.36") || both.ErrorUSD != rt.USD("0.135") {
			t.Errorf("a restart at %d and the next call: %+v", test.restart, both)
		}
	}
}

// The manual quotes these figures. Of the 128 real compactions, two are on a model with no price.
func TestBacktestOnRealSessions(t *testing.T) {
	sessions := rt.RealSessions(t)
	rows := rt.Must(compaction.Backtest(t.Context(), sessions, replay.Options{}.WithDefaults()))
	first, stretch := rows[len(rows)-2], rows[len(rows)-1]
	if got := []float64{*first.BiasPct, *first.ErrorPct, *stretch.BiasPct, *stretch.ErrorPct}; first.Calls != 126 || !slices.Equal(got, []float64{53.99, 70.35, 14.69, 22.66}) {
		t.Errorf("on %d compactions the errors are %v", first.Calls, got)
	}
}
