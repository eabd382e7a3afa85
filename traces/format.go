package traces

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/schema"
)

// formatOf gives the format of a file, or nil if it has none that is read.
func formatOf(head importer.Head) *importer.Format {
	for _, format := range importers {
		if format.Recognize(head) {
			return format
		}
	}
	return tableByName(head)
}

// survey recognises the file, and reads what must be known of all files before
// the rows of any: a Parquet file's footer, and a rollout's parent.
func (in *input) survey(ctx context.Context, head []byte) error {
	if err := errors.Join(ctx.Err(), in.open()); err != nil {
		return err
	}
	in.compression = compressionOf(in.file)
	text, n, err := in.readHead(head)
	if start := string(head[:min(n, 2)]); start == "\xff\xfe" || start == "\xfe\xff" {
		in.utf16 = true
		text, n, err = in.readHead(head)
	}
	in.opening = hashOpening(head[:n])
	in.format = formatOf(importer.Head{Text: head[:n], Name: strings.ToLower(path.Base(in.name)), Extension: in.extension(), Named: in.named})
	switch {
	case in.format == nil:
		return in.fault(fmt.Errorf("%w or a log; name Parquet, Arrow, CSV, or JSON Lines with one object on each line", schema.ErrNoTrace))
	case err != nil && err != io.EOF && err != io.ErrUnexpectedEOF: //nolint:errorlint // a wrapped one is damage
		return in.fault(err)
	case (in.format == parquetTable || in.format == arrowTable) && in.compression != nil:
		return in.fault(errors.New("only text may be compressed as a whole; unzip it"))
	case in.format == parquetTable:
		if err = in.openParquet(); err == nil {
			return nil
		}
		export := formatOf(importer.Head{Columns: parquetfile.ColumnNames(in.bytes())})
		if export == nil {
			return in.fault(err)
		}
		in.format, in.parquet = export, nil
	case in.format.Lineage != nil:
		in.thread, in.parent = in.format.Lineage(in.path, io.MultiReader(bytes.NewReader(head[:n]), text))
	}
	return in.close()
}

// readHead fills head from the start of the file's text, and gives the rest.
func (in *input) readHead(head []byte) (rest io.Reader, n int, err error) {
	if rest, err = in.text(in.bytes()); err != nil {
		return nil, 0, err
	}
	n, err = io.ReadFull(rest, head)
	return rest, n, err
}

func (in *input) openParquet() (err error) {
	if in.parquet, err = parquetfile.Open(in.path, in.file, in.size); err != nil {
		return err
	}
	for _, g := range in.parquet.Groups {
		in.given += g.Rows
	}
	in.seal, err = readSeal(in.parquet)
	return err
}

// hashOpening hashes the first lines of a text, as many as tell it from other files. It gives
// zero if even those are not whole yet.
func hashOpening(head []byte) uint64 {
	const shortest = 100
	skipped := min(shortest, len(head))
	switch end := bytes.IndexByte(head[skipped:], '\n'); {
	case end >= 0:
		return xxhash.Sum64(bytes.TrimSpace(head[:skipped+end]))
	case len(head) == importer.HeadSize:
		return xxhash.Sum64(head)
	}
	return 0
}
