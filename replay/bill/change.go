package bill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

// ErrNoPeriod refuses AgainstPrevious without a Since.
var ErrNoPeriod = errors.New("--against previous needs a period; add --since, such as --since 30d or --since 2026-12")

func (o *Options) compares() bool { return o.AgainstPrevious || o.Against != nil }

// compare bills the other period or group, and says why this side differs from it.
func (s *side) compare(ctx context.Context, source model.Source, notes *report.Notes) (*report.BillChange, error) {
	c, opts := &report.BillChange{BookDate: s.opts.PricesAt}, *s.opts
	var other string // for messages
	switch a := opts.Against; {
	case a != nil:
		opts.Where = maps.Clone(opts.Where)
		opts.Where[a.Name] = []string{a.Value}
		c.Against = a.Name + "=" + model.Mask(a.Value)
		other = "with " + c.Against + " among those that are counted"
	case opts.Since == 0:
		return nil, ErrNoPeriod
	default:
		opts.Since, opts.Until = s.previous()
		c.Against, c.BeforeSince, c.BeforeUntil = "previous", &opts.Since, &opts.Until
		other = fmt.Sprintf("in the period before, from %s to %s", s.dayOf(opts.Since), s.dayOf(opts.Until-1))
	}
	before, err := addUp(ctx, source, &opts)
	switch {
	case err != nil:
		return nil, err
	case before.whole.Calls == 0:
		return nil, fmt.Errorf("--against %s: there is no call %s, and so nothing to compare with; "+
			"the traces run from %s to %s",
			c.Against, other, s.dayOf(min(s.oldest, s.newest)), s.dayOf(s.newest))
	case !before.whole.terms.Positive() || !s.whole.terms.Positive():
		return nil, fmt.Errorf(`--against %s: one side has no call with a price; `+
			`bill each without --against to see what is missing`, c.Against)
	}
	c.Before, c.After, c.BeforeTerms, c.AfterTerms = before.total(), s.total(), before.whole.terms, s.whole.terms
	c.Factors, c.Largest = report.SplitChange(&c.BeforeTerms, &c.AfterTerms)
	c.LargestIn, c.PerTurn = locate(c, c.Largest, before, s), judgeTurns(before, s)
	if opts.AgainstPrevious && c.Largest == report.Volume {
		c.Unequal = unequalPeriods(c, before, s)
	}
	s.noteOtherSide(before, notes)
	return c, nil
}

// idleDays is the most days without a call, such as a long weekend, that are no gap at the end of a period.
const idleDays = 3

// unequalPeriods gives nil if the traces cover about as many days of each period.
func unequalPeriods(c *report.BillChange, before, after *side) *report.UnequalPeriods {
	covered := func(s *side) int64 {
		last := s.newest
		if s.opts.Until != 0 {
			last = min(last, s.opts.Until-1)
		}
		return int64(s.dayOf(last)-s.dayOf(max(s.opts.Since, s.oldest))) + 1
	}
	u := &report.UnequalPeriods{BeforeDays: covered(before), AfterDays: covered(after)}
	if max(u.BeforeDays-u.AfterDays, u.AfterDays-u.BeforeDays) <= idleDays {
		return nil
	}
	u.Next = slices.MaxFunc(report.Factors()[1:], func(f, g report.Factor) int {
		return cmp.Compare(math.Abs(c.Factors[f].Float()), math.Abs(c.Factors[g].Float()))
	})
	u.NextIn = locate(c, u.Next, before, after)
	return u
}

// locate finds the groups that hold most of a factor.
//
// A factor is a fraction of two sums. A group's part of its change is how much further the group
// pulls that fraction from its earlier value than it did before. The parts add up to the whole,
// and count a move of work between groups, or to a new one, as well as a change within one.
func locate(c *report.BillChange, factor report.Factor, before, after *side) []report.FactorPart {
	const leastShare, mostForKey = 0.2, 3
	parts := []report.FactorPart{}
	was, is := c.BeforeTerms.Value(factor), c.AfterTerms.Value(factor)
	if was == is {
		return parts
	}
	pull := func(g *evidence.Group[row], whole *report.Terms) float64 {
		if g == nil {
			return 0
		}
		over, under := g.Sums.terms.Fraction(factor)
		if factor == report.Volume {
			return over
		}
		_, all := whole.Fraction(factor)
		return (over - was*under) / all
	}
	for i := 1; i < len(after.breakdowns); i++ {
		key, earlier, later := after.breakdowns[i].keys[0], before.breakdowns[i].groups, after.breakdowns[i].groups
		both := maps.Clone(earlier)
		maps.Copy(both, later)
		if a := after.opts.Against; len(both) < 2 || thread.IsPeriod(key) || a != nil && a.Name == key {
			continue
		}
		var found []report.FactorPart
		for v := range both {
			if share := (pull(later[v], &c.AfterTerms) - pull(earlier[v], &c.BeforeTerms)) / (is - was); share >= leastShare {
				amount := decimal.NewFromFloat(share * c.Factors[factor].Float()).Round(4)
				found = append(found, report.FactorPart{Key: key, Value: v, USD: model.USDOf(amount)})
			}
		}
		slices.SortFunc(found, func(a, b report.FactorPart) int {
			return cmp.Or(cmp.Compare(math.Abs(b.USD.Float()), math.Abs(a.USD.Float())), cmp.Compare(a.Value, b.Value))
		})
		parts = append(parts, found[:min(mostForKey, len(found))]...)
	}
	return parts
}

// noteOtherSide adds what the other side lacks, and whatever makes the two unlike in length.
func (s *side) noteOtherSide(before *side, notes *report.Notes) {
	for _, note := range before.notes() {
		if note.Code != "undated" && !slices.Contains(*notes, note) {
			// One warning of a kind is enough for a first screen.
			note.Warning = note.Warning && !slices.ContainsFunc(*notes, func(n report.Note) bool { return n.Code == note.Code })
			note.Text = "On the side that is compared with: " + note.Text
			*notes = append(*notes, note)
		}
	}
	if s.totals.Traces().UnmarkedTurns+before.totals.Traces().UnmarkedTurns > 0 {
		notes.Add("unmarked-turns", "Some calls do not record their turn, so their cost for each turn is less sure.")
	}
	if !s.opts.AgainstPrevious {
		return
	}
	const gap = idleDays * 24 * time.Hour
	if s.oldest.Sub(before.opts.Since) > gap {
		notes.Warn("short-period", "The traces begin on %s, well into the period before, which makes volume seem to rise. "+
			"Import older logs, or take a shorter period.", s.dayOf(s.oldest))
	}
	end := s.opts.Until
	if end == 0 && s.opts.SinceMonth && s.isMonth() {
		end = s.monthStart(1)
	}
	if end != 0 && end.Sub(s.newest) > gap {
		notes.Warn("short-period", "The traces end on %s, well before the period does, which makes volume seem to fall. "+
			"To compare equal lengths, use --since with days, such as 30d.", s.dayOf(s.newest))
	}
}
