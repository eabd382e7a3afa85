package claudestream

import (
	"fmt"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

const start = `{"type":"system","subtype":"init","session_id":"s","model":"claude-opus-4-6[1m]","cwd":"/code/shop"}`

func at(second int) string { return fmt.Sprintf(`"timestamp":"2026-12-01T09:00:%02dZ",`, second) }

func usage(input, read, output int) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":0,"output_tokens":%d}`, input, read, output)
}

func reply(more, id, usage string) string {
	return fmt.Sprintf(`{"type":"assistant",%s"session_id":"s","request_id":"req_%s","message":{"id":"msg_%[2]s","model":"claude-opus-4-6",`+
		`"content":[{"type":"text","text":"SECRET"}],"stop_reason":null,"usage":%s}}`, more, id, usage)
}

func total(model string, input, read, output int) string {
	return fmt.Sprintf(`%q:{"inputTokens":%d,"cacheReadInputTokens":%d,"cacheCreationInputTokens":0,"outputTokens":%d}`, model, input, read, output)
}

func opus(input, read, output int) string { return total("claude-opus-4-6[1m]", input, read, output) }

func end(id, usage, totals string) string {
	return fmt.Sprintf(`{"session_id":"s","total_cost_usd":1,"usage":%s,"modelUsage":{%s},"result":"SECRET","type":"result","uuid":%q}`, usage, totals, id)
}

var (
	firstRun = recordtest.Lines(start, reply(at(1), "a", usage(10, 0, 1)), end("r1", usage(10, 0, 50), opus(10, 0, 50)))
	resumed  = recordtest.Lines(start, reply(at(30), "b", usage(5, 10, 1)), end("r2", usage(5, 10, 70), opus(15, 10, 120)))
)

var cases = []recordtest.Case{
	{
		Name: "a turn's output is shared among its calls",
		Files: []string{recordtest.Lines(start,
			reply(at(1), "a", usage(10, 0, 2)), reply(at(2), "a", usage(10, 0, 2)),
			`{"type":"user",`+at(3)+`"session_id":"s","message":{"content":"SECRET"}}`,
			reply(at(7), "b", usage(5, 10, 1)),
			end("r", usage(15, 10, 104), opus(15, 10, 104)))},
		Want: []string{
			"session=s thread=main id=msg_a:req_a at=1 turn=msg_a:req_a step 10/0/0/53 partial=false output_inferred=true project=shop agent=claude-code",
			"id=msg_b:req_b at=3 ms=4000 turn=msg_a:req_a 5/10/0/51",
		},
	},
	{
		Name: "a subagent is a thread, and what has no row is a side call",
		Files: []string{recordtest.Lines(start,
			reply(at(1), "a", usage(10, 0, 1)), reply(at(2)+`"parent_tool_use_id":"tool1",`, "b", usage(7, 0, 2)),
			end("r", usage(10, 0, 40), opus(20, 0, 65)+","+total("claude-haiku-4-5", 500, 0, 9)))},
		Want: []string{
			"thread=main step 10/0/0/40", "side model=claude-haiku-4-5 500/0/0/9", "side model=claude-opus-4-6 3/0/0/23",
			"thread=tool1 step 7/0/0/2 partial=false", "note x1: side calls,",
		},
	},
	{
		Name:  "a resumed session counts on from its earlier run",
		Files: []string{firstRun, resumed},
		Want:  []string{"turn=msg_a:req_a 10/0/0/50", "turn=msg_b:req_b 5/10/0/70", "note side"},
	},
	{
		Name:  "the earlier run is a side call if its file is missing",
		Files: []string{resumed},
		Want:  []string{"step 5/10/0/70", "side 10/0/0/50", "note side"},
	},
	{
		Name: "totals that start again are added up",
		Files: []string{
			recordtest.Lines(start, reply(at(1), "a", usage(10, 0, 1)), end("r1", usage(10, 0, 50), opus(12, 0, 51))),
			recordtest.Lines(start, reply(at(30), "b", usage(5, 10, 1)), end("r2", usage(5, 10, 70), opus(8, 10, 72))),
		},
		Want: []string{"10/0/0/50", "5/10/0/70", "side 5/0/0/3", "note x2: side"},
	},
	{
		Name: "partial messages give the true output",
		Files: []string{recordtest.Lines(start, reply(at(1), "a", usage(10, 0, 1)),
			`{"type":"stream_event","session_id":"s","event":{"type":"message_delta","usage":{"output_tokens":90}}}`,
			reply(at(2), "b", usage(5, 10, 1)), end("r", usage(15, 10, 100), opus(15, 10, 100)))},
		Want: []string{"10/0/0/90 partial=false", "5/10/0/10 output_inferred=true"},
	},
	{
		Name:  "a run that was killed has only stubs",
		Files: []string{recordtest.Lines(start, reply(at(1), "a", usage(10, 0, 1)), `{"type":"result","usage":{"inp`)},
		Want:  []string{"10/0/0/1 partial=true", "line 3: cut short"},
	},
	{
		Name:  "a run with no times gets a fixed date",
		Files: []string{recordtest.Lines(start, reply("", "z", usage(10, 0, 1)), reply("", "a", usage(5, 10, 1)), end("r", usage(15, 10, 8), ""))},
		Want:  []string{"id=msg_z:req_z at=2.0844e+06 10/0/0/4", "id=msg_a:req_a at=2.084400000001e+06 5/10/0/4"},
	},
	{
		Name:  "a result alone is split below the long-context threshold",
		Files: []string{end("r", usage(1, 150000, 7), opus(1, 150000, 7))},
		Want:  []string{"side 1/75000/0/4", "side 0/75000/0/3", "note side"},
	},
	{
		Name:  "the verbose json form is a list of rows",
		Files: []string{"[" + start + "," + reply(at(1), "a", usage(10, 0, 1)) + "," + end("r", usage(10, 0, 50), opus(10, 0, 50)) + "]"},
		Want:  []string{"10/0/0/50"},
	},
	{
		Name:  "a total under another name is not added to the calls",
		Files: []string{recordtest.Lines(start, reply(at(1), "a", usage(10, 0, 1)), end("r", usage(10, 0, 50), total("team-profile", 10, 0, 50)))},
		Want:  []string{"10/0/0/50", "note no total for a model"},
	},
	{
		Name: "only rows that matter can be damaged",
		Files: []string{recordtest.Lines("warning: SECRET", start, `{"message":"SECRET","type":"system","subtype":"notice","session_id":"s"}`,
			reply(at(1), "a", usage(-1, 0, 1)))},
		Want: []string{"line 1: not valid JSON", "line 4: message.usage.input_tokens is not a whole number"},
	},
}

func TestRead(t *testing.T) { recordtest.Run(t, Format, cases) }

func FuzzRead(f *testing.F) { recordtest.Fuzz(f, Format, cases) }
