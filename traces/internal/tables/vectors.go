package tables

import (
	"unsafe"

	"github.com/replay/replay/model"
)

// blockLength is the most calls that are filled at once: few enough to stay in
// the first-level cache while each column passes over them.
const blockLength = 96

// Vectors decodes the next n rows, the first of which has the given number.
// There is a vector for each column; one of kind Empty needs no values.
func (d *Decoder) Vectors(firstRow, n int, vectors []Vector) error {
	vectors = d.partition.appendVectors(vectors, n)
	sessions := &vectors[d.session]
	if sessions.Kind == Empty && n > 0 {
		_, err := d.extend(firstRow, Cell{}, 1)
		return err
	}
	for from, to := 0, 0; from < n; from = to {
		to = from + sameValues(sessions.Values[from:min(n, from+blockLength)])
		calls, err := d.extend(firstRow+from, sessions.Cell(from), to-from)
		if err != nil {
			return err
		}
		for _, i := range d.fields {
			if row, err := d.fill(&d.columns[i], calls, &vectors[i], from); err != nil {
				return d.fault(firstRow+from+row, d.columns[i].Name, err)
			}
		}
		d.fillLabels(calls, vectors, from)
		if err := d.finish(firstRow+from, calls); err != nil {
			return err
		}
	}
	return nil
}

// sameValues counts the values at the start that equal the first.
func sameValues(values []int64) int {
	for i, value := range values {
		if value != values[0] {
			return i
		}
	}
	return len(values)
}

// fill sets one column of calls from the vector's rows, starting at from. After
// a fault it says which call had it.
func (d *Decoder) fill(column *Column, calls []model.Call, v *Vector, from int) (int, error) {
	if v.Kind == Empty {
		return 0, d.set(column, &calls[0], Cell{})
	}
	values, done := v.Values[from:from+len(calls)], 0
	if column.part == callPart {
		done = fillPlain(column.field(&calls[0]), v, values)
	}
	for i := done; i < len(values); i++ {
		if values[i] == Null && !column.Required {
			continue
		}
		if err := d.set(column, &calls[i], v.Cell(from+i)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

// fillPlain is the fast path of fill, for cells that are stored as this program
// stores them. It is given the field of the first call, and counts the values
// that it dealt with: it stops before any that needs converting or refusing.
func fillPlain(first any, v *Vector, values []int64) int {
	switch v.Kind {
	case Int:
		if p, ok := first.(*model.Count); ok {
			return fillCounts(p, values)
		}
	case Time:
		if p, ok := first.(*model.Time); ok {
			return fillTimes(p, values)
		}
	case Bool:
		if p, ok := first.(*bool); ok {
			for i, value := range values {
				if value == 1 {
					*fieldOf(p, i) = true
				}
			}
			return len(values)
		}
	case Text:
		switch p := first.(type) {
		case *string:
			return fillTexts(p, values, v.Texts)
		case *model.Kind:
			return fillNames(p, values, v.Texts, model.ParseKind)
		case *model.Status:
			return fillNames(p, values, v.Texts, model.ParseStatus)
		case *model.Effort:
			return fillNames(p, values, v.Texts, model.ParseEffort)
		case *model.Tier:
			return fillNames(p, values, v.Texts, model.ParseTier)
		}
	}
	return 0
}

// fieldOf is given a field of the first call in a slice, and gives the same
// field of call i, which the slice must hold. It spares a function call per cell.
func fieldOf[T any](first *T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(first), uintptr(i)*unsafe.Sizeof(model.Call{})))
}

func fillCounts(first *model.Count, values []int64) int {
	for i, value := range values {
		if uint64(value) <= model.MaxCount {
			*fieldOf(first, i) = model.CountOf(value)
		} else if value != Null {
			return i
		}
	}
	return len(values)
}

func fillTimes(first *model.Time, values []int64) int {
	for i, value := range values {
		if uint64(value) >= uint64(model.MaxTime) {
			return i
		}
		*fieldOf(first, i) = model.Time(value)
	}
	return len(values)
}

func fillTexts(first *string, values []int64, texts []string) int {
	for i, value := range values {
		if value == Null {
			continue
		}
		text := texts[value]
		if len(text) > MaxText {
			return i
		}
		*fieldOf(first, i) = text
	}
	return len(values)
}

func fillNames[T ~uint8](first *T, values []int64, texts []string, parse func(string) (T, error)) int {
	for from, to := 0, 0; from < len(values); from = to {
		to = from + sameValues(values[from:])
		if values[from] == Null {
			continue
		}
		name, err := parse(texts[values[from]])
		if err != nil {
			return from
		}
		for i := from; i < to && name != 0; i++ {
			*fieldOf(first, i) = name
		}
	}
	return len(values)
}

func (d *Decoder) fillLabels(calls []model.Call, vectors []Vector, from int) {
	for len(calls) > 0 && len(d.labels) > 0 {
		n := len(calls)
		for _, i := range d.labels {
			if vectors[i].Kind != Empty {
				n = sameValues(vectors[i].Values[from : from+n])
			}
		}
		labels := d.labelsOf(func(i int) Cell {
			if vectors[i].Kind == Empty {
				return Cell{}
			}
			return vectors[i].Cell(from)
		})
		for i := range n {
			calls[i].Labels = labels
		}
		calls, from = calls[n:], from+n
	}
}
