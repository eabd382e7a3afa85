# Never below a confident signal, and above it wherever the cache makes that cheaper.
#
# Its forecast keys, which stand in v1.1, were chosen on the public sessions by:
#   replay sweep --policy v2 --vary forecast.calls_if_fast=1:3:1 --vary forecast.calls_if_balanced=4:10:1 \
#     --vary forecast.output_per_call=100,250,500 --vary forecast.growth_per_call=500,1000,2000 \
#     --vary forecast.shared_prefix=0:20k:5k --vary forecast.return_chance=0.2:0.8:0.05 calls.csv.gz
extends: v1.1
allow_long: true
upgrade: always
downgrade: forecast
guards: downgrades
lock_after_turns: 0
cooldown_turns: 0
effort: off
