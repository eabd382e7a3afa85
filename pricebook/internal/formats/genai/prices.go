package genai

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/listing"
)

const (
	minutesPerDay = 24 * 60
	maxOffers     = 32

	// unevenHours is the note on a price whose hours one factor cannot express.
	unevenHours = "the rates at some hours are not one multiple of the usual ones, and all are scaled as the rate for output is"
)

var errNoEntry = errors.New(`it is not an object with an "id"`)

// An offer is a set of rates and the condition under which it holds. Of several
// that hold at an instant, the last counts; if none does, the first.
type offer struct {
	bands                   []model.Band
	audioInput, audioOutput decimal.NullDecimal

	start model.Date
	// The offer holds from one minute of the UTC day until another, perhaps past
	// midnight. If the two are equal it holds all day.
	from, until int
}

func (o *offer) holds(day model.Date, minute int) bool {
	if o.from < o.until {
		return o.start <= day && o.from <= minute && minute < o.until
	}
	return o.start <= day && (o.from <= minute || minute < o.until)
}

// readPrices reads a model's prices: one set of rates, or a list of offers.
func readPrices(value jsontext.Value, file string) ([]model.Price, error) {
	offers, err := readOffers(value)
	if err != nil {
		return nil, err
	}
	starts := map[model.Date]bool{0: true}
	for _, o := range offers {
		starts[o.start] = true
	}
	var prices []model.Price
	for i, day := range slices.Sorted(maps.Keys(starts)) {
		if i > 0 {
			prices[i-1].To = day - 1
		}
		price, err := priceFrom(day, offers)
		if err != nil {
			return nil, err
		}
		price.Source = file
		prices = append(prices, price)
	}
	return prices, nil
}

func readOffers(value jsontext.Value) ([]offer, error) {
	if value.Kind() != '[' {
		o, err := readOffer(value)
		return []offer{o}, err
	}
	var items []struct {
		Constraint map[string]string `json:"constraint"`
		Prices     jsontext.Value    `json:"prices"`
	}
	if listing.Unmarshal(value, &items) != nil || len(items) == 0 || len(items) > maxOffers {
		return nil, fmt.Errorf("its prices are no list of 1 to %d prices with constraints", maxOffers)
	}
	offers := make([]offer, len(items))
	for i, item := range items {
		var err error
		if offers[i], err = readOffer(item.Prices); err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(item.Constraint)) {
			if !offers[i].constrain(name, item.Constraint[name]) {
				return nil, fmt.Errorf("the constraint %.40q, with the value %.40q, is not understood",
					name, item.Constraint[name])
			}
		}
	}
	return offers, nil
}

// constrain applies one member of a constraint, and reports whether it could.
func (o *offer) constrain(name, text string) bool {
	if name == "start_date" {
		return o.start.UnmarshalText([]byte(text)) == nil && o.start > 1
	}
	clock, err := time.Parse("15:04:05Z07:00", text)
	minute := clock.UTC().Hour()*60 + clock.UTC().Minute()
	switch name {
	case "start_time":
		o.from = minute
	case "end_time":
		o.until = minute
	default:
		return false
	}
	return err == nil
}

// priceFrom gives the price that starts on a day. Its rates are those that hold
// for the most minutes, and the other hours get a factor.
func priceFrom(day model.Date, offers []offer) (model.Price, error) {
	spans := spansOn(day, offers)
	usual, minutes := spans[0].offer, map[*offer]int{}
	for _, s := range spans {
		if minutes[s.offer] += s.until - s.from; minutes[s.offer] > minutes[usual] {
			usual = s.offer
		}
	}
	price := model.Price{From: day}
	var hours []model.Hours
	for _, s := range spans {
		if s.offer == usual {
			continue
		}
		factor, even := ratio(s.offer.bands, usual.bands)
		if !listing.ValidMultiplier(factor) {
			return price, errors.New("its rates at some hours are no multiple of the usual ones")
		}
		if !even {
			price.Note = unevenHours
		}
		hours = append(hours, model.Hours{From: s.from, Until: s.until, Factor: factor})
	}
	if hours != nil {
		price.Terms = &model.Terms{Hours: hours}
	}
	listing.SetAudio(&price, usual.audioInput, usual.audioOutput)
	err := listing.SetBands(&price, usual.bands)
	return price, err
}

// A span is a part of the day in which one offer counts.
type span struct {
	from, until int
	offer       *offer
}

func spansOn(day model.Date, offers []offer) (spans []span) {
	edges := []int{0, minutesPerDay}
	for _, o := range offers {
		edges = append(edges, o.from, o.until)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, from := range edges[:len(edges)-1] {
		counts := &offers[0]
		for j := range offers {
			if offers[j].holds(day, from) {
				counts = &offers[j]
			}
		}
		spans = append(spans, span{from, edges[i+1], counts})
	}
	return spans
}

// ratio gives the factor from the usual rate for output to another, and whether
// all other rates have it too. It is negative if there is none.
func ratio(other, usual []model.Band) (factor decimal.Decimal, even bool) {
	output := usual[0].Rates[model.Output].Decimal
	if output.IsZero() {
		return decimal.NewFromInt(-1), false
	}
	factor = other[0].Rates[model.Output].Decimal.DivRound(output, 6)
	return factor, slices.EqualFunc(other, usual, func(a, b model.Band) bool {
		scaled := b.Rates.Scale(factor)
		return a.Above == b.Above && slices.EqualFunc(a.Rates[:], scaled[:], func(x, y decimal.NullDecimal) bool {
			return x.Valid == y.Valid && x.Decimal.Equal(y.Decimal)
		})
	})
}
