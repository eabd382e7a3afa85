package merge

import (
	"cmp"
	"slices"
	"time"

	"github.com/replay/replay/model"
)

// An Overlap measures the calls that seem to stand in two inputs, such as logs and
// a table made from them. No id ties them, so they count twice.
type Overlap struct {
	Calls, Sessions, Tokens int64
	// Files are the Origin.File of two inputs that overlap in the first of the
	// sessions, by id.
	Files   [2]int
	session string
}

func (o *Overlap) add(more Overlap) {
	if more.Calls == 0 {
		return
	}
	if o.Calls == 0 || more.session < o.session {
		o.Files, o.session = more.Files, more.session
	}
	o.Calls += more.Calls
	o.Sessions += more.Sessions
	o.Tokens += more.Tokens
}

// Overlap gives what Resolve found.
func (m *Merger) Overlap() Overlap { return m.overlap }

func (o Origin) isLog() bool    { return o.Began != 0 }
func (o Origin) isExport() bool { return o.Began == 0 && o.Store == 0 }

// source is equal for rows that are known to be different calls: those of one
// file, and those whose ids come from the same sort of input.
func (r *row) source() int {
	const exportsWithIDs, othersWithIDs = -1, -2
	switch {
	case r.ID == "":
		return r.File
	case r.isExport():
		return exportsWithIDs
	}
	return othersWithIDs
}

// overlapAmong takes the distinct rows of a session. Rows from different sources
// seem to be one call if they have the same counts and start in the same second.
// A log and an export may not agree on when a call starts, so there the counts decide.
func overlapAmong(session string, rows []*row) (o Overlap) {
	if !slices.ContainsFunc(rows, func(r *row) bool { return r.File != rows[0].File && r.source() != rows[0].source() }) {
		return o
	}
	timed := !slices.ContainsFunc(rows, (*row).isLog) || !slices.ContainsFunc(rows, (*row).isExport)
	type likeness struct {
		prompt, output int64
		second         model.Time
	}
	type group struct {
		first *row // its source holds the originals
		spare int  // originals that no other source has matched yet
	}
	groups := make(map[likeness]group, len(rows))
	bySource := slices.SortedFunc(slices.Values(rows), func(x, y *row) int { return cmp.Or(x.source()-y.source(), x.File-y.File) })
	for _, r := range bySource {
		key := likeness{prompt: prompt(&r.Call), output: r.Output.Or(0)}
		if timed {
			key.second = r.Time / model.Time(time.Second.Microseconds())
		}
		g := groups[key]
		switch {
		case key.prompt == 0:
		case g.first == nil || g.first.source() == r.source():
			groups[key] = group{cmp.Or(g.first, r), g.spare + 1}
		case g.spare > 0:
			if o.Calls == 0 {
				o = Overlap{Sessions: 1, Files: [2]int{g.first.File, r.File}, session: session}
			}
			o.Calls, o.Tokens = o.Calls+1, o.Tokens+key.prompt+key.output
			groups[key] = group{g.first, g.spare - 1}
		}
	}
	return o
}
