router: questions
min_confidence: 0
