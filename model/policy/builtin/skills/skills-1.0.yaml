# Picks one skill from a catalogue, or none, or asks for a review.
# The thresholds are those published with GodsBoy/jev-agent-skill-router.
router: skills
test_set: fresh

model: jev-1.13.0
question_set: "1.0"
batch_size: 8
survivors: 2

ambiguity_veto: 0.5
confidence: 0.65
probability: 0.7
margin: 0.2
no_skill_ceiling: 0.3
need: 0.7
fit: 0.65
