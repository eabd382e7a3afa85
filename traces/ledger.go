package traces

import (
	"io"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/arrowfile"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/schema"
)

var ledgerFields = []schema.Field{
	{Name: "arm", Kind: schema.Text},
	{Name: "session", Kind: schema.Text},
	{Name: "thread", Kind: schema.Text},
	{Name: "time", Kind: schema.Time},
	{Name: "turn", Kind: schema.Text},
	{Name: "model", Kind: schema.Text},
	{Name: "effort", Kind: schema.Text},
	{Name: "reason", Kind: schema.Text},
	{Name: "uncached_tokens", Kind: schema.Int},
	{Name: "cache_read_tokens", Kind: schema.Int},
	{Name: "cache_write_tokens", Kind: schema.Int},
	{Name: "output_tokens", Kind: schema.Int},
	{Name: "simulated", Kind: schema.Bool},
	{Name: "usd", Kind: schema.Money},
	{Name: "known_usd", Kind: schema.Money},
}

func appendLedgerCells(cells []schema.Cell, r *model.LedgerRow) []schema.Cell {
	text, count := schema.TextCell, schema.CountCell
	return append(cells, text(r.Arm), text(r.Session), text(r.Thread), schema.TimeCell(r.Time),
		text(r.Turn), text(r.Model), text(r.Effort.String()), text(r.Reason),
		count(r.Uncached), count(r.CacheRead), count(r.CacheWrite), count(r.Output),
		schema.BoolCell(r.Simulated), schema.USDCell(r.Cost.Exact()), schema.USDCell(&r.Cost.Known))
}

// A Ledger writes what each call cost under each arm. Money is exact, and what
// is unknown is an empty cell. Calls of its methods must not overlap.
type Ledger struct {
	table tableWriter
	cells []schema.Cell
	rows  int // in the current group
}

type tableWriter interface {
	Write(rows int, cell schema.CellFunc) error
	EndGroup() error
	Close() error
}

// NewLedger begins a ledger in the format of a file extension: .parquet, .arrow
// or .csv.
func NewLedger(w io.Writer, extension string) (*Ledger, error) {
	switch strings.ToLower(extension) {
	case ".parquet":
		return &Ledger{table: parquetLedger{parquetfile.NewWriter(w, ledgerFields)}}, nil
	case ".arrow":
		file, err := arrowfile.NewWriter(w, ledgerFields)
		if err != nil {
			return nil, err
		}
		return &Ledger{table: file}, nil
	case ".csv":
		csv := table.NewWriter(w)
		for _, f := range ledgerFields {
			csv.Text(f.Name)
		}
		csv.EndRow()
		return &Ledger{table: csvLedger{csv}}, nil
	}
	return nil, &model.UnknownNameError{What: "extension", Name: extension, Valid: []string{".parquet", ".arrow", ".csv"}}
}

// Write adds rows.
func (l *Ledger) Write(rows []model.LedgerRow) error {
	for batch := range slices.Chunk(rows, 1024) {
		l.cells = l.cells[:0]
		for i := range batch {
			l.cells = appendLedgerCells(l.cells, &batch[i])
		}
		err := l.table.Write(len(batch), func(row, column int) schema.Cell { return l.cells[row*len(ledgerFields)+column] })
		if l.rows += len(batch); err == nil && l.rows >= parquetfile.GroupRows {
			l.rows, err = 0, l.table.EndGroup()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Close ends the ledger. It does not close the writer.
func (l *Ledger) Close() error { return l.table.Close() }

type parquetLedger struct{ *parquetfile.Writer }

func (p parquetLedger) Close() error { return p.Writer.Close("") }

type csvLedger struct{ csv *table.Writer }

func (c csvLedger) Write(rows int, cell schema.CellFunc) error {
	for row := range rows {
		for column, f := range ledgerFields {
			if text := cell(row, column).String(); f.Kind == schema.Text {
				c.csv.Text(text)
			} else {
				c.csv.Number(text)
			}
		}
		c.csv.EndRow()
	}
	return nil
}

func (c csvLedger) EndGroup() error { return c.csv.Flush() }
func (c csvLedger) Close() error    { return c.csv.Flush() }
