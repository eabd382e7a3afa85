package traces

import (
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

func TestRegionAndReplySizeAreStored(t *testing.T) {
	const usage = `"usage":{"input_tokens":3,"output_tokens":1,"inference_geo":"GEO"}`
	row := func(uuid, id, geo, stop, block string) string {
		return `{"type":"assistant","sessionId":"s","timestamp":"2026-12-01T09:00:00Z","uuid":"` + uuid + `","message":{"id":"` + id +
			`","model":"m","stop_reason":` + stop + `,"content":[` + block + `],` + strings.Replace(usage, "GEO", geo, 1) + "}}\n"
	}
	text := row("u2", "a", "us", "null", `{"type":"text","text":"hello"}`)
	log := save(t, t.TempDir(), "s.jsonl", row("u1", "a", "us", "null", `{"type":"thinking","thinking":"hm","signature":"1234567"}`)+text+text+
		row("u3", "a", "us", "null", `{"type":"tool_use","input":{"a":"bc"}}`)+
		row("u4", "b", "not_available", `"end_turn"`, `{"type":"text","text":"whole"}`))
	dir := t.TempDir()
	importPaths(t, dir, log)
	calls := read(t, dir)[0].Calls
	want := model.Reply{TextBytes: model.CountOf(5), ToolInputBytes: model.CountOf(10), SignatureBytes: model.CountOf(7), Tools: model.CountOf(1)}
	if calls[0].Region != "us" || calls[0].Reply == nil || *calls[0].Reply != want {
		t.Errorf("the partly logged call has the region %q and the reply %v", calls[0].Region, calls[0].Reply)
	}
	if calls[1].Region != "" || calls[1].Reply != nil {
		t.Errorf("the whole call has the region %q and the reply %v", calls[1].Region, calls[1].Reply)
	}
}

func TestBlankedTranscriptGivesNoReplySize(t *testing.T) {
	row := func(id, block string) string {
		return strings.Replace(answer("s", id, 1, 1), `"usage"`, `"content":[`+block+`],"usage"`, 1)
	}
	log := save(t, t.TempDir(), "s.jsonl", row("a", `{"type":"text","text":"***"}`)+row("b", `{"type":"tool_use"}`))
	if reply := read(t, log)[0].Calls[0].Reply; reply != nil {
		t.Errorf("got %v", *reply)
	}
}

func TestColumnNamedRegionIsALabel(t *testing.T) {
	dir := t.TempDir()
	importPaths(t, dir, save(t, t.TempDir(), "a.csv", "region,"+header+"us,"+oneRow))
	set := openPaths(t, Options{}, dir)
	call := must(collect(t, set))[0].Calls[0]
	if call.Region != "" || call.Labels.Get("region") != "us" || !slices.Contains(set.Info().Labels, "region") {
		t.Errorf("got %+v", call)
	}
}
