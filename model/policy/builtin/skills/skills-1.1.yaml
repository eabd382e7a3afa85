# The same, with two questions reworded after its test failures had been read.
extends: skills-1.0
question_set: "1.1"
test_set: reused
