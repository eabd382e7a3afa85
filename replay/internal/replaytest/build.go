// Package replaytest makes the sessions and settings that tests of the engine and its
// jobs share.
package replaytest

import (
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
)

// Three models with one tokenizer and round rates: input, read, write and output.
const (
	Opus   = "claude-opus-4-6"   // 5, 0.5, 6.25, 25
	Sonnet = "claude-sonnet-4-6" // 3, 0.3, 3.75, 15
	Haiku  = "claude-haiku-4-5"  // 1, 0.1, 1.25, 5
)

// Start is when a session made by Session begins.
var Start = model.TimeOf(time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC))

// An Edit changes a call.
type Edit func(*model.Call)

// Call gives a step of the main thread with these counts.
func Call(name string, uncached, read, written, output int64, edits ...Edit) model.Call {
	c := model.Call{
		Thread: model.MainThread, Model: name,
		Uncached: model.CountOf(uncached), CacheRead: model.CountOf(read), CacheWrite: model.CountOf(written),
		Output: model.CountOf(output),
	}
	for _, edit := range edits {
		edit(&c)
	}
	return c
}

// After starts a call so long after Start.
func After(d time.Duration) Edit { return func(c *model.Call) { c.Time = Start.Add(d) } }

// Demand has the user name the tier of a call's turn.
func Demand(tier model.Tier) Edit { return func(c *model.Call) { c.Override = tier } }

// Jev gives a call a confident signal.
func Jev(tier model.Tier, score float64) Edit {
	return func(c *model.Call) {
		c.Jev = &model.Signal{
			Tier: tier, Confidence: model.ScoreOf(1), Complexity: model.ScoreOf(score), Reasoning: model.ScoreOf(score),
		}
	}
}

// SameTurn puts a call in the turn of the one before.
func SameTurn(c *model.Call) { c.Turn = sameTurn }

const sameTurn = "same"

// Session makes each call a turn that starts a minute after the call before, unless an
// edit said otherwise.
func Session(id string, calls ...model.Call) model.Session {
	now := Start.Add(-time.Minute)
	for i := range calls {
		c := &calls[i]
		if c.Time == 0 {
			c.Time = now.Add(time.Minute)
		}
		if now = c.Time; c.Turn == sameTurn {
			c.Turn = calls[i-1].Turn
		} else {
			c.Turn = strconv.Itoa(i + 1)
		}
	}
	return model.Session{ID: id, Calls: calls}
}

// Must gives v, and panics on an error: for what a test has itself spelled out.
func Must[T any](v T, err error) T {
	set(err)
	return v
}

func set(err error) {
	if err != nil {
		panic(err)
	}
}

// Policy gives a built-in policy with some KEY=VALUE changes.
func Policy(name string, changes ...string) policy.Policy {
	p := Must(policy.Builtin(name))
	for _, change := range changes {
		key, value, _ := strings.Cut(change, "=")
		set(p.Set(key, value))
	}
	return p
}

// RoundPolicy is v1.1 on the ladder of Haiku, Sonnet and Opus.
func RoundPolicy(changes ...string) policy.Policy {
	return Policy("v1.1", append([]string{"tiers.anthropic.fast=" + Haiku, "tiers.anthropic.balanced=" + Sonnet,
		"tiers.anthropic.strong=" + Opus}, changes...)...)
}

// Assume gives the default assumptions with some KEY=VALUE changes.
func Assume(changes ...string) *policy.Assumptions {
	a := policy.DefaultAssumptions()
	for _, change := range changes {
		key, value, _ := strings.Cut(change, "=")
		set(a.Set(key, value))
	}
	return &a
}

// USD reads an amount.
func USD(text string) model.USD { return Must(model.ParseUSD(text)) }
