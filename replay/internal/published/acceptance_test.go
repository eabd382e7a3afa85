package published

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/replay/replay/model"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func TestEffortAcceptanceIsThePublishedMedian(t *testing.T) {
	const effort, score = 3, 7
	file := rt.Must(os.ReadFile(rt.DataPath(t, "published/effort-changes.csv")))
	scores := map[string][]float64{}
	for _, row := range rt.Must(csv.NewReader(bytes.NewReader(file)).ReadAll())[1:] {
		if row[score] != "" {
			scores[row[effort]] = append(scores[row[effort]], rt.Must(strconv.ParseFloat(row[score], 64)))
		}
	}
	for _, e := range []model.Effort{model.Low, model.Medium, model.XHigh, model.Max} {
		if got, want := EffortAcceptance(e), median(scores[e.String()]); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", e, got, want)
		}
	}
}
