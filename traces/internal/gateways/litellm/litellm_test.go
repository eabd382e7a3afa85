package litellm

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

const claudeUsage = `{"usage_object":{"prompt_tokens_details":{"cached_tokens":60,"cache_creation_token_details":{"ephemeral_1h_input_tokens":10}},` +
	`"cache_creation_input_tokens":30},"user_api_key":"sk-SECRET","user_api_key_alias":"SECRET","user_api_key_team_alias":"search"}`

func spend(id, fields string) string {
	return fmt.Sprintf(`{"request_id":%q,"call_type":"acompletion","api_key":"SECRET","cache_hit":"None","startTime":"2026-12-01 09:00:01.5+00:00",`+
		`"endTime":"2026-12-01 09:00:03+00:00","model":"claude-opus-4-6","prompt_tokens":100,"completion_tokens":9,"session_id":"s","messages":"SECRET",%s}`, id, fields)
}

const noTurns = "note no turns,"

var cases = []recordtest.Case{
	{
		Name:  "the prompt includes reads and writes, and metadata may be text",
		Files: []string{recordtest.Lines(spend("a", `"metadata":`+claudeUsage+`,"user":"ada"`), spend("b", `"metadata":`+strconv.Quote(claudeUsage)+`,"user":"SECRET@example.com"`))},
		Want:  []string{"session=s id=a at=1.5 ms=1500 turn= 10/60/30/9 long=10 team=search user=ada", "id=b 10/60/30/9", "note x2: no turns,"},
	},
	{
		Name: "the payload and the spend log of a call count once",
		Files: []string{spend("a", `"metadata":`+claudeUsage),
			`{"id":"a","trace_id":"s","call_type":"acompletion","startTime":1796115601.25,"model":"claude-opus-4-6","prompt_tokens":100,"completion_tokens":9,` +
				`"model_parameters":{"reasoning_effort":"low"},"response":"SECRET","metadata":` + claudeUsage + `}`},
		Want: []string{"session=s id=a at=1.25 effort=low 10/60/30/9", noTurns},
	},
	{
		Name: "what reached no provider is not counted",
		Files: []string{recordtest.Lines(
			spend("a", `"cache_hit":"True"`), spend("b", `"cache_hit":true`), spend("c", `"status":"failure","prompt_tokens":0,"completion_tokens":0`),
			spend("d", `"call_type":"call_mcp_tool","prompt_tokens":0,"completion_tokens":0`),
			spend("e", `"call_type":"aembedding","completion_tokens":0`), spend("f", `"prompt_tokens":0,"completion_tokens":0`))},
		Want: []string{"id=e side 100/0//0", "id=f step ok ///", "note x2: own cache,", noTurns, "note x1: failed", "note x1: neither"},
	},
	{
		Name:  "early versions left the writes out of the prompt",
		Files: []string{spend("a", `"metadata":{"additional_usage_values":{"cache_read_input_tokens":97,"cache_creation_input_tokens":500}}`)},
		Want:  []string{"3/97/500/9", noTurns},
	},
	{
		Name:  "a page of the API, with a call that has no session and no cache counts",
		Files: []string{`{"data":[` + spend("a", `"session_id":null`) + `],"total":1}`},
		Want:  []string{"session=a 100///9", noTurns, "note UNKNOWN,"},
	},
}

var tableCases = []recordtest.Case{
	{
		Name: "a table as Postgres exports it",
		Path: "spend.csv",
		Files: []string{recordtest.Lines("request_id,call_type,api_key,prompt_tokens,completion_tokens,startTime,model,metadata,cache_hit,session_id",
			`a,acompletion,SECRET,1000,9,2026-12-01 09:00:01.5,gpt-5,"{""usage_object"": {""prompt_tokens_details"": {""cached_tokens"": 60}}}",False,s`,
			`b,acompletion,SECRET,1000,9,2026-12-01 09:00:02,gpt-5,{SECRET,False,s`)},
		Want: []string{"session=s id=a at=1.5 940/60//9", "line 3: metadata", noTurns},
	},
}

func TestRead(t *testing.T) {
	recordtest.Run(t, JSON, cases)
	recordtest.Run(t, Table, tableCases)
}

func FuzzJSON(f *testing.F) { recordtest.Fuzz(f, JSON, cases) }

func FuzzTable(f *testing.F) { recordtest.Fuzz(f, Table, tableCases) }
