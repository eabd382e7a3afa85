package pi

import (
	"fmt"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

func header(id string, second int) string {
	return fmt.Sprintf(`{"type":"session","version":3,"id":%q,"timestamp":"2026-12-01T09:00:%02dZ","cwd":"C:\\code\\shop"}`, id, second)
}

// answer gives one that was asked for at a second, and took two.
func answer(second int, more string) string {
	return fmt.Sprintf(`{"type":"message","timestamp":"2026-12-01T09:00:%02dZ","message":{"role":"assistant","content":[{"text":"SECRET"}],`+
		`"model":"claude-opus-4-6","timestamp":17961156%02d000,%s}}`, second+2, second, more)
}

const (
	prompt = `{"type":"message","message":{"role":"user","content":"SECRET"}}`
	counts = `"usage":{"input":3,"cacheRead":100,"cacheWrite":40,"cacheWrite1h":30,"output":9}`
	zeros  = `"usage":{"input":0,"cacheRead":0,"cacheWrite":0,"output":0}`
)

var cases = []recordtest.Case{
	{
		Name: "prompts start turns, and the thinking level is the effort",
		Files: []string{recordtest.Lines(header("s", 0), `{"type":"thinking_level_change","thinkingLevel":"high"}`, prompt, answer(1, counts+`,"responseId":"msg_1"`),
			answer(4, counts), `{"type":"thinking_level_change","thinkingLevel":"off"}`, prompt, answer(9, counts), `{"type":"custom","message":"SECRET"}`)},
		Want: []string{"session=s id=msg_1: at=1 ms=2000 turn=1 effort=high 3/100/40/9 long=30 project=shop agent=pi", "at=4 turn=1", "at=9 turn=2 effort=minimal"},
	},
	{
		Name: "zeros are unknown after an abort, and free if no answer began",
		Files: []string{recordtest.Lines(header("s", 0), answer(1, zeros+`,"stopReason":"aborted"`), answer(4, zeros+`,"stopReason":"error"`),
			answer(7, counts+`,"stopReason":"aborted"`))},
		Want: []string{"cut ///", "rejected ///", "cut 3/100/40/9 partial=true"},
	},
	{
		Name: "summaries and warming are side calls",
		Files: []string{recordtest.Lines(header("s", 0), answer(1, counts),
			`{"type":"usage","kind":"cache_warm","timestamp":"2026-12-01T09:00:05Z","model":"claude-haiku-4-5",`+counts+`}`,
			`{"type":"compaction","timestamp":"2026-12-01T09:00:06Z","summary":"SECRET",`+counts+`}`, answer(7, counts), answer(10, counts))},
		Want: []string{"step", "side model=claude-haiku-4-5", "side model=claude-opus-4-6 3/100/40/9", "step compacted=true", "compacted=false"},
	},
	{
		Name:  "a session that has lost its header is named after its file, whatever that is called",
		Path:  "caf\xe9.jsonl",
		Files: []string{answer(1, counts)},
		Want:  []string{"3/100/40/9 agent=pi"},
	},
	{
		Name: "a fork's copies belong to the original",
		Files: []string{
			recordtest.Lines(header("z-original", 0), answer(1, counts), answer(40, counts)),
			recordtest.Lines(header("fork", 10), answer(1, counts), answer(11, counts)),
		},
		Want: []string{"session=fork at=11", "session=z-original at=1", "session=z-original at=40"},
	},
}

func TestRead(t *testing.T) { recordtest.Run(t, Format, cases) }

func FuzzRead(f *testing.F) { recordtest.Fuzz(f, Format, cases) }
