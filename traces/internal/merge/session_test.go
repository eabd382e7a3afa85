package merge

import (
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/schema"
)

func TestLongSessionIsRefusedBeforeItIsLoaded(t *testing.T) {
	m := New(1 << 20)
	defer m.Close()
	piece := &model.Session{ID: "long", Calls: make([]model.Call, 1000)}
	for range schema.MaxSessionCalls/len(piece.Calls) + 1 {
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
