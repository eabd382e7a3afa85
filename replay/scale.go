package replay

import (
	"math/bits"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
)

// A ratio multiplies a count by a fraction and rounds down, without dividing. It is
// exact while count × denominator is below 2^64, which the limits on counts,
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

// thousandths gives a tokenizer ratio or an effort factor as a whole number above 0.
func thousandths(d decimal.Decimal) int64 { return max(1, d.Shift(3).Round(0).IntPart()) }

// effortFactors are the relative outputs of the efforts, in thousandths.
type effortFactors [model.Max + 1]int64

func factorsOf(a *policy.Assumptions) (f effortFactors) {
	for e := model.Minimal; e <= model.Max; e++ {
		f[e] = thousandths(a.EffortOutput[e])
	}
	return f
}

// A scale converts a recorded call's output to another model at each effort. The
// entry for NoEffort only changes the tokenizer, and so converts the prompt too.
type scale [model.Max + 1]ratio

type scaleKey struct {
	from, to int64 // tokenizers
	recorded model.Effort
	factors  effortFactors
}

func newScale(k scaleKey) *scale {
	s := &scale{model.NoEffort: newRatio(k.to, k.from)}
	for e := model.Minimal; e <= model.Max; e++ {
		s[e] = newRatio(k.to*k.factors[e], k.from*k.factors[k.recorded])
	}
	return s
}

// convert changes the tokenizer of recorded tokens, column by column as a trace holds them.
func (s *scale) convert(from, to *model.Tokens) {
	r := s[model.NoEffort]
	long := r.of(from[model.CacheWriteLong])
	to[model.Uncached], to[model.CacheRead] = r.of(from[model.Uncached]), r.of(from[model.CacheRead])
	to[model.CacheWrite], to[model.CacheWriteLong], to[model.Output] = r.of(from.Written())-long, long, r.of(from[model.Output])
}
