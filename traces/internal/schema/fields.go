package schema

import (
	"fmt"

	"github.com/replay/replay/model"
)

// Fields gives the cells that a call has a value in, labels included, as text by column.
func Fields(call *model.Call) map[string]string {
	fields := map[string]string{}
	for i := range Columns {
		if c := &Columns[i]; c.field != nil && c.Filled(call) {
			fields[c.Name] = c.Get(call).String()
		}
	}
	for _, l := range call.Labels {
		fields[l.Name] = l.Value
	}
	return fields
}

// CallOf is the reverse of Fields.
func CallOf(fields map[string]string) (*model.Call, error) {
	var d Decoder
	call := new(model.Call)
	for name, text := range fields {
		column, _ := Lookup(name)
		if column.field == nil {
			call.Labels = call.Labels.With(name, text)
		} else if err := d.set(&column, call, TextCell(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return call, nil
}
