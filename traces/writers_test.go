package traces

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/model"
)

// A request is a call that the tests below write down in each format.
type request struct {
	session                string
	n                      int // in its session
	at                     time.Time
	uncached, read, output int
}

var morning = time.Date(2026, 9, 10, 9, 0, 0, 0, time.UTC)

// conversation gives calls whose prompts grow. Those of two seeds have only the first call in common.
func conversation(session string, calls, seed int) (all []request) {
	for n := range calls {
		all = append(all, request{session, n, morning.Add(time.Duration(n) * time.Minute), 1000 + n*seed, 5000 * n, 100 + n*seed})
	}
	return all
}

func (r request) stamp(seconds int) string {
	return r.at.Add(time.Duration(seconds) * time.Second).Format(time.RFC3339)
}
func (r request) id() string  { return fmt.Sprintf("%s-%d", r.session, r.n) }
func (r request) prompt() int { return r.uncached + r.read }

// A writer writes one session in a format. The lines of one that splits may go to any files.
type writer struct {
	name, extension string
	splits          bool
	write           func(calls []request) (head string, lines []string, tail string)
}

func eachCall(calls []request, line func(request) string) (lines []string) {
	for _, r := range calls {
		lines = append(lines, line(r)+"\n")
	}
	return lines
}

func spanLine(r request, id, parent, attributes string) string {
	return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"%x","spanId":"%s","parentSpanId":"%s",`+
		`"startTimeUnixNano":"%d","attributes":[%s]}]}]}]}`, r.id(), id, parent, r.at.Add(time.Second).UnixNano(), attributes)
}

func attributes(pairs ...any) string {
	var list []string
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, fmt.Sprintf(`{"key":"%s","value":{"stringValue":"%v"}}`, pair[0], pair[1]))
	}
	return strings.Join(list, ",")
}

func commas(lines []string) []string {
	for i := 1; i < len(lines); i++ {
		lines[i] = "," + lines[i]
	}
	return lines
}

func trajectory(name string) func([]request) (string, []string, string) {
	return func(calls []request) (string, []string, string) {
		head := `{"schema_version":"ATIF-v1.6",` + strings.ReplaceAll(name, "SESSION", calls[0].session) + `"steps":[` + "\n"
		return head, commas(eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"step_id":%d,"timestamp":%q,"source":"agent","model_name":"gpt-5.5","metrics":`+
				`{"prompt_tokens":%d,"cached_tokens":%d,"completion_tokens":%d}}`, r.n+1, r.stamp(3), r.prompt(), r.read, r.output)
		})), "]}\n"
	}
}

// writers lists first the logs of agents, and from firstExport on what other programs make of any agent's calls.
const firstExport = 8

var writers = []writer{
	{"claude-code", ".jsonl", true, func(calls []request) (string, []string, string) {
		return "", eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"type":"user","sessionId":%[1]q,"timestamp":%[2]q,"isMeta":true,"message":{"content":"x"}}`+"\n"+
				`{"type":"assistant","sessionId":%[1]q,"timestamp":%[3]q,"requestId":"req_%[4]s","message":{"id":"msg_%[4]s","model":"gpt-5.5",`+
				`"stop_reason":"end_turn","usage":{"input_tokens":%[5]d,"cache_read_input_tokens":%[6]d,"output_tokens":%[7]d}}}`,
				r.session, r.stamp(0), r.stamp(5), r.id(), r.uncached, r.read, r.output)
		}), ""
	}},
	{"codex", ".jsonl", false, func(calls []request) (string, []string, string) {
		head := fmt.Sprintf(`{"timestamp":%[1]q,"type":"session_meta","payload":{"id":%[2]q}}`+"\n"+
			`{"timestamp":%[1]q,"type":"turn_context","payload":{"model":"gpt-5.5"}}`+"\n", calls[0].stamp(0), calls[0].session)
		return head, eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"timestamp":%q,"type":"event_msg","payload":{"type":"user_message"}}`+"\n"+
				`{"timestamp":%q,"type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":`+
				`{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}}}}`, r.stamp(0), r.stamp(5), r.prompt(), r.read, r.output)
		}), ""
	}},
	{"gemini-cli", ".jsonl", true, func(calls []request) (string, []string, string) {
		return fmt.Sprintf(`{"sessionId":%q,"projectHash":"0"}`+"\n", calls[0].session), eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"id":%q,"type":"gemini","timestamp":%q,"model":"gpt-5.5","tokens":{"input":%d,"cached":%d,"output":%d,"thoughts":0}}`,
				r.id(), r.stamp(5), r.prompt(), r.read, r.output)
		}), ""
	}},
	{"pi", ".jsonl", true, func(calls []request) (string, []string, string) {
		head := fmt.Sprintf(`{"type":"session","id":%q,"timestamp":%q,"cwd":"/p"}`+"\n", calls[0].session, calls[0].stamp(0))
		return head, eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"type":"message","timestamp":%q,"message":{"role":"assistant","responseId":"resp_%s","model":"gpt-5.5",`+
				`"usage":{"input":%d,"cacheRead":%d,"cacheWrite":0,"output":%d}}}`, r.stamp(5), r.id(), r.uncached, r.read, r.output)
		}), ""
	}},
	{"opencode", ".json", true, func(calls []request) (string, []string, string) {
		return "", eachCall(calls, func(r request) string {
			// Its ids are made of a call's time and counts, so no two sessions start in one millisecond.
			return fmt.Sprintf(`{"sessionID":"ses_%s","role":"assistant","parentID":"u","modelID":"gpt-5.5","time":{"created":%d},`+
				`"tokens":{"input":%d,"output":%d,"cache":{"read":%d,"write":0}}}`, r.session, r.at.UnixMilli()+int64(r.session[0]), r.uncached, r.output, r.read)
		}), ""
	}},
	{"claude -p", ".jsonl", false, func(calls []request) (string, []string, string) {
		return "", eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"type":"assistant","session_id":%q,"timestamp":%q,"parent_tool_use_id":null,"message":{"id":"msg_%s","model":"gpt-5.5",`+
				`"stop_reason":"end_turn","usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d}}}`,
				r.session, r.stamp(5), r.id(), r.uncached, r.read, r.output)
		}), ""
	}},
	{"mini-swe-agent", ".traj.json", false, func(calls []request) (string, []string, string) {
		return `{"info":{"mini_version":"1"},"messages":[` + "\n", commas(eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"extra":{"response":{"id":"chat-%s","model":"gpt-5.5","created":%d,"usage":{"prompt_tokens":%d,`+
				`"completion_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}}}}`, r.id(), r.at.Unix(), r.prompt(), r.output, r.read)
		})), "]}\n"
	}},
	{"events of Codex", ".jsonl", true, func(calls []request) (_ string, lines []string, _ string) {
		event := func(r request, seconds int, pairs ...any) string {
			pairs = append(pairs, "event.timestamp", r.stamp(seconds), "conversation.id", r.session, "model", "gpt-5.5")
			return `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"attributes":[` + attributes(pairs...) + "]}]}]}]}\n"
		}
		for _, r := range calls {
			lines = append(lines, event(r, 0, "event.name", "codex.user_prompt"), event(r, 5, "event.name", "codex.sse_event",
				"input_token_count", r.prompt(), "cached_token_count", r.read, "output_token_count", r.output))
		}
		return "", lines, ""
	}},

	{"ATIF", ".json", false, trajectory(`"session_id":"run-SESSION",`)},
	{"spans", ".jsonl", true, func(calls []request) (_ string, lines []string, _ string) {
		for _, r := range calls {
			usage := attributes("gen_ai.request.model", "gpt-5.5", "gen_ai.usage.input_tokens", r.prompt(),
				"gen_ai.usage.cache_read.input_tokens", r.read, "gen_ai.usage.output_tokens", r.output)
			lines = append(lines, spanLine(r, "03", "02", usage)+"\n",
				spanLine(r, "02", "01", usage+","+attributes("gen_ai.operation.name", "invoke_agent"))+"\n",
				spanLine(r, "01", "", attributes("session.id", "traced-"+r.session))+"\n")
		}
		return "", lines, ""
	}},
	{"Langfuse", ".jsonl", true, func(calls []request) (_ string, lines []string, _ string) {
		for _, r := range calls {
			lines = append(lines, fmt.Sprintf(`{"id":"o","traceId":%q,"type":"GENERATION","startTime":%q,"model":"gpt-5.5",`+
				`"usageDetails":{"input":%d,"input_cached_tokens":%d,"output":%d}}`+"\n", r.id(), r.stamp(2), r.uncached, r.read, r.output),
				fmt.Sprintf(`{"id":%q,"bookmarked":false,"sessionId":"observed-%s","timestamp":%q}`+"\n", r.id(), r.session, r.stamp(0)))
		}
		return "", lines, ""
	}},
	{"LiteLLM", ".jsonl", true, func(calls []request) (string, []string, string) {
		return "", eachCall(calls, func(r request) string {
			return fmt.Sprintf(`{"request_id":"gateway-%s","call_type":"acompletion","startTime":%q,"model":"openai/gpt-5.5","prompt_tokens":%d,`+
				`"completion_tokens":%d,"metadata":{"usage_object":{"prompt_tokens_details":{"cached_tokens":%d}}}}`,
				r.id(), r.stamp(1), r.prompt(), r.output, r.read)
		}), ""
	}},
	{"a table", ".csv", true, func(calls []request) (string, []string, string) {
		return header, eachCall(calls, func(r request) string {
			return fmt.Sprintf("%s,%s,%d,gpt-5.5,%d,%d,0,%d", r.session, r.stamp(0), r.n, r.uncached, r.read, r.output)
		}), ""
	}},
	{"ATIF with no ids", ".json", false, trajectory("")},
}

func (w writer) text(calls []request) string {
	head, lines, tail := w.write(calls)
	return head + strings.Join(lines, "") + tail
}

// sums gives the calls, prompt tokens and output tokens of some sessions.
func sums(all model.Sessions) (total [3]int64) {
	for _, s := range all {
		for _, c := range s.Calls {
			total = [3]int64{total[0] + 1, total[1] + c.Prompt(), total[2] + c.Output.Or(0)}
		}
	}
	return total
}

func sumsOf(conversations ...[]request) (total [3]int64) {
	for _, r := range slices.Concat(conversations...) {
		total = [3]int64{total[0] + 1, total[1] + int64(r.prompt()), total[2] + int64(r.output)}
	}
	return total
}
