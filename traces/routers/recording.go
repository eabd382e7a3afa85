// Package routers reads the files that routers write about themselves. A recording holds a
// decision router's answers: in our own JSON form, as a flat table in CSV or Parquet, or as
// askjev's cases and reports. A usage file holds the ucode router's sums for one session.
//
// A recording is whole or it is refused: a case that was passed over would change every
// rate in silence.
package routers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// A File is the content of a file, and the name that messages call it.
type File struct {
	Name string
	Data []byte
}

// A Named is a recording, and the name of the file that holds its answers.
type Named struct {
	Name string
	*decision.Recording
}

// Read gives the recordings in some files, in their order and with no faults. A file of
// askjev's cases is no recording itself: it labels the askjev reports among the rest.
func Read(files ...File) ([]Named, error) {
	sources := make([]source, 0, len(files))
	var cases *source
	for _, f := range files {
		s, err := open(f)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		case s.form != askjevCases:
			sources = append(sources, s)
		case cases != nil:
			return nil, fmt.Errorf("%s and %s are both askjev's cases; give one, with its reports", cases.Name, f.Name)
		default:
			cases = &s
		}
	}
	items, err := readCases(cases, sources)
	if err != nil {
		return nil, err
	}
	recordings := make([]Named, len(sources))
	for i, s := range sources {
		rec, err := s.read(items)
		if err == nil {
			err = firstFault(rec)
		}
		if _, placed := errors.AsType[*table.Error](err); placed {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		recordings[i] = Named{s.Name, rec}
	}
	return recordings, nil
}

func firstFault(rec *decision.Recording) error {
	faults := rec.Faults()
	switch len(faults) {
	case 0:
		return nil
	case 1:
		return faults[0]
	}
	return fmt.Errorf("%w; later cases have faults too", faults[0])
}

type form uint8

const (
	ownJSON form = iota
	askjevCases
	askjevReport
	textTable
	parquetTable
)

// A source is a file whose form is known. If that is JSON, its data is UTF-8.
type source struct {
	File
	form form
}

func open(f File) (source, error) {
	if bytes.HasPrefix(f.Data, []byte(parquetfile.Magic)) {
		return source{f, parquetTable}, nil
	}
	text, err := io.ReadAll(table.Decode(bytes.NewReader(f.Data)))
	if err != nil {
		return source{}, err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && !strings.EqualFold(filepath.Ext(f.Name), ".json") {
		return source{f, textTable}, nil
	}
	f.Data = text
	var top map[string]jsontext.Value
	if err := unmarshal(text, &top); err != nil {
		return source{}, err
	}
	switch {
	case top["sha256"] != nil && top["kind"] != nil:
		return source{}, errors.New(`it is a report, not a recording; "replay verify" reads those`)
	case top["router"] != nil || top["format"] != nil:
		return source{f, ownJSON}, nil
	case top["predictions"] != nil:
		return source{f, askjevReport}, nil
	case top["cases"] != nil && top["catalogue"] == nil && top["config"] == nil:
		return source{f, askjevCases}, nil
	}
	return source{}, errors.New(
		`it is no recording, which has "format", "router" and "cases", and neither askjev's "cases" nor its "predictions"`)
}

func (s source) read(items *askjevDataset) (*decision.Recording, error) {
	switch s.form {
	case ownJSON:
		return readJSON(s.Data)
	case askjevReport:
		return items.readReport(s.Data)
	case parquetTable:
		text, err := parquetAsText(s.File)
		if err != nil {
			return nil, err
		}
		s.Data = text
	}
	return readTable(s.File)
}

func unmarshal(data []byte, v any, opts ...json.Options) error {
	if err := json.Unmarshal(data, v, opts...); err != nil {
		return table.LocateJSON(data, err)
	}
	return nil
}
