package traces

import (
	"bytes"
	"context"
	"slices"

	"github.com/replay/replay/traces/internal/agents/atif"
	"github.com/replay/replay/traces/internal/agents/claude"
	"github.com/replay/replay/traces/internal/agents/claudestream"
	"github.com/replay/replay/traces/internal/agents/codex"
	"github.com/replay/replay/traces/internal/agents/gemini"
	"github.com/replay/replay/traces/internal/agents/minisweagent"
	"github.com/replay/replay/traces/internal/agents/opencode"
	"github.com/replay/replay/traces/internal/agents/pi"
	"github.com/replay/replay/traces/internal/agents/runningtotal"
	"github.com/replay/replay/traces/internal/gateways/langfuse"
	"github.com/replay/replay/traces/internal/gateways/litellm"
	"github.com/replay/replay/traces/internal/gateways/otel"
	"github.com/replay/replay/traces/internal/gateways/routerlog"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables/arrowfile"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
	"github.com/replay/replay/traces/internal/tables/textfile"
)

// importers lists the formats that are read. A file belongs to the first that
// recognises it, so a format stands above any looser one that would take its files.
var importers = []*record.Format{
	parquetTable,
	arrowTable,
	claudestream.Format,
	claude.Format,
	codex.Format,
	routerlog.Format,
	gemini.Format,
	pi.Format,
	opencode.Database,
	opencode.Journal,
	opencode.JSON,
	otel.JSON,
	otel.Binary,
	litellm.JSON,
	litellm.Table,
	langfuse.Format,
	atif.Format,
	minisweagent.Format,
	runningtotal.CodexExec,
	runningtotal.Copilot,
	jsonLinesTable,
}

// The formats in which a table of the trace schema may be saved.
var (
	// parquetTable has no Read, since its rows are read through the footer that
	// input.survey keeps.
	parquetTable = &record.Format{
		Name: record.TableName, Standing: record.Table,
		Recognize: func(head record.Head) bool { return bytes.HasPrefix(head.Text, []byte(parquetfile.Magic)) },
	}
	arrowTable = &record.Format{
		Name: record.TableName, Standing: record.Table,
		Recognize: func(head record.Head) bool {
			return bytes.HasPrefix(head.Text, []byte(arrowfile.FileMagic)) ||
				head.Named && bytes.HasPrefix(head.Text, []byte(arrowfile.StreamMagic))
		},
		Read: func(ctx context.Context, f *record.File) (err error) {
			f.Columns, err = arrowfile.Read(ctx, f.Path, f.Bytes, f.Add)
			return err
		},
	}
	jsonLinesTable = &record.Format{
		Name: record.TableName, Standing: record.Table,
		Recognize: func(head record.Head) bool { return textfile.IsJSON(head.Text) },
		Read: func(_ context.Context, f *record.File) (err error) {
			f.Columns, err = textfile.ReadJSONLines(f.Path, f.Text, f.Add)
			return err
		},
	}
	// csvTable is known only by its name, since source code and notes may quote one.
	csvTable = &record.Format{
		Name: record.TableName, Standing: record.Table,
		Read: func(_ context.Context, f *record.File) (err error) {
			f.Columns, err = textfile.ReadCSV(f.Path, f.Text, f.Add)
			return err
		},
	}
)

// tableByName gives the format that a file's name promises, or nil. It serves
// where no format recognises the content, which may be damaged.
func tableByName(head record.Head) *record.Format {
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
