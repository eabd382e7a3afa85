# The router, miniLV/Jev-Auto-Router, as it ships: what an empty .env file gives.
extends: v1.1
tiers:
  openai:
    balanced: gpt-6-sol
downgrade: context
effort: off
session_expiry: start-up
after_compaction: always
gate_write_rate: short
