package sweep

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
)

// A search spends its first points at random, and the rest in rounds of small changes to the
// best so far. More rounds find better points, but each reads the sessions again.
const (
	randomShare = 0.15
	rounds      = 20
	// mostLeaders is the number of the cheapest safe points that get extra attention.
	mostLeaders = 8
	// In the last rounds the leaders are only tidied, so that the chosen one ends up tidy.
	tidyRounds = 2
)

// A search picks points from a grid that is too large to replay whole.
//
// All its choices are made in one goroutine from one seeded generator, on sums that do not depend
// on the order of the sessions. So it picks the same points on any number of cores.
type search struct {
	grid   policy.Grid
	start  place // the starting policy, with -1 where an axis lacks its value
	random *rand.Rand
	picked map[string]bool
	trials []trial
}

// A place is a point of the grid: the index of a value on each axis.
type place []int

// A trial is a place, with its results on the training sessions.
type trial struct {
	place
	cost, underserved float64
	rankable, safe    bool
	changes           int // keys that differ from the starting policy
}

// searchPoints gives the points that a search picks, those that change the fewest keys first.
func searchPoints(ctx context.Context, source model.Source, opts Options) ([][]policy.Setting, error) {
	// A bad value must be refused whether or not the search would have come upon it.
	if err := opts.Check(ctx); err != nil {
		return nil, err
	}
	opts.Hindsight = false
	s := newSearch(opts)
	for round := 0; round <= rounds; round++ {
		due := int(math.Ceil(float64(opts.Search) * (randomShare + (1-randomShare)*float64(round)/rounds)))
		places := s.pick(min(due, opts.Search)-len(s.trials), round > rounds-tidyRounds)
		if len(places) == 0 {
			continue
		}
		j, err := replayPoints(ctx, sessionsOf(train, source), opts, s.settings(places))
		if err != nil {
			return nil, err
		}
		for i, p := range places {
			point := i + 1
			s.trials = append(s.trials, trial{
				p, j.cost(point, train), j.underserved(point, train), j.rankableOn(train, point),
				j.safe(point), s.changes(p),
			})
		}
	}
	slices.SortFunc(s.trials, func(a, b trial) int { return cmp.Or(a.changes-b.changes, slices.Compare(a.place, b.place)) })
	var places []place
	for _, t := range s.trials {
		places = append(places, t.place)
	}
	return s.settings(places), nil
}

func newSearch(opts Options) *search {
	s := &search{grid: opts.Grid, random: rand.New(rand.NewPCG(opts.Seed, 0)), picked: map[string]bool{}}
	given := policy.Map(opts.Policy.Settings())
	for _, axis := range s.grid {
		s.start = append(s.start, slices.Index(axis.Values, given[axis.Key]))
	}
	return s
}

func (s *search) settings(places []place) [][]policy.Setting {
	points := make([][]policy.Setting, len(places))
	for i, p := range places {
		for a, axis := range s.grid {
			points[i] = append(points[i], policy.Setting{Key: axis.Key, Value: axis.Values[p[a]]})
		}
	}
	return points
}

func (s *search) changes(p place) (n int) {
	for a := range p {
		if p[a] != s.start[a] {
			n++
		}
	}
	return n
}

// pick gives n places that have not been picked before. The grid must have that many left.
func (s *search) pick(n int, onlyTidyLeaders bool) (places []place) {
	// After so many repeats in a row, the neighbours of the best points are taken to be used up.
	const patience = 50
	frontier, leaders := s.best()
	queue := s.tidied(leaders)
	if onlyTidyLeaders {
		leaders = nil
	}
	for repeats := 0; len(places) < n; repeats++ {
		var p place
		switch {
		case len(queue) > 0:
			p, queue = queue[0], queue[1:]
		case len(frontier) == 0 || repeats > patience:
			p = s.anywhere()
		default:
			p = s.near(frontier, leaders)
		}
		if key := fmt.Sprint(p); !s.picked[key] {
			s.picked[key], places, repeats = true, append(places, p), 0
		}
	}
	return places
}

// tidied gives the first leader with changes undone, since a change that does nothing on these
// traces should not end up in a saved policy. With no leader it gives the starting policy.
func (s *search) tidied(leaders []trial) (places []place) {
	if len(leaders) == 0 {
		if slices.Contains(s.start, -1) {
			return nil
		}
		return []place{s.start}
	}
	leader := leaders[0]
	// The first place undoes at once every change that some equally good trial does without.
	places = []place{slices.Clone(leader.place)}
	for a, given := range s.start {
		if given < 0 || leader.place[a] == given {
			continue
		}
		undone := slices.Clone(leader.place)
		undone[a] = given
		places = append(places, undone)
		if slices.ContainsFunc(s.trials, func(t trial) bool { return t.cost == leader.cost && t.place[a] == given }) {
			places[0][a] = given
		}
	}
	return places
}

// best gives the frontier so far, and the cheapest safe points, both from the cheapest up. Of
// places with one outcome it takes that with the fewest changes, so that idle changes die out.
func (s *search) best() (frontier, leaders []trial) {
	slices.SortStableFunc(s.trials, func(a, b trial) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.underserved, b.underserved), a.changes-b.changes)
	})
	leastUnderserved, lastLeader := math.Inf(1), math.Inf(-1)
	for _, t := range s.trials {
		if t.rankable && t.underserved < leastUnderserved {
			frontier, leastUnderserved = append(frontier, t), t.underserved
		}
		if t.rankable && t.safe && t.cost > lastLeader && len(leaders) < mostLeaders {
			leaders, lastLeader = append(leaders, t), t.cost
		}
	}
	return frontier, leaders
}

func (s *search) anywhere() place {
	p := make(place, len(s.grid))
	for a, axis := range s.grid {
		p[a] = s.random.IntN(len(axis.Values))
	}
	return p
}

// parent picks a good point to change: a leader, since the recommendation will be one of them, or
// a point of the frontier. Those are picked both by count and by the stretch of underserved share
// that each is the best for, so that a thin part of the frontier is not neglected.
func (s *search) parent(frontier, leaders []trial) place {
	switch roll := s.random.IntN(3); {
	case roll == 0 && len(leaders) > 0:
		return leaders[s.random.IntN(len(leaders))].place
	case roll == 1:
		least, most := frontier[len(frontier)-1].underserved, frontier[0].underserved
		limit := least + 1.1*(most-least)*s.random.Float64()
		return frontier[slices.IndexFunc(frontier, func(t trial) bool { return t.underserved <= limit })].place
	}
	return frontier[s.random.IntN(len(frontier))].place
}

// near changes one key or more of a good point: by a step, to the value that another good point
// has, back to the start's, or to any.
func (s *search) near(frontier, leaders []trial) place {
	p := slices.Clone(s.parent(frontier, leaders))
	for more := true; more; more = s.random.IntN(2) == 0 {
		a := s.random.IntN(len(p))
		values := len(s.grid[a].Values)
		switch roll := s.random.IntN(10); {
		case roll < 5:
			// Short steps are the likeliest, but one may cross half of the axis.
			step := 1 + s.random.IntN(1+s.random.IntN(1+s.random.IntN(1+values/2)))
			p[a] = min(values-1, max(0, p[a]+step*(2*s.random.IntN(2)-1)))
		case roll < 7:
			p[a] = frontier[s.random.IntN(len(frontier))].place[a]
		case roll < 8 && s.start[a] >= 0:
			p[a] = s.start[a]
		default:
			p[a] = s.random.IntN(values)
		}
	}
	return p
}
