package recording

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/parquetfile"
)

// maxText bounds what a Parquet table may unpack to.
const maxText = 64 << 20

// parquetAsText writes a flat Parquet table as CSV, so that both pass through one reader.
func parquetAsText(f File) ([]byte, error) {
	var text bytes.Buffer
	w, rows := table.NewWriter(&text), 0
	err := parquetfile.ReadText(f.Name, f.Data, slices.Concat(schema.Required, schema.Optional), func(cells []string) error {
		size := text.Len()
		for _, cell := range cells {
			size += len(cell)
		}
		switch {
		case rows > maxRows:
			return errTooManyRows
		case size > maxText:
			return fmt.Errorf("it unpacks to more than %d MiB, the limit for a table of answers; drop the columns that are not needed", maxText>>20)
		}
		rows++
		w.Text(cells...)
		w.EndRow()
		return nil
	})
	if err == nil {
		err = w.Flush()
	}
	return text.Bytes(), err
}
