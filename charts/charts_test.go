package charts_test

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Every record in this folder is put through all the tests of this package.
const fixtures = "../testdata/charts"

var drawnFormats = []charts.Format{charts.Table, charts.Markdown, charts.CSV, charts.HTML}

var details = charts.Options{Details: true}

func fixtureNames(t testing.TB) []string {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(fixtures, "*.json"))
	if len(names) == 0 {
		t.Fatal("no fixtures in", fixtures)
	}
	for i, name := range names {
		names[i] = strings.TrimSuffix(filepath.Base(name), ".json")
	}
	return names
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fixture(t testing.TB, name string) report.Record {
	t.Helper()
	r, err := report.Read(bytes.NewReader(readFile(t, filepath.Join(fixtures, name+".json"))), name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func draw(t testing.TB, r report.Record, f charts.Format, o charts.Options) string {
	t.Helper()
	var out strings.Builder
	if err := charts.Write(&out, r, f, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, name := range fixtureNames(t) {
		var archive txtar.Archive
		for _, f := range []charts.Format{charts.Table, charts.Markdown, charts.CSV} {
			page := draw(t, fixture(t, name), f, charts.Options{})
			archive.Files = append(archive.Files, txtar.File{Name: string(f), Data: []byte(page)})
			if whole := draw(t, fixture(t, name), f, details); whole != page {
				archive.Files = append(archive.Files, txtar.File{Name: string(f) + " with details", Data: []byte(whole)})
			}
		}
		got, path := txtar.Format(&archive), filepath.Join(fixtures, name+".txtar")
		if *update {
			if err := os.WriteFile(path, got, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if d := diff.Diff(path, readFile(t, path), "got", got); d != nil {
			t.Errorf("%s\nIf this is intended, run the test with -update.", d)
		}
	}
}

func TestHeadline(t *testing.T) {
	against := func(result report.Result, sessions, arm int64) report.Comparison {
		dollar, _ := model.ParseUSD("1")
		return report.Comparison{Arm: "p", Baseline: "b", Result: result,
			Estimate: report.Estimate{Saving: report.NewSaving(sessions, dollar.Times(arm), dollar.Times(200*min(sessions, 1)))}}
	}
	for want, c := range map[string]report.Comparison{
		"For the same work, p would cost 25.0% less than b.": against(report.Cheaper, 30, 150),
		"For the same work, p would cost 0.5% more than b.":  against(report.Dearer, 30, 201),
		"For the same work, p might cost 10.0% more than b.": against(report.Inconclusive, 3, 220),
		"For the same work, p would cost the same as b.":     against(report.Inconclusive, 30, 200),
		"p cannot be compared with b.":                       against(report.Inconclusive, 0, 0),
	} {
		got, _, _ := strings.Cut(draw(t, &report.Run{Subject: "p", Comparisons: []report.Comparison{c}}, charts.Table, charts.Options{}), "\n")
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTableFitsTheTerminal(t *testing.T) {
	toPaste := regexp.MustCompile(`^ {5}\S.*(: export |, in ~/)`) // which folding would break
	for _, name := range fixtureNames(t) {
		for width, most := range map[int]int{0: 100, 90: 90} {
			for line := range strings.Lines(draw(t, fixture(t, name), charts.Table, charts.Options{Width: width, Details: true})) {
				if utf8.RuneCountInString(line) > most+1 && !toPaste.MatchString(line) {
					t.Errorf("%s: wider than %d: %q", name, most, line)
				}
			}
		}
	}
}

func TestColorChangesNoText(t *testing.T) {
	plain := draw(t, fixture(t, "run"), charts.Table, charts.Options{})
	colored := draw(t, fixture(t, "run"), charts.Table, charts.Options{Color: true})
	stripped := ansiColor.ReplaceAllString(colored, "")
	if colored == plain || strings.Join(strings.Fields(stripped), " ") != strings.Join(strings.Fields(plain), " ") {
		t.Errorf("with colour:\n%s\nwithout:\n%s", colored, plain)
	}
}

func TestJSONDrawsTheSameReport(t *testing.T) {
	for _, name := range fixtureNames(t) {
		r := fixture(t, name)
		saved := draw(t, r, charts.JSON, charts.Options{})
		if oneLine := strings.Count(saved, "\n") == 1; oneLine != (name == "savings") {
			t.Errorf("%s: on one line: %v", name, oneLine)
		}
		again, err := report.Read(strings.NewReader(saved), name)
		if err != nil {
			t.Fatal(err)
		}
		if draw(t, again, charts.HTML, charts.Options{}) != draw(t, r, charts.HTML, charts.Options{}) {
			t.Errorf("%s: the page drawn from saved JSON differs", name)
		}
	}
}

func TestNoEstimateShowsNoFigure(t *testing.T) {
	got := draw(t, &report.Savings{NoEstimate: []string{"small has no price"}}, charts.Table, charts.Options{})
	if want := "There is no estimate.\n\n- small has no price\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrors(t *testing.T) {
	r := fixture(t, "run")
	if _, ok := errors.AsType[*model.UnknownNameError](charts.Write(io.Discard, r, "htm", charts.Options{})); !ok {
		t.Error("an unknown format was not refused by name")
	}
	reader, closed := io.Pipe()
	reader.Close()
	for _, f := range append(drawnFormats, charts.JSON) {
		if err := charts.Write(closed, r, f, charts.Options{}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v, want the writer's error", f, err)
		}
	}
}

// FuzzWrite draws whatever can be read as a record, as "replay verify -o" may be asked to.
func FuzzWrite(f *testing.F) {
	for _, name := range fixtureNames(f) {
		f.Add(readFile(f, filepath.Join(fixtures, name+".json")))
	}
	for _, kind := range []string{"run", "sweep", "explain", "breakeven", "backtest", "savings"} {
		f.Add([]byte(`{"kind": "` + kind + `"}`))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := report.Read(bytes.NewReader(data), "fuzz")
		if err != nil {
			return
		}
		for _, format := range drawnFormats {
			if out := draw(t, r, format, details); format != charts.CSV && strings.ContainsAny(out, obeyed) {
				t.Errorf("%s holds a control character: %q", format, out)
			}
		}
	})
}
