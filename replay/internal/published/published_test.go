package published

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/replay/replay/model/report"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func TestTheComparisonsAreThePublishedOnes(t *testing.T) {
	const pair, work, acceptance = 0, 3, 4
	number := func(text string) float64 { return rt.Must(strconv.ParseFloat(text, 64)) }
	var got, want []string
	for _, row := range rt.Must(csv.NewReader(bytes.NewReader(rt.Must(os.ReadFile(rt.DataPath(t, "paired/published.csv"))))).ReadAll())[1:] {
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
