package pricebook_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/pricebook"
)

func realFile(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("REPLAY_DATA")
	if dir == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	return readFile(t, filepath.Join(dir, name))
}

func TestBuiltinEqualsTheVendorsTable(t *testing.T) {
	builtin := pricebook.Builtin()
	book, warnings := overlay(t, builtin, realFile(t, "prices.csv"))
	if len(warnings) > 0 {
		t.Errorf("the table warns %q", warnings)
	}
	for _, name := range builtin.Names() {
		spec := book.Lookup(name)
		inTable := (spec.Provider.Name == "anthropic" || spec.Provider.Name == "openai") && name != "gpt-6.3-astra"
		if inTable && spec.Prices[0].Source != "file" {
			t.Errorf("the table lacks %s", name)
		}
		for day := book.AsOf() - 600; day <= book.AsOf(); day++ {
			got, want := bandsOf(builtin.Lookup(name).PriceOn(day)), bandsOf(spec.PriceOn(day))
			if name == "claude-sonnet-4-0" {
				want += "; above 200000: 6 0.6 7.5 12 22.5" // the table has it only as a doubt
			}
			if got != want {
				t.Fatalf("on %s, %s costs %s, and in the table %s", day, name, got, want)
			}
		}
	}
}

func TestRealLiteLLMFile(t *testing.T) {
	book, warnings := overlay(t, pricebook.Builtin(), realFile(t, "litellm-prices.json"))
	if len(warnings) == 0 || !strings.Contains(warnings[0], "passed over 138 of 2986") {
		t.Errorf("warnings: %q", warnings)
	}
	for _, name := range []string{"claude-opus-4-6", "gpt-5.4"} {
		if source := book.Lookup(name).Prices[0].Source; source != "file" {
			t.Errorf("%s is priced by %s", name, source)
		}
		for _, d := range book.Diff(book.AsOf()) {
			if d.Model == name && d.Value != "batch=0.5 fast=6" { // the file still has the first fast mode
				t.Errorf("the file disagrees: %+v", d)
			}
		}
	}
	for _, name := range pricebook.Builtin().Names() {
		if rates := ratesOf(book, name); strings.HasPrefix(rates, "0 ") || strings.HasPrefix(rates, "- ") {
			t.Errorf("%s costs %s", name, rates)
		}
	}
	// Only hosts list these two, and at several prices.
	if source := book.Lookup("claude-3-5-haiku").Prices[0].Source; source != "built-in" || book.Lookup("kimi-k2.5").Prices[0].Source != "built-in" {
		t.Error("a host's row prices a bare model")
	}
	for name, want := range map[string]string{
		"zai/glm-4.6":             "zai: 0.6 0.11 - - 2.2",
		"gemini/gemini-2.0-flash": "google: 0.1 0.025 - - 0.4",
		"deepseek/deepseek-coder": "deepseek: 0.14 0.014 - - 0.28",
		"dashscope/qwen-flash":    "qwen: 0.05 - - - 0.4; above 256000: 0.25 - - - 2",
	} {
		if spec := book.Lookup(name); spec.Provider.Name+": "+bandsOf(&spec.Prices[0]) != want {
			t.Errorf("%s is %s: %s, want %s", name, spec.Provider.Name, bandsOf(&spec.Prices[0]), want)
		}
	}
}

// The file gives each Bedrock profile rates of its own, and the built-in book must
// arrive at them from the name alone.
func TestRegionsAgreeWithLiteLLM(t *testing.T) {
	text := realFile(t, "litellm-prices.json")
	var rows map[string]struct {
		Input json.RawMessage `json:"input_cost_per_token"`
	}
	if err := json.Unmarshal([]byte(text), &rows); err != nil {
		t.Fatal(err)
	}
	overlaid, _ := overlay(t, pricebook.Builtin(), text)
	var checked int
	for name, row := range rows {
		if !strings.Contains(name, ".anthropic.") || strings.Contains(name, "/") || pricebook.Builtin().Lookup(name) == nil {
			continue
		}
		checked++
		want := decimal.RequireFromString(string(row.Input)).Shift(6)
		if got := inputRate(overlaid, name, ""); got != want.String() {
			t.Errorf("with the file, %s costs %s, want %s", name, got, want)
		}
		// For these two, the file disagrees with its own rows for the other regions.
		slip := strings.HasPrefix(name, "eu.anthropic.claude-3-5-haiku") || strings.HasPrefix(name, "eu.anthropic.claude-opus-4-5")
		if got := inputRate(pricebook.Builtin(), name, ""); got != want.String() && !slip {
			t.Errorf("built in, %s costs %s, want %s", name, got, want)
		}
	}
	if checked < 50 {
		t.Errorf("only %d profiles were checked", checked)
	}
}

func TestRealGenAIFile(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), realFile(t, "genai-prices.json"))
	for _, c := range []struct{ name, day, want string }{
		{"claude-opus-4-6", "2026-03-12", "5 0.5 6.25 10 25; above 200000: 10 1 12.5 20 37.5"},
		{"claude-opus-4-6", "2026-03-13", "5 0.5 6.25 10 25"},
		{"claude-opus-5-5", "2026-12-25", "4 0.2 5 8 20"}, // not Opus 5's, whose matcher fits it
		{"gemini-3.7-flash", "2027-01-01", "1.5 0.15 - - 7.5"},
		{"glm-5.2", "2026-12-25", "1.4 0.26 - - 4.4"},
		{"zhipuai/glm-5.2", "2026-12-25", "1.103 0.276 - - 3.862"},
		{"anthropic/claude-4.6-opus-fast-20260407", "2026-05-01", "5 0.5 6.25 10 25"}, // billed at the fast tier
		{"anthropic/claude-opus-4.6-fast", "2026-05-01", "30 3 37.5 - 150"},
		{"claude-opus-5-9", "2026-12-25", "unlisted"},
	} {
		got := "unlisted"
		if spec := book.Lookup(c.name); spec != nil {
			got = bandsOf(spec.PriceOn(instant(t, c.day+"T00:00:00Z").Date()))
		}
		if got != c.want {
			t.Errorf("on %s, %s costs %s, want %s", c.day, c.name, got, c.want)
		}
	}
	if table := written(t, book, "deepseek-chat"); !strings.Contains(table, "00:00-00:30=0.5; 16:30-24:00=0.5") {
		t.Errorf("DeepSeek's hours are written as\n%s", table)
	}
}

func TestNoPublishedRateLooksLikeAPricePerToken(t *testing.T) {
	for _, file := range []string{"litellm-prices.json", "genai-prices.json"} {
		book, _ := overlay(t, pricebook.Builtin(), realFile(t, file))
		if _, _, err := pricebook.Builtin().Overlay(strings.NewReader(written(t, book)), file); err != nil {
			t.Error(err)
		}
	}
}
