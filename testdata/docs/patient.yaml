extends: v1.1
remaining_turns: 8
tiers:
  anthropic:
    fast: claude-haiku-4-5
