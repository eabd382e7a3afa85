package routers_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/traces/routers"
)

const (
	ownFile     = "formats/recording-v1.json"
	answersFile = "docs/answers.csv"
	casesFile   = "docs/cases.json"
	reportFile  = "docs/report1.json"
)

// fixture reads a file, and replaces the first of each old text with its new one.
func fixture(t testing.TB, path string, oldNew ...string) routers.File {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../testdata", path))
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(oldNew, 2) {
		if !bytes.Contains(data, []byte(pair[0])) {
			t.Fatalf("%s does not hold %q", path, pair[0])
		}
		data = bytes.Replace(data, []byte(pair[0]), []byte(pair[1]), 1)
	}
	return routers.File{Name: filepath.Base(path), Data: data}
}

func read(t testing.TB, files ...routers.File) *decision.Recording {
	t.Helper()
	all, err := routers.Read(files...)
	if err != nil || len(all) != 1 {
		t.Fatalf("got %d recordings: %v", len(all), err)
	}
	return all[0].Recording
}

func ExampleRead() {
	all, err := routers.Read(routers.File{Name: "answers.csv", Data: []byte("id,label,model,pred,confidence\nt1,bug,small,bug,85%\n")})
	if err != nil {
		panic(err)
	}
	fmt.Println(all[0].Router, *all[0].Cases[0].Calls[0].Answers[decision.AskRoute].Confidence)
	// Output: cascade 0.85
}

func TestFormatOneStillOpens(t *testing.T) {
	rec := read(t, fixture(t, ownFile))
	first, second := rec.Cases[0], rec.Cases[1]
	if len(rec.Cases) != 3 || rec.Started.String() != "2026-10-01T09:00:00Z" || !first.Gate || *first.Calls[0].Usage.Input != 252000 ||
		second.Calls[0].RequestedModel != "jev-1.13.0" || *second.Calls[0].Answers["need"].Noul != 0.31 {
		t.Errorf("got %+v", rec)
	}
}

func TestEveryFormSurvivesWrite(t *testing.T) {
	for _, files := range [][]routers.File{{fixture(t, ownFile)}, {fixture(t, answersFile)}, {fixture(t, reportFile), fixture(t, casesFile)}} {
		var saved bytes.Buffer
		rec := read(t, files...)
		if err := routers.Write(&saved, rec); err != nil {
			t.Fatal(err)
		}
		if again := read(t, routers.File{Data: saved.Bytes()}); !reflect.DeepEqual(again, rec) {
			t.Errorf("%s: got %+v, want %+v", files[0].Name, again, rec)
		}
	}
}

func TestJSONAsPeopleWriteIt(t *testing.T) {
	rec := read(t, fixture(t, ownFile, "{", "\ufeff{", "2026-10-01T09:00:00Z", "2026-10-01", `"latency_ms": 400`, `"usd": 1.5e-5`,
		`"error": "timeout"`, `"error": "timeout", "usd": null, "usage": null`, `"split": "test", `, "",
		`"output_tokens": 40`, `"output_tokens": 40, "cached": 0`, `"noul": 0.95`, `"noul": 0.95, "legend": {}`))
	if got := rec.Cases[0].Calls[0].USD.String(); got != "0.000015" || rec.Cases[2].Calls[0].USD != nil || rec.Cases[1].Split != decision.Test {
		t.Errorf("got a cost of %s in %+v", got, rec)
	}
}

func TestATableReadsAlikeHoweverItWasSaved(t *testing.T) {
	clean := fixture(t, answersFile)
	lines := strings.Split(strings.TrimSpace(string(clean.Data)), "\n")
	slices.Reverse(lines[1:])
	german := "\ufeffAntworten\r\n" + strings.NewReplacer(",", ";", ".", ",", "cost_usd", "Cost (USD)", "dev", "DEV").Replace(strings.Join(lines, "\r\n"))
	want := read(t, clean)
	for _, f := range []routers.File{
		{Name: "german.csv", Data: []byte(german)},
		// DuckDB wrote decimals and a list; pyarrow wrote float32, titles and three row groups.
		fixture(t, "decisions/answers-duckdb.parquet"), fixture(t, "decisions/answers-pyarrow.parquet"),
	} {
		if got := read(t, f); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", f.Name, got, want)
		}
	}
}

func TestATablesErrorColumn(t *testing.T) {
	rec := read(t, routers.File{Data: []byte("id,label,model,pred,confidence,error\na,x,m,x,1,FALSE\nb,x,m,,,true\nc,x,m,,,HTTP 500\nd,x,m,x,,\n")})
	var got []string
	for _, c := range rec.Cases {
		got = append(got, c.Calls[0].Error)
	}
	if want := []string{"", "true", "HTTP 500", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAskjevLabels(t *testing.T) {
	var got [][]string
	for _, c := range read(t, fixture(t, casesFile, `"expect": {"kind": "score"}`, `"expect": {"kind": "score", "rubric": "intensity"}`), fixture(t, reportFile)).Cases {
		got = append(got, c.Labels)
	}
	if want := [][]string{{"noul"}, {"score/severity", "score/intensity"}, {"score"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMalformedFilesAreRefusedWithTheirPlace(t *testing.T) {
	for _, c := range []struct{ path, old, new, want string }{
		{ownFile, `"format": 1`, `"format": 2`, "newer than this program's 1"},
		{ownFile, `"format": 1,`, ``, `needs "format": 1`},
		{ownFile, `"skills"`, `"skill"`, `unknown router "skill"; did you mean "skills"?`},
		{ownFile, `"gate": true`, `"gated": true`, "line 18, cases/0/gated (id lost-commit): no such key is known"},
		{ownFile, `"gate": true`, `"gate": "yes"`, "cases/0/gate (id lost-commit): text cannot stand here"},
		{ownFile, `"gate": true`, `"gate": true, "gate": false`, "duplicate"},
		{ownFile, `0.31`, `NaN`, "cases/1/calls/0/answers/need/noul (id greeting): not a finite number"},
		{ownFile, `0.31`, `1e999`, "(id greeting): 1e999 is too large"},
		{ownFile, `0.31`, `1.01`, `case greeting: call 1: answer "need": noul is 1.01, not a finite number from 0 to 1`},
		{ownFile, `0.31`, `null`, `case greeting: call 1: answer "need": its type is noul, but it has no "noul"`},
		{ownFile, `"noul", "noul": 0.31`, `"bool", "noul": 0.31`, `unknown type "bool"`},
		{ownFile, `"need": {"type": "noul", "noul": 0.31},`, ``, `case greeting: the last call needs a noul answer "need"`},
		{ownFile, `"fit:sql"`, `"fit-sql"`, `case lost-commit: the last call needs a noul answer "fit:sql"`},
		{ownFile, `"confidence": 0.9,`, ``, `must be a choice with a confidence`},
		{ownFile, `"git": 0.92`, `"git": 0.5`, "probabilities add up to 0.57"},
		{ownFile, `"choice": "git"`, `"choice": "sql"`, `"sql" is not the most probable`},
		{ownFile, `"choice": "git"`, `"choice": "svn"`, `the chosen skill "svn" is not in the catalogue`},
		{ownFile, `"sql": 0.03`, `"svn": 0.03`, "the survivors, which are git, sql"},
		{ownFile, `["git"]`, `["svn"]`, `case lost-commit: its label "svn" is not in the catalogue`},
		{ownFile, `["git"]`, `[]`, "it needs labels"},
		{ownFile, `"id": "vague"`, `"id": "greeting"`, "case greeting: its id is used twice"},
		{ownFile, `"id": "vague", `, ``, "case 3 has no id"},
		{ownFile, `"dev"`, `"train"`, `unknown split "train"`},
		{ownFile, `752`, `-1`, "case greeting: call 1: input_tokens is -1"},
		{ownFile, `752`, `7.5`, "usage/input_tokens (id greeting): 7.5 is not a whole number"},
		{ownFile, `5000`, `-1`, "case vague: latency_ms is -1"},
		{ownFile, `"latency_ms": 400`, `"usd": "-1"`, "usd is -1, not an amount"},
		{ownFile, `[{"error": "timeout"}]`, `[]`, "case vague: it has no calls"},
		{ownFile, `"requested_model": "jev-1.13.0"`, `"requested_model": "jev-2"`, `it requested the model "jev-2"`},
		{ownFile, `"model": "jev-1.13.0", "latency_ms"`, `"latency_ms"`, "the model id that was returned"},
		{ownFile, `"survivors": 2`, `"survivors": 8`, "config needs survivors"},
		{ownFile, `"name": "sql"`, `"name": "review"`, "reserved"},
		{ownFile, `09:00:05`, `08:00:00`, "ended before it started"},
		{ownFile, "  ]\n}", "", "not valid JSON"},

		{answersFile, "t1,billing,large", "t1,billing,small", "row 3: small answered case t1 on row 2 too"},
		{answersFile, "t1,billing,large", "t1,bug,large", "row 3, column label: case t1 has another label on row 2"},
		{answersFile, "1500,dev", "1500,test", "row 3, column split"},
		{answersFile, "200,dev", "200,train", `"train" is no split`},
		{answersFile, "0.95", "95", "row 2, column confidence"},
		{answersFile, "small,billing,0.95", "small,,0.95", "row 2, column pred: it is empty"},
		{answersFile, "t1,billing", ",billing", "row 2, column id: it is empty"},
		{answersFile, "pred,", "prediction,", `missing column pred (is it "prediction"?)`},

		{casesFile, `"kind": "noul"`, `"kind": "nul"`, `cases.json: case paid: label: unknown kind "nul"`},
		{casesFile, `"expect": {"kind": "score", `, `"expect": {"kind": "Score", `, `case harm: label: unknown kind "Score"`},
		{casesFile, `"version": 1`, `"version": 2`, "report1.json: it was made from version 1 of the cases"},
		{reportFile, `"id": "heat"`, `"id": "paid"`, "case paid: it has two predictions"},
		{reportFile, `"id": "heat"`, `"id": "cold"`, "case heat of cases.json has no prediction"},
		{reportFile, `{"id": "heat"`, `{"id": "cold", "got": {"kind": "noul", "kindConfidence": 1}}, {"id": "heat"`, `case "cold" is not in cases.json`},
		{reportFile, `, "kindConfidence": 0.55`, ``, `case heat: "got" needs a kind and a kindConfidence`},
		{reportFile, `0.55`, `55`, "report1.json: case heat: call 1: answer \"kind\": confidence is 55"},
		{reportFile, `"intensity"`, `"urgency"`, `case harm: unknown rubric "urgency"`},
	} {
		files := []routers.File{fixture(t, c.path, c.old, c.new)}
		if other := map[string]string{casesFile: reportFile, reportFile: casesFile}[c.path]; other != "" {
			files = append(files, fixture(t, other))
		}
		if _, err := routers.Read(files...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s:\n got %v\nwant %s", c.path, c.new, err, c.want)
		}
	}
}

func TestFilesThatAreNoRecording(t *testing.T) {
	text := func(data string) routers.File { return routers.File{Name: "f", Data: []byte(data)} }
	for want, files := range map[string][]routers.File{
		"give cases.json too":            {fixture(t, reportFile)},
		"give one of askjev's reports":   {fixture(t, casesFile)},
		"both askjev's cases":            {fixture(t, casesFile), fixture(t, casesFile), fixture(t, reportFile)},
		"it is a report":                 {text(`{"format": 1, "kind": "run", "sha256": "0"}`)},
		"it is no recording":             {text(`{}`)},
		"a list cannot stand here":       {{Name: "f.json", Data: []byte(`[1]`)}},
		"f.json: line 1: not valid JSON": {{Name: "f.json", Data: []byte("// mine\n{}")}},
		"the file is empty":              {text("")},
		"there are no cases":             {text("id,label,model,pred,confidence\n")},
		"Parquet file is damaged":        {text("PAR1")},
		"max depth":                      {text(strings.Repeat(`{"a":`, 20_000))},
	} {
		if _, err := routers.Read(files...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want %s", err, want)
		}
	}
}
