package sweep

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// The splits of the sessions, and the two together.
const (
	train = iota
	test
	both
)

// trainingTenths is the number of sessions in ten that a recommendation is chosen on.
const trainingTenths = 7

// splitOf holds out three sessions in ten. It reads the hash's top bits, since pooling
// for the bootstrap reads the bottom ones.
func splitOf(hash uint64) int {
	if (hash>>32)%10 < trainingTenths {
		return train
	}
	return test
}

// sessionsOf gives the sessions of one split.
func sessionsOf(split int, source model.Source) model.Source {
	return evidence.Filter(source, func(s *model.Session) bool { return splitOf(evidence.Hash(s.ID)) == split })
}

// sums are what a sweep needs from single sessions. Their size does not grow with the number of those.
type sums struct {
	// HeldOut has a column for each arm. What the training sessions come to is the rest of the totals.
	HeldOut evidence.Table
	// Spreads are by arm, over the training sessions.
	Spreads []spreads
	// LeftOut is by split, point and baseline.
	LeftOut [2][][mostBaselines]leftOut

	layout *layout
}

// A leftOut is the sessions that a saving leaves out, by the rule of every comparison. Only the
// Uneven ones make an arm look cheaper than it is.
type leftOut struct {
	evidence.Sum
	Uneven int64
}

// spreads are that of an arm's underserved calls, and that of their excess over the starting
// policy's. A shard keeps both, since it is the merge that is told the limit.
type spreads struct{ Own, BeyondStart spread }

func (l *layout) newSums() *sums {
	t := &sums{HeldOut: evidence.NewTable(len(l.arms)), Spreads: make([]spreads, len(l.arms)), layout: l}
	for split := range t.LeftOut {
		t.LeftOut[split] = make([][mostBaselines]leftOut, len(l.points))
	}
	return t
}

// Add adds a session to its split.
func (t *sums) Add(s *evidence.Session) error {
	split := splitOf(s.Hash)
	if split == test {
		t.HeldOut.Add(s)
	}
	start := &s.Bills[t.layout.points[0].arm]
	var anyUnpriced uint64
	for arm := range t.Spreads {
		bill := &s.Bills[arm]
		if anyUnpriced |= bill.UnpricedFingerprint; split == train {
			t.Spreads[arm].Own.count(bill.Underserved, bill.Routed)
			t.Spreads[arm].BeyondStart.count(bill.Underserved-start.Underserved, bill.Routed)
		}
	}
	if anyUnpriced != 0 {
		t.leaveOut(s, t.LeftOut[split])
	}
	return nil
}

func (t *sums) leaveOut(s *evidence.Session, byPoint [][mostBaselines]leftOut) {
	for i, p := range t.layout.points {
		for b, baseline := range p.baselines {
			if !s.Counts(p.arm, baseline) {
				byPoint[i][b].Add(s.Sum(p.arm, baseline))
			}
			if s.Uneven(p.arm, baseline) {
				byPoint[i][b].Uneven++
			}
		}
	}
}

// Merge adds the sessions of u.
func (t *sums) Merge(u *sums) error {
	t.HeldOut.Merge(&u.HeldOut)
	for arm, from := range u.Spreads {
		t.Spreads[arm].Own.add(from.Own)
		t.Spreads[arm].BeyondStart.add(from.BeyondStart)
	}
	for split, byPoint := range u.LeftOut {
		for p := range byPoint {
			for b, from := range byPoint[p] {
				to := &t.LeftOut[split][p][b]
				to.Add(from.Sum)
				to.Uneven += from.Uneven
			}
		}
	}
	return nil
}

// figures are what points are ranked on.
type figures struct {
	Sessions                       int64
	Known, Forecast                model.USD // the latter is in tally.ForecastUnits
	Routed, Signalled, Underserved int64
}

func figuresOf(sessions int64, b *replay.Bill, f *evidence.Forecast) figures {
	return figures{sessions, b.Known, f.Total, b.Routed, b.Signalled, b.Underserved}
}

// plus gives the sum of two, or with a sign of -1 their difference.
func (f figures) plus(sign int64, g figures) figures {
	return figures{
		f.Sessions + sign*g.Sessions, f.Known.Add(g.Known.Times(sign)), f.Forecast.Add(g.Forecast.Times(sign)),
		f.Routed + sign*g.Routed, f.Signalled + sign*g.Signalled, f.Underserved + sign*g.Underserved,
	}
}

func (f figures) underservedPct() *float64 {
	return (&replay.Bill{Routed: f.Routed, Signalled: f.Signalled, Underserved: f.Underserved}).UnderservedPct()
}

func newJob(found *evidence.Evidence, t *sums) *job {
	j, sessions := &job{layout: t.layout, found: found, sums: t}, found.Traces().Sessions
	for arm := range t.HeldOut.Arms {
		side := &t.HeldOut.Arms[arm]
		all := figuresOf(sessions, found.Bill(arm), found.Forecast(arm))
		heldOut := figuresOf(t.HeldOut.Sessions, &side.Bill, &side.Forecast)
		j.figures = append(j.figures, [...]figures{train: all.plus(-1, heldOut), test: heldOut, both: all})
	}
	return j
}

// on gives an arm's figures on a split.
func (j *job) on(split, arm int) figures { return j.figures[arm][split] }

func (j *job) sessions(split int) int64 { return j.on(split, 0).Sessions }

// against gives a point's cost and that of one of its baselines, over the split's sessions that count for both.
func (j *job) against(split, point, baseline int) evidence.Sum {
	p, out := &j.points[point], j.sums.LeftOut[split][point][baseline]
	return evidence.Sum{
		Sessions: j.sessions(split) - out.Sessions,
		Arm:      j.on(split, p.arm).Known.Sub(out.Arm),
		Baseline: j.on(split, p.baselines[baseline]).Known.Sub(out.Baseline),
	}
}
