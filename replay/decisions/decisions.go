// Package decisions replays a decision router's recorded answers under other thresholds.
//
// Unlike the other jobs it can speak of quality, since every case has a label. That makes
// the test cases worth protecting: a sweep chooses on dev cases, and a report says so
// whenever its test cases had a part in the policy.
package decisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

// An Arm is a recording, and the policy to replay it under.
type Arm struct {
	Name      string
	Recording *decision.Recording
	Policy    policy.Decision
}

// Options are the settings of Run. The zero value pays today's list prices, and sweeps nothing.
type Options struct {
	Book *pricebook.Book
	// PricesAt is the day whose prices are paid; zero is the book's date. RecordedPrices
	// takes the day on which each recording started instead.
	PricesAt       model.Date
	RecordedPrices bool

	// Grid holds the keys to sweep, which takes a single arm.
	Grid policy.Grid
	// ChooseOnTest has the sweep choose on the test cases, and stamps the report for it.
	ChooseOnTest bool
	// MaxWrongPct bounds the wrong routes of the chosen point.
	MaxWrongPct *float64

	// Files and Notes describe the input, and pass into the report.
	Files []report.File
	Notes report.Notes
}

// Run replays each arm, and compares the others with the first. All must be recordings of
// one dataset.
func Run(ctx context.Context, arms []Arm, opts Options) (*report.Decisions, error) {
	switch {
	case len(arms) == 0:
		return nil, errors.New("there is no recording to replay")
	case len(arms) > 1 && len(opts.Grid) > 0:
		return nil, errors.New("a sweep takes one recording and one policy; run it once for each")
	}
	if opts.Book == nil {
		opts.Book = pricebook.Builtin()
	}
	d := &report.Decisions{Files: opts.Files, Others: make([]report.DecisionRun, len(arms)-1)}
	for _, c := range arms[0].Recording.Cases {
		d.Dataset = append(d.Dataset, c.Item)
	}
	d.DatasetSHA256 = report.Digest(d.Dataset)
	notes := slices.Clone(opts.Notes)
	for i, run := range d.Runs() {
		var err error
		if *run, err = replayArm(arms[i], arms[0], &opts, &notes); err != nil {
			return nil, fmt.Errorf("%s: %w", arms[i].Name, err)
		}
	}
	if len(opts.Grid) > 0 {
		var err error
		if d.Sweep, err = sweep(ctx, arms[0], &d.DecisionRun, &opts, &notes); err != nil {
			return nil, err
		}
	}
	d.Conclude()
	d.Notes = append(caveats(d), notes...)
	return d, ctx.Err()
}

func replayArm(arm, first Arm, opts *Options, notes *report.Notes) (run report.DecisionRun, err error) {
	if faults := arm.Recording.Faults(); len(faults) > 0 {
		return run, faults[0]
	}
	rec, err := align(arm.Recording, first.Recording)
	if err != nil {
		return run, fmt.Errorf("it cannot be compared with %s: %w; compare recordings of one dataset", first.Name, err)
	}
	day := cmp.Or(opts.PricesAt, opts.Book.AsOf())
	if opts.RecordedPrices {
		if day = rec.Started.Date(); day == 0 {
			return run, errors.New("it does not say when it started, so its prices are not known; give a date for them")
		}
	}
	run, err = report.NewDecisionRun(rec, arm.Policy, tariff(rec, opts.Book, day, notes))
	run.Name, run.PricesAt = arm.Name, day.String()
	return run, err
}

// align gives a recording with its cases in the order of another's, if both hold the same items.
func align(rec, to *decision.Recording) (*decision.Recording, error) {
	if rec.Router != to.Router {
		return nil, fmt.Errorf("one is of the %s router, and one of the %s router", rec.Router, to.Router)
	}
	byID := make(map[string]decision.Case, len(rec.Cases))
	for _, c := range rec.Cases {
		byID[c.ID] = c
	}
	aligned := &decision.Recording{Format: rec.Format, Setup: rec.Setup}
	for _, want := range to.Cases {
		c, ok := byID[want.ID]
		if !ok {
			return nil, fmt.Errorf("it lacks the case %s", want.ID)
		}
		if c.Request != want.Request || !slices.Equal(c.Options, want.Options) || !slices.Equal(c.Labels, want.Labels) ||
			c.Category != want.Category || c.Split != want.Split || c.Gate != want.Gate {
			return nil, fmt.Errorf("case %s has another request, label, category, split or gate", c.ID)
		}
		aligned.Cases = append(aligned.Cases, c)
		delete(byID, c.ID)
	}
	for _, c := range rec.Cases {
		if _, spare := byID[c.ID]; spare {
			return nil, fmt.Errorf("only this one has the case %s", c.ID)
		}
	}
	return aligned, nil
}

// tariff looks up the rates of the models whose calls have tokens and no cost of their own.
func tariff(rec *decision.Recording, book *pricebook.Book, day model.Date, notes *report.Notes) decision.Tariff {
	t, seen := decision.Tariff{}, map[string]bool{}
	for _, c := range rec.Cases {
		for _, call := range c.Calls {
			name := call.Served()
			if call.USD != nil {
				notes.Add("recorded-cost", "Calls that were recorded with a cost keep it, whatever the price book says.")
			}
			if call.USD != nil || call.Usage == (decision.Usage{}) || seen[name] {
				continue
			}
			seen[name] = true
			var price *model.Price
			if spec := book.Lookup(name); spec != nil {
				price = spec.PriceOn(day)
			}
			switch rate := rateOf(price); {
			case rate != nil && (len(price.Bands()) > 2 || price.Hourly()):
				notes.Warn("unpriced", "The price of %q depends on the hour or on more than two size bands, "+
					"which a recording cannot follow, so the cost of its calls is UNKNOWN. "+
					"Record each call's cost, or give --prices a file with:\n%s",
					name, pricebook.MissingLine(name))
			case rate != nil:
				t[name] = *rate
			default:
				notes.Warn("unpriced", "%q has no price on %s, so the cost of its calls is UNKNOWN. "+
					"Give --prices a file with:\n%s",
					name, day.String(), pricebook.MissingLine(name))
			}
		}
	}
	return t
}

func rateOf(price *model.Price) *decision.Rate {
	if price == nil {
		return nil
	}
	rate := perToken(price.Rates)
	if rate != nil {
		rate.LongAbove, rate.Long = price.LongAbove, perToken(price.LongRates)
	}
	return rate
}

func perToken(rates model.Rates) *decision.Rate {
	card := rates.Card()
	if !card.Has(model.Uncached) || !card.Has(model.Output) {
		return nil
	}
	return &decision.Rate{Input: card.Price(model.Uncached, 1), Output: card.Price(model.Output, 1)}
}
