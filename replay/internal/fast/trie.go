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
	series    []*series
	used      int // the series that some node refers to
	trail     []decision
	leeway    gate.Leeway // of the gate that was last recalled
}

// A series is the decisions of a gate on a whole thread.
type series struct {
	*tally.Receipt
	first int // the number of the first gate that made them
	kept  bool
}

// A decision is what a gate chose at the start of a turn or a leg, and what it was then told.
type decision struct {
	chosen   gate.Decision
	response gate.Response
}

type node struct {
	decision
	child, sibling int32   // 0 is none
	series         *series // that ends here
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

// SweptGates are gates that keep only their cost, and so can share their receipts.
type SweptGates struct {
	gates []sweptGate
	// A family is the gates that differ in nothing but their thresholds.
	families [][]member
	familyOf map[gate.Rules]int
	unserved []member
}

type sweptGate struct {
	*strategy.Gate
	wants tally.Wants
}

type member struct {
	thresholds gate.Thresholds
	number     int
}

// Add adds a gate. They are numbered from 0.
func (g *SweptGates) Add(added *strategy.Gate, wants tally.Wants) {
	thresholds, rest := added.Rules.Split()
	family, known := g.familyOf[rest]
	if !known {
		if g.familyOf == nil {
			g.familyOf = map[gate.Rules]int{}
		}
		family, g.families = len(g.families), append(g.families, nil)
		g.familyOf[rest] = family
	}
	g.families[family] = append(g.families[family], member{thresholds, len(g.gates)})
	g.gates = append(g.gates, sweptGate{added, wants})
}

// A Charge is given the receipt of a gate, which is valid until it returns, and the number of the
// first gate that got the same one.
type Charge func(number, first int, receipt *tally.Receipt)

// Sweep serves the thread's routed steps through each of some gates.
func (s *Server) Sweep(pass *strategy.Pass, swept *SweptGates, collector *tally.Collector, charge Charge) error {
	s.findLegs()
	s.listQuestions()
	for _, family := range swept.families {
		for unserved := family; len(unserved) > 0; unserved = swept.unserved {
			asked := unserved[0].number
			series, err := s.ask(pass, &swept.gates[asked], asked, collector)
			if err != nil {
				return err
			}
			charge(asked, series.first, series.Receipt)
			rest, leeway := swept.unserved[:0], &s.decisions.leeway
			for i := 1; i < len(unserved); i++ {
				if m := &unserved[i]; series.kept && leeway.Allows(&m.thresholds) {
					charge(m.number, series.first, series.Receipt)
				} else {
					rest = append(rest, *m)
				}
			}
			swept.unserved = rest
		}
	}
	return nil
}

// ask gives the series of decisions that a gate makes. If that is kept, the trie then has the gate's leeway.
func (s *Server) ask(pass *strategy.Pass, g *sweptGate, number int, collector *tally.Collector) (*series, error) {
	if known := s.decisions.recall(g); known != nil {
		return known, nil
	}
	made, err := s.remember(pass, g, collector)
	if err != nil {
		return nil, err
	}
	if made.first = number; made.kept {
		s.decisions.recall(g)
	}
	return made, nil
}

// recall gives the series of a gate that decides as an earlier one did, or else nil.
func (t *decisionTrie) recall(g *sweptGate) *series {
	var state gate.State
	var period *lookup.PricePeriod
	var router gate.Gate
	t.leeway.Reset()
	n := &t.nodes[int32(g.wants.BaseEffort)]
	for _, q := range t.questions {
		if q.period != period {
			router, period = q.period.Gate(g.Arm, g.Rules).Narrowing(&t.leeway), q.period
		}
		next := n.child
		if q.request != nil {
			next = t.child(n, router.Route(&state, q.request))
		}
		if next == 0 {
			return nil
		}
		n = &t.nodes[next]
		router.Observe(&state, &n.response)
	}
	return n.series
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
func (s *Server) remember(pass *strategy.Pass, g *sweptGate, collector *tally.Collector) (*series, error) {
	t := &s.decisions
	if t.used == len(t.series) {
		t.series = append(t.series, &series{Receipt: tally.NewReceipt()})
	}
	made := t.series[t.used]
	t.trail = t.trail[:0]
	pass.Findings, pass.Reported = strategy.Findings{}, false
	collector.Begin(s.thread, &g.wants, made.Open())
	if err := s.route(pass, g.Gate, collector, &t.trail); err != nil {
		return nil, err
	}
	collector.End()
	made.Close()
	if made.kept = len(t.nodes)+len(t.trail) <= maxNodes; made.kept {
		t.keep(int32(g.wants.BaseEffort), made)
	}
	return made, nil
}

// keep adds the trail below a root.
func (t *decisionTrie) keep(at int32, made *series) {
	for _, outcome := range t.trail {
		next := t.child(&t.nodes[at], outcome.chosen)
		if next == 0 {
			next = int32(len(t.nodes))
			t.nodes = append(t.nodes, node{decision: outcome, sibling: t.nodes[at].child})
			t.nodes[at].child = next
		}
		at = next
	}
	t.nodes[at].series = made
	t.used++
}
