package merge

import (
	"errors"
	"math"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// The sink is the one way by which calls go from a file to the merger. Whatever their format,
// it notes that format, takes out what must not be kept, and checks them against any cost that
// their record gives.

// Budget is the bytes of rows that are held before they go to a temporary file.
const Budget = 16 << 20

// A Sink takes the calls and parts of any number of files, side by side.
type Sink struct {
	Merger *Merger
	// HasStored must be set at the start if some rows will come from an earlier import.
	HasStored bool

	keep  []string
	parts *spill

	mu         sync.Mutex
	holders    []holder
	cacheApart map[string]bool // by Part.Writer
}

// NewSink gives a sink for files of some formats. It keeps the named columns even if they hold free text.
func NewSink(formats []*record.Format, keep []string) *Sink {
	return &Sink{Merger: New(Budget, formats...), keep: keep, parts: newSpill(Budget), cacheApart: map[string]bool{}}
}

// Close removes the temporary files.
func (s *Sink) Close() error { return errors.Join(s.Merger.Close(), s.parts.Close()) }

// Connect leads what a format finds in a file to the sink. A file that is clean has been through one before.
func (s *Sink) Connect(f *record.File, format *record.Format, origin Origin, clean bool) {
	cleaner := &Cleaner{Keep: s.keep}
	if format.Standing == record.Table {
		cleaner.Drop = func(column string) {
			s.Merger.dropLabel(origin.File, column)
			f.Note(DroppedNote(column), 1)
		}
	}
	var run sessionRun
	labelled := len(s.Merger.Given.Now) > 0 && !origin.Held && !origin.Recalled
	f.Add = func(session *model.Session) error {
		if err := run.extend(session); err != nil {
			return err
		}
		own := *session // a table's reader goes on with its session, and must find the name unchanged
		if !clean {
			cleaner.Clean(&own)
		}
		if origin.Store == 0 {
			if err := admit(f, format, own.Calls); err != nil {
				return err
			}
		}
		for i := 0; i < len(own.Calls) && labelled; i++ {
			own.Calls[i].Labels = s.Merger.Given.inherit(own.Calls[i].Labels, s.Merger.Given.Now)
		}
		f.Taken += int64(len(own.Calls))
		origin.Began = f.Began
		return s.Merger.Add(origin, &own)
	}
	f.Retract = func(session string, ids []string) error {
		for i, id := range ids {
			ids[i] = CleanName(id)
		}
		return s.Merger.Retract(CleanName(session), ids)
	}
	if s.HasStored {
		f.Withdraw = func(id string) error { return s.Merger.Withdraw(CleanName(id)) }
	}
	if format.Settle != nil {
		f.Hold = s.hold(format, f)
	}
}

// admit completes calls that no import holds yet.
func admit(f *record.File, format *record.Format, calls []model.Call) error {
	for i := range calls {
		c := &calls[i]
		c.ReadFrom = format.Name
		followLoggedCost(c)
		if total, ok := record.StatedTotal(c); ok {
			if err := f.CountPieces(total.Prompt()); err != nil {
				return err
			}
		}
	}
	return nil
}

// A sessionRun counts neighbouring rows of one session, so that a file with too
// many is refused before the rest of it is read.
type sessionRun struct {
	id   string
	rows int
}

func (r *sessionRun) extend(s *model.Session) error {
	if s.ID != r.id {
		*r = sessionRun{id: s.ID}
	}
	if r.rows += len(s.Calls); r.rows > tables.MaxSessionCalls {
		return tables.LongSession(s.ID)
	}
	return nil
}

// followLoggedCost fills in the service tier and the cache lifetime that a record leaves out, where
// only one choice of them gives the cost that it logged. Programs work that cost out from list
// prices, so those are what it is held against, whatever prices the user then replays with.
func followLoggedCost(c *model.Call) {
	if c.Logged == nil || c.Logged.Sign() <= 0 || !c.Uncached.Known() || !c.Output.Known() {
		return
	}
	book := pricebook.Builtin()
	spec := book.Lookup(c.Model)
	if spec == nil {
		return
	}
	price := spec.PriceOn(c.Time.Date())
	if price == nil {
		return
	}
	tiers := []string{book.ServiceTier(c.Model, c.ServiceTier)}
	if tiers[0] == "" {
		// Where two tiers have one price, the usual name comes first.
		tiers = append(tiers, "priority", "fast", "flex", "batch", "ultrafast")
	}
	longs := []model.Count{c.CacheWriteLong}
	if !c.CacheWriteLong.Known() && c.CacheWrite.Or(0) > 0 && price.Rates[model.CacheWriteLong].Valid {
		longs = []model.Count{model.CountOf(0), c.CacheWrite}
	}
	var found *model.Call
	var foundFactor float64
	for _, tier := range tiers {
		multiplier, sold := spec.ServiceFactor(price, tier)
		if !sold {
			continue
		}
		factor := multiplier.InexactFloat64()
		for _, long := range longs {
			if !isLogged(factor*listCost(price, c, long.Or(0)), c.Logged.Float()) {
				continue
			}
			if found != nil && (factor != foundFactor || long != found.CacheWriteLong) {
				return // the cost is too small to tell them apart
			}
			if found == nil {
				found, foundFactor = &model.Call{ServiceTier: tier, CacheWriteLong: long}, factor
			}
		}
	}
	if found != nil {
		c.ServiceTier, c.CacheWriteLong = found.ServiceTier, found.CacheWriteLong
	}
}

// isLogged allows for a program that rounds to a millionth of a dollar.
func isLogged(cost, logged float64) bool { return math.Abs(cost-logged) <= 0.51e-6 }

// listCost gives what a call's tokens cost at the standard tier, or NaN if a rate is missing.
func listCost(price *model.Price, c *model.Call, long int64) (usd float64) {
	var rates model.Rates
	for _, band := range price.Bands() {
		if c.Prompt() > band.Above {
			rates = band.Rates.Billed()
		}
	}
	for class, n := range (model.Tokens{c.Uncached.Or(0), c.CacheRead.Or(0), c.CacheWrite.Or(0) - long, long, c.Output.Or(0)}) {
		switch rate := rates[class]; {
		case n == 0:
		case !rate.Valid:
			return math.NaN()
		default:
			usd += float64(n) * float64(rate.Decimal.CoefficientInt64()) * math.Pow10(int(rate.Decimal.Exponent())-6)
		}
	}
	return usd
}
