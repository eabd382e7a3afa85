package pricebook_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func overlay(t *testing.T, book *pricebook.Book, file string) (*pricebook.Book, []string) {
	t.Helper()
	book, warnings, err := book.Overlay(strings.NewReader(file), "file")
	if err != nil {
		t.Fatal(err)
	}
	return book, warnings
}

func written(t *testing.T, book *pricebook.Book, names ...string) string {
	t.Helper()
	var text strings.Builder
	if err := book.WriteCSV(&text, names...); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// ratesOf shows a model's base rates on the book's own day.
func ratesOf(book *pricebook.Book, name string) string {
	spec := book.Lookup(name)
	if spec == nil {
		return "unlisted"
	}
	return show(spec.PriceOn(book.AsOf()).Rates)
}

// inputRate shows what a recorded call pays for input on the book's own day.
func inputRate(book *pricebook.Book, name, region string) string {
	return book.Lookup(name).PriceOn(book.AsOf()).Rates[model.Uncached].Decimal.Mul(book.RegionFactor(name, region)).String()
}

// bandsOf shows the rates in all of a price's size bands.
func bandsOf(price *model.Price) string {
	if price == nil {
		return "no price"
	}
	text := show(price.Rates)
	for _, band := range price.Bands()[1:] {
		text += fmt.Sprintf("; above %d: %s", band.Above, show(band.Rates))
	}
	return text
}

func instant(t *testing.T, text string) (at model.Time) {
	t.Helper()
	if err := at.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return at
}

func show(rates model.Rates) string {
	cells := []string{"-", "-", "-", "-", "-"}
	for class, rate := range rates {
		if rate.Valid {
			cells[class] = rate.Decimal.String()
		}
	}
	return strings.Join(cells, " ")
}
