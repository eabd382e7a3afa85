package pricebook_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
)

func TestAPromptPaysTheBandThatItIsAbove(t *testing.T) {
	book := pricebook.Builtin()
	for _, c := range []struct {
		name   string
		prompt int64
		want   string
	}{
		{"qwen3-coder-plus", 0, "1 0.2 - - 5"},
		{"qwen3-coder-plus", 32_000, "1 0.2 - - 5"},
		{"qwen3-coder-plus", 32_001, "1.8 0.36 - - 9"},
		{"qwen3-coder-plus", 256_000, "3 0.6 - - 15"},
		{"qwen3-coder-plus", 256_001, "6 1.2 - - 60"},
		{"gemini-3.1-pro-preview", 200_000, "2 0.2 - - 12"},
		{"grok-4.5", 200_000, "4 0.6 - - 12"},
		{"claude-sonnet-4-20250514", 250_000, "6 0.6 7.5 12 22.5"},
	} {
		if got := show(ratesFor(book.Lookup(c.name).PriceOn(book.AsOf()), c.prompt)); got != c.want {
			t.Errorf("%s at %d tokens costs %s, want %s", c.name, c.prompt, got, c.want)
		}
	}
	doubled, err := book.Scale("qwen3-coder-plus", decimal.NewFromInt(2))
	if err != nil {
		t.Fatal(err)
	}
	top := func(b *pricebook.Book) string {
		return show(ratesFor(&b.Lookup("qwen3-coder-plus").Prices[0], 300_000))
	}
	if top(doubled) != "12 2.4 - - 120" || top(book) != "6 1.2 - - 60" {
		t.Errorf("the last band is %s when doubled, and otherwise %s", top(doubled), top(book))
	}
}

func TestDeepSeeksPeakHours(t *testing.T) {
	for text, want := range map[string]string{
		"2026-08-14T02:00:00Z":      "1", // before there was a peak
		"2026-08-22T02:00:00Z":      "2", // the one Saturday that had it
		"2026-10-02T02:00:00Z":      "1", // a Friday, and a holiday
		"2026-12-21T00:59:59Z":      "1",
		"2026-12-21T01:00:00Z":      "2",
		"2026-12-21T04:00:00Z":      "1",
		"2026-12-25T17:59:59+08:00": "2",
		"2026-12-26T02:00:00Z":      "1", // a Saturday
	} {
		at := instant(t, text)
		if got := pricebook.Builtin().Lookup("deepseek-v4-pro").PriceOn(at.Date()).HourFactor(at).String(); got != want {
			t.Errorf("at %s the factor is %s, want %s", text, got, want)
		}
	}
}

func TestHoursThatPassMidnightEndOnTheNextDay(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), "model;input;output;hours\nm;1;2;Sat-Sun 22:00-02:00=0,5\n")
	if table := written(t, book, "m"); !strings.Contains(table, "sat-sun 22:00-24:00=0.5; sun-mon 00:00-02:00=0.5") {
		t.Error(table)
	}
}

func TestFastModeHasItsDates(t *testing.T) {
	for _, c := range []struct{ name, day, want string }{
		{"claude-opus-4-6", "2026-03-01", "6"},
		{"claude-opus-4-6", "2026-06-28", "6"},
		{"claude-opus-4-6", "2026-06-29", "not sold"},
		{"claude-opus-4-7", "2026-07-24", "6"},
		{"claude-opus-4-7", "2026-07-25", "not sold"},
		{"claude-opus-4-8", "2026-07-01", "2"},
		{"claude-sonnet-4-6", "2026-03-20", "not sold"},
	} {
		spec, got := pricebook.Builtin().Lookup(c.name), "not sold"
		if factor, ok := spec.ServiceFactor(spec.PriceOn(instant(t, c.day+"T12:00:00Z").Date()), "Fast"); ok {
			got = factor.String()
		}
		if got != c.want {
			t.Errorf("on %s, fast mode on %s is %s, want %s", c.day, c.name, got, c.want)
		}
	}
}

func TestGenAIDatesBandsAndHours(t *testing.T) {
	book, warnings := overlay(t, pricebook.Builtin(), readFile(t, "../testdata/prices/genai.json"))
	opus := book.Lookup("claude-opus-5")
	for day, want := range map[string]string{
		"2026-08-31": "9 - - - 45",
		"2026-09-01": "4 0.4 5 8 20; above 100000: 6 0.4 5 8 20; above 300000: 8 0.4 5 8 30",
	} {
		if got := bandsOf(opus.PriceOn(instant(t, day+"T00:00:00Z").Date())); got != want {
			t.Errorf("on %s it costs %s, want %s", day, got, want)
		}
	}
	want := "deepseek,acme-night,,,1,,,,2,,,,,,,64000,none,false,1,,,00:00-02:00=0.25; 22:00-24:00=0.25\n"
	if got := written(t, book, "acme-night"); !strings.HasSuffix(got, want) {
		t.Error(got)
	}
	if got := strings.Join(warnings, "\n"); !strings.Contains(got, "for acme-uneven, the rates at some hours are not one multiple") {
		t.Error(got)
	}
}

func TestLiteLLMBandsAndWriteRatesOfZero(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), `{
		"a": {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6, "cache_creation_input_token_cost": 0,
			"input_cost_per_token_above_32k_tokens": 2e-6, "input_cost_per_token_above_128k_tokens": 3e-6},
		"b": {"litellm_provider": "dashscope", "tiered_pricing": [
			{"range": [0, 1000.0], "input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6},
			{"range": [1000.0, 9000], "input_cost_per_token": 3e-6, "output_cost_per_token": 4e-6}]}}`)
	a, b := book.Lookup("a"), book.Lookup("b")
	if got := bandsOf(&a.Prices[0]); got != "1 - - - 2; above 32000: 2 - - - 2; above 128000: 3 - - - 2" {
		t.Error(got)
	}
	if got := b.Provider.Name + ": " + bandsOf(&b.Prices[0]); got != "qwen: 1 - - - 2; above 1000: 3 - - - 4" {
		t.Error(got)
	}
}

func TestDiffShowsEveryBand(t *testing.T) {
	table := strings.Replace(written(t, pricebook.Builtin(), "qwen3-coder-plus"), "256000,6,", "256000,7,", 1)
	book, _ := overlay(t, pricebook.Builtin(), table)
	want := pricebook.Difference{Model: "qwen3-coder-plus", Column: "tier_input (band 4)", Builtin: "6", Value: "7", Source: "file"}
	if diff := book.Diff(book.AsOf()); len(diff) != 1 || diff[0] != want {
		t.Errorf("got %+v", diff)
	}
}

// audioOf shows a model's rates for audio as the classes input and output.
func audioOf(book *pricebook.Book, name string) string {
	var rates model.Rates
	if terms := book.Lookup(name).PriceOn(book.AsOf()).Terms; terms != nil {
		rates[model.Uncached], rates[model.Output] = terms.AudioInput, terms.AudioOutput
	}
	return show(rates)
}

func TestBuiltinAudioRates(t *testing.T) {
	book, err := pricebook.Builtin().Scale("gemini-2.5-flash-lite", decimal.NewFromInt(3))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"gemini-3-flash-preview": "1 - - - -",
		"gemini-3.1-pro-preview": "2 - - - -",
		"gemini-3.8-flash":       "0.75 - - - -",
		"gemini-2.5-flash-lite":  "0.9 - - - -",
		"gpt-5.5":                "- - - - -",
	} {
		if got := audioOf(book, name); got != want {
			t.Errorf("audio on %s costs %s, want %s", name, got, want)
		}
	}
	for name, want := range map[string]int{"gemini-3-flash-preview": 1, "deepseek-v4-pro": 0} {
		text, err := json.Marshal(book.Lookup(name))
		members := strings.Count(string(text), `"audio_`) + strings.Count(string(text), `"explicit_cache"`)
		if err != nil || members != want {
			t.Errorf("%s is %s, %v", name, text, err)
		}
	}
}

func TestAudioRatesInFiles(t *testing.T) {
	for _, file := range []string{
		"model,input,output,audio_input,audio_output\nm,1,2,3,12\n",
		`{"m": {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6,
			"input_cost_per_audio_token": 3e-6, "output_cost_per_audio_token": 1.2e-5}}`,
		`[{"id": "google", "models": [{"id": "m", "prices": {"input_mtok": 1, "output_mtok": 2,
			"input_audio_mtok": {"base": 3, "tiers": [{"start": 9, "price": 6}]}, "output_audio_mtok": 12}}]}]`,
	} {
		book, _ := overlay(t, pricebook.Builtin(), file)
		reread, _ := overlay(t, pricebook.Builtin(), written(t, book, "m"))
		if want := "3 - - - 12"; audioOf(book, "m") != want || audioOf(reread, "m") != want {
			t.Errorf("%s gives %s, and once written %s", file, audioOf(book, "m"), audioOf(reread, "m"))
		}
	}
}

func ratesFor(p *model.Price, prompt int64) model.Rates {
	rates := p.Rates
	for _, band := range p.Bands() {
		if prompt > band.Above {
			rates = band.Rates
		}
	}
	return rates
}
