package advise

import (
	"fmt"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/causes"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

func TestSampleIsBoundedAndIgnoresOrder(t *testing.T) {
	const all = 300
	calls := make([]model.Call, 1000)
	var sessions model.Sessions
	for i := range all {
		sessions = append(sessions, model.Session{ID: fmt.Sprint(i), Calls: calls[:1+i*i%len(calls)]})
	}
	divide := func() split {
		s := newSample()
		for i := range sessions {
			if s.offer(&sessions[i]); s.calls > sampleCalls {
				t.Fatalf("the sample holds %d calls", s.calls)
			}
		}
		return s.split(all)
	}
	forwards := divide()
	slices.Reverse(sessions)
	if backwards := divide(); backwards.highest != forwards.highest || backwards.heldOut != forwards.heldOut {
		t.Errorf("%d sessions are held out, but %d in the other order", forwards.heldOut, backwards.heldOut)
	}
	above := slices.DeleteFunc(sessions, func(s model.Session) bool { return evidence.Hash(s.ID) <= forwards.highest })
	if int64(len(above)) != forwards.heldOut || forwards.heldOut <= all/2 {
		t.Errorf("%d sessions are held out, and %d lie above the highest hash", forwards.heldOut, len(above))
	}
}

func TestGroupsGiveUpPastTheirLimit(t *testing.T) {
	var halves [2]groups
	for i := range thread.MaxGroups + 1 {
		halves[i%2].add(fmt.Sprint(i), &causes.Spending{Calls: 1})
	}
	if halves[0].merge(&halves[1]); !halves[0].tooMany || len(halves[0].byValue) > 0 {
		t.Errorf("%d values are kept", len(halves[0].byValue))
	}
}
