package tables

import (
	"bytes"
	"io"
	"iter"
	"runtime"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// Long tables are written quickly in this way. Rows are gathered into groups, a column at a
// time. Groups are encoded on several cores and written in order, so the same rows give the
// same bytes on any machine.

// Runs are a column's cells, with neighbours that are equal stored once. Most columns seldom
// change from one row to the next, and then cost next to nothing to encode.
type Runs[T comparable] struct {
	Values []T
	ends   []int32 // the row after the last of each run
}

// AppendRuns adds the cell that each row gives.
func AppendRuns[Row any, T comparable](r *Runs[T], rows []Row, cell func(*Row) T) {
	if len(rows) == 0 {
		return
	}
	if len(r.Values) == 0 {
		r.Values, r.ends = append(r.Values, cell(&rows[0])), append(r.ends, 0)
	}
	last := len(r.Values) - 1
	current, first := r.Values[last], r.ends[last]
	values, ends := r.Values, r.ends[:last]
	for i := range rows {
		if value := cell(&rows[i]); value != current {
			current, values, ends = value, append(values, value), append(ends, first+int32(i))
		}
	}
	ends = append(ends, first+int32(len(rows)))
	r.Values, r.ends = values, ends
}

// All yields each run's value and length.
func (r *Runs[T]) All() iter.Seq2[T, int] {
	return func(yield func(T, int) bool) {
		start := int32(0)
		for i, end := range r.ends {
			if !yield(r.Values[i], int(end-start)) {
				return
			}
			start = end
		}
	}
}

func (r *Runs[T]) reset() { r.Values, r.ends = r.Values[:0], r.ends[:0] }

// A GroupColumn holds its cells in the one set of runs that suits its kind, which is not Float.
type GroupColumn struct {
	Field
	Numbers Runs[int64]      // Bool, Int and Time, as in a Vector; Null is an empty cell
	Texts   Runs[string]     // Text; empty text is an empty cell
	Amounts Runs[model.Cost] // Money; an UNKNOWN cost is an empty cell

	// sizedRuns of Texts have ended, and their cells hold sizedBytes.
	sizedRuns, sizedBytes int
}

// textBytes gives the memory that the column's text takes once every cell is written out.
func (c *GroupColumn) textBytes() int {
	const perRun = 20
	size, start := c.sizedBytes, int32(0)
	if c.sizedRuns > 0 {
		start = c.Texts.ends[c.sizedRuns-1]
	}
	for i := c.sizedRuns; i < len(c.Texts.ends); i++ {
		c.sizedRuns, c.sizedBytes = i, size // the last run may yet grow
		size += perRun + len(c.Texts.Values[i])*int(c.Texts.ends[i]-start)
		start = c.Texts.ends[i]
	}
	return size
}

// A Group is a stretch of a table's rows.
type Group struct {
	Rows    int
	Columns []GroupColumn
}

// A group ends at whichever of these limits it reaches first.
const (
	groupRows      = 1 << 15
	groupTextBytes = 12 << 20
)

func (g *Group) full() bool {
	size := 0
	for i := range g.Columns {
		size += g.Columns[i].textBytes()
	}
	return g.Rows >= groupRows || size >= groupTextBytes
}

func (g *Group) reset() {
	g.Rows = 0
	for i := range g.Columns {
		c := &g.Columns[i]
		c.Numbers.reset()
		c.Texts.reset()
		c.Amounts.reset()
		c.sizedRuns, c.sizedBytes = 0, 0
	}
}

// A GroupFile is a table that is being written in some format.
type GroupFile interface {
	// NewEncoder gives an encoder that shares no buffer with any other.
	NewEncoder() GroupEncoder
	// Close ends the table. It does not close what the table is written to.
	Close() error
}

// An GroupEncoder adds groups to a File, one at a time.
type GroupEncoder interface {
	// Encode prepares a group in memory. It may run beside any call of another encoder.
	Encode(g *Group) error
	// Commit adds the group that was last prepared to the file.
	Commit() error
}

// maxEncoders bounds the memory in use. One goroutine cannot gather rows fast enough to keep
// more encoders busy.
const maxEncoders = 4

// A GroupWriter has rows gathered and encoded in the background. Only its own methods write to
// the file, so one that is abandoned writes nothing more and leaves no goroutine waiting.
type GroupWriter struct {
	file    GroupFile
	slots   []slot // a ring, in which the slot after the current one is the oldest
	at      int
	filling sync.WaitGroup // of the current slot's group
	err     error          // the first failure, after which nothing is written
}

// A slot is a group and the encoder that goes with it.
type slot struct {
	group   Group
	encoder GroupEncoder
	encoded chan error // nil unless the group has been handed to the encoder
}

// NewGroupWriter gives a writer of a file that has these columns.
func NewGroupWriter(file GroupFile, fields []Field) *GroupWriter {
	w := &GroupWriter{file: file, slots: make([]slot, 1+min(runtime.GOMAXPROCS(0), maxEncoders))}
	for i := range w.slots {
		s := &w.slots[i]
		s.encoder, s.group.Columns = file.NewEncoder(), make([]GroupColumn, len(fields))
		for column, f := range fields {
			s.group.Columns[column].Field = f
		}
	}
	return w
}

// Write adds a few rows, which fill must append to every column. Fill runs in the background,
// and has ended once the next Write or Close returns. A failure to write the rows may be
// reported only by a later call.
func (w *GroupWriter) Write(rows int, fill func(columns []GroupColumn)) error {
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
func (w *GroupWriter) advance() {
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
func (w *GroupWriter) Close() error {
	w.filling.Wait()
	for i := 0; i < len(w.slots) && w.err == nil; i++ {
		w.advance()
	}
	if w.err != nil {
		return w.err
	}
	return w.file.Close()
}

// NewCSVFile begins a table in CSV, whose text is made harmless as a table.Writer makes it.
func NewCSVFile(w io.Writer, fields []Field) (GroupFile, error) {
	header := table.NewWriter(w)
	for _, f := range fields {
		header.Text(f.Name)
	}
	header.EndRow()
	return csvFile{w}, header.Flush()
}

type csvFile struct{ out io.Writer }

func (f csvFile) NewEncoder() GroupEncoder { return &csvEncoder{out: f.out} }
func (f csvFile) Close() error             { return nil }

type csvEncoder struct {
	out  io.Writer
	text bytes.Buffer
}

func (e *csvEncoder) Encode(g *Group) error {
	e.text.Reset()
	csv := table.NewWriter(&e.text)
	cursors := make([]csvCursor, len(g.Columns))
	for row := range int32(g.Rows) {
		for i := range cursors {
			cursor, column := &cursors[i], &g.Columns[i]
			if row == cursor.end {
				cursor.nextRun(column)
			}
			if column.Kind == Text {
				csv.Text(cursor.text)
			} else {
				csv.Number(cursor.text)
			}
		}
		csv.EndRow()
	}
	return csv.Flush()
}

func (e *csvEncoder) Commit() error {
	_, err := e.text.WriteTo(e.out)
	return err
}

// A csvCursor walks a column, and formats each run's value once.
type csvCursor struct {
	run  int    // the next one
	end  int32  // of the current one
	text string // of the current one
}

func (c *csvCursor) nextRun(column *GroupColumn) {
	switch column.Kind {
	case Text:
		c.end, c.text = column.Texts.ends[c.run], column.Texts.Values[c.run]
	case Money:
		c.end, c.text = column.Amounts.ends[c.run], amountText(column.Amounts.Values[c.run])
	default:
		numbers := Vector{Kind: column.Kind, Values: column.Numbers.Values}
		c.end, c.text = column.Numbers.ends[c.run], numbers.Cell(c.run).String()
	}
	c.run++
}

func amountText(c model.Cost) string {
	if c.Unknown {
		return ""
	}
	return c.Known.String()
}
