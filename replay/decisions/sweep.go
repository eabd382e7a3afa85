package decisions

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
)

// fewCases is the number below which one case moves an accuracy by more than two points.
const fewCases = 50

func sweep(
	ctx context.Context, arm Arm, start *report.DecisionRun, opts *Options, notes *report.Notes,
) (*report.ThresholdSweep, error) {
	s := &report.ThresholdSweep{Axes: opts.Grid, MaxWrongPct: opts.MaxWrongPct, Against: report.AgainstAbstentions}
	dev, test := start.BySplit[decision.Dev].Cases, start.BySplit[decision.Test].Cases
	switch {
	case opts.ChooseOnTest && test == 0:
		return nil, fmt.Errorf("%s has no test cases to choose on", arm.Name)
	case opts.ChooseOnTest:
		s.FrontierOn, s.ChosenOn = decision.Test, decision.Test
	case dev > 0:
		s.FrontierOn, s.ChosenOn = decision.Dev, decision.Dev
	default:
		s.FrontierOn = decision.Test
	}
	var err error
	if s.Points, err = replayPoints(ctx, arm, start.Prices, opts); err != nil {
		return nil, fmt.Errorf("sweep of %s: %w", arm.Name, err)
	}
	if arm.Recording.Router == decision.Cascade {
		s.Against = report.AgainstUSD
		if slices.ContainsFunc(s.Points, func(p report.ThresholdPoint) bool { return p.On(s.FrontierOn).USD == nil }) {
			s.Against = report.AgainstEscalated
			notes.Add("frontier-unpriced", "Some costs are UNKNOWN, so the frontier sets accuracy against the cases escalated.")
		}
	}
	for i, on := range evidence.Frontier(len(s.Points), func(i int) (x, y float64) {
		b := s.Points[i].On(s.FrontierOn)
		return s.Burden(b), -float64(b.Correct)
	}) {
		s.Points[i].Frontier = on
	}
	switch s.Chosen = s.Choose(start.Policy.Keys); {
	case s.ChosenOn == "":
		notes.Add("no-choice", "No point was chosen, since no case is in the dev split. "+
			"Mark some cases dev, or pass --choose-on test and give up the held-out check.")
	case s.Chosen == nil:
		notes.Add("no-choice", "No point was chosen, since none keeps wrong routes within %v%% of the %s cases.",
			*s.MaxWrongPct, string(s.ChosenOn))
	case test == 0:
		notes.Add("no-test", "No case is in the test split, so the choice is unchecked.")
	case s.ChosenOn == decision.Dev && dev < fewCases:
		notes.Add("few-dev-cases", "The choice rests on %d dev cases, where one case is %.1f points of accuracy.",
			dev, 100/float64(dev))
	}
	return s, nil
}

// replayPoints fails with the error of the first point that has one, on any number of cores.
func replayPoints(ctx context.Context, arm Arm, prices decision.Tariff, opts *Options) ([]report.ThresholdPoint, error) {
	points, errs := make([]report.ThresholdPoint, opts.Grid.Size()), make([]error, opts.Grid.Size())
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(points) && running.Err() == nil; i++ {
		group.Go(func() error {
			points[i], errs[i] = report.NewThresholdPoint(arm.Recording, arm.Policy, prices, opts.Grid.Point(i))
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return nil, errs[slices.IndexFunc(errs, func(err error) bool { return err != nil })]
	}
	return points, ctx.Err()
}
