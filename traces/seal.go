package traces

import (
	"encoding/json"
	"errors"
	"math"
	"math/bits"

	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/parquetfile"
)

// A seal is the note in a Parquet file of ours. It promises that each row group
// holds whole sessions in order, and that no session or call stands twice in the
// file, or in the files of one import.
type seal struct {
	Groups []span `json:"groups"`

	// Import is a digest of all that an import holds, in Files files, of which
	// this is number File, from 0. It is empty in a file from Write.
	Import string `json:"import,omitempty"`
	File   int    `json:"file"`
	Files  int    `json:"files"`
	Notes  notes  `json:"notes,omitzero"` // in the first file only
	// Clean is set if the calls hold no free text, key or address that the user did not ask for,
	// and the undated ones are marked. Releases before 1.2 promised neither.
	Clean bool `json:"clean,omitempty"`
}

// maxFiles is the most files that an import has.
const maxFiles = 1024

func readSeal(f *parquetfile.File) (*seal, error) {
	if f.Note == "" {
		return nil, nil
	}
	s := new(seal)
	if json.Unmarshal([]byte(f.Note), s) != nil || len(s.Groups) != len(f.Groups) || s.File < 0 || s.File >= s.Files || s.Files > maxFiles {
		return nil, errors.New("the Parquet file is damaged: its metadata does not fit it; copy or write it again")
	}
	return s, nil
}

// A span is the least and the greatest hash of some sessions.
type span [2]uint64

func only(hash uint64) span { return span{hash, hash} }

// shareOf gives which of n equal ranges, from 0, holds a hash.
func shareOf(hash uint64, n int) int {
	share, _ := bits.Mul64(hash, uint64(n))
	return int(share)
}

// overlaps reports whether the part may have a session in the span.
func (o Options) overlaps(s span) bool {
	return o.Parts == 0 || shareOf(s[0], o.Parts) < o.Part && o.Part <= shareOf(s[1], o.Parts)+1
}

// middle gives the hash in the middle of the file's range.
func (s *seal) middle() uint64 {
	width := math.MaxUint64 / uint64(s.Files)
	return width*uint64(s.File) + width/2
}

// holds reports whether a session falls to the part.
func (o Options) holds(session string) bool {
	return o.Parts == 0 || o.overlaps(only(merge.Hash(session)))
}
