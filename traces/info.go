package traces

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/traces/internal/importer"
)

// describe completes the Info.
func (s *Set) describe() {
	var digests []string
	var files []*input
	for _, in := range s.inputs {
		if files = append(files, in); in.journal != nil {
			files = append(files, in.journal)
		}
	}
	for _, in := range files {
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
	missing := missingFiles(s.inputs)
	s.info.Warnings = slices.Concat(missing, s.notes.warnings())
	s.info.Incomplete = len(missing)+len(s.notes.Damage)+len(s.notes.Uncounted) > 0 ||
		slices.ContainsFunc(slices.Collect(maps.Keys(s.notes.Remarks)), importer.SaysMissing)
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
