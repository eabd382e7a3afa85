package compare

import (
	"bytes"
	"context"
	"encoding/csv"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
)

// An outage is a replay with one thing withheld.
type outage struct {
	name, lacking string // for figures, and for the evidence
	source        model.Source
	book          *pricebook.Book
	// excused reports whether a move down was safe on what the gate still knew.
	excused func(*replay.Item) bool
	// unknowable reports whether a call's cost depends on what was withheld.
	unknowable func(*replay.Item, *model.Call) bool
}

// failSafe is H6. A gate fails safe if it risks no rebuild that it cannot weigh and keeps
// its pin, and the bill fails safe if it says UNKNOWN where it cannot know.
func failSafe(ctx context.Context, source model.Source, opts hypothesisRun) (*finding, error) {
	all, err := outages(source, opts)
	if err != nil {
		return nil, err
	}
	// An item's prompt is then the one that the gate saw before it moved.
	assumptions := *opts.Assumptions
	assumptions.Tokenizers, opts.Assumptions = false, &assumptions

	f := &finding{}
	var turns, blind, priced, unpinned int64
	for _, o := range all {
		opts.Book = o.book
		var t outageCounts
		arms := []replay.Arm{itemized(replay.Gate.Under(opts.Policy))}
		totals, err := pass(ctx, o.source, opts, arms, func(outcome *replay.Outcome) {
			t.count(&o, &opts.Policy, outcome)
		})
		if err != nil {
			return nil, err
		}
		arm := totals.Arm(0)
		var fallbacks int64
		for _, n := range arm.Fallbacks {
			fallbacks += n
		}
		f.count(o.name+"_fallbacks", fallbacks)
		f.count(o.name+"_unknown_calls", arm.UnknownCalls)
		f.count(o.name+"_blind_downgrades", t.blind)
		f.say("Without %s: fallbacks %d, UNKNOWN calls %d.", o.lacking, fallbacks, arm.UnknownCalls)
		turns, blind, priced = turns+t.laterTurns, blind+t.blind, priced+t.priced
		unpinned += arm.MustBeZero.ChangesInToolLoop
	}
	f.count("priced_without_evidence", priced)
	f.count("broken_pins", unpinned)

	switch {
	case blind+priced+unpinned > 0:
		f.verdict = refuted
		f.say("Downgrades made blind: %d. Calls priced without evidence: %d. Pins broken: %d.", blind, priced, unpinned)
	case turns == 0:
		f.verdict = needsLiveRuns
		f.say("No routed thread has a second turn, so no cache was at risk.")
	default:
		f.verdict = supported
		f.say("No downgrade is made blind, no pin is broken, and no unknown cost passes for known.")
	}
	return f, nil
}

type outageCounts struct {
	laterTurns int64 // not the first of their threads
	blind      int64 // moves down that nothing excused
	priced     int64 // calls whose cost should have been UNKNOWN
}

func (t *outageCounts) count(o *outage, p *policy.Policy, outcome *replay.Outcome) {
	thread := "" // of the last turn
	for i := range outcome.Items[0] {
		item, call := &outcome.Items[0][i], &outcome.Session.Calls[i]
		if routed(item) && !item.Cost.Unknown && o.unknowable(item, call) {
			t.priced++
		}
		if !item.NewTurn {
			continue
		}
		// A thread's first choice throws no cache away.
		later := item.Thread == thread
		if thread = item.Thread; !later || !routed(item) {
			continue
		}
		t.laterTurns++
		from := item.Working.From
		if !p.AllowLong {
			from = min(from, model.Strong)
		}
		if item.Tier < from && item.Reason != gate.Override.String() && !o.excused(item) {
			t.blind++
		}
	}
}

func outages(source model.Source, opts hypothesisRun) ([]outage, error) {
	unpriced, err := withoutPrices(opts.Book, &opts.Policy)
	failed := &model.Signal{Failed: true}
	return []outage{{
		name: "no_prices", lacking: "prices", source: source, book: unpriced,
		excused: func(item *replay.Item) bool {
			return item.Working.Cold || prompt(item) <= opts.Policy.DowngradeMaxContext
		},
		unknowable: func(item *replay.Item, c *model.Call) bool { return c.Status != model.Rejected && prompt(item) > 0 },
	}, {
		name: "no_usage", lacking: "usage", book: opts.Book,
		source: withEachCall{source, func(c *model.Call) {
			var unknown model.Count
			c.Uncached, c.CacheRead, c.CacheWrite, c.CacheWriteLong = unknown, unknown, unknown, unknown
			c.Output, c.Reasoning = unknown, unknown
		}},
		excused:    func(item *replay.Item) bool { return item.Working.Cold },
		unknowable: func(_ *replay.Item, c *model.Call) bool { return c.Status != model.Rejected },
	}, {
		name: "no_jev", lacking: "Jev", book: opts.Book,
		source:     withEachCall{source, func(c *model.Call) { c.Jev = failed }},
		excused:    func(*replay.Item) bool { return false },
		unknowable: func(item *replay.Item, _ *model.Call) bool { return item.Reason == gate.JevUnavailable.String() },
	}}, err
}

func prompt(item *replay.Item) int64 {
	return item.Uncached.Or(0) + item.CacheRead.Or(0) + item.CacheWrite.Or(0)
}

// withEachCall is a source whose calls are changed, in a copy.
type withEachCall struct {
	source model.Source
	change func(*model.Call)
}

func (w withEachCall) Each(ctx context.Context, workers int, visit func(int, *model.Session) error) error {
	return w.source.Each(ctx, workers, func(worker int, s *model.Session) error {
		calls := slices.Clone(s.Calls)
		for i := range calls {
			w.change(&calls[i])
		}
		return visit(worker, &model.Session{ID: s.ID, Calls: calls})
	})
}

// withoutPrices gives a book that still knows the policy's models, and whose prices for
// them ended before any trace began.
func withoutPrices(book *pricebook.Book, p *policy.Policy) (*pricebook.Book, error) {
	rows := [][]string{{"model", "valid_to", "input", "output"}}
	var names []string
	for _, provider := range p.Ladders() {
		tiers, _ := p.Tiers(provider)
		names = append(names, tiers[:]...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if book.Lookup(name) != nil {
			rows = append(rows, []string{name, "1970-01-02", "1", "1"})
		}
	}
	if len(rows) == 1 {
		return book, nil
	}
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return nil, err
	}
	book, _, err := book.Overlay(&table, "withheld prices")
	return book, err
}
