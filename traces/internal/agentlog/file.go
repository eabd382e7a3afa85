// Package agentlog holds what the importers of agents' logs share: the result
// of reading one file, a bounded line reader, and the decoding of the few values
// that an importer keeps. No importer keeps the text of a prompt or a reply.
package agentlog

import "github.com/replay/replay/model"

// A File is what one log file holds.
type File struct {
	// Sessions are in order of ID. Every call has an ID that occurs once in the
	// file, and that a copy of the call has in any other file.
	Sessions []model.Session
	// Began is the time of the first row that has one, or zero.
	Began model.Time
	// Skipped lists the damaged lines, in order.
	Skipped []Skip
	// Notes counts, by the text of its warning, what the user should know of the file.
	Notes map[string]int
	// Thread is the id of a Codex file's thread, and Parent that of the thread
	// which spawned it, if any. The session's ID is the most distant ancestor
	// that the file names, which may itself have a parent in another file.
	Thread, Parent string
}

// A Skip is a line that could not be read. Reason quotes nothing from the line.
type Skip struct {
	Line   int
	Reason string
}
