package scenarios

import (
	"math/rand/v2"
	"slices"
	"time"
)

// dice draw whole numbers only: floating point may round differently from one
// processor to the next.
type dice struct{ random *rand.Rand }

// between gives a number from lo to hi, both included.
func (d dice) between(lo, hi int64) int64 { return lo + d.random.Int64N(hi-lo+1) }

// chance is true so many times in a thousand.
func (d dice) chance(perMille int64) bool { return d.between(1, 1000) <= perMille }

func (d dice) seconds(lo, hi int64) time.Duration {
	return time.Duration(d.between(lo, hi)) * time.Second
}

func pick[T any](d dice, items ...T) T { return items[d.random.IntN(len(items))] }

// A distribution is given by its values at these quantiles.
type distribution [len(quantiles)]int64

var quantiles = [...]int64{10, 100, 250, 500, 750, 900, 990} // per mille

// draw interpolates between the quantiles. It leaves out the hundredth at either
// end, and bends toward the lower value, as a long tail does.
func (d dice) draw(s distribution) int64 {
	q := d.between(quantiles[0]+1, quantiles[len(s)-1])
	i, _ := slices.BinarySearch(quantiles[:], q)
	along, width := q-quantiles[i-1], quantiles[i]-quantiles[i-1]
	return s[i-1] + (s[i]-s[i-1])*along*along/(width*width)
}
