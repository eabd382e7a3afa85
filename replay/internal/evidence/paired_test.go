package evidence_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/csv"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// A pairedTask is one task of a public comparison: its cost on the dearer model, that
// cost replayed on the cheaper one, and the cheaper one's live cost.
type pairedTask struct {
	name                 string
	from, replayed, live float64
}

// readTable gives the rows of a file of the real data, by the names of their columns.
func readTable(t *testing.T, name string) (rows []map[string]string) {
	var r io.Reader = bytes.NewReader(rt.Must(os.ReadFile(rt.DataPath(t, name))))
	if strings.HasSuffix(name, ".gz") {
		r = rt.Must(gzip.NewReader(r))
	}
	records := rt.Must(csv.NewReader(r).ReadAll())
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func number(text string) float64 { return rt.Must(strconv.ParseFloat(text, 64)) }

func publicComparisons(t *testing.T) map[string][]pairedTask {
	comparisons := map[string][]pairedTask{}
	for _, row := range readTable(t, "paired/pairs.csv.gz") {
		task := pairedTask{row["task"], number(row["from_usd"]), number(row["replayed_usd"]), number(row["to_usd"])}
		comparisons[row["comparison"]] = append(comparisons[row["comparison"]], task)
	}
	return comparisons
}

func columns(tasks []pairedTask) (replayed, live []float64) {
	for _, task := range tasks {
		replayed, live = append(replayed, task.replayed), append(live, task.live)
	}
	return replayed, live
}

// The tasks go the whole way: as sessions and a table of runs into a calibration, and
// then through the engine to a forecast.
func TestPublicComparisonsMatchAnIndependentFit(t *testing.T) {
	comparisons, expected := publicComparisons(t), readTable(t, "paired/expected.csv")
	if len(expected) != 31 {
		t.Fatalf("%d comparisons, want 31", len(expected))
	}
	for _, want := range expected {
		name := want["comparison"]
		tasks := comparisons[name]
		slices.SortFunc(tasks, func(a, b pairedTask) int {
			return bytes.Compare(new(sha256.Sum256([]byte(a.name)))[:], new(sha256.Sum256([]byte(b.name)))[:])
		})
		replayed, live := columns(tasks)
		c := calibrate(t, sessionsOf(replayed[:30]...), live[:30])
		j := run(t, c, sessionsOf(replayed[30:]...), replay.Options{}, balanced)
		near(t, name+": beta", c.Arms[0].Fit.Beta, number(want["beta"]))
		near(t, name+": replayed", j.Brief(0).KnownUSD.Float(), number(want["replayed"]))
		near(t, name+": forecast", j.arm(0).USD.Float(), number(want["forecast"]))
		near(t, name+": low", j.arm(0).LowUSD.Float(), number(want["low"]))
		near(t, name+": high", j.arm(0).HighUSD.Float(), number(want["high"]))
	}
}

// A trial is how the forecasts from some number of tasks did on all the others.
type trial struct {
	errors, replayErrors, reaches []float64 // of the total, as shares of it
	held                          int       // intervals that held the real total
	worstHeldPct                  float64   // in any one comparison
	noSaving, falseClaims         int
	saving, trueClaims            int
}

func (x *trial) add(fitted, rest []pairedTask) {
	replayed, live := columns(fitted)
	fit := report.NewFit(replayed, live)
	var total, actual, sameWork, baseline float64
	for _, task := range rest {
		total, actual, sameWork, baseline = total+fit.Live(task.replayed), actual+task.live, sameWork+task.replayed, baseline+task.from
	}
	reach := evidence.Reach(fit, int64(len(rest)))
	x.errors, x.replayErrors = append(x.errors, math.Abs(total/actual-1)), append(x.replayErrors, math.Abs(sameWork/actual-1))
	x.reaches = append(x.reaches, reach-1)
	if total/reach <= actual && actual <= total*reach {
		x.held++
	}
	splits, claims := &x.saving, &x.trueClaims
	if actual >= baseline {
		splits, claims = &x.noSaving, &x.falseClaims
	}
	if *splits++; total*reach < baseline {
		*claims++
	}
}

func medianPct(values []float64) float64 {
	return 100 * stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func TestForecastsOfRandomSplits(t *testing.T) {
	const splits = 200
	comparisons := publicComparisons(t)
	maps.DeleteFunc(comparisons, func(_ string, tasks []pairedTask) bool { return len(tasks) < 400 })
	for _, test := range []struct {
		tasks     int
		mostError float64
	}{{10, 12}, {30, 7.5}, {100, 4.5}} {
		x, random := trial{worstHeldPct: 100}, rand.New(rand.NewPCG(1, uint64(test.tasks)))
		for _, name := range slices.Sorted(maps.Keys(comparisons)) {
			tasks, before := comparisons[name], x.held
			for range splits {
				random.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
				x.add(tasks[:test.tasks], tasks[test.tasks:])
			}
			x.worstHeldPct = min(x.worstHeldPct, 100*float64(x.held-before)/splits)
		}
		heldPct, falsePct := 100*float64(x.held)/float64(len(x.errors)), 100*float64(x.falseClaims)/float64(x.noSaving)
		t.Logf("%d comparisons, %d tasks: median error %.1f%% (the replay's %.1f%%); the interval reaches %.0f%% up and holds %.1f%% (at worst %.1f%%); a saving is claimed in %.2f%% of %d splits with none, and %.0f%% of %d with one",
			len(comparisons), test.tasks, medianPct(x.errors), medianPct(x.replayErrors), medianPct(x.reaches), heldPct, x.worstHeldPct,
			falsePct, x.noSaving, 100*float64(x.trueClaims)/float64(x.saving), x.saving)
		if medianPct(x.errors) > test.mostError {
			t.Errorf("from %d tasks the median error is above %v%%", test.tasks, test.mostError)
		}
		if test.tasks >= 30 && !(heldPct >= 93 && falsePct <= 1) {
			t.Errorf("from %d tasks, intervals must hold 93%% of the time, and at most 1%% of claims be made without a saving", test.tasks)
		}
	}
}
