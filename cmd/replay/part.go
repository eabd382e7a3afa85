package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/replay/replay/traces"
)

// A part is one shard's results, with all that they were made from. Its file is gzipped
// JSON, whose checksum catches damage. It is no stored format: only the version of the
// program that wrote it reads it.
type part struct {
	Version string
	Number  int // from 1
	Of      int
	Recipe  *recipe
	Traces  traces.Info
	Results json.RawMessage

	file string
}

// maxPart bounds a part once it is unpacked. The largest sweep writes a tenth.
const maxPart = 1 << 30

func (p *part) write(w io.Writer) error {
	z := gzip.NewWriter(w)
	return errors.Join(json.NewEncoder(z).Encode(p), z.Close())
}

func readPart(r io.Reader, name string) (*part, error) {
	p := &part{file: name}
	z, err := gzip.NewReader(r)
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(z, maxPart))
	}
	if err == nil {
		err = json.Unmarshal(data, p)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged, or is no part (%w); make it again with \"replay shard\"", name, cause(err))
	case p.Recipe == nil || p.Number < 1 || p.Number > p.Of:
		return nil, fmt.Errorf("%s is no part; make it with \"replay shard\"", name)
	case p.Version != version:
		return nil, fmt.Errorf("%s was made by replay %s, and this is %s; use one version for all shards and the merge", name,
			p.Version, version)
	}
	return p, nil
}

// checkWhole puts parts in order, and refuses them unless they are one run, each share once.
func checkWhole(parts []*part) error {
	first := parts[0]
	for _, p := range parts[1:] {
		if what := p.differsFrom(first); what != "" {
			return fmt.Errorf("%s and %s were made with different %s; run every shard with the same flags and paths",
				first.file, p.file, what)
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int { return a.Number - b.Number })
	for i, p := range parts[1:] {
		if p.Number == parts[i].Number {
			return fmt.Errorf("part %d/%d is repeated, in %s and %s; give each once", p.Number, p.Of, parts[i].file, p.file)
		}
	}
	if len(parts) == first.Of {
		return nil
	}
	missing := 1
	for missing <= len(parts) && parts[missing-1].Number == missing {
		missing++
	}
	return fmt.Errorf("part %d/%d is missing (%d of %d were given); make it with \"replay shard --part %[1]d/%[2]d\"",
		missing, first.Of, len(parts), first.Of)
}

// differsFrom names what two parts disagree on, if anything.
func (p *part) differsFrom(q *part) string {
	switch {
	case p.Of != q.Of:
		return "numbers of parts"
	case p.Traces.Fingerprint != q.Traces.Fingerprint:
		return "traces"
	}
	return p.Recipe.differsFrom(q.Recipe)
}

// wholeInfo gives what one run would have found in the traces.
func wholeInfo(parts []*part) traces.Info {
	whole := parts[0].Traces
	for _, p := range parts[1:] {
		whole.Files = append(whole.Files, p.Traces.Files...)
		whole.Labels = append(whole.Labels, p.Traces.Labels...)
	}
	slices.SortFunc(whole.Files, func(a, b traces.File) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(whole.Labels)
	whole.Files, whole.Labels = slices.Compact(whole.Files), slices.Compact(whole.Labels)
	return whole
}
