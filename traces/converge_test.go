package traces

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestCallsCountOnceInAnyTwoFormats(t *testing.T) {
	ann, bob := conversation("ann", 4, 7), conversation("bob", 3, 11)
	for i, first := range writers {
		for _, second := range writers[max(i, firstExport):] {
			dir := t.TempDir()
			for n, calls := range [][]request{ann, bob} {
				save(t, dir, fmt.Sprint("a", n, first.extension), first.text(calls))
				save(t, dir, fmt.Sprint("b", n, second.extension), second.text(calls))
			}
			if got, want := sums(read(t, dir)), sumsOf(ann, bob); got != want {
				t.Errorf("%s beside %s: got %v, want %v", first.name, second.name, got, want)
			}
		}
	}
}

func TestTwoSessionsThatBeginAlikeBothCount(t *testing.T) {
	ann, bob := conversation("ann", 2, 7), conversation("bob", 2, 11)
	for i, first := range writers {
		for _, second := range writers[i:] {
			if first.name == "LiteLLM" || second.name == "LiteLLM" {
				continue // each of its calls is a session, with no other call to tell it by
			}
			dir := t.TempDir()
			save(t, dir, "a"+first.extension, first.text(ann))
			save(t, dir, "b"+second.extension, second.text(bob))
			if got, want := sums(read(t, dir)), sumsOf(ann, bob); got != want {
				t.Errorf("%s beside %s: got %v, want %v", first.name, second.name, got, want)
			}
		}
	}
}

func TestTablesOfOneSession(t *testing.T) {
	const row, later = "s,2026-12-01T09:00:00.250Z,1,m,1,2,3,4\n", "s,2026-12-01T09:00:10Z,1,m,1,2,3,4\n"
	for name, c := range map[string]struct {
		first, second string
		calls         int64
	}{
		"a row that one table repeats":    {header + row + row, header + row, 2},
		"the same counts at another time": {header + row, header + later, 2},
		"the same row in another session": {header + row, header + "t" + row[1:], 2},
		"times rounded by a spreadsheet":  {header + row, header + strings.Replace(row, ".250", "", 1), 1},
		"a download with one more column": {header + row, "team," + header + "search," + row, 1},
		"a download with ids":             {header + row, "id," + header + "a," + row, 1},
		"two ids":                         {"id," + header + "a," + row, "id," + header + "b," + row, 2},
		"two subagents":                   {"thread," + header + "a," + row, "thread," + header + "b," + row, 2},
	} {
		dir := t.TempDir()
		if got := sums(read(t, save(t, dir, "1.csv", c.first), save(t, dir, "2.csv", c.second))); got[0] != c.calls {
			t.Errorf("%s: got %d calls, want %d", name, got[0], c.calls)
		}
	}
}

// layOut writes the first lines of a session, or all of them, to files of any name in a new folder.
func layOut(t *rapid.T, root string, w writer, calls []request, whole bool) (paths []string) {
	head, lines, tail := w.write(calls)
	if !whole {
		lines = lines[:rapid.IntRange(1, len(lines)).Draw(t, "lines so far")]
	}
	dir := must(os.MkdirTemp(root, ""))
	for len(lines) > 0 {
		n := len(lines)
		if w.splits {
			n = rapid.IntRange(1, n).Draw(t, "lines in the file")
		}
		name := fmt.Sprint(rapid.StringMatching(`[a-z]{3}`).Draw(t, "name"), len(lines), w.extension)
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(head+strings.Join(lines[:n], "")+tail), 0o600))
		paths, lines = append(paths, filepath.Join(dir, name)), lines[n:]
	}
	return paths
}

// However files grow, split, move or are named, imports end where one import of the last files would.
func TestImportsConverge(t *testing.T) {
	must(0, flag.Set("rapid.checks", "12"))
	t.Cleanup(func() { must(0, flag.Set("rapid.checks", "100")) })
	for _, w := range writers {
		t.Run(w.name, func(outer *testing.T) {
			rapid.Check(outer, func(t *rapid.T) {
				root := outer.TempDir()
				both := []writer{w, rapid.SampledFrom(writers[firstExport:]).Draw(t, "beside")}[:rapid.IntRange(1, 2).Draw(t, "formats")]
				// They begin an hour apart, since a call alone cannot show whose it is.
				ann, bob := conversation("ann", 3, 7), conversation("bob", 2, 11)
				for i := range bob {
					bob[i].at = bob[i].at.Add(time.Hour)
				}
				files := func(whole bool) (paths []string) {
					for _, w := range both {
						paths = slices.Concat(paths, layOut(t, root, w, ann, whole), layOut(t, root, w, bob, whole))
					}
					return rapid.Permutation(paths).Draw(t, "order")
				}
				stepwise, atOnce := filepath.Join(root, "stepwise"), filepath.Join(root, "at-once")
				importInBatches := func(paths []string) {
					for batch := range slices.Chunk(paths, rapid.IntRange(1, len(paths)).Draw(t, "files in an import")) {
						importPaths(outer, stepwise, batch...)
					}
				}
				importInBatches(files(false))
				last := files(true)
				importInBatches(last)
				importPaths(outer, atOnce, last...)
				got, want := read(outer, stepwise), read(outer, atOnce)
				if sums(want) != sumsOf(ann, bob) {
					t.Fatalf("one import gave %v, want %v", sums(want), sumsOf(ann, bob))
				}
				wantSame(t, got, want)
			})
		})
	}
}

func TestImportMendsWhatAnEarlierReleaseStoredTwice(t *testing.T) {
	const doubled = "../testdata/copies/doubled-by-1.1.0"
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(doubled+"/store")))
	want := read(t, doubled+"/in")
	if before := sums(read(t, dir)); before[0] != 15 || sums(want)[0] != 8 {
		t.Fatalf("the store holds %d calls and the files %d, want 15 and 8", before[0], sums(want)[0])
	}
	importPaths(t, dir, doubled+"/in")
	wantSame(t, read(t, dir), want)
	if warnings := strings.Join(openPaths(t, Options{}, dir).Info().Warnings, "\n"); strings.Contains(warnings, "twice") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestChildOfPiCountsOnceInEitherOrder(t *testing.T) {
	const usage = `"usage":{"input":900,"output":20,"cacheRead":0,"cacheWrite":0}`
	parent := `{"type":"session","id":"p","timestamp":"2026-09-10T12:00:00Z","cwd":"/p"}
{"type":"message","timestamp":"2026-09-10T12:01:00Z","message":{"role":"toolResult",` + usage +
		`,"details":{"results":[{"model":"gpt-5.5","sessionFile":"/elsewhere/r/run-0/session.jsonl",` + usage + "}]}}}\n"
	child := `{"type":"session","id":"c","timestamp":"2026-09-10T12:00:09Z","cwd":"/p"}
{"type":"message","timestamp":"2026-09-10T12:00:14Z","message":{"role":"assistant","model":"gpt-5.5",` + usage + "}}\n"
	for _, order := range [][]string{{parent}, {parent, child}, {child, parent}} {
		dir := t.TempDir()
		for _, text := range order {
			importPaths(t, dir, save(t, t.TempDir(), "renamed.jsonl", text))
		}
		if got := sums(read(t, dir)); got != [3]int64{1, 900, 20} {
			t.Errorf("%d files: got %v", len(order), got)
		}
	}
}
