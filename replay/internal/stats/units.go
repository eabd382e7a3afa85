package stats

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// Hash names a unit by its id, alike on every machine.
func Hash(id string) uint64 { return xxhash.Sum64String(id) }

// UnitOf names what is resampled: the session's cluster, which is the first value that it
// has for the label, or else the session itself.
func UnitOf(s *model.Session, cluster string) uint64 {
	if cluster != "" {
		for i := range s.Calls {
			if value := s.Calls[i].Labels.Get(cluster); value != "" {
				return ^Hash(value)
			}
		}
	}
	return Hash(s.ID)
}

// MaxUnits is the usual limit of Units, past which more would add time and no precision.
const MaxUnits = 1024

// Units holds a row of costs for each unit of a bootstrap, in bounded memory.
//
// Past its limit it pools the units into that many groups by their hashes. Groups
// drawn at random are as independent as their members, so the bootstrap stays valid,
// and its time stops growing. The result does not depend on the order of additions.
type Units struct {
	Limit  uint64
	Pooled bool
	Rows   map[uint64][]model.USD

	// pools holds the same rows by index once they are pooled, to spare the lookups in the map.
	pools [][]model.USD
}

// Add adds costs to a unit's row. All rows must be of one length.
func (u *Units) Add(hash uint64, costs ...model.USD) {
	if u.Pooled {
		hash %= u.Limit
	}
	row := u.row(hash)
	for i := range min(len(row), len(costs)) {
		row[i] = row[i].Add(costs[i])
	}
	if row != nil {
		return
	}
	if u.Rows == nil {
		u.Rows = map[uint64][]model.USD{}
	}
	if u.Rows[hash] = slices.Clone(costs); uint64(len(u.Rows)) > u.Limit {
		u.pool()
	}
}

func (u *Units) row(key uint64) []model.USD {
	if !u.Pooled {
		return u.Rows[key]
	}
	if u.pools == nil {
		u.pools = make([][]model.USD, u.Limit)
	}
	if u.pools[key] == nil {
		u.pools[key] = u.Rows[key]
	}
	return u.pools[key]
}

func (u *Units) pool() {
	rows := u.Rows
	u.Pooled, u.Rows = true, nil
	for hash, row := range rows {
		u.Add(hash, row...)
	}
}

// Merge adds the units of v.
func (u *Units) Merge(v *Units) {
	if v.Pooled && !u.Pooled {
		u.pool()
	}
	for hash, row := range v.Rows {
		u.Add(hash, row...)
	}
}

// Interval gives the SavingInterval of one column against another.
func (u *Units) Interval(arm, baseline int, seed uint64) *[2]float64 {
	var pairs []Pair
	for _, hash := range slices.Sorted(maps.Keys(u.Rows)) {
		if row := u.Rows[hash]; max(arm, baseline) < len(row) {
			pairs = append(pairs, Pair{row[arm].Float(), row[baseline].Float()})
		}
	}
	return SavingInterval(pairs, seed)
}

// A Sum is what some sessions cost under an arm and a baseline.
type Sum struct {
	Sessions      int64
	Arm, Baseline model.USD
}

// Add adds t to s.
func (s *Sum) Add(t Sum) {
	s.Sessions, s.Arm, s.Baseline = s.Sessions+t.Sessions, s.Arm.Add(t.Arm), s.Baseline.Add(t.Baseline)
}

// Saving gives the baseline's cost less the arm's.
func (s Sum) Saving() report.Saving { return report.NewSaving(s.Sessions, s.Arm, s.Baseline) }
