# Sorts a question by kind and rubric, as askjev does.
router: questions
test_set: fresh
min_confidence: 0
