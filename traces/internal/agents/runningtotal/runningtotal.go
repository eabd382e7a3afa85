// Package runningtotal recognises the files that give usage only as a running total.
// There are no calls in them to replay, so it says where the calls can be had.
package runningtotal

import (
	"context"

	"github.com/replay/replay/traces/internal/record"
)

// CodexExec is the saved output of "codex exec --json".
var CodexExec = notCounted(
	"the output of codex exec --json has only a running total, with no model or time; "+
		"name the run's rollout instead, which is under ~/.codex/sessions with the thread_id in its name",
	record.Shape{"thread_id", "type=thread.started"},
	record.Shape{"usage/cached_input_tokens", "type=turn.completed"},
)

// Copilot is the event log of Copilot CLI, or its output as JSON.
var Copilot = notCounted(
	"Copilot CLI logs prompt tokens only as a session's total; have it send OpenTelemetry spans to a collector "+
		"(set OTEL_EXPORTER_OTLP_ENDPOINT), and name the collector's file instead",
	record.Shape{"data/copilotVersion", "type=session.start"},
	record.Shape{"data/modelMetrics", "type=session.shutdown"},
	record.Shape{"data/turnId", "type=assistant.turn_start"},
	record.Shape{"usage/premiumRequests", "type=result"},
)

func notCounted(reason string, shapes ...record.Shape) *record.Format {
	return &record.Format{
		Recognize: record.Recognize(shapes...),
		Read:      func(context.Context, *record.File) error { return record.NotCounted(reason) },
	}
}
