package parquetfile

import (
	"encoding/binary"
	"hash/crc32"
	mathbits "math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/parquet-go/parquet-go/hashprobe"

	"github.com/replay/replay/traces/internal/tables"
)

// A chunkEncoder encodes the columns of a row group, one after another. Each becomes one data
// page, after a dictionary page if it holds text or money.
type chunkEncoder struct {
	out  []byte
	meta *format.ColumnMetaData // of the column in hand

	// presence says which of the column's cells are not empty. Those that are not come in runs
	// of the given lengths, and where there is a dictionary each run has an index into it.
	presence presence
	lengths  []int32
	indexes  []int32

	// These are kept only so that their memory is used again.
	texts                         map[string]int32
	amounts                       *hashprobe.Uint128Table
	keys                          [][tables.MoneyBytes]byte
	numbers                       []int64
	cells                         []int32
	dictionary, values, page, zip []byte
}

// tableLoad is the share of a hash table that may be full.
const tableLoad = 0.6

// encode appends a column's pages to e.out, and describes them in meta.
func (e *chunkEncoder) encode(c *tables.GroupColumn, rows int, meta *format.ColumnMetaData) error {
	if e.texts == nil {
		e.texts, e.amounts = map[string]int32{}, hashprobe.NewUint128Table(0, tableLoad)
	}
	*meta = format.ColumnMetaData{PathInSchema: []string{c.Name}, Codec: format.Snappy, NumValues: int64(rows)}
	e.meta, e.presence = meta, presence{encoded: e.presence.encoded[:0]}
	e.lengths, e.indexes, e.dictionary, e.values = e.lengths[:0], e.indexes[:0], e.dictionary[:0], e.values[:0]

	var err error
	how := format.RLEDictionary
	switch c.Kind {
	case tables.Text:
		err = e.encodeDictionary(e.indexTexts(c))
	case tables.Money:
		err = e.encodeDictionary(e.indexAmounts(c))
	case tables.Bool:
		how = format.Plain
		e.encodeBools(c)
	default:
		how = format.DeltaBinaryPacked
		err = e.encodeIntegers(c)
	}
	if err != nil {
		return err
	}
	if e.presence.empty == rows {
		how, e.values = format.Plain, e.values[:0]
	}
	meta.Encoding = []format.Encoding{how, format.RLE}
	if how == format.RLEDictionary {
		meta.Encoding = append(meta.Encoding, format.Plain) // that of the dictionary itself
	}
	meta.Statistics.NullCount, meta.DataPageOffset = int64(e.presence.empty), int64(len(e.out))

	e.presence.endRun()
	e.page = binary.LittleEndian.AppendUint32(e.page[:0], uint32(len(e.presence.encoded)))
	e.page = append(append(e.page, e.presence.encoded...), e.values...)
	return e.addPage(e.page, &format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(rows), Encoding: how, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: meta.Statistics.NullCount},
	})})
}

// addPage compresses with Snappy, since zstd would take as long as all the rest of the encoding.
func (e *chunkEncoder) addPage(data []byte, header *format.PageHeader) error {
	e.zip = s2.EncodeSnappy(e.zip[:cap(e.zip)], data)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(data)), int32(len(e.zip))
	header.CRC = int32(crc32.ChecksumIEEE(e.zip))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), header)
	e.out = append(append(e.out, head...), e.zip...)
	e.meta.TotalUncompressedSize += int64(len(head) + len(data))
	e.meta.TotalCompressedSize += int64(len(head) + len(e.zip))
	return err
}

// indexTexts makes the dictionary of a column of text, and gives the number of its entries.
func (e *chunkEncoder) indexTexts(c *tables.GroupColumn) int {
	clear(e.texts)
	for text, n := range c.Texts.All() {
		if !e.presence.add(text != "", n) {
			continue
		}
		index, seen := e.texts[text]
		if !seen {
			index = int32(len(e.texts))
			e.texts[text] = index
			e.dictionary = append(binary.LittleEndian.AppendUint32(e.dictionary, uint32(len(text))), text...)
		}
		e.indexes, e.lengths = append(e.indexes, index), append(e.lengths, int32(n))
	}
	return len(e.texts)
}

// indexAmounts does the same for money. Arms pay the same for many a call, so a dictionary
// leaves far less to compress.
func (e *chunkEncoder) indexAmounts(c *tables.GroupColumn) int {
	e.keys = e.keys[:0]
	for cost, n := range c.Amounts.All() {
		if e.presence.add(!cost.Unknown, n) {
			e.keys, e.lengths = append(e.keys, tables.StoredUSD(cost.Known)), append(e.lengths, int32(n))
		}
	}
	e.indexes = resize(e.indexes, len(e.keys))
	table := e.amounts
	if len(e.keys) < table.Cap()/16 { // a small table is quicker to make than a large one is to clear
		table = hashprobe.NewUint128Table(len(e.keys), tableLoad)
	}
	table.Reset()
	table.Probe(e.keys, e.indexes) // numbers the keys in the order in which they first come
	entries := int32(0)
	for i, index := range e.indexes {
		if index == entries {
			e.dictionary, entries = append(e.dictionary, e.keys[i][:]...), entries+1
		}
	}
	return int(entries)
}

// encodeDictionary adds the dictionary's page, and encodes the indexes into it.
func (e *chunkEncoder) encodeDictionary(entries int) (err error) {
	if entries == 0 {
		return nil
	}
	const longRun = 8 // cells; shorter runs take less room with their indexes packed into bits
	if filled := int(e.meta.NumValues) - e.presence.empty; filled >= longRun*len(e.lengths) {
		width := max(1, mathbits.Len(uint(entries-1)))
		e.values = append(e.values, byte(width))
		for i, n := range e.lengths {
			e.values = appendRun(e.values, e.indexes[i], int(n), width)
		}
	} else {
		e.cells = e.cells[:0]
		for i, n := range e.lengths {
			for range n {
				e.cells = append(e.cells, e.indexes[i])
			}
		}
		if e.values, err = parquet.RLEDictionary.EncodeInt32(e.values, e.cells); err != nil {
			return err
		}
	}
	e.meta.DictionaryPageOffset = int64(len(e.out))
	header := format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}
	return e.addPage(e.dictionary, &format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)})
}

// expandNumbers leaves in e.numbers the value of every cell that is not empty.
func (e *chunkEncoder) expandNumbers(c *tables.GroupColumn) {
	numbers := e.numbers[:0]
	for value, n := range c.Numbers.All() {
		if e.presence.add(value != tables.Null, n) {
			for range n {
				numbers = append(numbers, value)
			}
		}
	}
	e.numbers = numbers
}

func (e *chunkEncoder) encodeBools(c *tables.GroupColumn) {
	e.expandNumbers(c)
	for eight := range slices.Chunk(e.numbers, 8) {
		packed := byte(0)
		for i, bit := range eight {
			packed |= byte(bit) << i
		}
		e.values = append(e.values, packed)
	}
}

// encodeIntegers also notes the least and the greatest, by which a query skips whole groups.
func (e *chunkEncoder) encodeIntegers(c *tables.GroupColumn) (err error) {
	if e.expandNumbers(c); len(e.numbers) == 0 {
		return nil
	}
	e.meta.Statistics.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(slices.Min(e.numbers)))
	e.meta.Statistics.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(slices.Max(e.numbers)))
	e.values, err = parquet.DeltaBinaryPacked.EncodeInt64(e.values, e.numbers)
	return err
}

// A presence is a column's definition levels: 1 for a cell that has a value, and 0 for one that is empty.
type presence struct {
	encoded []byte
	empty   int // cells

	filled bool // the run in hand, which is not yet encoded
	length int
}

// add notes n cells, and passes on whether they are filled.
func (p *presence) add(filled bool, n int) bool {
	if filled != p.filled {
		p.endRun()
		p.filled = filled
	}
	if p.length += n; !filled {
		p.empty += n
	}
	return filled
}

func (p *presence) endRun() {
	level := int32(0)
	if p.filled {
		level = 1
	}
	if p.length > 0 {
		p.encoded, p.length = appendRun(p.encoded, level, p.length, 1), 0
	}
}

// appendRun appends n copies of a value that is so many bits wide, in Parquet's run-length encoding.
func appendRun(dst []byte, value int32, n, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(n)<<1)
	for shift := 0; shift < width; shift += 8 {
		dst = append(dst, byte(value>>shift))
	}
	return dst
}
