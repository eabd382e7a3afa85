package pricebook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/pricebook"
)

func TestAListedModelKeepsItsFacts(t *testing.T) {
	builtin := pricebook.Builtin()
	book, warnings := overlay(t, builtin, "Model;Input;Output\nsystem.ai.claude-opus-4-6;4,5;0\n")
	spec := book.Lookup("claude-opus-4-6")
	if len(spec.Prices) != 1 || ratesOf(book, spec.Name) != "4.5 - - - 0" || spec.Prices[0].Source != "file" || len(warnings) > 0 {
		t.Errorf("got %+v, %q", spec.Prices, warnings)
	}
	if was := builtin.Lookup("claude-opus-4-6"); facts(spec) != facts(was) || spec.Name != was.Name || len(was.Prices) != 3 {
		t.Errorf("got %s, from %s", facts(spec), facts(was))
	}
}

func TestFactsAndTheirDefaults(t *testing.T) {
	for _, c := range []struct{ row, facts, warning string }{
		{"m,,,,,", " 5/1 window 0, tokenizer 1, -, in band false, map[]", "not in the built-in book: m."},
		{"m,Anthropic,,,,", "anthropic 5/1 window 0, tokenizer 1.56, -, in band false, map[batch:0.5]", "not in the built-in book"},
		{`m,acme,128000,"high, low",1.25,yes`, "acme 5/1 window 128000, tokenizer 1.25, low-high, in band true, map[]", ""},
		{"claude-opus-4-6,,200000,none,,", "anthropic 5/1 window 200000, tokenizer 1.2, -, in band false, map[batch:0.5]", ""},
		{"claude-haiku-4-5,bedrock,,,,", "anthropic 5/1 window 200000, tokenizer 1.2, -, in band false, map[batch:0.5]", "the known one is kept"},
	} {
		book, warnings := overlay(t, pricebook.Builtin(), "model,provider,window,efforts,tokenizer,in_band_effort,input,output\n"+c.row+",1,2\n")
		name, _, _ := strings.Cut(c.row, ",")
		if got := facts(book.Lookup(name)); got != c.facts {
			t.Errorf("%s:\n got %s\nwant %s", c.row, got, c.facts)
		}
		if got := strings.Join(warnings, "\n"); !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
			t.Errorf("%s warns %q", c.row, got)
		}
	}
}

func TestImporters(t *testing.T) {
	for _, c := range []struct {
		file, warning string
		rates         map[string]string
	}{
		{"litellm.json", `passed over 2 of 10 rows that hold no usable price; the first is "acme-negative"`, map[string]string{
			"claude-opus-4-6":                 "4.5 0.45 5.625 9 22.5",
			"vertex_ai/claude-opus-4-6":       "4.5 0.45 5.625 9 22.5",
			"us.anthropic.claude-opus-4-6-v1": "4.95 - - - 24.75",
			"claude-haiku-4-5":                "1 0.1 1.25 2 5",
			"github_copilot/claude-haiku-4.5": "0 - - - 0",
			"acme-large":                      "1.1 - 1.375 2.75 7",
			"acme-large-2026-01-15":           "3 - - - 12",
			"acme-embed":                      "unlisted",
			"acme-negative":                   "unlisted",
			"sample_spec":                     "unlisted",
		}},
		{"databricks.json", "UNKNOWN for system.ai.claude-haiku-4-5", map[string]string{
			"claude-opus-4-8":  "5.5 0.55 6.875 11 27.5",
			"claude-haiku-4-5": "- - - - -",
		}},
		{"router.json", "", map[string]string{
			"gpt-6-luna": "0.08 0.008 0.1 - 0.4",
			"gpt-6-sol":  "1.5 - - - 9",
		}},
		{"genai.json", `the first is "acme-speech"`, map[string]string{
			"claude-opus-5":           "4 0.4 5 8 20",
			"opus-five":               "4 0.4 5 8 20",
			"google/claude-opus-5":    "7 - - - 35",
			"claude-opus-5-5":         "4 0.2 5 8 20",
			"claude-opus-5-9":         "unlisted",
			"acme-night":              "1 - - - 2",
			"acme-night-2":            "unlisted",
			"openrouter/openai/gpt-5": "2 - - - 11",
			"openai/gpt-5":            "1.25 0.125 - - 10",
			"acme/tiny":               "0.1 - - - 0.2",
			"tiny":                    "unlisted",
		}},
		{"ucode.json", "", map[string]string{
			"claude-sonnet-4-6":     "3.3 0.33 4.125 6.6 16.5",
			"glm-5.3-colo-on-sp-v1": "0.100000000000000001 - - - 4",
		}},
	} {
		book, warnings := overlay(t, pricebook.Builtin(), "\ufeff"+readFile(t, "../testdata/prices/"+c.file))
		for name, want := range c.rates {
			if got := ratesOf(book, name); got != want {
				t.Errorf("%s: %s costs %s, want %s", c.file, name, got, want)
			}
		}
		if got := strings.Join(warnings, "\n"); !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
			t.Errorf("%s warns %q", c.file, warnings)
		}
	}
}

func TestLiteLLMTiersAndFacts(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), readFile(t, "../testdata/prices/litellm.json"))
	spec := book.Lookup("acme-large")
	if p := spec.Prices[0]; p.LongAbove != 128_000 || show(p.LongRates) != "2.2 - 1.375 - 10.5" || p.Note == "" {
		t.Errorf("got %+v", p)
	}
	if got := facts(spec); got != "openai 30/12 window 400000, tokenizer 1, -, in band false, map[batch:0.5 fast:3 flex:0.5 priority:3]" {
		t.Error(got)
	}
	if window := book.Lookup("claude-opus-4-6").Window; window != 1_000_000 {
		t.Errorf("a known model's window became %d", window)
	}
}

func TestTheLaterFileWinsUnderEveryName(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), readFile(t, "../testdata/prices/litellm.json"))
	book, _ = overlay(t, book, readFile(t, "../testdata/docs/contract.csv"))
	if got := ratesOf(book, "us.anthropic.claude-opus-4-6-v1") + ", " + ratesOf(book, "acme-large"); got != "4 0.4 5 8 20, 1.1 - 1.375 2.75 7" {
		t.Error(got)
	}
}

func TestDisputedNamesLeaveTheModelAlone(t *testing.T) {
	book, warnings := overlay(t, pricebook.Builtin(), "model,input,output\na/gpt-5,1,1\nb/gpt-5,2,2\n")
	got := ratesOf(book, "gpt-5") + ", " + ratesOf(book, "b/gpt-5")
	if got != "1.25 0.125 - - 10, 2 - - - 2" || len(warnings) != 1 {
		t.Errorf("got %s, %q", got, warnings)
	}
}

func TestBadPriceFiles(t *testing.T) {
	const header = "model,input,output"
	const banded = header + ",tier_above,tier_input,tier_output\n"
	var many, nineBands strings.Builder
	for i := range 8 {
		fmt.Fprintf(&nineBands, "m,1,2,%d,2,3\n", i+1)
	}
	for i := range 100_001 {
		fmt.Fprintf(&many, `"m%d":0,`, i)
	}
	for _, c := range []struct{ file, want string }{
		{header + "\n", "prices no model"},
		{"model,input\nm,1\n", "missing column output"},
		{header + ",cache_raed\nm,1,2,3\n", `row 1, column cache_raed: unknown column "cache_raed"; did you mean "cache_read"?`},
		{header + "\n,1,2\n", "row 2, column model: the model has no name"},
		{header + "\nm\x1b[0m,1,2\n", "control character"},
		{header + "\nm,,2\n", "column input: the rate is missing"},
		{header + "\nm,-1,2\n", "column input: the rate -1 is negative"},
		{header + "\nm,1,20000\n", "column output: the rate 20000 is above the limit"},
		{header + "\ngpt-5.6,1,2\nGPT-5.6-sol,1,3\n", "row 3: gpt-5.6 is also priced for some of these days in row 2"},
		{header + ",valid_from,valid_to\nm,1,2,2026-02-01,\nm,1,2,,2026-02-01\n", "row 2: m is also priced"},
		{header + ",valid_from,valid_to\nm,1,2,2026-02-01,2026-01-01\n", "column valid_to: 2026-01-01 is before"},
		{header + ",tier_input\nm,1,2,3\n", "no tier_above"},
		{header + ",cache_write,tier_above,tier_input,tier_output\nm,1,2,1.25,1000,2,3\n", "tier_cache_write is missing"},
		{header + ",tokenizer\nm,1,2,0\n", "column tokenizer: 0 is no tokenizer ratio"},
		{header + ",efforts\nm,1,2,low-hgih\n", `did you mean "high"`},
		{header + ",hours\nm,1,2,1-4=2\n", `row 2, column hours: "1-4=2" is no span`},
		{header + ",hours\nm,1,2,mon-fry 01:00-04:00=2\n", "is no span"},
		{header + ",hours\nm,1,2,25:00-04:00=2\n", "is no span"},
		{header + ",hours\nm,1,2,sun 22:00-02:00=2 mon 01:00-03:00=3\n", "overlaps an earlier span"},
		{banded + "m,1,2,10,2,3\nm,1,2,10,3,4\n", "row 3: m is also priced"},
		{banded + "m,1,2,10,2,3\nm,5,2,20,3,4\n", "row 3: this row adds a size band to row 2, but"},
		{banded + nineBands.String(), "row 9: there are 9 size bands"},
		{"provider,cache_lifetme\nacme,5m\n", `did you mean "cache_lifetime"?`},
		{"provider,cache_lifetime\nacme,5\n", `row 2, column cache_lifetime: "5" is no lifetime`},
		{"provider,cache_lifetime\nacme,0s\n", "is no lifetime"},
		{"provider,cache_lifetime\n,5m\n", "row 2, column provider: the row does not say whose"},
		{"provider,cache_lifetime\nacme,5m\nAcme,1h\n", `row 3, column cache_lifetime: "1h" differs from "5m"`},
		{"provider,cache_lifetime\nanthropic,2h\n", "row 2: the long cache lifetime of anthropic"},
		{"provider,regions\nacme,us\n", `column regions: "us" is no region`},
		{"provider,read_renews\nacme,often\n", "row 2, column read_renews"},
		{"provider,web_search_fee\nacme,-1\n", "row 2, column web_search_fee"},
		{header + ",cache_lifetime\nm,1,2,5m\n", "row 2: the row does not say whose"},
		{header + ",provider\n,1,2,acme\n", "row 2, column model: the model has no name"},
		{`{"m": {"input": 1}}`, `model "m": output: the rate is missing`},
		{`{"m": {"input": 1, "cached_inpt": 1, "output": 2}}`, `did you mean "cached_input"`},
		{`{"m": {"input": -1, "output": 2}}`, `model "m": input: the rate -1 is negative`},
		{`{"m": {"input": 1, "output": 2}, "n": 3}`, `model "n": it is not an object; write`},
		{`[{"id": "a", "models": []}, {"id": "b", "models": 3}]`, "provider 2: it must be an object"},
		{`[{"id": "a", "models": [{"id": "m", "prices": {"input_mtok": -1}}]}]`, `"a/m": input_mtok: the rate -1 is negative`},
		{"[{\"models\":\n[}]", "line 2: not valid JSON"},
		{header + ",services\nm,1,2,batch\n", "column services"},
		{header + ",valid_to,window\nm,1,2,2026-01-01,5\nm,1,2,,6\n", `column window: "6" differs from "5"`},
		{"{\n\"a\": 1,\n}", "line 2: not valid JSON"},
		{`{"a":` + strings.Repeat("[", 20_000), "exceeded max depth"},
		{`{"a": 1}`, "no price file of a known kind"},
		{`[{"a": 1}]`, "no price file of a known kind"},
		{"// mine\n{\"a\": 1}", "line 1: not valid JSON"},
		{`{"version": 2, "models": {}}`, `version "2"`},
		{`{"version": 1, "models": {"m": {"input": "1e99999"}}}`, "no row can be used"},
		{`{"version": 1, "models": {` + many.String() + `"m": 0}}`, "more than 100000 prices"},
		{`{"model_service_rates": 3}`, "must be a list"},
		{strings.Repeat(" ", 32<<20+1), "up to 32 MiB"},
	} {
		_, _, err := pricebook.Builtin().Overlay(strings.NewReader(c.file), "file")
		if err == nil || !strings.HasPrefix(err.Error(), "file") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.70q gives %v, want %q", c.file, err, c.want)
		}
	}
}

func TestRatesPerTokenAreRefused(t *testing.T) {
	const header = "model,input,cache_read,output"
	for _, c := range []struct{ file, where, remedy string }{
		{header + "\ngpt-5,1,,10\ngpt-5.5,0.000005,0.0000005,0.00003\n", "file, row 3, column input", "5"},
		{header + "\nm,4.2e-8,,0\n", "file, row 2, column input", "0.042"},
		{header + "\nm,5,0.0000005,30\n", "file, row 2, column cache_read", "0.5"},
		{header + "\nm,150,,0.0006\n", "file, row 2, column output", "600"},
		{header + ",tier_above,tier_input,tier_output\nm,1,,2,9,0.000002,4\n", "file, row 2, column tier_input", "2"},
		{header + ",audio_input\nm,1,,2,0.000001\n", "file, row 2, column audio_input", "1"},
		{`{"m": {"input": 1.25e-6, "output": 1e-5}}`, `file, model "m": input`, "1.25"},
	} {
		_, _, err := pricebook.Builtin().Overlay(strings.NewReader(c.file), "file")
		remedy := "looks like a price per token; write USD per million tokens (here " + c.remedy + ")"
		if err == nil || !strings.HasPrefix(err.Error(), c.where) || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%q gives %v", c.file, err)
		}
	}
}

func TestCheapRatesAreTaken(t *testing.T) {
	for file, want := range map[string]string{
		"model,input,cache_read,output\ngpt-5,0.042,0.0028,0\n":            "0.042 0.0028 - - 0",
		"model,input,cache_read,output\ngpt-5,0.001,0.0001,0.001\n":        "0.001 0.0001 - - 0.001",
		`{"gpt-5": {"input": 0.042, "cached_input": 0.0028, "output": 0}}`: "0.042 0.0028 - - 0",
	} {
		if book, warnings := overlay(t, pricebook.Builtin(), file); ratesOf(book, "gpt-5") != want || len(warnings) > 0 {
			t.Errorf("%q gives %s, %q", file, ratesOf(book, "gpt-5"), warnings)
		}
	}
}
