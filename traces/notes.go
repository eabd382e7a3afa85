package traces

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/traces/internal/gateways/routerlog"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// maxSkips is the most damaged lines of one log that are named.
const maxSkips = 100

// notes are what reading found besides calls. An import keeps them, so that
// replaying it says what replaying its sources would.
type notes struct {
	Damage    []damage           `json:"damage,omitempty"`
	Columns   []string           `json:"columns,omitempty"`   // warnings about tables
	Join      []string           `json:"join,omitempty"`      // warnings about decision logs
	Remarks   map[string]*remark `json:"remarks,omitempty"`   // by their text
	Uncounted map[string]string  `json:"uncounted,omitempty"` // why, by path
	Overlap   overlap            `json:"overlap,omitzero"`
	// Given holds the values of the labels that were given to imports, by name.
	Given map[string][]string `json:"given,omitempty"`
}

// An overlap is the calls that a release before 1.2 stored twice, and its warning about them.
type overlap struct {
	Calls   int64  `json:"calls"`
	Warning string `json:"warning"`
}

// damage is the skipped lines of one log.
type damage struct {
	Log   string `json:"log"` // knows the log again after it has moved or grown
	Path  string `json:"path"`
	Count int    `json:"count"`
	Lines []line `json:"lines"`
}

type line struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// A remark gathers the files of which an importer said the same thing.
type remark struct {
	Path   string         `json:"path"`   // the first of them
	Counts map[string]int `json:"counts"` // by the shortKey of each
}

// shortKey stands for a damage.Log where there may be one for every log.
func shortKey(log string) string { return strconv.FormatUint(xxhash.Sum64String(log), 36) }

func damageOf(in *input, f *record.File) damage {
	d := damage{Log: logByName(in, f), Path: storedPath(in.path), Count: len(f.Skipped)}
	if in.opening != 0 {
		d.Log = strconv.FormatUint(in.opening, 36)
	}
	for _, skip := range f.Skipped[:min(d.Count, maxSkips)] {
		d.Lines = append(d.Lines, line(skip))
	}
	return d
}

// logByName knows a log whose first line was not whole, or that a release before 1.2 read.
func logByName(in *input, f *record.File) string {
	return model.Mask(tables.Clean(fmt.Sprint(withoutCompression(path.Base(in.name)), " ", f.Began)))
}

func storedPath(path string) string { return model.Mask(strings.ToValidUTF8(path, "\uFFFD")) }

// gatherNotes prefers a log to what an import remembers of it: a line that was
// still being written then is whole now.
// In the same way it forgets an uncounted file whose folder has been read again.
func gatherNotes(inputs []*input, roots []root) notes {
	n := notes{Uncounted: map[string]string{}}
	known := map[string]bool{} // by shortKey
	for _, in := range inputs {
		if in.seal != nil {
			for text := range in.remarks { // of the free text in an old import
				n.remark(text, storedPath(in.path), "", 1)
			}
			continue
		}
		if in.uncounted != "" {
			n.Uncounted[storedPath(in.path)] = in.uncounted
		}
		key := shortKey(in.damage.Log)
		if in.found != nil {
			known[shortKey(logByName(in, in.found))], known[shortKey(logByName(in, &record.File{}))] = true, true
		}
		isCopy := func(d damage) bool { return d.Log == in.damage.Log && slices.Equal(d.Lines, in.damage.Lines) }
		if in.damage.Count > 0 && (!known[key] || in.opening == 0 || !slices.ContainsFunc(n.Damage, isCopy)) {
			n.Damage = append(n.Damage, in.damage)
		}
		known[key] = true
		for text, count := range in.remarks {
			n.remark(text, in.damage.Path, key, count)
		}
		if in.columns != nil {
			n.Columns = sortedSet(n.Columns, tables.Warnings(in.columns))
		}
	}
	for _, in := range inputs {
		if in.seal == nil {
			continue
		}
		n.recall(in.seal.Notes, known)
		for path, reason := range in.seal.Notes.Uncounted {
			if !slices.ContainsFunc(roots, func(r root) bool { return r.holds(path) }) {
				n.Uncounted[path] = reason
			}
		}
	}
	slices.SortFunc(n.Damage, func(a, b damage) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Log, b.Log)) })
	return n
}

// recall adds what an import kept of the logs that are not yet known, and makes them known.
func (n *notes) recall(kept notes, known map[string]bool) {
	n.Columns, n.Join = sortedSet(n.Columns, kept.Columns), append(n.Join, kept.Join...)
	// Releases before 1.2 took each such call for a turn, and said so. Turns are now estimated.
	n.Columns = slices.DeleteFunc(n.Columns, func(text string) bool {
		return strings.HasPrefix(text, "a trace has no turn column")
	})
	if kept.Overlap.Calls > n.Overlap.Calls {
		n.Overlap = kept.Overlap
	}
	recalled := map[string]bool{}
	for _, d := range kept.Damage {
		if key := shortKey(d.Log); !known[key] {
			n.Damage, recalled[key] = append(n.Damage, d), true
		}
	}
	for text, r := range kept.Remarks {
		for key, count := range cmp.Or(r, &remark{}).Counts {
			if !known[key] {
				n.remark(text, r.Path, key, count)
				recalled[key] = true
			}
		}
	}
	maps.Copy(known, recalled)
}

func (n *notes) remark(text, path, key string, count int) {
	if n.Remarks == nil {
		n.Remarks = map[string]*remark{}
	}
	r := n.Remarks[text]
	if r == nil {
		r = &remark{Path: path, Counts: map[string]int{}}
		n.Remarks[text] = r
	}
	r.Path = min(r.Path, path)
	r.Counts[key] += count
}

// sentences gives all but the damage. The routine ones are those about which the user can do nothing.
func (n *notes) sentences() (warnings, routine []string) {
	var remarks []string
	if n.Overlap.Calls > 0 {
		remarks = append(remarks, report.Sprintf("an earlier release stored %d calls twice; "+
			"import their files again to mend that", n.Overlap.Calls))
	}
	for _, text := range slices.Sorted(maps.Keys(n.Remarks)) {
		r, total := n.Remarks[text], 0
		for _, count := range r.Counts {
			total += count
		}
		where := r.Path
		if others := len(r.Counts) - 1; others == 1 {
			where += " and 1 more file"
		} else if others > 1 {
			where += report.Sprintf(" and %d more files", others)
		}
		if total > len(r.Counts) {
			where = report.Sprintf("%d in %s", total, where)
		}
		sentence := fmt.Sprintf("%s (%s)", text, where)
		if slices.ContainsFunc(importers, func(f *record.Format) bool { return slices.Contains(f.Routine, text) }) {
			routine = append(routine, sentence)
		} else {
			remarks = append(remarks, sentence)
		}
	}
	warnings = slices.Concat(uncountedWarnings(n.Uncounted), remarks, n.Columns)
	for _, sentence := range n.Join {
		if strings.HasPrefix(sentence, routerlog.Joined) {
			routine = append(routine, sentence)
		} else {
			warnings = append(warnings, sentence)
		}
	}
	return warnings, routine
}

func sortedSet(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// givenEarlier gathers notes.Given of the imports among the files.
func givenEarlier(inputs []*input) map[string][]string {
	given := map[string][]string{}
	for _, in := range inputs {
		if in.seal != nil {
			for name, values := range in.seal.Notes.Given {
				given[name] = sortedSet(given[name], values)
			}
		}
	}
	return given
}
