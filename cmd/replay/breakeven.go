package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/diagnose"
)

func breakevenCommand() *cli.Command {
	const category = "Switch"
	return &cli.Command{
		Name:      "breakeven",
		Usage:     "say when a switch of model repays the cache that it throws away",
		UsageText: "replay breakeven --from MODEL --to MODEL --context TOKENS [flags]",
		Description: `Needs no traces. Counts are in the tokens of the first model. Of the assumptions,
lifetime=long and tokenizers=false apply.

Example:
  replay breakeven --from claude-opus-4-6 --to claude-sonnet-4-6 --context 100k`,
		Flags: slices.Concat(priceFlags(), outputFlags(), []cli.Flag{
			assumeFlag(),
			&cli.StringFlag{Name: "from", Category: category, Usage: "the `MODEL` whose cache is warm"},
			&cli.StringFlag{Name: "to", Category: category, Usage: "the `MODEL` to move to"},
			&cli.StringFlag{Name: "context", Value: "100k", Category: category, Usage: "the `TOKENS` cached so far"},
			&cli.StringFlag{
				Name: "growth-per-call", Value: strconv.Itoa(diagnose.DefaultGrowth), Category: category,
				Usage: "the `TOKENS` that each call adds to the prompt",
			},
			&cli.StringFlag{
				Name: "output-per-call", Value: strconv.Itoa(diagnose.DefaultOutput), Category: category,
				Usage: "the `TOKENS` that each call emits",
			},
			&cli.StringFlag{
				Name: "shared-prefix", Value: "0", Category: category,
				Usage: "the `TOKENS` that other sessions keep warm on the new model",
			},
		}),
		Action: runner(breakevenJob),
	}
}

func breakevenJob(t *task) (*result, error) {
	if t.String("from") == "" || t.String("to") == "" || t.NArg() > 0 {
		return nil, errors.New(`breakeven takes --from MODEL and --to MODEL, and no path; "replay prices" lists the models`)
	}
	opts := t.engine.WithDefaults()
	s := diagnose.Switch{
		Day: opts.PricesAt, LongLifetime: opts.Assumptions.Lifetime == policy.LifetimeLong,
		SameTokenizer: !opts.Assumptions.Tokenizers,
	}

	var errs []error
	spec := func(flag string) *model.Spec {
		spec := opts.Book.Lookup(t.String(flag))
		if spec == nil {
			errs = append(errs, fmt.Errorf("--%s: %w", flag, opts.Book.Unknown(t.String(flag))))
		}
		return spec
	}
	size := func(flag string) int64 {
		n, err := policy.ParseSize(t.String(flag))
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", flag, err))
		}
		return n
	}
	s.From, s.To = spec("from"), spec("to")
	s.Context = size("context")
	s.Growth = size("growth-per-call")
	s.Output = size("output-per-call")
	s.SharedPrefix = size("shared-prefix")
	if len(errs) > 0 {
		return nil, errs[0]
	}
	if s.From == s.To {
		return nil, errors.New("--from and --to are the same model, so there is no switch; name two")
	}
	p, err := diagnose.Breakeven(s)
	if err != nil {
		return nil, err
	}
	return &result{record: p, notes: opts.Input.Notes}, nil
}
