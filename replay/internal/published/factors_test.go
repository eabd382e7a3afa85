package published

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// A change is one public comparison: the real cost of the same tasks after it, over their replayed cost.
type change struct {
	source, from, to string // an effort's change is from high
	work, replayed   float64
	calls            float64 // of a task, or LongTurn if that is not known
}

func readChanges(t *testing.T, name string, read func(row []string, number func(int) float64) change) (all []change) {
	for _, row := range rt.Must(csv.NewReader(bytes.NewReader(rt.Must(os.ReadFile(rt.DataPath(t, name))))).ReadAll())[1:] {
		all = append(all, read(row, func(i int) float64 { return rt.Must(strconv.ParseFloat(cmp.Or(row[i], "30"), 64)) }))
	}
	return all
}

func modelChanges(t *testing.T) []change {
	return readChanges(t, "published/model-changes.csv", func(row []string, number func(int) float64) change {
		return change{source: row[0], from: row[2], to: row[3], replayed: number(4), work: number(5), calls: LongTurn}
	})
}

func effortChanges(t *testing.T) []change {
	return readChanges(t, "published/effort-changes.csv", func(row []string, number func(int) float64) change {
		return change{source: row[0], from: "high", to: row[3], replayed: number(5), work: number(6) / number(5), calls: number(4)}
	})
}

// fitModels is a ridge regression, with weight 1, of the logarithm of the work on the two models.
func fitModels(changes []change) func(name string) Factor {
	logs, sources := map[string]float64{}, map[string]map[string]bool{}
	for _, c := range changes {
		for _, name := range []string{c.from, c.to} {
			if sources[name] == nil {
				sources[name] = map[string]bool{}
			}
			sources[name][c.source] = true
		}
	}
	names := slices.Sorted(maps.Keys(sources))
	for range 300 {
		for _, name := range names {
			sum, n := 0.0, 1.0
			for _, c := range changes {
				switch name {
				case c.to:
					sum, n = sum+logs[c.from]+math.Log(c.work), n+1
				case c.from:
					sum, n = sum+logs[c.to]-math.Log(c.work), n+1
				}
			}
			logs[name] = sum / n
		}
	}
	return func(name string) Factor {
		if len(sources[name]) >= 2 {
			return Factor{Value: math.Exp(logs[name]), Deviation: wellKnownDeviation}
		}
		return Factor{Value: math.Exp(logs[name]), Deviation: deviation}
	}
}

// fitEfforts takes the median work of the long tasks.
func fitEfforts(changes []change) func(name string) Factor {
	return func(name string) Factor {
		if name == "high" {
			return Factor{Value: 1}
		}
		var logs []float64
		for _, c := range changes {
			if c.to == name && c.calls >= LongTurn {
				logs = append(logs, math.Log(c.work))
			}
		}
		return Factor{Value: math.Exp(median(logs)), Deviation: deviation}
	}
}

func TestTheFactorsAreThoseThatTheRunsGive(t *testing.T) {
	wantSame := func(got, want Factor) {
		if math.Abs(got.Value-want.Value) > 0.0006 || got.Deviation != want.Deviation {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	models, efforts := modelChanges(t), effortChanges(t)
	ofModel, ofEffort := fitModels(models), fitEfforts(efforts)
	for _, c := range models {
		wantSame(ModelFactor(c.from), ofModel(c.from))
		wantSame(ModelFactor(c.to), ofModel(c.to))
	}
	for _, c := range efforts {
		wantSame(EffortFactor(rt.Must(model.ParseEffort(c.to))), ofEffort(c.to))
	}
}

func TestEveryFactorIsOfAListedModelOrAnEffort(t *testing.T) {
	for key := range factors() {
		name, isModel := strings.CutPrefix(key, "model ")
		if spec := pricebook.Builtin().Lookup(name); isModel && (spec == nil || spec.Name != name) {
			t.Errorf("the price book does not list %s by that name", name)
		}
	}
	if len(factors()) != 36 {
		t.Errorf("%d factors were read, want those of 32 models and 4 efforts", len(factors()))
	}
}

func TestScaleByHand(t *testing.T) {
	on := func(name string, effort model.Effort) report.Serving {
		return report.Serving{Model: name, Effort: effort}
	}
	opus := on("claude-opus-4-8", model.High)
	for _, test := range []struct {
		recorded, served report.Serving
		calls            int
		want             float64
	}{
		{opus, on("claude-opus-5", model.High), 1, 1.593 / 0.765},
		{opus, on("with-no-runs", model.High), 1, 1 / 0.765},
		{opus, on(opus.Model, model.Low), 30, 0.493},
		{opus, on(opus.Model, model.Minimal), 500, 0.493},
		{opus, on(opus.Model, model.Low), 15, math.Sqrt(0.493)},
		{on(opus.Model, model.Max), on(opus.Model, model.Medium), 30, 0.716 / 1.83},
		{on(opus.Model, model.Low), on("claude-haiku-4-5", model.NoEffort), 30, 0.668 / 0.765},
	} {
		if got := Scale(test.recorded, test.served, test.calls); math.Abs(got-test.want) > 1e-9 {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

// Each source is predicted from the others. Run with -v for the figures.
func TestLeavingEachSourceOut(t *testing.T) {
	for _, test := range []struct {
		name      string
		changes   []change
		fit       func([]change) func(string) Factor
		mostError float64
	}{{"model", modelChanges(t), fitModels, 0.30}, {"effort", effortChanges(t), fitEfforts, 0.27}} {
		var errors, sameWorkErrors []float64
		var held95, held80, likely, likelyAndSaved, claimed, claimedAndLost float64
		count := func(n *float64, is bool) {
			if is {
				*n++
			}
		}
		fits := map[string]func(string) Factor{}
		for _, c := range test.changes {
			if fits[c.source] == nil {
				fits[c.source] = test.fit(slices.DeleteFunc(slices.Clone(test.changes), func(d change) bool { return d.source == c.source }))
			}
			from, to := fits[c.source](c.from), fits[c.source](c.to)
			work, spread := math.Pow(to.Value/from.Value, min(1, c.calls/LongTurn)), math.Hypot(from.Deviation, to.Deviation)
			errors, sameWorkErrors = append(errors, math.Abs(work/c.work-1)), append(sameWorkErrors, math.Abs(1/c.work-1))
			off, saved := math.Abs(math.Log(c.work/work))/spread, c.work*c.replayed < 1
			count(&held95, off <= distuv.UnitNormal.Quantile(0.975))
			count(&held80, off <= distuv.UnitNormal.Quantile(0.9))
			isLikely := distuv.UnitNormal.CDF(-math.Log(work*c.replayed)/spread) >= 0.8
			count(&likely, isLikely)
			count(&likelyAndSaved, isLikely && saved)
			count(&claimed, c.replayed < 1)
			count(&claimedAndLost, c.replayed < 1 && !saved)
		}
		n := float64(len(errors))
		t.Logf("%v changes of %s: median error %.1f%%, and %.1f%% for the same work; the 95%% range holds %.1f%% and the 80%% one %.1f%%; "+
			"%v of %v likely savings were real; the same work claims %v, of which %v were losses", n, test.name,
			100*median(errors), 100*median(sameWorkErrors), 100*held95/n, 100*held80/n, likelyAndSaved, likely, claimed, claimedAndLost)
		if median(errors) > test.mostError || held95/n < 0.92 {
			t.Errorf("want a median error of at most %v, and the 95%% range to hold 92%% of the time", test.mostError)
		}
	}
}
