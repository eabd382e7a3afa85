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
