# Every optional key of a policy.
extends: v1.1
routing: "off"
session_expiry: start-up
after_compaction: always
tiers:
  google: {fast: glm-4.6, balanced: glm-4.6, strong: gemini-3.1-pro-preview}
  default: {fast: glm-4.6, balanced: glm-4.6, strong: glm-4.6}
lifetime: {openai: long}
keep_alive: 5m
compact_above: 120k
compaction:
  summary_tokens: 5700
  restart_tokens: {anthropic: 60k, openai: 30k}
replace: {claude-opus-4-6: claude-sonnet-4-6}
subagent_model: {anthropic: claude-haiku-4-5}
service_tier: standard
params: {big: 150k}
rules:
  - {name: large, when: context > params.big, hold: true}
  - {when: 'labels.project == "billing"', tier: strong, effort: high}
  - {when: idle > 3600, model: claude-haiku-4-5, compact: true}
