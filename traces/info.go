package traces

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/schema"
)

// maxSkips is the most damaged lines of one log that are named.
const maxSkips = 100

// notes are what reading found besides calls. An import keeps them, so that
// replaying it says what replaying its sources would.
type notes struct {
	Damage  []damage `json:"damage,omitempty"`
	Columns []string `json:"columns,omitempty"` // warnings about tables
	Join    []string `json:"join,omitempty"`    // warnings about decision logs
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

func damageOf(in *input, log *agentlog.File) damage {
	name := strings.TrimSuffix(path.Base(in.name), ".gz")
	d := damage{Log: schema.Clean(fmt.Sprint(name, " ", log.Began)), Path: strings.ToValidUTF8(in.path, "\uFFFD"), Count: len(log.Skipped)}
	for _, skip := range log.Skipped[:min(d.Count, maxSkips)] {
		d.Lines = append(d.Lines, line(skip))
	}
	return d
}

// gatherNotes prefers a log to what an import remembers of it: a line that was
// still being written then is whole now.
func gatherNotes(inputs []*input) notes {
	var n notes
	known := map[string]bool{}
	for _, in := range inputs {
		if known[in.damage.Log] = true; in.damage.Count > 0 {
			n.Damage = append(n.Damage, in.damage)
		}
		if in.columns != nil && in.seal == nil {
			n.Columns = sortedSet(n.Columns, schema.Warnings(in.columns))
		}
	}
	for _, in := range inputs {
		if in.seal == nil {
			continue
		}
		kept := in.seal.Notes
		n.Columns, n.Join = sortedSet(n.Columns, kept.Columns), append(n.Join, kept.Join...)
		for _, d := range kept.Damage {
			if !known[d.Log] {
				n.Damage = append(n.Damage, d)
			}
		}
		for _, d := range kept.Damage {
			known[d.Log] = true
		}
	}
	slices.SortFunc(n.Damage, func(a, b damage) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Log, b.Log)) })
	return n
}

func sortedSet(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// describe completes the Info.
func (s *Set) describe(warnings []string) {
	var digests []string
	for _, in := range s.inputs {
		digest := hex.EncodeToString(in.sha256)
		if in.sha256 != nil {
			s.info.Files = append(s.info.Files, File{in.path, in.size, digest})
		}
		if in.seal != nil && in.seal.Import != "" { // every part reads the footer, and that has a digest of the calls
			digest = hex.EncodeToString(in.parquet.Footer[:])
		}
		digests = append(digests, digest)
	}
	slices.Sort(digests)
	s.info.Fingerprint = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(digests, "\n"))))
	for _, d := range s.notes.Damage {
		s.info.SkippedLines += d.Count
		for _, l := range d.Lines {
			s.info.Skipped = append(s.info.Skipped, Skip{d.Path, l.Line, l.Reason})
		}
	}
	s.info.Warnings = slices.Concat(warnings, missingFiles(s.inputs), s.notes.Columns, s.notes.Join)
}

// missingFiles warns of each import of which only some files were read.
func missingFiles(inputs []*input) (warnings []string) {
	present := map[string]map[int]bool{}
	var firsts []*input
	for _, in := range inputs {
		if in.seal == nil || in.seal.Import == "" {
			continue
		}
		if present[in.seal.Import] == nil {
			present[in.seal.Import], firsts = map[int]bool{}, append(firsts, in)
		}
		present[in.seal.Import][in.seal.File] = true
	}
	for _, in := range firsts {
		if n := len(present[in.seal.Import]); n < in.seal.Files {
			warnings = append(warnings, fmt.Sprintf("%s is of an import of %d files, of which %d were found, so sessions may be missing; name the whole folder, or import again",
				in.path, in.seal.Files, n))
		}
	}
	return warnings
}
