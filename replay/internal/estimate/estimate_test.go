package estimate

import (
	"testing"
	"time"

	"github.com/replay/replay/model"
)

// pair gives a call of which 5 tokens were logged, and 11 seconds later one whose
// prompt is 2,000 tokens longer.
func pair() []model.Call {
	return []model.Call{
		{Model: "m", Uncached: model.CountOf(10), CacheWrite: model.CountOf(9990), Output: model.CountOf(5), OutputPartial: true},
		{Model: "m", Uncached: model.CountOf(2000), CacheRead: model.CountOf(10_000), Time: model.Time(0).Add(11 * time.Second)},
	}
}

func reply(text, toolInput, signature, tools int64) *model.Reply {
	return &model.Reply{
		TextBytes: model.CountOf(text), ToolInputBytes: model.CountOf(toolInput),
		SignatureBytes: model.CountOf(signature), Tools: model.CountOf(tools),
	}
}

func TestOutput(t *testing.T) {
	seconds := func(n int64) model.Count { return model.CountOf(1000 * n) }
	const anHourLater = model.Time(3600e6)
	for _, c := range []struct {
		name            string
		change          func(call, next *model.Call)
		likely, ceiling int64
	}{
		{"logged whole", func(call, _ *model.Call) { call.OutputPartial = false }, 5, 5},
		{"by the gap", func(_, _ *model.Call) {}, 460, 1380},
		{"by the growth, after a long gap", func(_, next *model.Call) { next.Time = anHourLater }, 1500, 2000},
		{"by latency", func(call, _ *model.Call) { call.LatencyMS = seconds(6) }, 230, 690},
		{"by latency, capped", func(call, _ *model.Call) { call.LatencyMS = seconds(100) }, 2000, 2000},
		{"by lengths", func(call, _ *model.Call) { call.LatencyMS, call.Reply = seconds(6), reply(430, 370, 640, 2) }, 380, 1140},
		{"a blanked text", func(call, _ *model.Call) { call.LatencyMS, call.Reply = seconds(6), reply(9, 0, 0, 0) }, 230, 690},
		{"blanked tools", func(call, _ *model.Call) { call.LatencyMS, call.Reply = seconds(6), reply(45, 4, 640, 2) }, 230, 690},
		{"more was logged than the prompt grew", func(call, _ *model.Call) { call.Output = model.CountOf(2500) }, 2500, 2500},
		{"a compaction is no cap", func(call, next *model.Call) { call.LatencyMS, next.Compacted = seconds(101), true }, 4600, 13_800},
		{"another model is no cap", func(_, next *model.Call) { next.Model, next.Time = "n", anHourLater }, 450, 1350},
		{"a smaller prompt is no cap", func(_, next *model.Call) { next.CacheRead, next.Time = model.CountOf(0), 6e6 }, 230, 690},
		{"a side call is no successor", func(_, next *model.Call) { next.Kind = model.Side }, 450, 1350},
		{"a rejected call is no successor", func(_, next *model.Call) { next.Status = model.Rejected }, 450, 1350},
	} {
		thread := pair()
		c.change(&thread[0], &thread[1])
		if likely, ceiling := Output(thread, 0, 1); likely != c.likely || ceiling != c.ceiling {
			t.Errorf("%s: got %d and %d, want %d and %d", c.name, likely, ceiling, c.likely, c.ceiling)
		}
	}
}

func TestOutputCountsTheModelsOwnTokensAndAllocatesNothing(t *testing.T) {
	thread := pair()
	var likely int64
	if allocations := testing.AllocsPerRun(10, func() { likely, _ = Output(thread, 0, 1.2) }); allocations > 0 || likely != 552 {
		t.Errorf("got %d tokens with %v allocations, want 552 with none", likely, allocations)
	}
}
