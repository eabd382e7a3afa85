package main

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/replay/replay/model/report"
)

// A draft is a file that takes its name only once it is whole, so that a failure or an
// interrupt leaves whatever had that name as it was.
type draft struct {
	*bufio.Writer
	file *os.File
	name string // as the user gave it
	path string // with links followed
}

// drafts holds those that are not yet discarded, by the file that each will become.
var drafts sync.Map

func discardDrafts() {
	for _, d := range drafts.Range {
		d.(*draft).discard()
	}
}

func newDraft(name string) (*draft, error) {
	d := &draft{name: name, path: name}
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(name); err == nil {
		if !info.Mode().IsRegular() {
			return nil, d.failed(errors.New("it is not a regular file"))
		}
		if d.path, err = filepath.EvalSymlinks(name); err != nil {
			return nil, d.failed(err)
		}
		mode = info.Mode().Perm()
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(d.path)); err == nil {
		d.path, _ = filepath.Abs(filepath.Join(dir, filepath.Base(d.path)))
	}
	if other, taken := drafts.Load(d.path); taken {
		return nil, fmt.Errorf("%s and %s are one file, so one output would replace the other; give each a file of its own",
			other.(*draft).name, name)
	}
	temp := filepath.Join(filepath.Dir(d.path), ".replay-"+rand.Text())
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, d.failed(err)
	}
	d.file, d.Writer = file, bufio.NewWriter(file)
	drafts.Store(d.path, d)
	return d, nil
}

// finish puts all of the draft on the disk.
func (d *draft) finish() error {
	if err := errors.Join(d.Flush(), d.file.Sync(), d.file.Close()); err != nil {
		return d.failed(err)
	}
	return nil
}

// publish gives a finished draft its name.
func (d *draft) publish() error {
	if err := os.Rename(d.file.Name(), d.path); err != nil {
		return d.failed(err)
	}
	return nil
}

// discard removes a draft, unless it was published.
func (d *draft) discard() {
	d.file.Close()
	os.Remove(d.file.Name())
	drafts.CompareAndDelete(d.path, d)
}

func (d *draft) failed(err error) error {
	return fmt.Errorf("cannot write %s: %w; check that its folder exists, is writable and has room", d.name, cause(err))
}

// cause drops the operation and the path from an error of the file system, for a message
// that names the file itself.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// writeFile writes one file, whole or not at all.
func writeFile(name string, write func(io.Writer) error) error {
	d, err := newDraft(name)
	if err != nil {
		return err
	}
	defer d.discard()
	if err := write(d); err != nil {
		return err
	}
	if err := d.finish(); err != nil {
		return err
	}
	return d.publish()
}

// readFile opens a file for read, and closes it.
func readFile[T any](name string, read func(r io.Reader, name string) (T, error)) (T, error) {
	f, err := os.Open(name)
	if err != nil {
		return *new(T), fmt.Errorf("cannot read %s: %w; check the path", name, cause(err))
	}
	defer f.Close()
	return read(f, name)
}

// maxWholeFile bounds a file that is held in memory: a policy, a price table or a script.
const maxWholeFile = 64 << 20

func readAll(r io.Reader, name string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxWholeFile+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w; check the path", name, cause(err))
	case len(data) > maxWholeFile:
		return nil, fmt.Errorf("%s is larger than the limit of %d MB; is it the right file?", name, maxWholeFile>>20)
	}
	return data, nil
}

// describeFile gives what a report records of an input that was read whole.
func describeFile(name string, data []byte) report.File {
	return report.File{Path: name, Size: int64(len(data)), SHA256: fmt.Sprintf("%x", sha256.Sum256(data))}
}
