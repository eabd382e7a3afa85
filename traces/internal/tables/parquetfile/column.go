package parquetfile

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/replay/replay/traces/internal/tables"
)

// A column says how the values of one top-level field become cells.
type column struct {
	name     string
	leaf     int         // its place in a row group
	kind     tables.Kind // Empty if no cell can hold its values
	physical format.Type
	length   int // of a fixed-length value
	optional bool

	unit     time.Duration // of a Time
	scale    int32         // of a Decimal
	unsigned bool
	uuid     bool
}

// columnsOf gives the top-level fields of a schema, which is a tree in preorder.
func columnsOf(elements []format.SchemaElement) ([]column, error) {
	if len(elements) == 0 {
		return nil, damaged("it has no schema")
	}
	var columns []column
	leaves, nested := 0, int64(0) // nested counts the elements still to come below a field
	for _, e := range elements[1:] {
		if nested == 0 {
			columns = append(columns, columnOf(&e, leaves))
		} else {
			nested--
		}
		if children := e.NumChildren.V; children > 0 {
			nested += int64(children)
		} else {
			leaves++
		}
	}
	if nested != 0 || len(columns) != int(elements[0].NumChildren.V) {
		return nil, damaged("its schema is incomplete")
	}
	return columns, nil
}

func columnOf(e *format.SchemaElement, leaf int) column {
	c := column{
		name: tables.Name(e.Name), leaf: leaf, physical: e.Type.V, length: int(e.TypeLength.V),
		optional: e.RepetitionType.V == format.Optional,
	}
	if e.NumChildren.V > 0 || e.RepetitionType.V == format.Repeated {
		return c
	}
	decimal := c.annotate(e)
	integer := c.physical == format.Int32 || c.physical == format.Int64
	bytes := c.physical == format.ByteArray || c.physical == format.FixedLenByteArray && c.length > 0
	switch {
	case decimal && (integer || bytes):
		c.kind = tables.Decimal
	case c.physical == format.Int96 || integer && c.unit > 0:
		c.kind = tables.Time
	case integer:
		c.kind = tables.Int
	case c.physical == format.Boolean:
		c.kind = tables.Bool
	case c.physical == format.Float || c.physical == format.Double:
		c.kind = tables.Float
	case c.physical == format.ByteArray || bytes && c.uuid && c.length == 16:
		c.kind = tables.Text
	}
	return c
}

// annotate takes in the field's logical type, in its older and its newer spelling.
func (c *column) annotate(e *format.SchemaElement) (decimal bool) {
	if e.ConvertedType.Valid {
		switch e.ConvertedType.V {
		case deprecated.Decimal:
			decimal, c.scale = true, e.Scale.V
		case deprecated.Date:
			c.unit = 24 * time.Hour
		case deprecated.TimestampMillis:
			c.unit = time.Millisecond
		case deprecated.TimestampMicros:
			c.unit = time.Microsecond
		case deprecated.Uint32:
			c.unsigned = true
		}
	}
	switch t := e.LogicalType.Value.(type) {
	case *format.DecimalType:
		decimal, c.scale = true, t.Scale
	case *format.DateType:
		c.unit = 24 * time.Hour
	case *format.TimestampType:
		if t.Unit.Value != nil {
			c.unit = t.Unit.Value.Duration()
		}
	case *format.IntType:
		c.unsigned = !t.IsSigned
	case *format.UUIDType:
		c.uuid = c.physical == format.FixedLenByteArray
	}
	return decimal
}
