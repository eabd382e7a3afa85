package traces

import (
	"github.com/replay/replay/traces/internal/claude"
	"github.com/replay/replay/traces/internal/claudestream"
	"github.com/replay/replay/traces/internal/codex"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/routerlog"
	"github.com/replay/replay/traces/internal/runningtotal"
)

// importers lists the formats that are read. A file belongs to the first that
// recognises it, so a format stands above any looser one that would take its files.
var importers = []*importer.Format{
	parquetTable,
	arrowTable,
	claudestream.Format,
	claude.Format,
	codex.Format,
	routerlog.Format,
	runningtotal.CodexExec,
	runningtotal.Copilot,
	jsonLinesTable,
}
