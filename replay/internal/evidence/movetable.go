package evidence

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/tally"
)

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
