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
	"time"

	"github.com/parquet-go/parquet-go"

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
				wantWarning(t, set, "exceed")
			}
		})
	}
}

// These runs were each recorded in several forms, against a mock that knows what it served.
func TestRealRunsCountOnceInAllTheirForms(t *testing.T) {
	dir := realData(t, "formats/generated")
	for want, names := range map[string][]string{
		"4,20060,12000,8010,410": {"claude-stream/resumed.jsonl", "claude-stream/first.jsonl", "otel/claude-code-events.jsonl", "otel/claude-code-spans.jsonl"},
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

// examples holds a call of 100 prompt tokens, 60 of them read, and 9 of output in each of ten
// formats. Wherever a format has text, a key or an address, they have the word "secret".
const examples = "../testdata/importers"

func TestFormatsMixInAFolderAndImportOnce(t *testing.T) {
	set := openPaths(t, Options{}, examples)
	if got, want := tally(must(collect(t, set))), "10,1000,600,30,90"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantWarning(t, set, "codex-exec.jsonl", "rollout")
	wantImportedOnce(t, examples, t.TempDir())
}

func TestNoTextKeyOrAddressIsStored(t *testing.T) {
	store := t.TempDir()
	importPaths(t, store, examples)
	set := openPaths(t, Options{}, store)
	stored := fmt.Sprint(must(collect(t, set)), set.Info().Warnings, slices.Collect(maps.Values(snapshot(store))))
	for _, word := range []string{"secret", "example.com"} {
		if strings.Contains(strings.ToLower(stored), word) {
			t.Errorf("%q is stored", word)
		}
	}
	if !strings.Contains(stored, "{team search}") {
		t.Error("the labels are not stored")
	}
}

func TestAStreamYieldsToTheTranscriptOfItsRun(t *testing.T) {
	const usage = `"model":"claude-sonnet-4-6","usage":{"input_tokens":10,"cache_read_input_tokens":0,"cache_creation_input_tokens":0,"output_tokens":%d}`
	stream := `{"type":"system","subtype":"init","session_id":"s"}` + "\n"
	transcript := ""
	for i, output := range []int{90, 10, 5} { // the stream has no row for the last, which is a subagent's
		row := fmt.Sprintf(`{"type":"assistant","timestamp":"2026-12-01T09:00:0%dZ","message":{"id":"msg_%[1]d",`, i)
		transcript += row + fmt.Sprintf(usage+`,"stop_reason":"end_turn"},"sessionId":"s","requestId":"req_%d","isSidechain":%t}`+"\n", output, i, i == 2)
		if i < 2 {
			stream += row + fmt.Sprintf(usage+`},"session_id":"s","request_id":"req_%d"}`+"\n", 1, i)
		}
	}
	stream += `{"type":"result","session_id":"s","usage":{"input_tokens":20,"output_tokens":100},` +
		`"modelUsage":{"claude-sonnet-4-6":{"inputTokens":30,"outputTokens":105,"cacheReadInputTokens":0}}}`
	dir, store := t.TempDir(), t.TempDir()
	printed, logged := save(t, dir, "printed.jsonl", stream), save(t, dir, "logged.jsonl", transcript)
	if got := tally(read(t, printed)); got != "2,30,0,0,105" {
		t.Errorf("the stream alone gives %s", got)
	}
	wantSame(t, read(t, dir), read(t, logged))
	importPaths(t, store, printed)
	importPaths(t, store, logged)
	wantSame(t, read(t, store), read(t, logged))
}

func TestATableMayCountWholePrompts(t *testing.T) {
	type row struct {
		Session string `parquet:"session"`
		Time    string `parquet:"time"`
		Model   string `parquet:"model"`
		Prompt  int64  `parquet:"promptTokens"`
		Read    int64  `parquet:"cache_read_tokens"`
		Write   int64  `parquet:"cache_write_tokens"`
		Output  int64  `parquet:"output_tokens"`
	}
	const columns, start = "session;time;model;Prompt tokens;cache_read_tokens;cache_write_tokens;output_tokens", "\ns;2026-12-01;m;"
	dir := t.TempDir()
	want := read(t, save(t, dir, "parts.csv", strings.Replace(columns, "Prompt", "Uncached", 1)+start+"1400;60;40;9"))
	wantSame(t, read(t, save(t, dir, "whole.csv", columns+start+"1.500,0;60;40;9")), want)
	wantSame(t, read(t, save(t, dir, "whole.parquet", parquetOf(t, row{"s", "2026-12-01", "m", 1500, 60, 40, 9}))), want)
	wantSame(t, read(t, save(t, dir, "whole.jsonl",
		`{"session":"s","time":"2026-12-01","model":"m","prompt_tokens":1500,"cache_read_tokens":60,"cache_write_tokens":40,"output_tokens":9}`)), want)
	wantError(t, tryRead(t, save(t, dir, "small.csv", columns+start+"99;60;40;9")), "row 2, column prompt_tokens", "99 is less than the 100", "uncached_tokens")

	both := read(t, save(t, dir, "both.csv", columns+";uncached_tokens"+start+"7;60;40;9;1400"))[0].Calls[0]
	if both.Uncached.Or(0) != 1400 || both.Labels.Get("prompt_tokens") != "7" {
		t.Errorf("beside the uncached part, the column should be a label: %+v", both)
	}
}

func parquetOf[Row any](t *testing.T, rows ...Row) []byte {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestSpendLogsMayBeSavedAsParquet(t *testing.T) {
	type row struct {
		ID       string    `parquet:"request_id"`
		Type     string    `parquet:"call_type"`
		Start    time.Time `parquet:"startTime"`
		Prompt   int32     `parquet:"prompt_tokens"`
		Output   int32     `parquet:"completion_tokens"`
		Metadata string    `parquet:"metadata"`
		Tags     []string  `parquet:"request_tags"`
	}
	dir := t.TempDir()
	save(t, dir, "spend.parquet", parquetOf(t,
		row{"a", "acompletion", time.Unix(1796115601, 0), 100, 9, `{"usage_object":{"cache_read_input_tokens":60}}`, []string{"tag"}}))
	if got := tally(read(t, dir)); got != "1,100,60,,9" {
		t.Errorf("got %s", got)
	}
}

func TestWhatNobodyCanMendIsNoWarning(t *testing.T) {
	log := save(t, t.TempDir(), "s.jsonl", answer("s", "a", 1, 5)+`{"type":"ai-title","sessionId":"s"}`)
	info := openPaths(t, Options{}, log).Info()
	if len(info.Warnings) > 0 || len(info.Routine) != 1 || !strings.Contains(info.Routine[0], "recaps and titles") || !info.Incomplete {
		t.Errorf("got %+v", info)
	}
}
