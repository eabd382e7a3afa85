package traces

import (
	"github.com/replay/replay/traces/internal/atif"
	"github.com/replay/replay/traces/internal/claude"
	"github.com/replay/replay/traces/internal/claudestream"
	"github.com/replay/replay/traces/internal/codex"
	"github.com/replay/replay/traces/internal/gemini"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/langfuse"
	"github.com/replay/replay/traces/internal/litellm"
	"github.com/replay/replay/traces/internal/minisweagent"
	"github.com/replay/replay/traces/internal/opencode"
	"github.com/replay/replay/traces/internal/otel"
	"github.com/replay/replay/traces/internal/pi"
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
