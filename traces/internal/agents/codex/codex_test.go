package codex_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/agents/codex"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/record/recordtest"
)

func row(at int, typ, payload string) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, recordtest.At(at), typ, payload)
}

func event(at int, typ string) string { return row(at, "event_msg", fmt.Sprintf(`"type":%q`, typ)) }
func item(at int, typ string) string  { return row(at, "response_item", fmt.Sprintf(`"type":%q`, typ)) }
func meta(payload string) string      { return row(0, "session_meta", payload) }
func prompt(at int) string            { return event(at, "user_message") }

func context(at int, model string) string {
	return row(at, "turn_context", fmt.Sprintf(`"model":%q,"effort":"low"`, model))
}

func usage(at, total int, last string) string {
	return row(at, "event_msg", fmt.Sprintf(`"type":"token_count","info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{%s}}`, total, last))
}

func count(at, total int) string {
	return usage(at, total, `"input_tokens":100,"cached_input_tokens":60,"output_tokens":9`)
}

func TestCalls(t *testing.T) {
	recordtest.RunLogs(t, codex.Format, []recordtest.LogCase{{
		Name: "every column",
		Rows: []string{
			meta(`"id":"s","session_id":"s","source":"cli","cwd":"/home/me/shop/"`), context(0, "sol"),
			row(0, "event_msg", `"type":"thread_settings_applied","thread_settings":{"service_tier":"priority"}`), prompt(1), item(3, "reasoning"),
			usage(4, 100, `"input_tokens":100,"cached_input_tokens":60,"cache_write_input_tokens":30,"output_tokens":9,"reasoning_output_tokens":4`),
		},
		Want: []string{"session=s thread=main id=s:1796115604000:100 at=1 ms=2000 turn=1 model=sol effort=low service=priority 10/60/30/9 reasoning=4 labels=[{agent codex} {project shop}]"},
	}, {
		Name: "absent counts stay unknown",
		Rows: []string{count(1, 100), usage(2, 200, `"input_tokens":100`)},
		Want: []string{"model= effort= 40/60//9 reasoning=", "///"},
	}, {
		Name: "rows that are no calls",
		Rows: []string{
			row(1, "event_msg", `"type":"token_count","info":null`), count(2, 100), count(3, 100), usage(4, 101, `"input_tokens":0`),
			count(2, 100),
		},
		Want: []string{"at=2"},
	}, {
		Name: "the running total restarts, or passes any one call's limit",
		Rows: []string{count(1, 100), count(2, 5e9), prompt(3), count(3, 100)},
		Want: []string{"40/60//9", "40/60//9", "40/60//9"},
	}, {
		Name: "bad counts",
		Rows: []string{usage(1, 1, `"input_tokens":5,"cached_input_tokens":6`), usage(2, 2, `"input_tokens":2000000000`), row(3, "novel", `"model":{}`)},
		Want: []string{"line 1: input_tokens is less", "line 2: input_tokens is not"},
	}})
}

func TestTurnsAndTimes(t *testing.T) {
	recordtest.RunLogs(t, codex.Format, []recordtest.LogCase{{
		Name: "a count after the tool's output, and after the next prompt",
		Rows: []string{
			event(0, "task_started"), context(0, "sol"), prompt(1), item(2, "function_call"), item(5, "function_call_output"), count(5, 100),
			item(6, "custom_tool_call"), item(7, "custom_tool_call_output"), context(8, "luna"), prompt(8), count(8, 200), item(9, "reasoning"), count(9, 300),
		},
		Want: []string{"at=1 turn=1 model=sol", "at=5 turn=1 model=sol", "at=8 turn=2 model=luna"},
	}, {
		Name: "early versions count before they write the output",
		Rows: []string{
			prompt(0), count(3, 100), item(3, "function_call"), item(4, "function_call_output"), count(7, 200), item(7, "reasoning"),
			prompt(20), count(25, 300),
		},
		Want: []string{"at=0 turn=1", "at=4 turn=1", "at=20 turn=2"},
	}, {
		Name: "an interrupted call is not the next one",
		Rows: []string{prompt(0), item(1, "reasoning"), event(2, "turn_aborted"), prompt(30), item(31, "reasoning"), count(32, 100)},
		Want: []string{"at=30 ms=1000 turn=1", "note 1: interrupted"},
	}, {
		Name: "a compaction, and a call with no input",
		Rows: []string{prompt(0), count(1, 100), row(9, "compacted", ""), item(10, "reasoning"), count(11, 200), count(15, 300)},
		Want: []string{"compacted=false", "at=9 turn=1 compacted=true", "at=11 compacted=false"},
	}})
}

func TestForksAndSubagents(t *testing.T) {
	history := []string{meta(`"id":"root"`), prompt(0), item(0, "reasoning"), count(0, 100), row(1, "compacted", ""), count(2, 200)}
	own := []string{event(2, "task_started"), count(3, 200), item(4, "reasoning"), count(5, 300)}
	fork := func(first string) []string { return append(append([]string{first}, history...), own...) }
	recordtest.RunLogs(t, codex.Format, []recordtest.LogCase{{
		Name: "a forked subagent",
		Rows: fork(meta(`"id":"kid","forked_from_id":"root","source":{"subagent":{"thread_spawn":{"parent_thread_id":"root"}}}`)),
		Want: []string{"session=root thread=kid at=2 turn=1 compacted=false", "note 1: clock;"},
	}, {
		Name: "a user's fork is a session of its own",
		Rows: fork(meta(`"id":"fork","forked_from_id":"root"`)),
		Want: []string{"session=fork thread=main at=2", "note 1: clock;"},
	}, {
		Name: "a fork whose first line is damaged",
		Path: "rollout-2026-12-01T09-00-00-fork.jsonl.gz",
		Rows: fork(`{"timest`),
		Want: []string{"session=fork thread=main at=2", "line 1:", "note 1: clock;"},
	}})
}

func TestLineage(t *testing.T) {
	for payload, want := range map[string]string{
		`"id":"kid","session_id":"root","parent_thread_id":"aunt"`:            "root kid aunt",
		`"id":"kid","parent_thread_id":"aunt","source":{"subagent":"review"}`: "aunt kid aunt",
		`"id":"kid","session_id":"root"`:                                      "root kid root",
		`"id":"root","session_id":"root"`:                                     "root root ",
	} {
		log := meta(payload) + "\n" + count(5, 100)
		file := recordtest.ReadLog(t, codex.Format, "", []byte(log))
		thread, parent := codex.Format.Lineage("", strings.NewReader(log))
		if got := file.Sessions[0].ID + " " + thread + " " + parent; got != want || file.Began != recordtest.Start {
			t.Errorf("%s: session, thread and parent are %q from %s, want %q", payload, got, file.Began, want)
		}
	}
}

func TestRecognize(t *testing.T) {
	for head, want := range map[string]bool{
		meta(`"id":"s","instructions":"a very long text"`)[:90]: true,
		"{\"timest\n" + count(1, 1):                             true,
		`{"type":"event_msg","payload":"","uncached_tokens":1}`: false,
		`{"type":"push","payload":{}}`:                          false,
		`{"session_id":"s","ts":1,"text":"hi"}`:                 false,
	} {
		if codex.Format.Recognize(recordtest.Head("", head)) != want {
			t.Errorf("Recognize(%q) is not %t", head, want)
		}
	}
}

func TestRealLogs(t *testing.T) {
	want := recordtest.Totals{Calls: 7874, Prompt: 788_052_333, Read: 740_719_360, Output: 2_562_143, Damaged: 1}
	if got := recordtest.Real(t, "codex", codex.Format); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(strings.Join([]string{meta(`"id":"k","forked_from_id":"r","source":{"subagent":{"thread_spawn":{"parent_thread_id":"r"}}}`), count(1, 1), count(5, 2)}, "\n")))
	f.Add([]byte(strings.Join([]string{context(0, "sol"), prompt(1), item(2, "reasoning"), row(2, "compacted", ""), count(3, 100)}, "\n")))
	f.Add([]byte(strings.Join([]string{usageRecord(1, "a", 10), both(1, 10, 10), totalOnly(2, 30), usageRecord(3, "b", 5)}, "\n")))
	f.Fuzz(func(t *testing.T, log []byte) {
		codex.Format.Recognize(record.Head{Text: log})
		recordtest.ReadLog(t, codex.Format, "rollout.jsonl", log)
	})
}
