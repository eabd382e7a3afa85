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
		&cli.StringSliceFlag{
			Name: "policy", Category: categoryPolicy,
			Usage: "replay the policy `NAME|FILE`, which may be the router's .env file (default " + policy.Default +
				"); the report is about the first, and compares it with any others",
		},
		&cli.StringSliceFlag{
			Name: "set", Category: categoryPolicy,
			Usage: "change a key of the first policy, as `KEY=VALUE`; \"replay policies v1.1\" lists the keys",
		},
	}
}

func priceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "prices", Category: categoryCost,
			Usage: "lay a price `FILE` over the built-in book: CSV, LiteLLM, genai-prices or a router's (see docs/prices.md)",
		},
		&cli.StringFlag{
			Name: "prices-at", Category: categoryCost,
			Usage: "pay the prices of this `DATE`, or each call's own with \"recorded\" (default: the book's date)",
		},
	}
}

func assumeFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "assume", Category: categoryCost,
		Usage: "change an assumption, as `KEY=VALUE`; \"replay policies assumptions\" lists them",
	}
}

// replayFlags are those of every command that replays traces.
func replayFlags() []cli.Flag {
	return slices.Concat(policyFlags(), priceFlags(), callFlags(), []cli.Flag{
		assumeFlag(), keepColumnFlag(),
		&cli.StringFlag{
			Name: "signals", Value: "auto", Category: categoryCalls,
			Usage: "the `MODE` for turns with no answer from Jev: auto estimates one, and recorded does not",
		},
	})
}

// isPolicyFile tells a path from the name, right or wrong, of a built-in policy.
func isPolicyFile(name string, builtins []string) bool {
	_, err := os.Stat(name)
	return !slices.Contains(builtins, name) && (err == nil || strings.ContainsAny(name, `/\`) ||
		policy.NamesEnv(name) || slices.Contains([]string{".yaml", ".yml"}, extension(name)))
}

// readPrices lays the files of --prices over the built-in book, in order.
func (t *task) readPrices() (*pricebook.Book, report.Notes, error) {
	book := pricebook.Builtin()
	var notes report.Notes
	for _, name := range t.StringSlice("prices") {
		text, err := t.file(name)
		if err != nil {
			return nil, nil, fmt.Errorf("--prices: %w", err)
		}
		if policy.IsEnv(text, name) {
			return nil, nil, fmt.Errorf("--prices %s: it is a .env file; give it to --policy, "+
				"which reads JEV_CODEX_PRICES for the gate", name)
		}
		next, warnings, err := book.Overlay(bytes.NewReader(text), name)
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

// policies reads policyFlags, and refuses settings that cannot work. There is always at least one.
func (t *task) policies() (policies []policy.Policy, err error) {
	names := t.StringSlice("policy")
	if len(names) == 0 {
		names = []string{policy.Default}
	}
	for _, name := range names {
		p, err := t.policyNamed(name)
		if err != nil {
			return nil, err
		}
		policies = append(policies, p)
	}
	err = setAll("--set", t.StringSlice("set"), policies[0].Set)
	for i := 0; err == nil && i < len(policies); i++ {
		err = t.engine.Check(&policies[i])
	}
	return policies, err
}

func (t *task) policyNamed(name string) (policy.Policy, error) {
	if _, carried := t.files[name]; !carried && !isPolicyFile(name, policy.Names()) {
		return policy.Builtin(name)
	}
	text, err := t.file(name)
	if err != nil {
		return policy.Policy{}, fmt.Errorf("--policy: %w", err)
	}
	// What stays in t.files travels in a shard's part, and a .env file holds the user's keys.
	if t.files[name], err = policy.WithoutSecrets(text, name); err != nil {
		return policy.Policy{}, err
	}
	return policy.Read(bytes.NewReader(t.files[name]), name)
}

// onePolicy is policies, for a command that has no use for a second.
func (t *task) onePolicy() (policy.Policy, error) {
	if len(t.StringSlice("policy")) > 1 {
		return policy.Policy{}, errors.New("this command takes one --policy; run it once for each")
	}
	policies, err := t.policies()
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

// readEngine reads whichever of the shared flags the command has, but for the policies.
func (t *task) readEngine() (err error) {
	t.engine = replay.Options{Assumptions: new(policy.DefaultAssumptions()), By: table.ColumnName(t.String("by"))}
	opts := &t.engine
	if err := setAll("--assume", t.StringSlice("assume"), opts.Assumptions.Set); err != nil {
		return err
	}
	if opts.Book, opts.Input.Notes, err = t.readPrices(); err != nil {
		return err
	}
	day := t.String("prices-at")
	if opts.RecordedPrices = day == "recorded"; day != "" && !opts.RecordedPrices {
		if err := opts.PricesAt.UnmarshalText([]byte(day)); err != nil || opts.PricesAt <= 0 {
			return fmt.Errorf("--prices-at %s: write a date such as %s, or \"recorded\"", day, opts.Book.AsOf())
		}
	}
	signals := t.String("signals")
	if opts.RecordedSignals = signals == "recorded"; !opts.RecordedSignals && signals != "auto" && signals != "" {
		return fmt.Errorf("--signals: %w",
			&model.UnknownNameError{What: "value", Name: signals, Valid: []string{"auto", "recorded"}})
	}
	if opts.Where, err = t.readWhere(); err != nil {
		return err
	}
	return t.readPeriod(opts)
}
