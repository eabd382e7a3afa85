package evidence

import "github.com/replay/replay/replay/internal/thread"

// Groups holds sums by the value of a key, such as a slice's label or provider. The zero value is empty.
type Groups[V any] map[string]*Group[V]

// A Group is the sums for one value, with the number of sessions that they come from.
type Group[V any] struct {
	Sessions int64
	Sums     V

	lastSession uint64
}

// At gives the group of a value, and counts the session in it. It reports whether this
// session is new to it. The calls for one session must not be mixed with those for another.
func (gs *Groups[V]) At(s *Session, value string) (g *Group[V], isNew bool) {
	if g = (*gs)[value]; g == nil {
		g = new(Group[V])
		gs.put(value, g)
	}
	if isNew = g.lastSession != s.serial; isNew {
		g.Sessions, g.lastSession = g.Sessions+1, s.serial
	}
	return g, isNew
}

func (gs *Groups[V]) put(value string, g *Group[V]) {
	if *gs == nil {
		*gs = Groups[V]{}
	}
	(*gs)[value] = g
}

// Merge adds the groups of other sessions, which must not be used afterwards.
func (gs *Groups[V]) Merge(other Groups[V], add func(to, from *V)) {
	for value, from := range other {
		if to := (*gs)[value]; to == nil {
			gs.put(value, from)
		} else {
			to.Sessions += from.Sessions
			add(&to.Sums, &from.Sums)
		}
	}
}

// CheckLimit refuses a key that has more values than a report can hold.
func (gs *Groups[V]) CheckLimit(by string) error {
	if len(*gs) > thread.MaxGroups {
		return thread.TooManyGroups(by)
	}
	return nil
}
