package traces

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/record"
)

// Compressed text may grow to this size, or by this factor if that is more.
const maxUnzipped, maxExpansion = 256 << 20, 200

// maxWindow is the most that a zstd stream may ask to be held in memory, which is
// also the default of the zstd program.
const maxWindow = 128 << 20

// A compression is one way in which text may be compressed.
type compression struct {
	name string
	open func(io.Reader) (io.Reader, error)
}

var (
	gzipped = &compression{"gzip", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }}
	// With a concurrency of 1 the decoder starts no goroutine, so it needs no closing.
	zstandard = &compression{"zstd", func(r io.Reader) (io.Reader, error) {
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}}
)

// compressionOf goes by a file's first bytes, and gives nil if it is not compressed.
func compressionOf(file io.ReaderAt) *compression {
	var start [4]byte
	n, _ := file.ReadAt(start[:], 0) // a fault shows when the file is read
	switch magic := string(start[:n]); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		return gzipped
	case magic == "\x28\xb5\x2f\xfd", magic == "\x50\x2a\x4d\x18": // pzstd begins with a frame to skip
		return zstandard
	}
	return nil
}

// The decoder of text asks for a few kilobytes at a time, which would be a system call each.
var readBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, record.HeadSize) }}

// withText gives read the text of a file, whose bytes r reads from their start. This is where bytes become text.
func (in *input) withText(r io.Reader, read func(text io.Reader) error) error {
	if c := in.compression; c != nil {
		expanded, err := c.open(r)
		if err != nil {
			return c.damaged(err)
		}
		r = &expander{c, expanded, max(maxUnzipped, maxExpansion*in.size)}
	}
	buffered := readBuffers.Get().(*bufio.Reader)
	defer readBuffers.Put(buffered)
	buffered.Reset(r)
	return read(table.Decode(buffered))
}

// An expander holds decompressed text to its limit.
type expander struct {
	*compression
	r    io.Reader
	left int64
}

func (e *expander) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	if e.left -= int64(n); e.left < 0 {
		return 0, fmt.Errorf("it unzips to more than the limit of %d MiB and %d times its size; unzip it first",
			maxUnzipped>>20, maxExpansion)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = e.damaged(err)
	}
	return n, err
}

func (c *compression) damaged(err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return fmt.Errorf("its zstd window is larger than the limit of %d MiB; unzip it first", maxWindow>>20)
	}
	return fmt.Errorf("the %s data is damaged or cut short (%w); copy or write the file again", c.name, err)
}

// extension gives that of the file's name, in lower case and before that of a compression.
func (in *input) extension() string { return path.Ext(withoutCompression(strings.ToLower(in.name))) }

func withoutCompression(name string) string {
	switch extension := path.Ext(name); extension {
	case ".gz", ".zst", ".zstd":
		return strings.TrimSuffix(name, extension)
	}
	return name
}
