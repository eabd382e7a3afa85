package atif

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

func run(fields string, steps ...string) string {
	return fmt.Sprintf(`{"schema_version":"ATIF-v1.7","steps":[%s],"agent":{"name":"terminus","model_name":"gpt-5"},%s}`, strings.Join(steps, ","), fields)
}

func agent(id int, fields string) string {
	return fmt.Sprintf(`{"step_id":%d,"timestamp":"2026-12-01T09:00:%02[1]d","source":"agent","message":"SECRET",%s}`, id, fields)
}

const (
	session = `"session_id":"s"`
	prompt  = `{"step_id":1,"source":"user","message":[{"type":"text","text":"SECRET"}]}`
	metrics = `"metrics":{"prompt_tokens":100,"cached_tokens":60,"completion_tokens":9}`
)

var cases = []recordtest.Case{
	{
		Name: "the prompt includes the cache, and writes are in extra",
		Files: []string{run(session, prompt, agent(2, metrics+`,"reasoning_effort":"low"`), prompt,
			agent(4, `"model_name":"claude-opus-4-6","reasoning_effort":0.5,"metrics":{"prompt_tokens":100,"cached_tokens":60,"completion_tokens":9,`+
				`"extra":{"cache_creation_input_tokens":30,"cache_creation":{"ephemeral_1h_input_tokens":10}}}`),
			agent(5, `"metrics":{"prompt_tokens":100,"cached_tokens":60,"completion_tokens":9,"extra":{"usage":{"cache_creation_input_tokens":25}}}`))},
		Want: []string{"session=s at=2 turn=1 model=gpt-5 effort=low 40/60//9 agent=terminus", "turn=2 model=claude-opus-4-6 10/60/30/9 long=10", "15/60/25/9"},
	},
	{
		Name: "copied steps and dispatches are no calls, and sums are side calls",
		Files: []string{run(session, agent(1, metrics+`,"is_copied_context":true`), agent(2, `"llm_call_count":0`), agent(3, metrics+`,"llm_call_count":3`),
			`{"step_id":4,"source":"system","extra":{"context_management":{"type":"compaction"}}}`, agent(5, metrics), agent(6, `"metrics":null`))},
		Want: []string{"at=3 side", "at=5 step compacted=true", "note x1: no token counts,", "note x1: several calls,"},
	},
	{
		Name: "subagents are threads, and the totals may cover them",
		Files: []string{run(session+`,"final_metrics":{"total_prompt_tokens":200,"total_completion_tokens":18},"subagent_trajectories":[`+
			run(`"trajectory_id":"search"`, agent(1, metrics))+"]", agent(1, metrics))},
		Want: []string{"session=s thread=main", "session=s thread=search"},
	},
	{
		Name:  "a continuation numbers its steps from 1 again",
		Files: []string{run(session, agent(1, metrics)), run(session, strings.Replace(agent(1, metrics), "09:00:01", "09:00:50", 1))},
		Want:  []string{"at=1", "at=50"},
	},
	{
		Name:  "totals that differ get a warning",
		Files: []string{run(`"trajectory_id":"t","final_metrics":{"total_prompt_tokens":150}`, agent(1, metrics))},
		Want:  []string{"session=t 40/60//9", "note exceed missing"},
	},
	{
		Name: "a cache count that is left out is zero if the total says so",
		Files: []string{run(session+`,"final_metrics":{"total_prompt_tokens":150,"total_cached_tokens":60}`,
			agent(1, `"metrics":{"prompt_tokens":50,"completion_tokens":1}`), agent(2, metrics))},
		Want: []string{"50/0//1", "40/60//9"},
	},
	{
		Name:  "a run with only totals and no times",
		Files: []string{run(session+`,"final_metrics":{"total_prompt_tokens":150,"total_completion_tokens":5}`, `{"step_id":1,"source":"agent"}`)},
		Want:  []string{"at=2.0844e+06 side model=gpt-5 150///5", "note UNKNOWN,", "note only its totals,"},
	},
	{
		Name:  "a run with no counts is not counted",
		Files: []string{run(session, `{"step_id":1,"source":"agent"}`)},
		Want:  []string{"error: no token counts,"},
	},
}

func TestRead(t *testing.T) { recordtest.Run(t, Format, cases) }

func FuzzRead(f *testing.F) { recordtest.Fuzz(f, Format, cases) }
