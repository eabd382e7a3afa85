package lookup

import (
	"math/bits"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// A ratio multiplies a count by a fraction and rounds down, without dividing. It is exact
// while the count times the denominator is below 2^64, which the limits on counts,
// tokenizers and effort factors ensure.
type ratio struct {
	whole    int64
	fraction uint64 // over 2^64, rounded up
}

func newRatio(numerator, denominator int64) ratio {
	fraction, rest := bits.Div64(uint64(numerator%denominator), 0, uint64(denominator))
	if rest != 0 {
		fraction++
	}
	return ratio{numerator / denominator, fraction}
}

func (r ratio) of(n int64) int64 {
	part, _ := bits.Mul64(uint64(n), r.fraction)
	return n*r.whole + int64(part)
}

// thousandths gives a tokenizer's ratio or an effort's factor as a whole number above 0.
func thousandths(d decimal.Decimal) int64 { return max(1, d.Shift(3).Round(0).IntPart()) }

// A Scale converts the counts of a recorded call to those of another model.
type Scale struct {
	// byEffort converts output. The entry for NoEffort changes only the tokenizer, and so
	// converts the prompt too.
	byEffort [model.Max + 1]ratio
}

type scaleKey struct {
	from, to int64 // tokenizers
	recorded model.Effort
}

func (t *Table) newScale(key scaleKey) *Scale {
	s := new(Scale)
	s.byEffort[model.NoEffort] = newRatio(key.to, key.from)
	factors := &t.Assumptions.EffortOutput
	for effort := model.Minimal; effort <= model.Max; effort++ {
		s.byEffort[effort] = newRatio(key.to*thousandths(factors[effort]), key.from*thousandths(factors[key.recorded]))
	}
	return s
}

// Output converts a count of output tokens to an effort. NoEffort changes only the tokenizer.
func (s *Scale) Output(n int64, effort model.Effort) int64 { return s.byEffort[effort].of(n) }

// OutputThousandths is like Output, but gives thousandths of a token and does not round each
// count. So it gives the same for a sum of counts as for each of them in turn.
func (s *Scale) OutputThousandths(n int64, effort model.Effort) int64 {
	return n * s.byEffort[effort].of(1000)
}

// Convert changes the tokenizer of recorded tokens. It rounds each column as a trace holds
// them, where the long writes are a part of the writes.
func (s *Scale) Convert(from, to *model.Tokens) {
	r := s.byEffort[model.NoEffort]
	written, long := r.of(from.Written()), r.of(from[model.CacheWriteLong])
	to[model.Uncached], to[model.CacheRead] = r.of(from[model.Uncached]), r.of(from[model.CacheRead])
	to[model.CacheWrite], to[model.CacheWriteLong], to[model.Output] = written-long, long, r.of(from[model.Output])
}

// Prompt gives the size of the prompt that Convert would make.
func (s *Scale) Prompt(from *model.Tokens) int64 {
	r := s.byEffort[model.NoEffort]
	return r.of(from[model.Uncached]) + r.of(from[model.CacheRead]) + r.of(from.Written())
}
