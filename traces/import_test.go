package traces

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/replay/replay/model"
)

// answer is a row of a Claude Code transcript.
func answer(session, id string, second, output int) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":%q,"timestamp":"2026-12-01T09:00:%02dZ","message":`+
		`{"id":%q,"model":"claude-opus-4-6","usage":{"input_tokens":1,"output_tokens":%d}}}`+"\n", session, second, id, output)
}

// manySessions is a table with a call in each of n sessions.
func manySessions(prefix string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprint(&text, prefix, i, oneRow)
	}
	return header + text.String()
}

func smallFiles(t *testing.T, calls int64) {
	usual := fileCalls
	fileCalls = calls
	t.Cleanup(func() { fileCalls = usual })
}

func stored(dir string) []string { return must(filepath.Glob(filepath.Join(dir, "*.parquet"))) }

func TestImportFollowsGrowingAndDeletedLogs(t *testing.T) {
	logs, dir := t.TempDir(), filepath.Join(t.TempDir(), "new", "traces")
	step := func(sessions, calls, added, updated int64, skipped int) {
		t.Helper()
		done := importPaths(t, dir, logs)
		got := []int64{done.Sessions, done.Calls, done.Added, done.Updated, int64(openPaths(t, Options{}, dir).Info().SkippedLines)}
		if want := []int64{sessions, calls, added, updated, int64(skipped)}; !slices.Equal(got, want) || len(stored(dir)) != 1 {
			t.Errorf("got %v in %v, want %v", got, stored(dir), want)
		}
	}
	old := save(t, logs, "old.jsonl", answer("old", "a", 1, 5)+"damaged\n")
	save(t, logs, "live.jsonl", answer("live", "b", 2, 1)+answer("live", "b", 3, 9)[:50])
	step(2, 2, 2, 0, 2)
	save(t, logs, "live.jsonl", answer("live", "b", 2, 1)+answer("live", "b", 3, 9)+answer("live", "c", 4, 1))
	step(2, 3, 1, 1, 1)
	save(t, logs, "resumed.jsonl", answer("resumed", "a", 1, 5)+answer("resumed", "d", 9, 1))
	step(3, 4, 1, 0, 1)
	want := read(t, logs)
	if err := os.Remove(old); err != nil {
		t.Fatal(err)
	}
	before := snapshot(dir)
	step(3, 4, 0, 0, 1)
	wantSame(t, read(t, dir), want)
	if !maps.Equal(snapshot(dir), before) {
		t.Error("an import with nothing new changed the folder")
	}
}

func TestImportKnowsRowsWithoutIDs(t *testing.T) {
	in, dir := t.TempDir(), t.TempDir()
	for _, c := range []struct{ rows, calls int }{{2, 2}, {2, 2}, {3, 3}, {1, 3}} {
		path := save(t, in, "a.csv", header+strings.Repeat(oneRow, c.rows))
		if done := importPaths(t, dir, path); done.Calls != int64(c.calls) || len(read(t, dir, path)[0].Calls) != c.calls {
			t.Errorf("after %d equal rows: got %+v, want %d calls", c.rows, done, c.calls)
		}
	}
}

func TestImportLeavesOtherFilesAlone(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "traces.go", "package traces\n")
	save(t, dir, "sample/calls.parquet", must(os.ReadFile(fixtureV1)))
	save(t, dir, "mine.parquet", must(os.ReadFile(fixtureV1)))
	before := snapshot(dir)
	if done := importPaths(t, dir, save(t, t.TempDir(), "a.csv", header+oneRow)); done.Calls != 1 {
		t.Errorf("got %+v", done)
	}
	if done := importPaths(t, dir, dir); done.Calls != 25 || len(read(t, dir)) != 4 {
		t.Errorf("importing the folder into itself gave %+v", done)
	}
	after := snapshot(dir)
	for path, data := range before {
		if after[path] != data {
			t.Errorf("%s changed", path)
		}
	}
}

func TestInterruptedImportChangesNothing(t *testing.T) {
	smallFiles(t, 10)
	dir, more := t.TempDir(), save(t, t.TempDir(), "b.csv", manySessions("b", 30))
	importPaths(t, dir, fixtureCSV)
	before := snapshot(dir)
	for stopAt := 1; ; stopAt++ {
		ctx, cancel := context.WithCancel(t.Context())
		reports := 0
		_, err := Import(ctx, dir, []string{more}, Options{Progress: func(_, _ int64) {
			if reports++; reports == stopAt {
				cancel()
			}
		}})
		if cancel(); err == nil {
			if reports >= stopAt || len(read(t, dir)) != 33 {
				t.Errorf("an import that was stopped at step %d of %d succeeded, or lost sessions", stopAt, reports)
			}
			return
		}
		if !errors.Is(err, context.Canceled) || !maps.Equal(snapshot(dir), before) {
			t.Fatalf("stopped at step %d: got %v, and the files %v", stopAt, err, slices.Sorted(maps.Keys(snapshot(dir))))
		}
	}
}

func TestKilledImportLosesNothing(t *testing.T) {
	smallFiles(t, 10)
	in, dir := t.TempDir(), t.TempDir()
	importPaths(t, dir, save(t, in, "a.csv", manySessions("a", 30)))
	old := snapshot(dir)
	importPaths(t, dir, save(t, in, "b.csv", manySessions("b", 30)))
	whole, last := snapshot(dir), stored(dir)[5]

	// It died before its last rename, so the old files are there too.
	if err := os.Rename(last, filepath.Join(dir, "."+filepath.Base(last)+".tmp")); err != nil {
		t.Fatal(err)
	}
	for path, data := range old {
		save(t, "", path, data)
	}
	set := openPaths(t, Options{}, dir)
	wantSame(t, must(collect(t, set))[:30], read(t, filepath.Join(in, "a.csv")))
	if got := set.Info().Warnings; len(got) != 1 || !strings.Contains(got[0], "an import of 6 files, of which 5 were found") {
		t.Errorf("got warnings %q", got)
	}
	importPaths(t, dir, in)
	after := snapshot(dir)
	delete(after, filepath.Join(dir, receiptName)) // which tells of the paths
	if delete(whole, filepath.Join(dir, receiptName)); !maps.Equal(after, whole) {
		t.Errorf("importing again left %v", slices.Sorted(maps.Keys(snapshot(dir))))
	}
}

func TestFailedImportChangesNothing(t *testing.T) {
	dir := t.TempDir()
	importPaths(t, dir, fixtureCSV)
	before := snapshot(dir)
	_, err := Import(t.Context(), dir, []string{save(t, t.TempDir(), "bad.csv", header+"s,never,,,,,,\n")}, Options{})
	wantError(t, err, "bad.csv, row 2, column time")
	_, err = Import(t.Context(), stored(dir)[0], []string{fixtureCSV}, Options{})
	wantError(t, err, "cannot store traces in", "name a folder that may be written")
	if !maps.Equal(snapshot(dir), before) {
		t.Error("the folder changed")
	}

	absent := filepath.Join(dir, "new")
	_, err = Import(t.Context(), absent, []string{t.TempDir()}, Options{})
	if _, left := os.Stat(absent); err == nil || left == nil {
		t.Errorf("importing nothing gave %v, or left a new folder", err)
	}

	damaged := save(t, "", stored(dir)[0], "PAR1 and no more")
	_, err = Import(t.Context(), dir, []string{fixtureCSV}, Options{})
	wantError(t, err, damaged, "damaged")
}

func TestImportsAtOnceLoseNothing(t *testing.T) {
	in, dir := t.TempDir(), t.TempDir()
	var group sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		path := save(t, in, name+".csv", manySessions(name, 20))
		group.Go(func() {
			// Dawdling makes sure that imports without a lock would overlap.
			if _, err := Import(t.Context(), dir, []string{path}, Options{Progress: func(_, _ int64) { time.Sleep(time.Millisecond) }}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if wantSame(t, read(t, dir), read(t, in)); len(stored(dir)) != 1 {
		t.Errorf("the folder holds %v", stored(dir))
	}
}

func TestPartsMakeUpTheWhole(t *testing.T) {
	smallFiles(t, 10)
	table, dir, moved := save(t, t.TempDir(), "a.csv", manySessions("a", 50)), t.TempDir(), t.TempDir()
	importPaths(t, dir, table)
	if err := os.CopyFS(moved, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	want := read(t, table)
	for _, parts := range []int{1, 3, 5, 64} {
		whole := openPaths(t, Options{}, dir).Info()
		var all model.Sessions
		var hashed []File
		for part := 1; part <= parts; part++ {
			opts := Options{Part: part, Parts: parts}
			set := openPaths(t, opts, dir)
			sessions := must(collect(t, set))
			all, hashed = append(all, sessions...), append(hashed, set.Info().Files...)
			wantSame(t, must(collect(t, openPaths(t, opts, table))), sessions)
			if openPaths(t, opts, moved).Info().Fingerprint != whole.Fingerprint {
				t.Errorf("part %d of %d has another fingerprint", part, parts)
			}
		}
		slices.SortFunc(all, byID)
		if wantSame(t, all, want); len(hashed) != 5 || !reflect.DeepEqual(hashed, whole.Files) {
			t.Errorf("%d parts hashed %v", parts, hashed)
		}
	}

	// The first part never touches the last file's pages.
	data := must(os.ReadFile(stored(moved)[4]))
	clear(data[4:100])
	save(t, "", stored(moved)[4], data)
	must(collect(t, openPaths(t, Options{Part: 1, Parts: 2}, moved)))
	_, err := collect(t, openPaths(t, Options{Part: 2, Parts: 2}, moved))
	wantError(t, err, "damaged")

	other := t.TempDir()
	importPaths(t, other, save(t, t.TempDir(), "a.csv", strings.Replace(manySessions("a", 50), ",4\n", ",5\n", 1)))
	if openPaths(t, Options{}, other).Info().Fingerprint == openPaths(t, Options{}, dir).Info().Fingerprint {
		t.Error("one more token left the fingerprint as it was")
	}
	_, err = Open(t.Context(), []string{dir}, Options{Part: 0, Parts: 2})
	wantError(t, err, "no part 0 of 2")
}
