package routers_test

import (
	"bytes"
	"testing"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/traces/routers"
)

func FuzzJSON(f *testing.F)         { fuzzRead(f, []string{ownFile}) }
func FuzzTable(f *testing.F)        { fuzzRead(f, []string{answersFile}) }
func FuzzAskjevCases(f *testing.F)  { fuzzRead(f, []string{casesFile}, fixture(f, reportFile)) }
func FuzzAskjevReport(f *testing.F) { fuzzRead(f, []string{reportFile}, fixture(f, casesFile)) }
func FuzzParquet(f *testing.F) {
	fuzzRead(f, []string{"decisions/answers-duckdb.parquet", "decisions/answers-pyarrow.parquet"})
}

// fuzzRead wants whatever is read to be fit to save, read again and replay.
func fuzzRead(f *testing.F, seeds []string, others ...routers.File) {
	for _, seed := range seeds {
		f.Add(fixture(f, seed).Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		all, _ := routers.Read(append([]routers.File{{Name: "fuzz", Data: data}}, others...)...)
		for _, rec := range all {
			var saved bytes.Buffer
			if err := routers.Write(&saved, rec.Recording); err != nil {
				t.Fatal(err)
			}
			read(t, routers.File{Name: "saved", Data: saved.Bytes()})

			p, err := policy.DecisionFor(&rec.Setup)
			if err != nil {
				t.Fatal(err)
			}
			p.Cascade.First, p.Cascade.Second = "small", "large"
			if run, err := report.NewDecisionRun(rec.Recording, p, nil); err == nil && int(run.Metrics.Cases) != len(rec.Cases) {
				t.Fatalf("%d of %d cases were counted", run.Metrics.Cases, len(rec.Cases))
			}
		}
	})
}
