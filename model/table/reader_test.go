package table_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/replay/replay/model/table"
)

var runs = table.Schema{
	Required: []string{"task", "tokens"},
	Optional: []string{"started", "confidence", "cost_usd", "accepted"},
}

// readRuns puts every getter to work, and gives a line for each row.
func readRuns(r io.Reader) ([]string, error) {
	rows, err := table.NewReader(r, "runs.csv", runs)
	if err != nil {
		return nil, err
	}
	var lines []string
	for col := rows.Index; rows.Next(); {
		lines = append(lines, fmt.Sprintf("%s|%v|%v|%v|%v|%v", rows.Text(col("task")), rows.Time(col("started")),
			rows.Count(col("tokens")), rows.Score(col("confidence")), rows.USD(col("cost_usd")), rows.Bool(col("accepted"))))
	}
	return lines, rows.Err()
}

func savedTables(t testing.TB) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, name := range []string{"clean.csv", "german-spreadsheet.csv", "us-spreadsheet.txt", "data-frame.csv"} {
		data, err := os.ReadFile(filepath.Join("../../testdata/tables", name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(data)
	}
	return files
}

func TestSavedTablesReadAlike(t *testing.T) {
	want := []string{
		"T01|2026-03-14T09:30:00Z|1200|0.85|0.25|true",
		"T02, again|2026-03-15T21:05:30Z|34567|1|1234.5|false",
		"Tâche 3|2026-03-31T00:00:00Z|||<nil>|false",
	}
	for name, text := range savedTables(t) {
		got, err := readRuns(iotest.HalfReader(strings.NewReader(text)))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v", name, got, err)
		}
	}
}

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	var wide strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&wide, ",c%d", i)
	}
	for _, c := range []struct{ file, want string }{
		{"", "runs.csv: missing columns task, tokens; the file is empty"},
		{"Title\ntask,tokns\n", `row 2: missing column tokens (is it "tokns"?)`},
		{strings.Repeat("title\n", 50) + "task,tokens\n", "within the first 50 rows"},
		{"task,tokens,Task\n", `row 1: columns 1 and 3 are both named "task"`},
		{"task,tokens" + wide.String() + "\n", "more than 1000 columns"},
		{"task,tokens," + strings.Repeat("x", 70_000) + "\n", "after the first 64 KiB"},
		{"task,tokens\rT01,1\r", "bare carriage return"},
		{"task,tokens\nT01\n", "row 2: the row has 1 cells and the header 2"},
		{"task,tokens,cost_usd,note\nT01,1,0,5,\n", "row 2: the row has 5 cells and the header 4"},
		{"task,tokens,,\nT01,1,5,\n", "row 2: the row has 4 cells and the header 2"},
		{"Title\n\ntask,tokens\n\"T\n01\",1\n\nT02,-1\n", `row 7, column tokens: "-1" is negative`},
		{"task,tokens\nT01,1\n\"T02,2\nT03,3\n", "row 3: a quote is misplaced or never closed"},
		{"task,tokens\nT01," + strings.Repeat("1", 2<<20), "row 2: the row is longer than 1 MiB"},
		{"task,tokens\nT\xe2che,1\n", "column task: \"T\\xe2che\" is not UTF-8"},
		{"task,tokens,confidence\nT01,1,85\n", `column confidence: "85" is not from 0 to 1`},
		{"task,tokens,cost_usd\nT01,1,-2\n", "column cost_usd: -2 is negative"},
		{"task,tokens,cost_usd\nT01,1,€2\n", `"€2" is not a number`},
		{"task,tokens,accepted\nT01,1,maybe\n", `"maybe" is neither true nor false`},
	} {
		_, err := readRuns(strings.NewReader(c.file))
		if _, ok := errors.AsType[*table.Error](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q gives %v, want %q", c.file, err, c.want)
		}
	}
}

func TestMissingColumnsAreListed(t *testing.T) {
	_, err := readRuns(strings.NewReader("Task;Cost\nT01;2\n"))
	missing, ok := errors.AsType[*table.MissingColumnsError](err)
	if !ok || !slices.Equal(missing.Missing, []string{"tokens"}) || !slices.Equal(missing.Found, []string{"task", "cost"}) {
		t.Errorf("got %#v", err)
	}
}

func TestAFailedReadIsNoEndOfFile(t *testing.T) {
	for _, rows := range []int{1, 20_000} {
		text := strings.NewReader("task,tokens\n" + strings.Repeat("T01,1\n", rows))
		if _, err := readRuns(io.MultiReader(text, iotest.ErrReader(io.ErrUnexpectedEOF))); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d rows: %v", rows, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, text := range savedTables(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := readRuns(strings.NewReader(text))
		if _, ok := errors.AsType[*table.Error](err); err != nil && (!ok || strings.ContainsAny(err.Error(), "\x1b\r\n")) {
			t.Errorf("got %q", err)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	const count = 10_000
	text := "task,started,tokens,confidence,accepted\n" + strings.Repeat("T01,2026-03-14T09:30:00.123Z,12345,0.85,true\n", count)
	for b.Loop() {
		rows, err := table.NewReader(strings.NewReader(text), "runs.csv", runs)
		for err == nil && rows.Next() {
			_, _, _, _, _ = rows.Text(0), rows.Time(1), rows.Count(2), rows.Score(3), rows.Bool(4)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/row")
}
