package traces

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/arrowfile"
	"github.com/replay/replay/traces/internal/columnar"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/schema"
)

// A ledgerFormat begins a file that has the given columns.
type ledgerFormat func(io.Writer, []schema.Field) (columnar.File, error)

var ledgerFormats = map[string]ledgerFormat{
	".parquet": parquetfile.NewGroupFile,
	".arrow":   arrowfile.NewFile,
	".csv":     columnar.NewCSV,
}

// A Ledger writes what each request cost under each arm. Money is exact, and what is unknown
// is an empty cell. Rows are encoded on several cores, and stay in the order in which they
// were given. Calls of its methods must not overlap.
type Ledger struct {
	out     io.Writer
	format  ledgerFormat
	columns []ledgerColumn
	table   *columnar.Writer // nil until the columns are settled, by the first Write or by Close

	// Rows are copied into one batch while the table reads the other.
	gathering, handedOver ledgerBatch
}

// batchRows is few enough to stay in a core's cache while each column is read from them.
const batchRows = 1024

// A ledgerBatch is a copy of some rows, which outlives the session that their labels were part of.
type ledgerBatch struct {
	rows   []model.LedgerRow
	labels []model.Labels // what each row's Labels points to
}

// add copies as many of the rows as there is room for, and gives the rest.
func (b *ledgerBatch) add(rows []model.LedgerRow) (rest []model.LedgerRow) {
	if b.labels == nil {
		b.labels = make([]model.Labels, batchRows)
	}
	held := len(b.rows)
	n := min(len(rows), batchRows-held)
	b.rows = append(b.rows, rows[:n]...)
	for i := held; i < len(b.rows); i++ {
		if row := &b.rows[i]; row.Labels != nil {
			b.labels[i], row.Labels = *row.Labels, &b.labels[i]
		}
	}
	return rows[n:]
}

// NewLedger begins a ledger in the format of a file extension: .parquet, .arrow
// or .csv.
func NewLedger(w io.Writer, extension string) (*Ledger, error) {
	format := ledgerFormats[strings.ToLower(extension)]
	if format == nil {
		return nil, &model.UnknownNameError{What: "extension", Name: extension, Valid: slices.Sorted(maps.Keys(ledgerFormats))}
	}
	return &Ledger{out: w, format: format, columns: ledgerColumns}, nil
}

// SetLabels gives the ledger a column for each of the named labels, such as those of
// [Info.Labels]. A label whose name one of the ledger's own columns has gets "label_" before it.
// SetLabels must be called before any row is written.
func (l *Ledger) SetLabels(names []string) error {
	if l.table != nil {
		return errors.New("the ledger has begun; set its labels before its first row")
	}
	l.columns = slices.Concat(ledgerColumns, labelColumns(names))
	return nil
}

func (l *Ledger) begin() error {
	if l.table != nil {
		return nil
	}
	fields := make([]schema.Field, len(l.columns))
	for i, c := range l.columns {
		fields[i] = c.Field
	}
	file, err := l.format(l.out, fields)
	if err == nil {
		l.table = columnar.NewWriter(file, fields)
	}
	return err
}

// Write adds rows, which the caller may then reuse. A failure to write them may
// be reported only by a later Write or by Close.
func (l *Ledger) Write(rows []model.LedgerRow) error {
	if err := l.begin(); err != nil {
		return err
	}
	for {
		if rows = l.gathering.add(rows); len(l.gathering.rows) < batchRows {
			return nil
		}
		if err := l.handOver(); err != nil {
			return err
		}
	}
}

// handOver gives the table the rows that have been gathered.
func (l *Ledger) handOver() error {
	rows := l.gathering.rows
	err := l.table.Write(len(rows), func(columns []columnar.Column) {
		for i := range columns {
			l.columns[i].fill(&columns[i], rows)
		}
	})
	l.gathering, l.handedOver = l.handedOver, l.gathering
	l.gathering.rows = l.gathering.rows[:0]
	return err
}

// Close ends the ledger. It does not close the writer.
func (l *Ledger) Close() error {
	if err := l.begin(); err != nil {
		return err
	}
	if err := l.handOver(); err != nil {
		return err
	}
	return l.table.Close()
}
