package merge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/traces/internal/record"
)

// This file knows a call again in two inputs that share no id, such as a log and a gateway's
// record of the same requests. Two rows are alike if they have the same counts and start at
// about the same time. Within a session that makes them one call. Rows of two sessions must
// pass a further test, which across.go makes.

// source is equal for rows that are known to be different calls: those of one file with no ids,
// and those whose ids come from one format.
type source struct {
	format, unnamedSession string
	file, store            int
}

func (r *row) source() source {
	switch {
	case r.old, r.ID == "" && r.Store != 0:
		return source{store: r.Store}
	case r.ID == "":
		return source{file: r.File + 1}
	case record.IsUnnamed(r.session):
		return source{format: r.writer(), unnamedSession: r.session}
	}
	return source{format: r.writer()}
}

// writer names the format that wrote the row. It is empty where an old import does not show it.
func (r *row) writer() string {
	switch {
	case r.standing == record.Table:
		return record.TableName
	case r.old && r.standing == record.AgentLog:
		return r.agent()
	}
	return writerOf(&r.Call, r.standing)
}

// writerOf tells an agent's own telemetry from other programs' spans, which may share its files.
func writerOf(c *model.Call, standing record.Standing) string {
	if standing == record.Tracer && c.Labels.Get("agent") != "" {
		return "an agent's telemetry"
	}
	return c.ReadFrom
}

// agent names the one that made the call, if the format says. A table's label may mean anything.
func (r *row) agent() string {
	if r.standing == record.Table {
		return ""
	}
	return r.Labels.Get("agent")
}

// sameWriter reports whether one program may have written both rows. It would have given one
// call the same time and the same names in both.
func sameWriter(x, y *row) bool {
	unstated := x.standing == record.Unstated && y.standing != record.AgentLog ||
		y.standing == record.Unstated && x.standing != record.AgentLog
	return unstated || x.writer() == y.writer()
}

// byTrust puts first the row that is kept of two that are alike.
func byTrust(x, y *row) int {
	return cmp.Or(prefer(!x.Undated, !y.Undated), cmp.Compare(x.standing, y.standing), prefer(!x.old, !y.old),
		prefer(x.ID != "", y.ID != ""), prefer(!record.IsUnnamed(x.session), !record.IsUnnamed(y.session)),
		strings.Compare(x.writer(), y.writer()), cmp.Compare(y.sessionRows, x.sessionRows), prefer(x.fresh, y.fresh),
		strings.Compare(x.session, y.session))
}

// alike takes two rows with prompts of one size, and reports whether they may be one call.
func alike(x, y *row) bool {
	if x.source() == y.source() || x.session == y.session && toldApart(x, y) || !sameUsage(&x.Call, &y.Call) {
		return false
	}
	switch {
	case sameWriter(x, y):
		renamed := record.IsUnnamed(x.session) || record.IsUnnamed(y.session) || (x.old || y.old) && x.ID != "" && y.ID != ""
		// A row that was stored may have been corrected since, or moved to another partition.
		agree := !x.fresh || !y.fresh || x.Kind == y.Kind && x.Status == y.Status
		return sameInstant(x.Time, y.Time) && agree && (renamed || x.session == y.session && x.Thread == y.Thread)
	case x.agent() != y.agent() && x.agent() != "" && y.agent() != "":
		return false
	case x.Prompt() == 0:
		return x.Status == y.Status && overlapInTime(&x.Call, &y.Call)
	}
	return x.session == y.session || x.Undated || y.Undated || overlapInTime(&x.Call, &y.Call)
}

// toldApart reports whether an import has compared the rows already, with more of their sources at hand.
func toldApart(x, y *row) bool {
	return x.Store != 0 && x.Store == y.Store && !x.old && !y.old && (!x.fresh || !y.fresh)
}

// sameUsage allows for a count that one row lacks, or has only in part.
func sameUsage(x, y *model.Call) bool {
	isBound := func(c *model.Call) bool { return c.OutputPartial || !c.Output.Known() }
	inferred := x.Labels.Get(record.SharedOutputLabel)+y.Labels.Get(record.SharedOutputLabel) != ""
	more := cmp.Compare(x.Output.Or(0), y.Output.Or(0))
	sameOutput := more == 0 || more < 0 && isBound(x) || more > 0 && isBound(y) || inferred
	sameRead := x.CacheRead == y.CacheRead || !x.CacheRead.Known() || !y.CacheRead.Known()
	return sameOutput && sameRead && sameModel(x.Model, y.Model)
}

// sameModel takes a name that is not listed, such as a gateway's alias, for any model's.
func sameModel(x, y string) bool {
	if x == y {
		return true
	}
	a, b := pricebook.Builtin().Lookup(x), pricebook.Builtin().Lookup(y)
	return a == b || a == nil || b == nil
}

// sameInstant allows for a copy whose times were rounded to the millisecond or the second.
func sameInstant(x, y model.Time) bool {
	for _, unit := range []model.Time{1e6, 1e3} {
		if x%unit == 0 || y%unit == 0 {
			return max(x-y, y-x) < unit
		}
	}
	return x == y
}

// overlapInTime allows for two programs that stamp a call at different points, by different clocks.
func overlapInTime(x, y *model.Call) bool {
	const slack = time.Minute // two readings of real logs differed by up to 53 seconds
	end := func(c *model.Call) model.Time {
		return c.Time.Add(time.Duration(c.LatencyMS.Or(0))*time.Millisecond + slack)
	}
	return x.Time <= end(y) && y.Time <= end(x)
}

// A match is two rows that are alike, of which the first would be kept.
type match struct {
	kept, copy *row
	// calls counts those that the sessions of the two have in common.
	calls int
}

// findMatches takes rows with prompts of one size. Where those are many, it compares each only
// with its neighbours in time, so that the work grows no faster than the rows do.
func findMatches(rows []*row, visit func(match)) {
	const comparisons, fewestNeighbours = 1 << 16, 8
	// Where several sources repeat a row, the first repeats of all stand together, then the second.
	type repeated struct {
		source
		time model.Time
	}
	seen := make(map[repeated]int, len(rows))
	slices.SortFunc(rows, byPosition)
	for _, r := range rows {
		key := repeated{r.source(), r.Time}
		r.repeat = seen[key]
		seen[key]++
	}
	slices.SortStableFunc(rows, func(x, y *row) int {
		return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(x.repeat, y.repeat))
	})
	reach := max(fewestNeighbours, comparisons/len(rows))
	for i, x := range rows {
		for _, y := range rows[i+1 : min(len(rows), i+1+reach)] {
			switch {
			case !alike(x, y):
			case cmp.Or(byTrust(x, y), byPosition(x, y)) < 0:
				visit(match{kept: x, copy: y})
			default:
				visit(match{kept: y, copy: x})
			}
		}
	}
}

func byPosition(x, y *row) int { return cmp.Or(strings.Compare(x.session, y.session), inOrder(x, y)) }

// chooseMatches gives the matches that hold. A call stands for one row of each other source, and
// the nearest in time is taken. An old import may hold any number of copies of one call.
func chooseMatches(matches []match) (chosen []match) {
	distance := func(m match) time.Duration { return m.kept.Time.Sub(m.copy.Time).Abs() }
	slices.SortFunc(matches, func(x, y match) int {
		if order := cmp.Or(cmp.Compare(y.calls, x.calls), byTrust(x.kept, y.kept),
			cmp.Compare(distance(x), distance(y))); order != 0 {
			return order
		}
		return cmp.Or(byPosition(x.kept, y.kept), byPosition(x.copy, y.copy))
	})
	copies, original := map[*row][]*row{}, map[*row]*row{}
	for _, m := range matches {
		kept := cmp.Or(original[m.kept], m.kept)
		if original[m.copy] != nil || kept == m.copy {
			continue
		}
		joining := slices.Concat(copies[m.copy], []*row{m.copy})
		clashes := func(r *row) bool {
			if r.old && kept.fresh && sameInstant(r.Time, kept.Time) {
				return false
			}
			return r.source() == kept.source() ||
				slices.ContainsFunc(copies[kept], func(c *row) bool { return c.source() == r.source() })
		}
		if slices.ContainsFunc(joining, clashes) {
			continue
		}
		for _, r := range joining {
			original[r] = kept
		}
		copies[kept], chosen = append(copies[kept], joining...), append(chosen, m)
	}
	for i := range chosen {
		chosen[i].kept = original[chosen[i].copy]
	}
	return chosen
}

// withoutLookalikes takes the distinct rows of a session, and makes one of those that are alike.
func (m *Merger) withoutLookalikes(rows []*row, found *Copies) []*row {
	if !slices.ContainsFunc(rows, func(r *row) bool { return r.source() != rows[0].source() }) {
		return rows
	}
	slices.SortFunc(rows, func(x, y *row) int { return cmp.Compare(x.Prompt(), y.Prompt()) })
	var matches []match
	for rest := rows; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Prompt() == rest[0].Prompt() {
			n++
		}
		if n > 1 {
			matches = matches[:0]
			findMatches(rest[:n], func(alike match) { matches = append(matches, alike) })
			for _, chosen := range chooseMatches(matches) {
				found.count(chosen)
				chosen.copy.dropped, chosen.kept.copies = true, append(chosen.kept.copies, chosen.copy)
			}
		}
		rest = rest[n:]
	}
	return m.withCopiesFolded(rows)
}

// withCopiesFolded removes the rows that were dropped, and completes the others from their copies.
func (m *Merger) withCopiesFolded(rows []*row) []*row {
	rows = slices.DeleteFunc(rows, func(r *row) bool { return r.dropped })
	for i, r := range rows {
		if len(r.copies) > 0 {
			rows[i] = m.combine(r, r.copies, record.Tracer)
			rows[i].copies = nil
		}
	}
	return rows
}

// Copies counts the calls that stood in two inputs with no id to tie them, and that count once.
type Copies struct {
	Calls int64
	// Files are the Origin.File of the first two inputs that had a call in common.
	Files [2]int
}

func (c *Copies) count(m match) {
	// A table that is imported again meets its own rows, which is no news.
	if m.kept.Held != m.copy.Held && sameWriter(m.kept, m.copy) {
		return
	}
	c.add(Copies{1, [2]int{m.kept.File, m.copy.File}})
}

func (c *Copies) add(more Copies) {
	if more.Calls > 0 && (c.Calls == 0 || slices.Compare(more.Files[:], c.Files[:]) < 0) {
		c.Files = more.Files
	}
	c.Calls += more.Calls
}
