package columnar

import (
	"runtime"
	"sync"

	"github.com/replay/replay/traces/internal/schema"
)

// A File is a table that is being written in some format.
type File interface {
	// NewEncoder gives an encoder that shares no buffer with any other.
	NewEncoder() Encoder
	// Close ends the table. It does not close what the table is written to.
	Close() error
}

// An Encoder adds groups to a File, one at a time.
type Encoder interface {
	// Encode prepares a group in memory. It may run beside any call of another encoder.
	Encode(g *Group) error
	// Commit adds the group that was last prepared to the file.
	Commit() error
}

// maxEncoders bounds the memory in use. One goroutine cannot gather rows fast enough to keep
// more encoders busy.
const maxEncoders = 4

// A Writer has rows gathered and encoded in the background. Only its own methods write to
// the file, so one that is abandoned writes nothing more and leaves no goroutine waiting.
type Writer struct {
	file    File
	slots   []slot // a ring, in which the slot after the current one is the oldest
	at      int
	filling sync.WaitGroup // of the current slot's group
	err     error          // the first failure, after which nothing is written
}

// A slot is a group and the encoder that goes with it.
type slot struct {
	group   Group
	encoder Encoder
	encoded chan error // nil unless the group has been handed to the encoder
}

// NewWriter gives a writer of a file that has these columns.
func NewWriter(file File, fields []schema.Field) *Writer {
	w := &Writer{file: file, slots: make([]slot, 1+min(runtime.GOMAXPROCS(0), maxEncoders))}
	for i := range w.slots {
		s := &w.slots[i]
		s.encoder, s.group.Columns = file.NewEncoder(), make([]Column, len(fields))
		for column, f := range fields {
			s.group.Columns[column].Field = f
		}
	}
	return w
}

// Write adds a few rows, which fill must append to every column. Fill runs in the background,
// and has ended once the next Write or Close returns. A failure to write the rows may be
// reported only by a later call.
func (w *Writer) Write(rows int, fill func(columns []Column)) error {
	w.filling.Wait()
	if w.err == nil && w.slots[w.at].group.full() {
		w.advance()
	}
	if w.err != nil {
		return w.err
	}
	g := &w.slots[w.at].group
	g.Rows += rows
	w.filling.Go(func() { fill(g.Columns) })
	return nil
}

// advance starts encoding the current group, and frees the next slot by writing its group.
func (w *Writer) advance() {
	if s := &w.slots[w.at]; s.group.Rows > 0 {
		s.encoded = make(chan error, 1)
		go func() { s.encoded <- s.encoder.Encode(&s.group) }()
	}
	w.at = (w.at + 1) % len(w.slots)
	s := &w.slots[w.at]
	if s.encoded == nil {
		return
	}
	if w.err = <-s.encoded; w.err == nil {
		w.err = s.encoder.Commit()
	}
	s.encoded = nil
	s.group.reset()
}

// Close writes the remaining rows and ends the file.
func (w *Writer) Close() error {
	w.filling.Wait()
	for i := 0; i < len(w.slots) && w.err == nil; i++ {
		w.advance()
	}
	if w.err != nil {
		return w.err
	}
	return w.file.Close()
}
