package traces

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/spill"
)

// heldParts keeps what importers hand to File.Hold until every file has been read,
// in bounded memory.
type heldParts struct {
	groups *spill.Spill

	mu    sync.Mutex
	files []heldFile
}

type heldFile struct {
	in   *input
	file *importer.File
}

func newHeldParts() *heldParts { return &heldParts{groups: spill.New(mergeBudget)} }

// holder gives the Hold of one file.
func (h *heldParts) holder(in *input, f *importer.File) func(string, *importer.Part) error {
	if in.format.Settle == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	index := uint32(len(h.files))
	h.files = append(h.files, heldFile{in, f})
	var record []byte
	return func(group string, p *importer.Part) error {
		record = binary.LittleEndian.AppendUint32(record[:0], index)
		record = merge.AppendRecord(record, p.Call, group, p.ID, p.Parent, p.Session, p.Role, p.Name)
		err := h.groups.Add(merge.Hash(group), record)
		if errors.Is(err, spill.ErrLargeGroup) {
			return fmt.Errorf("trace or session %.80q: %w; export it in smaller traces", group, err)
		}
		return err
	}
}

// settle has the formats turn their parts into calls. It works on one goroutine,
// since any group may add to any file.
func (h *heldParts) settle(ctx context.Context) error {
	var scanner spill.Scanner
	for bucket := range spill.Buckets {
		err := scanner.Scan(h.groups, bucket, func(_ uint64, records [][]byte) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return h.settleGroups(records)
		})
		if err != nil {
			return err
		}
	}
	for _, held := range h.files {
		if held.in.refusal == nil {
			held.in.remarks = held.file.Notes
		}
	}
	return nil
}

// settleGroups takes the records whose groups have the same hash.
func (h *heldParts) settleGroups(records [][]byte) error {
	type key struct {
		format *importer.Format
		group  string
	}
	groups := map[key][]importer.Part{}
	for _, record := range records {
		held := h.files[binary.LittleEndian.Uint32(record)]
		k, p := key{format: held.in.format}, importer.Part{File: held.file}
		p.Call = merge.ReadRecord(record[4:], &k.group, &p.ID, &p.Parent, &p.Session, &p.Role, &p.Name)
		groups[k] = append(groups[k], p)
	}
	for k, parts := range groups {
		if err := k.format.Settle(k.group, parts); err != nil {
			return err
		}
	}
	return nil
}
