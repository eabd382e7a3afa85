package advise_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/advise"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

const day = 24 * time.Hour

// daily gives so many sessions on each day of a run of them, counted back from Start. Each costs $1 on Opus.
func daily(name string, each, newest, oldest int, edits ...rt.Edit) (sessions model.Sessions) {
	for ago := newest; ago <= oldest; ago++ {
		for i := range each {
			call := rt.Call(name, 200_000, 0, 0, 0, append(edits, rt.After(-time.Duration(ago)*day))...)
			sessions = append(sessions, model.Session{ID: fmt.Sprint(name, ago, "-", i), Calls: []model.Call{call}})
		}
	}
	return sessions
}

func TestThePeriod(t *testing.T) {
	opus := func(each, newest, oldest int, edits ...rt.Edit) model.Sessions {
		return daily(rt.Opus, each, newest, oldest, edits...)
	}
	undated := func(c *model.Call) { c.Undated = true }
	midnight := rt.Start.Date().Start()
	for name, test := range map[string]struct {
		sessions model.Sessions
		opts     replay.Options
		want     string // sessions, days, older sessions and the cost of 30 days
	}{
		"a week is all read":                 {sessions: opus(1, 0, 6), want: "7 7 0 30"},
		"30 days with enough sessions":       {sessions: opus(2, 0, 99), want: "60 30 140 60"},
		"idle days within those count":       {sessions: append(opus(4, 0, 14), opus(1, 45, 45)...), want: "60 30 1 60"},
		"it reaches back for 40 sessions":    {sessions: opus(1, 0, 99), want: "40 40 60 30"},
		"and across 59 idle days":            {sessions: append(opus(1, 0, 14), opus(1, 74, 74)...), want: "16 75 0 6.4"},
		"but not across 60":                  {sessions: append(opus(1, 0, 14), opus(1, 75, 75)...), want: "15 15 1 30"},
		"a period that was asked for":        {opus(1, 0, 9), replay.Options{Since: midnight.Add(-59 * day)}, "10 60 0 5"},
		"and its end":                        {opus(1, 0, 9), replay.Options{Since: midnight.Add(-9 * day), Until: midnight.Add(11 * day)}, "10 20 0 15"},
		"an end alone":                       {opus(2, 0, 99), replay.Options{Until: midnight.Add(-49 * day)}, "60 30 40 60"},
		"undated calls are in no period":     {sessions: append(opus(1, 0, 9), opus(1, 10, 12, undated)...), want: "10 10 0 30"},
		"and alone have no cost for 30 days": {sessions: opus(1, 0, 2, undated), want: "3 0 0 <nil>"},
		"it is that of the calls that count": {
			append(opus(2, 0, 49), opus(1, 200, 209, labelled("developer", "ann"))...),
			replay.Options{Where: map[string][]string{"developer": {"ann"}}}, "10 10 0 30",
		},
	} {
		a := adviseOn(t, test.sessions, advise.Options{Options: test.opts})
		if got := fmt.Sprint(a.Traces.Sessions, a.Spend.Days, a.Spend.OlderSessions, a.Spend.Per30DaysUSD); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOnlyModelsOfTheLast30DaysAreChanged(t *testing.T) {
	a := adviseOn(t, append(daily(rt.Sonnet, 1, 0, 9), daily("claude-opus-4-1", 1, 30, 49)...), advise.Options{})
	if got := settingsOf(a, "newer-models"); a.Traces.Sessions != 30 || len(got) != 1 || got["replace."+rt.Sonnet] == "" {
		t.Errorf("on %d sessions: %v", a.Traces.Sessions, got)
	}
}
