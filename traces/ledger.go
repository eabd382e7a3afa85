package traces

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
	"github.com/replay/replay/traces/internal/tables/arrowfile"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// A ledgerFormat begins a file that has the given columns.
type ledgerFormat func(io.Writer, []tables.Field) (tables.GroupFile, error)

var ledgerFormats = map[string]ledgerFormat{
	".parquet": parquetfile.NewGroupFile,
	".arrow":   arrowfile.NewFile,
	".csv":     tables.NewCSVFile,
}

// A Ledger writes what each request cost under each arm. Money is exact, and what is unknown
// is an empty cell. Rows are encoded on several cores, and stay in the order in which they
// were given. Calls of its methods must not overlap.
type Ledger struct {
	out     io.Writer
	format  ledgerFormat
	columns []ledgerColumn
	table   *tables.GroupWriter // nil until the columns are settled, by the first Write or by Close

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
	fields := make([]tables.Field, len(l.columns))
	for i, c := range l.columns {
		fields[i] = c.Field
	}
	file, err := l.format(l.out, fields)
	if err == nil {
		l.table = tables.NewGroupWriter(file, fields)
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
	err := l.table.Write(len(rows), func(columns []tables.GroupColumn) {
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

// A ledgerColumn is a column of the ledger, and the way to fill it from rows.
type ledgerColumn struct {
	tables.Field
	fill func(c *tables.GroupColumn, rows []model.LedgerRow)
}

// ledgerColumns are in the file's order. Programs may read them by position, so another one
// belongs at the end.
var ledgerColumns = []ledgerColumn{
	textColumn("arm", func(r *model.LedgerRow) string { return r.Arm }),
	textColumn("session", func(r *model.LedgerRow) string { return r.Session }),
	textColumn("thread", func(r *model.LedgerRow) string { return r.Thread }),
	numberColumn("time", tables.Time, func(r *model.LedgerRow) int64 { return int64(r.Time) }),
	textColumn("turn", func(r *model.LedgerRow) string { return r.Turn }),
	textColumn("model", func(r *model.LedgerRow) string { return r.Model }),
	textColumn("effort", func(r *model.LedgerRow) string { return r.Effort.String() }),
	textColumn("reason", func(r *model.LedgerRow) string { return r.Reason }),
	numberColumn("uncached_tokens", tables.Int, func(r *model.LedgerRow) int64 { return r.Uncached.Or(tables.Null) }),
	numberColumn("cache_read_tokens", tables.Int, func(r *model.LedgerRow) int64 { return r.CacheRead.Or(tables.Null) }),
	numberColumn("cache_write_tokens", tables.Int, func(r *model.LedgerRow) int64 { return r.CacheWrite.Or(tables.Null) }),
	numberColumn("output_tokens", tables.Int, func(r *model.LedgerRow) int64 { return r.Output.Or(tables.Null) }),
	numberColumn("simulated", tables.Bool, func(r *model.LedgerRow) int64 { return tables.BoolCell(r.Simulated).Value }),
	moneyColumn("usd", func(r *model.LedgerRow) model.Cost { return r.Cost }),
	moneyColumn("known_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Cost.Known} }),

	textColumn("kind", func(r *model.LedgerRow) string { return r.Kind }),
	textColumn("provider", func(r *model.LedgerRow) string { return r.Provider }),
	textColumn("recorded_model", func(r *model.LedgerRow) string { return r.RecordedModel }),
	textColumn("tier", func(r *model.LedgerRow) string { return r.ServedTier.String() }),
	textColumn("signal", func(r *model.LedgerRow) string { return r.SignalTier.String() }),
	numberColumn("underserved", tables.Bool, underservedCell),
	numberColumn("cache_write_long_tokens", tables.Int,
		func(r *model.LedgerRow) int64 { return r.CacheWriteLong.Or(tables.Null) }),
	tokenCostColumn("uncached_usd", model.Uncached),
	tokenCostColumn("cache_read_usd", model.CacheRead),
	tokenCostColumn("cache_write_usd", model.CacheWrite),
	tokenCostColumn("cache_write_long_usd", model.CacheWriteLong),
	tokenCostColumn("output_usd", model.Output),
	moneyColumn("jev_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Jev} }),
	moneyColumn("edge_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Edge} }),
	moneyColumn("search_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Search} }),
	moneyColumn("extra_work_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.ExtraWork} }),
}

// underservedCell is empty unless the call was routed and its turn had a signal.
func underservedCell(r *model.LedgerRow) int64 {
	if r.ServedTier == model.NoTier || r.SignalTier == model.NoTier {
		return tables.Null
	}
	return tables.BoolCell(r.ServedTier < r.SignalTier).Value
}

// labelColumns gives a column for each label, under a name that no other column has.
func labelColumns(labels []string) (columns []ledgerColumn) {
	taken := map[string]bool{}
	for _, c := range ledgerColumns {
		taken[c.Name] = true
	}
	for _, label := range labels {
		name := label
		// A label that is itself called label_tier keeps its name, and tier goes further.
		for taken[name] || name != label && slices.Contains(labels, name) {
			name = "label_" + name
		}
		taken[name] = true
		columns = append(columns, textColumn(name, func(r *model.LedgerRow) string {
			if r.Labels == nil {
				return ""
			}
			return r.Labels.Get(label)
		}))
	}
	return columns
}

func textColumn(name string, cell func(*model.LedgerRow) string) ledgerColumn {
	fill := func(c *tables.GroupColumn, rows []model.LedgerRow) { tables.AppendRuns(&c.Texts, rows, cell) }
	return ledgerColumn{tables.Field{Name: name, Kind: tables.Text}, fill}
}

func numberColumn(name string, kind tables.Kind, cell func(*model.LedgerRow) int64) ledgerColumn {
	fill := func(c *tables.GroupColumn, rows []model.LedgerRow) { tables.AppendRuns(&c.Numbers, rows, cell) }
	return ledgerColumn{tables.Field{Name: name, Kind: kind}, fill}
}

func moneyColumn(name string, cell func(*model.LedgerRow) model.Cost) ledgerColumn {
	fill := func(c *tables.GroupColumn, rows []model.LedgerRow) { tables.AppendRuns(&c.Amounts, rows, cell) }
	return ledgerColumn{tables.Field{Name: name, Kind: tables.Money}, fill}
}

func tokenCostColumn(name string, class model.Class) ledgerColumn {
	return moneyColumn(name, func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Tokens[class]} })
}
