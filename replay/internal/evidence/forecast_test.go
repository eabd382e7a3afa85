package evidence_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/evidence/calibrationtest"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// These are the published factors of replaytest's Opus, Sonnet and Haiku. Each is known from two sources or more.
const opusWork, sonnetWork, haikuWork = 0.704, 1.134, 0.668

func TestAChangeOfModelByHand(t *testing.T) {
	j := fold(t, sessionsOf(slices.Repeat([]float64{3}, 20)...), evidence.Plan{Arms: []replay.Arm{balanced, strong, cheap}})
	// Both models' errors count, and the range reaches 1.96 of their joint deviation.
	spread, usd := 0.3*math.Sqrt2, 60*sonnetWork/opusWork
	f := j.arm(0)
	near(t, "usd", f.USD.Float(), usd)
	near(t, "on Haiku", j.arm(2).USD.Float(), 20*haikuWork/opusWork)
	if low, high := f.LowUSD.Float()/usd, f.HighUSD.Float()/usd; math.Abs(math.Log(low)+1.96*spread) > 0.06 || math.Abs(math.Log(high)-1.96*spread) > 0.06 {
		t.Errorf("the range is %.3f to %.3f times the forecast", low, high)
	}
	if stays := *j.arm(1); stays.Basis != report.BasisSameWork || stays.LowUSD != rt.USD("100") || stays.HighUSD != rt.USD("100") {
		t.Errorf("an arm that moves nothing: %+v", stays)
	}

	// The same work is 40% cheaper on Sonnet, and the forecast 3.4%, which is little better than even odds.
	s := j.compare(0, 1)
	chance := 100 * distuv.UnitNormal.CDF(math.Log(100/usd)/spread)
	if math.Abs(*s.ChancePct-chance) > 2 || s.Basis != report.BasisPublished || s.Result != report.Inconclusive || !strings.Contains(s.Why, "chance") {
		t.Errorf("got a chance of %v%% and %+v, want about %.0f%% and no verdict", *s.ChancePct, s, chance)
	}
	if s = j.compare(2, 1); s.Result != report.Cheaper || j.compare(1, 2).Result != report.Dearer {
		t.Errorf("Haiku against Opus: %+v", s)
	}
}

func TestAChangeOfEffortCountsForMoreInALongerTurn(t *testing.T) {
	// With no output, the replay gives every effort the same cost: $0.50 a call.
	var calls []model.Call
	for _, length := range []int{3, 15, 60} {
		calls = append(calls, rt.Call(rt.Opus, 100_000, 0, 0, 0))
		for range length - 1 {
			calls = append(calls, rt.Call(rt.Opus, 100_000, 0, 0, 0, rt.SameTurn))
		}
	}
	low := replay.FixedStrong.Under(rt.RoundPolicy("base_effort=low"))
	j := fold(t, model.Sessions{rt.Session("s", calls...)}, evidence.Plan{Arms: []replay.Arm{low}})
	near(t, "usd", j.arm(0).USD.Float(), 0.5*(3*math.Pow(0.493, 0.1)+15*math.Sqrt(0.493)+60*0.493))
}

func TestWithoutThePublishedFactorsAForecastIsTheSameWork(t *testing.T) {
	plan := evidence.Plan{Arms: []replay.Arm{balanced, strong}}
	plan.Assumptions = rt.Assume("published_factors=false")
	j := fold(t, sessionsOf(slices.Repeat([]float64{3}, 20)...), plan)
	if f := *j.arm(0); f.USD != rt.USD("60") || f.LowUSD != f.USD || f.HighUSD != f.USD || f.Basis != report.BasisSameWork {
		t.Errorf("got %+v", f)
	}
	if s := j.compare(0, 1); *s.CIPct != [2]float64{40, 40} || *s.ChancePct != 100 || s.Result != report.Cheaper {
		t.Errorf("got %+v", s)
	}
}

func TestCallsThatNoCurveCoversKeepTheFactorAndItsSpread(t *testing.T) {
	session := rt.Session("s", sonnetUSD(0.03, rt.Demand(model.Balanced)), sonnetUSD(3, rt.Demand(model.Fast)))
	j := fold(t, model.Sessions{session}, evidence.Plan{Arms: []replay.Arm{gate}, Calibration: calibrationtest.Calibration(round[0], 2)})
	f := j.arm(0)
	near(t, "usd", f.USD.Float(), 2*0.03+haikuWork/opusWork)
	if f.Basis != report.BasisMixed || f.HighUSD.Float() < 4*f.LowUSD.Float() {
		t.Errorf("got %+v", f)
	}
}

func TestAForecastStartsFromTheEstimate(t *testing.T) {
	partial := func(c *model.Call) { c.OutputPartial, c.LatencyMS = true, model.CountOf(101_000) }
	j := fold(t, model.Sessions{rt.Session("s", rt.Call(rt.Opus, 1000, 0, 0, 1, partial))}, evidence.Plan{Arms: []replay.Arm{strong, balanced}})
	near(t, "as recorded", j.arm(0).USD.Float(), j.Arm(0).Estimate.USD.Float())
	near(t, "on Sonnet", j.arm(1).USD.Float(), j.Arm(1).Estimate.USD.Float()*sonnetWork/opusWork)
}

func TestTheChanceAgreesWithTheRange(t *testing.T) {
	// A few large sessions carry the saving, so plain resamples would nearly all save, while the interval is wide.
	var sessions model.Sessions
	for i := range 14 {
		tier, size := model.Balanced, math.Pow(1.8, float64(i))/100
		if i < 3 {
			tier = model.Strong
		}
		sessions = append(sessions, rt.Session(fmt.Sprint("s", i), rt.Call(rt.Sonnet, int64(size*1e5), 0, 0, 0, rt.Demand(tier-model.Tier(i%3/2)))))
	}
	plan := evidence.Plan{Arms: []replay.Arm{gate, balanced}}
	plan.Assumptions = rt.Assume("published_factors=false")
	j := fold(t, sessions, plan)
	c := j.Compare(j.Sessions.Pair(0, 1))
	if f := c.Forecast; *f.CIPct != *c.CIPct || f.CIPct[0] >= 0 || *f.ChancePct > 97.5 {
		t.Errorf("the interval is %v, but the forecast has the range %v and a chance of %v%%", *c.CIPct, *f.CIPct, *f.ChancePct)
	}
}

func TestWhatALongerCacheSavesIsScaledWithTheRest(t *testing.T) {
	// The recording wrote its prompt again after half an hour. With an hour's cache, the second call reads it.
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.After(30*time.Minute)))
	arm := replay.Gate.Under(rt.RoundPolicy("routing=off", "lifetime.anthropic=long", "replace."+rt.Opus+"="+rt.Sonnet))
	j := fold(t, model.Sessions{session}, evidence.Plan{Arms: []replay.Arm{arm}})
	near(t, "the same work", j.Arm(0).KnownUSD.Float(), 0.6+0.03)
	near(t, "usd", j.arm(0).USD.Float(), (0.6+0.03)*sonnetWork/opusWork)
}
