package arrowfile

import (
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/replay/replay/traces/internal/tables"
)

// kindOf gives the kind of cell that holds a type's values, or Empty if none does.
func kindOf(t arrow.DataType) tables.Kind {
	switch id := t.ID(); {
	case id == arrow.DICTIONARY:
		return kindOf(t.(*arrow.DictionaryType).ValueType)
	case id == arrow.BOOL:
		return tables.Bool
	case arrow.IsInteger(id):
		return tables.Int
	case id == arrow.FLOAT32 || id == arrow.FLOAT64:
		return tables.Float
	case id == arrow.TIMESTAMP || id == arrow.DATE32 || id == arrow.DATE64:
		return tables.Time
	case id == arrow.DECIMAL128:
		return tables.Decimal
	case arrow.IsBaseBinary(id) || id == arrow.STRING_VIEW:
		return tables.Text
	}
	return tables.Empty
}

// fill puts n rows of an array in a vector.
func fill(v *tables.Vector, a arrow.Array, from, n int) {
	v.Values, v.Texts = v.Values[:0], v.Texts[:0]
	dictionary, _ := a.(*array.Dictionary)
	var before string
	for row := from; row < from+n; row++ {
		values, i := a, row
		if dictionary != nil && !a.IsNull(row) {
			values, i = dictionary.Dictionary(), dictionary.GetValueIndex(row)
		}
		switch {
		case values.IsNull(i):
			v.Values = append(v.Values, tables.Null)
		case v.Kind < tables.Text:
			v.Values = append(v.Values, number(values, i))
		default:
			// A batch's memory is never reused, so the text need not be copied.
			if raw := text(values, i); len(v.Texts) == 0 || raw != before {
				v.Texts, before = append(v.Texts, tables.Clean(raw)), raw
			}
			v.Values = append(v.Values, int64(len(v.Texts)-1))
		}
	}
}

func number(values arrow.Array, i int) int64 {
	switch a := values.(type) {
	case *array.Boolean:
		return tables.BoolCell(a.Value(i)).Value
	case *array.Int8:
		return int64(a.Value(i))
	case *array.Int16:
		return int64(a.Value(i))
	case *array.Int32:
		return int64(a.Value(i))
	case *array.Int64:
		return tables.IntValue(a.Value(i))
	case *array.Uint8:
		return int64(a.Value(i))
	case *array.Uint16:
		return int64(a.Value(i))
	case *array.Uint32:
		return int64(a.Value(i))
	case *array.Uint64:
		return tables.IntValue(int64(a.Value(i)))
	case *array.Float32:
		return tables.Float32Value(a.Value(i))
	case *array.Float64:
		return tables.FloatValue(a.Value(i))
	case *array.Date32:
		return tables.TimeValue(int64(a.Value(i)), int64(24*time.Hour))
	case *array.Date64:
		return tables.TimeValue(int64(a.Value(i)), int64(time.Millisecond))
	}
	a := values.(*array.Timestamp)
	return tables.TimeValue(int64(a.Value(i)), int64(a.DataType().(*arrow.TimestampType).Unit.Multiplier()))
}

func text(values arrow.Array, i int) string {
	switch a := values.(type) {
	case *array.Decimal128:
		return tables.DecimalText(a.Value(i).BigInt(), a.DataType().(*arrow.Decimal128Type).Scale)
	case interface{ ValueString(int) string }: // bytes
		return a.ValueString(i)
	}
	return values.(interface{ Value(int) string }).Value(i)
}
