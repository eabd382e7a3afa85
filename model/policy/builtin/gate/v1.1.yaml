# The router, given prices, effort routing and another balanced model. For its defaults, see shipped.
tiers:
  anthropic:
    fast: claude-haiku-5-5
    balanced: claude-sonnet-5-6
    strong: claude-opus-5-6
    long: claude-fable-5-2
  openai:
    fast: gpt-6-luna
    balanced: gpt-6.1-terra
    strong: gpt-6.1-sol
    long: gpt-6-astra
start_tier: strong
allow_long: false
subagents: recorded

min_confidence: 0.3
uncertain_ceiling: balanced

upgrade: triggered
upgrade_threshold: 0.8
failure_window: 10m

downgrade: break-even
downgrade_max_context: 20000
remaining_turns: 3
output_per_turn: 1000

# Read only under "downgrade: forecast".
forecast:
  calls_if_fast: 2
  calls_if_balanced: 7
  output_per_call: 500
  growth_per_call: 2000
  shared_prefix: 5000
  warm_return_calls: 6
  return_chance: 0.6

guards: all
lock_after_turns: 12
max_switches: 0
cooldown_turns: 1
task_turn_budget: 0
lock_before_end: 2
idle_reset: 30m
session_ttl: 24h

effort: turn
base_effort: high
effort_cap: high
effort_fallback: high
effort_bands: [0.25, 0.5, 0.75, 0.9]
