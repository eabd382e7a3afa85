package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// ReadJSONLines hands rows, a JSON object a line, to sink, and gives the names of
// their columns. A row may leave out the keys that it has no value for.
func ReadJSONLines(path string, r io.Reader, sink tables.Sink) ([]string, error) {
	text := bufio.NewReaderSize(r, record.HeadSize)
	head, err := text.Peek(record.HeadSize)
	if err == nil || errors.Is(err, io.EOF) {
		err = checkHead(path, head)
	}
	if err != nil {
		return nil, &table.Error{File: path, Err: err}
	}
	rows := jsonRows{places: map[string]int{}}
	// The decoder needs these columns from the first row on, to tell when they are empty.
	for _, name := range []string{tables.Session, "time"} {
		if !slices.Contains(tables.PartitionOf(path, nil).Names, name) {
			_, _ = rows.place([]byte(strconv.Quote(name)))
		}
	}
	var decoder tables.Decoder
	decoder.Reset(path, rows.names, sink)
	err = record.Lines(text, func(number int, line []byte, err error) error {
		columns, column := len(rows.names), ""
		if err == nil {
			column, err = rows.parse(line)
		}
		if err != nil {
			return &table.Error{File: path, Line: number, Column: column, Err: err}
		}
		if len(rows.names) > columns {
			decoder.SetColumns(rows.names)
		}
		return decoder.Row(number, rows.cells)
	})
	if err != nil {
		return nil, err
	}
	names := tables.WithPartition(path, rows.names)
	if err := tables.CheckHeader(names); err != nil {
		return nil, &table.Error{File: path, Err: errors.New(err.Error())} // its rows are taken: it is too late to pass it over
	}
	return names, decoder.Flush()
}

// checkHead judges a file by the keys of its first lines, damaged or not.
func checkHead(path string, head []byte) error {
	rows := jsonRows{places: map[string]int{}}
	for line := range bytes.Lines(head) {
		_, _ = rows.parse(bytes.TrimSpace(line))
	}
	if len(rows.names) == 0 {
		return fmt.Errorf("%w: no line is a row of one; write one JSON object on each line", tables.ErrNoTrace)
	}
	names := tables.WithPartition(path, rows.names)
	err := tables.CheckHeader(names)
	if errors.Is(err, tables.ErrNoTrace) || !slices.Contains(names, tables.Session) || !slices.Contains(names, "time") {
		return err
	}
	return nil // another column may first appear further on
}

var errSyntax = errors.New("the line is not one JSON object in UTF-8; mend or remove it")

// jsonRows turns lines into cells. A key that is new adds a column.
type jsonRows struct {
	names  []string
	places map[string]int // of each key, as it is written; -1 if it is ignored
	cells  []tables.Cell
	given  []bool // in the current row
	json   jsontext.Decoder
}

// parse fills the cells. After a fault it says which column had it, if any.
func (r *jsonRows) parse(line []byte) (column string, fault error) {
	clear(r.cells)
	clear(r.given)
	r.json.Reset(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true))
	if open, err := r.json.ReadToken(); err != nil || open.Kind() != '{' {
		return "", errSyntax
	}
	for r.json.PeekKind() == '"' {
		key, err := r.json.ReadValue()
		if err != nil {
			return "", errSyntax
		}
		i, err := r.place(key)
		if err != nil {
			return "", err
		}
		value, err := r.json.ReadValue()
		if err != nil {
			return "", errSyntax
		}
		if i < 0 {
			continue
		}
		if r.given[i] {
			column, fault = r.names[i], errors.New("the row has the key twice; remove one")
		}
		if r.given[i] = true; value[0] != '{' && value[0] != '[' {
			r.cells[i] = cellOf(value)
		} else if _, err := tables.Unreadable(r.names[i]); err != nil {
			column, fault = "", err
		}
	}
	if _, err := r.json.ReadToken(); err != nil || r.json.InputOffset() != int64(len(line)) {
		return "", errSyntax
	}
	return column, fault
}

func (r *jsonRows) place(key []byte) (int, error) {
	if i, ok := r.places[string(key)]; ok {
		return i, nil
	}
	if len(r.places) >= tables.MaxColumns || len(key) > tables.MaxText {
		return 0, fmt.Errorf("the rows have more than %d keys, or one longer than %d bytes; remove those that are not needed",
			tables.MaxColumns, tables.MaxText)
	}
	name := tables.Name(string(record.Unquote(key)))
	i := slices.Index(r.names, name)
	if i < 0 && name != "" {
		i = len(r.names)
		r.names, r.cells, r.given = append(r.names, name), append(r.cells, tables.Cell{}), append(r.given, false)
	}
	r.places[string(key)] = i
	return i, nil
}

func cellOf(value []byte) tables.Cell {
	switch value[0] {
	case 'n':
		return tables.Cell{}
	case 't', 'f':
		return tables.BoolCell(value[0] == 't')
	case '"':
		return tables.TextCell(tables.Clean(string(record.Unquote(value))))
	}
	if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return tables.Cell{Kind: tables.Int, Value: n}
	}
	return tables.Cell{Kind: tables.Decimal, Text: string(value)}
}
