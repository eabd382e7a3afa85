package table_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

var spellings = map[string][]string{
	"2026-03-14T15:30:00Z": {
		"2026-03-14T15:30:00Z", "2026-03-14t15:30:00z", "2026-03-14 15:30", "2026-03-14T15:30:00", "2026/3/14 15:30:00 UTC",
		"2026-03-14 17:30:00+02", "2026-03-14 10:00:00 -0530", "2026-03-14 15:30:00 +0000 UTC", "14.03.2026, 15:30",
		"14/03/2026 15:30", "3/14/2026 3:30 PM", "Sat, 14 Mar 2026 15:30:00 GMT", "March 14, 2026 3:30\u202fpm",
		"1773502200", "1773502200000", "1773502200000000", "1773502200000000000",
	},
	"2026-03-14T15:30:00.25Z": {"2026-03-14 15:30:00,25", "1773502200.25", "1773502200250"},
	"2026-03-04T00:00:00Z":    {"2026-03-04", "20260304", "04.03.2026", "4 MAR 2026", "2026-03-04 12:00 AM"},
	"2026-03-03T12:00:00Z":    {"03/03/2026 12:00 PM"},
}

func TestParseTime(t *testing.T) {
	for want, texts := range spellings {
		for _, text := range texts {
			if got, err := table.ParseTime(text); err != nil || got.String() != want {
				t.Errorf("%q gives %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for text, cause := range map[string]string{
		"03/04/2026":           "the day or the month could come first",
		"03-04-2026 10:00":     "the day or the month could come first",
		"14/03/26":             "four digits",
		"2026-02-30":           "not a day of the calendar",
		"2026-03-14 15:30 CST": "time zone",
		"2026-03-14 25:00":     "not a date",
		"46095.5":              "spreadsheet",
		"1.7735E+12":           "not a date",
		"30:00.0":              "not a date",
		"1969-12-31":           "1970 to 2199",
		"2200-01-01T00:00:00Z": "1970 to 2199",
	} {
		if got, err := table.ParseTime(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, %v; want %q", text, got, err, cause)
		}
	}
}

func FuzzParseTime(f *testing.F) {
	for _, texts := range spellings {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := table.ParseTime(text)
		if again, err := table.ParseTime(got.String()); err != nil || again != got || got < 0 || got >= model.MaxTime {
			t.Errorf("%q gives %v, which reads back as %v, %v", text, got, again, err)
		}
	})
}
