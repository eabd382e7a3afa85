// Package routerlog reads a live router's decision log, and joins it to the
// Codex sessions that the router served.
//
// The log has a row for each turn, and no usage; a rollout has the usage, under
// the name of the router in place of the model's. Only together are they a trace.
package routerlog

import (
	"errors"
	"io"
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// Recognize reports whether head, which may end in mid-line, is the start of a
// decision log.
func Recognize(head []byte) bool {
	for keys := range agentlog.Peek(head) {
		if keys.Has("at", "session", "chosen_tier") {
			return true
		}
	}
	return false
}

// Read gives a log's decisions and its damaged lines, in the order of the file.
func Read(path string, r io.Reader) ([]model.LoggedDecision, []agentlog.Skip, error) {
	var decisions []model.LoggedDecision
	skipped, err := agentlog.Rows(r, (*row).decode, func(line int, r *row) error {
		if r.Time == 0 || r.Session == "" || r.Tier == model.NoTier || r.Reason == "" {
			return errors.New("a decision needs at, session, chosen_tier and reason")
		}
		r.File, r.Line = path, line
		decisions = append(decisions, r.decision())
		return nil
	})
	return decisions, skipped, err
}

// A row is a decision as it is written.
type row struct {
	model.LoggedDecision
	signal model.Signal
}

func (r *row) decode(d *agentlog.Decoder) error {
	for key := range d.Fields() {
		r.decodeInput(key, d)
		r.decodeJev(key, d)
		r.decodeChoice(key, d)
	}
	return d.Misfit()
}

func (r *row) decodeInput(key []byte, d *agentlog.Decoder) {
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

func (r *row) decodeJev(key []byte, d *agentlog.Decoder) {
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

func (r *row) decodeScores(d *agentlog.Decoder) {
	for key := range d.Fields() {
		switch string(key) {
		case "taskComplexity":
			r.signal.Complexity = score(d)
		case "reasoningRequired":
			r.signal.Reasoning = score(d)
		}
	}
}

func (r *row) decodeChoice(key []byte, d *agentlog.Decoder) {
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

func score(d *agentlog.Decoder) model.Score {
	if v, ok := d.Number(1); ok {
		return model.ScoreOf(v)
	}
	return model.Score{}
}
