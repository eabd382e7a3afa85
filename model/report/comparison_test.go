package report_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/replay/replay/model/report"
)

func TestJudge(t *testing.T) {
	// The baseline costs $8; the arm costs arm, and extreme at one end of the model's range.
	for _, c := range []struct {
		sessions, arm, extreme int64
		ci                     *[2]float64
		want                   report.Result
		why                    string
	}{
		{12, 6, 7, &[2]float64{1, 40}, report.Cheaper, ""},
		{12, 10, 9, &[2]float64{-40, -1}, report.Dearer, ""},
		{12, 6, 7, &[2]float64{0, 40}, report.Inconclusive, "the interval includes zero"},
		{12, 10, 9, &[2]float64{-40, 0}, report.Inconclusive, "the interval includes zero"},
		{12, 6, 8, &[2]float64{1, 40}, report.Inconclusive, "the sign changes within the cost model's range"},
		{12, 8, 8, &[2]float64{0, 0}, report.Inconclusive, "both cost the same"},
		{9, 6, 7, nil, report.Inconclusive, "too few sessions for an interval"},
		{0, 6, 7, nil, report.Inconclusive, "in no session could both arms price the same calls"},
	} {
		comparison := report.Comparison{
			Estimate: report.Estimate{Saving: report.NewSaving(c.sessions, dollars(c.arm), dollars(8)), CIPct: c.ci},
			Range:    []report.Extreme{{Saving: report.NewSaving(c.sessions, dollars(c.extreme), dollars(8))}},
		}
		if got, why := comparison.Judge(); got != c.want || why != c.why {
			t.Errorf("%+v: got %s, %q", c, got, why)
		}
	}
}

func TestPercentIsRoundedNullOverZeroAndNeverMinusZero(t *testing.T) {
	got, err := json.Marshal([]*float64{report.Percent(2, 3), report.Percent(-0.2538, 0.853), report.Percent(1, 0), report.Percent(-1, 1e9)})
	if want := "[66.67,-29.75,null,0]"; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestANoteIsKeptOnce(t *testing.T) {
	var notes report.Notes
	notes.Add("few", "%d calls", 12345)
	notes.Warn("bad", "mend it")
	notes.Add("few", "%d calls", 12345)
	if want := (report.Notes{{Code: "few", Text: "12,345 calls"}, {Code: "bad", Text: "mend it", Warning: true}}); !slices.Equal(notes, want) {
		t.Errorf("got %+v", notes)
	}
}
