package evidence

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/tally"
)

// Counts is the one rule for whether a session counts in a comparison of two arms. It does if both
// could price the same calls, unless that is none of the calls that they route: what is left
// would show them as equal, or as differing only in what they pay Jev.
func (s *Session) Counts(arm, baseline int) bool {
	return !s.Uneven(arm, baseline) && !pricesNothingRouted(&s.Bills[arm]) && !pricesNothingRouted(&s.Bills[baseline])
}

// Uneven reports whether only one of two arms could price some call, and so looks the dearer for it.
func (s *Session) Uneven(arm, baseline int) bool {
	return s.Bills[arm].UnpricedFingerprint != s.Bills[baseline].UnpricedFingerprint
}

func pricesNothingRouted(b *tally.Bill) bool {
	return b.UnpricedFingerprint != 0 && b.Routed > 0 && b.RoutedUnknown == b.Routed
}

// Only gives the session as if it held only some of its calls. Every arm must be itemized. The
// cost model's range holds only for whole sessions, so the result has none.
func (s *Session) Only(keep func(call int) bool) *Session {
	part := *s
	part.Outcome, part.forecasts = new(*s.Outcome), make([]Forecast, len(s.forecasts))
	part.Bills = make([]tally.Bill, len(s.forecasts))
	for arm := range part.Bills {
		bill := &part.Bills[arm]
		bill.UnpricedFingerprint = s.Bills[arm].UnpricedFingerprint
		var moves []tally.MoveCost
		for call := range s.Items[arm] {
			item := &s.Items[arm][call]
			if !keep(call) {
				continue
			}
			if bill.Known = bill.Known.Add(item.Cost.Known); item.Cost.Unknown {
				bill.UnknownCalls++
			}
			if item.Moved.Move != nil {
				moves = append(moves, item.Moved)
			}
		}
		part.forecasts[arm].reset(bill)
		for i := range moves {
			part.forecasts[arm].publish(&moves[i])
		}
	}
	return &part
}

// A Sum is the known cost of some sessions under an arm and a baseline.
type Sum struct {
	Sessions      int64
	Arm, Baseline model.USD
}

// Sum gives the known cost of the session under two arms.
func (s *Session) Sum(arm, baseline int) Sum {
	return Sum{1, s.Bills[arm].Known, s.Bills[baseline].Known}
}

// Add adds t to s.
func (s *Sum) Add(t Sum) {
	s.Sessions, s.Arm, s.Baseline = s.Sessions+t.Sessions, s.Arm.Add(t.Arm), s.Baseline.Add(t.Baseline)
}

// Saving gives the baseline's cost less the arm's.
func (s Sum) Saving() report.Saving { return report.NewSaving(s.Sessions, s.Arm, s.Baseline) }

// A Side is what one arm comes to over some sessions.
type Side struct {
	Bill     tally.Bill
	Forecast Forecast
}

func (d *Side) add(bill *tally.Bill, forecast *Forecast) {
	d.Bill.Add(bill)
	d.Forecast.Add(forecast)
}

// These are the columns that each arm has in a row of Units.
const (
	knownColumn = iota
	likelyColumn
	forecastColumn
	columnsPerArm
)

func (s *Session) appendColumns(row []model.USD, arm int) []model.USD {
	return append(row, s.Bills[arm].Known, s.Bills[arm].Likely(), s.forecasts[arm].Total)
}

// A Pair is an arm and a baseline, over the sessions that count for both. The zero value holds none.
type Pair struct {
	Arm, Baseline Side
	// Sessions count, and LeftOut do not. Uneven are those of the latter that only one arm could price.
	Sessions, LeftOut, Uneven int64
	// Unpriced counts the sessions with a call that neither could price.
	Unpriced int64
	// Winning and Losing count the sessions in which the arm is cheaper, and dearer.
	Winning, Losing int64
	// Complete is the sessions with no UNKNOWN.
	Complete             Sum
	Units, CompleteUnits Units
}

// Add adds a session under two of its arms, and reports whether it counts.
func (p *Pair) Add(s *Session, arm, baseline int) (counts bool) {
	if !s.Counts(arm, baseline) {
		p.LeftOut, p.Uneven = p.LeftOut+1, p.Uneven+one(s.Uneven(arm, baseline))
		return false
	}
	a, b := &s.Bills[arm], &s.Bills[baseline]
	p.Arm.add(a, &s.forecasts[arm])
	p.Baseline.add(b, &s.forecasts[baseline])
	p.Sessions++
	p.Unpriced += one(a.UnpricedFingerprint != 0)

	p.Winning, p.Losing = p.Winning+one(a.Known.Less(b.Known)), p.Losing+one(b.Known.Less(a.Known))
	var row [2 * columnsPerArm]model.USD
	p.Units.Add(s.unit, s.appendColumns(s.appendColumns(row[:0], arm), baseline)...)
	if a.UnknownCalls+b.UnknownCalls == 0 {
		p.Complete.Add(s.Sum(arm, baseline))
		p.CompleteUnits.Add(s.unit, a.Known, b.Known)
	}
	return true
}

func one(is bool) int64 {
	if is {
		return 1
	}
	return 0
}

// Merge adds the sessions of q.
func (p *Pair) Merge(q *Pair) {
	p.Arm.add(&q.Arm.Bill, &q.Arm.Forecast)
	p.Baseline.add(&q.Baseline.Bill, &q.Baseline.Forecast)
	p.Sessions, p.LeftOut, p.Uneven = p.Sessions+q.Sessions, p.LeftOut+q.LeftOut, p.Uneven+q.Uneven
	p.Unpriced += q.Unpriced
	p.Winning, p.Losing = p.Winning+q.Winning, p.Losing+q.Losing
	p.Complete.Add(q.Complete)
	p.Units.Merge(&q.Units)
	p.CompleteUnits.Merge(&q.CompleteUnits)
}

// Saving gives the saving for the same work, on the known cost.
func (p *Pair) Saving() report.Saving {
	return report.NewSaving(p.Sessions, p.Arm.Bill.Known, p.Baseline.Bill.Known)
}

// Range gives that saving at each extreme of the cost model.
func (p *Pair) Range() []report.Extreme {
	arm, baseline := &p.Arm.Bill, &p.Baseline.Bill
	var all []report.Extreme
	for e := range tally.NumExtremes {
		saving := report.NewSaving(p.Sessions, arm.Known.Add(arm.Range[e]), baseline.Known.Add(baseline.Range[e]))
		all = append(all, report.Extreme{Name: e.String(), Saving: saving})
	}
	return all
}

// A Table is many arms over the same sessions. It takes far less memory than a Pair for each two.
type Table struct {
	Sessions int64
	Arms     []Side // whose forecasts leave their moves to Moves
	Moves    moveTable
	Units    Units

	row []model.USD
}

// NewTable makes an empty table of a fold's first so many arms.
func NewTable(arms int) Table {
	// The units take at most about 8 MB, or 64 rows.
	return Table{Arms: make([]Side, arms), Units: Units{Limit: uint64(min(MaxUnits, max(64, 500_000/columnsPerArm/arms)))}}
}

// Add adds a session.
func (t *Table) Add(s *Session) {
	t.Sessions, t.row = t.Sessions+1, t.row[:0]
	for arm := range t.Arms {
		t.Arms[arm].Bill.Add(&s.Bills[arm])
		t.Arms[arm].Forecast.addAllButMoves(&s.forecasts[arm])
		t.Moves.add(arm, len(t.Arms), s.forecasts[arm].Moves)
		t.row = s.appendColumns(t.row, arm)
	}
	t.Units.Add(s.unit, t.row...)
}

// Merge adds the sessions of u.
func (t *Table) Merge(u *Table) {
	t.Sessions += u.Sessions
	for arm := range t.Arms {
		t.Arms[arm].add(&u.Arms[arm].Bill, &u.Arms[arm].Forecast)
	}
	t.Moves.merge(&u.Moves)
	t.Units.Merge(&u.Units)
}

// Pair sets two arms against each other over all the table's sessions, of which none may be Uneven
// for them. The pair has what a verdict needs, and no counts of single sessions.
func (t *Table) Pair(arm, baseline int) *Pair {
	p := &Pair{Arm: t.Arms[arm], Baseline: t.Arms[baseline], Sessions: t.Sessions}
	p.Arm.Forecast, p.Baseline.Forecast = t.Moves.complete(p.Arm.Forecast, arm), t.Moves.complete(p.Baseline.Forecast, baseline)
	for hash, row := range t.Units.Rows {
		p.Units.Add(hash,
			slices.Concat(row[arm*columnsPerArm:][:columnsPerArm], row[baseline*columnsPerArm:][:columnsPerArm])...)
	}
	return p
}
