package gemini

import (
	"fmt"
	"testing"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

const header = `{"sessionId":"s","projectHash":"0","kind":"main"}`

func user(id string, second int, part string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":"2026-12-01T09:00:%02dZ","type":"user","content":[%s]}`, id, second, part)
}

func answer(id string, second int, tokens string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":"2026-12-01T09:00:%02dZ","type":"gemini","content":"SECRET","tokens":%s,"model":"gemini-2.5-pro"}`, id, second, tokens)
}

const (
	text   = `{"text":"SECRET"}`
	result = `{"functionResponse":{"response":{"output":"SECRET"}}}`
	tokens = `{"input":100,"cached":60,"tool":5,"output":7,"thoughts":20,"total":132}`
)

var cases = []recordtest.Case{
	{
		Name: "the input includes the cache, and tools and thoughts are apart",
		Files: []string{recordtest.Lines(header, user("u1", 1, text), answer("a", 3, tokens),
			user("u2", 4, result), answer("b", 5, tokens), user("u3", 9, text), answer("c", 10, tokens))},
		Want: []string{"session=s id=a at=1 ms=2000 turn=1 45/60//27 reasoning=20 model=gemini-2.5-pro agent=gemini-cli", "id=b at=4 turn=1", "id=c at=9 turn=2"},
	},
	{
		Name: "copies count once, and what was rewound was billed",
		Files: []string{recordtest.Lines(header, user("u1", 1, text), answer("a", 3, "null"), answer("a", 3, tokens), answer("b", 5, tokens),
			`{"$rewindTo":"b"}`, `{"$set":{"messages":[`+user("u1", 1, text)+","+answer("a", 3, tokens)+","+answer("summary", 6, "null")+`],"sessionId":"new"}}`,
			answer("c", 8, tokens))},
		Want: []string{"session=s id=a 45/60//27", "id=b at=5 turn=1", "id=c turn=1"},
	},
	{
		Name: "an early version is one document",
		Files: []string{`{
  "sessionId": "s", "projectHash": "0",
  "messages": [
    {"id":"u","timestamp":"2026-12-01T09:00:01Z","type":"user","content":"SECRET"},
    ` + answer("a", 3, `{"input":100,"cached":0,"output":7,"total":107}`) + `,
    ` + answer("b", 3, `{"input":"many"}`) + `
  ]
}`},
		Want: []string{"session=s id=a at=1 100/0//7", "line 6: tokens.input"},
	},
	{
		Name:  "a subagent is a thread of the session that names its folder",
		Path:  "/home/me/.gemini/tmp/shop/chats/parent/child.jsonl",
		Files: []string{recordtest.Lines(`{"sessionId":"child","projectHash":"0","kind":"subagent"}`, answer("a", 3, tokens))},
		Want:  []string{"session=parent thread=child"},
	},
}

func TestRead(t *testing.T) { recordtest.Run(t, Format, cases) }

func FuzzRead(f *testing.F) { recordtest.Fuzz(f, Format, cases) }
