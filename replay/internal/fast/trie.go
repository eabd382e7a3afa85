package fast

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A decisionTrie holds the series of decisions that gates have made on the thread in hand,
// each with its receipt. It has a level for each question.
type decisionTrie struct {
	// The first nodes are the roots.
	nodes     []node
	questions []question
	receipts  []*tally.Receipt
	used      int // the receipts that some node refers to
	trail     []decision
}

// A decision is what a gate chose at the start of a turn or a leg, and what it was then told.
type decision struct {
	chosen   gate.Decision
	response gate.Response
}

type node struct {
	decision
	child, sibling int32          // 0 is none
	receipt        *tally.Receipt // at the end of a series
}

// A question is what every gate is asked at the start of a turn or a leg.
type question struct {
	period *lookup.PricePeriod
	// request is nil inside a turn, where every gate keeps its choice.
	request *gate.Request
}

// maxNodes bounds the memory that a very long thread takes. Later series are not kept.
const maxNodes = 1 << 17

// Besides its decisions, an arm's receipt depends on its base effort, so each has a root.
const roots = int(model.Max) + 1

func (t *decisionTrie) reset() {
	t.nodes, t.questions, t.used = thread.Resize(t.nodes, roots), t.questions[:0], 0
	clear(t.nodes)
}

// A SweptGate is a gate that keeps only its cost, and so can share its receipts.
type SweptGate struct {
	Gate  *strategy.Gate
	Wants tally.Wants
	Books *tally.Books

	// router is the gate under the prices of period.
	router *gate.Gate
	period *lookup.PricePeriod
}

// Sweep serves the thread's routed steps through each of some gates, and charges their books.
func (s *Server) Sweep(pass *strategy.Pass, gates []SweptGate, collector *tally.Collector) (err error) {
	s.findLegs()
	s.listQuestions()
	for i := range gates {
		receipt := s.decisions.recall(&gates[i])
		if receipt == nil {
			if receipt, err = s.remember(pass, &gates[i], collector); err != nil {
				return err
			}
		}
		gates[i].Books.Post(receipt)
	}
	return nil
}

// recall gives the receipt of a gate that decides as an earlier one did, or else nil.
func (t *decisionTrie) recall(g *SweptGate) *tally.Receipt {
	var state gate.State
	n := &t.nodes[int32(g.Wants.BaseEffort)]
	for _, q := range t.questions {
		if q.period != g.period {
			g.router, g.period = q.period.Gate(g.Gate.Arm, g.Gate.Rules), q.period
		}
		next := n.child
		if q.request != nil {
			next = t.child(n, g.router.Route(&state, q.request))
		}
		if next == 0 {
			return nil
		}
		n = &t.nodes[next]
		g.router.Observe(&state, &n.response)
	}
	return n.receipt
}

func (s *Server) listQuestions() {
	s.decisions.reset()
	steps := s.thread.Steps
	for at := 0; at < len(steps); at = s.legs.endInTurn(s.thread, at) {
		step := steps[at]
		q := question{period: step.Origin.OnLadder.Period}
		if step.NewTurn {
			q.request = &s.thread.Turns[step.TurnIndex].Request
		} else if step.AfterCompaction {
			q.request = &gate.Request{Time: step.Time, Compacted: true}
		}
		s.decisions.questions = append(s.decisions.questions, q)
	}
}

func (t *decisionTrie) child(parent *node, d gate.Decision) int32 {
	i := parent.child
	for i != 0 && t.nodes[i].chosen != d {
		i = t.nodes[i].sibling
	}
	return i
}

// remember serves the thread's routed steps through a gate, and keeps the receipt for the
// gates that will decide alike.
func (s *Server) remember(pass *strategy.Pass, g *SweptGate, collector *tally.Collector) (*tally.Receipt, error) {
	t := &s.decisions
	if t.used == len(t.receipts) {
		t.receipts = append(t.receipts, tally.NewReceipt())
	}
	receipt := t.receipts[t.used]
	t.trail = t.trail[:0]
	pass.Findings, pass.Reported = strategy.Findings{}, false
	collector.Begin(s.thread, &g.Wants, receipt.Open())
	if err := s.route(pass, g.Gate, collector, &t.trail); err != nil {
		return nil, err
	}
	collector.End()
	receipt.Close()
	if len(t.nodes)+len(t.trail) <= maxNodes {
		t.keep(int32(g.Wants.BaseEffort), receipt)
	}
	return receipt, nil
}

// keep adds the trail below a root.
func (t *decisionTrie) keep(at int32, receipt *tally.Receipt) {
	for _, outcome := range t.trail {
		next := t.child(&t.nodes[at], outcome.chosen)
		if next == 0 {
			next = int32(len(t.nodes))
			t.nodes = append(t.nodes, node{decision: outcome, sibling: t.nodes[at].child})
			t.nodes[at].child = next
		}
		at = next
	}
	t.nodes[at].receipt = receipt
	t.used++
}
