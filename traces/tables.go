package traces

import (
	"bytes"
	"context"
	"slices"

	"github.com/replay/replay/traces/internal/arrowfile"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/textfile"
)

// The formats in which a table of the trace schema may be saved.
var (
	// parquetTable has no Read, since its rows are read through the footer that
	// input.survey keeps.
	parquetTable = &importer.Format{
		Name: importer.TableName, Standing: importer.Table,
		Recognize: func(head importer.Head) bool { return bytes.HasPrefix(head.Text, []byte(parquetfile.Magic)) },
	}
	arrowTable = &importer.Format{
		Name: importer.TableName, Standing: importer.Table,
		Recognize: func(head importer.Head) bool {
			return bytes.HasPrefix(head.Text, []byte(arrowfile.FileMagic)) ||
				head.Named && bytes.HasPrefix(head.Text, []byte(arrowfile.StreamMagic))
		},
		Read: func(ctx context.Context, f *importer.File) (err error) {
			f.Columns, err = arrowfile.Read(ctx, f.Path, f.Bytes, f.Add)
			return err
		},
	}
	jsonLinesTable = &importer.Format{
		Name: importer.TableName, Standing: importer.Table,
		Recognize: func(head importer.Head) bool { return textfile.IsJSON(head.Text) },
		Read: func(_ context.Context, f *importer.File) (err error) {
			f.Columns, err = textfile.ReadJSONLines(f.Path, f.Text, f.Add)
			return err
		},
	}
	// csvTable is known only by its name, since source code and notes may quote one.
	csvTable = &importer.Format{
		Name: importer.TableName, Standing: importer.Table,
		Read: func(_ context.Context, f *importer.File) (err error) {
			f.Columns, err = textfile.ReadCSV(f.Path, f.Text, f.Add)
			return err
		},
	}
)

// tableByName gives the format that a file's name promises, or nil. It serves
// where no format recognises the content, which may be damaged.
func tableByName(head importer.Head) *importer.Format {
	is := func(extensions ...string) bool { return slices.Contains(extensions, head.Extension) }
	switch {
	case is(".parquet"):
		return parquetTable
	case is(".arrow", ".arrows", ".feather"):
		return arrowTable
	case is(".jsonl", ".ndjson"):
		return jsonLinesTable
	case is(".csv", ".tsv"), is(".txt", ".tab") && textfile.MayBeTable(head.Text), head.Named && !is(".json"):
		return csvTable
	}
	return nil
}
