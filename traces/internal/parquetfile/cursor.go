package parquetfile

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/replay/replay/traces/internal/schema"
)

var errValues = damaged("a page does not hold the values that it announces")

var bits = []int64{0, 1}

// A cursor walks one column of a group, a page at a time.
type cursor struct {
	*column
	chunk chunk // what is left of it
	left  int   // rows in the current page

	page       []byte
	levels     runs // 1 for a row that has a value
	indexed    bool // the page's values are indexes of the dictionary
	indexes    runs
	dictionary values
	plain      values // those of a page that is not indexed
	taken      int    // of plain

	rawLevels    []byte
	out, present []int64
}

func (c *cursor) reset(column *column, chunk chunk) {
	c.column, c.chunk, c.left = column, chunk, 0
	c.dictionary.reset()
	c.out, c.present = resize(c.out, batchRows), resize(c.present, batchRows)
}

// size gives roughly the bytes that the cursor holds.
func (c *cursor) size() int { return len(c.page) + c.dictionary.size() + c.plain.size() }

// nextPage moves on by one page, which may hold no rows.
func (c *cursor) nextPage(pages *pageReader) (err error) {
	defer recoverAs(&err)
	h, body, err := pages.next(&c.chunk)
	if err != nil {
		return err
	}
	size, codec := int(h.UncompressedPageSize), c.chunk.codec
	switch v1, v2 := &h.DataPageHeader, &h.DataPageHeaderV2; {
	case h.Type == format.DictionaryPage && h.DictionaryPageHeader.Valid:
		if c.page, err = decompress(c.page, body, size, codec); err != nil {
			return err
		}
		return c.dictionary.decode(c.column, format.Plain, c.page, 0)
	case h.Type == format.DataPage && v1.Valid:
		if c.page, err = decompress(c.page, body, size, codec); err != nil {
			return err
		}
		data := c.page
		if c.optional {
			if v1.V.DefinitionLevelEncoding != format.RLE {
				return unsupported(v1.V.DefinitionLevelEncoding)
			}
			c.levels, data = prefixedRuns(data)
		}
		return c.begin(v1.V.Encoding, data, v1.V.NumValues)
	case h.Type == format.DataPageV2 && v2.Valid:
		from := int(v2.V.RepetitionLevelsByteLength)
		to := from + int(v2.V.DefinitionLevelsByteLength)
		if from < 0 || to < from || to > min(len(body), size) {
			return errValues
		}
		c.rawLevels = append(c.rawLevels[:0], body[from:to]...)
		c.levels = runs{data: c.rawLevels, width: 1}
		if v2.V.IsCompressed.Valid && !v2.V.IsCompressed.V {
			codec = format.Uncompressed
		}
		if c.page, err = decompress(c.page, body[to:], size-to, codec); err != nil {
			return err
		}
		return c.begin(v2.V.Encoding, c.page, v2.V.NumValues)
	}
	return damaged("a page is of no known type")
}

// prefixedRuns splits off runs of single bits that their length precedes.
func prefixedRuns(data []byte) (_ runs, rest []byte) {
	if len(data) < 4 {
		return runs{}, nil
	}
	end := 4 + int(min(uint64(binary.LittleEndian.Uint32(data)), uint64(len(data)-4)))
	return runs{data: data[4:end], width: 1}, data[end:]
}

// begin prepares to read the values of a data page.
func (c *cursor) begin(encoding format.Encoding, data []byte, rows int32) error {
	if rows < 0 {
		return errValues
	}
	c.left, c.taken, c.indexed = int(rows), 0, true
	c.plain.reset()
	switch {
	case len(data) == 0: // every row is null
		c.indexed = false
	case encoding == format.RLEDictionary || encoding == format.PlainDictionary: //nolint:staticcheck // DuckDB writes it
		if c.indexes = (runs{data: data[1:], width: uint(data[0])}); c.indexes.width > 32 {
			return errValues
		}
	case encoding == format.RLE && c.physical == format.Boolean:
		c.indexes, _ = prefixedRuns(data)
		c.dictionary.numbers = append(c.dictionary.numbers[:0], bits...)
	default:
		c.indexed = false
		return c.plain.decode(c.column, encoding, data, c.left)
	}
	return nil
}

// read points v at the next n rows of the page, and reports whether they are sound.
func (c *cursor) read(n int, v *schema.Vector) bool {
	c.left -= n
	count, out, present := n, c.out[:n], c.present[:n]
	if c.optional {
		if level, same := c.levels.skipSame(n); same {
			count = n * int(level&1)
		} else if count = 0; c.levels.read(present, bits) {
			for _, level := range present {
				count += int(level)
			}
		} else {
			return false
		}
	}
	if count == 0 {
		v.Kind = schema.Empty
		return true
	}
	v.Kind = c.kind
	if !c.take(count, v) {
		return false
	}
	if count < n {
		spread(out, v.Values, present)
		v.Values = out
	}
	return true
}

// take points v at the next n values that are not null.
func (c *cursor) take(n int, v *schema.Vector) bool {
	if !c.indexed {
		if c.taken += n; c.taken > len(c.plain.numbers) {
			return false
		}
		v.Values, v.Texts = c.plain.numbers[c.taken-n:c.taken], c.plain.texts
		return true
	}
	v.Values, v.Texts = c.out[:n], c.dictionary.texts
	return c.indexes.read(v.Values, c.dictionary.numbers)
}

// spread puts values in the rows that are present. It works backwards, since
// values may be the start of rows.
func spread(rows, values, present []int64) {
	next := len(values)
	for i := len(rows) - 1; i >= 0; i-- {
		if present[i] == 0 {
			rows[i] = schema.Null
		} else {
			next--
			rows[i] = values[next]
		}
	}
}
