package traces

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/replay/replay/model"
)

const (
	fixtures   = "../testdata/traces/"
	fixtureCSV = fixtures + "calls.csv"
	fixtureV1  = "../testdata/formats/traces-v1.parquet"

	header = "session,time,turn,model,uncached_tokens,cache_read_tokens,cache_write_tokens,output_tokens\n"
	oneRow = "s,2026-12-01T09:00:00Z,1,gpt-5.4,1,2,3,4\n"
	oneObj = `{"session":"s","time":"2026-12-01T09:00:00Z","turn":1,"model":"gpt-5.4",` +
		`"uncached_tokens":1,"cache_read_tokens":2,"cache_write_tokens":3,"output_tokens":4}` + "\n"
)

func TestEveryColumnIsRead(t *testing.T) {
	all := read(t, fixtureCSV)
	n, score := model.CountOf, model.ScoreOf
	want := model.Call{
		Thread: "main", Time: model.TimeOf(time.Date(2026, 12, 1, 9, 0, 46, 0, time.UTC)), ID: "call-001", Turn: "1",
		Model: "claude-opus-4-6", ServiceTier: "fast", Effort: model.High, Override: model.Strong, OutputPartial: true,
		Uncached: n(3), CacheRead: n(0), CacheWrite: n(21000), CacheWriteLong: n(20000), Output: n(444), Reasoning: n(30),
		WebSearches: n(2), LatencyMS: n(3566), FirstOutputMS: n(450), Edge: new(must(model.ParseUSD("0.0125"))),
		Jev:    &model.Signal{Tier: model.Fast, Confidence: score(0.7), Complexity: score(0.35), Reasoning: score(0.6), Tokens: n(574), LatencyMS: n(92)},
		Labels: model.Labels{{Name: "project", Value: "shop"}, {Name: "source", Value: "synthetic"}},
	}
	wantSame(t, model.Sessions{{Calls: all[0].Calls[:1]}}, model.Sessions{{Calls: []model.Call{want}}})
	if cut := all[1].Calls[1]; cut.Status != model.Cut || cut.Output.Known() || cut.Jev != nil {
		t.Errorf("empty cells were read as %+v", cut)
	}
}

func TestEveryFormatReadsTheSame(t *testing.T) {
	text, dir := string(must(os.ReadFile(fixtureCSV))), t.TempDir()
	want := read(t, fixtureCSV)
	paths := slices.Concat(must(filepath.Glob(fixtures+"duckdb*")), must(filepath.Glob(fixtures+"pyarrow*")), []string{
		fixtureV1,
		save(t, dir, "ours.parquet", written(t, want)),
		save(t, dir, "again.parquet", written(t, openPaths(t, Options{}, fixtureV1))),
		save(t, dir, "calls.tsv", strings.ReplaceAll(text, ",", "\t")),
		save(t, dir, "frame.csv", strings.ReplaceAll(text, ",1,step", ",1.0,step")),
		save(t, dir, "calls.csv.gz", zipped(text)),
		save(t, dir, "german.csv", "\uFEFFCalls\r\n"+strings.NewReplacer(",0.", ";0,", ",", ";", "\n", "\r\n").Replace(text)),
		save(t, dir, "calls.jsonl.gz", zipped(string(must(os.ReadFile(fixtures+"duckdb.jsonl"))))),
		save(t, dir, "no-extension", must(os.ReadFile(fixtures+"duckdb.parquet"))),
	})
	if len(paths) != 17 {
		t.Fatalf("found the files %v", paths)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			wantSame(t, read(t, path), want)
			info, data := openPaths(t, Options{}, path).Info(), must(os.ReadFile(path))
			file := File{path, int64(len(data)), fmt.Sprintf("%x", sha256.Sum256(data))}
			if !slices.Equal(info.Files, []File{file}) || !slices.Equal(info.Labels, []string{"project", "source"}) || info.Warnings != nil {
				t.Errorf("got %+v", info)
			}
		})
	}
	wantSame(t, read(t, paths...), want)
}

func TestStoredFormatStreams(t *testing.T) {
	set := must(OpenFS(t.Context(), fstest.MapFS{"a/b.parquet": {Data: must(os.ReadFile(fixtureV1))}}, Options{}))
	defer set.Close()
	if set.sink != nil {
		t.Error("a file of ours was merged")
	}
	for range 2 {
		wantSame(t, must(collect(t, set)), read(t, fixtureCSV))
	}
}

func TestTextThatStandsForNothing(t *testing.T) {
	calls := read(t, save(t, t.TempDir(), "r.csv", "id,effort,region,"+header+"NA,none,NA,"+oneRow+"NA,NA,,"+oneRow))[0].Calls
	if len(calls) != 2 || calls[0].Effort != model.Minimal || calls[0].Labels.Get("region") != "NA" || calls[1].Effort != model.NoEffort {
		t.Errorf("got %+v", calls)
	}
}

func TestJSONRowsMayLeaveKeysOut(t *testing.T) {
	sparse := strings.Split(oneObj, `,"uncached`)[0] + "}\n"
	labelled := strings.Replace(oneObj, "{", `{"Team Name":"a","extra":{"x":[]},`, 1)
	calls := read(t, save(t, t.TempDir(), "a.jsonl", sparse+labelled+sparse))[0].Calls
	for i, c := range calls {
		if len(calls) != 3 || c.CacheWrite.Known() != (i == 1) || (c.Labels.Get("team_name") == "a") != (i == 1) {
			t.Errorf("call %d of %d is %+v", i, len(calls), c)
		}
	}
}

func TestErrorsSayWhereAndWhatToDo(t *testing.T) {
	change := func(text, old, to string) string { return strings.Replace(text, old, to, 1) }
	ours := string(must(os.ReadFile(fixtureV1)))
	for name, c := range map[string]struct{ data, want string }{
		"column.csv":      {change(header, "output_tokens", "output") + oneRow, `: missing column output_tokens (is it "output"?); add or rename`},
		"column.jsonl":    {change(oneObj, `"model"`, `"modl"`), `: missing column model (is it "modl"?)`},
		"session.jsonl":   {change(oneObj, `"session"`, `"session_id"`), `missing column session (is it "session_id"?)`},
		"negative.csv":    {header + oneRow + change(oneRow, ",3,", ",-3,"), `, row 3, column cache_write_tokens: "-3" is negative; write`},
		"negative.jsonl":  {oneObj + change(oneObj, ":3,", ":-3,"), ", row 2, column cache_write_tokens: -3 is not a count; write"},
		"overflow.jsonl":  {change(oneObj, ":3,", ":1e30,"), "1e30 is not a count; write a whole number from 0 to 1000000000"},
		"date.csv":        {header + change(oneRow, "2026-12-01T09:00:00Z", "03/04/2026"), ", row 2, column time: "},
		"no-time.csv":     {header + change(oneRow, "2026-12-01T09:00:00Z", ""), ", row 2, column time: the time is missing; write"},
		"no-session.csv":  {header + oneRow[1:], ", row 2, column session: the cell is empty; name"},
		"kind.csv":        {"kind," + header + "rety," + oneRow, `, row 2, column kind: unknown kind "rety"; did you mean "retry"?`},
		"long-write.csv":  {"cache_write_long_tokens," + header + "9," + oneRow, "9 is more than the whole write of 3"},
		"long-text.csv":   {"id," + header + strings.Repeat("x", 4097) + "," + oneRow, "column id: the text is longer than the limit of 4096"},
		"syntax.jsonl":    {oneObj + oneObj[:40], ", row 2: the line is not one JSON object in UTF-8; mend"},
		"first.jsonl":     {oneObj[:9] + "\n" + oneObj, ", row 1: the line is not one JSON object"},
		"twice.jsonl":     {change(oneObj, "}", `,"Model":"x"}`), ", row 1, column model: the row has the key twice"},
		"nested.jsonl":    {change(oneObj, `"gpt-5.4"`, "[]"), "column model is nested"},
		"deep.jsonl":      {oneObj + change(oneObj, "{", `{"x":`+strings.Repeat("[", 20000)), ", row 2: the line is not one JSON object"},
		"array.json":      {"[" + oneObj + "]", "JSON Lines with one object on each line"},
		"prices.csv":      {"model,input,output\nm,1,2\n", ": not a trace: it lacks the columns session, time"},
		"header.csv":      {header, ": no calls found; name"},
		"cut.csv.gz":      {string(zipped(header + oneRow)[:60]), "the gzip data is damaged or cut short"},
		"empty.parquet":   {"", ": the Parquet file is damaged: it does not end as Parquet does"},
		"a.parquet.gz":    {string(zipped(ours)), "only text may be compressed as a whole; unzip it"},
		"cut.parquet":     {ours[:len(ours)-9], "may be cut short; copy or write it again"},
		"page.parquet":    {ours[:40] + "\xff" + ours[41:], ", row 1, column session: the Parquet file is damaged: the checksum of a page is wrong"},
		"renamed.parquet": {strings.ReplaceAll(ours, "effort", "labour"), "the checksum of its footer is wrong"},
		"newer.parquet":   {change(ours, "replay.version\x18\x011", "replay.version\x18\x012"), `version "2", and this program reads up to version 1; upgrade`},
		"cut.arrow":       {string(must(os.ReadFile(fixtures + "pyarrow.arrow"))[:5000]), ": the Arrow file is damaged: it is cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			path := save(t, t.TempDir(), name, c.data)
			err := tryRead(t, path)
			wantError(t, err, path, c.want)
		})
	}
}

func TestWarningsAboutColumns(t *testing.T) {
	path, dir := save(t, t.TempDir(), "a.csv", strings.Replace(header, "turn", "turn_id", 1)+oneRow), t.TempDir()
	importPaths(t, dir, path)
	for _, path := range []string{path, dir} {
		got := openPaths(t, Options{}, path).Info().Warnings
		if len(got) != 1 || !strings.Contains(got[0], `"turn_id" is read as a label`) {
			t.Errorf("%s: got %q", path, got)
		}
	}
}

func TestWriteRefusesLabelsThatWouldNotReadBack(t *testing.T) {
	for _, name := range []string{"model", "Team Name", ""} {
		source := model.Sessions{{ID: "s", Calls: []model.Call{{Thread: "main", Time: 1, Labels: model.Labels{{Name: name, Value: "x"}}}}}}
		wantError(t, Write(t.Context(), new(strings.Builder), source), "a label cannot be named")
	}
}
