package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/bill"
)

const againstPrevious = "previous"

func billCommand() *cli.Command {
	return &cli.Command{
		Name:      "bill",
		Usage:     "say who spent what, why that changed, and whether a change saved",
		UsageText: "replay bill [flags] [PATH...]",
		Description: `Adds up what the calls cost, at each day's own prices. With no PATH it reads the agents'
usual folders. --against splits the difference from another period or group into five
factors, and says whether a typical turn became cheaper.

Example:
  replay bill --since 2026-11 --by developer --by model team/
  replay bill --since 30d --against previous team/
  replay bill --where trial=on --against trial=off team/
  replay bill --since 2026-12 --budget 5000 team/

Exit status, with --budget: 1 the cost is higher; 3 it is not, but some calls have no price.`,
		Flags: slices.Concat(without(priceFlags(), "prices-at"), callFlags(), outputFlags(), []cli.Flag{
			assumeFlag(), keepColumnFlag(),
			&cli.StringSliceFlag{
				Name: "by", Category: categoryReport,
				Usage: "give a row to each value of up to three of a `LABEL` such as developer, or " +
					strings.Join(replay.Dimensions(), ", ") + " (default: month)",
			},
			&cli.StringFlag{
				Name: "against", Category: categoryReport,
				Usage: "compare with `OTHER` calls: previous, for the period before, or KEY=VALUE in place of a --where",
			},
			&cli.StringFlag{Name: "budget", Category: categoryReport, Usage: "exit 1 if the cost is above this many `USD`"},
		},
			refuseFlags(`is not for a bill, which is of the calls as they were served and priced; give it to "replay PATH"`,
				append(policyFlags(), &cli.StringFlag{Name: "prices-at"})...),
		),
		Action: runner(billJob),
	}
}

func billJob(t *task) (*result, error) {
	opts, err := t.billOptions()
	if err != nil {
		return nil, err
	}
	set, err := t.open(pathsOrUsualFolders, t.firstScreenOptions(), &opts.Options)
	if err != nil {
		return nil, err
	}
	b, err := bill.Run(t.Context, set, opts)
	if err != nil {
		return nil, err
	}
	r := &result{record: b, notes: b.Notes}
	if b.Budget != nil {
		why := fmt.Sprintf("the cost, with its estimate, is $%.2f", b.Total.Likely().Float())
		if b.Budget.Outcome == report.Lacking {
			why += ", but some calls have no price or no token count"
		}
		r.status = statusOf(b.Budget.Outcome)
		r.reasons = []string{fmt.Sprintf("--budget %s: %s: %s", b.Budget.USD, b.Budget.Outcome, why)}
	}
	return r, nil
}

func (t *task) billOptions() (bill.Options, error) {
	_, sinceMonth := parseMonth(t.String("since"))
	opts := bill.Options{Options: t.engine, Keys: labelsOf(t.commandLine, "by"), SinceMonth: sinceMonth}
	if t.IsSet("budget") {
		limit, err := model.ParseUSD(strings.TrimPrefix(t.String("budget"), "$"))
		if err != nil || limit.Sign() < 0 {
			return opts, fmt.Errorf("--budget %.50s: write dollars as a plain number, such as 5000 or 249.50",
				t.String("budget"))
		}
		opts.Budget = &limit
	}
	switch against := t.String("against"); {
	case !t.IsSet("against"):
	case against == againstPrevious && t.String("since") == "":
		return opts, bill.ErrNoPeriod
	case against == againstPrevious:
		opts.AgainstPrevious = true
	default:
		group, ok := parseLabel(against)
		if !ok {
			return opts, fmt.Errorf("--against %.50s: write %s, or a group as KEY=VALUE", against, againstPrevious)
		}
		opts.Against = &group
	}
	return opts, opts.Check()
}
