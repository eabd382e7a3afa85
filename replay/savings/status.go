package savings

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// statusText words an estimate as the router's status bar does. Cents and percent
// round half up.
func statusText(saved, baseline model.USD) string {
	size := saved.Decimal().Abs()
	amount := "<$0.01"
	if !size.LessThan(decimal.New(1, -2)) {
		cents := size.Round(2)
		fraction := cents.Sub(cents.Floor()).StringFixed(2)
		amount = report.Sprintf("$%d%s", cents.IntPart(), fraction[1:])
	}
	percent := size.Shift(2).DivRound(baseline.Decimal(), 0)
	if saved.Sign() < 0 {
		return fmt.Sprintf("Smart routing cost %s more (%s%%)", amount, percent)
	}
	return fmt.Sprintf("💰 Est. saved with smart routing: %s (%s%%)", amount, percent)
}
