package doc

import (
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model/report"
)

func screen(t *testing.T, medium Medium, blocks ...Block) string {
	t.Helper()
	var out strings.Builder
	if err := (&Document{Blocks: blocks}).WriteTerminal(&out, medium, 0, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestCellsGoUnderTheirTitles(t *testing.T) {
	table := NewTable()
	table.Add(Text("Arm", "a"), Int("Calls", 1200), Exact("only_in_csv", 1), Text("Never", "x").If(false))
	table.Add(Text("Arm", "b"), Text("Model", "large"), Int("Calls", 3))
	const want = `Arm  Model  Calls
---  -----  -----
a           1,200
b    large      3
`
	if got := screen(t, FirstScreen, table); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestASheetHasExactValuesAndAlwaysAHeader(t *testing.T) {
	cells := func(n int) []Cell {
		return []Cell{Text("Only in tables", "x"), Int("Calls", n).CSV("calls"), Exact("many", n > 9)}
	}
	for want, rows := range map[string][]int{"calls,many\n": nil, "calls,many\n1200,true\n": {1200}} {
		var out strings.Builder
		if err := (&Document{Sheet: SheetOf(slices.Values(rows), cells)}).WriteCSV(&out); err != nil || out.String() != want {
			t.Errorf("got %q, %v; want %q", out.String(), err, want)
		}
	}
}

func TestAFirstScreenHasTheAnswerAndFewLinesOfWarnings(t *testing.T) {
	notes := []report.Note{{Text: "A remark."}}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		notes = append(notes, report.Note{Text: name + " has no price. Add this:\n" + name + ",?", Warning: true})
	}
	for _, c := range []struct {
		medium Medium
		notes  []report.Note
		want   string
	}{
		{FirstScreen, notes[:1], "Yes.\n"},
		{FirstScreen, notes[:2], "Yes.\n\n! a has no price. Add this:\n    a,?\n"},
		{FirstScreen, notes, "Yes.\n\n! a has no price.\n! b has no price.\n! c has no price.\n  --details gives warnings in full, and 2 more.\n"},
		{Detailed, notes[:2], "Yes.\n\n! a has no price. Add this:\n    a,?\n\n- A remark.\n"},
	} {
		if got := screen(t, c.medium, Textf("Yes."), Warnings(c.notes), Details(Remarks(c.notes))); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
