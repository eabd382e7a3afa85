package traces

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// An input is a file that may hold traces, and what has been learnt of it.
type input struct {
	path     string // for people
	fsys     fs.FS
	name     string // in fsys
	size     int64
	modified time.Time
	realPath string // empty unless it is on a disk
	named    bool   // it was asked for, not found in a folder
	held     bool   // it is in the folder that is being imported into

	format      *record.Format
	compression *compression // nil if there is none
	refusal     error        // why it is no trace
	uncounted   string       // why it is not counted, if it was refused and looks like usage
	sum         []byte       // of its bytes: SHA-256 in a replay, whose report names it, and xxHash in an import
	journal     *input       // see record.Format.Journal; nil if there is none

	file    file // stays open for Parquet, so that an import may replace it meanwhile
	parquet *parquetfile.File
	seal    *seal // nil unless this package wrote it

	thread, parent string // of a Codex rollout

	opening   uint64       // a hash of its first line, by which it is known after it has moved or grown
	found     *record.File // nil until it is read
	taken     int64        // calls and parts
	columns   []string
	decisions []model.LoggedDecision
	damage    damage
	remarks   map[string]int // see record.File.Note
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
	if reason := record.WhyNotCounted(err); reason != "" && !in.named {
		in.uncounted = reason
		in.refusal = err
		return in.close()
	}
	if errors.Is(err, tables.ErrNoTrace) && !in.named {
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

// scan gives read the file's bytes, and then hashes any that it left. One of the two may be nil.
func (in *input) scan(ctx context.Context, meter *meter, hash hash.Hash, read func(io.Reader) error) error {
	t := &tap{ctx, in.bytes(), io.Discard, meter}
	if hash == nil {
		return read(t)
	}
	if t.seen = hash; read != nil {
		if err := read(t); err != nil {
			return err
		}
	}
	rest := readBuffers.Get().(*bufio.Reader)
	defer readBuffers.Put(rest)
	rest.Reset(t)
	_, err := rest.WriteTo(struct{ io.Writer }{io.Discard}) // without the small buffer of io.Discard
	in.sum = hash.Sum(nil)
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
	return journal.scan(ctx, &meter{}, sha256.New(), nil)
}

// formatOf gives the format of a file, or nil if it has none that is read.
func formatOf(head record.Head) *record.Format {
	for _, format := range importers {
		if format.Recognize(head) {
			return format
		}
	}
	return tableByName(head)
}

// survey recognises the file, and reads what must be known of all files before
// the rows of any: a Parquet file's footer, and a rollout's parent.
func (in *input) survey(ctx context.Context, head []byte) error {
	if err := errors.Join(ctx.Err(), in.open()); err != nil {
		return err
	}
	in.compression = compressionOf(in.file)
	recognised := false
	err := in.withText(in.bytes(), func(text io.Reader) error {
		n, err := io.ReadFull(text, head)
		recognised = true
		in.recognize(head[:n])
		if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF { // a wrapped one is damage
			return err
		}
		if in.format != nil && in.format.Lineage != nil {
			in.thread, in.parent = in.format.Lineage(in.path, io.MultiReader(bytes.NewReader(head[:n]), text))
		}
		return nil
	})
	if !recognised {
		in.recognize(nil)
	}
	switch {
	case in.format == nil:
		return in.fault(fmt.Errorf("%w or a log; name Parquet, Arrow, CSV, or JSON Lines with one object on each line",
			tables.ErrNoTrace))
	case err != nil:
		return in.fault(err)
	case (in.format == parquetTable || in.format == arrowTable) && in.compression != nil:
		return in.fault(errors.New("only text may be compressed as a whole; unzip it"))
	case in.format == parquetTable:
		if err = in.openParquet(); err == nil {
			return nil
		}
		export := formatOf(record.Head{Columns: parquetfile.ColumnNames(in.bytes())})
		if export == nil {
			return in.fault(err)
		}
		in.format, in.parquet = export, nil
	}
	return in.close()
}

func (in *input) recognize(head []byte) {
	in.opening = hashOpening(head)
	in.format = formatOf(record.Head{Text: head, Name: strings.ToLower(path.Base(in.name)), Extension: in.extension(),
		Named: in.named})
}

func (in *input) openParquet() (err error) {
	if in.parquet, err = parquetfile.Open(in.path, in.file, in.size); err != nil {
		return err
	}
	for _, g := range in.parquet.Groups {
		in.taken += g.Rows
	}
	in.seal, err = readSeal(in.parquet)
	return err
}

// hashOpening hashes the first lines of a text, as many as tell it from other files. It gives
// zero if even those are not whole yet.
func hashOpening(head []byte) uint64 {
	const shortest = 100
	skipped := min(shortest, len(head))
	switch end := bytes.IndexByte(head[skipped:], '\n'); {
	case end >= 0:
		return xxhash.Sum64(bytes.TrimSpace(head[:skipped+end]))
	case len(head) == record.HeadSize:
		return xxhash.Sum64(head)
	}
	return 0
}
