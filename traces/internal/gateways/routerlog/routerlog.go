// Package routerlog reads a live router's decision log, and joins it to the
// Codex sessions that the router served.
//
// The log has a row for each turn, and no usage; a rollout has the usage, under
// the name of the router in place of the model's. Only together are they a trace.
package routerlog

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is the router's decision log. It holds no calls.
var Format = &record.Format{Recognize: recognize, Read: read}

func recognize(head record.Head) bool {
	for keys := range record.PeekKeys(head.Text) {
		if keys.Has("at", "session", "chosen_tier") {
			return true
		}
	}
	return false
}

func read(_ context.Context, f *record.File) error {
	return record.WalkLines(f, (*row).decode, func(line int, r *row) error {
		if r.Time == 0 || r.Session == "" || r.Tier == model.NoTier || r.Reason == "" {
			return errors.New("a decision needs at, session, chosen_tier and reason")
		}
		r.File, r.Line = f.Path, line
		f.Began, f.Decisions = cmp.Or(f.Began, r.Time), append(f.Decisions, r.decision())
		return nil
	})
}

// A row is a decision as it is written.
type row struct {
	model.LoggedDecision
	signal model.Signal
}

func (r *row) decode(d *record.Decoder) error {
	for key := range d.Fields() {
		r.decodeInput(key, d)
		r.decodeJev(key, d)
		r.decodeChoice(key, d)
	}
	return d.Misfit()
}

func (r *row) decodeInput(key []byte, d *record.Decoder) {
	switch string(key) {
	case "at":
		r.Time = d.Time()
	case "session":
		r.Session = d.Name()
	case "prompt_hash":
		r.PromptHash = d.Name()
	case "prompt_chars":
		r.PromptChars = d.Count()
	case "context_tokens":
		r.ContextTokens = d.Count()
	case "current_tier":
		r.CurrentTier = d.Tier()
	case "current_model":
		r.CurrentModel = d.Name()
	case "cache_warm":
		r.CacheWarm = optional(d.Bool())
	case "upgrade_allowed":
		r.UpgradeAllowed = optional(d.Bool())
	}
}

func (r *row) decodeJev(key []byte, d *record.Decoder) {
	switch string(key) {
	case "jev_model":
		r.JevModel = d.Name()
	case "confidence":
		r.signal.Confidence = score(d)
	case "jev_latency_ms":
		if ms, ok := d.Number(model.MaxCount); ok {
			r.signal.LatencyMS = model.CountOf(int64(math.Round(ms)))
		}
	case "scores":
		r.decodeScores(d)
	}
}

func (r *row) decodeScores(d *record.Decoder) {
	for key := range d.Fields() {
		switch string(key) {
		case "taskComplexity":
			r.signal.Complexity = score(d)
		case "reasoningRequired":
			r.signal.Reasoning = score(d)
		}
	}
}

func (r *row) decodeChoice(key []byte, d *record.Decoder) {
	switch string(key) {
	case "chosen_tier":
		r.Tier = d.Tier()
	case "chosen_model":
		r.Model = d.Name()
	case "effort":
		r.Effort = d.Effort()
	case "effort_update":
		r.EffortUpdate = optional(d.Bool())
	case "reason":
		r.Reason = d.Name()
	case "changed":
		r.Changed, _ = d.Bool()
	case "downgrade_allowed":
		r.DowngradeAllowed = optional(d.Bool())
	case "downgrade_reason":
		r.DowngradeReason = d.Name()
	case "break_even_turns":
		r.BreakEvenTurns = optional(d.Number(math.MaxFloat64))
	case "session_turns":
		r.Turns = d.Count()
	case "session_switches":
		r.Switches = d.Count()
	case "turns_since_switch":
		r.SinceSwitch = d.Count()
	}
}

func optional[T any](value T, ok bool) *T {
	if !ok {
		return nil
	}
	return &value
}

func score(d *record.Decoder) model.Score {
	if v, ok := d.Number(1); ok {
		return model.ScoreOf(v)
	}
	return model.Score{}
}

// The router writes these in the place of Jev's version.
const (
	jevSkipped = "NONE"
	jevFailed  = "UNKNOWN"
)

// decision works out what the row only implies.
func (r *row) decision() model.LoggedDecision {
	d, signal := r.LoggedDecision, r.signal
	d.Reason, d.NoChange = strings.CutSuffix(d.Reason, "/no-change")
	d.Reason, d.Unavailable = strings.CutSuffix(d.Reason, "+unavailable")
	if d.Reason == "override" {
		d.Override = d.Tier
	}
	switch {
	case d.JevModel == jevSkipped || d.Reason == "session-lock" || d.Reason == "switch-budget" || d.Reason == "switch-cooldown":
		d.JevModel = ""
		return d
	case d.JevModel == jevFailed:
		d.JevModel, signal.Failed = "", true
	case d.Reason != "jev-unavailable": // else Jev answered, with a model that is on no tier
		signal.Tier, d.JevInferred = jevTier(&d)
	}
	d.Jev = &signal
	return d
}

// jevTier gives the tier that Jev asked for, which the router does not log, and
// whether that is a guess.
func jevTier(d *model.LoggedDecision) (tier model.Tier, inferred bool) {
	current := cmp.Or(d.CurrentTier, d.Tier)
	switch d.Reason {
	case "jev", "cache-cold", "cache-break-even":
		if d.Unavailable && d.Tier == model.Strong {
			return model.Long, true // the one tier that is off by default
		}
		return d.Tier, d.Unavailable
	case "low-confidence-no-downgrade", "downgrade-not-worth-cache-rebuild":
		return max(current-1, model.Fast), true
	case "upgrade-not-triggered":
		return min(current+1, model.Long), true
	case "low-confidence-capped":
		return min(d.Tier+1, model.Long), true
	}
	return d.Tier, true
}
