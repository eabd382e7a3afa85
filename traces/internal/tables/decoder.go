package tables

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// A Sink takes neighbouring rows of one session. Their slice is reused once it
// returns.
type Sink func(*model.Session) error

// runLength is the most rows of a session that a Sink gets at once, unless
// whole sessions were asked for.
const runLength = 4096

// A Decoder turns a table's rows into calls, and hands them to a Sink.
type Decoder struct {
	// Whole keeps neighbouring rows of a session together, however many.
	Whole bool
	// Unpartitioned takes no columns from the folders of the path.
	Unpartitioned bool

	path      string
	sink      Sink
	partition Partition
	columns   []Column // the table's own, and then the partition's
	session   int      // the session's position in columns
	prompt    int      // that of the count of whole prompts, or -1
	fields    []int    // the positions of the schema's other columns
	labels    []int    // those of the labels, in order of name

	run        model.Session // rows that the sink has yet to get
	lastLabels model.Labels
	newLabels  model.Labels
	signals    []model.Signal
	replies    []model.Reply
}

// Reset prepares for a table whose columns have these names, which CheckHeader
// accepts. Columns with an empty name are ignored.
func (d *Decoder) Reset(path string, names []string, sink Sink) {
	d.path, d.sink, d.run.Calls = path, sink, d.run.Calls[:0]
	d.SetColumns(names)
}

// SetColumns changes the columns in the middle of a table.
func (d *Decoder) SetColumns(names []string) {
	if d.partition = (Partition{}); !d.Unpartitioned {
		d.partition = PartitionOf(d.path, names)
	}
	names = slices.Concat(names, d.partition.Names)
	d.columns, d.fields, d.labels = d.columns[:0], d.fields[:0], d.labels[:0]
	d.prompt = PromptIndex(names)
	for i, name := range names {
		column, known := Lookup(name)
		if i == d.prompt {
			column, known = wholePrompt, true
		}
		d.columns = append(d.columns, column)
		switch {
		case name == Session:
			d.session = i
		case known:
			d.fields = append(d.fields, i)
		case name != "":
			d.labels = append(d.labels, i)
		}
	}
	slices.SortFunc(d.labels, func(a, b int) int { return strings.Compare(names[a], names[b]) })
}

// Row decodes one row, which has a cell for each column. Errors give its number.
func (d *Decoder) Row(number int, cells []Cell) error {
	cells = append(slices.Clip(cells), d.partition.Cells...)
	calls, err := d.extend(number, cells[d.session], 1)
	if err != nil {
		return err
	}
	for _, i := range d.fields {
		if err := d.set(&d.columns[i], &calls[0], cells[i]); err != nil {
			return d.fault(number, d.columns[i].Name, err)
		}
	}
	// A data frame saves a column of whole numbers as 1.0 once it has a gap.
	if whole, ok := strings.CutSuffix(calls[0].Turn, ".0"); ok && whole != "" && strings.Trim(whole, "0123456789") == "" {
		calls[0].Turn = whole
	}
	calls[0].Labels = d.labelsOf(func(i int) Cell { return cells[i] })
	return d.finish(number, calls)
}

// Flush hands over the rows that are held back. It ends a table.
func (d *Decoder) Flush() error {
	if len(d.run.Calls) == 0 {
		return nil
	}
	run := d.run
	err := d.sink(&d.run)
	d.run = model.Session{ID: run.ID, Calls: run.Calls[:0]}
	return err
}

// extend gives n blank calls for the next rows, which belong to one session.
func (d *Decoder) extend(row int, session Cell, n int) ([]model.Call, error) {
	id, err := toText(session)
	if err == nil && id == "" {
		err = errors.New("the cell is empty; name the conversation that the call belongs to")
	}
	if err != nil {
		return nil, d.fault(row, Session, err)
	}
	if id != d.run.ID || !d.Whole && len(d.run.Calls) >= runLength {
		if err := d.Flush(); err != nil {
			return nil, err
		}
		d.run.ID = id
	}
	held := len(d.run.Calls)
	if held+n > MaxSessionCalls {
		return nil, d.fault(row, Session, LongSession(id))
	}
	if held+n > cap(d.run.Calls) {
		// Append's small steps would leave four times a long session's size behind as garbage.
		d.run.Calls = append(make([]model.Call, 0, min(max(held+n, 4*held), MaxSessionCalls)), d.run.Calls...)
	}
	d.run.Calls = append(d.run.Calls, make([]model.Call, n)...)
	return d.run.Calls[held:], nil
}

// LongSession gives the error for a session past MaxSessionCalls.
func LongSession(id string) error {
	return fmt.Errorf("session %.80q has more than %d calls; give each conversation an id of its own", id, MaxSessionCalls)
}

var errNoTime = errors.New("the time is missing; write when the request started, such as 2026-01-31T09:30:00Z")

func (d *Decoder) set(column *Column, call *model.Call, cell Cell) error {
	if cell.Kind == Empty {
		if column.Required && column.Name == timeColumn {
			return errNoTime
		}
		return nil
	}
	switch {
	case column.part == jevPart && call.Jev == nil:
		call.Jev = takeOne(&d.signals)
	case column.part == replyPart && call.Reply == nil:
		call.Reply = takeOne(&d.replies)
	case column.part == audioPart && call.Audio == nil:
		call.Audio = new(model.Audio)
	}
	return store(column.field(call), cell)
}

// takeOne gives a new value from a stock, which saves an allocation for each.
func takeOne[T any](stock *[]T) *T {
	if len(*stock) == 0 {
		*stock = make([]T, 256)
	}
	one := &(*stock)[0]
	*stock = (*stock)[1:]
	return one
}

// labelsOf gives a row's labels, in the slice of the row before if they are equal.
func (d *Decoder) labelsOf(cell func(column int) Cell) model.Labels {
	d.newLabels = d.newLabels[:0]
	for _, i := range d.labels {
		if value := Label(cell(i).String()); value != "" {
			d.newLabels = append(d.newLabels, model.Label{Name: d.columns[i].Name, Value: value})
		}
	}
	if !slices.Equal(d.newLabels, d.lastLabels) {
		d.lastLabels = append(model.Labels(nil), d.newLabels...)
	}
	return d.lastLabels
}

// finish fills in defaults, and checks what no single cell shows.
func (d *Decoder) finish(firstRow int, calls []model.Call) error {
	for i := range calls {
		c := &calls[i]
		if c.Thread == "" {
			c.Thread = model.MainThread
		}
		if c.Jev != nil && *c.Jev == (model.Signal{}) { // a table may say "not failed" in every row
			c.Jev = nil
		}
		if d.prompt >= 0 {
			if err := withoutCache(c); err != nil {
				return d.fault(firstRow+i, promptColumn, err)
			}
		}
		if c.CacheWriteLong.Or(0) > c.CacheWrite.Or(model.MaxCount) {
			return d.fault(firstRow+i, longWrite,
				fmt.Errorf("%s is more than the whole write of %s; count it in cache_write_tokens too",
					c.CacheWriteLong, c.CacheWrite))
		}
	}
	return nil
}

func (d *Decoder) fault(row int, column string, err error) error {
	return &table.Error{File: d.path, Line: row, Column: column, Err: err}
}
