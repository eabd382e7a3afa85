package gate_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
)

// TestCases plays the files in testdata/gate, whose README gives their language.
func TestCases(t *testing.T) {
	files := must(filepath.Glob("../../testdata/gate/*.txt"))
	if len(files) == 0 {
		t.Fatal("no files of cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { play(t, file, false) })
		t.Run(filepath.Base(file)+"/reloaded", func(t *testing.T) { play(t, file, true) })
	}
}

func play(t *testing.T, file string, reload bool) {
	var th *thread
	for i, line := range strings.Split(string(must(os.ReadFile(file))), "\n") {
		command, want, _ := strings.Cut(line, "=>")
		words := strings.Fields(command)
		switch {
		case len(words) == 0 || strings.HasPrefix(line, "#"):
		case words[0] == "case":
			th = &thread{title: line, policy: must(policy.Builtin("v1.1")), specs: testSpecs(), now: morning}
		default:
			if got, want := th.do(words[0], words[1:]), strings.Join(strings.Fields(want), " "); got != want {
				t.Errorf("%s:%d: %s\n got: %s\nwant: %s", file, i+1, th.title, got, want)
			}
			if reload {
				th.state = reloaded(th.state)
			}
		}
	}
}

var morning = model.TimeOf(time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC))

type thread struct {
	title  string
	policy policy.Policy
	specs  specs
	state  gate.State
	now    model.Time
}

// do carries out a line, and gives what should stand after its arrow.
func (th *thread) do(verb string, words []string) (result string) {
	defer func() {
		if mistake := recover(); mistake != nil {
			result = fmt.Sprint("panic: ", mistake)
		}
	}()
	g := gate.New(th.policy.Rules, th.specs.ladder())
	switch verb {
	case "policy":
		th.policy = must(policy.Builtin(words[0]))
		for _, word := range words[1:] {
			key, value, _ := strings.Cut(word, "=")
			check(th.policy.Set(key, value))
		}
	case "model":
		change(th.specs[must(model.ParseTier(words[0]))], words[1:])
	case "wait":
		th.now = th.now.Add(must(time.ParseDuration(words[0])))
	case "reply":
		g.Observe(&th.state, response(th.now, words))
	case "turn", "call":
		r := request(th.now, verb == "turn", words)
		needed := g.NeedsSignal(th.state, r)
		d := g.Route(&th.state, r)
		if needed != d.AskedJev {
			return fmt.Sprintf("NeedsSignal is %v, but AskedJev is %v", needed, d.AskedJev)
		}
		return spell(d, r.NewTurn)
	default:
		panic("no such line: " + verb)
	}
	return ""
}

func spell(d gate.Decision, newTurn bool) string {
	text := strings.TrimSpace(fmt.Sprint(d.Tier, " ", cmp.Or(d.Effort.String(), "-"), " ", d.Reason))
	if newTurn && !d.AskedJev {
		text += " unasked"
	}
	if d.Fallback {
		text += " fallback"
	}
	return text
}

// apply hands the value of each KEY=VALUE to that key's setter.
func apply(words []string, setters map[string]func(value string)) {
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		if setters[key] == nil {
			panic("no such word: " + word)
		}
		setters[key](value)
	}
}

func request(now model.Time, newTurn bool, words []string) *gate.Request {
	r := &gate.Request{Time: now, NewTurn: newTurn, Prompt: gate.PromptOf(1000)}
	signal := &model.Signal{Confidence: model.ScoreOf(1)}
	apply(words, map[string]func(string){
		"jev": func(v string) {
			if r.Signal, signal.Failed = signal, v == "failed"; v != "failed" && v != "blank" {
				signal.Tier = must(model.ParseTier(v))
			}
		},
		"confidence": func(v string) { signal.Confidence = score(v) },
		"scores": func(v string) {
			first, second, _ := strings.Cut(v, ",")
			signal.Complexity, signal.Reasoning = score(first), score(cmp.Or(second, first))
		},
		"context": func(v string) {
			if r.Prompt = (gate.Prompt{}); v != "?" {
				r.Prompt = gate.PromptOf(must(policy.ParseSize(v)))
			}
		},
		"override":      func(v string) { r.Override = must(model.ParseTier(v)) },
		"compacted":     func(string) { r.Compacted = true },
		"long-lifetime": func(string) { r.LongLifetime = true },
	})
	return r
}

func response(now model.Time, words []string) *gate.Response {
	r := &gate.Response{Time: now}
	apply(words, map[string]func(string){
		"read":   func(v string) { r.Read = model.CountOf(must(policy.ParseSize(v))) },
		"cached": func(v string) { r.Cached = model.CountOf(must(policy.ParseSize(v))) },
		"status": func(v string) { r.Status = must(model.ParseStatus(v)) },
	})
	return r
}

func score(text string) model.Score {
	if text == "?" {
		return model.Score{}
	}
	return model.ScoreOf(must(strconv.ParseFloat(text, 64)))
}

type specs [model.Long + 1]*model.Spec

func testSpecs() (s specs) {
	for i, rates := range []string{"1/0.1/1.25/2/4", "3/0.3/3.75/6/12", "5/0.5/6.25/10/20", "10/1/12.5/20/40"} {
		s[i+1] = &model.Spec{Name: model.Tier(i + 1).String(), Provider: model.Provider{ShortLifetime: 5 * time.Minute, LongLifetime: time.Hour}}
		change(s[i+1], []string{"rates=" + rates, "efforts=low-max", "in-band=true"})
	}
	return s
}

func (s specs) ladder() *gate.Ladder {
	return gate.NewLadder(morning.Date(), s[model.Fast], s[model.Balanced], s[model.Strong], s[model.Long])
}

func change(spec *model.Spec, words []string) {
	apply(words, map[string]func(string){
		"window":  func(v string) { spec.Window = must(policy.ParseSize(v)) },
		"in-band": func(v string) { spec.InBandEffort = must(strconv.ParseBool(v)) },
		"efforts": func(v string) {
			spec.Efforts = model.Efforts{}
			if lowest, highest, ok := strings.Cut(v, "-"); ok {
				spec.Efforts = model.Efforts{Lowest: must(model.ParseEffort(lowest)), Highest: must(model.ParseEffort(highest))}
			}
		},
		"rates": func(v string) {
			spec.Prices = make([]model.Price, 1)
			for class, rate := range strings.Split(v, "/") {
				if rate != "-" {
					spec.Prices[0].Rates[class] = decimal.NewNullDecimal(decimal.RequireFromString(rate))
				}
			}
		},
	})
}

func reloaded(s gate.State) (again gate.State) {
	check(json.Unmarshal(must(json.Marshal(s)), &again))
	return again
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
