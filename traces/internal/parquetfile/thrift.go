package parquetfile

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// unmarshal decodes the structure at the start of data, and gives its length.
func unmarshal(data []byte, v any) (n int, err error) {
	defer recoverAs(&err)
	r := &rationed{plainReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), items: len(data) / 2}
	err = thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

// recoverAs turns a panic into an error. The library's decoders trust their input.
func recoverAs(err *error) {
	if fault := recover(); fault != nil {
		*err = damaged(fmt.Sprint(fault))
	}
}

// A rationed reader refuses lists and nesting that its data could not hold,
// before memory is set aside for them.
type rationed struct {
	plainReader
	items   int // that lists may yet have
	pending int // structures that are announced and not yet ended
}

// plainReader lets the interface be embedded, though it has a method named Reader.
type plainReader = thrift.Reader

const maxPending = 100_000

var errStructure = errors.New("not a structure of Parquet")

func (r *rationed) ReadField() (thrift.Field, error) {
	field, err := r.plainReader.ReadField()
	switch field.Type {
	case thrift.STOP:
		r.pending--
	case thrift.STRUCT:
		r.pending++
	}
	if r.pending > maxPending || field.Type == thrift.MAP || field.Type == thrift.SET {
		return field, errStructure
	}
	return field, err
}

func (r *rationed) ReadList() (thrift.List, error) {
	list, err := r.plainReader.ReadList()
	if r.items -= int(list.Size); list.Type == thrift.STRUCT {
		r.pending += int(list.Size)
	}
	if r.items < 0 || r.pending > maxPending || list.Type == thrift.LIST || list.Type == thrift.MAP || list.Type == thrift.SET {
		return list, errStructure
	}
	return list, err
}
