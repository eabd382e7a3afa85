package pricebook_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/pricebook"
)

func FuzzCSV(f *testing.F)        { fuzzOverlay(f, "formats/prices-v1.csv") }
func FuzzLiteLLM(f *testing.F)    { fuzzOverlay(f, "prices/litellm.json") }
func FuzzDatabricks(f *testing.F) { fuzzOverlay(f, "prices/databricks.json") }
func FuzzUcode(f *testing.F)      { fuzzOverlay(f, "prices/ucode.json") }

// fuzzOverlay holds any book that loads to what the engine relies on.
func fuzzOverlay(f *testing.F, seed string) {
	f.Add(readFile(f, "../testdata/"+seed))
	f.Fuzz(func(t *testing.T, file string) {
		book, _, err := pricebook.Builtin().Overlay(strings.NewReader(file), "file")
		if err != nil {
			return
		}
		for _, name := range book.Names() {
			spec := book.Lookup(name)
			if spec == nil || spec.Name != name || len(spec.Prices) == 0 || !spec.Tokenizer.IsPositive() {
				t.Fatalf("%q gives %+v", name, spec)
			}
			for i, price := range spec.Prices {
				if i > 0 && spec.Prices[i-1].Covers(price.From) {
					t.Errorf("the periods of %q overlap", name)
				}
				for _, rate := range append(price.Rates[:], price.LongRates[:]...) {
					if rate.Decimal.IsNegative() {
						t.Errorf("%q has a rate of %v", name, rate)
					}
				}
			}
		}
	})
}
