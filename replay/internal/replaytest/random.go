package replaytest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/replay/replay/model"
)

// Random gives n unruly sessions, the same for the same seed. They hold all that the
// engine has a branch for: switches, expiries, misses, failures, unknown counts and
// models, fees, subagents, pings, missing turns, and prompts beyond a long-context threshold or a window.
func Random(seed uint64, n int) model.Sessions {
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	sessions := make(model.Sessions, n)
	for i := range sessions {
		s := &sessions[i]
		s.ID = "s" + strconv.Itoa(i)
		labels := model.Labels{{Name: "project", Value: pick(d, "a", "b", "c")}}
		for _, thread := range []string{model.MainThread, "scout"}[:1+d.IntN(2)] {
			s.Calls = append(s.Calls, d.thread(thread, labels)...)
		}
	}
	return sessions
}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) thread(name string, labels model.Labels) (calls []model.Call) {
	models := pick(d, []string{Opus, Sonnet, "claude-opus-5-6"}, []string{"gpt-5.5", "gpt-6.1-sol", "gpt-6-luna"})
	if d.oneIn(6) {
		models[d.IntN(2)] = pick(d, "unlisted", "deepseek-v4-pro", "gemini-3.1-pro-preview", "us.anthropic."+Opus)
	}
	served := models[0]
	effort := pick(d, model.NoEffort, model.Medium, model.High)
	service := pick(d, "", "", "", "", "batch", "fast", "odd")
	now, cached, turn := Start.Add(time.Duration(d.IntN(72))*time.Hour), pick[int64](d, 0, 9000, 95_000, 268_000), 0
	for range 1 + d.IntN(40) {
		now = now.Add(pick(d, time.Second, time.Second, 20*time.Second, time.Minute, time.Minute, 7*time.Minute))
		grown := d.Int64N(6000)
		c := Call(served, d.Int64N(50), cached, grown, d.Int64N(pick[int64](d, 300, 5000)))
		if turn == 0 || d.oneIn(4) {
			turn++
			d.startTurn(&c)
			if d.oneIn(8) {
				served = pick(d, models...)
				effort = pick(d, model.Low, model.High)
				now = now.Add(pick(d, 0, time.Hour, 30*time.Hour))
			}
		}
		c.Thread = name
		c.Time = now
		c.Turn = strconv.Itoa(turn)
		c.Model = served
		c.Effort = effort
		c.ServiceTier = service
		c.Labels = labels
		cached += grown
		if d.oneIn(4) {
			d.disturb(&c, &cached)
		}
		if calls = append(calls, c); d.oneIn(30) {
			now = now.Add(270 * time.Second)
			ping := Call(served, 3, cached, 0, 1)
			ping.Thread, ping.Time, ping.Turn, ping.Kind, ping.Labels = name, now, c.Turn, model.Side, labels
			calls = append(calls, ping)
		}
	}
	if d.oneIn(5) {
		for i := range calls {
			calls[i].Turn = ""
		}
	}
	return calls
}

func (d dice) startTurn(c *model.Call) {
	if !d.oneIn(3) {
		Jev(pick(d, model.Fast, model.Fast, model.Balanced, model.Strong, model.Long), d.Float64())(c)
		c.Jev.Confidence, c.Jev.Failed = model.ScoreOf(d.Float64()), d.oneIn(15)
	}
	if d.oneIn(12) {
		c.Override = pick(d, model.Fast, model.Balanced, model.Strong)
	}
}

func (d dice) disturb(c *model.Call, cached *int64) {
	switch d.IntN(14) {
	case 0:
		c.Status = model.Rejected
	case 1:
		c.Status, c.Uncached, c.Output = model.Cut, model.Count{}, model.Count{}
	case 2:
		c.Kind = model.Retry
	case 3:
		c.Kind = pick(d, model.Side, model.Verify)
	case 4:
		*cached = 12_000
		c.Compacted, c.CacheRead, c.CacheWrite = true, model.CountOf(0), model.CountOf(*cached)
	case 5:
		c.CacheRead, c.CacheWrite = model.CountOf(0), model.CountOf(*cached)
	case 6:
		c.CacheWriteLong = model.CountOf(c.CacheWrite.Or(0) / pick[int64](d, 1, 3))
	case 7:
		c.CacheWrite = model.Count{}
	case 8:
		c.OutputPartial = true
	case 9:
		c.WebSearches, c.Edge = model.CountOf(2), new(USD("0.0003"))
	case 10:
		c.LatencyMS, c.FirstOutputMS = model.CountOf(d.Int64N(90_000)), model.CountOf(d.Int64N(900))
	case 11:
		c.Labels = model.Labels{{Name: "project", Value: "other"}}
	case 12:
		c.Status, c.Model = model.Rejected, ""
		c.Uncached, c.CacheRead, c.CacheWrite, c.Output = model.Count{}, model.Count{}, model.Count{}, model.Count{}
	case 13:
		c.OutputPartial, c.Output = true, model.CountOf(3)
	}
}

// RandomKeys, RandomLevers and RandomAssumptions give, for some keys, values that change results.
var (
	RandomKeys = map[string][]string{
		"start_tier":            {"fast", "strong"},
		"allow_long":            {"true", "false"},
		"subagents":             {"route", "recorded"},
		"min_confidence":        {"0", "0.3", "0.8"},
		"upgrade":               {"always", "triggered"},
		"upgrade_threshold":     {"0.4", "0.8"},
		"downgrade":             {"always", "context", "break-even", "forecast"},
		"remaining_turns":       {"1", "3", "30"},
		"guards":                {"all", "downgrades"},
		"lock_after_turns":      {"0", "2", "12"},
		"max_switches":          {"0", "1"},
		"cooldown_turns":        {"0", "2"},
		"session_ttl":           {"10m"},
		"session_expiry":        {"start-up"},
		"after_compaction":      {"always"},
		"idle_reset":            {"5m", "30m"},
		"effort":                {"off", "turn", "request"},
		"base_effort":           {"medium", "high"},
		"effort_cap":            {"high", "max"},
		"tiers.anthropic.fast":  {Haiku, "claude-haiku-5-5", "glm-4.6"},
		"tiers.openai.balanced": {"gpt-5.5", "gpt-6.1-terra", "deepseek-v4-pro"},
	}
	RandomLevers = map[string][]string{
		"lifetime.anthropic":          {"short", "long"},
		"lifetime.openai":             {"long"},
		"keep_alive":                  {"10m", "2h"},
		"compact_above":               {"100k", "280k"},
		"replace." + Opus:             {Haiku, "gpt-5.5"},
		"subagent_model.openai":       {"gpt-6-luna"},
		"service_tier":                {"flex", "standard"},
		"subagent_lifetime.anthropic": {"short", "long", "recorded"},
		"max_effort":                  {"low", "medium"},
		"rules": {
			"[{when: context > 100000, hold: true}, {when: spent > 1, tier: fast}]",
			`[{when: idle > 300, compact: true}, {when: 'signal.tier == "fast"', effort: low}, ` +
				`{when: turn == 3, model: ` + Sonnet + `}]`,
		},
	}
	RandomAssumptions = map[string][]string{
		"effort_output.low":   {"0.48", "0.63"},
		"effort_keeps_cache":  {"true", "false"},
		"lifetime":            {"recorded", "short", "long"},
		"return_within_calls": {"0", "2", "20"},
		"shared_prefix_cap":   {"0", "25000"},
		"unsplit_writes":      {"short", "long"},
		"tokenizers":          {"true", "false"},
		"extra_work":          {"0", "0.25"},
		"signal_error":        {"0", "0.3"},
		"edge_usd":            {"0", "0.001"},
	}
)

// Changes sets about a third of the keys, each to one of its values, as KEY=VALUE.
func Changes(seed uint64, keys map[string][]string) (changes []string) {
	d := dice{rand.New(rand.NewPCG(seed, uint64(len(keys))))}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if d.oneIn(3) {
			changes = append(changes, key+"="+pick(d, keys[key]...))
		}
	}
	return changes
}
