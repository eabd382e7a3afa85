package parquetfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A page's header is short, unless it quotes long values as statistics.
const usualHeader, maxHeader = 256, 1 << 20

// A pageReader reads pages as they are stored, each into the memory of the last.
type pageReader struct {
	file   io.ReaderAt
	header format.PageHeader
	buffer []byte // what was read last: a part of own, or of a chunk's data
	own    []byte
	chunks []byte // the data of the chunks of a small group
}

// smallGroup is the most bytes of a group that are read ahead.
const smallGroup = 8 << 20

// readAhead gives each chunk its data if they are all small, which saves two
// reads of the file for each page.
func (p *pageReader) readAhead(chunks []*chunk) {
	var size int64
	for _, c := range chunks {
		if size += c.end - c.start; size > smallGroup {
			return
		}
	}
	p.chunks = resize(p.chunks, int(size))
	free := p.chunks
	for _, c := range chunks {
		data := free[:c.end-c.start]
		free = free[len(data):]
		if n, _ := p.file.ReadAt(data, c.start); n == len(data) { // a fault shows when its page is read
			c.data = data
		}
	}
}

// next takes the first page off a chunk, and checks its checksum if it has one.
func (p *pageReader) next(c *chunk) (*format.PageHeader, []byte, error) {
	if err := p.readHeader(c); err != nil {
		return nil, nil, err
	}
	h, size := &p.header, int64(p.header.CompressedPageSize)
	if size < 0 || size > c.end-c.start || h.UncompressedPageSize < 0 {
		return nil, nil, damaged("a page runs past the end of its column")
	}
	if size > maxPage || h.UncompressedPageSize > maxPage {
		return nil, nil, errLargePage
	}
	if err := p.read(c, size); err != nil {
		return nil, nil, err
	}
	if c.start += size; h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(p.buffer) {
		return nil, nil, damaged("the checksum of a page is wrong")
	}
	return h, p.buffer, nil
}

var errLargePage = fmt.Errorf("a page is larger than the limit of %d MiB; write the file with smaller pages", maxPage>>20)

func (p *pageReader) readHeader(c *chunk) error {
	for _, size := range []int64{usualHeader, maxHeader} {
		if err := p.read(c, min(size, c.end-c.start)); err != nil {
			return err
		}
		p.header = format.PageHeader{}
		if n, err := unmarshal(p.buffer, &p.header); err == nil {
			c.start += int64(n)
			return nil
		}
	}
	return damaged("the header of a page cannot be read")
}

// read puts the next bytes of a chunk in the buffer.
func (p *pageReader) read(c *chunk, size int64) error {
	if c.data != nil {
		p.buffer = c.data[int64(len(c.data))-(c.end-c.start):][:size]
		return nil
	}
	p.own = resize(p.own, int(size))
	p.buffer = p.own
	if n, err := p.file.ReadAt(p.buffer, c.start); n < len(p.buffer) {
		return err
	}
	return nil
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	// These options are valid, so there is no error.
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true),
		zstd.WithDecoderMaxMemory(maxPage))
	return d
})

// decompress gives the size bytes that src stands for, in the memory of dst. It
// never makes more, whatever src says.
func decompress(dst, src []byte, size int, codec format.CompressionCodec) ([]byte, error) {
	const slack = 64 // lets decoders copy whole words
	dst = resize(dst, size+slack)[:size]
	var n int
	var err error
	switch {
	case size == 0:
	case codec == format.Uncompressed:
		n = copy(dst, src)
	case codec == format.Zstd:
		dst, err = zstdDecoder().DecodeAll(src, dst[:0])
		n = len(dst)
	case codec == format.Snappy:
		if n, err = snappy.DecodedLen(src); err == nil && n == size {
			_, err = snappy.Decode(dst, src)
		}
	case codec == format.Lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	case codec == format.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
	case codec == format.Gzip:
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(src)); err == nil {
			n, err = io.ReadFull(r, dst)
		}
	default:
		return nil, unsupported(codec)
	}
	if err != nil || n != size {
		return nil, damaged("a page cannot be decompressed")
	}
	return dst, nil
}

func unsupported(what fmt.Stringer) error {
	return fmt.Errorf("the column is stored as %s, which cannot be read; "+
		"write the file again with zstd and the default encodings", what)
}

// maxValues is the most values in a page that is decoded all at once.
const maxValues = maxPage / 16

// checkSize refuses a page that would grow past the limits when it is decoded.
func checkSize(c *column, how format.Encoding, data []byte, rows int) error {
	narrowest := 4
	if c.physical == format.FixedLenByteArray {
		narrowest = c.length
	}
	if rows > maxValues || len(data)/narrowest > 4*maxValues {
		return errLargePage
	}
	switch how {
	case format.Plain, format.ByteStreamSplit:
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		if deltaHeader(&data).count > uint64(rows) {
			return errValues
		}
	case format.DeltaByteArray:
		return checkPrefixed(data, rows)
	default:
		return unsupported(how)
	}
	return nil
}

// checkPrefixed checks text that is stored as the lengths of the prefixes shared
// with the value before, then the lengths of the rest, then the rest.
func checkPrefixed(data []byte, rows int) error {
	rest := data
	h := deltaHeader(&rest)
	if h.count > uint64(rows) || h.miniBlocks == 0 || h.block < h.miniBlocks || h.block > maxValues {
		return errValues
	}
	perMini := int(h.block / h.miniBlocks)
	for left := int(h.count) - 1; left > 0 && len(rest) > 0; {
		uvarint(&rest)
		widths := rest[:min(int(h.miniBlocks), len(rest))]
		rest = rest[len(widths):]
		for i := 0; i < len(widths) && left > 0; i, left = i+1, left-perMini {
			rest = rest[min(perMini*int(widths[i])/8, len(rest)):]
		}
	}
	if deltaHeader(&rest).count > uint64(rows) {
		return errValues
	}
	prefixes, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
	if err != nil {
		return errValues
	}
	size := int64(len(data))
	for _, n := range prefixes {
		size += int64(uint32(n))
	}
	if size > maxPage {
		return errLargePage
	}
	return nil
}

type deltas struct{ block, miniBlocks, count uint64 }

// deltaHeader takes the start off a list of numbers that are stored as differences.
func deltaHeader(data *[]byte) deltas {
	h := deltas{uvarint(data), uvarint(data), uvarint(data)}
	uvarint(data) // the first number
	return h
}

func uvarint(data *[]byte) uint64 {
	value, n := binary.Uvarint(*data)
	*data = (*data)[max(n, 0):]
	return value
}
