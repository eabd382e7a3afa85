package minisweagent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

func run(calls int, messages ...string) string {
	return fmt.Sprintf(`{"info":{"exit_status":"Submitted","submission":%q,"model_stats":{"api_calls":%d},`+
		`"config":{"model":{"model_name":"gpt-5","model_kwargs":{"reasoning_effort":"high","api_key":"SECRET"}}}},`+
		`"messages":[{"role":"system","content":"SECRET"},%s],"trajectory_format":"mini-swe-agent-1.1","instance_id":"task-1"}`,
		strings.Repeat("SECRET", 20_000), calls, strings.Join(messages, ","))
}

func reply(role, id, usage string) string {
	return fmt.Sprintf(`{"role":%q,"content":"SECRET","extra":{"response":{"id":%q,"model":"gpt-5-2025-08-07","created":1796115601,"usage":%s}}}`, role, id, usage)
}

const chat = `{"prompt_tokens":100,"completion_tokens":9,"prompt_tokens_details":{"cached_tokens":60},"completion_tokens_details":{"reasoning_tokens":4}}`

var cases = []recordtest.Case{
	{
		Name:  "an answer that could not be parsed stands on a user message",
		Files: []string{run(2, reply("assistant", "z", chat), reply("user", "a", chat))},
		Want: []string{
			"session=task-1/z id=z at=1 turn=1 model=gpt-5-2025-08-07 effort=high 40/60//9 reasoning=4 task=task-1 agent=mini-swe-agent",
			"id=a at=1.000001 turn=1",
		},
	},
	{
		Name:  "two runs of a task are two sessions",
		Files: []string{run(1, reply("assistant", "a", chat)), run(1, reply("assistant", "b", chat))},
		Want:  []string{"session=task-1/a", "session=task-1/b"},
	},
	{
		Name: "with the Responses API the message is the answer",
		Files: []string{run(1, `{"object":"response","id":"resp_1","created_at":1796115601.0,"extra":{"timestamp":1796115604.5},`+
			`"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60},"output_tokens":9}}`)},
		Want: []string{"id=resp_1 at=1 ms=3500 model=gpt-5 40/60//9"},
	},
	{
		Name:  "Anthropic's own usage leaves out the cache",
		Files: []string{run(1, reply("assistant", "msg_1", `{"input_tokens":100,"cache_read_input_tokens":60,"cache_creation_input_tokens":5,"output_tokens":9}`))},
		Want:  []string{"session=task-1/msg_1 id=msg_1: 100/60/5/9"},
	},
	{
		Name:  "calls with no answer get a warning, and answers with no usage are unknown",
		Files: []string{run(4, reply("assistant", "a", "null"), `{"role":"assistant","content":"SECRET"}`)},
		Want:  []string{"id=a ///", "note x3: api_calls"},
	},
}

func TestRead(t *testing.T) { recordtest.Run(t, Format, cases) }

func FuzzRead(f *testing.F) { recordtest.Fuzz(f, Format, cases) }
