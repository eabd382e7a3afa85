package traces

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/replay/replay/traces/internal/arrowfile"
	"github.com/replay/replay/traces/internal/claude"
	"github.com/replay/replay/traces/internal/codex"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/routerlog"
	"github.com/replay/replay/traces/internal/schema"
	"github.com/replay/replay/traces/internal/textfile"
)

// A format is a way of saving calls. To add one, name it here, recognise it in
// formatOf, and read it in loader.read.
type format int

const (
	noFormat format = iota
	parquetFormat
	arrowFormat
	claudeFormat
	codexFormat
	routerFormat
	jsonLinesFormat
	csvFormat
)

// headSize is how much of a file's text shows its format.
const headSize = 64 << 10

// formatOf goes by content where it can. A name counts where a file's start is
// damaged, and for separated values, which source code and notes may quote.
func (in *input) formatOf(head []byte) format {
	begins := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	is := func(extensions ...string) bool { return slices.Contains(extensions, in.extension()) }
	switch {
	case begins(parquetfile.Magic):
		return parquetFormat
	case begins(arrowfile.FileMagic), begins(arrowfile.StreamMagic) && in.named:
		return arrowFormat
	case claude.Recognize(head):
		return claudeFormat
	case codex.Recognize(head):
		return codexFormat
	case routerlog.Recognize(head):
		return routerFormat
	case textfile.IsJSON(head):
		return jsonLinesFormat
	case is(".parquet"):
		return parquetFormat
	case is(".arrow", ".arrows", ".feather"):
		return arrowFormat
	case is(".jsonl", ".ndjson"):
		return jsonLinesFormat
	case is(".csv", ".tsv"), is(".txt", ".tab") && textfile.MayBeTable(head), in.named && !is(".json"):
		return csvFormat
	}
	return noFormat
}

// survey recognises the file, and reads what must be known of all files before
// the rows of any: a Parquet file's footer, and a rollout's parent.
func (in *input) survey(ctx context.Context, head []byte) error {
	if err := errors.Join(ctx.Err(), in.open()); err != nil {
		return err
	}
	n := 0
	text, err := in.text(in.bytes())
	if err == nil {
		n, err = io.ReadFull(text, head)
	}
	in.format = in.formatOf(head[:n])
	switch {
	case in.format == noFormat:
		return in.fault(fmt.Errorf("%w or a log; name Parquet, Arrow, CSV, or JSON Lines with one object on each line", schema.ErrNoTrace))
	case err != nil && err != io.EOF && err != io.ErrUnexpectedEOF: //nolint:errorlint // a wrapped one is damage
		return in.fault(err)
	case (in.format == parquetFormat || in.format == arrowFormat) && in.zipped():
		return in.fault(errors.New("only text may be gzipped; unzip it"))
	case in.format == parquetFormat:
		return in.fault(in.openParquet())
	case in.format == codexFormat:
		if start, err := codex.Read(in.path, firstLines(io.MultiReader(bytes.NewReader(head[:n]), text))); err == nil {
			in.thread, in.parent = start.Thread, start.Parent
		}
	}
	return in.close()
}

func (in *input) openParquet() (err error) {
	if in.parquet, err = parquetfile.Open(in.path, in.file, in.size); err != nil {
		return err
	}
	for _, g := range in.parquet.Groups {
		in.calls += g.Rows
	}
	in.seal, err = readSeal(in.parquet)
	return err
}
