package otel

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/replay/replay/traces/internal/record"
)

// Binary is what the collector's file exporter writes unless it is plain JSON: each
// batch after its length in four bytes, as protobuf or JSON, perhaps compressed with
// zstd. A single batch of protobuf with no length is read too.
var Binary = &record.Format{
	Name: "otel", Standing: record.Tracer,
	Recognize: func(head record.Head) bool { return isFramed(head.Text) || isBare(head.Text) },
	Read:      record.Read(readBinary),
	Settle:    settle,
}

const (
	lengthSize  = 4
	zstdMagic   = "\x28\xb5\x2f\xfd"
	resourceTag = 1<<3 | byte(protowire.BytesType) // begins every batch, and the resource in it
)

func isFramed(head []byte) bool {
	if len(head) < lengthSize || binary.BigEndian.Uint32(head) > 2*record.MaxRecord { // so no text is taken for a length
		return false
	}
	batch := head[lengthSize:]
	size, ok := firstResource(batch)
	return bytes.HasPrefix(batch, []byte(zstdMagic)) || ok && size < uint64(binary.BigEndian.Uint32(head))
}

// isBare goes by the attribute that every SDK gives its resource.
func isBare(head []byte) bool {
	_, ok := firstResource(head)
	return ok && bytes.Contains(head, []byte("\x0a\x0cservice.name\x12"))
}

// firstResource gives the size of the first resource of a batch, with its records.
func firstResource(batch []byte) (size uint64, ok bool) {
	if len(batch) == 0 || batch[0] != resourceTag {
		return 0, false
	}
	size, n := protowire.ConsumeVarint(batch[1:])
	return size, n > 0 && len(batch) > 1+n && batch[1+n] == resourceTag
}

// frames reads the batches of a file. Its Read gives them as lines of JSON.
type frames struct {
	file   *bufio.Reader
	bare   bool
	stored bytes.Buffer
	zstd   *zstd.Decoder
	plain  []byte
	unread []byte
}

var errCutShort = errors.New("the batch is cut short")

// next gives the next batch, which is valid until the one after, or io.EOF.
func (f *frames) next() ([]byte, error) {
	if _, err := f.file.Peek(1); err != nil {
		return nil, err
	}
	size, err := f.size()
	if err != nil {
		return nil, err
	}
	if size > record.MaxRecord {
		return nil, record.ErrTooLarge
	}
	f.stored.Reset()
	if _, err := io.CopyN(&f.stored, f.file, int64(size)); errors.Is(err, io.EOF) {
		return nil, errCutShort
	} else if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(f.stored.Bytes(), []byte(zstdMagic)) {
		return f.stored.Bytes(), nil
	}
	if f.plain, err = f.zstd.DecodeAll(f.stored.Bytes(), f.plain[:0]); errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, record.ErrTooLarge
	} else if err != nil {
		return nil, errors.New("the zstd data of a batch is damaged")
	}
	return f.plain, nil
}

// size gives the number of bytes that the next batch takes. In a bare file each
// resource is taken as a batch, so that the file need not fit in memory.
func (f *frames) size() (uint64, error) {
	start, _ := f.file.Peek(1 + binary.MaxVarintLen64)
	if f.bare {
		size, n := protowire.ConsumeVarint(start[1:])
		if n < 0 {
			return 0, errCutShort
		}
		return min(size, record.MaxRecord) + uint64(1+n), nil
	}
	if len(start) < lengthSize {
		return 0, errCutShort
	}
	size := binary.BigEndian.Uint32(start)
	_, err := f.file.Discard(lengthSize)
	return uint64(size), err
}

func (f *frames) Read(p []byte) (n int, err error) {
	if len(f.unread) == 0 {
		if f.unread, err = f.next(); errors.Is(err, errCutShort) {
			f.unread = []byte("{") // a line that is cut short, as this batch is
		} else if err != nil {
			return 0, err
		}
		f.unread = append(f.unread, '\n')
	}
	n = copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

func readBinary(r *record.Reader) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(record.MaxRecord))
	if r.Fail(err); err != nil {
		return
	}
	defer decoder.Close()
	f := &frames{file: bufio.NewReader(r.File.Text), zstd: decoder}
	first, _ := f.file.Peek(1)
	f.bare = bytes.Equal(first, []byte{resourceTag})
	batches := protoFile{file: file{Reader: r}}
	for number := 1; !r.Failed(); number++ {
		r.At(number)
		batch, err := f.next()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped one is damage
			batches.finish()
			return
		case errors.Is(err, errCutShort) && number > 1: // the collector is still writing it
			r.Skip(err)
			return
		case err != nil:
			r.FailAt(err)
		case number == 1 && bytes.HasPrefix(batch, []byte("{")):
			f.unread, r.File.Text = slices.Concat(batch, []byte("\n")), f
			readJSON(r)
			return
		default:
			batches.batch(batch)
		}
	}
}
