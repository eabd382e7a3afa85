package langfuse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

func observation(id, parent, typ, details string) string {
	return fmt.Sprintf(`{"id":%q,"traceId":"t","parentObservationId":%q,"type":%q,"name":%[1]q,"startTime":"2026-12-01T09:00:01.000Z",`+
		`"endTime":"2026-12-01T09:00:03.000Z","model":"gpt-5","input":"SECRET","usageDetails":{%[4]s}}`, id, parent, typ, details)
}

func download(observations ...string) string {
	list := strings.Join(observations, ",")
	return `{"trace":{"id":"t","projectId":"p","bookmarked":false,"sessionId":"s","userId":"ada","observations":[` + list + `]},"observations":[` + list + `]}`
}

// counts gives a case of one generation.
func counts(name, details string, want ...string) recordtest.Case {
	return recordtest.Case{Name: name, Files: []string{download(observation("a", "", "GENERATION", details))}, Want: append(want, turns)}
}

const (
	plain = `"input":40,"input_cached_tokens":60,"output":9`
	turns = "note no turns,"
)

var cases = []recordtest.Case{
	counts("parts that are listed apart add up", `"input":10,"input_cache_read":60,"input_cache_creation":30,"output":5,"output_reasoning_tokens":4,"total":109`,
		"session=s id=t/a turn=t at=1 ms=2000 model=gpt-5 10/60/30/9 reasoning=4 user=ada"),
	counts("the total shows that they are inside", `"input":100,"input_cache_read":60,"output":9,"output_reasoning":4,"total":109`, "40/60//9 reasoning=4"),
	counts("only the reasoning is inside", `"input":100,"input_cache_read":60,"output":9,"output_reasoning":4,"total":169`, "100/60//9"),
	counts("only the cache is inside", `"input":100,"input_cache_read":60,"output":5,"output_reasoning":4,"total":109`, "40/60//9"),
	counts("Anthropic's total leaves out the cache", `"input":3,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output":9,"total":12`, "3/60/30/9"),
	counts("writes by lifetime", `"input":3,"input_cached_tokens":0,"input_cache_creation_5m":20,"input_cache_creation_1h":10,"output":9`, "3/0/30/9 long=10"),
	counts("details are inside", plain+`,"completion_details.reasoning":4,"total":109`, "40/60//9 reasoning=4"),
	counts("reasoning that only the total has", plain+`,"total":209`, "40/60//109", "note exceeds"),
	{
		Name: "only the innermost generation counts, and never an agent",
		Files: []string{download(observation("lead", "", "AGENT", plain), observation("outer", "lead", "GENERATION", plain), observation("inner", "outer", "GENERATION", plain),
			observation("helper", "lead", "AGENT", plain), observation("asked", "helper", "GENERATION", plain), observation("idle", "lead", "AGENT", plain))},
		Want: []string{"thread=main id=t/inner", "thread=helper id=t/asked", turns},
	},
	{
		Name: "blob storage keeps traces and observations apart, as JSON or as tables",
		Path: "export.csv",
		Files: []string{
			recordtest.Lines("id,timestamp,session_id,user_id,bookmarked", "t,2026-12-01 09:00:00.000000,s,ada,false"),
			recordtest.Lines("id,trace_id,type,start_time,provided_model_name,usage_details", `a,t,GENERATION,2026-12-01 09:00:01.000000,gpt-5,"{""input"":4,""input_cached_tokens"":6,""output"":9}"`),
			`{"id":"b","trace_id":"t","type":"GENERATION","start_time":"2026-12-01 09:00:02.000000","provided_model_name":"gpt-5","usage_details":{` + plain + `}}`,
		},
		Want: []string{"session=s id=t/a at=1 model=gpt-5 4/6//9 user=ada", "session=s id=t/b 40/60//9", turns},
	},
	{
		Name:  "a page of version 2, whose trace names no session",
		Files: []string{`{"data":[{"id":"a","traceId":"t","type":"GENERATION","startTime":"2026-12-01T09:00:01Z","usage":{"input":4,"output":9,"unit":"TOKENS"}}],"meta":{}}`},
		Want:  []string{"session=t 4///9", "note UNKNOWN,", "note no session,"},
	},
}

func TestRead(t *testing.T) { recordtest.Run(t, Format, cases) }

func FuzzRead(f *testing.F) { recordtest.Fuzz(f, Format, cases) }
