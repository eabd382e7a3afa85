package payback_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/replay/replay/pricebook"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/payback"
)

func Example() {
	book := pricebook.Builtin()
	p, err := payback.Report(payback.Switch{
		From: book.Lookup("claude-opus-4-6"), To: book.Lookup("claude-sonnet-4-6"), Day: book.AsOf(),
		Context: 100_000, Growth: 2000, Output: 500,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("repaid on call", *p.RepaidOnCall)
	for _, row := range p.Rows {
		if row.Calls == 3 || row.Calls == 10 || row.Calls == 11 {
			fmt.Println(row.Calls, row.Stay, row.SameTokens, row.Switch)
		}
	}
	// Output:
	// repaid on call 11
	// 3 0.228 0.1368 0.4818
	// 10 0.795 0.477 0.822
	// 11 0.88 0.528 0.873
}

func TestSwitchesThatCannotRepay(t *testing.T) {
	book := pricebook.Builtin()
	s := payback.Switch{From: book.Lookup(rt.Sonnet), To: book.Lookup(rt.Opus), Day: book.AsOf(), Context: 100_000, Growth: 2000, Output: 500}
	if call := rt.Must(payback.RepaidOnCall(s)); call != nil {
		t.Errorf("a move to a dearer model is repaid on call %d", *call)
	}
	s.To, s.Context = book.Lookup(rt.Haiku), 200_000
	if _, err := payback.Report(s); err == nil {
		t.Error("a context beyond the new model's window was priced")
	}
}
