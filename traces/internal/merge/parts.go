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

// holder gives the Hold of one file. Parts wait in bounded memory until every file has been read.
func (s *Sink) holder(format *record.Format, f *record.File) func(string, *record.Part) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := uint32(len(s.holders))
	s.holders = append(s.holders, holder{format, f})
	var data []byte
	var cleaner Cleaner
	return func(group string, p *record.Part) error {
		f.Given++
		if p.Call != nil {
			cleaner.cleanCall(p.Call)
		}
		apart := byte(0)
		if p.CacheApart {
			s.mu.Lock()
			s.cacheApart[CleanName(p.Writer)], apart = true, 1
			s.mu.Unlock()
		}
		// A group's name may be a word and then an id, which is masked as it is elsewhere.
		kind, id, _ := strings.Cut(group, " ")
		group = strings.TrimSuffix(CleanName(kind)+" "+CleanName(id), " ")
		data = append(binary.LittleEndian.AppendUint32(data[:0], index), apart)
		data = appendPart(data, p.Call, group, CleanName(p.ID), CleanName(p.Parent), CleanName(p.Session), p.Role, CleanName(p.Name), CleanName(p.Writer))
		err := s.parts.Add(Hash(group), data)
		if errors.Is(err, errLargeGroup) {
			return fmt.Errorf("trace or session %.80q: %w; export it in smaller traces", group, err)
		}
		return err
	}
}

const fileIndexSize = 4

// A Group is the parts that the files of one format hold under one name.
type Group struct {
	Format *record.Format
	Name   string
	Parts  []record.Part
}

// EachGroup visits the groups in an order that depends only on what they hold. A part that
// stands in several files comes once, from the file with the least path.
func (s *Sink) EachGroup(ctx context.Context, visit func(*Group) error) error {
	holderOf := func(data []byte) holder { return s.holders[binary.LittleEndian.Uint32(data)] }
	byContent := func(a, b []byte) int {
		return cmp.Or(strings.Compare(holderOf(a).format.Name, holderOf(b).format.Name), bytes.Compare(a[fileIndexSize:], b[fileIndexSize:]))
	}
	var scanner spillScanner
	for bucket := range buckets {
		err := scanner.Scan(s.parts, bucket, func(_ uint64, records [][]byte) error {
			slices.SortFunc(records, func(a, b []byte) int {
				return cmp.Or(byContent(a, b), strings.Compare(holderOf(a).file.Path, holderOf(b).file.Path))
			})
			var groups []*Group // there are several if names share a hash
			for _, data := range slices.CompactFunc(records, func(a, b []byte) bool { return byContent(a, b) == 0 }) {
				h, name := holderOf(data), ""
				p := record.Part{File: h.file, CacheApart: data[fileIndexSize] != 0}
				p.Call = readPart(data[fileIndexSize+1:], &name, &p.ID, &p.Parent, &p.Session, &p.Role, &p.Name, &p.Writer)
				i := slices.IndexFunc(groups, func(g *Group) bool { return g.Name == name && g.Format.Name == h.format.Name })
				if i < 0 {
					i, groups = len(groups), append(groups, &Group{Format: h.format, Name: name})
				}
				groups[i].Parts = append(groups[i].Parts, p)
			}
			for _, g := range groups {
				if err := cmp.Or(ctx.Err(), visit(g)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Settle has the formats turn their parts into calls. It works on one goroutine,
// since any group may add to any file.
func (s *Sink) Settle(ctx context.Context) error {
	return s.EachGroup(ctx, func(g *Group) error {
		for _, p := range g.Parts {
			if c := p.Call; s.cacheApart[p.Writer] && p.Writer != "" && !p.CacheApart && c != nil {
				c.Uncached = model.CountOf(min(c.Prompt(), model.MaxCount))
			}
		}
		return g.Format.Settle(g.Name, g.Parts)
	})
}
