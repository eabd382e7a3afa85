package merge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Parts wait in a spill until every file has been read. Each stands there as the index of its
// holder, and then the bytes of encoder.part, which an import also keeps in its memo.
const holderSize = 4

// A holder is a file that holds parts.
type holder struct {
	format *record.Format
	file   *record.File
}

// newHolder gives the bytes with which the parts of a file begin.
func (s *Sink) newHolder(format *record.Format, f *record.File) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders = append(s.holders, holder{format, f})
	return binary.LittleEndian.AppendUint32(nil, uint32(len(s.holders)-1))
}

func (s *Sink) holderOf(data []byte) *holder { return &s.holders[binary.LittleEndian.Uint32(data)] }

// hold gives the Hold of one file.
func (s *Sink) hold(format *record.Format, f *record.File) func(string, *record.Part) error {
	e := encoder(s.newHolder(format, f))
	var cleaner Cleaner
	var lastGroup, parent, session, writer lastValue
	return func(group string, p *record.Part) error {
		f.Taken++
		if p.Call != nil {
			cleaner.cleanCall(p.Call)
		}
		p.ID, p.Name = CleanName(p.ID), CleanName(p.Name)
		lastGroup.cleanWith(groupName, &group)
		parent.cleanWith(CleanName, &p.Parent)
		session.cleanWith(CleanName, &p.Session)
		writer.cleanWith(CleanName, &p.Writer)
		e = e[:holderSize]
		e.part(group, p)
		return s.addPart(group, p, e)
	}
}

// groupName cleans a name that may be a word and then an id, which is masked as it is elsewhere.
func groupName(group string) string {
	kind, id, _ := strings.Cut(group, " ")
	return strings.TrimSuffix(CleanName(kind)+" "+CleanName(id), " ")
}

func (s *Sink) addPart(group string, p *record.Part, data []byte) error {
	if p.CacheApart {
		s.mu.Lock()
		s.cacheApart[p.Writer] = true
		s.mu.Unlock()
	}
	err := s.parts.Add(Hash(group), data)
	if errors.Is(err, errLargeGroup) {
		return fmt.Errorf("trace or session %.80q: %w; export it in smaller traces", group, err)
	}
	return err
}

var errDamagedPart = errors.New("a span in it is damaged")

// Recall gives a function that takes back the parts of a format which Settle once gave to be kept.
// They are held as if by a file of the given number, whose path sorts after all others.
func (s *Sink) Recall(format *record.Format, file int) func(part []byte) error {
	f := &record.File{Path: "\xff"}
	s.Connect(f, format, Origin{File: file, Recalled: true}, false)
	data := s.newHolder(format, f)
	return func(part []byte) (err error) {
		defer func() {
			if recover() != nil { // the decoder trusts its bytes, and these have been on a disk
				err = errDamagedPart
			}
		}()
		var p record.Part
		var call model.Call
		d := decoder(part)
		group := d.part(&p, &call)
		if call.Effort > model.Max || call.Override > model.Long || call.Kind > model.Side || call.Status > model.Cut {
			return errDamagedPart
		}
		data = append(data[:holderSize], part...)
		return s.addPart(group, &p, data)
	}
}

// Settle has the formats turn their parts into calls. It works on one goroutine, since any group
// may add to any file. Keep is given each part once, in an order that depends only on the parts.
func (s *Sink) Settle(ctx context.Context, keep func(format *record.Format, part []byte)) error {
	var parts []record.Part
	var calls []model.Call
	return scan(ctx, s.parts, 1, func(_ int, records [][]byte) error {
		records = s.distinctParts(records)
		parts, calls = slices.Grow(parts[:0], len(records)), slices.Grow(calls[:0], len(records))[:len(records)]
		for len(records) > 0 { // more than once only if the names of groups share a hash
			var group string
			format, others := s.holderOf(records[0]).format, records[:0]
			for i, data := range records {
				h, d := s.holderOf(data), decoder(data[holderSize:])
				p := record.Part{File: h.file}
				if name := d.part(&p, &calls[i]); i == 0 {
					group, parts = name, parts[:0]
				} else if name != group || h.format.Name != format.Name {
					others = append(others, data)
					continue
				}
				if c := p.Call; c != nil && !p.CacheApart && p.Writer != "" && s.cacheApart[p.Writer] {
					c.Uncached = model.CountOf(min(c.Prompt(), model.MaxCount))
				}
				keep(format, data[holderSize:])
				parts = append(parts, p)
			}
			if err := format.Settle(group, parts); err != nil {
				return err
			}
			records = others
		}
		return nil
	})
}

// distinctParts sorts parts by what they hold. One that stands in several files comes once, from
// the file with the least path.
func (s *Sink) distinctParts(records [][]byte) [][]byte {
	byContent := func(a, b []byte) int {
		return cmp.Or(strings.Compare(s.holderOf(a).format.Name, s.holderOf(b).format.Name),
			bytes.Compare(a[holderSize:], b[holderSize:]))
	}
	slices.SortFunc(records, func(a, b []byte) int {
		if order := byContent(a, b); order != 0 {
			return order
		}
		return strings.Compare(s.holderOf(a).file.Path, s.holderOf(b).file.Path)
	})
	return slices.CompactFunc(records, func(a, b []byte) bool { return byContent(a, b) == 0 })
}
