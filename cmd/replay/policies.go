package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
)

const assumptionsName = "assumptions"

func policiesCommand() *cli.Command {
	return &cli.Command{
		Name:      "policies",
		Usage:     "list the built-in policies, or print one ready to copy and edit",
		UsageText: "replay policies [NAME|FILE|assumptions]",
		Description: `Prints every key with its value and meaning, and those that are off as comments. A file
is printed with what it extends filled in, and "assumptions" gives the keys of --assume.

Example:
  replay policies v1.1 > mine.yaml`,
		Action: policiesAction,
	}
}

func policiesAction(c *cli.Context) error {
	switch c.NArg() {
	case 0:
		return listPolicies(c)
	case 1:
		settings, err := settingsOf(c.Args().First())
		if err != nil {
			return err
		}
		if err := policy.WriteYAML(c.App.Writer, settings); err != nil {
			return err
		}
		_, err = io.WriteString(c.App.Writer, keysThatAreOff(settings))
		return err
	}
	return errors.New("policies prints one policy at a time")
}

// keysThatAreOff gives, as YAML comments, the optional keys that a gate's policy does not set.
// Other sorts of settings have no such keys.
func keysThatAreOff(settings []policy.Setting) string {
	set := policy.Map(settings)
	if _, isGate := set["start_tier"]; !isGate {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n# These keys are optional, and change nothing as they stand. A word in capitals is yours to choose.\n")
	for _, s := range policy.OptionalKeys() {
		if _, on := set[s.Key]; !on {
			fmt.Fprintf(&text, "\n# %s\n# %s: %s\n", s.Help, s.Key, s.Value)
		}
	}
	return text.String()
}

func listPolicies(c *cli.Context) error {
	w := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
	for _, name := range policy.Names() {
		fmt.Fprintf(w, "%s\t%s\n", name, policy.Summary(name))
	}
	fmt.Fprintln(w, "\nFor \"replay decisions\":")
	for _, name := range policy.DecisionNames() {
		fmt.Fprintf(w, "%s\t%s\n", name, policy.Summary(name))
	}
	fmt.Fprintf(w, "\nThe default is %s. \"replay policies NAME\" prints one, ready to copy and edit.\n", policy.Default)
	return w.Flush()
}

func settingsOf(name string) ([]policy.Setting, error) {
	names := slices.Concat(policy.Names(), policy.DecisionNames())
	switch {
	case name == assumptionsName:
		return new(policy.DefaultAssumptions()).Settings(), nil
	case isPolicyFile(name, names):
		return readFile(name, policy.ReadSettings)
	case slices.Contains(policy.DecisionNames(), name):
		p, err := policy.BuiltinDecision(name)
		return p.Settings(), err
	case slices.Contains(names, name):
		p, err := policy.Builtin(name)
		return p.Settings(), err
	}
	return nil, &model.UnknownNameError{What: "policy", Name: name, Valid: append(names, assumptionsName)}
}
