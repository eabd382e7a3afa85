package forecast

import (
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// farOutside is the factor by which a session must be smaller than a curve's smallest
// task, or larger than its largest, for its forecast to count as extrapolated.
const farOutside = 3

// agentLabel is the label in which a trace names the agent that made a call.
const agentLabel = "agent"

// A Tally adds up the forecasts of sessions. It merges in any order, and its size does
// not grow with their number.
type Tally struct {
	Arms []Sum
	// Outside counts, by curve, the sessions that it scaled though they are far outside
	// the sizes of its tasks.
	Outside []int64
	// OtherAgents counts the scaled sessions that another agent made than the calibration's.
	OtherAgents int64
	// Mixed counts the sessions in which a fixed arm's curve scaled only some of an
	// arm's calls.
	Mixed int64

	forecaster *Forecaster
	// The rest describe the session in hand.
	sums    []Sum    // by arm
	factors []factor // by curve
	covered []share  // by curve, under the arm in hand
	mixed   bool
}

// A factor is a session's live cost over its size, by one curve.
type factor struct {
	// held is the factor at the nearest size that is not far outside the curve's tasks.
	// Both are 0 for a session that has no price.
	value, held float64
	used        bool
}

// A share is some of the calls of a session.
type share struct {
	calls int64
	usd   model.USD
}

func (s *share) add(p *replay.PairCost) { s.calls, s.usd = s.calls+p.Calls, s.usd.Add(p.USD) }

// NewTally gives an empty tally, for one worker.
func (f *Forecaster) NewTally() *Tally {
	if f == nil {
		return nil
	}
	curves := len(f.curves)
	t := &Tally{
		Arms: make([]Sum, len(f.arms)), Outside: make([]int64, curves),
		forecaster: f, sums: make([]Sum, len(f.arms)), factors: make([]factor, curves), covered: make([]share, curves),
	}
	for i := range t.sums {
		t.sums[i].Scaled = make([]Scaled, curves)
	}
	return t
}

// Fits reports whether a tally that was read from a shard can be merged with this
// forecaster's own.
func (f *Forecaster) Fits(t *Tally) bool {
	if f == nil || t == nil {
		return f == nil && t == nil
	}
	return len(t.Arms) == len(f.arms) && len(t.Outside) == len(f.curves)
}

// Merge adds the sessions of u to t.
func (t *Tally) Merge(u *Tally) {
	if t == nil {
		return
	}
	for i := range u.Arms {
		t.Arms[i].Add(&u.Arms[i])
	}
	for i, sessions := range u.Outside {
		t.Outside[i] += sessions
	}
	t.OtherAgents, t.Mixed = t.OtherAgents+u.OtherAgents, t.Mixed+u.Mixed
}

// Count adds a session to the tally, and gives its forecast under each of the job's own
// arms. The result is valid until the next call.
func (t *Tally) Count(o *replay.Outcome) []Sum {
	if t == nil {
		return nil
	}
	f := t.forecaster
	for i := range f.curves {
		t.factors[i] = f.curves[i].factorAt(known(o, f.curves[i].sizer).Float())
	}
	var recordedOn report.Serving
	if f.probe != 0 {
		recordedOn, _ = MainPair(o.Pairs[f.probe])
	}
	t.mixed = false
	for arm := range t.sums {
		sum := &t.sums[arm]
		clear(sum.Scaled)
		*sum = Sum{USD: known(o, arm), Scaled: sum.Scaled}
		if own := f.arms[arm].own; own != noCurve && t.holds(own, recordedOn) {
			t.scaleWhole(sum, own, o.Pairs[arm])
		} else {
			t.scalePairs(sum, o.Pairs[arm], onLadder(o, arm))
		}
		t.Arms[arm].Add(sum)
	}
	t.countDoubts(o.Session)
	return t.sums
}

// countDoubts counts what the notes will say of the session in hand.
func (t *Tally) countDoubts(s *model.Session) {
	var scaled bool
	for i, factor := range t.factors {
		scaled = scaled || factor.used
		if factor.used && factor.held != factor.value {
			t.Outside[i]++
		}
	}
	agents, agent := t.forecaster.calibration.Agents, Agent(s)
	if scaled && agent != "" && len(agents) > 0 && !slices.Contains(agents, agent) {
		t.OtherAgents++
	}
	if t.mixed {
		t.Mixed++
	}
}

// Agent names the agent that made a session, if its trace says so.
func Agent(s *model.Session) string { return s.Calls[0].Labels.Get(agentLabel) }

func known(o *replay.Outcome, arm int) (usd model.USD) {
	for _, slice := range o.Slices {
		usd = usd.Add(slice.Bills[arm].Known)
	}
	return usd
}

// onLadder counts the calls that an arm gave to a tier. It leaves out those that only a lever moved.
func onLadder(o *replay.Outcome, arm int) (calls int64) {
	for _, slice := range o.Slices {
		calls += slice.Bills[arm].Routed
	}
	return calls
}

func (c *curve) factorAt(size float64) factor {
	if size <= 0 {
		return factor{}
	}
	held := max(c.smallest/farOutside, min(size, c.largest*farOutside))
	return factor{value: c.Fit.Live(size) / size, held: c.Fit.Live(held) / held}
}

// holds reports whether a curve can scale calls of the session in hand that were
// recorded on this model and effort.
func (t *Tally) holds(curve int, recorded report.Serving) bool {
	return t.factors[curve].value > 0 && t.forecaster.curves[curve].Recorded == recorded
}

// scaleWhole applies a policy's own curve to its bill. The policy's live runs paid for
// everything in it, rebuilds and Jev included.
func (t *Tally) scaleWhole(sum *Sum, curve int, pairs []replay.PairCost) {
	for i := range pairs {
		if pairs[i].Served != pairs[i].Recorded {
			sum.Moved += pairs[i].Calls
		}
	}
	t.scale(sum, curve, sum.USD.Float())
}

// scalePairs applies the fixed arms' curves to the calls that make the same moves.
func (t *Tally) scalePairs(sum *Sum, pairs []replay.PairCost, onLadder int64) {
	clear(t.covered)
	var routed, unrouted share
	for i := range pairs {
		p := &pairs[i]
		if !p.Routed {
			unrouted.add(p)
			continue
		}
		if routed.add(p); p.Served == p.Recorded {
			continue
		}
		sum.Moved += p.Calls
		if curve := t.curveOf(p); curve != noCurve {
			t.covered[curve].add(p)
		} else {
			sum.Uncalibrated += p.Calls
		}
	}
	for curve, covered := range t.covered {
		if covered.calls == 0 {
			continue
		}
		// A curve was fitted to whole runs, with the subagents and side calls that they
		// set off. So a router's unrouted calls are scaled too, by the share of its calls
		// that the curve covers. What a lever leaves alone may be the main thread itself.
		replayed := covered.usd.Float()
		if onLadder == routed.calls {
			replayed += unrouted.usd.Float() * float64(covered.calls) / float64(routed.calls)
		}
		t.mixed = t.mixed || covered.calls < routed.calls || onLadder < routed.calls && unrouted.calls > 0
		t.scale(sum, curve, replayed)
	}
}

// curveOf gives the fixed arm's curve that covers a pair, or noCurve.
func (t *Tally) curveOf(p *replay.PairCost) int {
	for i := range t.forecaster.curves {
		if served := t.forecaster.curves[i].Served; served != nil && *served == p.Served && t.holds(i, p.Recorded) {
			return i
		}
	}
	return noCurve
}

// scale multiplies some replayed dollars of a sum by the session's factor.
func (t *Tally) scale(sum *Sum, curve int, replayed float64) {
	factor := &t.factors[curve]
	factor.used = true
	sum.Scaled[curve] = Scaled{USD: dollars(replayed * factor.value), Sessions: 1}
	sum.USD = sum.USD.Add(dollars(replayed * (factor.value - 1)))
	sum.Extrapolated = sum.Extrapolated.Add(dollars(replayed * (factor.value - factor.held)))
}

var nanodollar = model.USDOf(decimal.New(1, -9))

// dollars rounds an amount to nine places, at which sums are exact in any order.
func dollars(amount float64) model.USD {
	whole, fraction := math.Modf(amount)
	return nanodollar.Times(1e9).Times(int64(whole)).Add(nanodollar.Times(int64(math.Round(fraction * 1e9))))
}
