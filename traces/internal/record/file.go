package record

import "github.com/replay/replay/model"

// A Log is what one log file holds.
type Log struct {
	// Sessions are in order of ID. Every call has an ID that occurs once in the
	// file, and that a copy of the call has in any other file.
	Sessions []model.Session
	// Began is the time of the first row that has one, or zero.
	Began model.Time
	// Skipped lists the damaged lines, in order.
	Skipped []Skip
	// Notes counts, by the text of its warning, what the user should know of the file.
	Notes map[string]int
	// Retracted lists, by session, ids that stand for no call of their own: copies,
	// and calls that go by another id. An import may hold them, if it read the log
	// while that was still being written, or was made by an earlier release.
	Retracted map[string][]string
	// Thread is the id of a Codex file's thread, and Parent that of the thread
	// which spawned it, if any. The session's ID is the most distant ancestor
	// that the file names, which may itself have a parent in another file.
	Thread, Parent string
}

// Retract adds to Retracted.
func (f *Log) Retract(session string, ids ...string) {
	if f.Retracted == nil {
		f.Retracted = map[string][]string{}
	}
	f.Retracted[session] = append(f.Retracted[session], ids...)
}

// A History knows the rows of a log again in another log that has copied them. It
// gives, for the fingerprint of each row, the time at which it was first written.
type History map[uint64]model.Time

// A Skip is a line that could not be read. Reason quotes nothing from the line.
type Skip struct {
	Line   int
	Reason string
}
