package tables

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// A spy is a File that notes the size of each group that is committed to it.
type spy struct {
	groups []int
	fault  error // of every Commit
	closed bool
}

func (s *spy) NewEncoder() GroupEncoder { return &spyEncoder{spy: s} }
func (s *spy) Close() error             { s.closed = true; return nil }

type spyEncoder struct {
	*spy
	rows int
}

func (e *spyEncoder) Encode(g *Group) error { e.rows = g.Rows; return nil }
func (e *spyEncoder) Commit() error         { e.groups = append(e.groups, e.rows); return e.fault }

// writeText writes a column that holds one text, 1,024 rows at a time.
func writeText(file GroupFile, text string, batches int) error {
	w := NewGroupWriter(file, []Field{{Name: "text", Kind: Text}})
	rows := make([]struct{}, 1024)
	for range batches {
		// An error is left for Close, which must give it again.
		_ = w.Write(len(rows), func(c []GroupColumn) { AppendRuns(&c[0].Texts, rows, func(*struct{}) string { return text }) })
	}
	return w.Close()
}

func TestLongTextEndsAGroupEarly(t *testing.T) {
	for _, c := range []struct {
		textBytes, batches int
		want               []int
	}{
		{10, 33, []int{32768, 1024}},
		{4096, 7, []int{3072, 3072, 1024}}, // 3,072 times 4 KiB is 12 MiB
		{10, 0, nil},
	} {
		var file spy
		if err := writeText(&file, strings.Repeat("x", c.textBytes), c.batches); err != nil || !file.closed || !slices.Equal(file.groups, c.want) {
			t.Errorf("%d bytes a cell: got groups %v and error %v, want %v", c.textBytes, file.groups, err, c.want)
		}
	}
}

func TestNothingIsWrittenAfterAFailure(t *testing.T) {
	file := spy{fault: errors.New("the disk is full")}
	if err := writeText(&file, strings.Repeat("x", 4096), 100); !errors.Is(err, file.fault) || len(file.groups) != 1 || file.closed {
		t.Errorf("got %v and %+v", err, file)
	}
}
