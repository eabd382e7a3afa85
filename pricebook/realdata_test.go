package pricebook_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
	const upToTierOutput = 15
	rates := func(table string) (lines []string) {
		rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			lines = append(lines, strings.Join(row[:upToTierOutput], ","))
		}
		return slices.Sorted(slices.Values(lines))
	}
	vendors := realFile(t, "prices.csv")
	if got, want := rates(written(t, pricebook.Builtin())), rates(vendors); !slices.Equal(got, want) {
		t.Errorf("built in:\n%s\nthe vendors':\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	book, warnings := overlay(t, pricebook.Builtin(), vendors)
	if diff := book.Diff(book.AsOf()); len(diff)+len(warnings) > 0 {
		t.Errorf("laid over the book, the table gives %v and warns %q", diff, warnings)
	}
}

func TestRealLiteLLMFile(t *testing.T) {
	book, warnings := overlay(t, pricebook.Builtin(), realFile(t, "litellm-prices.json"))
	if len(warnings) == 0 || !strings.Contains(warnings[0], "passed over 157 of 2986") {
		t.Errorf("warnings: %q", warnings)
	}
	for _, name := range []string{"claude-opus-4-6", "gpt-5.4"} {
		if source := book.Lookup(name).Prices[0].Source; source != "file" {
			t.Errorf("%s is priced by %s", name, source)
		}
		for _, d := range book.Diff(book.AsOf()) {
			if d.Model == name {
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
	if source := book.Lookup("claude-3-5-haiku").Prices[0].Source; source != "built-in" || book.Lookup("kimi-k2.5") != nil {
		t.Error("a host's row prices a bare model")
	}
}
