package replaytest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/traces"
)

// DataPath gives the path of a file of the real data, and skips the test if there is none.
func DataPath(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("REPLAY_DATA")
	if dir == "" {
		t.Skip("REPLAY_DATA does not name the real data")
	}
	return filepath.Join(dir, name)
}

// RealSessions gives the 780 real sessions, in order of id.
func RealSessions(t testing.TB) (sessions model.Sessions) {
	t.Helper()
	opened := Must(traces.Open(t.Context(), []string{DataPath(t, "calls.csv.gz")}, traces.Options{}))
	defer opened.Close()
	set(opened.Each(t.Context(), 1, func(_ int, s *model.Session) error {
		sessions = append(sessions, model.Session{ID: s.ID, Calls: slices.Clone(s.Calls)})
		return nil
	}))
	slices.SortFunc(sessions, func(a, b model.Session) int { return cmp.Compare(a.ID, b.ID) })
	return sessions
}

// ReferenceSessions gives the real sessions as the independent implementations replayed them. Those
// left a whole thread as recorded if it used an unlisted model, so its other calls become side calls.
func ReferenceSessions(t testing.TB) model.Sessions {
	t.Helper()
	sessions, book := RealSessions(t), pricebook.Builtin()
	for _, s := range sessions {
		frozen := map[string]bool{}
		for _, c := range s.Calls {
			frozen[c.Thread] = frozen[c.Thread] || c.Kind <= model.Retry && c.Model != "" && book.Lookup(c.Model) == nil
		}
		for i := range s.Calls {
			if frozen[s.Calls[i].Thread] {
				s.Calls[i].Kind = model.Side
			}
		}
	}
	return sessions
}
