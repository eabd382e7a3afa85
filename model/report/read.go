package report

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// maxBytes bounds the JSON that Read takes. The largest breakdown writes about 300 MB.
const maxBytes = 512 << 20

// Read reads a record of any kind. The name is for errors.
func Read(r io.Reader, name string) (Record, error) {
	text, size, err := pack(io.LimitReader(table.Decode(r), maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if size > maxBytes {
		return nil, fmt.Errorf("%s: larger than %d MB, the limit for a report; is it the right file?", name, maxBytes>>20)
	}
	var h Header
	if err := text.decode(&h); err != nil {
		return nil, unreadable(name, err)
	}
	if h.Format > Format {
		return nil, fmt.Errorf("%s: report format %d is newer than this program's %d; upgrade replay", name, h.Format, Format)
	}
	all := records()
	record, ok := all[h.Kind]
	if !ok {
		return nil, unreadable(name,
			&model.UnknownNameError{What: "kind of report", Name: h.Kind, Valid: slices.Sorted(maps.Keys(all))})
	}
	if err := text.decode(record); err != nil {
		return nil, unreadable(name, err)
	}
	return record, nil
}

func unreadable(name string, err error) error {
	return fmt.Errorf("%s: %w; give a JSON report, as \"-o report.json\" writes it", name, err)
}

// packedJSON is a report's text, which is read once for its kind and again for its figures. It is
// kept compressed, since it is otherwise twice as large as the record that it describes.
type packedJSON []byte

func pack(r io.Reader) (_ packedJSON, size int64, err error) {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.BestSpeed)
	if err != nil {
		return nil, 0, err
	}
	if size, err = io.Copy(w, r); err == nil {
		err = w.Close()
	}
	return packed.Bytes(), size, err
}

func (p packedJSON) open() io.Reader { return flate.NewReader(bytes.NewReader(p)) }

// decode follows the rules of encoding/json, but does not hold the whole text as that does.
func (p packedJSON) decode(v any) error {
	err := json.UnmarshalRead(p.open(), v, jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))
	if err == nil {
		return nil
	}
	text, _ := io.ReadAll(p.open()) // it was packed here
	return table.LocateJSON(text, err)
}
