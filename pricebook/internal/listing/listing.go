// Package listing holds what a price file says, whatever its format, and the
// checks that every format shares.
package listing

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/names"
)

// A File is a price file, read.
type File struct {
	Listings  []Listing
	Providers []Provider
	Warnings  []string
}

// A Listing is what a file says of one name.
type Listing struct {
	Name   string
	Prices []model.Price // in order of date
	// Hosted marks a reseller's price, which holds for this very name and not
	// for the model under any other.
	Hosted bool
	// LastResort marks a price that holds only if nothing else prices the model.
	LastResort bool
	Facts      Facts
	Hints      Facts // used only for a model that the book does not know
}

// Facts are the parts of a model.Spec that a file may give. Zero is not given.
type Facts struct {
	Provider        string
	Window          model.Count
	Tokenizer       decimal.NullDecimal
	Efforts         *model.Efforts
	InBandEffort    *bool
	Services        map[string]decimal.Decimal // added to those known
	MinCached       model.Count
	RegionalPremium *bool
}

// Limits on what a price file may hold.
const (
	MaxRows       = 100_000
	maxRate       = 10_000 // USD per million tokens
	MaxMultiplier = 100
	maxNameBytes  = 200
)

// ErrTooManyRows refuses a file of more than MaxRows prices.
var ErrTooManyRows = fmt.Errorf("the file holds more than %d prices; keep only the models that you use", MaxRows)

// ErrMissingRate refuses a hand-written price that lacks a rate for input or output.
var ErrMissingRate = errors.New("the rate is missing; write USD per million tokens, or 0 if they are free")

// CheckName refuses what cannot be a model's name.
func CheckName(name string) error {
	switch {
	case len(name) > maxNameBytes:
		return fmt.Errorf("the name is longer than %d bytes; write it as the traces do", maxNameBytes)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q holds a control character; write the name as the traces do", name)
	case names.Normal(name) == "":
		return errors.New("the model has no name; write it as the traces do")
	}
	return nil
}

// checkRate refuses what cannot be a price per million tokens.
func checkRate(rate decimal.Decimal) error {
	switch {
	case rate.IsNegative():
		return fmt.Errorf("the rate %s is negative; write USD per million tokens, or 0 if they are free", rate)
	case rate.GreaterThan(decimal.NewFromInt(maxRate)):
		return fmt.Errorf("the rate %s is above the limit of %d; write USD per million tokens", rate, maxRate)
	}
	return nil
}

// CheckTypedRate is like checkRate, for a rate that a person typed. It also refuses
// one so small that it must be the price of a single token.
func CheckTypedRate(class model.Class, rate decimal.Decimal) error {
	// The floors are $1,000 and $100 a million when taken per token, which no model
	// costs, and lie far below the cheapest rates per million.
	floor := decimal.New(1, -3)
	if class == model.CacheRead {
		floor = decimal.New(1, -4)
	}
	if rate.IsPositive() && rate.LessThan(floor) {
		return fmt.Errorf(
			"the rate %s looks like a price per token; write USD per million tokens (here %s), or 0 if they are free",
			rate, rate.Shift(6))
	}
	return checkRate(rate)
}

// SetBands gives a price its size bands, which rise from a first one above 0.
func SetBands(price *model.Price, bands []model.Band) error {
	if len(bands) > model.MaxBands {
		return fmt.Errorf("there are %d size bands, and the limit is %d; merge the ones that matter least",
			len(bands), model.MaxBands)
	}
	price.Rates = bands[0].Rates
	if len(bands) > 1 {
		price.LongAbove, price.LongRates = bands[1].Above, bands[1].Rates
	}
	if len(bands) > 2 {
		terms := TermsOf(price)
		terms.Bands = bands[2:]
		price.Terms = &terms
	}
	return nil
}

// SetAudio gives a price its rates for audio. With neither rate, it gains no terms.
func SetAudio(price *model.Price, input, output decimal.NullDecimal) {
	if input.Valid || output.Valid {
		terms := TermsOf(price)
		terms.AudioInput, terms.AudioOutput = input, output
		price.Terms = &terms
	}
}

// TermsOf gives a copy of a price's terms, which is empty if it has none.
func TermsOf(price *model.Price) model.Terms {
	if price.Terms == nil {
		return model.Terms{}
	}
	return *price.Terms
}

// ValidMultiplier reports whether a service tier, a region or an hour could
// multiply rates by factor.
func ValidMultiplier(factor decimal.Decimal) bool {
	return !factor.IsNegative() && factor.LessThanOrEqual(decimal.NewFromInt(MaxMultiplier))
}

// Some shows the first few of many names.
func Some(list []string) string {
	const shown = 3
	if len(list) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:shown], ", "), len(list)-shown)
	}
	return strings.Join(list, ", ")
}

// A Provider is what a file says of one provider's rules. Zero is not given.
type Provider struct {
	Name string
	Line int // of the first row that speaks of it

	ShortLifetime, LongLifetime            time.Duration
	ReadRenews, BillsWrites, ImplicitCache *bool
	MinCached                              model.Count
	Services, Regions                      map[string]decimal.Decimal // added to those known
	WebSearch                              *model.USD
	Note                                   string
}

// providerAliases gives the book's name for the names that other files use.
var providerAliases = map[string]string{
	"alibaba":     "qwen",
	"ant_ling":    "inclusionai",
	"dashscope":   "qwen",
	"gemini":      "google",
	"mistralai":   "mistral",
	"moonshotai":  "moonshot",
	"x_ai":        "xai",
	"xiaomi_mimo": "xiaomi",
	"z_ai":        "zai",
}

// ProviderName gives the book's name for a provider.
func ProviderName(text string) string {
	name := table.ColumnName(strings.ToLower(text))
	return cmp.Or(providerAliases[name], name)
}
