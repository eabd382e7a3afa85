package show

import (
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

func TestFiguresAreRoundedOnce(t *testing.T) {
	usd := func(text string) string { return RoughUSD(model.USDOf(decimal.RequireFromString(text))) }
	for _, c := range [][2]string{
		{Share(0.7373, 5), "14.7%"}, // 14.746, which a record holds as 14.75
		{Share(4.2627, 5), "85.3%"},
		{Percent(new(14.75)), "14.75%"},
		{Percent(new(-14.74)), "-14.7%"},
		{Rough(new(14.6)), "15%"},
		{Rough(new(9.96)), "10%"},
		{Rough(new(-354.0)), "-350%"},
		{RoughBetween(&[2]float64{-354, 39.2}), "39% less to 350% more"},
		{RoughBetween(&[2]float64{0, 9.26}), "0% to 9.3% less"},
		{usd("4456.78"), "$4,460"},
		{usd("66.06"), "$66.10"},
		{usd("-0.021549"), "-$0.0215"},
		{Chance(new(79.9)), "79%"},
		{Chance(new(100.0)), "over 99%"},
		{Chance(new(0.0)), "under 1%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
