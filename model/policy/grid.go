package policy

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// MaxPoints is the size of the largest Grid.
const MaxPoints = 20_000

// An Axis is a key and the values that a sweep gives it.
type Axis struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// A Grid is every combination of the values of its axes.
type Grid []Axis

// ParseGrid reads axes written as KEY=FROM:TO:STEP or KEY=A,B,C. A range holds
// numbers or durations, and includes TO if a step lands on it. A grid of more
// than MaxPoints is refused before any value is made.
func ParseGrid(specs []string) (Grid, error) {
	all, err := parseAxes(specs)
	if err != nil {
		return nil, err
	}
	size := big.NewInt(1)
	for _, s := range all {
		size.Mul(size, s.count)
	}
	if size.Cmp(big.NewInt(MaxPoints)) > 0 {
		return nil, fmt.Errorf("the grid has %v points, and the limit is %d; "+
			"take larger steps, vary fewer keys, or search it", size, MaxPoints)
	}
	return gridOf(all), nil
}

// ParseSpace is ParseGrid for a search, which tries only some of the points. It takes
// up to MaxPoints values of each key, however many combinations they make.
func ParseSpace(specs []string) (Grid, error) {
	all, err := parseAxes(specs)
	if err != nil {
		return nil, err
	}
	for _, s := range all {
		if s.count.Cmp(big.NewInt(MaxPoints)) > 0 {
			return nil, fmt.Errorf("%s has %v values, and the limit is %d; take larger steps", s.key, s.count, MaxPoints)
		}
	}
	return gridOf(all), nil
}

func parseAxes(specs []string) ([]series, error) {
	var all []series
	for _, spec := range specs {
		name, text, ok := strings.Cut(spec, "=")
		if name = strings.TrimSpace(name); !ok || name == "" || strings.TrimSpace(text) == "" {
			return nil, fmt.Errorf("%q: write KEY=FROM:TO:STEP or KEY=A,B,C", spec)
		}
		if slices.ContainsFunc(all, func(s series) bool { return s.key == name }) {
			return nil, fmt.Errorf("%q: %s is varied twice; list its values once", spec, name)
		}
		s, err := parseSeries(text)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", spec, err)
		}
		s.key = name
		all = append(all, s)
	}
	return all, nil
}

func gridOf(all []series) Grid {
	grid := make(Grid, len(all))
	for i, s := range all {
		grid[i].Key = s.key
		for n := range s.count.Int64() {
			grid[i].Values = append(grid[i].Values, s.at(n))
		}
	}
	return grid
}

// Size gives the number of points, or the largest int if there are more than that.
func (g Grid) Size() int {
	size := 1
	for _, axis := range g {
		if n := len(axis.Values); n > 0 && size > math.MaxInt/n {
			return math.MaxInt
		}
		size *= len(axis.Values)
	}
	return size
}

// Point gives the settings of point i. The last axis changes fastest.
func (g Grid) Point(i int) []Setting {
	settings := make([]Setting, len(g))
	for a, axis := range slices.Backward(g) {
		settings[a] = Setting{Key: axis.Key, Value: axis.Values[i%len(axis.Values)]}
		i /= len(axis.Values)
	}
	return settings
}

// A series is an axis's values, counted but not yet made.
type series struct {
	key   string
	count *big.Int
	at    func(n int64) string
}

func parseSeries(text string) (series, error) {
	if parts := strings.Split(text, ":"); len(parts) > 1 && !strings.Contains(text, ",") {
		return parseRange(parts)
	}
	// A comma inside brackets belongs to a list value, such as effort_bands.
	depth := 0
	values := strings.FieldsFunc(text, func(r rune) bool {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
		}
		return r == ',' && depth == 0
	})
	if len(values) == 0 {
		return series{}, fmt.Errorf("no values; write them as A,B,C")
	}
	return series{count: big.NewInt(int64(len(values))), at: func(n int64) string { return strings.TrimSpace(values[n]) }}, nil
}

func parseRange(parts []string) (series, error) {
	if len(parts) != 3 {
		return series{}, fmt.Errorf("a range has three parts, FROM:TO:STEP")
	}
	var ends [3]decimal.Decimal
	format := decimal.Decimal.String
	_, err := parseDuration(parts[2])
	durations := err == nil && strings.TrimSpace(parts[2]) != "0"
	for i, part := range parts {
		part = strings.TrimSpace(part)
		if durations {
			var d time.Duration
			d, err = parseDuration(part)
			ends[i] = decimal.NewFromInt(int64(d))
			format = func(d decimal.Decimal) string { return formatDuration(time.Duration(d.IntPart())) }
		} else if n, notSize := ParseSize(part); notSize == nil {
			ends[i], err = decimal.NewFromInt(n), nil
		} else {
			ends[i], err = model.ParseDecimal(part)
		}
		if err != nil {
			return series{}, err
		}
	}
	from, to, step := ends[0], ends[1], ends[2]
	if !step.IsPositive() || to.LessThan(from) {
		return series{}, fmt.Errorf("a range needs FROM at or below TO, and a STEP above 0")
	}
	steps, _ := to.Sub(from).QuoRem(step, 0)
	return series{
		count: new(big.Int).Add(steps.BigInt(), big.NewInt(1)),
		at:    func(n int64) string { return format(from.Add(step.Mul(decimal.NewFromInt(n)))) },
	}, nil
}
