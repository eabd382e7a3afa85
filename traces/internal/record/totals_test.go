package record

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
)

func call(name string, read, output int64) model.Call {
	return model.Call{Model: name, Uncached: model.CountOf(0), CacheRead: model.CountOf(read), Output: model.CountOf(output)}
}

func total(read, output int64) model.Call {
	c := call("claude-opus-4-6", read, output)
	var s Sum
	s.Add(&c)
	return Total("s", c, s)
}

func TestSettleLeavesWhatNoCallAccountsFor(t *testing.T) {
	known := []model.Call{call("us.anthropic.claude-opus-4-6-20260205-v1:0", 50_000, 10), call("claude-haiku-4-5", 7, 7)}
	settled := SettleTotals(slices.Concat(known, []model.Call{total(60_000, 20), total(250_000, 31)}))
	var got [][2]int64
	for _, c := range settled {
		got = append(got, [2]int64{c.CacheRead.Or(-1), c.Output.Or(-1)})
	}
	if want := [][2]int64{{50_000, 10}, {7, 7}, {100_000, 11}, {100_000, 10}}; !slices.Equal(got, want) || settled[2].CacheWrite.Known() {
		t.Errorf("got %v, want %v and no writes", got, want)
	}
	if again := SettleTotals(slices.Clone(settled)); !reflect.DeepEqual(again, settled) {
		t.Errorf("a stored remainder became %+v", again)
	}
	if rest := SettleTotals(append(settled, call("claude-opus-4-6[1m]", 200_000, 99))); len(rest) != 3 {
		t.Errorf("a call that was learnt of later leaves %+v", rest)
	}
}

func TestSettleStopsPastTheLimitOfASession(t *testing.T) {
	const piecesOfEach = 30_000
	var calls []model.Call
	for i := range 300 {
		calls = append(calls, Total("s", call(fmt.Sprint("model", i), 0, 0), Sum{1e9, 1e9, 1e9}))
	}
	if n := len(SettleTotals(calls)); n <= tables.MaxSessionCalls || n > tables.MaxSessionCalls+piecesOfEach {
		t.Errorf("got %d calls, want just over the limit", n)
	}
}

func TestModelKeyKeepsVersionsApart(t *testing.T) {
	if ModelKey("claude-opus-4-20250514") == ModelKey("claude-opus-4-6") || ModelKey("claude-opus-4@20250514") != ModelKey("claude-opus-4") {
		t.Error("a date is trimmed wrongly")
	}
}
