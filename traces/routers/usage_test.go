package routers_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/traces/routers"
)

func ExampleReadUsage() {
	file := `{"version": 1, "entries": [{"served": "claude-haiku-4-5", "baseline": "claude-opus-4-8",
		"usage": {"input_tokens": 10, "cache_creation_input_tokens": 500, "output_tokens": 70}}]}`
	u, err := routers.ReadUsage(strings.NewReader(file), "usage.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(u.Entries[0].Served, u.Entries[0].Tokens)
	// Output: claude-haiku-4-5 [10 0 0 500 70]
}

func TestUsageEntries(t *testing.T) {
	const models = `"served": "s", "baseline": "b", "before_user_switch": true, `
	for entry, want := range map[string]string{
		`{` + models + `"usage": {"input_tokens": 1.0, "cache_read_input_tokens": "2", "output_tokens": 3e9, "speed": "fast"}}`: "[{s b true [1 2 0 0 3000000000]}]",
		`{` + models + `"usage": {"cache_creation_input_tokens": 9, "cache_creation": {"ephemeral_5m_input_tokens": 4}}}`:       "[{s b true [0 0 4 5 0]}]",
		`{` + models + `"usage": {"cache_creation": {"ephemeral_5m_input_tokens": 4, "ephemeral_1h_input_tokens": 2}}}`:         "[{s b true [0 0 4 2 0]}]",
		`{` + models + `"routed": false, "usage": {"input_tokens": 1}}`:                                                         "[{s s false [1 0 0 0 0]}]",
		`{"usage": {"input_tokens": 0}}`: "[]",

		`7`:                              "it is not an object",
		`{"served": "s"}`:                `it has no "usage"`,
		`{"served": 5, "usage": {}}`:     `"served" holds the wrong kind of value`,
		`{"usage": {"input_tokens": 1}}`: `which model "served" it`,
		`{` + models + `"usage": {"prompt_tokens": 1}}`:                                                                   "neither",
		`{` + models + `"usage": {"input_tokens": -1}}`:                                                                   `"-1" is not a count`,
		`{` + models + `"usage": {"input_tokens": 0.5}}`:                                                                  `"0.5" is not a count`,
		`{` + models + `"usage": {"input_tokens": null}}`:                                                                 `"null" is not a count`,
		`{` + models + `"usage": {"input_tokens": 1e13}}`:                                                                 `"1e13" is not a count`,
		`{` + models + `"usage": {"cache_creation_input_tokens": 1, "cache_creation": {"ephemeral_1h_input_tokens": 2}}}`: "adds up to 2",
	} {
		u, err := routers.ReadUsage(strings.NewReader("\ufeff"+`{"entries": [`+entry+`], "version": 1}`), "f")
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(u.Entries); (u.Flaw == "") != (want[0] == '[') || got != want && !strings.Contains(u.Flaw, want) {
			t.Errorf("%s gives %s, %q; want %s", entry, got, u.Flaw, want)
		}
	}
}

func TestUsageFiles(t *testing.T) {
	for _, other := range []string{"", "session,time\n", "PAR1\x00", `{"type": "user", "version": "2.1"}` + "\n" + `{"entries": []}`, `{"entries": "3"}`} {
		if _, err := routers.ReadUsage(strings.NewReader(other), "f"); !errors.Is(err, routers.ErrNotUsage) {
			t.Errorf("%q gives %v", other, err)
		}
	}
	for _, c := range []struct{ file, want string }{
		{`{"version": 2, "entries": []}`, `f: a usage file needs "version": 1`},
		{`{"version": 1, "entries": [{"served`, "f: not valid JSON at byte"},
		{`{"version": 1, "entries": [], "incomplete_usage": "yes"}`, `f: "incomplete_usage" holds the wrong kind`},
		{`{"version": 1, "entries": [` + strings.Repeat(" ", 16<<20), "up to 16 MiB"},
	} {
		if _, err := routers.ReadUsage(strings.NewReader(c.file), "f"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s gives %v, want %s", c.file, err, c.want)
		}
	}
	u, err := routers.ReadUsage(strings.NewReader(`{"version": 1, "incomplete_usage": true, "entries": []}`), "f")
	if err != nil || !strings.Contains(u.Flaw, "incomplete") {
		t.Errorf("got %+v, %v", u, err)
	}
}

func FuzzUsage(f *testing.F) {
	seed, err := os.ReadFile("../../testdata/docs/usage.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(seed))
	f.Add(`{"version":1,"entries":[{"served":"s","routed":false,"usage":{"cache_creation_input_tokens":9,"cache_creation":{"ephemeral_5m_input_tokens":4}}}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		u, err := routers.ReadUsage(strings.NewReader(file), "f")
		for i := 0; err == nil && i < len(u.Entries); i++ {
			if e := u.Entries[i]; e.Served == "" || slices.Min(e.Tokens[:]) < 0 || slices.Max(e.Tokens[:]) > 1e12 {
				t.Errorf("got %+v", e)
			}
		}
	})
}
