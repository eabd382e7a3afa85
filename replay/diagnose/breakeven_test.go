package diagnose_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/diagnose"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func ExampleBreakeven() {
	book := pricebook.Builtin()
	p, err := diagnose.Breakeven(diagnose.Switch{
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
	s := diagnose.Switch{From: book.Lookup(rt.Sonnet), To: book.Lookup(rt.Opus), Day: book.AsOf(), Context: 100_000, Growth: 2000, Output: 500}
	if call := rt.Must(diagnose.RepaidOnCall(s)); call != nil {
		t.Errorf("a move to a dearer model is repaid on call %d", *call)
	}
	s.To, s.Context = book.Lookup(rt.Haiku), 200_000
	if _, err := diagnose.Breakeven(s); err == nil {
		t.Error("a context beyond the new model's window was priced")
	}
}

// Sonnet 4.5's rates double above 200,000 tokens, where Opus 4.6's do not. The switch is $0.0113
// ahead after call 50. Call 51 then costs $0.1500 on Opus (250k read, 2k written, 500 out), and
// $0.17625 on Sonnet.
func TestASwitchThatLosesAgain(t *testing.T) {
	book := pricebook.Builtin()
	s := diagnose.Switch{From: book.Lookup("claude-opus-4-6"), To: book.Lookup("claude-sonnet-4-5"), Day: book.AsOf(), Context: 150_000, Growth: 2000, Output: 500}
	p := rt.Must(diagnose.Breakeven(s))
	if *p.RepaidOnCall != 13 || p.DearerFromCall == nil || *p.DearerFromCall != 51 {
		t.Errorf("got %+v", p)
	}
	s.To = book.Lookup("claude-sonnet-4-6")
	if call := rt.Must(diagnose.Breakeven(s)).DearerFromCall; call != nil {
		t.Errorf("a model with one size band is dearer again from call %d", *call)
	}
}

func TestEverySizeBandIsPaid(t *testing.T) {
	banded := *pricebook.Builtin().Lookup("claude-sonnet-4-6")
	price := *banded.PriceOn(pricebook.Builtin().AsOf())
	times := func(n int64) model.Rates { return price.Scale(decimal.NewFromInt(n)).Rates }
	price.LongAbove, price.LongRates, price.Terms = 2000, times(2), &model.Terms{Bands: []model.Band{{Above: 3000, Rates: times(10)}}}
	banded.Prices = []model.Price{price}
	p := rt.Must(diagnose.Breakeven(diagnose.Switch{From: &banded, To: &banded, Day: pricebook.Builtin().AsOf(), Context: 1000, Growth: 1000}))
	// At 0.30 to read and 3.75 to write, prompts of 2k, 3k and 4k cost 0.00405, 2 × 0.00435 and 10 × 0.00465.
	if got := p.Rows[2].Stay.String(); got != "0.05925" {
		t.Errorf("three calls cost %s", got)
	}
}
