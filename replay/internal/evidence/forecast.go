package evidence

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/tally"
)

// A Forecast is what an arm would really be billed for some sessions. It starts from their likely
// cost, and scales each call that moves to another model or effort: by a calibration's curve where
// one covers it, and else by the published factors. Rebuilds and Jev are not scaled.
//
// Its amounts are in tally.ForecastUnits. The zero value holds no session.
type Forecast struct {
	Total model.USD
	// Moves and Curves are the parts of Total that are as uncertain as a published factor, and as each curve.
	Moves  []MoveForecast  `json:",omitempty"`
	Curves []CurveForecast `json:",omitempty"`
	// Moved counts the calls that were served on another model or effort than they were
	// recorded on, and Uncalibrated those of them that no curve covers.
	Moved, Uncalibrated int64
	// Extrapolated is what Total owes to following a curve far beyond the sizes that it
	// was fitted to. It is negative where that lowered the forecast.
	Extrapolated model.USD
}

// A MoveForecast is the forecast of the calls that make one move.
type MoveForecast struct {
	Move  *tally.Move
	Total model.USD
}

// A CurveForecast is the forecast of the calls that one curve covers.
type CurveForecast struct {
	Total    model.USD
	Sessions int64
}

// USD gives the forecast in dollars, to six places.
func (f *Forecast) USD() model.USD {
	return model.USDOf(f.Total.Decimal().DivRound(decimal.NewFromInt(tally.ForecastUnits), 6))
}

// dollars approximates an amount of a forecast.
func dollars(amount model.USD) float64 { return amount.Float() / tally.ForecastUnits }

// Add adds the sessions of g.
func (f *Forecast) Add(g *Forecast) {
	f.addAllButMoves(g)
	for i := range g.Moves {
		f.addMove(&g.Moves[i])
	}
}

func (f *Forecast) addAllButMoves(g *Forecast) {
	f.Total, f.Extrapolated = f.Total.Add(g.Total), f.Extrapolated.Add(g.Extrapolated)
	f.Moved, f.Uncalibrated = f.Moved+g.Moved, f.Uncalibrated+g.Uncalibrated
	for i, part := range g.Curves {
		f.addCurve(i, part)
	}
}

func (f *Forecast) addMove(part *MoveForecast) {
	moves := f.Moves
	for i := range moves {
		// One worker has one Move for each, so this is the usual case. The frequent ones drift to the front.
		if moves[i].Move == part.Move {
			moves[i].Total = moves[i].Total.Add(part.Total)
			moves[i], moves[i/2] = moves[i/2], moves[i]
			return
		}
	}
	for i := range moves {
		if moves[i].Move.Recorded == part.Move.Recorded && moves[i].Move.Served == part.Move.Served {
			moves[i].Total = moves[i].Total.Add(part.Total)
			return
		}
	}
	f.Moves = append(f.Moves, *part)
}

func (f *Forecast) addCurve(curve int, part CurveForecast) {
	for len(f.Curves) <= curve {
		f.Curves = append(f.Curves, CurveForecast{})
	}
	sum := &f.Curves[curve]
	sum.Total, sum.Sessions = sum.Total.Add(part.Total), sum.Sessions+part.Sessions
}

// reset starts the forecast of one session from its bill, and reuses its memory.
func (f *Forecast) reset(bill *tally.Bill) {
	f.Total, f.Extrapolated = bill.Likely().Times(tally.ForecastUnits), model.USD{}
	f.Moves, f.Curves, f.Moved, f.Uncalibrated = f.Moves[:0], f.Curves[:0], 0, 0
}

// publish scales some calls of the session by the published factors.
func (f *Forecast) publish(m *tally.MoveCost) {
	if m.Stays() {
		return
	}
	f.Moved, f.Uncalibrated = f.Moved+m.Calls, f.Uncalibrated+m.Calls
	if m.Published {
		f.Total = f.Total.Add(m.Forecast).Sub(m.USD.Times(tally.ForecastUnits))
		f.Moves = append(f.Moves, MoveForecast{m.Move, m.Forecast})
	}
}

func (f *Forecast) basis() report.Basis {
	switch {
	case len(f.Curves) > 0 && f.Uncalibrated == 0:
		return report.BasisCalibrated
	case len(f.Curves) > 0:
		return report.BasisMixed
	case len(f.Moves) > 0:
		return report.BasisPublished
	}
	return report.BasisSameWork
}

// calibratedPct gives the share of the moved calls that a curve covers, which is all if none moved.
func (f *Forecast) calibratedPct() float64 {
	return *cmp.Or(report.Percent(float64(f.Moved-f.Uncalibrated), float64(f.Moved)), new(100.0))
}

// A forecaster gives the forecasts of one session after another, and adds them up.
type forecaster struct {
	Arms   []Forecast // without their moves
	Moves  moveTable
	Doubts doubtfulSessions

	// These are by arm. An arm that is Like another has a copy of that one's in session, and its own is not used.
	session, own []Forecast
	scaler       scaler
}

func newForecaster(arms int, c *calibrated) *forecaster {
	f := &forecaster{Arms: make([]Forecast, arms), session: make([]Forecast, arms), own: make([]Forecast, arms)}
	f.Doubts.Outside = make([]int64, len(c.curves))
	f.scaler = scaler{calibrated: c, factors: make([]factor, len(c.curves)), covered: make([]share, len(c.curves))}
	return f
}

// add gives a session's forecast under each of the job's arms. The result is valid until the next call.
func (f *forecaster) add(o *engine.Outcome) []Forecast {
	hasCurves := len(f.scaler.curves) > 0
	if hasCurves {
		f.scaler.begin(o)
	}
	// A curve may belong to one policy, so with curves no two arms are taken to be alike.
	for arm := range f.own {
		switch forecast := &f.own[arm]; {
		case hasCurves:
			forecast.reset(&o.Bills[arm])
			f.scaler.scale(forecast, o, arm)
		case o.Like[arm] == arm:
			forecast.reset(&o.Bills[arm])
			for i := range o.Moves[arm] {
				forecast.publish(&o.Moves[arm][i])
			}
		}
	}
	for arm := range f.session {
		forecast := &f.own[o.Like[arm]]
		if hasCurves {
			forecast = &f.own[arm]
		}
		f.session[arm] = *forecast
		f.Arms[arm].addAllButMoves(forecast)
		f.Moves.add(arm, len(f.Arms), forecast.Moves)
	}
	if hasCurves {
		f.scaler.countDoubts(&f.Doubts, o.Session)
	}
	return f.session
}

func (f *forecaster) merge(g *forecaster) {
	for arm := range f.Arms {
		f.Arms[arm].addAllButMoves(&g.Arms[arm])
	}
	f.Moves.merge(&g.Moves)
	tally.AddEach(f.Doubts.Outside, g.Doubts.Outside)
	f.Doubts.OtherAgents, f.Doubts.Mixed = f.Doubts.OtherAgents+g.Doubts.OtherAgents, f.Doubts.Mixed+g.Doubts.Mixed
}

// A moveTable holds the Moves of many arms' forecasts. The arms of a sweep make much the same moves in
// a session, so keeping each move's arms side by side makes adding one several times as fast.
type moveTable struct {
	Rows []*moveRow

	byNumber []*moveRow // of the Moves of one worker
}

type moveRow struct {
	Move *tally.Move
	// These are by arm.
	Totals []model.USD
	Made   []bool
}

// add adds the moves that one of so many arms made.
func (t *moveTable) add(arm, arms int, moves []MoveForecast) {
	for i := range moves {
		move := moves[i].Move
		for len(t.byNumber) <= move.Number {
			t.byNumber = append(t.byNumber, nil)
		}
		row := t.byNumber[move.Number]
		if row == nil || row.Move != move {
			row = t.row(move, arms)
			row.Move, t.byNumber[move.Number] = move, row
		}
		row.Totals[arm], row.Made[arm] = row.Totals[arm].Add(moves[i].Total), true
	}
}

func (t *moveTable) row(move *tally.Move, arms int) *moveRow {
	i := slices.IndexFunc(t.Rows, func(r *moveRow) bool { return compareMoves(r.Move, move) == 0 })
	if i < 0 {
		i, t.Rows = len(t.Rows), append(t.Rows, &moveRow{move, make([]model.USD, arms), make([]bool, arms)})
	}
	return t.Rows[i]
}

func (t *moveTable) merge(u *moveTable) {
	for _, from := range u.Rows {
		row := t.row(from.Move, len(from.Made))
		for arm, made := range from.Made {
			row.Totals[arm], row.Made[arm] = row.Totals[arm].Add(from.Totals[arm]), row.Made[arm] || made
		}
	}
}

// complete gives an arm's forecast with its moves.
func (t *moveTable) complete(f Forecast, arm int) Forecast {
	for _, row := range t.Rows {
		if row.Made[arm] {
			f.Moves = append(f.Moves, MoveForecast{row.Move, row.Totals[arm]})
		}
	}
	return f
}
