package record

import (
	"fmt"
	"io"
	"strings"

	"github.com/replay/replay/model"
)

// A File is a file that is being read, and what its format has found in it.
type File struct {
	Path string // as the user would write it
	// Text gives the file from its start, decompressed.
	Text io.Reader
	// Bytes is the file as it is stored, for a format that must seek.
	Bytes *io.SectionReader
	// DiskPath is for a library that must open the file by itself. It is empty
	// if the file is compressed or is not on a disk.
	DiskPath string

	// Add takes some calls of one session, in any order, and keeps none of their
	// slices. A session may come in many pieces and from many files. Every call
	// needs a Thread and a Time. Calls with the same ID count once, in whichever
	// session or file they stand, so an ID must be unique to its call everywhere.
	Add func(*model.Session) error
	// Hold keeps a copy of a part for Format.Settle.
	Hold func(group string, p *Part) error
	// Root gives the thread from which a thread descends, by Format.Lineage.
	Root func(thread string) string
	// History gives Format.History of another thread, or nil if no file holds it.
	History func(thread string) History
	// Retract says that ids stand for no call, whichever file holds them.
	Retract func(session string, ids []string) error

	// Withdraw says that an earlier import may have taken a part with this id for a call, and
	// that it is none. It is nil if there is no earlier import.
	Withdraw func(id string) error

	// Began is the time of a log's first row. If two sessions hold the same call,
	// it helps to tell the original from the copy. Set it before the first Add,
	// or leave it zero if the file is an export of many sessions.
	Began model.Time
	// Taken counts the calls and parts that have been taken from the file.
	Taken int64
	// Skipped is what [File.Skip] was told, in order.
	Skipped []Skip
	// Notes counts what [File.Note] was told.
	Notes map[string]int
	// pieces counts the calls that [File.Split] has made.
	pieces int64

	Columns   []string               // of a table in the trace schema
	Decisions []model.LoggedDecision // of a router's log
}

// Note warns the user of n things in this file, or of the file as a whole if n
// is 1. The text is the same for every file, so that a thousand files give one
// warning: "TEXT (12 in PATH and 2 more files)". An import keeps it.
//
// A text must hold the word "missing" if, and only if, it tells of something that was billed and
// is not counted. See [SaysMissing].
func (f *File) Note(text string, n int) {
	if n <= 0 {
		return
	}
	if f.Notes == nil {
		f.Notes = map[string]int{}
	}
	f.Notes[text] += n
}

// SaysMissing reports whether a note tells of something that was billed and is not counted, so
// that every total is only a lower bound. It goes by the text, which is all that imports store.
func SaysMissing(note string) bool { return strings.Contains(note, "missing") }

// Split divides a call that is the sum of several, as [SettleTotals] does. A few bytes can state
// a sum of any size, so it refuses a file whose sums would make far more calls than its size could.
func (f *File) Split(sum model.Call) ([]model.Call, error) {
	if err := f.CountPieces(sum.Prompt()); err != nil {
		return nil, err
	}
	return splitSum(sum), nil
}

// CountPieces holds a sum of so many prompt tokens to the limit of Split.
func (f *File) CountPieces(prompt int64) error {
	const fewest, bytesForEach = 100_000, 100
	limit := int64(fewest)
	if f.Bytes != nil {
		limit += f.Bytes.Size() / bytesForEach
	}
	if f.pieces += piecesOf(prompt); f.pieces > limit {
		return fmt.Errorf("its sums of tokens would make more than the limit of %d calls; "+
			"check their counts, or split the file", limit)
	}
	return nil
}

// A Skip is a line that could not be read. Reason quotes nothing from the line.
type Skip struct {
	Line   int
	Reason string
}

const maxSkipped = 100_000

// Skip lists a line or a row as damaged. Its error says that there are too many of those.
func (f *File) Skip(line int, reason error) error {
	if len(f.Skipped) == maxSkipped {
		return fmt.Errorf("more records are damaged than the limit of %d; remove the file, or restore it", maxSkipped)
	}
	f.Skipped = append(f.Skipped, Skip{line, reason.Error()})
	return nil
}

// A History knows the rows of a log again in another log that has copied them. It
// gives, for the fingerprint of each row, the time at which it was first written.
type History map[uint64]model.Time
