package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/sweep"
)

func savePolicyFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "save-policy", Category: categoryOutput,
		Usage: "write a sweep's recommended policy, if it holds, to `FILE`: " +
			"YAML, or the router's .env, whose other lines are kept",
	}
}

// saveYAMLFlag is --save-policy for a command whose policies are never the router's.
func saveYAMLFlag(usage string) cli.Flag {
	refuseEnv := func(c *cli.Context, name string) error {
		_, isEnv, err := savedOver(name)
		if err == nil && isEnv {
			err = fmt.Errorf("--save-policy %s: the router has no variables for the keys that %s chooses; name a .yaml file",
				name, c.Command.Name)
		}
		return err
	}
	return &cli.StringFlag{Name: "save-policy", Category: categoryOutput, Usage: usage, Action: refuseEnv}
}

// savedOver gives the file that --save-policy would replace, and whether it is, or is to be, a .env file.
func savedOver(name string) (old []byte, isEnv bool, err error) {
	if info, missing := os.Stat(name); missing == nil && info.Mode().IsRegular() {
		old, err = readFile(name, readAll)
	}
	return old, policy.IsEnv(old, name), err
}

// A settable is a policy of any sort.
type settable interface {
	Set(key, value string) error
	Settings() []policy.Setting
}

// savePolicy changes a policy to a job's choice, and writes it as YAML where --save-policy says.
func savePolicy(out *output, p settable, chosen map[string]string) error {
	if err := setEach(p, chosen); err != nil {
		return err
	}
	return out.attach("save-policy", func(w io.Writer) error { return policy.WriteYAML(w, p.Settings()) })
}

func setEach(p settable, settings map[string]string) (err error) {
	for key, value := range settings {
		err = errors.Join(err, p.Set(key, value))
	}
	return err
}

// saveTuned is savePolicy for a sweep, whose choice may be for the router's .env file.
func (t *task) saveTuned(p policy.Policy, chosen map[string]string) error {
	old, isEnv, err := savedOver(t.String("save-policy"))
	if err != nil {
		return err
	}
	if !isEnv {
		return savePolicy(t.out, &p, chosen)
	}
	if err := setEach(&p, chosen); err != nil {
		return err
	}
	text, err := t.envText(&p, old)
	if err != nil {
		return err
	}
	return t.out.attach("save-policy", func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// envText gives what --save-policy writes to a .env file.
func (t *task) envText(p *policy.Policy, old []byte) ([]byte, error) {
	engine, name := t.engine.WithDefaults(), t.String("save-policy")
	text, err := p.Env(old, name, func(listed string) *model.Price {
		if spec := engine.Book.Lookup(listed); spec != nil && !engine.RecordedPrices {
			return spec.PriceOn(engine.PricesAt)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("--save-policy %s: %w", name, err)
	}
	return text, nil
}

// checkSavable refuses, before any trace is read, a sweep that might choose what its .env file cannot say.
func (t *task) checkSavable(opts *sweep.Options) error {
	old, isEnv, err := savedOver(t.String("save-policy"))
	if err != nil || !isEnv {
		return err
	}
	grid, err := opts.Space()
	if err != nil {
		return err
	}
	// Each value is tried in the place of its key's first, since the policy's own may never be replayed.
	first := opts.Policy
	for _, axis := range grid {
		if err := first.Set(axis.Key, axis.Values[0]); err != nil {
			return fmt.Errorf("--save-policy %s: the router has no way to set %s; give it one value", t.String("save-policy"),
				axis.Key)
		}
	}
	for _, axis := range grid {
		for _, value := range axis.Values {
			point := first
			if err := point.Set(axis.Key, value); err != nil {
				return err
			}
			if _, err := t.envText(&point, old); err != nil {
				return err
			}
		}
	}
	return nil
}
