package sweep

import (
	"math/rand/v2"
	"testing"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// The real sessions are replayed once, and their results split again and again. Run with -v for
// the figures.
func TestARecommendationKeepsItsLimit(t *testing.T) {
	const splits = 200
	grid := rt.Must(policy.ParseGrid([]string{"remaining_turns=1,3,6,12,30", "upgrade_threshold=0.3:1:0.05", "lock_after_turns=0,2,4,12"}))
	opts := rt.Must(Options{Options: replay.Options{Workers: 1}, Policy: rt.Policy("v1.1"), Grid: grid, MaxUnderservedPct: new(20.0)}.withDefaults())
	l := rt.Must(newLayout(opts, everyPoint(grid)))
	_, all, err := evidence.Fold(t.Context(), rt.RealSessions(t), l.plan(), func() *bySession { return new(bySession) })
	if err != nil {
		t.Fatal(err)
	}

	var held, heldWithNoMargin int
	var saved, best float64
	for seed := range uint64(splits) {
		j, random := &job{layout: l, sums: l.newSums(), figures: make([][both + 1]figures, len(l.arms))}, rand.New(rand.NewPCG(seed, 0))
		for _, one := range *all {
			split := splitOf(random.Uint64())
			for arm, f := range one {
				if j.figures[arm][split] = j.figures[arm][split].plus(1, f); split == train {
					j.sums.Spreads[arm].Own.count(f.Underserved, f.Routed)
				}
			}
		}
		chosen := j.candidates()[0]
		if j.withinLimit(chosen, test) {
			held++
		}
		if j.withinLimit(cheapestWithinLimit(j, train), test) {
			heldWithNoMargin++
		}
		saved += j.against(test, chosen, 0).Saving().SavingUSD.Float()
		best += j.against(test, cheapestWithinLimit(j, test), 0).Saving().SavingUSD.Float()
	}
	t.Logf("the limit held in %d of %d splits, and in %d with no margin; %.0f%% of the best saving was kept", held, splits, heldWithNoMargin, 100*saved/best)
	if held < splits*9/10 || saved < best*2/3 {
		t.Error("want the limit to hold in nine splits of ten, and two thirds of the saving kept")
	}
}

func cheapestWithinLimit(j *job, split int) (best int) {
	for i := 1; i < len(j.points); i++ {
		if j.withinLimit(i, split) && (best == 0 || j.cost(i, split) < j.cost(best, split)) {
			best = i
		}
	}
	return best
}

// bySession keeps each session's figures, by arm, so that they can be split in many ways.
type bySession [][]figures

func (b *bySession) Add(s *evidence.Session) error {
	var one []figures
	for arm := range s.Bills {
		one = append(one, figuresOf(1, &s.Bills[arm], s.Forecast(arm)))
	}
	*b = append(*b, one)
	return nil
}

func (b *bySession) Merge(c *bySession) error {
	*b = append(*b, *c...)
	return nil
}
