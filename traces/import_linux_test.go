package traces

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// A limit on the size of files fails a write midway, as a full disk does. It
// holds for a whole process, so the test runs in one of its own.
func TestFullDiskChangesNothing(t *testing.T) {
	if os.Getenv("REPLAY_TEST_CHILD") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "REPLAY_TEST_CHILD=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	dir, more := t.TempDir(), save(t, t.TempDir(), "b.csv", manySessions("b", 30))
	importPaths(t, dir, fixtureCSV)
	before := snapshot(dir)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2000, Max: 2000}); err != nil {
		t.Fatal(err)
	}
	_, err := Import(t.Context(), dir, []string{more}, Options{})
	wantError(t, err, dir, "nothing stored was lost")
	if !errors.Is(err, syscall.EFBIG) || !maps.Equal(snapshot(dir), before) {
		t.Errorf("got %v, or the folder changed", err)
	}
}
