// Package bill adds up what recorded calls cost, at each day's own prices. It says who and what
// the money went on, whether it keeps to a budget, why it differs from the bill of another
// period or group, and whether a turn has really become cheaper.
package bill

import (
	"context"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// maxKeys is the most keys that rows can have.
const maxKeys = 3

// Options say which calls to bill, and how.
type Options struct {
	replay.Options
	// Keys name the labels or dimensions of the rows. None is month.
	Keys   []string
	Budget *model.USD

	// AgainstPrevious compares the bill with that of the period before.
	AgainstPrevious bool
	// SinceMonth is set if Since was given as a month. While the newest call lies in that month,
	// the period is the month, and so the one before it is a whole month too.
	SinceMonth bool
	// Against compares it with that of the calls which have this value, in place of those
	// that Where asks for under the same name.
	Against *model.Label
}

// Check refuses options that cannot work, before any trace is read.
func (o *Options) Check() error {
	if len(o.Keys) > maxKeys {
		return fmt.Errorf("a bill takes at most %d --by, and %d were given; narrow it with --where instead",
			maxKeys, len(o.Keys))
	}
	for i, key := range o.Keys {
		if slices.Contains(o.Keys[:i], key) {
			return fmt.Errorf("--by %s is given twice; name each key once", key)
		}
	}
	switch a := o.Against; {
	case a != nil && len(o.Where[a.Name]) == 0:
		return fmt.Errorf("--against %s=%s needs the group to compare with it; add --where %[1]s=VALUE", a.Name, a.Value)
	case a != nil && slices.Contains(o.Where[a.Name], a.Value):
		return fmt.Errorf("--where and --against both name %s=%s, so the same calls are on both sides; name two groups",
			a.Name, a.Value)
	}
	return nil
}

// Run bills the calls that the options count.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Bill, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	opts.Options = opts.WithDefaults()
	opts.By, opts.RecordedPrices = "", false
	if len(opts.Keys) == 0 {
		opts.Keys = []string{"month"}
	}
	s, err := addUp(ctx, source, &opts)
	if err != nil {
		return nil, err
	}
	if s.whole.Calls == 0 {
		return nil, replay.ErrNoCalls
	}
	b := &report.Bill{
		By: opts.Keys, Total: s.total(), Rows: s.rows(), Dearest: s.dearest(), Days: s.dayCosts(),
		Traces: s.totals.Traces(), Provenance: s.totals.Provenance(),
	}
	b.Provenance.PricesAt = "recorded"
	if opts.Budget != nil {
		b.Budget = report.NewBudget(*opts.Budget, &b.Total, s.whole.uncheckedCalls())
	}
	b.Projection = s.project()
	notes := s.notes()
	if opts.AgainstPrevious || opts.Against != nil {
		if b.Change, err = s.compare(ctx, source, &notes); err != nil {
			return nil, err
		}
	}
	notes = append(notes, opts.Input.Notes...)
	b.Notes = notes
	return b, nil
}

// notes gives the engine's caveats on the recording. The others are about replaying it.
func (s *side) notes() report.Notes {
	notes := report.Notes{}
	for _, note := range s.totals.Notes(0) {
		if slices.Contains([]string{"synthetic", "unknown", "unlisted-model", "missing-summaries", "undated"}, note.Code) {
			notes = append(notes, note)
		}
	}
	// Where most of the cost is missing and no warning says why, the note that does becomes one.
	if !slices.ContainsFunc(notes, func(n report.Note) bool { return n.Warning }) &&
		2*(s.whole.UnknownCalls-s.whole.EstimatedCalls) > s.whole.Calls {
		for i := range notes {
			notes[i].Warning = notes[i].Code == "unknown"
		}
	}
	if s.undated > 0 && (s.opts.Since != 0 || s.opts.Until != 0) {
		notes.Warn("undated", "Calls with no date (%d) belong to no period, and are left out. "+
			"Without --since and --until they count.", s.undated)
	}
	return notes
}
