extends: v1.1
remaining_turns: 9
