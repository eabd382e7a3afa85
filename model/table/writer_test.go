package table_test

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/replay/replay/model/table"
)

func TestTextIsNoFormulaAndReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-=+@'\t\r]{0,2}[a-c,;"\n=']{0,5}z`).Filter(func(s string) bool {
			return !strings.Contains(s, "\r\n") && s[0] != '\n'
		}).Draw(t, "text")
		var file bytes.Buffer
		w := table.NewWriter(&file)
		w.Text("label", "change")
		w.EndRow()
		w.Text(text)
		w.Number("-1.5")
		w.EndRow()
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		raw, err := csv.NewReader(bytes.NewReader(file.Bytes())).ReadAll()
		if err != nil || strings.ContainsAny(raw[1][0][:1], "=+-@\t\r") || raw[1][1] != "-1.5" {
			t.Fatalf("a spreadsheet sees %q, %v", raw, err)
		}
		rows, err := table.NewReader(&file, "t", table.Schema{Required: []string{"label", "change"}})
		if err != nil || !rows.Next() || rows.Text(0) != text {
			t.Fatalf("%q does not read back: %v", raw[1][0], err)
		}
	})
}

func TestTextCannotSteerATerminal(t *testing.T) {
	var file strings.Builder
	w := table.NewWriter(&file)
	w.Text("a\x1b[2J", "b\u009b\x07\x7f", "c\u202e\u2066", "d\x9b", "é\t日本")
	w.EndRow()
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	if want := strings.ReplaceAll("a?[2J,b???,c??,d?,é\t日本\n", "?", "\uFFFD"); file.String() != want {
		t.Errorf("got %q, want %q", file.String(), want)
	}
}
