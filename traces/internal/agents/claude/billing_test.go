package claude_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/agents/claude"
	"github.com/replay/replay/traces/internal/record/recordtest"
)

// gateway is a row with no request id, and a message id that every call has.
func gateway(at int, stop string, input, output int) string {
	row := block(at, "msg_1", stop, fmt.Sprintf(`"input_tokens":%d,"output_tokens":%d`, input, output))
	return strings.Replace(row, `"requestId":"r"`, fmt.Sprintf(`"uuid":"u%d"`, at), 1)
}

func inMessage(fields, row string) string {
	return strings.Replace(row, `"message":{`, `"message":{`+fields+",", 1)
}

func TestGatewayThatReusesAMessageID(t *testing.T) {
	const done = `"tool_use"`
	recordtest.RunLogs(t, claude.Format, []recordtest.LogCase{{
		Name: "the prompt grows",
		Rows: []string{prompt(0), gateway(1, "null", 100, 1), gateway(2, "null", 100, 9), result(3), gateway(4, "null", 120, 5)},
		Want: []string{"at=0 100///9", "at=3 120///5"},
	}, {
		Name: "two turns with equal counts, and a row that is repeated",
		Rows: []string{prompt(0), gateway(1, done, 100, 9), prompt(3), gateway(4, done, 100, 9), gateway(1, done, 100, 9)},
		Want: []string{"turn=1 100///9", "turn=2 100///9"},
	}, {
		Name: "one answer whose counts are corrected, with a result between its rows",
		Rows: []string{prompt(0), gateway(1, "null", 0, 0), gateway(2, "null", 90, 1), gateway(3, done, 100, 9), result(4), gateway(5, done, 100, 9)},
		Want: []string{"100///9 partial=false"},
	}, {
		Name: "zeros are unknown",
		Rows: []string{prompt(0), gateway(1, done, 0, 0), prompt(2), gateway(3, done, 0, 7)},
		Want: []string{"ok ///", "ok ///7"},
	}})
}

func TestFreeRequests(t *testing.T) {
	refusal := func(details string, output int) []string {
		return []string{inMessage(`"stop_details":`+details, block(1, "a", `"refusal"`, fmt.Sprintf(`"input_tokens":9,"output_tokens":%d`, output)))}
	}
	fallback := func(category string) []string {
		rows := iterations(`{"type":"message","model":"fable","input_tokens":321,"output_tokens":0},{"type":"fallback_message",` + counts + `}`)
		return append(rows, inMessage(`"content":[{"type":"fallback","trigger":{"category":"`+category+`"}}]`, answer(1, "a")))
	}
	recordtest.RunLogs(t, claude.Format, []recordtest.LogCase{{
		Name: "no connection was made, or one was lost",
		Rows: []string{
			failure(1, "w", `{"cause":{"cause":{"code":"ENOTFOUND"}}}`), failure(2, "x", `{"connection":{"code":"CERT_HAS_EXPIRED"}}`),
			with(`"cause":{"code":"ConnectionRefused"}`, failure(3, "y", `{}`)), failure(4, "z", `{"connection":{"code":"ECONNRESET"}}`),
		},
		Want: []string{"rejected", "rejected", "rejected", "cut"},
	},
		{Name: "a free category", Rows: refusal(`{"category":"cyber"}`, 0), Want: []string{"rejected model=opus"}},
		{Name: "a null category", Rows: refusal(`{"category":null}`, 0), Want: []string{"rejected"}},
		{Name: "a billed category", Rows: refusal(`{"category":"bio"}`, 0), Want: []string{"ok 9///0"}},
		{Name: "a refusal in mid-answer", Rows: refusal(`{"category":"cyber"}`, 4), Want: []string{"ok 9///4"}},
		{Name: "a new category", Rows: refusal(`{"category":"novel"}`, 0), Want: []string{"ok", "note 1: refusals"}},
		{
			Name: "the category is in a notice",
			Rows: append(refusal("null", 0), row(2, "system", `"subtype":"model_refusal_no_fallback","apiRefusalCategory":"cyber"`)),
			Want: []string{"rejected"},
		},
		{Name: "a free attempt before a fallback", Rows: fallback("cyber"), Want: []string{"side rejected model=fable", "step ok"}},
		{Name: "a billed attempt before a fallback", Rows: fallback("bio"), Want: []string{"side ok model=fable", "step ok"}},
	})
}

func TestRequestsWithNoUsage(t *testing.T) {
	found := with(`"uuid":"u","toolUseResult":{"results":[{"tool_use_id":"srvtoolu_1"},"text",{"tool_use_id":"srvtoolu_2"}]}`, result(2))
	recap := func(uuid string) string { return row(9, "system", `"subtype":"away_summary","uuid":"`+uuid+`"`) }
	recordtest.RunLogs(t, claude.Format, []recordtest.LogCase{{
		Name: "a web search",
		Rows: []string{inMessage(`"content":[{"type":"tool_use","name":"WebSearch"}]`, answer(1, "a")), found, found, answer(3, "b")},
		Want: []string{"id=a:r searches=2", "searches=", "note 1: search"},
	}, {
		Name: "two recaps and a title",
		Rows: []string{answer(1, "a"), recap("x"), recap("x"), recap("y"), `{"type":"ai-title"}`, `{"type":"ai-title"}`},
		Want: []string{"id=a:r", "note 3: recaps"},
	}})
}
