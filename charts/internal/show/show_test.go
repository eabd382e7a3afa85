package show

import (
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

func TestWording(t *testing.T) {
	usd := func(text string) model.USD {
		amount, err := model.ParseUSD(text)
		if err != nil {
			t.Fatal(err)
		}
		return amount
	}
	alone := func(text string) string { return MoneyFor(usd(text)).USD(usd(text)) }
	for _, c := range [][2]string{
		{alone("1234567.005"), "$1,234,567.01"},
		{alone("-0.2538"), "-$0.2538"},
		{alone("9.99996"), "$10.0000"},
		{alone("0.00001"), "<$0.0001"},
		{Money(2).USD(usd("0")), "$0.00"},
		{Money(2).Cost(report.ArmCost{KnownUSD: usd("12.4"), UnknownCalls: 1}), ">= $12.40"},
		{Money(2).Cost(report.ArmCost{UnknownCalls: 1}), "UNKNOWN"},
		{Percent(nil), "-"},
		{Percent(new(0.04)), "0.04%"},
		{Saved(new(0.0)), "same"},
		{Saved(new(-4.0)), "4.0% more"},
		{SavedBetween(&[2]float64{3, 5}), "3.0% to 5.0% less"},
		{SavedBetween(&[2]float64{-5, -3}), "3.0% to 5.0% more"},
		{SavedBetween(&[2]float64{-1, 2}), "2.0% less to 1.0% more"},
		{Short(1500), "1,500"},
		{Short(272_000), "272k"},
		{Count(2, "switch"), "2 switches"},
		{Clean("a\x1b[2Jb\u202e\xff", 20), "a�[2Jb��"},
		{Clean("héllo", 5), "héllo"},
		{Clean("héllo!", 5), "héll…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestShortenKeepsNamesApart(t *testing.T) {
	for _, c := range []struct{ names, want []string }{
		{[]string{"short", "short", ""}, []string{"short", "short", ""}},
		{[]string{"/home/dev/work/shop-api", "/home/dev/work/shop-web"}, []string{"/home/d…shop-api", "/home/d…shop-web"}},
		{[]string{"/home/dev/team-a/services/api", "/home/dev/team-b/services/api"}, []string{"/hom…eam-a/serv…", "/hom…eam-b/serv…"}},
		{[]string{"a\x01", "a\x02"}, []string{"a\ufffd", "a\ufffd #2"}},
	} {
		if got := Shorten(c.names, 16); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
