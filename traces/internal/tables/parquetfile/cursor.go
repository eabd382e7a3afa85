package parquetfile

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/replay/replay/traces/internal/tables"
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
func (c *cursor) read(n int, v *tables.Vector) bool {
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
		v.Kind = tables.Empty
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
func (c *cursor) take(n int, v *tables.Vector) bool {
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
			rows[i] = tables.Null
		} else {
			next--
			rows[i] = values[next]
		}
	}
}

// runs reads Parquet's mix of repeated and bit-packed numbers, a few at a time:
// five bytes of it can stand for two billion values.
type runs struct {
	data  []byte
	width uint // of a number, in bits

	left   int    // in the current run
	value  int64  // that it repeats
	packed []byte // nil if it repeats a value
	bit    uint   // where its next number begins
}

// start moves to a run with numbers left, and reports whether there is one.
func (r *runs) start() bool {
	for r.left == 0 {
		header, n := binary.Uvarint(r.data)
		if n <= 0 || header>>1 > math.MaxInt32 {
			return false
		}
		r.data = r.data[n:]
		size := int(r.width+7) / 8
		r.left, r.packed, r.bit = int(header>>1), nil, 0
		if header&1 != 0 {
			r.left *= 8
			if size = min(r.left/8*int(r.width), len(r.data)); r.width > 0 { // the last run may be cut to its numbers
				r.left, r.packed = size*8/int(r.width), r.data
			}
		}
		if size > len(r.data) {
			r.left = 0
			return false
		}
		r.value, r.data = int64(word(r.data[:size])), r.data[size:]
	}
	return true
}

// word gives the first eight bytes of data, which may have fewer.
func word(data []byte) uint64 {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data)
	}
	var w uint64
	for i, b := range data {
		w |= uint64(b) << (8 * i)
	}
	return w
}

// skipSame passes over the next n numbers if they are one repeated value.
func (r *runs) skipSame(n int) (value int64, same bool) {
	if !r.start() || r.packed != nil || r.left < n {
		return 0, false
	}
	r.left -= n
	return r.value, true
}

// read fills out with the entries that the next numbers are indexes of. It
// reports whether there were enough numbers, and all were indexes.
func (r *runs) read(out, entries []int64) bool {
	for len(out) > 0 {
		if !r.start() {
			return false
		}
		run := out[:min(len(out), r.left)]
		if r.packed == nil && uint64(r.value) < uint64(len(entries)) {
			fill(run, entries[r.value])
		} else if r.packed == nil || !r.unpack(run, entries) {
			return false
		}
		r.left, out = r.left-len(run), out[len(run):]
	}
	return true
}

// unpack takes as many numbers from each word as it surely holds.
func (r *runs) unpack(out, entries []int64) bool {
	const usableBits = 64 - 7 // a number may begin at the last bit of a byte
	width := r.width & 63
	mask, perWord := uint64(1)<<width-1, int(usableBits/width)
	for len(out) > 0 {
		some := out[:min(len(out), perWord)]
		w := word(r.packed[r.bit/8:]) >> (r.bit % 8)
		if w == 0 && len(entries) > 0 {
			fill(some, entries[0])
		} else {
			for i := range some {
				if w&mask >= uint64(len(entries)) {
					return false
				}
				some[i], w = entries[w&mask], w>>width
			}
		}
		out, r.bit = out[len(some):], r.bit+uint(len(some))*width
	}
	return true
}

func fill(out []int64, value int64) {
	for ; len(out) >= 4; out = out[4:] {
		out[0], out[1], out[2], out[3] = value, value, value, value
	}
	for i := range out {
		out[i] = value
	}
}
