package traces

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"

	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/tables"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// A seal is the note in a Parquet file of ours. It promises that each row group
// holds whole sessions in order, and that no session or call stands twice in the
// file, or in the files of one import.
type seal struct {
	Groups []hashRange `json:"groups"`

	// Import is a digest of all that an import holds, in Files files, of which
	// this is number File, from 0. It is empty in a file from Write.
	Import string `json:"import,omitempty"`
	File   int    `json:"file"`
	Files  int    `json:"files"`
	Notes  notes  `json:"notes,omitzero"` // in the first file only
	// Clean is set if the calls hold no free text, key or address that the user did not ask for,
	// and the undated ones are marked. Releases before 1.2 promised neither.
	Clean bool `json:"clean,omitzero"`
	// Newest is the time of the file's newest call. It is zero if none has a date, and before release 1.2.
	Newest model.Time `json:"newest,omitzero"`
}

// storedJSON writes the same bytes as earlier releases did, since digests are made of them.
var storedJSON = json.JoinOptions(json.Deterministic(true), json.FormatNilSliceAsNull(true),
	jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))

// maxFiles is the most files that an import has.
const maxFiles = 1024

func readSeal(f *parquetfile.File) (*seal, error) {
	if f.Note == "" {
		return nil, nil
	}
	s := new(seal)
	if json.Unmarshal([]byte(f.Note), s, storedJSON) != nil || len(s.Groups) != len(f.Groups) || s.File < 0 ||
		s.File >= s.Files || s.Files > maxFiles {
		return nil, errors.New("the Parquet file is damaged: its metadata does not fit it; copy or write it again")
	}
	return s, nil
}

func (s *seal) fileName() string { return fmt.Sprintf("calls-%.12s-%04d.parquet", s.Import, s.File+1) }

// A hashRange is the least and the greatest hash of some sessions.
type hashRange [2]uint64

func rangeOf(hash uint64) hashRange { return hashRange{hash, hash} }

// shareOf gives which of n equal ranges, from 0, holds a hash.
func shareOf(hash uint64, n int) int {
	share, _ := bits.Mul64(hash, uint64(n))
	return int(share)
}

// overlaps reports whether the part may have a session in the range.
func (o Options) overlaps(s hashRange) bool {
	return o.Parts == 0 || shareOf(s[0], o.Parts) < o.Part && o.Part <= shareOf(s[1], o.Parts)+1
}

// middle gives the hash in the middle of the file's range.
func (s *seal) middle() uint64 {
	width := math.MaxUint64 / uint64(s.Files)
	return width*uint64(s.File) + width/2
}

// holds reports whether a session falls to the part.
func (o Options) holds(session string) bool {
	return o.Parts == 0 || o.overlaps(rangeOf(merge.Hash(session)))
}

// Write stores the source's sessions as one Parquet file, which streams when it
// is opened by itself. They are merged as any rows are: calls are put in order,
// and those with the same id count once. The same sessions give the same bytes.
func Write(ctx context.Context, w io.Writer, source model.Source) error {
	merger := merge.New(merge.Budget)
	defer merger.Close()
	add := func(_ int, s *model.Session) error { return merger.Add(merge.Origin{}, s) }
	var err error
	if set, ok := source.(*Set); ok {
		err = set.each(ctx, cores(), true, add)
	} else {
		err = source.Each(ctx, 1, add)
	}
	if err != nil {
		return err
	}
	if err := merger.Resolve(ctx, cores()); err != nil {
		return err
	}
	out, err := newSealedWriter(w, merger.Labels(), merger.Columns(), seal{Files: 1})
	if err != nil {
		return err
	}
	if err := merger.Each(ctx, 1, func(_ int, s *merge.Session) error { return out.write(&s.Session) }); err != nil {
		return err
	}
	return out.close()
}

// A sealedWriter writes merged sessions, which come in order of hash.
type sealedWriter struct {
	file    *parquetfile.Writer
	seal    seal
	columns []tables.Column
	rows    int // in the current group
}

func newSealedWriter(w io.Writer, labels []string, columns []tables.Column, s seal) (*sealedWriter, error) {
	s.Clean = true
	for _, name := range labels {
		column, known := tables.Lookup(name)
		if known || name == "" || tables.Name(name) != name {
			return nil, fmt.Errorf("a label cannot be named %.80q; "+
				"use lower-case words joined by underscores, and no column of the schema", name)
		}
		columns = append(columns, column)
	}
	if len(columns) > tables.MaxColumns {
		return nil, fmt.Errorf("the traces have more than %d columns in all; remove the labels that are not needed",
			tables.MaxColumns)
	}
	fields := make([]tables.Field, len(columns))
	for i, c := range columns {
		fields[i] = tables.Field{Name: c.Name, Kind: c.Kind()}
	}
	return &sealedWriter{file: parquetfile.NewWriter(w, fields), seal: s, columns: columns}, nil
}

func (w *sealedWriter) write(s *model.Session) error {
	if len(s.Calls) == 0 {
		return nil
	}
	w.seal.Newest = max(w.seal.Newest, s.Newest())
	hash := merge.Hash(s.ID)
	if w.rows == 0 {
		w.seal.Groups = append(w.seal.Groups, rangeOf(hash))
	}
	w.seal.Groups[len(w.seal.Groups)-1][1] = hash
	err := w.file.Write(len(s.Calls), func(row, column int) tables.Cell {
		if column == 0 {
			return tables.TextCell(s.ID)
		}
		return w.columns[column].Get(&s.Calls[row])
	})
	if err != nil {
		return err
	}
	if w.rows += len(s.Calls); w.rows < parquetfile.GroupRows {
		return nil
	}
	w.rows = 0
	return w.file.EndGroup()
}

func (w *sealedWriter) close() error {
	note, err := json.Marshal(w.seal, storedJSON)
	if err != nil {
		return err
	}
	return w.file.Close(string(note))
}
