package traces

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

func TestFolderPassesOverWhatIsNoTrace(t *testing.T) {
	dir := t.TempDir()
	for name, data := range map[string]string{
		"traces_test.go":   "package traces\n\nconst table = `\n" + header + oneRow + "`\n",
		"README.md":        header + oneRow,
		"notes.txt":        "caf\xe9 \"\x00",
		"old.txt":          "a\rb\rc\r",
		"empty.jsonl":      "",
		"empty.csv":        "",
		"history.jsonl":    `{"display":"hello","timestamp":1}` + "\n",
		"report.json":      "{\n  \"format\": 1\n}\n",
		"report.csv":       "arm,usd,known_usd,uncached_tokens,cache_read_tokens,cache_write_tokens,output_tokens\nv1.1,1,1,1,1,1,1\n",
		"prices.csv":       string(must(os.ReadFile("../testdata/formats/prices-v1.csv"))),
		"backup.tar.gz":    string(zipped("something"))[:15],
		"._calls.parquet":  "litter",
		".git/objects.csv": header + oneRow,
	} {
		save(t, dir, name, data)
	}
	for _, extension := range []string{".parquet", ".arrow", ".csv"} {
		var out bytes.Buffer
		writeLedger(t, &out, extension, ledgerRows)
		err := tryRead(t, save(t, dir, "ledger"+extension, out.Bytes()))
		wantError(t, err, "not a trace but a ledger")
	}
	err := tryRead(t, dir)
	wantError(t, err, dir+": no calls found", "name Claude Code or Codex logs")

	path := save(t, dir, ".claude/deep/calls.parquet", must(os.ReadFile(fixtureV1)))
	set := openPaths(t, Options{}, dir)
	wantSame(t, must(collect(t, set)), read(t, fixtureCSV))
	if files := set.Info().Files; len(files) != 1 || files[0].Path != path || set.sink != nil {
		t.Errorf("read %v; it should stream the one trace", files)
	}

	save(t, dir, "nearly.csv", strings.Replace(header, "model", "name", 1)+oneRow)
	err = tryRead(t, dir)
	wantError(t, err, "nearly.csv: missing column model")
}

func TestEachPathMustGiveCalls(t *testing.T) {
	empty := t.TempDir()
	err := tryRead(t, fixtureCSV, empty)
	wantError(t, err, empty+": no calls found")
	err = tryRead(t, filepath.Join(empty, "absent"))
	wantError(t, err, "absent: file does not exist; check the path")
}

func TestFileReachedTwiceCountsOnce(t *testing.T) {
	dir := t.TempDir()
	path := save(t, dir, "a.csv", header+oneRow)
	if os.Symlink(path, filepath.Join(dir, "link.csv")) != nil || os.Symlink(dir, filepath.Join(dir, "loop")) != nil {
		t.Skip("no links here")
	}
	set := openPaths(t, Options{}, dir, path, dir)
	if all := must(collect(t, set)); len(all[0].Calls) != 1 {
		t.Errorf("got %d calls", len(all[0].Calls))
	}
	if got := set.Info().Warnings; len(got) != 0 {
		t.Errorf("got warnings %q", got)
	}
}

const routerLogs = "../testdata/logs/router"

func TestDecisionLogIsJoined(t *testing.T) {
	rollout, decisions := must(filepath.Glob(routerLogs + "/rollout*"))[0], routerLogs+"/decisions.jsonl"
	both := openPaths(t, Options{}, routerLogs)
	want := must(collect(t, both))
	for _, c := range want[0].Calls {
		if c.Model == "jev-router" {
			t.Errorf("call %s kept the router's name", c.ID)
		}
	}
	if got := strings.Join(both.Info().Routine, "\n"); len(both.Decisions()) != 3 || !want[0].Calls[0].Jev.Usable() || !strings.Contains(got, "joined ") {
		t.Errorf("got %d decisions, the call %+v and the warnings %s", len(both.Decisions()), want[0].Calls[0], got)
	}
	if got := openPaths(t, Options{}, rollout).Info().Warnings; len(got) != 1 || !strings.Contains(got[0], "no decision fits") {
		t.Errorf("a rollout alone warns %q", got)
	}

	err := tryRead(t, decisions)
	wantError(t, err, "only a router's decisions; name the Codex logs too")
	if alone := openPaths(t, Options{AllowNoCalls: true}, decisions); len(alone.Decisions()) != 3 || must(collect(t, alone)) != nil {
		t.Errorf("a log alone gives %d decisions", len(alone.Decisions()))
	}

	// The join may come after the rollout's import, and outlives the log.
	dir := t.TempDir()
	importPaths(t, dir, rollout)
	wantSame(t, read(t, dir, decisions), want)
	importPaths(t, dir, decisions)
	importPaths(t, dir, rollout)
	wantSame(t, read(t, dir), want)
}

func TestSubagentOfSubagentJoinsItsRoot(t *testing.T) {
	dir := t.TempDir()
	for id, parent := range map[string]string{"root": "", "child": "root", "grandchild": "child"} {
		save(t, dir, id+".jsonl", `{"timestamp":"2026-12-01T09:00:00Z","type":"session_meta","payload":{"id":"`+id+`","parent_thread_id":"`+parent+`"}}
{"timestamp":"2026-12-01T09:00:09Z","type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"input_tokens":5}}}}`)
	}
	all := read(t, dir)
	if len(all) != 1 || all[0].ID != "root" || len(all[0].Calls) != 3 || all[0].Calls[0].Thread != model.MainThread || all[0].Calls[2].Thread != "grandchild" {
		t.Errorf("got %+v", all)
	}
}

func TestLinkedFoldersAreFollowed(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	save(t, elsewhere, "a.csv", header+oneRow)
	if os.Symlink(elsewhere, filepath.Join(dir, "linked")) != nil || os.Symlink(dir, filepath.Join(elsewhere, "back")) != nil {
		t.Skip("no links here")
	}
	if got := sums(read(t, dir)); got[0] != 1 {
		t.Errorf("got %d calls", got[0])
	}
}

func TestPartitionIsTheRunOfFoldersAboveAFile(t *testing.T) {
	path := save(t, t.TempDir(), "status=rejected/export/team=a/day=1/calls.csv", header+oneRow)
	t.Chdir(filepath.Dir(path))
	for _, typed := range []string{path, "calls.csv", ".", "../../.."} {
		c := read(t, typed)[0].Calls[0]
		if c.Status != model.OK || fmt.Sprint(c.Labels) != "[{day 1} {team a}]" {
			t.Errorf("%s: got the status %v and the labels %v", typed, c.Status, c.Labels)
		}
	}
}

func TestTablesWithALogOfTheirOwnAreRefused(t *testing.T) {
	for log, kind := range map[string]string{"_delta_log/0.json": "Delta", ".hoodie/a": "Hudi", "metadata/v1.metadata.json": "Iceberg"} {
		dir := t.TempDir()
		save(t, dir, log, "{}")
		path := save(t, dir, "day=1/part.csv", header+oneRow)
		wantError(t, tryRead(t, dir), kind, "plain Parquet")
		wantError(t, tryRead(t, filepath.Dir(path)), kind)
		must(0, tryRead(t, path))
	}
}

func TestSmallFilesThatStandForMuchWorkAreRefused(t *testing.T) {
	const run = `{"schema_version":"ATIF-v1.7","session_id":"s",`
	for want, text := range map[string]string{
		"would make more than the limit": run + `"subagent_trajectories":[` + strings.Repeat(`{"final_metrics":{"total_prompt_tokens":1000000000}},`, 20) + "{}]}",
		"nested deeper than the limit":   run + strings.Repeat(`"subagent_trajectories":[{`, 40) + strings.Repeat("}]", 40) + "}",
		"all but empty":                  run + `"steps":[` + strings.Repeat("{},", 250_000) + "{}]}",
	} {
		wantError(t, tryRead(t, save(t, t.TempDir(), "t.json", text)), "t.json", want)
	}
}

func TestFilesAreListedWithoutTheirHashes(t *testing.T) {
	for _, path := range []string{fixtureCSV, fixtureV1} {
		want := openPaths(t, Options{}, path).Info()
		want.Files, want.Fingerprint = []File{{Path: path, Size: must(os.Stat(path)).Size()}}, ""
		if got := openPaths(t, Options{SkipHashes: true}, path).Info(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
