package record

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// A Reader reads one file. Its methods return no errors: a damaged record is listed
// and passed over, and after a fault that ends the file every loop over it ends.
type Reader struct {
	File *File

	ctx  context.Context
	err  error
	gave bool // some call or part has been handed over
	// These are the place in a file of JSON.
	text                 *framer // nil in any other file
	decoder              Decoder
	depth                int   // of the lists and objects that have been entered
	taken                int64 // counts values and brackets, which shows whether a loop's body took one
	syntax               error // why the current line or document cannot be read on
	records, recordBytes int64 // decoded so far
	row                  int   // the place of the current record, in a file that is not JSON
}

// Read makes the Read of a format from a function that uses a Reader. If a file gives
// nothing but a warning, that is the reason why it is not counted.
func Read(read func(*Reader)) func(context.Context, *File) error {
	return func(ctx context.Context, f *File) error {
		r := &Reader{File: f, ctx: ctx}
		if read(r); !r.gave && len(f.Skipped) == 0 && len(f.Notes) > 0 {
			r.Fail(NotCounted(slices.Min(slices.Collect(maps.Keys(f.Notes)))))
		}
		return r.err
	}
}

// Context gives the context of the reading.
func (r *Reader) Context() context.Context { return r.ctx }

// Fail ends the reading with an error, unless that is nil or another came first.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// FailAt ends the reading with damage at the current record, past which nothing can be found.
func (r *Reader) FailAt(damage error) { r.failAt(r.line(), damage) }

func (r *Reader) failAt(line int, damage error) {
	r.Fail(&table.Error{File: r.File.Path, Line: line, Err: fmt.Errorf("%w; export the file again, or remove it", damage)})
}

// Failed reports whether the reading has ended with an error.
func (r *Reader) Failed() bool { return r.err != nil }

// At numbers the current record of a file that has no lines.
func (r *Reader) At(row int) { r.row = row }

// Skip lists the current record as damaged. The reason must quote nothing from it.
func (r *Reader) Skip(reason error) { r.Fail(r.File.Skip(r.line(), reason)) }

// Note warns of one more thing of a kind in the file.
func (r *Reader) Note(text string) { r.File.Note(text, 1) }

// Add takes a call of a session. One with no time is listed as damaged.
func (r *Reader) Add(session string, c model.Call) {
	switch {
	case r.err != nil:
	case c.Time == 0:
		r.Skip(ErrNoTime)
	default:
		r.gave, r.err = true, Add(r.File, session, c)
	}
}

// Hold keeps a part for the format's Settle. One whose call has no time is listed
// as damaged.
func (r *Reader) Hold(group string, p Part) {
	switch {
	case r.err != nil:
	case p.Call != nil && p.Call.Time == 0:
		r.Skip(ErrNoTime)
	default:
		r.gave, r.err = true, r.File.Hold(group, &p)
	}
}
