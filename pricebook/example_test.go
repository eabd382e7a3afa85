package pricebook_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
)

func ExampleBook_Lookup() {
	book := pricebook.Builtin()
	spec := book.Lookup("us.anthropic.claude-opus-4-6-v1")
	card := spec.PriceOn(book.AsOf()).Rates.Card()
	cost := card.Cost(&model.Tokens{model.CacheWrite: 60_000, model.CacheWriteLong: 40_000})
	fmt.Println(spec.Name, cost.Known)
	// Output: claude-opus-4-6 0.775
}

func ExampleBook_Overlay() {
	contract := "model,input,cache_read,output\ngpt-5,1,0.125,10\n"
	book, _, err := pricebook.Builtin().Overlay(strings.NewReader(contract), "contract.csv")
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range book.Diff(book.AsOf()) {
		fmt.Printf("%s: %s is %s in %s, not %s\n", d.Model, d.Column, d.Value, d.Source, d.Builtin)
	}
	// Output: gpt-5: input is 1 in contract.csv, not 1.25
}
