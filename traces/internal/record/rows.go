package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
)

const maxSkipped = 100_000

// WalkLines has decode walk each line of r, and passes what it gives to visit if the
// line is sound JSON. It lists the lines that are not, and those that either
// function refuses with an error. Its own error is that of r, or that there are
// too many of those.
func WalkLines[Row any](r io.Reader, decode func(*Row, *Decoder) error, visit func(line int, row *Row) error) ([]Skip, error) {
	var (
		skipped   []Skip
		d         Decoder
		row, zero Row
	)
	read := func(number int, line []byte) error {
		if line[0] != '{' {
			return errors.New("the line is not a JSON object")
		}
		d.reset(line)
		row = zero
		misfit := decode(&row, &d)
		if err := d.damage(); err != nil {
			return err
		}
		if misfit != nil {
			return misfit
		}
		return visit(number, &row)
	}
	err := Lines(r, func(number int, line []byte, err error) error {
		if err == nil {
			err = read(number, line)
		}
		if err != nil {
			skipped = append(skipped, Skip{number, err.Error()})
		}
		if len(skipped) > maxSkipped {
			return fmt.Errorf("more lines are damaged than the limit of %d; remove the file, or restore it", maxSkipped)
		}
		return nil
	})
	return skipped, err
}

// Keys maps the top-level keys of a line to the openings of their values, where
// those are strings.
type Keys map[string]string

// Has reports whether all of the keys are present.
func (k Keys) Has(keys ...string) bool {
	for _, key := range keys {
		if _, ok := k[key]; !ok {
			return false
		}
	}
	return true
}

// PeekKeys yields the Keys of each line of head, as far as the line can be read: it
// may be damaged or cut short. It passes over the rows of a trace table, whose
// labels may have any name, and gives up on text that merely quotes a log.
func PeekKeys(head []byte) iter.Seq[Keys] {
	return func(yield func(Keys) bool) {
		const mostStrays = 2
		var d Decoder
		strays := 0
		for line := range bytes.Lines(head) {
			if line = trim(line); len(line) > 0 && line[0] != '{' {
				strays++
			}
			if strays > mostStrays {
				return
			}
			d.reset(line)
			keys := Keys{}
			for key := range d.Fields() {
				keys[string(key)] = string(d.Opening())
			}
			if !keys.Has("uncached_tokens") && !yield(keys) {
				return
			}
		}
	}
}
