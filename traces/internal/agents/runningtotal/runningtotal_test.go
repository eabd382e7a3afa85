package runningtotal

import (
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

func TestFilesAreNamedWithTheirRemedy(t *testing.T) {
	recordtest.Run(t, CodexExec, []recordtest.Case{{
		Name:  "codex exec",
		Files: []string{recordtest.Lines("Reading prompt from stdin...", `{"type":"thread.started","thread_id":"t"}`), `{"type":"turn.completed","usage":{"cached_input_tokens":1}}`},
		Want:  []string{"error: rollout ~/.codex/sessions"},
	}})
	recordtest.Run(t, Copilot, []recordtest.Case{{
		Name:  "Copilot CLI",
		Files: []string{`{"type":"session.start","data":{"copilotVersion":"1.0.0"}}`, `{"type":"session.shutdown","data":{"modelMetrics":{}}}`},
		Want:  []string{"error: OpenTelemetry"},
	}})
}
