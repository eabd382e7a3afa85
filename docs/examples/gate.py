"""A gate for `replay --gate-cmd "python3 gate.py"` that follows the policy v1.1.

To replay your own gate, keep main() and put your gate in the place of Thread.
"""

import json
import sys
from bisect import bisect_right
from fractions import Fraction
from typing import Any

Json = dict[str, Any]

TIERS = ["fast", "balanced", "strong"]  # long is not allowed
RANK = {"fast": 0, "balanced": 1, "strong": 2, "long": 3}
MINUTE = 60_000_000
REFUSED = "downgrade-not-worth-cache-rebuild"


class Thread:
    """The gate's state for one thread, and its rules."""

    def __init__(self, ladder: Json) -> None:
        self.ladder = ladder
        self.tier, self.effort = "strong", "high"
        self.turns = self.switches = self.since_switch = 0
        self.decided_at = self.failed_until = self.cold_until = -1

    def observe(self, response: Json) -> None:
        now, read = response["time_us"], response["cache_read_tokens"]
        if response["status"] != "ok":
            self.failed_until = now + 10 * MINUTE
        elif read is not None:
            self.cold_until = now + 30 * MINUTE if read == 0 else -1

    def compact(self, now: int) -> None:
        self.cold_until, self.since_switch, self.effort = now + 30 * MINUTE, 1, "high"

    def start_turn(self, turn: Json) -> Json:
        if turn["time_us"] - self.decided_at > 30 * MINUTE:
            self.turns = self.switches = self.since_switch = 0
        self.turns += 1
        self.decided_at = turn["time_us"]

        signal = (
            turn["signal"] if turn["signal"] and not turn["signal"]["failed"] else {}
        )
        guard = None if turn["override"] else self.guard()
        wanted, reason = (self.tier, guard) if guard else self.choose(turn, signal)
        tier = self.usable(wanted, turn["prompt_tokens"])
        self.since_switch += 1
        if tier != self.tier:
            self.tier, self.switches, self.since_switch = tier, self.switches + 1, 0
        if not guard:
            scores = [signal.get("complexity"), signal.get("reasoning")]
            self.effort = "high"
            if self.ladder[tier]["in_band_effort"] and None not in scores:
                self.effort = ["low", "medium", "high"][
                    bisect_right([0.25, 0.5], top(signal))
                ]
        return {"reason": reason, "asked_jev": not guard}

    def guard(self) -> str | None:
        if self.turns > 12:
            return "session-lock"
        return "switch-cooldown" if self.switches and self.since_switch < 1 else None

    def choose(self, turn: Json, signal: Json) -> tuple[str, str]:
        if turn["override"]:
            return turn["override"], "override"
        if not signal or signal["tier"] is None or signal["confidence"] is None:
            return self.tier, "jev-unavailable"
        target, reason = signal["tier"], "jev"
        if signal["confidence"] < 0.3:
            if RANK[target] < RANK[self.tier]:
                return self.tier, "low-confidence-no-downgrade"
            ceiling = "strong" if self.tier == "strong" else "balanced"
            if RANK[target] > RANK[ceiling]:
                target, reason = ceiling, "low-confidence-capped"
        triggered = turn["time_us"] <= self.failed_until or top(signal) >= 0.8
        if RANK[target] > RANK[self.tier] and not triggered:
            return self.tier, "upgrade-not-triggered"
        if RANK[target] < RANK[self.tier]:
            reason = self.judge_downgrade(turn, target)
        return (self.tier if reason == REFUSED else target), reason

    def judge_downgrade(self, turn: Json, target: str) -> str:
        context, cold = (
            turn["prompt_tokens"][self.tier],
            turn["time_us"] <= self.cold_until,
        )
        old, new = self.ladder[self.tier]["rates"], self.ladder[target]["rates"]
        write = new["cache_write_long" if turn["long_lifetime"] else "cache_write"]
        rates = [
            old["cache_read"],
            new["cache_read"],
            old["output"],
            new["output"],
            write,
        ]
        if context is None or None in rates:
            small = context is not None and context <= 20_000
            return "cache-cold" if cold else "jev" if small else REFUSED
        old_read, new_read, old_output, new_output, rebuild = map(Fraction, rates)
        saving = context * (old_read - new_read) + 1000 * (old_output - new_output)
        if saving > 0 and cold:
            return "cache-cold"
        return (
            "cache-break-even"
            if saving > 0 and context * rebuild <= 3 * saving
            else REFUSED
        )

    def usable(self, wanted: str, prompt: Json) -> str:
        for tier in TIERS[RANK[wanted] :] + TIERS[: RANK[wanted]][::-1]:
            window = self.ladder[tier]["window"]
            if window is None or (prompt[tier] or 0) <= window:
                return tier
        return self.tier


def top(signal: Json) -> float:
    return float(max(signal["complexity"] or 0, signal["reasoning"] or 0))


def main() -> None:
    thread = Thread({})
    for line in sys.stdin.buffer:
        event = json.loads(line)
        match event["type"]:
            case "hello":
                print(json.dumps({"protocol": 1, "name": "v1.1 in Python"}), flush=True)
            case "begin":
                thread = Thread(event["ladder"])
            case "response":
                thread.observe(event)
            case "turn" | "call" as kind:
                if event["compacted"]:
                    thread.compact(event["time_us"])
                idle = event["time_us"] - thread.decided_at
                if kind == "turn" and thread.turns and idle > 24 * 60 * MINUTE:
                    thread = Thread(thread.ladder)
                why = thread.start_turn(event) if kind == "turn" else {}
                pin = {"id": event["id"], "tier": thread.tier, "effort": thread.effort}
                print(json.dumps(pin | why), flush=True)


if __name__ == "__main__":
    main()
