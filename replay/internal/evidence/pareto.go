package evidence

import (
	"cmp"
	"math"
	"slices"
)

// Frontier reports, for each of n points, whether no other is lower in x or y without
// being higher in the other. Equal points are on the frontier together.
func Frontier(n int, at func(i int) (x, y float64)) []bool {
	type point struct {
		x, y  float64
		index int
	}
	points := make([]point, n)
	for i := range points {
		x, y := at(i)
		points[i] = point{x, y, i}
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) })

	on := make([]bool, n)
	best := point{x: math.NaN(), y: math.Inf(1)}
	for _, p := range points {
		if p.y < best.y || p.y == best.y && p.x == best.x {
			best, on[p.index] = p, true
		}
	}
	return on
}
