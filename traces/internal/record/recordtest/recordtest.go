// Package recordtest runs an importer on small files, through the merger, for its tests.
package recordtest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/record"
)

// Secret stands in tests wherever a file holds what must not be kept.
const Secret = "SECRET"

// A Case is some files of one format, and what they hold.
type Case struct {
	Name  string
	Files []string
	// Path names the files, and gives their extension. It is "log.json" if empty.
	Path string
	// Binary is set if the files are not text that an editor could save.
	Binary bool
	// Want has a line for each call, made of the words of Describe that the case is
	// about, then one for each damaged record, then one for each warning, and last the error.
	Want []string
}

// Lines joins the lines of a file.
func Lines(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

// Run checks each case as it stands, with its files in the other order, and as
// Windows programs save text. A file given twice must add no call.
func Run(t *testing.T, format *record.Format, cases []Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			path := cmp.Or(c.Path, "log.json")
			for _, text := range c.Files {
				if !format.Recognize(Head(path, text)) {
					t.Errorf("a file is not recognised:\n%.300s", text)
				}
			}
			calls, rest := Load(t, format, path, c.Files...)
			Match(t, slices.Concat(calls, rest), c.Want)
			if all := fmt.Sprint(calls, rest); strings.Contains(all, Secret) {
				t.Errorf("what must not be kept is in %s", all)
			}
			backward := slices.Clone(c.Files)
			slices.Reverse(backward)
			variants := map[string][]string{"backward": backward, "twice": slices.Concat(c.Files, c.Files)}
			for _, text := range c.Files {
				if crlf := strings.ReplaceAll(text, "\n", "\r\n"); !c.Binary {
					variants["CRLF"] = append(variants["CRLF"], "\uFEFF"+crlf)
				}
			}
			for name, files := range variants {
				if got, _ := Load(t, format, path, files...); !slices.Equal(got, calls) ||
					!format.Recognize(Head(path, files[0])) {
					t.Errorf("%s: the files are not recognised, or give\n\t%s", name, strings.Join(got, "\n\t"))
				}
			}
		})
	}
}

// Fuzz checks that no text makes the format panic or give an unsound call.
func Fuzz(f *testing.F, format *record.Format, cases []Case) {
	for _, c := range cases {
		for _, text := range c.Files {
			f.Add(cmp.Or(c.Path, "log.json"), text)
		}
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		format.Recognize(Head(path, text))
		Load(t, format, path, text)
	})
}

// Head gives the head of a file.
func Head(path, text string) record.Head {
	head, _ := io.ReadAll(io.LimitReader(table.Decode(strings.NewReader(text)), record.HeadSize))
	return record.Head{Text: head, Extension: path[max(0, strings.LastIndexByte(path, '.')):]}
}

// Load reads files as package traces does, and describes their calls and all else that it learns.
func Load(t *testing.T, format *record.Format, path string, texts ...string) (calls, rest []string) {
	t.Helper()
	files := make([]*record.File, len(texts))
	for i, text := range texts {
		files[i] = &record.File{Path: path, Text: table.Decode(strings.NewReader(text))}
	}
	return LoadFiles(t, format, files...)
}

// LoadFiles is Load for files whose way in is already set.
func LoadFiles(t *testing.T, format *record.Format, files ...*record.File) (calls, rest []string) {
	t.Helper()
	to := merge.NewSink([]*record.Format{format}, nil)
	defer to.Close()
	for i, f := range files {
		to.Connect(f, format, merge.Origin{File: i}, false)
		if err := format.Read(t.Context(), f); err != nil {
			return nil, []string{"error: " + err.Error()}
		}
	}
	if err := to.Settle(t.Context(), func(*record.Format, []byte) {}); err != nil {
		return nil, []string{"error: " + err.Error()}
	}
	notes := map[string]int{}
	for _, f := range files {
		for _, skip := range f.Skipped {
			rest = append(rest, fmt.Sprintf("line %d: %s", skip.Line, skip.Reason))
		}
		for text, n := range f.Notes {
			notes[text] += n
		}
	}
	for _, text := range slices.Sorted(maps.Keys(notes)) {
		rest = append(rest, fmt.Sprintf("note x%d: %s", notes[text], text))
	}
	return describe(t, to.Merger), rest
}

func describe(t *testing.T, merger *merge.Merger) (calls []string) {
	t.Helper()
	sessions := map[string][]string{}
	if err := merger.Resolve(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	err := merger.Each(t.Context(), 1, func(_ int, s *merge.Session) error {
		lines := Describe(s.Session)
		for i, c := range s.Calls {
			if s.ID == "" || !utf8.ValidString(lines[i]) || !sound(&c) {
				return fmt.Errorf("a call could not be stored: %s", lines[i])
			}
			for _, l := range c.Labels {
				lines[i] += fmt.Sprintf(" %s=%s", l.Name, l.Value)
			}
		}
		sessions[s.ID] = lines
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range slices.Sorted(maps.Keys(sessions)) {
		calls = append(calls, sessions[id]...)
	}
	return calls
}

func sound(c *model.Call) bool {
	return c.ID != "" && c.Thread != "" && c.Time > 0 && c.Time < model.MaxTime &&
		c.CacheWriteLong.Or(0) <= c.CacheWrite.Or(0) && c.Reasoning.Or(0) <= c.Output.Or(0) &&
		max(c.Uncached.Or(0), c.CacheRead.Or(0), c.CacheWrite.Or(0), c.Output.Or(0), c.LatencyMS.Or(0),
			c.FirstOutputMS.Or(0)) <= model.MaxCount
}
