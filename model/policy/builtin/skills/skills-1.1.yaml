# Two questions reworded, by someone who had seen which test cases failed.
extends: skills-1.0
question_set: "1.1"
test_set: reused
