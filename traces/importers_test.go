package traces

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

// tally gives the columns of expected.csv: the answered calls that are not remainders,
// and the prompt, read, written and output tokens. A count that no call has is empty.
func tally(sessions model.Sessions) string {
	var calls, prompt int64
	var parts [3]model.Count
	for _, s := range sessions {
		for _, c := range s.Calls {
			if c.Status == model.OK && c.Kind != model.Side {
				calls++
			}
			prompt += c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0)
			for i, n := range []model.Count{c.CacheRead, c.CacheWrite, c.Output} {
				if n.Known() {
					parts[i] = model.CountOf(parts[i].Or(0) + n.Or(0))
				}
			}
		}
	}
	return fmt.Sprintf("%d,%d,%s,%s,%s", calls, prompt, parts[0], parts[1], parts[2])
}

func wantWarning(t *testing.T, set *Set, parts ...string) {
	t.Helper()
	has := func(warning string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(warning, part) })
	}
	if !slices.ContainsFunc(set.Info().Warnings, has) {
		t.Errorf("got warnings %q, want one with %q", set.Info().Warnings, parts)
	}
}

func TestRealFilesOfOtherFormatsGiveTheirTotals(t *testing.T) {
	dir := realData(t, "formats")
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "expected.csv"))))).ReadAll())
	for _, row := range rows[1:] {
		t.Run(row[0], func(t *testing.T) {
			path := filepath.Join(dir, row[0])
			switch row[1] {
			case "":
				wantError(t, tryRead(t, path), "running total", "~/.codex/sessions")
				return
			case "0":
				wantError(t, tryRead(t, path), "no token counts")
				return
			}
			set := openPaths(t, Options{}, path)
			if got, want := tally(must(collect(t, set))), strings.Join(row[1:6], ","); got != want || set.Info().SkippedLines > 0 {
				t.Errorf("got %s, want %s; skipped %v", got, want, set.Info().Skipped)
			}
			if strings.Contains(row[6], "DIFFERS") {
				wantWarning(t, set, "differ")
			}
		})
	}
}

// These runs were each recorded in several forms, against a mock that knows what it served.
func TestRealRunsCountOnceInAllTheirForms(t *testing.T) {
	dir := realData(t, "formats/generated")
	for want, names := range map[string][]string{
		"4,20060,12000,8010,410": {"claude-stream/resumed.jsonl", "claude-stream/first.jsonl", "otel/claude-code-spans.jsonl"},
		"5,30080,20000,6006,515": {"litellm/spend-logs.jsonl", "litellm/standard-logging.jsonl"},
		"3,18048,12000,4005,309": {"opencode/opencode.db", "opencode/run-stream.jsonl"},
	} {
		store := t.TempDir()
		var paths []string
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
			importPaths(t, store, paths[len(paths)-1])
			if got := tally(read(t, paths...)); len(paths) > 1 && got != want {
				t.Errorf("%v: got %s, want %s", paths, got, want)
			}
			if got := tally(read(t, store)); len(paths) > 1 && got != want {
				t.Errorf("%v, imported one by one: got %s, want %s", paths, got, want)
			}
		}
	}
}

func TestRealFilesOfAllFormatsMixAndImportOnce(t *testing.T) {
	samples, store := realData(t, "formats/samples"), t.TempDir()
	wantImportedOnce(t, samples, store)
	wantWarning(t, openPaths(t, Options{}, store), "codex exec")
}

// wantImportedOnce checks that an import holds what its source does, and that another changes nothing.
func wantImportedOnce(t *testing.T, source, store string) {
	t.Helper()
	importPaths(t, store, source)
	before := snapshot(store)
	if importPaths(t, store, source); !maps.Equal(snapshot(store), before) {
		t.Error("a second import changed the first")
	}
	wantSame(t, read(t, store), read(t, source))
	wantSame(t, read(t, store, source), read(t, source))
}
