package replay_test

import (
	"maps"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/internal/tally"
)

func TestCallsAreSlicedByADimension(t *testing.T) {
	at := func(text string) rt.Edit {
		return func(c *model.Call) { c.Time = model.TimeOf(rt.Must(time.Parse(time.RFC3339, text))) }
	}
	sprint := func(c *model.Call) { c.Labels = model.Labels{{Name: "week", Value: "sprint 9"}} }
	// The 31st of May 2026 is a Sunday, and midnight in Kathmandu is at 18:15 UTC.
	session := rt.Session("s",
		rt.Call(rt.Opus+"-20260205", 1, 0, 0, 0, at("2026-05-31T18:14:59Z")), rt.Call("gpt-5.5", 1, 0, 0, 0, at("2026-05-31T18:15:00Z")),
		rt.Call(rt.Opus, 1, 0, 0, 0, at("2026-06-01T00:00:00Z"), inSubagent), rt.Call("mystery", 1, 0, 0, 0, inSubagent, sprint))
	for _, c := range []struct {
		by, zone string
		want     map[string]int64
	}{
		{"day", "UTC", map[string]int64{"2026-05-31": 2, "2026-06-01": 2}},
		{"day", "Asia/Kathmandu", map[string]int64{"2026-05-31": 1, "2026-06-01": 3}},
		{"week", "UTC", map[string]int64{"2026-W22": 2, "2026-W23": 1, "sprint 9": 1}},
		{"month", "America/New_York", map[string]int64{"2026-05": 4}},
		{"model", "UTC", map[string]int64{rt.Opus: 2, "gpt-5.5": 1, "mystery": 1}},
		{"provider", "UTC", map[string]int64{"anthropic": 2, "openai": 1, "unlisted": 1}},
		{"session", "UTC", map[string]int64{"s": 4}},
		{"thread", "UTC", map[string]int64{"main": 2, "scout": 2}},
	} {
		got := map[string]int64{}
		opts := replay.Options{By: c.by, Zone: rt.Must(time.LoadLocation(c.zone))}
		rt.Must(replay.Run(t.Context(), model.Sessions{session}, opts, []replay.Arm{asRecorded()}, func(_ int, o *replay.Outcome) error {
			for _, slice := range o.Slices {
				got[slice.Label] += slice.Calls
			}
			return nil
		}))
		if !maps.Equal(got, c.want) {
			t.Errorf("by %s in %s the calls are %v, want %v", c.by, c.zone, got, c.want)
		}
	}
}

func TestSlicesAddUpToTheSessionsBills(t *testing.T) {
	property(t, func(tr *trial) {
		tr.run(nil, func(o *replay.Outcome) {
			for arm := range tr.arms {
				var sum tally.Cost
				for slice := range o.Slices {
					sum.Add(o.SliceCost(slice, arm))
				}
				if sum != o.Bills[arm].Cost {
					tr.Errorf("the slices of %s cost %+v, and its bill %+v", tr.arms[arm].Name, sum, o.Bills[arm].Cost)
				}
			}
		})
	})
}
