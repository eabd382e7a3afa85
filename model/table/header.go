package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Schema names the columns that a caller knows, as [ColumnName] spells them.
// A table may have others.
type Schema struct {
	Required, Optional []string
}

// ColumnName gives the normal form of a header: its words in lower case, joined
// by underscores. "Cost (USD)" is cost_usd.
func ColumnName(header string) string {
	words := strings.FieldsFunc(strings.ToLower(header), func(c rune) bool {
		// A foreign currency is kept, so that "input (€)" is not taken for dollars.
		return c == '$' || !unicode.In(c, unicode.Letter, unicode.Number, unicode.Mark, unicode.Sc)
	})
	return strings.Join(words, "_")
}

// name gives the column that a header stands for, and whether the schema has it.
// Breaks between words do not count, so CacheRead is cache_read.
func (s Schema) name(header string) (string, bool) {
	name := ColumnName(header)
	joined := strings.ReplaceAll(name, "_", "")
	for _, names := range [][]string{s.Required, s.Optional} {
		for _, known := range names {
			if strings.ReplaceAll(known, "_", "") == joined {
				return known, true
			}
		}
	}
	return name, false
}

// A header is one reading of a row as the table's header.
type header struct {
	offset, line int // where the row starts
	separator    rune
	names        []string // by position; empty for a column with no name
	spare        []string // names that are not the schema's
	missing      []string
	known        int
	assigns      bool // a cell has an =, as the lines of a .env file do
}

var separatorLine = regexp.MustCompile(`(?i)^"?sep=([,;|\t])"?[,;\t]*\r?\n`)

// findHeader gives the first row of head that, under some separator, holds
// every required column, or failing that the row that comes nearest.
func findHeader(head []byte, schema Schema) header {
	separators := ",;\t|"
	best := header{missing: schema.Required}
	for offset, line := 0, 1; line <= maxTitleRows && offset < len(head); line++ {
		rest := head[offset:]
		if declared := separatorLine.FindSubmatch(rest); declared != nil {
			separators = string(declared[1])
		} else {
			for _, separator := range separators {
				if h := readHeader(rest, separator, schema); h.beats(best) {
					best, best.offset, best.line = h, offset, line
				}
			}
		}
		end := bytes.IndexByte(rest, '\n')
		if end < 0 || len(best.missing) == 0 && best.known > 0 {
			break
		}
		offset += end + 1
	}
	return best
}

func readHeader(text []byte, separator rune, schema Schema) header {
	h := header{separator: separator}
	var cells []string
	if !bytes.HasPrefix(text, []byte("\n")) && !bytes.HasPrefix(text, []byte("\r\n")) {
		cells, _ = newCSVReader(bytes.NewReader(text), separator).Read() // a title need not be valid CSV
	}
	h.names = make([]string, len(cells))
	for i, cell := range cells {
		if cell == "" || h.known+len(h.spare) > maxColumns {
			continue
		}
		h.assigns = h.assigns || strings.Contains(cell, "=")
		name, known := schema.name(cell)
		if h.names[i] = name; known {
			h.known++
		} else if name != "" {
			h.spare = append(h.spare, name)
		}
	}
	for _, name := range schema.Required {
		if !slices.Contains(h.names, name) {
			h.missing = append(h.missing, name)
		}
	}
	return h
}

func (h header) beats(other header) bool {
	if len(h.missing) != len(other.missing) {
		return len(h.missing) < len(other.missing)
	}
	if h.known != other.known {
		return h.known > other.known
	}
	return len(h.spare) > len(other.spare)
}

// columns gives the named columns and their positions in a row.
func (h header) columns() (names []string, positions []int, err error) {
	for i, name := range h.names {
		if name != "" {
			names, positions = append(names, name), append(positions, i)
		}
	}
	switch {
	case len(names) > maxColumns:
		return nil, nil, fmt.Errorf("the table has more than %d columns; remove those that are not needed", maxColumns)
	case len(h.missing) > 0 && h.known == 0 && h.assigns:
		return nil, nil, &MissingColumnsError{Missing: h.missing, assigns: true}
	case len(h.missing) > 0:
		return nil, nil, &MissingColumnsError{Missing: h.missing, Found: names, spare: h.spare}
	case len(names) == 0:
		return nil, nil, errors.New("the file has no header; name the columns in its first row")
	}
	for i, name := range names {
		if first := slices.Index(names, name); first < i {
			return nil, nil, fmt.Errorf("columns %d and %d are both named %.80q; rename or remove one",
				positions[first]+1, positions[i]+1, name)
		}
	}
	return names, positions, nil
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma = separator
	rows.FieldsPerRecord = -1
	rows.ReuseRecord = true
	rows.TrimLeadingSpace = separator != '\t' // it would swallow empty cells
	return rows
}
