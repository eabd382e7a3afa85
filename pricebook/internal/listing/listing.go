// Package listing holds what a price file says, whatever its format, and the
// checks that every format shares.
package listing

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/names"
)

// A File is a price file, read.
type File struct {
	Listings []Listing
	Warnings []string
}

// A Listing is what a file says of one name.
type Listing struct {
	Name   string
	Prices []model.Price // in order of date
	// Hosted marks a reseller's price, which holds for this very name and not
	// for the model under any other.
	Hosted bool
	Facts  Facts
	Hints  Facts // used only for a model that the book does not know
}

// Facts are the parts of a model.Spec that a file may give. Zero is not given.
type Facts struct {
	Provider     string
	Window       model.Count
	Tokenizer    decimal.NullDecimal
	Efforts      *model.Efforts
	InBandEffort *bool
	Services     map[string]decimal.Decimal // added to those known
}

// Limits on what a price file may hold.
const (
	MaxRows       = 100_000
	MaxRate       = 10_000 // USD per million tokens
	MaxMultiplier = 100
	maxNameBytes  = 200
)

// ErrTooManyRows refuses a file of more than MaxRows prices.
var ErrTooManyRows = fmt.Errorf("the file holds more than %d prices; keep only the models that you use", MaxRows)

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

// CheckRate refuses what cannot be a price per million tokens.
func CheckRate(rate decimal.Decimal) error {
	switch {
	case rate.IsNegative():
		return fmt.Errorf("the rate %s is negative; write USD per million tokens, or 0 if they are free", rate)
	case rate.GreaterThan(decimal.NewFromInt(MaxRate)):
		return fmt.Errorf("the rate %s is above the limit of %d; write USD per million tokens", rate, MaxRate)
	}
	return nil
}

// ValidMultiplier reports whether a service tier could multiply rates by factor.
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
