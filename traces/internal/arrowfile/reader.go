// Package arrowfile reads and writes the Arrow IPC form of a table. It reads both
// the file format, also called Feather, and the stream format.
package arrowfile

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/schema"
)

// What a file and a stream begin with.
const (
	FileMagic   = "ARROW1"
	StreamMagic = "\xff\xff\xff\xff"
)

const batchRows = 1024

// Read hands a trace's rows to sink, and gives the names of its columns. The
// error for some other table wraps schema.ErrNoTrace.
func Read(ctx context.Context, path string, file *io.SectionReader, sink schema.Sink) ([]string, error) {
	var r reader
	if err := r.open(path, file); err != nil {
		return nil, &table.Error{File: path, Err: err}
	}
	defer r.batches.Release()
	var decoder schema.Decoder
	decoder.Reset(path, r.names, sink)
	for row := 1; ctx.Err() == nil; {
		n, err := r.next()
		if err != nil {
			return nil, &table.Error{File: path, Line: row, Err: damaged(err)}
		}
		if n == 0 {
			return schema.WithPartition(path, r.names), decoder.Flush()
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
	vectors  []schema.Vector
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
	version, _ := r.batches.Schema().Metadata().GetValue(schema.VersionKey)
	if err := schema.CheckVersion(version); err != nil {
		return err
	}
	fields := r.batches.Schema().Fields()
	for _, f := range fields {
		r.names = append(r.names, schema.Name(f.Name))
	}
	if err := schema.CheckHeader(schema.WithPartition(path, r.names)); err != nil {
		return err
	}
	r.vectors = make([]schema.Vector, len(fields))
	for i, f := range fields {
		if r.vectors[i].Kind = kindOf(f.Type); r.vectors[i].Kind != schema.Empty || f.Type.ID() == arrow.NULL {
			continue
		}
		if r.names[i], err = schema.Unreadable(r.names[i]); err != nil {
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
		if r.vectors[i].Kind != schema.Empty {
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
