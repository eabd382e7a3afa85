// Package runningtotal recognises the files that give usage only as a running total.
// There are no calls in them to replay, so it says where the calls can be had.
package runningtotal

import (
	"context"

	"github.com/replay/replay/traces/internal/feed"
	"github.com/replay/replay/traces/internal/importer"
)

// CodexExec is the saved output of "codex exec --json".
var CodexExec = notCounted(
	"the output of codex exec --json has only a running total, with no model or time; "+
		"name the run's rollout instead, which is under ~/.codex/sessions with the thread_id in its name",
	feed.Shape{"thread_id", "type=thread.started"},
	feed.Shape{"usage/cached_input_tokens", "type=turn.completed"},
)

// Copilot is the event log of Copilot CLI, or its output as JSON.
var Copilot = notCounted(
	"Copilot CLI logs prompt tokens only as a session's total; have it send OpenTelemetry spans to a collector "+
		"(set OTEL_EXPORTER_OTLP_ENDPOINT), and name the collector's file instead",
	feed.Shape{"data/copilotVersion", "type=session.start"},
	feed.Shape{"data/modelMetrics", "type=session.shutdown"},
	feed.Shape{"data/turnId", "type=assistant.turn_start"},
	feed.Shape{"usage/premiumRequests", "type=result"},
)

func notCounted(reason string, shapes ...feed.Shape) *importer.Format {
	return &importer.Format{
		Recognize: feed.Recognize(shapes...),
		Read:      func(context.Context, *importer.File) error { return importer.NotCounted(reason) },
	}
}
