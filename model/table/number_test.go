package table_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

func TestPointsAndCommas(t *testing.T) {
	for _, c := range []struct {
		separator, earlier, cell string
		count, amount            string // the cell as each, or a part of its error
	}{
		{",", "", "12.0", "12", "12"},
		{",", "", "1.2E+03", "1200", "1200"},
		{",", "", "0,5", "not a whole number", "0.5"},
		{",", "", "3.125", "ambiguous", "3.125"},
		{",", "", "1,234", "1234", "ambiguous"},
		{",", "", "272,000", "write 272000 or 272", "ambiguous"},
		{",", "0.5", "272,000", "272000", "272000"},
		{",", "0,5", "1,234", "not a whole number", "1.234"},
		{",", "0.5", "12.000", "12", "12"},
		{";", "", "3,125", "ambiguous", "3.125"},
		{";", "", "1.234", "1234", "write 1234 or 1.2340"},
		{";", "0.5", "1.234", "not a whole number", "1.234"},
		{";", "1.234.567", "200.000", "200000", "200000"},
		{"\t", "", "3,125", "3125", "ambiguous"},
		{",", "", "1,234,567", "1234567", "1234567"},
		{",", "", "1,234.567", "not a whole number", "1234.567"},
		{";", "", "1.234,000", "1234", "1234"},
		{";", "", "1\u00a0234,5", "not a whole number", "1234.5"},
		{";", "", "1 234,567", "not a whole number", "1234.567"},
		{";", "", "1'234", "1234", "1234"},
		{",", "", "1,23,456", "not a number", "not a number"},
		{",", "", "1,234,56", "not a number", "not a number"},
		{",", "", "1 234 567,890.1", "not a number", "not a number"},
		{",", "", "1$2", "not a number", "not a number"},
		{",", "", "12k", "not a number", "not a number"},
		{",", "", "1000000001", "above the limit", "1000000001"},
		{",", "", "1e999999999", "not a number", "not a number"},
	} {
		for want, get := range map[*string]func(*table.Reader) string{
			&c.count:  func(r *table.Reader) string { return r.Count(1).String() },
			&c.amount: func(r *table.Reader) string { return r.Decimal(1).Decimal.String() },
		} {
			text := "a" + c.separator + "b\n\"" + c.earlier + `"` + c.separator + `"` + c.cell + `"`
			rows, err := table.NewReader(strings.NewReader(text), "t", table.Schema{Required: []string{"a", "b"}})
			if err != nil || !rows.Next() {
				t.Fatal(text, err)
			}
			rows.Decimal(0)
			got, err := get(rows), rows.Err()
			isNumber := strings.Trim(*want, "0123456789.") == ""
			if isNumber && (err != nil || got != *want) || !isNumber && (err == nil || !strings.Contains(err.Error(), *want)) {
				t.Errorf("%q after %q, split by %q: got %s, %v; want %s", c.cell, c.earlier, c.separator, got, err, *want)
			}
		}
	}
}

func FuzzParseCount(f *testing.F) {
	for _, seed := range []string{"12", "12.0", "1.2E+03", "1,234", "1.234.567,0", "0e99"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		count, err := table.ParseCount(text)
		if again, _ := table.ParseCount(count.String()); again != count || count.Or(0) > model.MaxCount || err != nil && count.Known() {
			t.Errorf("%q gives %v, %v", text, count, err)
		}
	})
}
