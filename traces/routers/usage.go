package routers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// These bounds keep any sum over a file within an int64.
const (
	maxUsageBytes = 16 << 20
	maxTokens     = 1_000_000_000_000
)

// ErrNotUsage is the answer for a file of some other kind, which may be a trace.
var ErrNotUsage = errors.New("not a router's usage file")

type usageFile struct {
	Version    jsontext.Value   `json:"version"`
	StartModel string           `json:"start_model"`
	Incomplete bool             `json:"incomplete_usage"`
	Entries    []jsontext.Value `json:"entries"`
}

// ReadUsage reads the file in which the ucode router adds up a session's tokens.
// Errors call the file name. A malformed entry is no error: it is the result's Flaw.
func ReadUsage(r io.Reader, name string) (*model.Usage, error) {
	var text bytes.Buffer
	input := io.LimitReader(table.Decode(r), maxUsageBytes+1)
	if !opensAsUsage(io.TeeReader(input, &text)) {
		return nil, ErrNotUsage
	}
	if _, err := text.ReadFrom(input); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if text.Len() > maxUsageBytes {
		return nil, fmt.Errorf("%s: a usage file may hold up to %d MiB; give the session's traces instead", name,
			maxUsageBytes>>20)
	}
	var doc usageFile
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

type entry struct {
	Served           string  `json:"served"`
	Baseline         string  `json:"baseline"`
	BeforeUserSwitch bool    `json:"before_user_switch"`
	Routed           *bool   `json:"routed"`
	Usage            *counts `json:"usage"`
}

type counts struct {
	Input   jsontext.Value `json:"input_tokens"`
	Output  jsontext.Value `json:"output_tokens"`
	Read    jsontext.Value `json:"cache_read_input_tokens"`
	Written jsontext.Value `json:"cache_creation_input_tokens"`
	Split   struct {
		Short jsontext.Value `json:"ephemeral_5m_input_tokens"`
		Long  jsontext.Value `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Others map[string]jsontext.Value `json:",embed"`
}

func readEntry(text jsontext.Value) (model.UsageEntry, error) {
	var e entry
	if err := json.Unmarshal(text, &e); err != nil {
		return model.UsageEntry{}, errors.New(describe(err))
	}
	if e.Usage == nil {
		return model.UsageEntry{}, errors.New(`it has no "usage"`)
	}
	tokens, err := e.Usage.tokens()
	if err == nil && e.Served == "" && tokens != (model.Tokens{}) {
		err = errors.New(`it does not say which model "served" it`)
	}
	if e.Routed != nil && !*e.Routed {
		e.Baseline, e.BeforeUserSwitch = e.Served, false
	}
	return model.UsageEntry{Served: e.Served, Baseline: e.Baseline, FollowsStart: e.BeforeUserSwitch, Tokens: tokens}, err
}

// tokens takes a write that the split leaves out as long, since the router
// launches its agent with one-hour caching.
func (c *counts) tokens() (tokens model.Tokens, err error) {
	if len(c.Others) > 0 && c.Input == nil && c.Output == nil {
		return tokens, errors.New(`its "usage" has neither "input_tokens" nor "output_tokens"`)
	}
	for class, value := range [model.Classes]jsontext.Value{
		model.Uncached: c.Input, model.CacheRead: c.Read, model.Output: c.Output,
		model.CacheWrite: c.Split.Short, model.CacheWriteLong: c.Split.Long,
	} {
		if tokens[class], err = count(value); err != nil {
			return tokens, err
		}
	}
	if c.Written == nil {
		return tokens, nil
	}
	written, err := count(c.Written)
	if err == nil && written < tokens.Written() {
		err = fmt.Errorf("the split of its cache writes adds up to %d, but their total is %d", tokens.Written(), written)
	}
	tokens[model.CacheWriteLong] = written - tokens[model.CacheWrite]
	return tokens, err
}

// count reads a sum. One that is absent has had nothing added to it, but one that
// is null is unknown.
func count(value jsontext.Value) (int64, error) {
	if value == nil {
		return 0, nil
	}
	n, err := model.ParseDecimal(strings.Trim(string(value), `"`))
	if err != nil || !n.IsInteger() || n.IsNegative() || n.IntPart() > maxTokens {
		return 0, fmt.Errorf("%.40q is not a count of tokens from 0 to 10^12", value)
	}
	return n.IntPart(), nil
}
