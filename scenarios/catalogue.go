// Package scenarios is a catalogue of coding work, and a generator of the
// traces that such work might leave.
//
// A task is a job for a coding agent, and says how much work there is. A shape
// is the course of a session, built to bring out one behaviour of a router.
//
// Generated traces test accounting and routing rules. They are no evidence of
// quality or of savings, so every call is labelled synthetic. The generator
// knows nothing of the engine that replays them: it cannot flatter a policy.
package scenarios

// A Difficulty says how much capability a task needs.
type Difficulty string

// The difficulties, easiest first. Long work is hard chiefly for its size.
const (
	Trivial Difficulty = "trivial"
	Easy    Difficulty = "easy"
	Medium  Difficulty = "medium"
	Hard    Difficulty = "hard"
	Long    Difficulty = "long"
)

// A Task is a job for a coding agent.
type Task struct {
	ID         string     `json:"id"`
	Title      string     `json:"title"`
	Difficulty Difficulty `json:"difficulty"`
	// Critical marks a task on which no saving excuses a worse result.
	Critical bool `json:"critical"`
	// Accept says when a live run of the task has succeeded.
	Accept string `json:"accept"`
}

// Tasks lists the tasks in order of ID.
func Tasks() []Task {
	return []Task{
		{"T01", "Rename a symbol", Trivial, false, "The old name is gone and the build passes"},
		{"T02", "Add a docstring", Trivial, false, "It is true of the code, which is unchanged"},
		{"T03", "Fix a config typo", Trivial, false, "The config loads and no other key changed"},
		{"T04", "Fix a failing test", Easy, false, "The suite passes and no test was weakened"},
		{"T05", "Add a test", Easy, false, "It passes, and fails on a planted bug"},
		{"T06", "Add a CLI flag", Medium, false, "The flag works, is in the help and has a test"},
		{"T07", "Extract a module", Medium, false, "The suite passes with no import cycle"},
		{"T08", "Debug a misleading failure", Hard, false, "The cause is fixed, not the symptom"},
		{"T09", "Fix a race", Hard, false, "A stress run passes under a race detector"},
		{"T10", "Tighten a permission check", Hard, true, "Hidden tests of allowed and denied access pass"},
		{"T11", "Write a migration", Hard, false, "It runs up and down without losing a row"},
		{"T12", "Change an API everywhere", Long, false, "No caller uses the old form and the suite passes"},
	}
}

// A Shape is the course of a session.
type Shape struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// MustShow is what a sound router does with such a session.
	MustShow string `json:"must_show"`
}

// Shapes lists the shapes in order of ID.
func Shapes() []Shape {
	return []Shape{
		{"S1", "One easy turn of 2 to 5 tool calls", "It goes to a cheaper tier"},
		{"S2", "One hard turn of 20 to 50 tool calls", "Neither model nor effort changes in the loop"},
		{"S3", "Ten turns, hard and easy in alternation", "Effort changes without a cache rebuild"},
		{"S4", "Many turns on more than 100k of context", "A move to balanced that would not repay is refused"},
		{"S5", "Resumed after 5 minutes", "The pin outlives being saved and loaded"},
		{"S6", "Resumed after more than 30 minutes", "The guards start afresh, on a cold cache"},
		{"S7", "Compacted midway", "Cache and effort start afresh"},
		{"S8", "A failed request, sent again", "The retry gets no decision; the next turn may upgrade"},
		{"S9", "A model with no in-band effort updates", "The request's effort stays"},
		{"S10", "The user names a tier", "No guard stops the override"},
	}
}
