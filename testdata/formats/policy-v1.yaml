# Every key of a gate's policy in the first release, none at its default where that can be helped.
tiers:
  anthropic: {fast: claude-haiku-4-5, balanced: claude-sonnet-4-6, strong: claude-opus-4-6, long: claude-opus-4-8}
  openai:
    fast: gpt-6-luna
    balanced: gpt-6.1-terra
    strong: gpt-6.1-sol
tiers.openai.long: "gpt-6-astra"
start_tier: balanced
allow_long: true
subagents: route
min_confidence: 0.45
uncertain_ceiling: strong
upgrade: always
upgrade_threshold: 0.7
failure_window: 90s
downgrade: context
downgrade_max_context: 35k
remaining_turns: 5
output_per_turn: 2500
forecast:
  calls_if_fast: 3
  calls_if_balanced: 7
  output_per_call: 400
  growth_per_call: 1200
  shared_prefix: 18000
  warm_return_calls: 4
  return_chance: 0.25
guards: downgrades
lock_after_turns: 20
max_switches: 4
cooldown_turns: 2
task_turn_budget: 30
lock_before_end: 3
idle_reset: 1h30m
session_ttl: 48h
effort: request
base_effort: medium
effort_cap: xhigh
effort_fallback: low
effort_bands: [0.2, 0.4, 0.6, 0.8]
