package charts_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// grid makes a sweep with so many values of each key, whose points scatter widely.
func grid(t *testing.T, sizes ...int) *report.Sweep {
	t.Helper()
	s := fixture(t, "sweep-one-key").(*report.Sweep)
	s.Axes, s.Points = nil, []report.Point{{}}
	for k, size := range sizes {
		axis := report.Axis{Key: fmt.Sprint("effort_output.medium", k)}
		for v := range size {
			axis.Values = append(axis.Values, fmt.Sprint(float64(v)/100))
		}
		s.Axes, s.Points = append(s.Axes, axis), slices.Repeat(s.Points, size)
	}
	cent, _ := model.ParseUSD("0.01")
	for i := range s.Points {
		p := &s.Points[i]
		p.Settings = map[string]string{}
		for rest, k := i, len(sizes)-1; k >= 0; rest, k = rest/sizes[k], k-1 {
			p.Settings[s.Axes[k].Key] = s.Axes[k].Values[rest%sizes[k]]
		}
		p.KnownUSD = cent.Times(10_000 + int64(5000*math.Sin(float64(i))))
		p.USD, p.UnderservedPct, p.Switches, p.Frontier = &p.KnownUSD, new(float64(i%997)/10), int64(i), i%2 == 0
		saving := report.NewSaving(40, p.KnownUSD, cent.Times(10_000))
		p.Savings = map[string]report.Saving{report.FixedStrong: saving, report.FixedBalanced: saving}
	}
	return s
}

func TestSizeLimits(t *testing.T) {
	manyFiles := fixture(t, "run").(*report.Run)
	manyFiles.Provenance.Files = slices.Repeat(manyFiles.Provenance.Files, 50_000)
	manyFiles.By.Groups = slices.Repeat(manyFiles.By.Groups, 5000)
	manyFiles.Comparisons[0].Strata = slices.Repeat(manyFiles.Comparisons[0].Strata, 5000)
	manyFiles.Arm("mine").SwitchSample = slices.Repeat(manyFiles.Arm("mine").SwitchSample, 5000)
	manyTurns := fixture(t, "explain").(*report.Explanation)
	manyTurns.Turns = slices.Repeat(manyTurns.Turns, 2000)
	manyPolicies := fixture(t, "run").(*report.Run)
	manyPolicies.Comparisons = slices.Repeat(manyPolicies.Comparisons, 150)

	inlined := charts.Options{ECharts: bytes.Repeat([]byte(" "), 1_034_102)} // the size of the pinned release
	for _, c := range []struct {
		name   string
		record report.Record
		whole  bool // every section is kept
	}{
		{"one key", grid(t, 20_000), true},
		{"two keys", grid(t, 200, 100), true},
		{"four keys", grid(t, 20, 10, 10, 10), true},
		{"many files", manyFiles, true},
		{"many turns", manyTurns, true},
		{"long labels", labelled(t, "run", strings.Repeat("<&", 50_000)), false},
		{"many policies", manyPolicies, false},
	} {
		for f, limit := range map[charts.Format]int{charts.HTML: 2_000_000, charts.Markdown: 60_000} {
			out := draw(t, c.record, f, inlined)
			if len(out) >= limit {
				t.Errorf("%s: %d bytes of %s", c.name, len(out), f)
			}
			if kept := strings.Contains(out, "Assumptions and provenance"); !kept && (c.whole || !strings.Contains(out, "The rest did not fit")) {
				t.Errorf("%s: the %s lost its end", c.name, f)
			}
		}
	}
}
