router: cascade
first: typesafe/jev-1.13
second: anthropic/claude-opus-5
min_confidence: 0.7
