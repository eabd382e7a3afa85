package traces

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

// copiedLogs hold calls that stand twice, share an id, or have no row of their own.
const copiedLogs = "../testdata/copies/logs"

// prompts gives each session's calls as thread:prompt, with the kind and the status if they are unusual.
func prompts(all model.Sessions) map[string]string {
	got := map[string]string{}
	for _, s := range all {
		for _, c := range s.Calls {
			got[s.ID] += strings.NewReplacer("(step,ok)", "", "step,", "", ",ok", "").Replace(fmt.Sprintf(" %s:%s(%s,%s)", c.Thread, c.Uncached, c.Kind, c.Status))
		}
		got[s.ID] = got[s.ID][1:]
	}
	return got
}

func TestEachCallCountsOnce(t *testing.T) {
	want := map[string]string{
		"gateway-a":     "main:100 main:200",
		"gateway-b":     "main:100",
		"cloud":         "main:300",
		"cloud-resumed": "main:310",
		"talk":          "main:400 main:410 main:7(side) main:40(side) aside:420 fork:430", // of totals of 7 and 1,700
		"proxy":         "main:(rejected) main:(retry)",
		"root":          "main:1000 main:2000 main:2500(side) main:500 kid:500",
		"slow":          "main:10",
		"quick":         "main:20",
	}
	got := prompts(read(t, copiedLogs))
	got["talk"] = strings.Replace(got["talk"], "main:40(side) main:7(side)", "main:7(side) main:40(side)", 1) // a hash orders them
	if !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestImportOverOneOfRelease1(t *testing.T) {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS("../testdata/copies/imported-by-1.0.0")))
	if got := prompts(read(t, dir))["slow"]; got != "main:2000 main:10" {
		t.Fatalf("the stored fork has the calls %s", got)
	}
	importPaths(t, dir, copiedLogs)
	wantSame(t, read(t, dir), read(t, copiedLogs))
	before := snapshot(dir)
	if again := importPaths(t, dir, copiedLogs); again.Added+again.Updated+again.Removed != 0 || !maps.Equal(before, snapshot(dir)) {
		t.Errorf("importing again changed the folder: %+v", again)
	}
}

func TestImportOfEachLineAsItIsWritten(t *testing.T) {
	const rollout = `{"timestamp":"2026-12-01T09:00:00Z","type":"token_usage_record","payload":{"response_id":"r","usage":{"input_tokens":9}}}
{"timestamp":"2026-12-01T09:00:05Z","type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"input_tokens":9}}}}`
	transcript := answer("s", "a", 1, 1) + strings.Replace(answer("s", "a", 2, 8), `"input_tokens":1`, `"input_tokens":70`, 1)
	for _, log := range []string{rollout, transcript} {
		logs, dir, written := t.TempDir(), t.TempDir(), ""
		for line := range strings.Lines(log) {
			written += line
			if done := importPaths(t, dir, save(t, logs, "s.jsonl", written)); done.Calls != 1 {
				t.Errorf("got %d calls after\n%s", done.Calls, written)
			}
		}
		wantSame(t, read(t, dir), read(t, logs))
	}
}

func TestHalfAnIDTiesASecondSource(t *testing.T) {
	dir := t.TempDir()
	row := func(id, session string, prompt, output int) string {
		return fmt.Sprintf("%s,%s,2026-12-01T08:00:00Z,1,m,%d,0,0,%d\n", id, session, prompt, output)
	}
	save(t, dir, "s.jsonl", strings.Replace(answer("s", "msg_1", 1, 5), "{", `{"requestId":"req_1",`, 1))
	save(t, dir, "export.csv", "id,"+header+row(":req_1", "s", 1, 9)+row("msg_1:", "gateway", 1, 9)+row("msg_1:", "other", 77, 2))
	all := read(t, dir)
	if want := map[string]string{"s": "main:1", "other": "main:77"}; !maps.Equal(prompts(all), want) || all[1].Calls[0].Output.Or(0) != 9 {
		t.Errorf("got %+v", all)
	}
}

// A gateway's logs are the real ones without their request ids.
func TestRealLogsAddUpWithoutRequestIDs(t *testing.T) {
	from, dir := realData(t, "logs/claude"), t.TempDir()
	for path, log := range snapshot(from) {
		save(t, dir, must(filepath.Rel(from, path)), strings.ReplaceAll(log, `"requestId"`, `"dropped"`))
	}
	count := func(all model.Sessions) (calls, output int64) {
		for _, s := range all {
			for _, c := range s.Calls {
				calls, output = calls+1, output+c.Output.Or(0)
			}
		}
		return calls, output
	}
	if calls, output := count(read(t, dir)); calls != 8_709+74 || output != 3_745_348 { // 74 attempts failed
		t.Errorf("got %d calls with %d tokens of output", calls, output)
	}
}
