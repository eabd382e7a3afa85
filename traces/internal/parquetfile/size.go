package parquetfile

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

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
