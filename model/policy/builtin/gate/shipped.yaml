# The router as it ships. On the public sessions it saves 3%, where v1.1 saves 15%.
extends: v1.1
tiers:
  openai:
    balanced: gpt-6-sol
downgrade: context
session_expiry: start-up
after_compaction: always
