package model

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"
)

func TestUSDAgreesWithDecimal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string) decimal.Decimal {
			return decimal.New(rapid.Int64().Draw(t, name), rapid.Int32Range(-18, -10).Draw(t, name+" exponent"))
		}
		x, y, n := draw("x"), draw("y"), rapid.Int64Range(-1e10, 1e10).Draw(t, "n")
		a, b := USDOf(x), USDOf(y)
		for name, c := range map[string]struct{ got, want decimal.Decimal }{
			"sum":        {a.Add(b).Decimal(), x.Add(y)},
			"difference": {a.Sub(b).Decimal(), x.Sub(y)},
			"product":    {a.Times(n).Decimal(), x.Mul(decimal.NewFromInt(n))},
		} {
			if !c.got.Equal(c.want) {
				t.Errorf("%s = %s, want %s", name, c.got, c.want)
			}
		}
		if got, want := a.Times(n).String(), x.Mul(decimal.NewFromInt(n)).String(); got != want || a.String() != x.String() {
			t.Errorf("String gives %s and %s, want %s and %s", got, a, want, x)
		}
		if a.Cmp(b) != x.Cmp(y) || a.Less(b) != x.LessThan(y) {
			t.Errorf("%s and %s are in the wrong order", a, b)
		}
		if want := x.InexactFloat64(); math.Abs(a.Float()-want) > math.Abs(want)*1e-14 {
			t.Errorf("Float = %g, want %g", a.Float(), want)
		}
	})
}

func TestParseDecimalRefusesWhatWouldStall(t *testing.T) {
	for _, text := range []string{"1e999999999", "1e-999999999", "1e15", "NaN", "", "$3"} {
		if d, err := ParseDecimal(text); err == nil {
			t.Errorf("ParseDecimal(%q) gave exponent %d, want an error", text, d.Exponent())
		}
	}
}

func TestCardTellsAZeroRateFromAMissingOne(t *testing.T) {
	card := Rates{Uncached: decimal.NewNullDecimal(decimal.NewFromInt(5)), Output: decimal.NewNullDecimal(decimal.Zero)}.Card()
	if got := card.Cost(&Tokens{Uncached: 1e5, CacheWriteLong: 1e5, Output: 9}); got.Unknown || got.Known.String() != "1" {
		t.Errorf("writes billed as input and free output = %+v, want $1", got)
	}
	if got := card.Cost(&Tokens{Uncached: 1e5, CacheRead: 1}); got.Exact() != nil || got.Known.String() != "0.5" {
		t.Errorf("a read with no rate = %+v, want UNKNOWN, at least $0.5", got)
	}
}

func TestUnknownSurvivesJSON(t *testing.T) {
	want := Signal{Tier: Fast, Confidence: ScoreOf(0), Tokens: CountOf(0)}
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got Signal
	if err := json.Unmarshal(data, &got); err != nil || got != want {
		t.Errorf("%s read back as %+v, %v", data, got, err)
	}
}

func TestUnknownNameOffersTheNearest(t *testing.T) {
	_, err := ParseTier("balnced")
	const want = `unknown tier "balnced"; did you mean "balanced"? (valid: fast, balanced, strong, long)`
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
