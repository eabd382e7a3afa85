package record_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/record/recordtest"
)

// toy is a format whose objects are calls, or hold a list of them.
var toy = &record.Format{
	Recognize: record.Recognize(record.Shape{"call", "out"}, record.Shape{"calls/call=c*"}),
	Read: record.Read(func(r *record.Reader) {
		var object func()
		object = func() {
			var row struct {
				ID      record.Name  `json:"call"`
				Session record.Name  `json:"of"`
				Time    record.Time  `json:"at"`
				Output  record.Count `json:"out"`
			}
			list := func(key string) {
				if key == "calls" {
					for range r.Items() {
						object()
					}
				}
			}
			if r.DecodeRest(&row, list) && row.ID != "" {
				r.Add("s"+string(row.Session), model.Call{ID: string(row.ID), Time: row.Time.At, Output: row.Output.Count, Labels: record.Label(nil, "user", row.Session)})
			}
		}
		for range r.Objects() {
			object()
		}
	}),
}

const (
	first  = `{"call":"c1","at":"2026-12-01T09:00:01Z","out":1}`
	second = `{"call":"c2","at":1796115602000,"out":"2"}`
)

func one(name, file string, want ...string) recordtest.Case {
	return recordtest.Case{Name: name, Files: []string{file}, Want: want}
}

var cases = []recordtest.Case{
	one("lines", first+"\n\n"+second, "at=1 ///1", "at=2 ///2"),
	one("a list", "["+first+",\n"+second+"]\n", "at=1", "at=2"),
	one("documents one after another", "{\n"+first[1:]+"\n{\"calls\": [\n"+second+"\n]}", "at=1", "at=2"),
	one("damage ends with its line", recordtest.Lines(first, `{"call":"SECRET","out":`, `[SECRET]`, "7", `{"call":"c3","out":1}`, second+"\x00\x00"),
		"at=1", "at=2", "line 2: cut short", "line 3: not valid", "line 4: not a JSON object", "line 5: no timestamp,", "line 6: not valid"),
	one("a damaged document is refused", "[\n"+first+",\n\n{SECRET}]", "error: row 4: not valid JSON;"),
	one("as is one with a line break in a string", "[\n"+first+",\n{\"a\nb\":1,\n\"c\":2}]", "error: row 3: not valid JSON;"),
	one("so is one on a single line", `{"calls":[`+first+","+second[:9], "error: row 1: cut short;"),
	one("values out of range", recordtest.Lines(`{"call":"c","out":1e10}`, `{"call":"c","out":1.5}`, `{"call":"c","out":"NaN"}`, `{"call":"c","at":"2200-01-01"}`,
		`{"call":"`+strings.Repeat("SECRET", 700)+`"}`, `{"call":{"SECRET":1}}`, `{"calls":"SECRET"}`),
		"line 1: out whole", "line 2: out whole", "line 3: out whole", "line 4: at 1970", "line 5: call 4096", "line 6: call object", "line 7: list"),
	one("nesting", recordtest.Lines(first, `{"x":`+strings.Repeat("[", 20_000), strings.Repeat(`{"calls":[`, 20_000)), "at=1", "line 2: nested 10000", "line 3: nested 10000"),
	one("addresses and keys are kept as digests",
		recordtest.Lines(first[:len(first)-1]+`,"of":"-SECRET@example.com"}`, second[:len(second)-1]+`,"of":"-sk-SECRET"}`), "step", "step"),
	one("names that only look like them are kept", first[:len(first)-1]+`,"of":"task-runner@2"}`, "session=stask-runner@2 user=task-runner@2"),
}

func TestReader(t *testing.T) { recordtest.Run(t, toy, cases) }

func FuzzReader(f *testing.F) { recordtest.Fuzz(f, toy, cases) }

func TestWhatOnlyMentionsAFormatIsNotRecognised(t *testing.T) {
	for _, text := range []string{
		"# Notes\n\nA row looks\nlike this:\n" + first,
		`{"wrapper":` + first + `}`,
		`{"text":"\"call\" and \"out\"","call":1}`,
		`{"call":"c"}` + "\n" + `{"out":1}`,
		`{"calls":[{"call":"other"}]}`,
		`{"call":"a label","out":"another","session":"s"}`,
	} {
		if toy.Recognize(recordtest.Head("log.json", text)) {
			t.Errorf("%s is recognised", text)
		}
	}
}

// endless repeats a short text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), min(len(p), 1<<16))), nil
}

func TestLimitsAndFaultsOfTheFile(t *testing.T) {
	for name, c := range map[string]struct {
		middle io.Reader
		want   []string
	}{
		"a record too large": {
			io.MultiReader(strings.NewReader(`{"text":"`), io.LimitReader(endless("x"), record.MaxRecord+1<<20)),
			[]string{"at=1", "at=2", "line 2: limit of 64 MiB"},
		},
		"too much damage": {endless("?\n"), []string{"error: limit of 100000;"}},
		"a failing disk":  {iotest.ErrReader(errors.New("bad sector")), []string{"error: bad sector"}},
	} {
		t.Run(name, func(t *testing.T) {
			text := io.MultiReader(strings.NewReader(first+"\n"), c.middle, strings.NewReader("\n"+second))
			calls, rest := recordtest.LoadFiles(t, toy, &record.File{Text: text})
			recordtest.Match(t, append(calls, rest...), c.want)
		})
	}
}

// A value may straddle the end of the buffer at any of its bytes.
func TestPiecesOfAnySizeGiveTheSameRecords(t *testing.T) {
	padding := strings.Repeat(" ", record.HeadSize)
	for _, c := range cases {
		text := c.Files[0] + "\n" + first
		opening, rest, _ := strings.Cut(text, "\n")
		text = opening + padding + "\n" + rest
		calls, damage := recordtest.Load(t, toy, "", text)
		gotCalls, gotDamage := recordtest.LoadFiles(t, toy, &record.File{Text: iotest.OneByteReader(strings.NewReader(text))})
		if !slices.Equal(gotCalls, calls) || !slices.Equal(gotDamage, damage) {
			t.Errorf("%s: got %q and %q, want %q and %q", c.Name, gotCalls, gotDamage, calls, damage)
		}
	}
}
