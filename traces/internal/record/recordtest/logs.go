package recordtest

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/record"
)

// A Log is what a format made of one file.
type Log struct {
	record.File
	Sessions []model.Session
}

// Start is the time from which the logs of tests count seconds.
var Start = model.TimeOf(time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC))

// At gives the time so many seconds after Start.
func At(seconds int) model.Time { return Start.Add(time.Duration(seconds) * time.Second) }

// A LogCase is a log and what it holds.
type LogCase struct {
	Name string
	Path string
	Rows []string
	// Want has a line for each call, made of the words of Describe that the case
	// is about, and then one for each damaged line and for each note.
	Want []string
}

// RunLogs checks each case, as it stands and as a Windows editor saves it.
func RunLogs(t *testing.T, format *record.Format, cases []LogCase) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			for _, text := range []string{strings.Join(c.Rows, "\n"), "\uFEFF" + strings.Join(c.Rows, "\r\n") + "\r\n"} {
				file := ReadLog(t, format, c.Path, []byte(text))
				var got []string
				for _, s := range file.Sessions {
					got = append(got, Describe(s)...)
				}
				for _, skip := range file.Skipped {
					got = append(got, fmt.Sprintf("line %d: %s", skip.Line, skip.Reason))
				}
				for _, text := range slices.Sorted(maps.Keys(file.Notes)) {
					if n := file.Notes[text]; n > 0 {
						got = append(got, fmt.Sprintf("note %d: %s", n, text))
					}
				}
				Match(t, got, c.Want)
			}
		})
	}
}

// Match checks that each line of got has all the words of its line of want.
func Match(t *testing.T, got, want []string) {
	t.Helper()
	hasWords := func(got, want string) bool {
		return !slices.ContainsFunc(strings.Fields(want),
			func(word string) bool { return !slices.Contains(strings.Fields(got), word) })
	}
	if !slices.EqualFunc(got, want, hasWords) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// Describe writes each call as words. The tokens are uncached/read/write/output.
func Describe(s model.Session) (lines []string) {
	for _, c := range s.Calls {
		lines = append(lines, fmt.Sprintf("session=%s thread=%s id=%s at=%g ms=%s turn=%s %s %s model=%s effort=%s service=%s "+
			"%s/%s/%s/%s long=%s reasoning=%s searches=%s partial=%t compacted=%t labels=%v",
			s.ID, c.Thread, c.ID, c.Time.Sub(Start).Seconds(), c.LatencyMS, c.Turn, c.Kind, c.Status, c.Model, c.Effort,
			c.ServiceTier,
			c.Uncached, c.CacheRead, c.CacheWrite, c.Output, c.CacheWriteLong, c.Reasoning, c.WebSearches,
			c.OutputPartial, c.Compacted, c.Labels))
	}
	return lines
}

// ReadLog reads a log, and checks the promises of an agent's importer: each call comes once, in order and sound.
func ReadLog(t *testing.T, format *record.Format, path string, log []byte) *Log {
	t.Helper()
	file := &Log{File: record.File{
		Path: path, Text: table.Decode(bytes.NewReader(log)),
		Root: func(thread string) string { return thread }, History: func(string) record.History { return nil },
		Retract: func(string, []string) error { return nil },
	}}
	file.Add = func(s *model.Session) error {
		file.Sessions = append(file.Sessions, *s)
		return nil
	}
	if err := format.Read(t.Context(), &file.File); err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{"": true}
	for _, s := range file.Sessions {
		ordered := slices.Clone(s.Calls)
		record.Order(ordered)
		for i, c := range s.Calls {
			if seen[c.ID] || ordered[i].ID != c.ID || !soundInLog(&c) {
				t.Fatalf("%s: a call is repeated, out of order or unsound: %s", path, Describe(s)[i])
			}
			seen[c.ID] = true
		}
	}
	return file
}

func soundInLog(c *model.Call) bool {
	return c.Thread != "" && c.Turn != "" && c.Time > 0 && c.Time < model.MaxTime &&
		c.CacheWriteLong.Or(0) <= c.CacheWrite.Or(0) && c.Reasoning.Or(0) <= c.Output.Or(0) &&
		max(c.Uncached.Or(0), c.CacheRead.Or(0), c.CacheWrite.Or(0), c.Output.Or(0), c.LatencyMS.Or(0)) <= model.MaxCount
}

// Walk visits the files under a folder.
func Walk(t testing.TB, folder string, visit func(path string, log []byte)) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		log, err := os.ReadFile(path)
		visit(path, log)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Totals add up the billed calls of a folder of logs.
type Totals struct{ Calls, Prompt, Read, Output, Damaged int64 }

// Real adds up a folder of real logs, counting once a call that stands in
// several. It skips the test if REPLAY_DATA is not set.
func Real(t *testing.T, folder string, format *record.Format) (sum Totals) {
	data := os.Getenv("REPLAY_DATA")
	if data == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	calls := map[string]model.Call{}
	Walk(t, filepath.Join(data, "logs", folder), func(path string, log []byte) {
		if !format.Recognize(Head(path, string(log))) {
			t.Errorf("%s is not recognised", path)
		}
		file := ReadLog(t, format, path, log)
		sum.Damaged += int64(len(file.Skipped))
		for _, s := range file.Sessions {
			for _, c := range s.Calls {
				if c.Status == model.OK && c.Output.Or(0) > calls[c.ID].Output.Or(-1) {
					calls[c.ID] = c
				}
			}
		}
	})
	for _, c := range calls {
		sum.Calls++
		sum.Prompt += c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0)
		sum.Read += c.CacheRead.Or(0)
		sum.Output += c.Output.Or(0)
	}
	return sum
}
