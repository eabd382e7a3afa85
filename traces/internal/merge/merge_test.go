package merge

import (
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
)

func TestLongSessionIsRefusedBeforeItIsLoaded(t *testing.T) {
	m := New(1 << 20)
	defer m.Close()
	piece := &model.Session{ID: "long", Calls: make([]model.Call, 1000)}
	for range tables.MaxSessionCalls/len(piece.Calls) + 1 {
		if err := m.Add(Origin{}, piece); err != nil {
			t.Fatal(err)
		}
	}
	var b builder
	err := scan(t.Context(), m.sessions, 1, func(_ int, records [][]byte) error { return b.each(records, func() error { return nil }) })
	if err == nil || !strings.Contains(err.Error(), `"long" has more than 1000000 calls`) || cap(b.rows) > 0 {
		t.Errorf("got %v after loading %d rows", err, len(b.rows))
	}
}

func TestLongSessionIsRefusedAsSoonAsItIsRead(t *testing.T) {
	var run sessionRun
	piece := &model.Session{ID: "long", Calls: make([]model.Call, 1000)}
	for range tables.MaxSessionCalls / len(piece.Calls) {
		if err := run.extend(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := run.extend(piece); err == nil || !strings.Contains(err.Error(), `session "long" has more than 1000000 calls`) {
		t.Errorf("got %v", err)
	}
	if err := run.extend(&model.Session{ID: "next", Calls: piece.Calls}); err != nil {
		t.Error(err)
	}
}

func TestLoggedCostShowsTheTierAndTheLifetime(t *testing.T) {
	// At list prices, 10,000 uncached, 20,000 written and 1,000 of output cost $0.20 on Opus 4.8, or
	// $0.275 with long writes. On GPT-5.4 they cost $0.09.
	for _, c := range []struct{ model, stated, logged, tier, long string }{
		{"claude-opus-4-8", "", "0.2", "", "0"},
		{"claude-opus-4-8", "", "0.275", "", "20000"},
		{"claude-opus-4-8", "", "0.55", "fast", "20000"},
		{"claude-opus-4-8", "", "0.1", "batch", "0"},
		{"claude-opus-4-8", "", "0.2001", "", ""},
		{"claude-opus-4-8", "standard", "0.1", "standard", ""},
		{"gpt-5.4", "", "0.18", "priority", ""},
		{"gpt-5.4", "", "0.045", "flex", ""},
		{"unlisted", "", "0.18", "", ""},
	} {
		logged, _ := model.ParseUSD(c.logged)
		call := model.Call{
			Time: model.TimeOf(time.Date(2026, 9, 10, 0, 0, 0, 0, time.UTC)), Model: c.model, ServiceTier: c.stated, Logged: &logged,
			Uncached: model.CountOf(10_000), CacheRead: model.CountOf(0), CacheWrite: model.CountOf(20_000), Output: model.CountOf(1000),
		}
		if followLoggedCost(&call); call.ServiceTier != c.tier || call.CacheWriteLong.String() != c.long {
			t.Errorf("%s at $%s: got the tier %q and %q long writes", c.model, c.logged, call.ServiceTier, call.CacheWriteLong)
		}
	}
}
