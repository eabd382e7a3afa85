package replay_test

import (
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// serve replays sessions under one arm, and gives its figures and an item for each call.
func serve(t *testing.T, opts replay.Options, arm replay.Arm, sessions ...model.Session) (report.Arm, []replay.Item) {
	t.Helper()
	arm.Itemize = true
	var items []replay.Item
	totals, err := replay.Run(t.Context(), model.Sessions(sessions), opts, []replay.Arm{arm}, func(_ int, o *replay.Outcome) error {
		items = slices.Concat(items, o.Items[0])
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return totals.Arm(0), items
}

// wantCost checks an arm's cost, written as a report shows it: 0.25, or >= 0.25.
func wantCost(t *testing.T, arm report.Arm, want string) {
	t.Helper()
	got := arm.KnownUSD.String()
	if arm.USD == nil {
		got = ">= " + got
	}
	if got != want {
		t.Errorf("%s costs %s, want %s", arm.Name, got, want)
	}
}

// freeJev takes the classifier out of a hand calculation.
func freeJev(assumptions ...string) replay.Options {
	return replay.Options{Assumptions: rt.Assume(append(assumptions, "jev_tokens=0")...)}
}

func hasNote(t *testing.T, arm replay.Arm, code string, sessions ...model.Session) bool {
	t.Helper()
	totals := rt.Must(replay.Run(t.Context(), model.Sessions(sessions), replay.Options{}, []replay.Arm{arm}, nil))
	return slices.ContainsFunc(totals.Notes(0), func(n report.Note) bool { return n.Code == code })
}

// billOf replays one session under one arm, with its range.
func billOf(t *testing.T, opts replay.Options, arm replay.Arm, session model.Session) (bill replay.Bill) {
	t.Helper()
	arm.Range = true
	rt.Must(replay.Run(t.Context(), model.Sessions{session}, opts, []replay.Arm{arm}, func(_ int, o *replay.Outcome) error {
		bill = o.Bills[0]
		return nil
	}))
	return bill
}

// asRecorded is the policy that routes nothing, with some keys changed, on the round ladder.
func asRecorded(changes ...string) replay.Arm {
	return replay.Gate.Under(rt.RoundPolicy(append(changes, "routing=off")...))
}
