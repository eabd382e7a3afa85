package traces

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/schema"
)

// An input is a file that may hold traces, and what has been learnt of it.
type input struct {
	path   string // for people
	fsys   fs.FS
	name   string // in fsys
	size   int64
	named  bool // it was asked for, not found in a folder
	onDisk bool // path leads to it
	held   bool // it is in the folder that is being imported into

	format      *importer.Format
	compression *compression // nil if there is none
	utf16       bool         // as Windows PowerShell saves what is sent to a file
	refusal     error        // why it is no trace
	uncounted   string       // why it is not counted, if it was refused and looks like usage
	sha256      []byte
	journal     *input // see importer.Format.Journal; nil if there is none

	file    file // stays open for Parquet, so that an import may replace it meanwhile
	parquet *parquetfile.File
	seal    *seal // nil unless this package wrote it

	thread, parent string // of a Codex rollout

	opening   uint64         // a hash of its first line, by which it is known after it has moved or grown
	found     *importer.File // nil until it is read
	given     int64          // calls and parts
	columns   []string
	decisions []model.LoggedDecision
	damage    damage
	remarks   map[string]int // see importer.File.Note
}

type file interface {
	io.ReaderAt
	io.Closer
}

func (in *input) open() error {
	if in.file != nil {
		return nil
	}
	f, err := in.fsys.Open(in.name)
	if err != nil {
		return unreadable(in.path, err)
	}
	var ok bool
	if in.file, ok = f.(file); !ok {
		f.Close()
		return fmt.Errorf("%s: the file system does not implement io.ReaderAt", in.path)
	}
	return nil
}

func (in *input) close() error {
	f := in.file
	if in.file = nil; f == nil {
		return nil
	}
	return f.Close()
}

// bytes gives the file as it was when it was found: a log may still be growing.
func (in *input) bytes() *io.SectionReader { return io.NewSectionReader(in.file, 0, in.size) }

// fault puts the file's name before an error that lacks it. The error of a file
// that is no trace is only noted, unless the file was asked for.
func (in *input) fault(err error) error {
	if _, placed := errors.AsType[*table.Error](err); err != nil && !placed {
		err = &table.Error{File: in.path, Err: err}
	}
	if reason := importer.WhyNotCounted(err); reason != "" && !in.named {
		in.uncounted = reason
		in.refusal = err
		return in.close()
	}
	if errors.Is(err, schema.ErrNoTrace) && !in.named {
		in.refusal = err
		in.noteIfUsage()
		return in.close()
	}
	return err
}

// A tap is the reader of a file's bytes. It stops when it is cancelled, and shows
// what passes to a hash and a meter.
type tap struct {
	ctx   context.Context
	r     io.Reader
	seen  io.Writer
	meter *meter
}

func (t *tap) Read(p []byte) (int, error) {
	if err := t.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := t.r.Read(p)
	_, _ = t.seen.Write(p[:n]) // a hash has no errors
	t.meter.add(int64(n))
	return n, err
}

// scan gives read the file's bytes, and hashes them all if it is asked to.
func (in *input) scan(ctx context.Context, meter *meter, hashed bool, read func(io.Reader) error) error {
	t := &tap{ctx, in.bytes(), io.Discard, meter}
	if !hashed {
		return read(t)
	}
	hash := sha256.New()
	t.seen = hash
	if err := read(t); err != nil {
		return err
	}
	_, err := bufio.NewReaderSize(t, 64<<10).WriteTo(struct{ io.Writer }{io.Discard}) // without its small buffer
	in.sha256 = hash.Sum(nil)
	return err
}

// hashJournal hashes the file that holds a database's latest rows, if there is one.
func (in *input) hashJournal(ctx context.Context) error {
	if in.format.Journal == "" {
		return nil
	}
	journal := &input{path: in.path + in.format.Journal, fsys: in.fsys, name: in.name + in.format.Journal}
	info, err := fs.Stat(in.fsys, journal.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return unreadable(journal.path, err)
	}
	if err := journal.open(); err != nil {
		return err
	}
	defer journal.close()
	journal.size, in.journal = info.Size(), journal
	return journal.scan(ctx, newMeter(nil, 0), true, func(io.Reader) error { return nil })
}
