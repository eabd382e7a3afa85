package published

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func TestTheComparisonsAreThePublishedOnes(t *testing.T) {
	const pair, work, acceptance = 0, 3, 4
	var got, want []string
	for _, row := range publishedRows(t, "paired/published.csv") {
		want = append(want, fmt.Sprintln(row[pair], number(row[work]), number(row[acceptance])))
	}
	for _, s := range studies {
		for _, c := range s.comparisons {
			got = append(got, fmt.Sprintln(c.dearer+">"+c.cheaper, c.work, c.acceptance))
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestASavingIsErasedWhereTheWorkReachesItsFactor(t *testing.T) {
	// The greatest factors are 5.365, 3.225 and 3.011, and 26 of the 33 are above 1.
	for extra, want := range map[float64]report.Work{
		5:      {ErasingFactor: 6, Published: 33},
		2.95:   {ErasingFactor: 3.95, Published: 33, ErasedIn: 1},
		2.011:  {ErasingFactor: 3.011, Published: 33, ErasedIn: 3},
		2.0111: {ErasingFactor: 3.0111, Published: 33, ErasedIn: 2},
		0.001:  {ErasingFactor: 1.001, Published: 33, ErasedIn: 26},
	} {
		if got := *Work(extra); got != want {
			t.Errorf("at extra work of %v: got %+v, want %+v", extra, got, want)
		}
	}
}

func TestFacts(t *testing.T) {
	if got := Facts(); got.Comparisons != 33 || got.MedianWork != 1.218 || got.MedianAcceptancePP != -9.1 || len(got.Sources) != 5 {
		t.Errorf("got %+v", got)
	}
}

func TestTheEffortsAreThePublishedOnes(t *testing.T) {
	const effort, ratio, score = 3, 6, 7
	ratios, scores := map[string][]float64{}, map[string][]float64{}
	for _, row := range publishedRows(t, "published/effort-changes.csv") {
		ratios[row[effort]] = append(ratios[row[effort]], number(row[ratio]))
		if row[score] != "" {
			scores[row[effort]] = append(scores[row[effort]], number(row[score]))
		}
	}
	rounded := func(v float64) float64 { return math.Round(100*v) / 100 }
	for _, e := range []model.Effort{model.Low, model.Medium, model.XHigh, model.Max} {
		costs := slices.Sorted(slices.Values(ratios[e.String()]))
		want := report.PublishedEffort{
			Comparisons:        len(costs),
			CostP5:             rounded(costs[len(costs)*5/100]),
			CostMedian:         rounded(median(costs)),
			CostP95:            rounded(costs[len(costs)*95/100]),
			MedianAcceptancePP: rounded(median(scores[e.String()])),
		}
		if got, _ := Effort(e); got != want || EffortAcceptance(e) != want.MedianAcceptancePP {
			t.Errorf("%s: got %+v, want %+v", e, got, want)
		}
	}
}

// publishedRows gives the rows of a table of the real data, without its header.
func publishedRows(t *testing.T, name string) [][]string {
	file := rt.Must(os.ReadFile(rt.DataPath(t, name)))
	return rt.Must(csv.NewReader(bytes.NewReader(file)).ReadAll())[1:]
}

func number(text string) float64 { return rt.Must(strconv.ParseFloat(text, 64)) }
