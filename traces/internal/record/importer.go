// Package importer says what package traces needs of a file format. A format is
// a package beside this one that declares a [Format], and one line in the table
// of traces/importers.go.
package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
)

// A Format is one way of saving calls.
type Format struct {
	// Name is stored with each call. Formats that give a call the same id share it, and an
	// agent's log has the name of the agent.
	Name     string
	Standing Standing

	// Recognize reports whether a file that starts so is of this format.
	Recognize func(head Head) bool
	// Read hands the calls of one file to f.Add. Files are read side by side, so
	// it must share nothing between them. Its error ends the run, with the file's
	// name before it, unless it comes from [NotCounted].
	Read func(ctx context.Context, f *File) error
	// Settle makes calls of the parts that Read held under one group's name, once
	// all files have been read. They come in any order. It is nil if Read holds none.
	Settle func(group string, parts []Part) error
	// Journal is the suffix of a file beside this one that Read may read too, if it is there.
	Journal string

	// Folders lists the places where the agent keeps its logs, given the user's
	// home folder. They need not exist. It is nil if there is no usual place.
	Folders func(home string) []string
	// Lineage reads from the start of a log the id of its thread, and that of the
	// thread which spawned it. It is nil unless a log names only its parent, so
	// that the root of a session can be found only through other files.
	Lineage func(path string, text io.Reader) (thread, parent string)
	// History adds the rows of a log to history, for a format with Lineage whose
	// logs open with a copy of their parent's.
	History func(text io.Reader, history History)
}

// A Standing says how near a format is to the calls. Of two records of one call, the one with the
// lower standing says which session, thread and turn the call is in.
type Standing uint8

// The standings, the best first.
const (
	AgentLog    Standing = iota + 1 // what an agent keeps of its own calls
	AgentOutput                     // what it prints
	Trajectory                      // what a harness makes of those
	Tracer                          // spans and events, which Format.Settle makes calls of
	Gateway
	Table
	Unstated // the format of a stored call was not noted
)

// TableName is the name of every format that holds a table in the trace schema.
const TableName = "table"

const unnamedPrefix = "unnamed-"

// Unnamed makes up a name for a session that its file does not name. The merger knows such a
// session again by its calls, so the name may change as the file grows.
func Unnamed(calls ...model.Call) string {
	hash := xxhash.New()
	for _, c := range calls {
		fmt.Fprintln(hash, c.ID, c.Time, c.Model, c.Prompt(), c.Output)
	}
	return fmt.Sprintf("%s%016x", unnamedPrefix, hash.Sum64())
}

// IsUnnamed reports whether a session's name comes from [Unnamed].
func IsUnnamed(session string) bool { return strings.HasPrefix(session, unnamedPrefix) }

// HeadSize is how much of a file's text shows its format.
const HeadSize = 64 << 10

// A Head is what is known of a file before it is read.
type Head struct {
	// Text is the first HeadSize bytes, decompressed. It may end in mid-line.
	Text []byte
	// Name is the file's own, in lower case and without its folders.
	Name string
	// Extension is in lower case, with its dot, and ignores .gz and .zst.
	Extension string
	// Named is set if the user gave the file itself, and not a folder above it.
	Named bool
	// Columns is set, and nothing else, for a Parquet file that is no trace.
	Columns []string
}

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

	// Withdraw says that an earlier import may have taken a part with this id for a call, and that it is none.
	Withdraw func(id string) error

	// Began is the time of a log's first row. If two sessions hold the same call,
	// it helps to tell the original from the copy. Set it before the first Add,
	// or leave it zero if the file is an export of many sessions.
	Began model.Time
	// Given counts the calls and parts that the file has handed over.
	Given int64
	// Skipped lists the damaged lines or rows, in order.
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

// Split divides a call that is the sum of several, as [splitSum] does. A few bytes can state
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
		return fmt.Errorf("its sums of tokens would make more than the limit of %d calls; check their counts, or split the file", limit)
	}
	return nil
}

// AddLog takes all that a log holds, for a format that reads a whole file first.
func (f *File) AddLog(log *Log) error {
	f.Began, f.Skipped = log.Began, log.Skipped
	for text, n := range log.Notes {
		f.Note(text, n)
	}
	for session, ids := range log.Retracted {
		if err := f.Retract(session, ids); err != nil {
			return err
		}
	}
	for i := range log.Sessions {
		if err := f.Add(&log.Sessions[i]); err != nil {
			return err
		}
	}
	return nil
}

// NotCounted gives the error of a file that holds usage but gives no calls. The
// reason says why, and where the calls can be had instead. In a folder the file
// is named in a warning and the run goes on. Read must not have called Add.
func NotCounted(reason string) error { return notCounted(reason) }

type notCounted string

func (n notCounted) Error() string { return string(n) }

// WhyNotCounted gives the reason in an error from NotCounted, or else nothing.
func WhyNotCounted(err error) string {
	reason, _ := errors.AsType[notCounted](err)
	return string(reason)
}
