package tally

import (
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/published"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/thread"
)

// ForecastUnits is the number of units in one, for a factor of the forecast. A forecast is held as
// dollars times this, so that it adds up exactly.
const ForecastUnits = 100_000

// A Move is from the model and effort that a call was recorded on, to those that an arm chose for
// it. Both efforts are levels that their models have, so the two ends are equal for a call that
// the arm chose to leave where it was. The assumed effort stands in where none was recorded.
type Move struct {
	Recorded, Served report.Serving
	// Published is set if the published factors scale it.
	Published bool

	// Number counts the moves that one worker came upon before this one.
	Number int `json:"-"`

	key     moveKey
	factors [published.LongTurn + 1]int64 // in ForecastUnits, by the calls in the turn
}

// Stays reports whether the move leaves a call where it was.
func (m *Move) Stays() bool { return m.key.from == m.key.to && m.key.fromEffort == m.key.toEffort }

func (m *Move) factor(turnCalls int) int64 { return m.factors[min(turnCalls, published.LongTurn)] }

// A moveKey tells moves apart without comparing names.
type moveKey struct {
	from, to             int32 // the models' numbers
	fromEffort, toEffort model.Effort
	published            bool
}

// A MoveCost is what an arm paid for the counted calls of a session that made one move.
type MoveCost struct {
	*Move
	Calls int64
	// USD is the likely cost of the calls' tokens, less that of rebuilding the cache.
	USD model.USD
	// Forecast is that cost under the move's factors, in ForecastUnits.
	Forecast model.USD
}

// addMove adds an entry to the cost of its move. Hidden is the estimate of its unlogged output.
func (c *Collector) addMove(e *Entry, hidden model.USD, alternatives Alternatives) {
	p, card, cost := e.Plan, e.Order.Card, withoutRebuild(e).Add(hidden)
	if !hasMove(p) {
		c.bill.Unchosen = c.bill.Unchosen.Add(cost)
		return
	}
	sum := c.moveCost(p)
	sum.Calls, sum.USD = sum.Calls+e.Order.Calls, sum.USD.Add(cost)
	if sum.factor(1) == sum.factor(published.LongTurn) {
		sum.Forecast = sum.Forecast.Add(cost.Times(sum.factor(1)))
		return
	}
	// A change of effort counts for more in a longer turn, and an entry may span several.
	for n := 1; ; n++ {
		turnCalls, unlogged := alternatives.LaterTurn(n, &c.tokens)
		if turnCalls == 0 {
			break
		}
		part := card.Cost(&c.tokens).Add(priceHidden(e, unlogged))
		cost, sum.Forecast = cost.Sub(part), sum.Forecast.Add(part.Times(sum.factor(turnCalls)))
	}
	sum.Forecast = sum.Forecast.Add(cost.Times(sum.factor(c.turnCalls(p))))
}

// MoveOf gives what an entry of one call, which has just been added, adds to the cost of its move.
func (c *Collector) MoveOf(e *Entry) MoveCost {
	if p := e.Plan; !hasMove(p) || p.Extra.Kind != 0 || p.Call.Slice == thread.Uncounted {
		return MoveCost{}
	}
	move, cost := c.moveCost(e.Plan).Move, withoutRebuild(e).Add(priceHidden(e, e.Partial.Likely))
	return MoveCost{move, 1, cost, cost.Times(move.factor(c.turnCalls(e.Plan)))}
}

func hasMove(p *strategy.Plan) bool { return p.Moved() && p.Call.Origin.Model.Spec != nil }

// withoutRebuild gives the cost of an entry's tokens, less what it paid for reading less than the recording did.
// What it saved by reading more stays in, or a factor would scale a cost that the arm never pays.
func withoutRebuild(e *Entry) model.USD {
	if e.Rebuild.Sign() <= 0 {
		return e.Charge.Tokens
	}
	return e.Charge.Tokens.Sub(e.Rebuild)
}

// turnCalls counts the steps of a plan's turn, at least as far as a long one.
func (c *Collector) turnCalls(p *strategy.Plan) int {
	if p.Turn != nil {
		return p.Turn.End - p.Turn.First
	}
	if !p.Call.IsStep {
		return 1
	}
	at, steps, n := int(p.Call.StepIndex), c.thread.Steps, 0
	for _, step := range steps[max(0, at-published.LongTurn):min(len(steps), at+published.LongTurn)] {
		if step.TurnIndex == p.Call.TurnIndex {
			n++
		}
	}
	return n
}

// moveCost finds the sum for the move that a plan makes. A move may stand in a session's list more than once.
func (c *Collector) moveCost(p *strategy.Plan) *MoveCost {
	origin, moves := p.Call.Origin, c.books.Moves
	key := moveKey{
		int32(origin.Model.Number), int32(p.Target.Number), origin.Model.Efforts.Nearest(origin.AssumedEffort), p.Effort,
		c.thread.Assumptions.PublishedFactors,
	}
	// A thread goes back and forth among a few moves, so only the latest are searched.
	const searched = 8
	for i := len(moves) - 1; i >= max(0, len(moves)-searched); i-- {
		if moves[i].key == key {
			return &moves[i]
		}
	}
	move := c.moves[key]
	if move == nil {
		move = c.newMove(key, origin.Model.Name, p.Target.Name)
	}
	c.books.Moves = append(c.books.Moves, MoveCost{Move: move})
	return &c.books.Moves[len(moves)]
}

func (c *Collector) newMove(key moveKey, from, to string) *Move {
	m := &Move{
		Recorded: report.Serving{Model: from, Effort: key.fromEffort}, Served: report.Serving{Model: to, Effort: key.toEffort},
		Published: key.published, Number: len(c.moves), key: key,
	}
	for turnCalls := range m.factors {
		if m.factors[turnCalls] = ForecastUnits; m.Published {
			m.factors[turnCalls] = int64(math.Round(ForecastUnits * published.Scale(m.Recorded, m.Served, turnCalls)))
		}
	}
	if c.moves == nil {
		c.moves = map[moveKey]*Move{}
	}
	c.moves[key] = m
	return m
}
