// Package usage reads the file in which the ucode router adds up a session's
// tokens for its savings estimate.
package usage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// These bounds keep any sum over a file within an int64.
const (
	maxBytes  = 16 << 20
	maxTokens = 1_000_000_000_000
)

// ErrNotUsage is the answer for a file of some other kind, which may be a trace.
var ErrNotUsage = errors.New("not a router's usage file")

type document struct {
	Version    jsontext.Value   `json:"version"`
	StartModel string           `json:"start_model"`
	Incomplete bool             `json:"incomplete_usage"`
	Entries    []jsontext.Value `json:"entries"`
}

// Read reads a usage file, which errors call name. A malformed entry is no error:
// it is the result's Flaw.
func Read(r io.Reader, name string) (*model.Usage, error) {
	var text bytes.Buffer
	input := io.LimitReader(table.Decode(r), maxBytes+1)
	if !opensAsUsage(io.TeeReader(input, &text)) {
		return nil, ErrNotUsage
	}
	if _, err := text.ReadFrom(input); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if text.Len() > maxBytes {
		return nil, fmt.Errorf("%s: a usage file may hold up to %d MiB; give the session's traces instead", name, maxBytes>>20)
	}
	var doc document
	if err := json.Unmarshal(text.Bytes(), &doc); err != nil {
		return nil, fmt.Errorf("%s: %s; give the usage file as the router wrote it", name, describe(err))
	}
	if version, _ := count(doc.Version); version != 1 {
		return nil, fmt.Errorf(`%s: a usage file needs "version": 1, the only version that is known`, name)
	}
	u := &model.Usage{File: name, StartModel: doc.StartModel}
	if doc.Incomplete {
		u.Flaw = "the router marked its usage as incomplete"
	}
	for i := 0; i < len(doc.Entries) && u.Flaw == ""; i++ {
		entry, err := readEntry(doc.Entries[i])
		if err != nil {
			u.Flaw = fmt.Sprintf("entry %d is malformed: %v", i+1, err)
		} else if entry.Tokens != (model.Tokens{}) {
			u.Entries = append(u.Entries, entry)
		}
	}
	return u, nil
}

// opensAsUsage reports whether the first JSON value is an object with a list of
// entries. It reads no further, so a long log costs one line.
func opensAsUsage(r io.Reader) bool {
	d := jsontext.NewDecoder(r)
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	for d.PeekKind() == '"' {
		name, err := d.ReadToken()
		if err == nil && name.String() == "entries" {
			return d.PeekKind() == '['
		}
		if err != nil || d.SkipValue() != nil {
			break
		}
	}
	return false
}

// describe words a decoding error without the names of Go's types.
func describe(err error) string {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if wrong.JSONPointer == "" {
			return "it is not an object"
		}
		return strconv.Quote(wrong.JSONPointer.LastToken()) + " holds the wrong kind of value"
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("not valid JSON at byte %d (%v)", syntax.ByteOffset, syntax.Err)
	}
	return err.Error()
}
