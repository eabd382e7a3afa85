//go:build unix

package external_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/external"
)

// oneTurn is a session of two calls on Opus.
func oneTurn() model.Sessions {
	first := model.Call{
		Thread: model.MainThread, Time: model.TimeOf(time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)), Turn: "1", Model: "claude-opus-5-6",
		Uncached: model.CountOf(0), CacheRead: model.CountOf(0), CacheWrite: model.CountOf(10_000), Output: model.CountOf(100),
		Jev: &model.Signal{Tier: model.Fast, Confidence: model.ScoreOf(0.9), Complexity: model.ScoreOf(0.1)},
	}
	second := first
	second.Time, second.CacheRead, second.CacheWrite, second.Jev = first.Time.Add(time.Minute), first.CacheWrite, model.CountOf(500), nil
	return model.Sessions{{ID: "s1", Calls: []model.Call{first, second}}}
}

// Pieces of gates, in the shell's language.
const (
	greet = `read -r line; echo '{"protocol": 1, "name": "in sh"}'; `
	// eachQuestion opens a loop over the turns and calls, which $n counts.
	eachQuestion = `n=0; while read -r line; do case $line in *'"id":'*) n=$((n+1));; *) continue;; esac; `
	answerFast   = `echo '{"id": '$n', "tier": "fast", "reason": "thrift", "asked_jev": false}'; `
	alwaysFast   = greet + eachQuestion + answerFast + `done; `
)

func replayThrough(ctx context.Context, command string, source model.Source, timeout time.Duration) error {
	g, err := external.Start(ctx, command, external.Options{Timeout: timeout})
	if err != nil {
		return err
	}
	day := model.TimeOf(time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)).Date()
	_, err = compare.Run(ctx, source, compare.Options{Options: replay.Options{Workers: 2, PricesAt: day}, External: g.Router})
	return errors.Join(err, g.Close())
}

// withHelper makes a gate start a child that would outlive it. The gate and the child hold a
// pipe open, and gone returns once neither does.
func withHelper(t *testing.T, command string) (wrapped string, gone func()) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(name)
		ended <- err
	}()
	return fmt.Sprintf("exec 9>'%s'; sleep 600 >/dev/null 2>&1 & %s", name, command), func() {
		t.Helper()
		select {
		case err := <-ended:
			if err != nil {
				t.Error(err)
			}
		case <-time.After(time.Minute):
			t.Error("a process is left")
		}
	}
}

func TestAGateThatMisbehavesIsNamedAndEnded(t *testing.T) {
	const session = `in session "s1", thread "main", the gate `
	answer := func(text string) string { return greet + eachQuestion + "echo '" + text + "'; done" }
	for name, c := range map[string]struct{ command, want string }{
		"is not there":          {"./no-such-gate", "at the greeting, the gate ended with exit status 127\nThe end of its standard error:\n"},
		"prints a banner":       {"echo Starting; sleep 600", "at the greeting, the gate answered `Starting`: not a greeting"},
		"is of another version": {`echo '{"protocol": 2, "new": 1}'; sleep 600`, "it speaks protocol 2, and this program speaks 1"},
		"crashes":               {greet + eachQuestion + "echo KeyError >&2; exit 3; done", session + "ended with exit status 3\nThe end of its standard error:\nKeyError"},
		"is killed":             {greet + eachQuestion + "kill -9 $$; done", session + "ended with signal: killed"},
		"leaves early":          {greet, session + "ended with exit status 0"},
		"closes its output":     {greet + "exec >&-; sleep 600", session + "closed its standard input or output"},
		"answers nonsense":      {answer("42 bananas"), session + "answered `42 bananas`: not a decision"},
		"misspells a key":       {answer(`{"id": 1, "tier": "fast", "efort": "low"}`), "not a decision"},
		"invents a tier":        {answer(`{"id": 1, "tier": "fats"}`), `unknown tier "fats"; did you mean "fast"?`},
		"invents an effort":     {answer(`{"id": 1, "tier": "fast", "effort": "hard"}`), `unknown effort "hard"`},
		"names no tier":         {answer(`{"id": 1}`), `no "tier"`},
		"is silent on Jev":      {answer(`{"id": 1, "tier": "fast", "reason": "r"}`), `no "asked_jev"`},
		"gives no reason":       {answer(`{"id": 1, "tier": "fast", "asked_jev": true}`), `"reason" should be 1 to 80 bytes`},
		"answers twice":         {greet + eachQuestion + answerFast + answerFast + "done", `"id" should be 2`},
		"floods a line":         {greet + "yes | tr -d '\\n'", "a line of more than 64 KB"},
		"has a last word":       {alwaysFast + "echo bye", `at the end, the gate wrote "bye\n" unasked`},
		"fails at the end":      {alwaysFast + "exit 1", "at the end, the gate ended with exit status 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command, gone := withHelper(t, c.command)
			wantError(t, replayThrough(t.Context(), command, oneTurn(), 0), c.want)
			gone()
		})
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("\n got: %v\nwant: %s", err, want)
	}
}

func TestAGateThatStallsIsEnded(t *testing.T) {
	// The name of this session does not fit in a pipe.
	vast := oneTurn()
	vast[0].ID = strings.Repeat("s", 2<<20)
	for name, c := range map[string]struct {
		command, want string
		source        model.Source
	}{
		"at once":          {"sleep 600", "at the greeting, the gate gave no answer in 3s", oneTurn()},
		"on a turn":        {greet + "trap '' TERM; printf '{'; sleep 600", `thread "main", the gate gave no answer in 3s`, oneTurn()},
		"before it reads":  {greet + "sleep 600", "read none of its input for 3s", vast},
		"when all is done": {alwaysFast + "sleep 600", "at the end, the gate did not exit within 3s", oneTurn()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command, gone := withHelper(t, c.command)
			wantError(t, replayThrough(t.Context(), command, c.source, 3*time.Second), c.want)
			gone()
		})
	}
}

func TestAGateThatEndsWellLeavesNothingEither(t *testing.T) {
	command, gone := withHelper(t, alwaysFast)
	if err := replayThrough(t.Context(), command, oneTurn(), 0); err != nil {
		t.Error(err)
	}
	gone()
}

func TestAnInterruptEndsTheGate(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	command, gone := withHelper(t, greet+"sleep 600")
	g, err := external.Start(ctx, command, external.Options{})
	if err != nil {
		t.Fatal(err)
	}
	interrupt()
	if err := g.Close(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	gone()
}

func TestReasonsAreBounded(t *testing.T) {
	var sessions model.Sessions
	for range 202 {
		sessions = append(sessions, oneTurn()...)
	}
	command := greet + eachQuestion + `echo '{"id": '$n', "tier": "fast", "reason": "'$n'", "asked_jev": true}'; done`
	wantError(t, replayThrough(t.Context(), command, sessions, 0), "more than 100 different reasons")
}

// The file is what a gate written for protocol 1 relies on.
func TestTheEventsOfProtocol1(t *testing.T) {
	heard := filepath.Join(t.TempDir(), "heard")
	if err := replayThrough(t.Context(), fmt.Sprintf("tee '%s' | { %s }", heard, alwaysFast), oneTurn(), 0); err != nil {
		t.Fatal(err)
	}
	got, err1 := os.ReadFile(heard)
	want, err2 := os.ReadFile("../../testdata/formats/gate-events-v1.jsonl")
	events := strings.Split(string(got), "\n")
	if err := errors.Join(err1, err2); err != nil || len(want) == 0 || len(events) < strings.Count(string(want), "\n") {
		t.Fatalf("%v; got:\n%s", err, got)
	}
	// An event may gain keys, but must keep every one that it had.
	for i, line := range slices.Collect(strings.Lines(string(want))) {
		var old, current map[string]any
		if err := errors.Join(json.Unmarshal([]byte(line), &old), json.Unmarshal([]byte(events[i]), &current)); err != nil {
			t.Fatal(err)
		}
		maps.DeleteFunc(current, func(key string, _ any) bool { _, had := old[key]; return !had })
		if !reflect.DeepEqual(current, old) {
			t.Errorf("got  %s\nwant %s", events[i], line)
		}
	}
}

func TestAGateSeesTheLabelsAndMayAskJevOnEveryCall(t *testing.T) {
	sessions := oneTurn()
	sessions[0].Calls[0].Labels = model.Labels{{Name: "project", Value: "billing"}}
	sessions[0].Calls[1].Jev = &model.Signal{Tier: model.Strong}
	g, err := external.Start(t.Context(), greet+`while read -r line; do case $line in
		*'"labels":{"project":"billing"}'*) tier=balanced; continue ;;
		*'"type":"call"'*'"signal":{"tier":"strong"'*) tier=strong ;;
		*'"type":"turn"'*) ;;
		*) continue ;;
	esac; n=$((n+1)); echo '{"id": '$n', "tier": "'$tier'", "reason": "mine", "asked_jev": true}'; done`, external.Options{})
	if err != nil {
		t.Fatal(err)
	}
	run, err := compare.Run(t.Context(), sessions, compare.Options{External: g.Router})
	if err := errors.Join(err, g.Close()); err != nil {
		t.Fatal(err)
	}
	if a := run.Arm("external"); a.JevCalls != 2 || !maps.Equal(a.Models, map[string]int64{"claude-sonnet-5-6": 1, "claude-opus-5-6": 1}) {
		t.Errorf("it asked Jev %d times, and served %v", a.JevCalls, a.Models)
	}
}

func ExampleStart() {
	ctx := context.Background()
	g, err := external.Start(ctx, alwaysFast, external.Options{})
	if err != nil {
		log.Fatal(err)
	}
	run, err := compare.Run(ctx, oneTurn(), compare.Options{External: g.Router})
	if err := errors.Join(err, g.Close()); err != nil {
		log.Fatal(err)
	}
	arm := run.Arm("external")
	fmt.Println(g.Name(), arm.Models, arm.Reasons)
	// Output: in sh map[claude-haiku-5-5:2] map[thrift:1]
}
