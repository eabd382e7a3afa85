package evidence

import (
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/tally"
)

// farOutside is the factor by which a session must be smaller than a curve's smallest
// task, or larger than its largest, for its forecast to count as extrapolated.
const farOutside = 3

// A scaler applies a calibration's curves to the session in hand.
type scaler struct {
	*calibrated
	factors    []factor // by curve
	covered    []share  // by curve, under the arm in hand
	recordedOn report.Serving
	mixed      bool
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

// doubtfulSessions count the sessions that the notes on a calibration speak of.
type doubtfulSessions struct {
	// Outside counts, by curve, those that it scaled though they are far outside the sizes of its tasks.
	Outside []int64
	// OtherAgents counts the scaled ones that another agent made than the calibration's.
	OtherAgents int64
	// Mixed counts those in which a fixed arm's curve scaled only some of an arm's calls.
	Mixed int64
}

func (s *scaler) begin(o *engine.Outcome) {
	for i := range s.curves {
		s.factors[i] = s.curves[i].factorAt(o.Bills[s.curves[i].sizer].Likely().Float())
	}
	if s.mixed = false; s.probe != 0 {
		s.recordedOn, _ = MainMove(o.Moves[s.probe])
	}
}

func (c *curve) factorAt(size float64) factor {
	if size <= 0 {
		return factor{}
	}
	held := max(c.smallest/farOutside, min(size, c.largest*farOutside))
	return factor{value: c.Fit.Live(size) / size, held: c.Fit.Live(held) / held}
}

// scale turns the forecast of an arm's bill into that of its live cost.
func (s *scaler) scale(f *Forecast, o *engine.Outcome, arm int) {
	own := s.own[arm]
	if own == noCurve || !s.holds(own, s.recordedOn) {
		s.scaleMoves(f, o.Moves[arm], &o.Bills[arm])
		return
	}
	// The policy's live runs paid for everything in its bill, rebuilds and Jev included.
	for _, m := range o.Moves[arm] {
		f.Moved += m.Calls * one(!m.Stays())
	}
	s.multiply(f, own, o.Bills[arm].Likely().Float())
}

// holds reports whether a curve can scale calls that were recorded on this model and effort.
func (s *scaler) holds(curve int, recorded report.Serving) bool {
	return s.factors[curve].value > 0 && s.curves[curve].Recorded == recorded
}

// scaleMoves applies the fixed arms' curves to the calls that make the same moves, and the
// published factors to the others.
func (s *scaler) scaleMoves(f *Forecast, moves []tally.MoveCost, bill *tally.Bill) {
	clear(s.covered)
	var chosen int64
	for i := range moves {
		m := &moves[i]
		chosen += m.Calls
		if curve := s.curveOf(m.Move); curve == noCurve {
			f.publish(m)
		} else {
			f.Moved += m.Calls
			s.covered[curve] = share{s.covered[curve].calls + m.Calls, s.covered[curve].usd.Add(m.USD)}
		}
	}
	for curve, covered := range s.covered {
		if covered.calls == 0 {
			continue
		}
		// A curve was fitted to whole runs, with the subagents and side calls that they
		// set off. So a router's unrouted calls are scaled too, by the share of its calls
		// that the curve covers. What a lever leaves alone may be the main thread itself.
		replayed := covered.usd.Float()
		if bill.Routed == chosen {
			replayed += bill.Unchosen.Float() * float64(covered.calls) / float64(chosen)
		}
		s.mixed = s.mixed || covered.calls < chosen || bill.Routed < chosen && bill.Unchosen.Sign() > 0
		s.multiply(f, curve, replayed)
	}
}

// curveOf gives the fixed arm's curve that covers a move, or noCurve.
func (s *scaler) curveOf(m *tally.Move) int {
	for i := range s.curves {
		if served := s.curves[i].Served; !m.Stays() && served != nil && *served == m.Served && s.holds(i, m.Recorded) {
			return i
		}
	}
	return noCurve
}

// multiply scales some replayed dollars of a forecast by the session's factor.
func (s *scaler) multiply(f *Forecast, curve int, replayed float64) {
	factor := &s.factors[curve]
	factor.used = true
	f.addCurve(curve, CurveForecast{forecastAmount(replayed * factor.value), 1})
	f.Total = f.Total.Add(forecastAmount(replayed * (factor.value - 1)))
	f.Extrapolated = f.Extrapolated.Add(forecastAmount(replayed * (factor.value - factor.held)))
}

var nanodollar = model.USDOf(decimal.New(tally.ForecastUnits, -9))

// forecastAmount rounds some dollars to nine places, at which sums are exact in any order.
func forecastAmount(usd float64) model.USD {
	whole, fraction := math.Modf(usd)
	return nanodollar.Times(1e9).Times(int64(whole)).Add(nanodollar.Times(int64(math.Round(fraction * 1e9))))
}

func (s *scaler) countDoubts(d *doubtfulSessions, session *model.Session) {
	var scaled bool
	for i, factor := range s.factors {
		scaled = scaled || factor.used
		d.Outside[i] += one(factor.used && factor.held != factor.value)
	}
	agents, agent := s.calibration.Agents, Agent(session)
	d.OtherAgents += one(scaled && agent != "" && len(agents) > 0 && !slices.Contains(agents, agent))
	d.Mixed += one(s.mixed)
}

// Agent names the agent that made a session, if its trace says so.
func Agent(s *model.Session) string { return s.Calls[0].Labels.Get("agent") }
