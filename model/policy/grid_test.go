package policy_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model/policy"
)

func TestAnAxisListsItsValues(t *testing.T) {
	for spec, want := range map[string][]string{
		"k=0.1:0.3:0.1":             {"0.1", "0.2", "0.3"}, // floats would stop short of 0.3
		"k=0:1:0.4":                 {"0", "0.4", "0.8"},
		"k=5:5:1":                   {"5"},
		"k=10k:30k:10k":             {"10000", "20000", "30000"},
		"k=0:1h:30m":                {"0s", "30m", "1h"},
		" k = 1 : 2 : 1 ":           {"1", "2"},
		"k=always, context":         {"always", "context"},
		"k=turn":                    {"turn"},
		"k=haiku-v1:0,sonnet-v1:0":  {"haiku-v1:0", "sonnet-v1:0"},
		"k=[0,0.5,0.5,1],[0,0,1,1]": {"[0,0.5,0.5,1]", "[0,0,1,1]"},
	} {
		grid, err := policy.ParseGrid([]string{spec})
		if err != nil || grid[0].Key != "k" || !slices.Equal(grid[0].Values, want) {
			t.Errorf("%s: got %q, %v; want %q", spec, grid, err, want)
		}
	}
}

func TestABadGridIsRefused(t *testing.T) {
	for specs, want := range map[string]string{
		"k":                      "write KEY=FROM:TO:STEP or KEY=A,B,C",
		"=1":                     "write KEY=",
		"k=":                     "write KEY=",
		"k=,":                    "no values",
		"k=1:5":                  "three parts",
		"k=5:1:1":                "FROM at or below TO",
		"k=1:5:0":                "a STEP above 0",
		"k=1:5:-1":               "a STEP above 0",
		"k=a:b:c":                `"a" is not a number`,
		"k=1:5:1m":               `"1" is not a duration`,
		"k=1,2 k=3":              "k is varied twice",
		"k=0:20000:1":            "the grid has 20001 points, and the limit is 20000",
		"a=1:200:1 b=1:101:1":    "the grid has 20200 points",
		"a=0:1:1e-20 b=0:1:0.5 ": "the grid has 300000000000000000003 points",
	} {
		_, err := policy.ParseGrid(strings.Fields(specs))
		wantRefusal(t, specs, err, want)
	}
	if grid, err := policy.ParseGrid([]string{"a=1:200:1", "b=1:100:1"}); err != nil || grid.Size() != policy.MaxPoints {
		t.Errorf("a grid at the limit: %v", err)
	}
}

func FuzzGrid(f *testing.F) {
	f.Add("a=0:1:0.25", "b=x,[1,2]")
	f.Add("a=1m:2h:10m", "b=1k:2M:500k")
	f.Fuzz(func(t *testing.T, first, second string) {
		grid, err := policy.ParseGrid([]string{first, second})
		if err != nil {
			return
		}
		if size := grid.Size(); size < 1 || size > policy.MaxPoints || len(grid.Point(size-1)) != 2 {
			t.Errorf("a grid of %d points", size)
		}
	})
}

func ExampleParseGrid() {
	grid, _ := policy.ParseGrid([]string{"upgrade_threshold=0.6:0.8:0.2", "effort=off,turn"})
	for i := range grid.Size() {
		fmt.Println(policy.Map(grid.Point(i)))
	}
	// Output:
	// map[effort:off upgrade_threshold:0.6]
	// map[effort:turn upgrade_threshold:0.6]
	// map[effort:off upgrade_threshold:0.8]
	// map[effort:turn upgrade_threshold:0.8]
}

func ExampleRead() {
	p, _ := policy.Read(strings.NewReader("extends: v1.1\nremaining_turns: 8\n"), "patient.yaml")
	fmt.Println(p.Name, p.RemainingTurns, p.IdleReset)
	fmt.Println(p.Set("cooldown", "2"))
	// Output:
	// patient 8 30m0s
	// unknown policy key "cooldown"; did you mean "cooldown_turns"?
}

func TestSpaceIsBoundedByKeyAlone(t *testing.T) {
	var specs []string
	for _, key := range []string{"a", "b", "c", "d", "e"} {
		specs = append(specs, key+"=1:20000:1")
	}
	if space, err := policy.ParseSpace(specs); err != nil || space.Size() != math.MaxInt {
		t.Errorf("a space of 20,000^5 points has the size %d, with the error %v", space.Size(), err)
	}
	if _, err := policy.ParseSpace([]string{"a=0:20000:1"}); err == nil || !strings.Contains(err.Error(), "a has 20001 values") {
		t.Errorf("got %v", err)
	}
}
