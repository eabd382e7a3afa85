package traces

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

func zstdOf(text string) []byte { return must(zstd.NewWriter(nil)).EncodeAll([]byte(text), nil) }

func TestLogReadsTheSameHoweverItWasSaved(t *testing.T) {
	log := answer("s", "a", 1, 5) + answer("s", "b", 2, 7)
	want := read(t, save(t, t.TempDir(), "s.jsonl", log))
	all := t.TempDir()
	for name, data := range map[string][]byte{
		"s.jsonl.gz":     zipped(log),
		"s.jsonl.zst":    zstdOf(log),
		"frames.zst":     append(zstdOf(log[:50]), zstdOf(log[50:])...),
		"powershell.txt": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(log))),
	} {
		dir := t.TempDir()
		save(t, dir, name, data)
		save(t, all, name, data)
		wantSame(t, read(t, dir), want)
	}
	wantSame(t, read(t, all), want)

	save(t, all, "cut.jsonl.zst", zstdOf(log)[:40])
	wantError(t, tryRead(t, all), "cut.jsonl.zst", "the zstd data is damaged or cut short")
}

func TestUsageThatIsNotCountedIsNamed(t *testing.T) {
	for name, c := range map[string]struct{ data, why string }{
		"a.jsonl.xz":  {"\xfd7zXZ", "only gzip and zstd"},
		"logs.zip":    {"PK\x03\x04....s.jsonl", "it is an archive"},
		"bill.csv":    {"Day,Input Tokens\n1,2\n", "a table of tokens"},
		"reply.json":  {`[{"meta": {"inputTokens": 12}}]`, "a format that is not read"},
		"late.jsonl":  {`{"text":"` + strings.Repeat("x", 100_000) + `"}` + "\n" + `{"u":{"prompt_tokens":1}}`, "a format that is not read"},
		"gateway.log": {`INFO done {"usage":{"output_tokens":3}}`, "a format that is not read"},
		"limits.json": {`{"m": {"max_input_tokens": 200000}}`, ""},
		"report.json": {`{"format": 1, "arms": [{"output_tokens": 5}]}`, ""},
		"client.py":   {`reply = {"input_tokens": 5}`, ""},
	} {
		dir, store := t.TempDir(), t.TempDir()
		save(t, dir, "calls.csv", header+oneRow)
		save(t, dir, name, c.data)
		importPaths(t, store, dir)
		for _, path := range []string{dir, store} {
			got := strings.Join(openPaths(t, Options{}, path).Info().Warnings, "\n")
			if named := strings.Contains(got, name); named != (c.why != "") || !strings.Contains(got, c.why) {
				t.Errorf("%s: got the warnings %q, want %q", name, got, c.why)
			}
		}
	}
}

func TestImportForgetsAnUncountedFileOnceItIsGone(t *testing.T) {
	logs, dir := t.TempDir(), t.TempDir()
	save(t, logs, "s.jsonl", answer("s", "a", 1, 5))
	first, second := save(t, logs, "a.jsonl.xz", "packed"), save(t, logs, "b.jsonl.xz", "packed")
	warnings := func(path string) string { return strings.Join(importPaths(t, dir, path).Info.Warnings, "\n") }
	for _, path := range []string{logs, fixtureCSV} {
		if got := warnings(path); !strings.Contains(got, first+"\n"+second) {
			t.Errorf("got the warnings %q", got)
		}
	}
	must(0, os.Remove(first))
	if got := warnings(logs); strings.Contains(got, first) || !strings.Contains(got, second) {
		t.Errorf("got the warnings %q", got)
	}
}

// foreignParquet is one row of text, in a file with no seal.
func foreignParquet(names, cells string) []byte {
	var fields []tables.Field
	for name := range strings.SplitSeq(names, ",") {
		fields = append(fields, tables.Field{Name: name, Kind: tables.Text})
	}
	var out bytes.Buffer
	w := parquetfile.NewWriter(&out, fields)
	must(0, w.Write(1, func(_, column int) tables.Cell { return tables.TextCell(strings.Split(cells, ",")[column]) }))
	must(0, w.Close(""))
	return out.Bytes()
}

func TestFoldersOfADatasetHoldColumns(t *testing.T) {
	const names, cells = "time,turn,uncached_tokens,cache_read_tokens,cache_write_tokens,output_tokens", "2026-12-01T09:00:00Z,1,1,2,3,4"
	want := read(t, save(t, t.TempDir(), "flat.csv", "session,model,status,team,"+names+"\ns,openai/gpt-5.4,rejected,a b,"+cells))
	for name, data := range map[string]string{
		"part.csv":     names + "\n" + cells,
		"part.parquet": string(foreignParquet(names, cells)),
		"part.jsonl":   `{"time":"2026-12-01T09:00:00Z","turn":1,"uncached_tokens":1,"cache_read_tokens":2,"cache_write_tokens":3,"output_tokens":4}`,
	} {
		dir := t.TempDir()
		save(t, dir, "session=s/model=openai%2Fgpt-5.4/Status=rejected/turn=9/team=a%20b/effort=__HIVE_DEFAULT_PARTITION__/"+name, data)
		save(t, dir, "_metadata", foreignParquet(strings.TrimSpace(header), oneRow))
		save(t, dir, "_temporary/0/part.csv", header+oneRow)
		wantSame(t, read(t, dir), want)
	}
}

func TestArrowFileWithItsSchemaOnlyInTheFooter(t *testing.T) {
	const start = 8 // of the first message, which has a marker and then its length
	whole := must(os.ReadFile(fixtures + "pyarrow.arrow"))
	end := start + 8 + int(binary.LittleEndian.Uint32(whole[start+4:]))
	file := slices.Delete(whole, start, end)
	wantSame(t, must(readBytes(t, "a.arrow", file)), read(t, fixtureCSV))

	// The footer begins with the place of its table, and ends with its own length and the magic.
	length := file[len(file)-len("1234ARROW1"):]
	footer := file[len(file)-len(length)-int(binary.LittleEndian.Uint32(length)):]
	copy(footer, "\xff\xff\xff\x7f")
	_, err := readBytes(t, "a.arrow", file)
	wantError(t, err, "the Arrow file is damaged")
}

func TestFirstAndLastInstants(t *testing.T) {
	at := func(time string) string {
		return save(t, t.TempDir(), "a.csv", header+strings.Replace(oneRow, "2026-12-01T09:00:00Z", time, 1))
	}
	for text, want := range map[string]model.Time{"1970-01-01T00:00:00Z": 0, "2199-12-31T23:59:59.999999Z": model.MaxTime - 1} {
		dir := t.TempDir()
		importPaths(t, dir, at(text))
		if got := read(t, dir)[0].Calls[0].Time; got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
	wantError(t, tryRead(t, at("")), "column time: the time is missing")
	wantError(t, tryRead(t, at("2200-01-01T00:00:00Z")), "1970 to 2199")
	_, err := readBytes(t, "a.parquet", foreignParquet(strings.TrimSpace(header), "s,,1,m,1,2,3,4"))
	wantError(t, err, "column time: the time is missing")
}

func TestNoBreakSpaceMakesNoSecondLabel(t *testing.T) {
	calls := read(t, save(t, t.TempDir(), "a.csv", "team,"+header+"Data\u00a0Science,"+oneRow+"Data Science,"+oneRow))[0].Calls
	if calls[0].Labels.Get("team") != "Data Science" || !slices.Equal(calls[0].Labels, calls[1].Labels) {
		t.Errorf("got %q and %q", calls[0].Labels, calls[1].Labels)
	}
}
