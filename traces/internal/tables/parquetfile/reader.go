package parquetfile

import (
	"context"
	"fmt"
	"slices"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables"
)

// batchRows is the most rows that are decoded at once: few enough that all
// their columns stay in the processor's cache.
const batchRows = 1024

// A Reader holds the memory that one goroutine reuses from group to group.
type Reader struct {
	// Whole hands over neighbouring rows of a session together, however many.
	Whole bool
	// SkipIDs leaves unread what only merging needs: the calls' ids, which are most of a file.
	SkipIDs bool

	decoder tables.Decoder
	cursors []cursor
	vectors []tables.Vector
	pages   pageReader
}

// Read hands the rows of one group to sink.
func (r *Reader) Read(ctx context.Context, f *File, g *Group, sink tables.Sink) error {
	names := slices.Clone(f.Names)
	for i, name := range names {
		if r.SkipIDs && name == tables.ID {
			names[i] = ""
		}
	}
	r.decoder.Whole, r.decoder.Unpartitioned = r.Whole, f.Note != ""
	r.decoder.Reset(f.path, names, sink)
	if err := r.scan(ctx, f, g, names, r.decoder.Vectors); err != nil {
		return err
	}
	return r.decoder.Flush()
}

// scan hands the named columns of one group to use, n rows at a time.
func (r *Reader) scan(
	ctx context.Context, f *File, g *Group, names []string, use func(firstRow, n int, vectors []tables.Vector) error,
) error {
	r.cursors, r.vectors = resize(r.cursors, len(names)), resize(r.vectors, len(names))
	var wanted []*chunk
	for i, name := range names {
		if r.cursors[i].reset(&f.columns[i], g.chunks[i]); name != "" {
			wanted = append(wanted, &r.cursors[i].chunk)
		}
	}
	r.pages.file = f.r
	r.pages.readAhead(wanted)
	for done := int64(0); done < g.Rows; {
		if err := ctx.Err(); err != nil {
			return err
		}
		row := int(g.before + done + 1)
		n, column, err := r.batch(names, g.Rows-done)
		if err != nil {
			return &table.Error{File: f.path, Line: row, Column: names[column], Err: err}
		}
		if err := use(row, n, r.vectors); err != nil {
			return err
		}
		done += int64(n)
	}
	return nil
}

// batch fills the vectors with the next rows, up to the first end of a page.
// After a fault it says which column had it.
func (r *Reader) batch(names []string, left int64) (n, column int, err error) {
	n = int(min(left, batchRows))
	open := 0
	for i := range r.cursors {
		c := &r.cursors[i]
		if names[i] == "" {
			continue
		}
		for c.left == 0 {
			if err := c.nextPage(&r.pages); err != nil {
				return 0, i, err
			}
		}
		if int64(c.left) > left {
			return 0, i, damaged("a page has more rows than its group")
		}
		if open += c.size(); open > maxOpen {
			return 0, i, fmt.Errorf("its pages take more than the limit of %d MiB; "+
				"write it with smaller pages or fewer columns", maxOpen>>20)
		}
		n = min(n, c.left)
	}
	for i := range r.cursors {
		if names[i] != "" && !r.cursors[i].read(n, &r.vectors[i]) {
			return 0, i, errValues
		}
	}
	return n, 0, nil
}

// resize gives s the length n, keeping what it holds and has held.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s[:cap(s)], n-cap(s))
	}
	return s[:n]
}
