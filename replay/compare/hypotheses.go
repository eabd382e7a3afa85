package compare

import (
	"context"
	"fmt"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// The verdicts.
const (
	supported     = "supported"
	refuted       = "refuted"
	needsLiveRuns = "needs-live-runs"
)

// A hypothesisRun is the policy whose claims are tested, with the settings of the run. The plan's arms are not used.
type hypothesisRun struct {
	evidence.Plan
	Policy policy.Policy
}

// testHypotheses tests H1 to H6, in that order.
//
// Each claim has a rule that was fixed before any trace was read, and that can go against it. Where
// the traces hold too little to apply the rule, or the answer rests on an assumption, the verdict
// says so: no evidence is never support. A verdict is about cost and decisions, and never about quality.
func testHypotheses(ctx context.Context, source model.Source, opts hypothesisRun) ([]report.Hypothesis, error) {
	opts.Rows = nil
	var all []report.Hypothesis
	for i, h := range []struct {
		question string
		test     func(context.Context, model.Source, hypothesisRun) (*finding, error)
	}{
		{"Does routing effort make routine turns cheaper?", effort},
		{"Does checking a downgrade first save money?", downgrades},
		{"On long sessions, is a pin cheaper than choosing for every call?", pinning},
		{"Do triggers upgrade the hard turns, and not the rest?", triggers},
		{"Does the gate's state outlast a resume and a compaction?", persistence},
		{"Does the gate fail safe without prices, usage or Jev?", failSafe},
	} {
		id := fmt.Sprint("H", i+1)
		f, err := h.test(ctx, source, opts)
		if err != nil {
			return nil, fmt.Errorf("hypothesis %s: %w", id, err)
		}
		all = append(all, report.Hypothesis{
			ID: id, Question: h.question, Verdict: f.verdict, Evidence: f.evidence, Figures: f.figures,
		})
	}
	return all, nil
}

// A finding is what one test found.
type finding struct {
	verdict, evidence string
	figures           []report.Figure
}

// say adds a sentence to the evidence.
func (f *finding) say(format string, args ...any) {
	if f.evidence != "" {
		f.evidence += " "
	}
	f.evidence += report.Sprintf(format, args...)
}

func (f *finding) figure(name string, value *float64) {
	f.figures = append(f.figures, report.Figure{Name: name, Value: value})
}

func (f *finding) count(name string, n int64) { f.figure(name, new(float64(n))) }

func share(part, whole int64) *float64 { return report.Percent(float64(part), float64(whole)) }

// pass replays the source once, and hands the outcomes to visit one at a time.
func pass(
	ctx context.Context, source model.Source, opts hypothesisRun, arms []replay.Arm, visit func(*replay.Outcome),
) (*replay.Totals, error) {
	var mu sync.Mutex
	return replay.Run(ctx, source, opts.Options, arms, func(_ int, o *replay.Outcome) error {
		mu.Lock()
		defer mu.Unlock()
		visit(o)
		return nil
	})
}

func itemized(arm replay.Arm) replay.Arm {
	arm.Itemize = true
	return arm
}

// routed reports whether a call is counted, and was the arm's to place.
func routed(item *replay.Item) bool { return item.Counted && item.Tier != model.NoTier }

// asked gives the tier that the signal of a call's turn named, if any.
func asked(item *replay.Item) model.Tier {
	if item.Signal == nil || item.Signal.Failed {
		return model.NoTier
	}
	return item.Signal.Tier
}
