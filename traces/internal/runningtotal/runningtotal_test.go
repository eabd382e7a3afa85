package runningtotal

import (
	"testing"

	"github.com/replay/replay/traces/internal/feed/feedtest"
)

func TestFilesAreNamedWithTheirRemedy(t *testing.T) {
	feedtest.Run(t, CodexExec, []feedtest.Case{{
		Name:  "codex exec",
		Files: []string{feedtest.Lines("Reading prompt from stdin...", `{"type":"thread.started","thread_id":"t"}`), `{"type":"turn.completed","usage":{"cached_input_tokens":1}}`},
		Want:  []string{"error: rollout ~/.codex/sessions"},
	}})
	feedtest.Run(t, Copilot, []feedtest.Case{{
		Name:  "Copilot CLI",
		Files: []string{`{"type":"session.start","data":{"copilotVersion":"1.0.0"}}`, `{"type":"session.shutdown","data":{"modelMetrics":{}}}`},
		Want:  []string{"error: OpenTelemetry"},
	}})
}
