package pricebook_test

import (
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

func show(rates model.Rates) string {
	cells := []string{"-", "-", "-", "-", "-"}
	for class, rate := range rates {
		if rate.Valid {
			cells[class] = rate.Decimal.String()
		}
	}
	return strings.Join(cells, " ")
}
