package opencode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

// answer gives an assistant's message of version 1, which takes two seconds.
func answer(second int, fields string) string {
	return fmt.Sprintf(`{"role":"assistant","sessionID":"ses_a","parentID":"u1","modelID":"gpt-5.5","path":{"cwd":"/code/shop"},`+
		`"time":{"created":17961156%02d000,"completed":17961156%02d000},%s}`, second, second+2, fields)
}

func counts(output, total int) string {
	return fmt.Sprintf(`"tokens":{"total":%d,"input":10,"output":%d,"reasoning":4,"cache":{"read":60,"write":30}}`, total, output)
}

var usual = counts(5, 109)

const zeros = `"tokens":{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}}`

func wrapped(messages ...string) string {
	for i, m := range messages {
		messages[i] = `{"info":` + m + `,"parts":[{"type":"text","text":"SECRET"},{"type":"step-finish",` + usual + `}]}`
	}
	return "[" + strings.Join(messages, ",") + "]"
}

func export(info string, messages ...string) string {
	return `{"info":{"title":"SECRET",` + info + `},"messages":` + wrapped(messages...) + "}"
}

var cases = []recordtest.Case{
	{
		Name: "the total says whether the output includes the reasoning",
		Files: []string{"Exporting session: ses_a\n" + export(`"id":"ses_a"`,
			answer(1, usual+`,"variant":"high"`), answer(4, counts(9, 109)), answer(7, counts(9, 0)))},
		Want: []string{
			"session=ses_a thread=main at=1 ms=2000 turn=u1 model=gpt-5.5 effort=high 10/60/30/9 reasoning=4 project=shop agent=opencode",
			"10/60/30/9", "10/60/30/9", "line 1: not valid JSON",
		},
	},
	{
		Name: "failures, summaries and answers in progress",
		Files: []string{wrapped(answer(1, zeros+`,"error":{"name":"MessageAbortedError"}`), answer(2, zeros+`,"error":{"data":{"statusCode":429,"message":"SECRET"}}`),
			answer(3, usual+`,"summary":true`), answer(6, usual), answer(9, zeros))},
		Want: []string{"cut ///", "rejected", "side", "step compacted=true"},
	},
	{
		Name: "a fork's copies have new ids, and a child is a thread",
		Files: []string{
			export(`"id":"ses_z","time":{"created":1796115600000}`, answer(1, usual+`,"id":"m1"`), answer(40, usual)),
			export(`"id":"ses_fork","time":{"created":1796115610000}`, answer(1, usual+`,"id":"m2"`), answer(11, usual)),
			export(`"id":"ses_child","parentID":"ses_z","tokens":{"input":11}`, answer(5, usual)),
		},
		Want: []string{"session=ses_fork at=11", "session=ses_z at=1", "at=40", "session=ses_z thread=ses_child", "note more tokens"},
	},
	{
		Name: "a run's step is the message of the same id",
		Files: []string{answer(1, usual), recordtest.Lines(
			fmt.Sprintf(`{"type":"step_finish","timestamp":1796115603000,"sessionID":"ses_a","part":{"sessionID":"ses_a","messageID":"msg_%09x001",%s}}`, 1796115601000&(1<<36-1), usual),
			`{"type":"step_finish","timestamp":1796115609000,"sessionID":"ses_a","part":{"sessionID":"ses_a","messageID":"odd",`+usual+`}}`)},
		Want: []string{"at=1 model=gpt-5.5 turn=u1", "at=9 model= 10/60/30/9", "note x2: no model,"},
	},
}

func TestJSON(t *testing.T) { recordtest.Run(t, JSON, cases) }

func FuzzJSON(f *testing.F) { recordtest.Fuzz(f, JSON, cases) }
