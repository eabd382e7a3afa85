package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/traces"
)

// callFlags say which calls are counted.
func callFlags() []cli.Flag {
	return append(periodFlags(), &cli.StringSliceFlag{
		Name: "where", Category: categoryCalls,
		Usage: "count only the calls with a label or dimension, as `KEY=VALUE`; repeats of one key mean any of them",
	})
}

func keepColumnFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "keep-column", Category: categoryCalls,
		Usage: "keep a table's `COLUMN` as a label, even if it holds free text",
	}
}

// parseLabel reads KEY=VALUE. An empty value stands for the calls that lack the label.
func parseLabel(pair string) (label model.Label, ok bool) {
	key, value, ok := strings.Cut(pair, "=")
	label = model.Label{Name: table.ColumnName(key), Value: strings.TrimSpace(value)}
	return label, ok && label.Name != ""
}

func (t *task) readWhere() (where map[string][]string, err error) {
	for _, pair := range t.StringSlice("where") {
		label, ok := parseLabel(pair)
		if !ok {
			return nil, fmt.Errorf("--where %.50s: write KEY=VALUE, such as developer=ann or model=claude-opus-4-6", pair)
		}
		if where == nil {
			where = map[string][]string{}
		}
		where[label.Name] = append(where[label.Name], label.Value)
	}
	return where, nil
}

// labelFlags are the flags that name a label. All but --cluster also take a dimension.
var labelFlags = []string{"by", "cluster", "where", "against"}

// labelsOf gives the labels that a flag names, whether or not the command lets it repeat.
func labelsOf(c *cli.Context, flag string) (names []string) {
	values := []string{c.String(flag)}
	if _, repeats := c.Value(flag).(cli.StringSlice); repeats {
		values = c.StringSlice(flag)
	}
	for _, value := range values {
		name, _, isPair := strings.Cut(value, "=")
		if flag != "where" && flag != "against" {
			name, isPair = value, true
		}
		if isPair && name != "" {
			names = append(names, table.ColumnName(name))
		}
	}
	return names
}

// keptColumns gives the columns that the user has asked for, by any flag.
func keptColumns(c *cli.Context) []string {
	names := labelsOf(c, "keep-column")
	for _, flag := range labelFlags {
		names = append(names, labelsOf(c, flag)...)
	}
	return names
}

// checkLabels refuses a label that no trace has.
func (t *task) checkLabels(info traces.Info) error {
	for _, flag := range labelFlags {
		valid := info.Labels
		if flag != "cluster" {
			valid = slices.Concat(valid, replay.Dimensions())
		}
		for _, label := range labelsOf(t.commandLine, flag) {
			if !slices.Contains(valid, label) {
				return fmt.Errorf(`--%s: %w. A label is any text column that is not in the trace schema, `+
					`or is given by "replay import --label"`,
					flag, &model.UnknownNameError{What: "label", Name: label, Valid: valid})
			}
		}
	}
	return nil
}

// whyNoCalls adds to replay.ErrNoCalls what would let some count.
func (t *task) whyNoCalls(err error) error {
	where := t.engine.Where
	if len(where) == 0 {
		return fmt.Errorf("%w; widen --since and --until", err)
	}
	for _, key := range slices.Sorted(maps.Keys(where)) {
		known := t.valuesOf(key)
		isKnown := func(value string) bool {
			return value == "" || slices.ContainsFunc(model.StoredForms(value), func(form string) bool {
				return slices.Contains(known, form)
			})
		}
		if len(known) > 0 && !slices.ContainsFunc(where[key], isKnown) {
			return fmt.Errorf("--where: %w", &model.UnknownNameError{What: key, Name: where[key][0], Valid: known})
		}
	}
	return fmt.Errorf(`%w and matches --where; widen that, or --since and --until. `+
		`A value must match in full, and "replay bill --by KEY" lists those of a key`, err)
}

// valuesOf reads the traces again for the values of a label, to help with one that was mistyped.
// It gives none if they are too many, or cannot be read.
func (t *task) valuesOf(label string) []string {
	const most = 10_000
	if t.traces == nil || slices.Contains(replay.Dimensions(), label) {
		return nil
	}
	values := map[string]bool{}
	err := t.traces.Each(t.Context, 1, func(_ int, s *model.Session) error {
		for i := 0; i < len(s.Calls) && len(values) < most; i++ {
			values[s.Calls[i].Labels.Get(label)] = true
		}
		return nil
	})
	if err != nil || len(values) == most {
		return nil
	}
	delete(values, "")
	return slices.Sorted(maps.Keys(values))
}
