package bill

import (
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/causes"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A worker is the state of the fold: it adds one session at a time to its own sums.
//
// Neighbouring calls nearly always belong to the same groups. So they are added up as a stretch,
// which is posted to each of those groups once.
type worker struct {
	*sums
	opts     *Options
	splitter causes.Splitter
	keys     [][]*thread.Key // by breakdown

	session row

	stretch group
	// These say where the stretch belongs. Its day is zero if it has none.
	place, nextPlace []values // by breakdown
	day              model.Date
}

func newWorker(opts *Options) *worker {
	w := &worker{sums: newSums(opts), opts: opts}
	for _, b := range w.breakdowns {
		var keys []*thread.Key
		for _, name := range b.keys {
			keys = append(keys, thread.NewKey(name, opts.Zone))
		}
		w.keys = append(w.keys, keys)
	}
	w.place, w.nextPlace = make([]values, len(w.keys)), make([]values, len(w.keys))
	return w
}

// AddThread adds the counted calls of a thread to their groups.
func (w *worker) AddThread(s *evidence.Session, t *thread.Thread) error {
	var lastStep, lastCounted *thread.Call
	for i := range t.Calls {
		c := &t.Calls[i]
		if c.Slice != thread.Uncounted {
			if lastCounted == nil || mayDiffer(lastCounted, c) {
				if err := w.moveTo(s, t, c); err != nil {
					return err
				}
			}
			w.addCall(w.splitter.Split(t, c, lastStep, &w.stretch.Spending))
			lastCounted = c
		}
		if c.IsStep && c.Sized {
			lastStep = c
		}
	}
	return w.endStretch(s)
}

// mayDiffer is a quick test of whether two calls of a thread can belong to different groups. In
// every time zone, a day begins on a quarter of an hour.
func mayDiffer(a, b *thread.Call) bool {
	const quarter = model.Time(15 * time.Minute / time.Microsecond)
	return a.Origin != b.Origin || a.Time/quarter != b.Time/quarter || !thread.ShareLabels(a, b)
}

// moveTo ends the stretch in hand, unless the call belongs to it.
func (w *worker) moveTo(s *evidence.Session, t *thread.Thread, c *thread.Call) error {
	for i, keys := range w.keys {
		for j, key := range keys {
			w.nextPlace[i][j] = key.Of(t, c)
		}
	}
	var day model.Date
	if !c.Undated {
		day = thread.DayOf(c.Time, w.opts.Zone)
	}
	if day == w.day && slices.Equal(w.place, w.nextPlace) {
		return nil
	}
	err := w.endStretch(s)
	w.place, w.nextPlace, w.day = w.nextPlace, w.place, day
	return err
}

func (w *worker) addCall(e *tally.Entry) {
	c := e.Plan.Call
	tokens := c.Tokens.Prompt() + c.Tokens[model.Output]
	w.stretch.tokens.Add(&c.Tokens)
	if spec := c.Origin.Model.Spec; spec == nil || !c.Undated && spec.PriceOn(c.Time.Date()) == nil {
		w.stretch.unpricedTokens += tokens
	}
	switch {
	case e.Charge.Gaps&^(billing.MissingCount.Set()|billing.PartialOutput.Set()|billing.JevFailed.Set()) != 0:
		w.stretch.noRate++
	case c.Gaps&billing.MissingCount.Set() != 0:
		w.stretch.noCount++
	}
	if !w.opts.compares() || e.Charge.Total.Sign() == 0 {
		return
	}
	// A call that cannot be priced in full on both days, as on a retired model, keeps its own day's rates.
	card := c.Origin.Repriced.Tariff.At(c.Time).Card(c.Tokens.Prompt())
	if (card.Gaps(&c.Tokens)|e.Charge.Gaps)&billing.Unpriced != 0 {
		card = e.Order.Card
	}
	fees := e.Charge.Total.Sub(e.Charge.Tokens)
	uncached := model.Tokens{model.Uncached: c.Tokens.Prompt(), model.Output: c.Tokens[model.Output]}
	terms := &w.stretch.terms
	terms.Calls, terms.Tokens = terms.Calls+1, terms.Tokens+tokens
	terms.UncachedUSD = terms.UncachedUSD.Add(card.Cost(&uncached)).Add(fees)
	terms.BookUSD = terms.BookUSD.Add(card.Cost(&c.Tokens)).Add(fees)
	terms.KnownUSD = terms.KnownUSD.Add(e.Charge.Total)
}

func (w *worker) endStretch(s *evidence.Session) error {
	if w.stretch.Calls == 0 {
		return nil
	}
	for i := range w.breakdowns {
		if err := w.breakdowns[i].add(s, &w.place[i], &w.stretch); err != nil {
			return err
		}
	}
	if w.day != 0 {
		w.days[w.day] = w.days[w.day].Add(w.stretch.Likely())
	}
	w.session.add(&w.stretch)
	w.stretch = group{}
	return nil
}

// Add ends the session whose threads were just added.
func (w *worker) Add(o *evidence.Session) error {
	s := &w.session
	s.values[0], s.sessions = o.Session.ID, 1
	w.whole.add(&s.group)
	w.offerSession(s)
	if w.opts.compares() && o.Turns > 0 && o.Began != model.MaxTime && s.UnknownCalls == s.EstimatedCalls &&
		s.Known.Sign() > 0 {
		w.turns.add(thread.DayOf(o.Began, w.opts.Zone), s.Likely().Float()/float64(o.Turns))
	}
	w.session = row{}
	return nil
}

// Merge adds the sums of another worker.
func (w *worker) Merge(other *worker) error { return w.merge(other.sums) }
