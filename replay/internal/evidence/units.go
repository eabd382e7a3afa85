package evidence

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
)

// Hash names a unit by its id, alike on every machine.
func Hash(id string) uint64 { return xxhash.Sum64String(id) }

// unitOf names what is resampled: the session's cluster, which is the first value that it
// has for the label, or else the session itself.
func unitOf(s *model.Session, cluster string) uint64 {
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
	Limit  uint64 // zero is MaxUnits
	Pooled bool
	Rows   map[uint64][]model.USD

	// Once the rows are pooled they lie side by side in slab, in the order of their keys, and
	// inSlab says which are there. That spares Add a lookup in the map and a miss of the cache.
	slab   []model.USD
	inSlab []bool
}

// Add adds costs to a unit's row. All rows must be of one length.
func (u *Units) Add(hash uint64, costs ...model.USD) {
	var row []model.USD
	if u.Limit = cmp.Or(u.Limit, MaxUnits); u.Pooled {
		row = u.pooledRow(hash%u.Limit, len(costs))
	} else {
		row = u.ownRow(hash, len(costs))
	}
	for i := range min(len(row), len(costs)) {
		row[i] = row[i].Add(costs[i])
	}
	if !u.Pooled && uint64(len(u.Rows)) > u.Limit {
		u.pool()
	}
}

func (u *Units) ownRow(key uint64, width int) []model.USD {
	if u.Rows == nil {
		u.Rows = map[uint64][]model.USD{}
	}
	if u.Rows[key] == nil {
		u.Rows[key] = make([]model.USD, width)
	}
	return u.Rows[key]
}

func (u *Units) pooledRow(key uint64, width int) []model.USD {
	if u.slab == nil {
		u.slab, u.inSlab = make([]model.USD, int(u.Limit)*width), make([]bool, u.Limit)
	}
	width = len(u.slab) / len(u.inSlab)
	row := u.slab[int(key)*width:][:width]
	if !u.inSlab[key] {
		copy(row, u.ownRow(key, width))
		u.Rows[key], u.inSlab[key] = row, true
	}
	return row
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

// columns gives two columns of each row, in an order that does not depend on that of the additions.
func (u *Units) columns(arm, baseline int) []UnitCosts {
	pairs := make([]UnitCosts, 0, len(u.Rows))
	for _, hash := range slices.Sorted(maps.Keys(u.Rows)) {
		pairs = append(pairs, UnitCosts{u.Rows[hash][arm].Float(), u.Rows[hash][baseline].Float()})
	}
	return pairs
}
