package compare_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/internal/evidence/calibrationtest"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func pairsOf(r *report.Run) string {
	var pairs []string
	for _, c := range r.Comparisons {
		pairs = append(pairs, c.Arm+"/"+c.Baseline)
	}
	return strings.Join(pairs, " ")
}

func TestTheRecordingIsListedLastAndOnlyIfNamed(t *testing.T) {
	sessions, opts := sessionsOn(model.Fast, 12), roundOptions()
	r := rt.Must(compare.Run(t.Context(), sessions, opts))
	if c := r.AgainstRecorded; pairsOf(r) != "v1.1/fixed-strong v1.1/fixed-balanced" || c.BaselineUSD != r.Arm(report.Recorded).KnownUSD || c.Result != report.Cheaper {
		t.Errorf("compared %s, and with the recording: %+v", pairsOf(r), c)
	}

	// The choice is made at the merge, so a shard must not depend on it.
	shard := rt.Must(compare.Shard(t.Context(), sessions, opts))
	opts.Baselines, opts.Require = []string{report.Repriced, report.Recorded}, &compare.Requirement{}
	r = rt.Must(compare.Merge(t.Context(), opts, [][]byte{shard}))
	if pairsOf(r) != "v1.1/fixed-strong v1.1/fixed-balanced v1.1/recorded v1.1/repriced" || !slices.Equal(r.Check.Baselines, opts.Baselines) {
		t.Errorf("compared %s, and checked %+v", pairsOf(r), r.Check)
	}
}

// alwaysFast is a gate of the caller's own.
type alwaysFast struct{}

func (alwaysFast) Begin(string, string, [model.Long]*model.Spec, model.Date) error { return nil }
func (alwaysFast) Observe(*gate.Response) error                                    { return nil }
func (alwaysFast) Route(*gate.Request) (replay.Answer, error) {
	return replay.Answer{Tier: model.Fast, Reason: "thrift"}, nil
}

func TestAnExternalGateAsTheSubject(t *testing.T) {
	opts := roundOptions()
	opts.External, opts.ExternalSubject = func(int) (replay.Router, error) { return alwaysFast{}, nil }, true
	opts.Require = &compare.Requirement{NoDearer: true, MaxUnderservedPct: new(50.0)}
	r := rt.Must(compare.Run(t.Context(), sessionsOn(model.Strong, 12), opts))
	if r.Subject != report.External || pairsOf(r) != "external/fixed-strong external/fixed-balanced external/v1.1" || *r.Comparison("v1.1").SavingPct != 80 {
		t.Errorf("%s is the subject of %s", r.Subject, pairsOf(r))
	}
	// The policy underserves nothing, so only the gate can fail this.
	if k := r.Check; k.Outcome != report.Failed || !slices.Equal(k.Baselines, []string{"v1.1"}) || !strings.HasPrefix(k.Reasons[0], "100% of routed calls") {
		t.Errorf("the check is %+v", k)
	}
}

func TestWorkIsGivenOnlyForASavingOnCheaperModels(t *testing.T) {
	r := rt.Must(compare.Run(t.Context(), sessionsOn(model.Fast, 12), roundOptions()))
	// Haiku costs a fifth of Opus, and one published comparison needed over five times the work.
	if got := r.Comparisons[0].Work; *got != (report.Work{ErasingFactor: 5, Published: 33, ErasedIn: 1}) || r.Published == nil || r.Efforts != nil {
		t.Errorf("work %+v, published %+v, efforts %+v", got, r.Published, r.Efforts)
	}

	// $0.50 of input and $0.50 of output on Opus, which low effort scales by 0.63.
	opts := roundOptions()
	opts.Policies[0] = rt.RoundPolicy("effort=request")
	call := rt.Call(rt.Opus, 100_000, 0, 0, 20_000, rt.Jev(model.Strong, 0.1))
	r = rt.Must(compare.Run(t.Context(), model.Sessions{rt.Session("s", call)}, opts))
	if c := r.Comparisons[0]; c.SavingUSD != rt.USD("0.185") || c.Work != nil {
		t.Errorf("low effort saves %s, with the work %+v", c.SavingUSD, c.Work)
	}
	if len(r.Efforts) != 1 {
		t.Fatalf("efforts: %+v", r.Efforts)
	}
	if e := r.Efforts[0]; e.Effort != model.Low || e.Calls != 1 || math.Abs(*e.Replayed-0.815) > 0.0051 || e.Published.CostMedian != 0.49 {
		t.Errorf("got %+v, replayed at %v", e, *e.Replayed)
	}
}

func TestTheCheckJudgesTheForecast(t *testing.T) {
	// Sonnet costs 0.6 of Opus for the same work, and 1.8 of it for three times the work.
	sessions, opts := sessionsOn(model.Balanced, 40), roundOptions()
	opts.Baselines, opts.Calibration = []string{report.FixedStrong}, calibrationtest.Calibration(opts.Policies[0], 3)
	for _, q := range []compare.Requirement{{}, {NoDearer: true, TolerancePct: 5}} {
		opts.Require = &q
		r := rt.Must(compare.Run(t.Context(), sessions, opts))
		c := r.Comparisons[0]
		if c.Result != report.Cheaper || c.Forecast.Result != report.Dearer || math.Abs(*c.Forecast.SavingPct+80) > 0.02 || r.Check.Outcome != report.Failed {
			t.Errorf("%+v: %s for the same work, %+v by the forecast, and the check %+v", q, c.Result, c.Forecast, r.Check)
		}
		shards := [][]byte{rt.Must(compare.Shard(t.Context(), sessions[7:], opts)), rt.Must(compare.Shard(t.Context(), sessions[:7], opts))}
		if merged := rt.Must(compare.Merge(t.Context(), opts, shards)); report.Digest(merged) != report.Digest(r) {
			t.Errorf("merged %+v, want %+v", merged.Comparisons[0].Forecast, c.Forecast)
		}
	}
}

func TestNoDearerDoesNotPassBecauseOnlyTheBaselineIsCalibrated(t *testing.T) {
	// The calibration makes fixed-balanced five times as dear, and knows nothing of the long tier.
	for _, onSonnet := range []int{0, 4} {
		sessions, opts := sessionsOn(model.Long, 40), roundOptions()
		for i := range onSonnet {
			sessions[i].Calls[0].Override = model.Balanced
		}
		opts.Policies[0] = rt.RoundPolicy("effort=off", "allow_long=true", "tiers.anthropic.long=claude-opus-4-5")
		opts.Calibration = calibrationtest.Calibration(opts.Policies[0], 5)
		opts.Require = &compare.Requirement{NoDearer: true, Baselines: []string{report.FixedBalanced}}
		if k := rt.Must(compare.Run(t.Context(), sessions, opts)).Check; k.Outcome != report.Lacking || !strings.Contains(k.Reasons[0], "for the same work") {
			t.Errorf("with %d sessions on Sonnet: %+v", onSonnet, k)
		}
	}
}

func TestTooManyGroupsAreRefusedAtOnce(t *testing.T) {
	const limit = 150_000
	session := rt.Session("s", rt.Call("unlisted", 1, 0, 0, 0))
	var replayed int
	endless := sourceFunc(func(visit func(int, *model.Session) error) error {
		for ; replayed < 2*limit; replayed++ {
			session.Calls[0].Labels = model.Labels{{Name: "user", Value: fmt.Sprint(replayed)}}
			if err := visit(0, &session); err != nil {
				return err
			}
		}
		return nil
	})
	opts := compare.Options{Policies: []policy.Policy{rt.RoundPolicy()}}
	opts.By = "user"
	if _, err := compare.Run(t.Context(), endless, opts); err == nil || !strings.Contains(err.Error(), "more than 150,000 values") || replayed != limit {
		t.Errorf("after %d sessions: %v", replayed, err)
	}
}

type sourceFunc func(visit func(int, *model.Session) error) error

func (f sourceFunc) Each(_ context.Context, _ int, visit func(int, *model.Session) error) error {
	return f(visit)
}
