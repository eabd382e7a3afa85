package routerlog_test

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/gateways/routerlog"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/record/recordtest"
)

// abc is the key of the thread "abc", by the test vector in the SHA-1 standard.
const abc = "a9993e364706"

const whole = `{"at":"2026-12-01T09:00:00.000Z","session":"a9993e364706","prompt_hash":"f00d","prompt_chars":41,"context_tokens":9000,` +
	`"current_tier":"strong","current_model":"sol","chosen_tier":"fast","chosen_model":"luna","confidence":0.9,"reason":"jev","changed":true,` +
	`"jev_latency_ms":310.6,"jev_model":"jev-1.13.0","scores":{"taskComplexity":0.1,"reasoningRequired":0.2,"toolComplexity":0.3,"contextSize":0.4},` +
	`"session_turns":3,"session_switches":1,"turns_since_switch":0,"cache_warm":true,"downgrade_allowed":true,"downgrade_reason":"cache-break-even",` +
	`"break_even_turns":1.5,"upgrade_allowed":false,"effort":"low","effort_update":false}`

func row(at int, key, chosen, reason, jev string) string {
	return fmt.Sprintf(`{"at":%q,"session":%q,"current_tier":"balanced","chosen_tier":%q,"chosen_model":"m-%[3]s","effort":"low","reason":%q,"jev_model":%q,"cache_warm":null}`,
		recordtest.At(at), key, chosen, reason, jev)
}

func read(t *testing.T, rows ...string) []model.LoggedDecision {
	t.Helper()
	decisions, skipped, err := readLog(t, strings.NewReader(strings.Join(rows, "\n")))
	if err != nil || len(skipped) > 0 {
		t.Fatal(skipped, err)
	}
	return decisions
}

func TestReadKeepsEveryField(t *testing.T) {
	want := model.LoggedDecision{
		File: "log", Line: 2, Time: recordtest.Start, Session: abc, PromptHash: "f00d", PromptChars: model.CountOf(41),
		ContextTokens: model.CountOf(9000), CurrentTier: model.Strong, CurrentModel: "sol", CacheWarm: new(true), UpgradeAllowed: new(false),
		Jev: &model.Signal{
			Tier: model.Fast, Confidence: model.ScoreOf(0.9), Complexity: model.ScoreOf(0.1), Reasoning: model.ScoreOf(0.2), LatencyMS: model.CountOf(311),
		},
		JevModel: "jev-1.13.0", Tier: model.Fast, Model: "luna", Effort: model.Low, Changed: true, Reason: "jev",
		DowngradeAllowed: new(true), DowngradeReason: "cache-break-even", BreakEvenTurns: new(1.5), EffortUpdate: new(false),
		Turns: model.CountOf(3), Switches: model.CountOf(1), SinceSwitch: model.CountOf(0),
	}
	if got := read(t, "", whole)[0]; !reflect.DeepEqual(got, want) || got.GateReason() != "cache-break-even" {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestJevIsWorkedOutFromTheReason(t *testing.T) {
	for _, c := range []struct{ chosen, reason, jev, want string }{
		{"balanced", "jev/no-change", "v1", "jev jev=balanced inferred=false no-change=true"},
		{"strong", "jev+unavailable", "v1", "jev jev=long inferred=true unavailable=true no-change=false"},
		{"balanced", "jev+unavailable/no-change", "v1", "jev inferred=true unavailable=true no-change=true"},
		{"balanced", "downgrade-not-worth-cache-rebuild/no-change", "v1", "downgrade-not-worth-cache-rebuild jev=fast inferred=true"},
		{"balanced", "low-confidence-no-downgrade/no-change", "v1", "jev=fast inferred=true"},
		{"balanced", "upgrade-not-triggered/no-change", "v1", "jev=strong inferred=true"},
		{"balanced", "low-confidence-capped/no-change", "v1", "jev=strong inferred=true"},
		{"fast", "override", "v1", "override=fast jev=fast inferred=true"},
		{"fast", "override", "UNKNOWN", "override=fast jev= failed=true inferred=false"},
		{"balanced", "jev-unavailable/no-change", "UNKNOWN", "override= jev= failed=true"},
		{"balanced", "jev-unavailable/no-change", "v1", "jev= failed=false inferred=false"},
		{"balanced", "session-lock", "NONE", "session-lock skipped inferred=false"},
	} {
		d := read(t, row(0, abc, c.chosen, c.reason, c.jev))[0]
		jev := "skipped"
		if d.Jev != nil {
			jev = fmt.Sprintf("jev=%s failed=%t", d.Jev.Tier, d.Jev.Failed)
		}
		got := fmt.Sprintf("%s override=%s %s inferred=%t unavailable=%t no-change=%t", d.GateReason(), d.Override, jev, d.JevInferred, d.Unavailable, d.NoChange)
		recordtest.Match(t, []string{got}, []string{c.want})
		if d.CacheWarm != nil || d.ContextTokens.Known() || d.Jev != nil && d.Jev.Confidence.Known() {
			t.Errorf("%s: what is null or absent became known: %+v", c.reason, d)
		}
	}
}

func TestDamagedRowsAreNamed(t *testing.T) {
	log := strings.Join([]string{whole[:99], strings.Replace(whole, "0.9", "90", 1), row(0, abc, "turbo", "jev", ""), `{"session":"a"}`, whole}, "\n")
	decisions, skipped, err := readLog(t, strings.NewReader(log))
	const want = "[{1 the line is cut short} {2 confidence is not a number from 0 to 1} {3 chosen_tier is not fast, balanced, strong or long} " +
		"{4 a decision needs at, session, chosen_tier and reason}]"
	if got := fmt.Sprint(skipped); got != want || len(decisions) != 1 || err != nil || !routerlog.Format.Recognize(record.Head{Text: []byte(log)}) {
		t.Errorf("got %d decisions, %s, %v", len(decisions), got, err)
	}
	if routerlog.Format.Recognize(record.Head{Text: []byte(`{"at":1,"session":"s","chosen_tier":"fast","uncached_tokens":1}`)}) {
		t.Error("a trace table was taken for a decision log")
	}
}

func session() *model.Session {
	labels := model.Labels{{Name: "project", Value: "shop"}}
	call := func(thread, turn string, at int, served string) model.Call {
		return model.Call{Thread: thread, Turn: turn, Time: recordtest.At(at), Model: served, Effort: model.High, Labels: labels}
	}
	const main, router = model.MainThread, "jev-auto"
	return &model.Session{ID: "abc", Calls: []model.Call{
		call(main, "1", 0, router), call(main, "1", 50, router), call(main, "2", 60, router), call(main, "3", 90, router),
		call(main, "4", 200, "picked"), call(main, "5", 1000, router), call("kid", "1", 5, router),
	}}
}

func TestJoin(t *testing.T) {
	decisions := read(t,
		row(61, abc, "balanced", "upgrade-not-triggered/no-change", "v1"),
		row(1, abc, "fast", "override", "UNKNOWN"),
		row(55, abc, "long", "jev", "v1"), // interrupted before any call
		row(90, abc, "balanced", "switch-cooldown", "NONE"),
		row(201, abc, "long", "jev", "v1"),  // the user went around the router
		row(1121, abc, "long", "jev", "v1"), // a second too late
		row(5, routerlog.Key("kid"), "strong", "jev", "v1"),
	)
	log, s := routerlog.NewLog(slices.Concat(decisions, decisions)), session()
	var result routerlog.JoinResult
	log.Join(s, &result)

	got := recordtest.Describe(*s)
	for i, c := range s.Calls {
		got[i] += fmt.Sprintf(" asked=%t override=%s", c.Jev != nil, c.Override)
	}
	recordtest.Match(t, got, []string{
		"model=m-fast effort=low asked=true override=fast labels=[{project shop}]",
		"model=m-fast effort=low asked=false",
		"model=m-balanced asked=true override= labels=[{jev_inferred true} {project shop}]",
		"model=m-balanced asked=false labels=[{project shop}]",
		"model=picked effort=high asked=false",
		"model=jev-auto effort=high asked=false",
		"thread=kid model=m-strong asked=true",
	})
	recordtest.Match(t, log.Warnings(result), []string{"joined 4 of 7 inferred on 1", "fits 3 log:3;", "fits 1 router's UNKNOWN;"})

	again := &model.Session{ID: s.ID, Calls: slices.Clone(s.Calls)}
	if log.Join(again, &result); !reflect.DeepEqual(again, s) {
		t.Errorf("joining twice changed the calls:\n%s", strings.Join(recordtest.Describe(*again), "\n"))
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(whole + "\n" + row(60, abc, "fast", "override+unavailable/no-change", "UNKNOWN")))
	f.Fuzz(func(t *testing.T, data []byte) {
		routerlog.Format.Recognize(record.Head{Text: data})
		decisions, _, err := readLog(t, bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		s := session()
		routerlog.NewLog(decisions).Join(s, &routerlog.JoinResult{})
		for _, c := range s.Calls {
			if c.Model == "" || c.Jev != nil && (c.Jev.Tier > model.Long || c.Jev.Confidence.Or(0) > 1) {
				t.Errorf("the join made an unsound call: %+v", c)
			}
		}
	})
}

func TestSubagentsJoinUnderTheirRootsKey(t *testing.T) {
	call := func(thread string, at int) model.Call {
		return model.Call{Thread: thread, Turn: "1", Time: recordtest.At(at), Model: "jev-auto"}
	}
	s := &model.Session{ID: "abc", Calls: []model.Call{call(model.MainThread, 0), call("a", 20), call("b", 20), call("c", 10)}}
	log := routerlog.NewLog(read(t,
		row(1, abc, "strong", "jev", "v1"), row(11, abc, "long", "jev", "v1"), row(21, abc, "fast", "jev", "v1"), row(22, abc, "balanced", "jev", "v1")))
	log.Join(s, new(routerlog.JoinResult))
	recordtest.Match(t, recordtest.Describe(*s), []string{"model=m-strong", "model=m-fast", "model=m-balanced", "model=m-long"})
}

func readLog(t *testing.T, text io.Reader) ([]model.LoggedDecision, []record.Skip, error) {
	f := &record.File{Path: "log", Text: text}
	err := routerlog.Format.Read(t.Context(), f)
	return f.Decisions, f.Skipped, err
}
