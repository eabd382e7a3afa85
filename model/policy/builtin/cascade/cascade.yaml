# Asks a cheap model, and a dear one where the first is unsure.
router: cascade
test_set: fresh
first: typesafe/jev-1.13
second: anthropic/claude-opus-5
min_confidence: 0.7
