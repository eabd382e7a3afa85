package claude_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/agents/claude"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/record/recordtest"
)

const counts = `"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":40`

func row(at int, typ, rest string) string {
	return fmt.Sprintf(`{"type":%q,"sessionId":"s","timestamp":%q,%s}`, typ, recordtest.At(at), rest)
}

func with(fields, row string) string { return "{" + fields + "," + row[1:] }

func user(at int, content string) string {
	return row(at, "user", `"message":{"role":"user","content":`+content+`}`)
}

func prompt(at int) string { return user(at, `"go on"`) }
func result(at int) string { return user(at, `[{"type":"tool_result","content":"ok"}]`) }

func block(at int, id, stop, usage string) string {
	return row(at, "assistant", fmt.Sprintf(`"requestId":"r","message":{"id":%q,"model":"opus","stop_reason":%s,"usage":{%s}}`, id, stop, usage))
}

func answer(at int, id string) string { return block(at, id, `"end_turn"`, counts) }

func iterations(list string) []string {
	return []string{prompt(0), block(1, "a", `"end_turn"`, counts+`,"iterations":[`+list+`]`)}
}

func failure(at int, uuid, detail string) string {
	return row(at, "system", fmt.Sprintf(`"subtype":"api_error","uuid":%q,"retryInMs":1000.4,"error":%s`, uuid, detail))
}

func progress(at int, copied string) string {
	return row(at, "progress", `"data":{"message":`+copied+`,"type":"agent_progress","agentId":"helper"}`)
}

func sidechain(uuid, parent, row string) string {
	return with(fmt.Sprintf(`"isSidechain":true,"uuid":%q,"parentUuid":%s`, uuid, parent), row)
}

func untimed(row string) string { return strings.Replace(row, `"timestamp"`, `"other"`, 1) }

func TestCalls(t *testing.T) {
	recordtest.RunLogs(t, claude.Format, []recordtest.LogCase{{
		Name: "every column",
		Rows: []string{with(`"cwd":"C:\\code\\Shop"`, prompt(0)), with(`"effort":"xhigh"`, block(3, "a", `"end_turn"`,
			counts+`,"cache_creation":{"ephemeral_1h_input_tokens":120},"speed":"fast","service_tier":"standard","server_tool_use":{"web_search_requests":2}`))},
		Want: []string{"session=s thread=main id=a:r at=0 ms=3000 turn=1 step ok model=opus effort=xhigh service=fast 1/20/300/40 long=120 searches=2 partial=false labels=[{agent claude-code} {project shop}]"},
	}, {
		Name: "absent counts stay unknown",
		Rows: []string{block(0, "a", "null", `"input_tokens":5,"output_tokens":null,"speed":"standard","service_tier":"batch"`)},
		Want: []string{"5/// long= searches= effort= service=batch labels=[{agent claude-code}]"},
	}, {
		Name: "the blocks of a call lie apart, and the largest output counts",
		Rows: []string{prompt(0), block(1, "a", "null", `"output_tokens":2`), result(2), answer(3, "a"), result(4), answer(5, "b"), block(3, "a", "null", `"output_tokens":9`)},
		Want: []string{"id=a:r at=0 ms=3000 1/20/300/40 partial=false", "id=b:r at=4"},
	}, {
		Name: "no stop reason",
		Rows: []string{block(1, "a", "null", counts), block(2, "a", "null", counts)},
		Want: []string{"1/20/300/40 partial=true"},
	}, {
		Name: "a gateway gives one message id to two requests, or no request id",
		Rows: []string{answer(1, "a"), strings.Replace(answer(2, "a"), `"r"`, `"q"`, 1), strings.Replace(answer(3, "b"), `"r"`, "null", 1)},
		Want: []string{"id=a:r", "id=a:q", "id=b:~321@1796115602000"},
	}, {
		Name: "notices and the usage in a tool's result are no calls",
		Rows: []string{with(`"error":"rate_limit"`, strings.Replace(answer(1, "a"), "opus", "<synthetic>", 1)), with(`"toolUseResult":{"usage":{`+counts+`}}`, result(2))},
	}, {
		Name: "failed attempts take the model of the answer",
		Rows: []string{prompt(0), failure(2, "x", `{"status":529}`), failure(5, "y", `{}`), failure(5, "y", `{}`), answer(9, "a"), result(10), answer(11, "b")},
		Want: []string{"id=error:x at=0 step rejected model=opus", "id=error:y at=3 retry cut /// partial=false model=opus", "id=a:r at=6 turn=1 retry ok", "step ok"},
	}, {
		Name: "a new prompt after a failure is no retry",
		Rows: []string{prompt(0), failure(1, "x", `{}`), prompt(5), answer(6, "a"), result(7), failure(8, "y", `{}`)},
		Want: []string{"turn=1 cut", "turn=2 step ok at=5", "turn=2 step cut model=opus"},
	}, {
		Name: "iterations that the top level holds",
		Rows: iterations(`{"type":"message","output_tokens":30},{"type":"message","output_tokens":10}`),
		Want: []string{"step 1/20/300/40 compacted=false"},
	}, {
		Name: "a compaction and an advisor",
		Rows: iterations(`{"type":"compaction","input_tokens":900,"output_tokens":70},{"type":"advisor_message","model":"fable","input_tokens":5},{"type":"message",` + counts + `}`),
		Want: []string{"id=a#0:r side model=opus 900///70", "id=a#1:r side model=fable 5///", "id=a:r step 1/20/300/40 compacted=true"},
	}, {
		Name: "a fallback",
		Rows: iterations(`{"type":"message","model":"fable","input_tokens":321,"output_tokens":0},{"type":"fallback_message","model":"opus",` + counts + `}`),
		Want: []string{"side model=fable 321///0", "step model=opus 1/20/300/40", "note 1: refusals"},
	}, {
		Name: "bad counts damage a call, but not a row of another type",
		Rows: []string{block(1, "a", "null", `"output_tokens":-4`), row(2, "novel", `"message":"hello","data":[1]`), answer(3, "b"), answer(4, "c")[:90]},
		Want: []string{"id=b:r", "line 1: output_tokens", "line 4: cut short"},
	}})
}

func TestTurnsAndTimes(t *testing.T) {
	recordtest.RunLogs(t, claude.Format, []recordtest.LogCase{{
		Name: "user rows that start no turn",
		Rows: []string{
			prompt(0), answer(1, "a"), result(2), with(`"isMeta":true`, prompt(2)), with(`"isCompactSummary":true`, prompt(2)),
			user(2, `[{"type":"text","text":"[Request interrupted by user]"}]`), user(2, `"<command-name>/model"`),
			user(2, `"\u003clocal-command-stdout>`+strings.Repeat(`\n`, 99)+`"`), user(2, `"<bash-input>ls"`),
			user(3, `[{"type":"text","text":"see"},{"type":"tool_result"}]`), answer(4, "b"),
		},
		Want: []string{"turn=1", "turn=1 at=3"},
	}, {
		Name: "prompts with no call between them make one turn",
		Rows: []string{prompt(0), answer(1, "a"), prompt(2), user(3, `[{"type":"image"},{"type":"text","text":"this"}]`), answer(4, "b")},
		Want: []string{"turn=1", "turn=2 at=3"},
	}, {
		Name: "a call with no user row follows the one before",
		Rows: []string{prompt(0), answer(4, "b"), answer(9, "a")},
		Want: []string{"id=b:r at=0", "id=a:r at=4 turn=1"},
	}, {
		Name: "a compaction marks the next answer",
		Rows: []string{answer(1, "a"), row(2, "system", `"subtype":"compact_boundary"`), result(2), failure(3, "x", `{"status":500}`), answer(5, "b"), answer(6, "c")},
		Want: []string{"compacted=false", "rejected compacted=false", "id=b:r compacted=true", "compacted=false"},
	}, {
		Name: "rows with no time",
		Rows: []string{untimed(answer(0, "a")), prompt(5), untimed(answer(0, "b")), untimed(prompt(0)), answer(8, "c")},
		Want: []string{"id=a:r at=5", "id=b:r at=5 ms=", "id=c:r at=8"},
	}, {
		Name: "a file with no time",
		Rows: []string{untimed(answer(0, "a"))},
		Want: []string{"line 1: no timestamp,"},
	}})
}

func TestThreads(t *testing.T) {
	const subagents = "projects/-home-me-shop/s/subagents/"
	recordtest.RunLogs(t, claude.Format, []recordtest.LogCase{{
		Name: "a subagent in progress rows",
		Rows: []string{prompt(0), answer(1, "a"), progress(3, prompt(2)), progress(5, answer(4, "b")), progress(7, result(6)), progress(9, answer(8, "c")), result(9), answer(10, "d")},
		Want: []string{"thread=main id=a:r", "thread=main at=9 turn=1", "thread=helper id=b:r at=2 turn=1", "thread=helper at=6 turn=1"},
	}, {
		Name: "the same subagent in its own file",
		Path: subagents + "agent-helper.jsonl",
		Rows: []string{with(`"cwd":"/home/me/shop/web"`, prompt(2)), answer(4, "b")},
		Want: []string{"session=s thread=helper id=b:r at=2 turn=1 step labels=[{agent claude-code} {project shop}]"},
	}, {
		Name: "the subagent that summarises",
		Path: subagents + "agent-acompact-1.jsonl",
		Rows: []string{prompt(2), strings.Replace(answer(4, "b"), "sessionId", "other", 1)},
		Want: []string{"session=s thread=acompact-1 side labels=[{agent claude-code} {project -home-me-shop}]"},
	}, {
		Name: "sidechains with and without an id",
		Rows: []string{
			sidechain("u", "null", prompt(1)), sidechain("v", "null", prompt(2)), sidechain("w", `"u"`, answer(3, "a")), sidechain("x", `"v"`, answer(4, "b")),
			with(`"isSidechain":true,"agentId":"helper"`, answer(5, "c")), with(`"isSidechain":true`, answer(6, "d")),
		},
		Want: []string{"thread=helper", "thread=sidechain id=d:r", "thread=sidechain-u id=a:r at=1", "thread=sidechain-v id=b:r at=2"},
	}, {
		Name: "a resumed session keeps the ids of its past",
		Rows: []string{prompt(0), answer(1, "a"), strings.Replace(answer(9, "b"), `"s"`, `"later"`, 1)},
		Want: []string{"session=later id=b:r", "session=s id=a:r"},
	}})
}

func TestRecognize(t *testing.T) {
	for head, want := range map[string]bool{
		"\uFEFF" + prompt(0): true,
		`{"parentUuid":null,"isSidechain":false,"message":{"content":"a very lo`: true,
		`{"type":"file-history-snapshot","snapshot":{"a`:                         true,
		`{"type":"summary","summary":"Fix","leafUuid":"u"}`:                      true,
		"ed line\"}\n\n{\"cut\n" + answer(0, "a"):                                true,
		"# Notes\n\nA row looks\nlike this:\n" + prompt(0):                       false,
		with(`"uncached_tokens":1`, prompt(0)):                                   false,
		`{"type":"summary","total":3}`:                                           false,
		`{"display":"hi","timestamp":1,"sessionId":"s"}`:                         false,
		`{"timestamp":"","type":"session_meta","payload":{}}`:                    false,
		"[" + prompt(0) + "]":                                                    false,
		"":                                                                       false,
	} {
		if claude.Format.Recognize(recordtest.Head("", head)) != want {
			t.Errorf("Recognize(%q) is not %t", head, want)
		}
	}
}

func TestRealLogs(t *testing.T) {
	want := recordtest.Totals{Calls: 8709, Prompt: 1_037_325_053, Read: 998_584_068, Output: 3_745_348, Damaged: 4}
	if got := recordtest.Real(t, "claude", claude.Format); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(strings.Join(iterations(`{"type":"compaction"},{"type":"message"},{"type":"fallback_message"}`), "\n")))
	f.Add([]byte(failure(1, "x", `{"status":529}`) + "\n" + progress(2, answer(2, "a")) + "\n" + sidechain("u", "null", result(3))))
	f.Add([]byte(with(`"cwd":"/a/é/c"`, block(1, "a", "null", counts+`,"cache_creation":{"ephemeral_1h_input_tokens":999}`))))
	f.Add([]byte(gateway(1, "null", 0, 0) + "\n" + gateway(2, "null", 9, 1) + "\n" + `{"type":"cost-state","modelUsage":{"m":{"inputTokens":50}}}`))
	f.Fuzz(func(t *testing.T, log []byte) {
		claude.Format.Recognize(record.Head{Text: log})
		recordtest.ReadLog(t, claude.Format, "projects/-a--/s.jsonl", log)
	})
}
