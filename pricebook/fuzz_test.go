package pricebook_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
)

func FuzzCSV(f *testing.F)        { fuzzOverlay(f, "formats/prices-v1.csv") }
func FuzzLiteLLM(f *testing.F)    { fuzzOverlay(f, "prices/litellm.json") }
func FuzzDatabricks(f *testing.F) { fuzzOverlay(f, "prices/databricks.json") }
func FuzzUcode(f *testing.F)      { fuzzOverlay(f, "prices/ucode.json") }
func FuzzProviders(f *testing.F)  { fuzzOverlay(f, "formats/prices-v2.csv") }
func FuzzGenAI(f *testing.F)      { fuzzOverlay(f, "prices/genai.json") }
func FuzzRouter(f *testing.F)     { fuzzOverlay(f, "prices/router.json") }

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
			if p := spec.Provider; p.ShortLifetime <= 0 || p.LongLifetime < p.ShortLifetime {
				t.Errorf("%q has the provider %+v", name, p)
			}
			for i, price := range spec.Prices {
				if i > 0 && spec.Prices[i-1].Covers(price.From) {
					t.Errorf("the periods of %q overlap", name)
				}
				checkBands(t, name, price.Bands())
			}
		}
	})
}

func checkBands(t *testing.T, name string, bands []model.Band) {
	t.Helper()
	for i, band := range bands {
		if i >= model.MaxBands || i > 0 && band.Above <= bands[i-1].Above {
			t.Errorf("%q has the bands %v", name, bands)
		}
		for _, rate := range band.Rates {
			if rate.Decimal.IsNegative() {
				t.Errorf("%q has a rate of %v", name, rate)
			}
		}
	}
}
