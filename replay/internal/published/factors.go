package published

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

//go:embed factors.csv
var factorsCSV string

// LongTurn is the number of calls from which a turn has room for all that an effort changes.
const LongTurn = 30

// These are the standard deviations of the factors' logarithms.
const (
	wellKnownDeviation = 0.30 // of a model that two sources or more have run
	deviation          = 0.45 // of any other model, and of an effort
)

// A Factor is the work that a model or an effort does, against the work that a replay gives it.
type Factor struct {
	// Name is the same for all that share the factor, and so share its error.
	Name  string
	Value float64
	// Deviation is the standard deviation of the value's logarithm.
	Deviation float64
}

// factors holds the rows of the data file, by kind and name.
var factors = sync.OnceValue(func() map[string]Factor {
	reader := csv.NewReader(strings.NewReader(factorsCSV))
	reader.Comment = '#'
	rows, _ := reader.ReadAll() // a test holds the file to its data
	all := map[string]Factor{}
	for _, row := range rows[1:] {
		f := Factor{Name: row[0] + " " + row[1], Deviation: deviation}
		f.Value, _ = strconv.ParseFloat(row[2], 64)
		if row[0] == "model" && row[3] != "1" {
			f.Deviation = wellKnownDeviation
		}
		all[f.Name] = f
	}
	return all
})

// ModelFactor gives the factor of a model, named as the price book does. It is 1 for one with no runs.
func ModelFactor(name string) Factor {
	return cmp.Or(factors()["model "+name], Factor{"model " + name, 1, deviation})
}

// EffortFactor gives the factor of an effort in a long turn. The others are measured against
// high, which also stands for a model that has no levels.
func EffortFactor(effort model.Effort) Factor {
	if effort == model.Minimal {
		effort = model.Low
	}
	return cmp.Or(factors()["effort "+effort.String()], Factor{"effort high", 1, 0})
}

// Factors gives the factors of the model and the effort that a call was recorded on, and of those
// that it is served on. A model with no levels serves it at the recorded effort, as the replay does.
func Factors(recorded, served report.Serving) (from, to [2]Factor) {
	return [2]Factor{ModelFactor(recorded.Model), EffortFactor(recorded.Effort)},
		[2]Factor{ModelFactor(served.Model), EffortFactor(cmp.Or(served.Effort, recorded.Effort))}
}

// Scale gives what the replayed cost of a moved call is multiplied by, in a turn of so many calls.
// A replay already scales each call's output. An effort's factor adds the change in calls and
// context, for which a short turn has no room.
func Scale(recorded, served report.Serving, turnCalls int) float64 {
	from, to := Factors(recorded, served)
	return to[0].Value / from[0].Value * math.Pow(to[1].Value/from[1].Value, min(1, float64(turnCalls)/LongTurn))
}
