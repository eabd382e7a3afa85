package diagnose

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// The call that is assumed where no traces give one.
const (
	DefaultGrowth = 2000
	DefaultOutput = 500
)

// horizon is the most calls that are looked ahead.
const horizon = 1000

// A Switch is a move from a model whose cache is warm to one whose cache is not. Its
// counts are in the tokens of From.
type Switch struct {
	From, To *model.Spec
	Day      model.Date // whose prices are paid

	Context        int64 // what From has cached
	Growth, Output int64 // what each further call adds to the prompt, and emits
	SharedPrefix   int64 // what To has cached all the same
	LongLifetime   bool
	// SameTokenizer takes counts as equal on both models.
	SameTokenizer bool
}

// Breakeven says when a switch of model repays the prompt cache that it throws away. It works
// out the cost of staying and of switching, call by call.
func Breakeven(s Switch) (*report.Payback, error) {
	rows, err := s.rows(false)
	if err != nil {
		return nil, err
	}
	p := &report.Payback{
		From: s.From.Name, To: s.To.Name, PricesAt: s.Day, Context: s.Context, Growth: s.Growth, Output: s.Output,
		SharedPrefix: s.SharedPrefix, LongLifetime: s.LongLifetime, RepaidOnCall: repaidOn(rows), Horizon: int64(len(rows)),
	}
	p.DearerFromCall = dearerAgainFrom(rows)
	p.HourlyPrices = s.From.PriceOn(s.Day).Hourly() || s.To.PriceOn(s.Day).Hourly()
	landmark := map[int64]bool{1: true, 2: true, 3: true, 5: true, 10: true, 20: true, 50: true, 100: true}
	// Both sides of every change of sign are shown, and the peak of a saving that does not last.
	for i := 1; i < len(rows); i++ {
		if repaid(rows[i]) != repaid(rows[i-1]) {
			landmark[rows[i-1].Calls], landmark[rows[i].Calls] = true, true
		}
	}
	if p.DearerFromCall != nil {
		landmark[bestCall(rows[:*p.DearerFromCall])] = true
	}
	for _, row := range rows {
		if landmark[row.Calls] {
			p.Rows = append(p.Rows, row)
		}
	}
	return p, nil
}

// RepaidOnCall gives the first call by which the switch has cost no more than staying,
// or nil if there is none within 1,000 calls and both models' windows.
func RepaidOnCall(s Switch) (*int64, error) {
	rows, err := s.rows(true)
	return repaidOn(rows), err
}

func repaid(row report.PaybackRow) bool { return !row.Stay.Less(row.Switch) }

func repaidOn(rows []report.PaybackRow) *int64 {
	if i := slices.IndexFunc(rows, repaid); i >= 0 {
		return &rows[i].Calls
	}
	return nil
}

// dearerAgainFrom gives the first call by which a switch that had been repaid has cost more than
// staying. That happens where the prompt grows into a dearer size band of the new model.
func dearerAgainFrom(rows []report.PaybackRow) *int64 {
	for i := 1; i < len(rows); i++ {
		if repaid(rows[i-1]) && !repaid(rows[i]) {
			return &rows[i].Calls
		}
	}
	return nil
}

// bestCall gives the call by which the switch has saved the most.
func bestCall(rows []report.PaybackRow) int64 {
	return slices.MaxFunc(rows,
		func(a, b report.PaybackRow) int { return a.Stay.Sub(a.Switch).Cmp(b.Stay.Sub(b.Switch)) }).Calls
}

// rows gives the running costs, up to the horizon or to the call that repays.
func (s *Switch) rows(untilRepaid bool) ([]report.PaybackRow, error) {
	from, err := s.pricer(s.From)
	if err != nil {
		return nil, err
	}
	to, err := s.pricer(s.To)
	if err != nil {
		return nil, err
	}
	convert := s.converter()
	var rows []report.PaybackRow
	var row report.PaybackRow
	read, held := s.Context, min(s.SharedPrefix, s.Context)
	for ; row.Calls < horizon; read, held = read+s.Growth, read+s.Growth {
		prompt := read + s.Growth
		if !fits(s.From, prompt) || !fits(s.To, convert(prompt)) {
			break
		}
		row.Calls++
		row.Stay = row.Stay.Add(from(read, s.Growth, s.Output))
		row.SameTokens = row.SameTokens.Add(to(read, s.Growth, s.Output))
		row.Switch = row.Switch.Add(to(convert(held), convert(prompt)-convert(held), convert(s.Output)))
		if rows = append(rows, row); untilRepaid && repaid(row) {
			break
		}
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("a context of %d tokens does not fit the windows of both %s and %s; take a smaller one",
			s.Context, s.From.Name, s.To.Name)
	}
	return rows, nil
}

func fits(spec *model.Spec, prompt int64) bool { return spec.Window == 0 || prompt <= spec.Window }

func (s *Switch) converter() func(int64) int64 {
	if s.SameTokenizer {
		return func(n int64) int64 { return n }
	}
	thousand := decimal.NewFromInt(1000)
	to, from := s.To.Tokenizer.Mul(thousand).IntPart(), max(1, s.From.Tokenizer.Mul(thousand).IntPart())
	return func(n int64) int64 { return n * to / from }
}

// pricer gives the price of one call on a model, in the size band that its prompt falls in.
func (s *Switch) pricer(spec *model.Spec) (func(read, written, output int64) model.USD, error) {
	price := spec.PriceOn(s.Day)
	if price == nil {
		return nil, fmt.Errorf("%s has no price on %s; pick another day", spec.Name, s.Day)
	}
	write := model.CacheWrite
	if s.LongLifetime {
		write = model.CacheWriteLong
	}
	needed := model.Tokens{model.CacheRead: 1, model.Output: 1}
	needed[write] = 1
	bands := price.Bands()
	cards := make([]model.Card, len(bands))
	for i, band := range bands {
		if cards[i] = band.Rates.Card(); !cards[i].Covers(&needed) {
			return nil, fmt.Errorf("the answer is UNKNOWN: %s lacks a rate for cache reads, writes or output; "+
				"add it in a price file", spec.Name)
		}
	}
	return func(read, written, output int64) model.USD {
		tokens := model.Tokens{model.CacheRead: read, model.Output: output}
		tokens[write] = written
		band := len(bands) - 1
		for band > 0 && read+written <= bands[band].Above {
			band--
		}
		return cards[band].Cost(&tokens).Known
	}, nil
}
