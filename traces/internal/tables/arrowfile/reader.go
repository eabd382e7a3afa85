// Package arrowfile reads and writes the Arrow IPC form of a table. It reads both
// the file format, also called Feather, and the stream format.
package arrowfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables"
)

// What a file and a stream begin with.
const (
	FileMagic   = "ARROW1"
	StreamMagic = "\xff\xff\xff\xff"
)

const batchRows = 1024

// Read hands a trace's rows to sink, and gives the names of its columns. The
// error for some other table wraps tables.ErrNoTrace.
func Read(ctx context.Context, path string, file *io.SectionReader, sink tables.Sink) ([]string, error) {
	var r reader
	if err := r.open(path, file); err != nil {
		return nil, &table.Error{File: path, Err: err}
	}
	defer r.batches.Release()
	var decoder tables.Decoder
	decoder.Reset(path, r.names, sink)
	for row := 1; ctx.Err() == nil; {
		n, err := r.next()
		if err != nil {
			return nil, &table.Error{File: path, Line: row, Err: damaged(err)}
		}
		if n == 0 {
			return tables.WithPartition(path, r.names), decoder.Flush()
		}
		if err := decoder.Vectors(row, n, r.vectors); err != nil {
			return nil, err
		}
		row += n
	}
	return nil, ctx.Err()
}

type reader struct {
	messages messages
	batches  *ipc.Reader
	names    []string
	vectors  []tables.Vector
	batch    arrow.Record
	done     int64 // rows of the batch
}

func (r *reader) open(path string, file *io.SectionReader) (err error) {
	if r.messages.r, r.messages.footer, err = split(file); err == nil {
		r.batches, err = ipc.NewReaderFromMessageReader(&r.messages, ipc.WithAllocator(&r.messages))
	}
	if err != nil {
		return damaged(err)
	}
	version, _ := r.batches.Schema().Metadata().GetValue(tables.VersionKey)
	if err := tables.CheckVersion(version); err != nil {
		return err
	}
	fields := r.batches.Schema().Fields()
	for _, f := range fields {
		r.names = append(r.names, tables.Name(f.Name))
	}
	if err := tables.CheckHeader(tables.WithPartition(path, r.names)); err != nil {
		return err
	}
	r.vectors = make([]tables.Vector, len(fields))
	for i, f := range fields {
		if r.vectors[i].Kind = kindOf(f.Type); r.vectors[i].Kind != tables.Empty || f.Type.ID() == arrow.NULL {
			continue
		}
		if r.names[i], err = tables.Unreadable(r.names[i]); err != nil {
			return err
		}
	}
	return nil
}

// next fills the vectors, and gives their number of rows, which is zero at the end.
func (r *reader) next() (n int, err error) {
	defer func() { // an array trusts its offsets
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	for r.batch == nil || r.done >= r.batch.NumRows() {
		if r.messages.allocated = 0; !r.batches.Next() {
			return 0, r.batches.Err()
		}
		r.batch, r.done = r.batches.Record(), 0
	}
	n = int(min(r.batch.NumRows()-r.done, batchRows))
	for i := range r.vectors {
		if r.vectors[i].Kind != tables.Empty {
			fill(&r.vectors[i], r.batch.Column(i), int(r.done), n)
		}
	}
	r.done += int64(n)
	return n, nil
}

func damaged(err error) error {
	if errors.Is(err, errLargeBatch) {
		return errLargeBatch
	}
	return fmt.Errorf("the Arrow file is damaged: %.200s; copy or write it again", err.Error())
}

// A recycler is an allocator that hands out again the buffers of the batch before. Each batch
// takes about the same ones, which would otherwise be garbage faster than it can be collected.
// It keeps the free buffers by their capacity, a power of two, and is for one goroutine at a time.
type recycler map[int][][]byte

func (r recycler) Allocate(size int) []byte {
	capacity := 1 << bits.Len(uint(max(size, 64)-1))
	free := r[capacity]
	if len(free) == 0 {
		return make([]byte, size, capacity)
	}
	buffer := free[len(free)-1][:size]
	r[capacity] = free[:len(free)-1]
	clear(buffer)
	return buffer
}

func (r recycler) Reallocate(size int, old []byte) []byte {
	buffer := r.Allocate(size)
	copy(buffer, old)
	r.Free(old)
	return buffer
}

func (r recycler) Free(buffer []byte) {
	if cap(buffer) > 0 {
		r[cap(buffer)] = append(r[cap(buffer)], buffer)
	}
}
