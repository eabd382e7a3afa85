// Package spantree finds the calls among the spans of a trace.
//
// Frameworks report one call on several nested spans, and add calls up on the span
// of an agent. The innermost span is the one to count: it is nearest to the provider,
// and has the cache counts.
package spantree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// The roles of a span, as Part.Role has them. Any other span has none. A span's Call
// holds its labels and its usage, and may be nil if it has neither.
const (
	Request = "request" // to a model; its counts may be unknown
	Agent   = "agent"   // Part.Name names it, and any usage is the sum of its calls
	Tool    = "tool"    // a request inside it is never the one that encloses it
)

type span struct {
	*record.Part
	parent   *span
	children []*span
	placed   bool

	thread, lead string // lead is the outermost agent above it
	wrapper      *span  // the nearest request above it that has usage, with no agent or tool between

	// What lies inside it. The first two look no further than an agent or a tool.
	wrapsRequest, wrapsUsage, holdsUsage bool
}

func (s *span) hasUsage() bool {
	return s.Call != nil && (s.Call.Uncached.Known() || s.Call.Output.Known())
}

func (s *span) isBoundary() bool { return s.Role == Agent || s.Role == Tool }

// Settle adds the calls of one trace. A span that names no session or lacks a label
// takes that of another span, since many writers put them only on the root.
func Settle(trace string, parts []record.Part) error {
	spans := parentsFirst(parts)
	var session string
	var labels model.Labels
	for _, s := range spans {
		s.lookUp()
		session = cmp.Or(session, s.Session)
		if s.Call != nil {
			labels = withLabels(labels, s.Call.Labels)
		}
	}
	for _, s := range slices.Backward(spans) {
		s.tellParent()
	}
	// Neighbouring calls of one file and session are added together, which is much faster.
	room := batches.Get().(*[batchSize]model.Call)
	defer batches.Put(room)
	batch := room[:0]
	for i, s := range spans {
		before := len(batch)
		var err error
		if batch, err = s.appendCalls(batch); err == nil && len(batch) == before {
			err = s.withdraw()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.File.Path, err)
		}
		for j := before; j < len(batch); j++ {
			c := &batch[j]
			c.Thread, c.Turn, c.Labels = cmp.Or(c.Thread, s.thread), trace, withLabels(c.Labels, labels)
		}
		switch {
		case len(batch) == before:
		case session == "":
			s.File.Note("a call's trace names no session, so it counts as a session of one turn; "+
				"record a session or conversation id to replay routing across turns", 1)
		default:
			s.File.Note("spans record no turns, so the calls of each trace count as one turn", 1)
		}
		goesOn := i+1 < len(spans) && spans[i+1].File == s.File && spans[i+1].Session == s.Session
		if len(batch) == 0 || goesOn && len(batch) < batchSize {
			continue
		}
		if err := record.Add(s.File, cmp.Or(s.Session, session, trace), batch...); err != nil {
			return err
		}
		batch = batch[:0]
	}
	return nil
}

const batchSize = 64

var batches = sync.Pool{New: func() any { return new([batchSize]model.Call) }}

// parentsFirst links the spans, each once, in an order that does not depend on that
// of the parts. Of the copies of a span it keeps the one that saw most output.
func parentsFirst(parts []record.Part) []*span {
	output := func(p *record.Part) int64 {
		if p.Call == nil {
			return -2
		}
		return p.Call.Output.Or(-1)
	}
	slices.SortFunc(parts, func(a, b record.Part) int {
		return cmp.Or(strings.Compare(a.ID, b.ID), cmp.Compare(output(&b), output(&a)),
			strings.Compare(b.Session, a.Session), strings.Compare(a.File.Path, b.File.Path))
	})
	parts = slices.CompactFunc(parts, func(a, b record.Part) bool { return a.ID == b.ID })
	spans := make([]span, len(parts))
	for i := range parts {
		s := &spans[i]
		s.Part = &parts[i]
		if j, found := slices.BinarySearchFunc(parts, s.Parent,
			func(p record.Part, id string) int { return strings.Compare(p.ID, id) }); found {
			s.parent, spans[j].children = &spans[j], append(spans[j].children, s)
		}
	}
	order := make([]*span, 0, len(spans))
	grow := func(root *span) {
		root.parent, root.placed = nil, true
		order = append(order, root)
		for next := len(order) - 1; next < len(order); next++ {
			for _, child := range order[next].children {
				if !child.placed {
					child.placed, order = true, append(order, child)
				}
			}
		}
	}
	for i := range spans {
		if spans[i].parent == nil {
			grow(&spans[i])
		}
	}
	for i := range spans { // those that damaged ids have put in a circle
		if !spans[i].placed {
			grow(&spans[i])
		}
	}
	return order
}

// lookUp learns what lies above the span. An agent inside another is a thread.
func (s *span) lookUp() {
	if p := s.parent; p != nil {
		s.thread, s.lead = p.thread, p.lead
		if p.Role == Request && p.hasUsage() {
			s.wrapper = p
		} else if !p.isBoundary() {
			s.wrapper = p.wrapper
		}
	}
	if s.Role == Agent && s.Name != "" {
		if s.lead, s.thread = cmp.Or(s.lead, s.Name), s.Name; s.Name == s.lead {
			s.thread = ""
		}
	}
}

func (s *span) tellParent() {
	p := s.parent
	if p == nil {
		return
	}
	p.holdsUsage = p.holdsUsage || s.holdsUsage || s.hasUsage()
	if !s.isBoundary() {
		p.wrapsUsage = p.wrapsUsage || s.wrapsUsage || s.hasUsage()
		p.wrapsRequest = p.wrapsRequest || s.wrapsRequest || s.Role == Request
	}
}

// appendCalls appends what the span is to be counted as.
func (s *span) appendCalls(calls []model.Call) ([]model.Call, error) {
	switch {
	case s.Role == Agent && s.hasUsage() && !s.holdsUsage:
		s.File.Note("an agent's span gives only the sum of its calls, which is booked as side calls that no arm routes", 1)
		pieces, err := s.File.Split(*s.Call)
		return append(calls, pieces...), err
	case s.Role != Request || s.wrapsUsage:
	case s.hasUsage():
		return append(calls, s.completed()), nil
	case s.wrapper != nil || s.wrapsRequest || s.parent != nil && s.parent.Role == Agent && s.parent.hasUsage() &&
		!s.parent.holdsUsage:
	// Another span answers for it.
	case s.Call == nil || s.Call.Status != model.OK:
		s.File.Note("a request that failed has no token counts, and is not counted", 1)
	default:
		return append(calls, *s.Call), nil
	}
	return calls, nil
}

// withdraw takes back what an import made of the span while it lacked the spans around it.
func (s *span) withdraw() error {
	if s.Call == nil || s.Call.ID == "" || s.File.Withdraw == nil {
		return nil
	}
	before := []model.Call{*s.Call}
	if s.Role == Agent {
		var err error
		if before, err = s.File.Split(*s.Call); err != nil {
			return err
		}
	}
	for _, c := range before {
		if err := s.File.Withdraw(c.ID); err != nil {
			return err
		}
	}
	return nil
}

// completed gives the span's call, with what only a wrapper of the same call knows.
func (s *span) completed() model.Call {
	c := *s.Call
	if c.Status = model.OK; s.wrapper == nil {
		return c
	}
	outer := s.wrapper.Call
	c.Model, c.Effort = cmp.Or(c.Model, outer.Model), cmp.Or(c.Effort, outer.Effort)
	c.ServiceTier = cmp.Or(c.ServiceTier, outer.ServiceTier)
	var own, wrapped record.Sum
	own.Add(&c)
	wrapped.Add(outer)
	if !c.CacheRead.Known() && own.Prompt() == wrapped.Prompt() && c.Output == outer.Output {
		c.Uncached = outer.Uncached
		c.CacheRead = outer.CacheRead
		c.CacheWrite = outer.CacheWrite
		c.CacheWriteLong = outer.CacheWriteLong
	}
	return c
}

func withLabels(labels, more model.Labels) model.Labels {
	for _, l := range more {
		labels = labels.With(l.Name, l.Value)
	}
	return labels
}
