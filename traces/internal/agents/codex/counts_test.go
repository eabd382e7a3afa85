package codex_test

import (
	"fmt"
	"testing"

	"github.com/replay/replay/traces/internal/agents/codex"
	"github.com/replay/replay/traces/internal/record/recordtest"
)

func tokens(input int) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":0,"output_tokens":%d}`, input, input/10)
}

func totalOnly(at, total int) string {
	return row(at, "event_msg", `"type":"token_count","info":{"total_token_usage":`+tokens(total)+`}`)
}

func both(at, total, last int) string {
	return row(at, "event_msg", `"type":"token_count","info":{"total_token_usage":`+tokens(total)+`,"last_token_usage":`+tokens(last)+`}`)
}

func usageRecord(at int, response string, input int) string {
	return row(at, "token_usage_record", fmt.Sprintf(`"response_id":%q,"usage":%s`, response, tokens(input)))
}

func search(at int, action string) string {
	return row(at, "response_item", `"type":"web_search_call","action":{"type":"`+action+`"}`)
}

func TestRunningTotals(t *testing.T) {
	recordtest.RunLogs(t, codex.Format, []recordtest.LogCase{{
		Name: "only totals",
		Rows: []string{totalOnly(1, 100), totalOnly(2, 300), totalOnly(3, 300), both(4, 350, 50), totalOnly(5, 360)},
		Want: []string{"100/0//10", "200/0//20", "50/0//5", "10/0//1"},
	}, {
		Name: "an old total comes again",
		Rows: []string{both(1, 100, 100), both(2, 300, 200), both(3, 100, 100), both(4, 300, 200), both(5, 340, 40)},
		Want: []string{"100/0//10", "200/0//20", "40/0//4"},
	}, {
		Name: "two counters take turns",
		Rows: []string{both(1, 900, 100), both(2, 50, 50), both(3, 900, 100), both(4, 80, 30), both(5, 990, 90)},
		Want: []string{"100/0//10", "50/0//5", "30/0//3", "90/0//9"},
	}, {
		Name: "only totals, of which one comes late",
		Rows: []string{totalOnly(1, 100), totalOnly(2, 300), totalOnly(3, 280), totalOnly(4, 100), totalOnly(5, 400)},
		Want: []string{"100/0//10", "200/0//20", "100/0//10", "note 1: steps back"},
	}, {
		Name: "only totals, which start again",
		Rows: []string{totalOnly(1, 100), totalOnly(2, 300), totalOnly(3, 50), totalOnly(4, 120)},
		Want: []string{"100/0//10", "200/0//20", "50/0//5", "70/0//7", "note 1: steps back"},
	}, {
		Name: "zeros for a real answer are unknown",
		Rows: []string{prompt(0), both(1, 0, 0), item(2, "reasoning"), both(3, 0, 0), both(4, 0, 0)},
		Want: []string{"at=0 ok ///"},
	}})
}

func TestRecords(t *testing.T) {
	recordtest.RunLogs(t, codex.Format, []recordtest.LogCase{{
		Name: "a record and a count are one call, in either order",
		Rows: []string{meta(`"id":"s"`), usageRecord(1, "a", 100), usageRecord(1, "a", 100), both(2, 100, 100), both(3, 300, 200), usageRecord(3, "b", 200)},
		Want: []string{"id=s:1796115602000:110 100/0//10", "id=s:1796115603000:330 200/0//20"},
	}, {
		Name: "equal calls stay two",
		Rows: []string{usageRecord(1, "a", 100), both(1, 100, 100), usageRecord(2, "b", 100), both(2, 200, 100), usageRecord(3, "c", 100)},
		Want: []string{"100/0//10", "100/0//10", "100/0//10"},
	}, {
		Name: "a summary has only a record",
		Rows: []string{
			meta(`"id":"s"`), prompt(0), usageRecord(1, "a", 100), both(1, 100, 100), usageRecord(5, "b", 120),
			row(5, "compacted", `"compaction_response_id":"b"`), both(5, 100, 0), usageRecord(7, "c", 20), both(7, 120, 20),
		},
		Want: []string{"step", "id=s:b side turn=1 120/0//12 compacted=false", "step at=5 turn=1 20/0//2 compacted=true"},
	}})
}

func TestSearches(t *testing.T) {
	recordtest.RunLogs(t, codex.Format, []recordtest.LogCase{{
		Name: "a search has a fee, and opening a page has none",
		Rows: []string{prompt(0), search(1, "search"), event(1, "web_search_end"), search(2, "open_page"), search(3, "search"), count(4, 100), count(5, 200)},
		Want: []string{"searches=2", "searches="},
	}, {
		Name: "the log does not say what the tool did",
		Rows: []string{prompt(0), item(1, "web_search_call"), event(1, "web_search_end"), count(2, 100), event(3, "web_search_end"), count(4, 200)},
		Want: []string{"searches=", "searches=", "note 2: fees"},
	}})
}

func TestCopyIsKnownByItsTurnsWithoutItsParent(t *testing.T) {
	id := func(at int) string {
		milliseconds := int64(recordtest.At(at) / 1000)
		return fmt.Sprintf("%08x-%04x-7000-8000-000000000000", milliseconds>>16, milliseconds&0xffff)
	}
	start := func(at, born int) string {
		return row(at, "event_msg", `"type":"task_started","turn_id":"`+id(born)+`"`)
	}
	fork := meta(`"id":"` + id(0) + `","forked_from_id":"root"`)
	recordtest.RunLogs(t, codex.Format, []recordtest.LogCase{{
		Name: "a slow copy",
		Rows: []string{fork, start(0, -60), both(5, 100, 100), both(9, 300, 200), start(10, 10), both(11, 300, 200), item(12, "reasoning"), both(13, 310, 10)},
		Want: []string{"at=10 10/0//1"},
	}, {
		Name: "a subagent that names its parent only as its spawner",
		Rows: []string{
			meta(`"id":"` + id(0) + `","source":{"subagent":{"thread_spawn":{"parent_thread_id":"root"}}}`),
			start(0, -60), both(5, 100, 100), start(6, 6), both(7, 110, 10),
		},
		Want: []string{"session=root at=6 10/0//1"},
	}, {
		Name: "a quick call of its own",
		Rows: []string{fork, start(0, -60), both(0, 100, 100), start(0, 0), item(1, "reasoning"), both(1, 110, 10)},
		Want: []string{"at=0 10/0//1"},
	}})
}
