package parquetfile

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/replay/replay/traces/internal/tables"
)

// values are those of one page or dictionary, in the form of a tables.Vector.
type values struct {
	numbers []int64
	texts   []string

	// Memory for the library's decoders.
	bytes   []byte
	offsets []uint32
	int32s  []int32
}

func (v *values) reset() { v.numbers, v.texts, v.bytes = v.numbers[:0], v.texts[:0], v.bytes[:0] }

func (v *values) size() int { return 8*len(v.numbers) + 16*len(v.texts) + 2*len(v.bytes) }

// decode reads the values in data, which belong to the given number of rows.
func (v *values) decode(c *column, how format.Encoding, data []byte, rows int) (err error) {
	v.reset()
	if err := checkSize(c, how, data, rows); err != nil {
		return err
	}
	switch enc := parquet.LookupEncoding(how); c.physical {
	case format.Boolean:
		v.bytes, err = enc.DecodeBoolean(v.bytes, data)
		v.numbers = resize(v.numbers, min(8*len(v.bytes), max(rows, 8)))
		(&runs{packed: v.bytes, width: 1}).unpack(v.numbers, bits)
	case format.Int32, format.Int64:
		err = v.decodeIntegers(c, enc, data)
	case format.Int96: // nanoseconds, then a Julian day
		const epoch = 2440588
		for ; len(data) >= 12; data = data[12:] {
			day := tables.TimeValue(int64(binary.LittleEndian.Uint32(data[8:]))-epoch, int64(24*time.Hour))
			v.numbers = append(v.numbers, tables.IntValue(day+int64(binary.LittleEndian.Uint64(data)/1000)))
		}
	case format.Float:
		var floats []float32
		floats, err = enc.DecodeFloat(nil, data)
		for _, f := range floats {
			v.numbers = append(v.numbers, tables.Float32Value(f))
		}
	case format.Double:
		var floats []float64
		floats, err = enc.DecodeDouble(nil, data)
		for _, f := range floats {
			v.numbers = append(v.numbers, tables.FloatValue(f))
		}
	default:
		err = v.decodeBytes(c, enc, data)
	}
	if err != nil {
		return errValues
	}
	return nil
}

func (v *values) decodeIntegers(c *column, enc encoding.Encoding, data []byte) (err error) {
	if c.physical == format.Int64 {
		v.numbers, err = enc.DecodeInt64(v.numbers, data)
	} else {
		v.int32s, err = enc.DecodeInt32(v.int32s[:0], data)
		v.numbers = resize(v.numbers, len(v.int32s))
		for i, n := range v.int32s {
			if v.numbers[i] = int64(n); c.unsigned {
				v.numbers[i] = int64(uint32(n))
			}
		}
	}
	switch numbers := v.numbers; {
	case c.kind == tables.Decimal:
		for i, n := range numbers {
			numbers[i], v.texts = int64(i), append(v.texts, tables.DecimalText(big.NewInt(n), c.scale))
		}
	case c.kind == tables.Time && c.unit != time.Microsecond:
		for i, n := range numbers {
			numbers[i] = tables.TimeValue(n, int64(c.unit))
		}
	default:
		for i, n := range numbers {
			if n == tables.Null {
				numbers[i] = tables.IntValue(n)
			}
		}
	}
	return err
}

// decodeBytes makes one string of the whole page, of which each text is a part.
func (v *values) decodeBytes(c *column, enc encoding.Encoding, data []byte) (err error) {
	if c.physical == format.ByteArray {
		v.bytes, v.offsets, err = enc.DecodeByteArray(v.bytes, data, v.offsets[:0])
	} else {
		v.bytes, err = enc.DecodeFixedLenByteArray(v.bytes, data, c.length)
		v.offsets = v.offsets[:0]
		for offset := 0; offset <= len(v.bytes); offset += c.length {
			v.offsets = append(v.offsets, uint32(offset))
		}
	}
	if err != nil {
		return err
	}
	all, before := string(v.bytes), ""
	for i := 1; i < len(v.offsets); i++ {
		if raw := all[v.offsets[i-1]:v.offsets[i]]; i == 1 || raw != before {
			v.texts, before = append(v.texts, c.text(raw)), raw
		}
		v.numbers = append(v.numbers, int64(len(v.texts)-1))
	}
	return nil
}

func (c *column) text(raw string) string {
	switch {
	case c.uuid:
		return fmt.Sprintf("%x-%x-%x-%x-%x", raw[:4], raw[4:6], raw[6:8], raw[8:10], raw[10:])
	case c.kind == tables.Decimal:
		return tables.DecimalText(tables.Unscaled(raw), c.scale)
	}
	return tables.Clean(raw)
}
