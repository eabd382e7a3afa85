# Never below a confident signal, and above it wherever the cache makes that cheaper.
extends: v1.1
allow_long: true
upgrade: always
downgrade: forecast
guards: downgrades
lock_after_turns: 0
cooldown_turns: 0
effort: off
