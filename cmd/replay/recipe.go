package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
)

const (
	categoryPolicy = "Policy"
	categoryCost   = "Prices and assumptions"
	categoryCalls  = "Calls"
)

func policyFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "policy", Category: categoryPolicy, Usage: "replay the policy `NAME|FILE` (default " + policy.Default + "); the report is about the first, and compares it with any others"},
		&cli.StringSliceFlag{Name: "set", Category: categoryPolicy, Usage: "change a key of the first policy, as `KEY=VALUE`; \"replay policies v1.1\" lists the keys"},
	}
}

func priceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "prices", Category: categoryCost, Usage: "lay a price `FILE` over the built-in book: CSV, LiteLLM, genai-prices or a router's (see docs/prices.md)"},
		&cli.StringFlag{Name: "prices-at", Category: categoryCost, Usage: "pay the prices of this `DATE`, or each call's own with \"recorded\" (default: the book's date)"},
	}
}

func assumeFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "assume", Category: categoryCost, Usage: "change an assumption, as `KEY=VALUE`; \"replay policies assumptions\" lists them"}
}

// replayFlags are those of every command that replays traces.
func replayFlags() []cli.Flag {
	return slices.Concat(policyFlags(), priceFlags(), periodFlags(), []cli.Flag{
		assumeFlag(), keepColumnFlag(),
		&cli.StringFlag{Name: "signals", Value: "auto", Category: categoryCalls, Usage: "the `MODE` for turns with no answer from Jev: auto estimates one, and recorded does not"},
	})
}

// A recipe is what the flags say of a replay, with the files that they name read in. A
// shard carries its recipe, so that a merge needs neither flags nor files.
type recipe struct {
	Policies, Prices  []namedText
	Set, Assume, Vary []string

	PricesAt, Signals, Since, Until, Zone, By, Cluster string

	Seed      uint64
	Hindsight bool

	// Calibration is the text of the file that --calibration names, if it is set.
	Calibration []byte
}

// A namedText is a file, or with no text the name of something built in.
type namedText struct {
	Name string
	Text []byte
}

// readRecipe reads whichever of these flags the command has.
func readRecipe(c *cli.Context) (*recipe, error) {
	r := &recipe{
		Set: c.StringSlice("set"), Assume: c.StringSlice("assume"), Vary: c.StringSlice("vary"),
		PricesAt: c.String("prices-at"), Signals: c.String("signals"), Since: c.String("since"), Until: c.String("until"), Zone: c.String("tz"),
		By: c.String("by"), Cluster: c.String("cluster"), Seed: c.Uint64("seed"), Hindsight: c.Bool("hindsight"),
	}
	var err error
	if r.Prices, err = readPriceFiles(c); err != nil {
		return nil, err
	}
	if r.Calibration, err = readCalibration(c); err != nil {
		return nil, err
	}
	for _, name := range c.StringSlice("policy") {
		p := namedText{Name: name}
		if isPolicyFile(name, policy.Names()) {
			if p.Text, err = readFile(name, readAll); err != nil {
				return nil, fmt.Errorf("--policy: %w", err)
			}
		}
		r.Policies = append(r.Policies, p)
	}
	return r, nil
}

// isPolicyFile tells a path from the name, right or wrong, of a built-in policy.
func isPolicyFile(name string, builtins []string) bool {
	_, err := os.Stat(name)
	return !slices.Contains(builtins, name) && (err == nil || strings.ContainsAny(name, `/\`) || slices.Contains([]string{".yaml", ".yml"}, extension(name)))
}

func readPriceFiles(c *cli.Context) (files []namedText, err error) {
	for _, name := range c.StringSlice("prices") {
		text, err := readFile(name, readAll)
		if err != nil {
			return nil, fmt.Errorf("--prices: %w", err)
		}
		files = append(files, namedText{name, text})
	}
	return files, nil
}

// layPrices lays price files over the built-in book, in order.
func layPrices(files []namedText) (*pricebook.Book, report.Notes, error) {
	book := pricebook.Builtin()
	var notes report.Notes
	for _, file := range files {
		next, warnings, err := book.Overlay(bytes.NewReader(file.Text), file.Name)
		if err != nil {
			return nil, nil, err
		}
		for _, warning := range warnings {
			notes.Warn("price-file", "%s", warning)
		}
		book = next
	}
	return book, notes, nil
}

// policies resolves the policies; there is always at least one.
func (r *recipe) policies() ([]policy.Policy, error) {
	named := r.Policies
	if len(named) == 0 {
		named = []namedText{{Name: policy.Default}}
	}
	policies := make([]policy.Policy, len(named))
	for i, p := range named {
		var err error
		if p.Text == nil {
			policies[i], err = policy.Builtin(p.Name)
		} else {
			policies[i], err = policy.Read(bytes.NewReader(p.Text), p.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := setAll("--set", r.Set, policies[0].Set); err != nil {
		return nil, err
	}
	return policies, r.checkPolicies(policies)
}

// checkPolicies refuses settings that cannot work, so that no command reads traces in vain.
func (r *recipe) checkPolicies(policies []policy.Policy) error {
	engine, err := r.options()
	for i := 0; err == nil && i < len(policies); i++ {
		err = engine.Check(&policies[i])
	}
	return err
}

// onePolicy is policies, for a command that has no use for a second.
func (r *recipe) onePolicy() (policy.Policy, error) {
	if len(r.Policies) > 1 {
		return policy.Policy{}, errors.New("this command takes one --policy; run it once for each")
	}
	policies, err := r.policies()
	if err != nil {
		return policy.Policy{}, err
	}
	return policies[0], nil
}

// setAll applies a flag's KEY=VALUE pairs.
func setAll(flag string, pairs []string, set func(key, value string) error) error {
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("%s %s: write KEY=VALUE", flag, pair)
		}
		if err := set(strings.TrimSpace(key), value); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
	}
	return nil
}

// options resolves all that the engine takes but the policies.
func (r *recipe) options() (opts replay.Options, err error) {
	opts.Assumptions, opts.By = new(policy.DefaultAssumptions()), table.ColumnName(r.By)
	if err := setAll("--assume", r.Assume, opts.Assumptions.Set); err != nil {
		return opts, err
	}
	if opts.Book, opts.Input.Notes, err = layPrices(r.Prices); err != nil {
		return opts, err
	}
	if opts.RecordedPrices = r.PricesAt == "recorded"; r.PricesAt != "" && !opts.RecordedPrices {
		if err := opts.PricesAt.UnmarshalText([]byte(r.PricesAt)); err != nil || opts.PricesAt <= 0 {
			return opts, fmt.Errorf("--prices-at %s: write a date such as %s, or \"recorded\"", r.PricesAt, opts.Book.AsOf())
		}
	}
	if opts.RecordedSignals = r.Signals == "recorded"; !opts.RecordedSignals && r.Signals != "auto" && r.Signals != "" {
		return opts, fmt.Errorf("--signals: %w", &model.UnknownNameError{What: "value", Name: r.Signals, Valid: []string{"auto", "recorded"}})
	}
	err = r.readPeriod(&opts)
	return opts, err
}
