package otel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

// pairs writes attributes from "key=value" words. A value of digits is an integer.
func pairs(words string) string {
	var list []string
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word, "=")
		sort := "stringValue"
		if strings.Trim(value, "0123456789") == "" {
			sort = "intValue"
		}
		list = append(list, fmt.Sprintf(`{"key":%q,"value":{%q:%q}}`, key, sort, value))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func nanoseconds(second int) int64 { return (1796115600 + int64(second)) * 1e9 }

const traceID = "000000000000000000000000000000ab"

// span gives one that starts at the second of its id, and takes two.
func span(id, parent int, words string) string {
	return fmt.Sprintf(`{"traceId":%q,"spanId":"%016x","parentSpanId":"%016x","startTimeUnixNano":"%d","endTimeUnixNano":%d,"attributes":%s}`,
		traceID, id, parent, nanoseconds(id), nanoseconds(id+2), pairs(words+" gen_ai.input.messages=SECRET"))
}

func spans(list ...string) string {
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(list, ",") + `]}],"resource":{"attributes":` + pairs("service.name=shop") + "}}]}\n"
}

func event(second int, words string) string {
	return fmt.Sprintf(`{"timeUnixNano":"0","attributes":%s}`,
		pairs(fmt.Sprintf("event.timestamp=2026-12-01T09:00:%02dZ user.email=SECRET@example.com prompt=SECRET %s", second, words)))
}

func events(list ...string) string {
	return `{"resourceLogs":[{"scopeLogs":[{"logRecords":[` + strings.Join(list, ",") + "]}]}]}\n"
}

const (
	counted = " gen_ai.request.model=gpt-5 gen_ai.usage.input_tokens=100 gen_ai.usage.output_tokens=9 "
	cached  = counted + "gen_ai.usage.cache_read.input_tokens=60 "
	inS     = " gen_ai.conversation.id=s "
	claude  = " session.id=s model=claude-opus-4-6[1m] input_tokens=10 cache_read_tokens=60 cache_creation_tokens=30 output_tokens=9 duration_ms=2000 "
	codex   = " conversation.id=s model=gpt-5.5 "
	done    = codex + "event.name=codex.sse_event event.kind=response.completed "
	turns   = "note no turns,"
)

var cases = []recordtest.Case{
	{
		Name: "three conventions whose prompts include the cache",
		Files: []string{spans(
			span(1, 0, inS+cached+"gen_ai.usage.cache_creation.input_tokens=30 gen_ai.response.id=msg_1 gen_ai.response.model=claude-opus-4-6 user.id=SECRET@example.com"),
			span(2, 0, "gen_ai.usage.prompt_tokens=100 gen_ai.usage.completion_tokens=9 gen_ai.usage.cache_read_input_tokens=60 llm.usage.reasoning_tokens=4"),
			span(3, 0, "llm.model_name=o3 llm.token_count.prompt=100 llm.token_count.completion=9 llm.token_count.prompt_details.cache_read=60 llm.token_count.prompt_details.cache_write=5"))},
		Want: []string{
			"session=s id=msg_1: at=1 ms=2000 turn=" + traceID + " model=claude-opus-4-6 10/60/30/9 service=shop",
			"session=s id=" + traceID + "/0000000000000002 40/60//9 reasoning=4", "model=o3 35/60/5/9", turns,
		},
	},
	{
		Name:  "a prompt smaller than its cache leaves it out",
		Files: []string{spans(span(1, 0, inS+counted+"gen_ai.usage.cache_read_input_tokens=5000"))},
		Want:  []string{"100/5000//9", turns},
	},
	{
		Name: "the innermost span counts, whichever file its wrappers and its session are in",
		Files: []string{
			spans(span(4, 3, counted)) + spans(span(3, 2, "")),
			spans(span(2, 1, cached), span(1, 0, inS+"gen_ai.operation.name=invoke_agent team.id=search"+counted)),
		},
		Want: []string{"session=s at=4 40/60//9 team=search", turns},
	},
	{
		Name: "a call inside a tool is another call, and an agent inside an agent is a thread",
		Files: []string{spans(span(1, 0, inS+"gen_ai.operation.name=invoke_agent gen_ai.agent.name=lead"), span(2, 1, cached),
			span(3, 2, "gen_ai.operation.name=execute_tool"), span(4, 3, "gen_ai.operation.name=invoke_agent gen_ai.agent.name=helper"), span(5, 4, cached))},
		Want: []string{"thread=main at=2", "thread=helper at=5", turns},
	},
	{
		Name: "a request with no counts is unknown, unless another span has them or it failed",
		Files: []string{spans(span(1, 0, inS+"gen_ai.operation.name=chat"), span(2, 0, cached), span(3, 2, "llm.request.type=chat"),
			strings.Replace(span(4, 0, "openinference.span.kind=LLM"), "{", `{"status":{"code":"STATUS_CODE_ERROR"},`, 1))},
		Want: []string{"at=1 ///", "at=2 40/60//9", "note x1: failed", turns},
	},
	{
		Name: "an agent's sum and an embedding are side calls",
		Files: []string{spans(span(1, 0, "gen_ai.operation.name=invoke_agent"+cached), span(2, 1, "gen_ai.operation.name=chat"),
			span(3, 0, "gen_ai.operation.name=embeddings gen_ai.usage.input_tokens=7"))},
		Want: []string{"session=" + traceID + " side 40/60//9", "side 7/0/0/0", "note no session,", "note x1: sum"},
	},
	{
		Name:  "spans that are each other's parents",
		Files: []string{spans(span(1, 2, inS+cached), span(2, 1, cached), span(3, 3, cached))},
		Want:  []string{"at=2", "at=3", turns},
	},
	{
		Name: "Tempo's ids in base64 and Jaeger's without their zeros name the same spans",
		Files: []string{
			`{"batches":[{"instrumentationLibrarySpans":[{"spans":[{"traceId":"AAAAAAAAAAAAAAAAAAAAqw==","spanId":"AAAAAAAAAAE=",` +
				`"startTimeUnixNano":"1796115601000000000","attributes":` + pairs(inS+counted) + `}]}]}]}`,
			`{"data":[{"spans":[{"traceID":"ab","spanID":"2","references":[{"refType":"CHILD_OF","spanID":"1"}],"startTime":1796115602000000,"duration":1500000,` +
				`"processID":"p1","tags":[{"key":"gen_ai.usage.input_tokens","type":"int64","value":100},{"key":"gen_ai.usage.output_tokens","value":9.0},` +
				`{"key":"gen_ai.usage.cache_read_input_tokens","value":"60"}]}],"processes":{"p1":{"serviceName":"shop"}}}]}`,
		},
		Want: []string{"session=s at=2 ms=1500 model=gpt-5 40/60//9 service=shop", turns},
	},
	{
		Name: "Claude Code's events leave the cache out, and are stamped at their end",
		Files: []string{events(
			event(3, claude+"event.name=api_request request_id=req_1 prompt.id=p effort=high speed=fast cache_creation_1h_tokens=20 query_source=repl_main_thread"),
			event(4, claude+"event.name=api_request prompt.id=p query_source=agent:builtin:Explore speed=normal"),
			event(5, claude+"event.name=api_request prompt.id=p query_source=compact"),
			event(6, "session.id=s model=claude-opus-4-6 event.name=api_error status_code=529 error=SECRET"),
			event(9, claude+"event.name=api_request prompt.id=q"))},
		Want: []string{
			"session=s id=:req_1 at=1 ms=2000 turn=p model=claude-opus-4-6 effort=high service=fast 10/60/30/9 long=20 agent=claude-code",
			"at=3 side", "at=6 rejected ///", "at=7 turn=q compacted=true", "thread=agent:builtin:Explore step service=",
		},
	},
	{
		Name: "Claude Code's spans have both ids",
		Files: []string{spans(strings.Replace(span(1, 0, claude+counted+"request_id=req_1 gen_ai.response.id=msg_1 cache_ttl=1h"),
			"{", `{"name":"claude_code.llm_request",`, 1))},
		Want: []string{"session=s id=msg_1:req_1 10/60/30/9 long=30", turns},
	},
	{
		Name: "Codex's turns and starts are in other events, and other files",
		Files: []string{
			events(event(0, codex+"event.name=codex.conversation_starts reasoning_effort=low"), event(1, codex+"event.name=codex.user_prompt"),
				event(3, codex+"event.name=codex.api_request duration_ms=1000")),
			events(event(5, done), event(5, done+"input_token_count=100 cached_token_count=60 output_token_count=9 reasoning_token_count=4 tool_token_count=109"),
				event(7, codex+"event.name=codex.user_prompt"), event(8, done+"input_token_count=50 cached_token_count=0 output_token_count=0"),
				event(9, done+"input_token_count=100 cached_token_count=60 cache_write_token_count=5 output_token_count=9 model_reasoning_effort=high")),
		},
		Want: []string{
			"session=s at=2 ms=3000 turn=2026-12-01T09:00:01Z model=gpt-5.5 effort=low 40/60//9 reasoning=4 agent=codex",
			"side 50/0//0", "at=9 turn=2026-12-01T09:00:07Z effort=high 35/60/5/9",
		},
	},
	{
		Name: "damage costs a record or a line, and other events with counts are named",
		Files: []string{`{"resourceMetrics":[]}` + "\n" + spans(span(1, 0, "gen_ai.usage.input_tokens=SECRET"), span(2, 0, inS+cached)) +
			spans(span(3, 0, cached))[:90] + "\n" + events(event(1, "event.name=other"+counted))},
		Want: []string{"at=2", "line 2: gen_ai.usage.input_tokens is not a whole number", "line 3:", "note x1: log event", turns},
	},
	{
		Name:  "metrics are no calls",
		Files: []string{`{"resourceMetrics":[{"resource":{}}]}`},
		Want:  []string{"error: metrics,"},
	},
}

func TestJSON(t *testing.T) { recordtest.Run(t, JSON, cases) }

func FuzzJSON(f *testing.F) { recordtest.Fuzz(f, JSON, cases) }

func TestEveryAttributeHasOneKeyAndFitsAnOpening(t *testing.T) {
	for i, name := range names {
		if wanted[name] != i || len(name) > 60 {
			t.Errorf("%s stands in two keys, or is too long for Decoder.Opening", name)
		}
	}
}
