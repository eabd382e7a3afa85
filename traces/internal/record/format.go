// Package record is what importers are written with. An importer is a package under agents or
// gateways that declares a [Format], and one line in the table of traces/importers.go.
//
// A record is a line of a log, or an object in a document. One framer streams both, and holds them
// to the same limits. Most importers declare the few fields that they want as a struct of [Name],
// [Count] and [Time], and have a [Reader] decode each record into it. Where speed matters they walk
// the record in place with a [Decoder]. [Usage] turns a format's counts into a call's. Calls,
// warnings and damage all go to the [File]. No importer keeps the text of a prompt or a reply.
package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
	// Settle makes calls of the parts that Read held under one group's name, once all files have been
	// read. They come in any order, and their memory is then reused. It is nil if Read holds none.
	Settle func(group string, parts []Part) error
	// Routine lists the texts of File.Note about which the user can do nothing. They are no warnings.
	Routine []string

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

// A Part is a record whose meaning depends on others, which may stand anywhere in
// any file: a span, for one, is no call if a span inside it reports the same usage.
// A format hands its parts to File.Hold, and gets them back group by group in
// Format.Settle. The loader keeps the fields, and only the format reads them.
type Part struct {
	// File is the file that held the part. It is set for Settle, which may use its
	// Add and its Note.
	File *File

	ID, Parent string
	Session    string
	Role, Name string
	Call       *model.Call // may be nil
	// Writer names the program that wrote a call whose prompt was taken to include its cache.
	// If CacheApart is set on any part of that writer, its counts could not be read so, and the
	// loader gives the others back what was taken from them.
	Writer     string
	CacheApart bool
}

// Within gives the paths below a folder that match a pattern, for an agent that keeps
// its logs among other things. The folder's own name may hold any character.
func Within(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern) // its one error is for a bad pattern
	for i, path := range paths {
		paths[i] = filepath.Join(folder, path)
	}
	return paths
}
