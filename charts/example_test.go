package charts_test

import (
	"log"
	"os"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model/report"
)

// A saved JSON report can be drawn again, in any format.
func ExampleWrite() {
	saved, err := os.Open("../testdata/charts/breakeven.json")
	if err != nil {
		log.Fatal(err)
	}
	record, err := report.Read(saved, saved.Name())
	saved.Close()
	if err == nil {
		err = charts.Write(os.Stdout, record, charts.CSV, charts.Options{})
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// calls,stay_usd,same_tokens_usd,switch_usd,switch_is_no_dearer
	// 3,0.228,0.1368,0.4818,false
	// 10,0.795,0.477,0.822,false
	// 11,0.88,0.528,0.873,true
}
