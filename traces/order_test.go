package traces

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/replay/replay/model"
)

func TestOrderAndSplitChangeNothing(t *testing.T) {
	small := rapid.IntRange(0, 3)
	row := rapid.Custom(func(t *rapid.T) string {
		n := func() int { return small.Draw(t, "n") }
		return fmt.Sprintf("id%d%d,%s,s%d,2026-12-01T09:00:0%dZ,%d,m%d,%d,0,,%d\n",
			n(), n(), []string{"", "main", "a", "z"}[n()], n(), n(), 8+n(), n(), n(), n())
	})
	load := func(rows []string, perFile int) model.Sessions {
		files := fstest.MapFS{}
		for chunk := range slices.Chunk(rows, perFile) {
			files[fmt.Sprint(len(files), ".csv")] = &fstest.MapFile{Data: []byte("id,thread," + header + strings.Join(chunk, ""))}
		}
		set := must(OpenFS(t.Context(), files, Options{}))
		defer set.Close()
		return must(collect(t, set))
	}
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(row, 1, 30).Draw(t, "rows")
		want := load(rows, len(rows))
		wantSame(t, load(rapid.Permutation(rows).Draw(t, "order"), rapid.IntRange(1, 10).Draw(t, "split")), want)
		ids, calls := map[string]bool{}, 0
		for _, row := range rows {
			ids[row[:4]] = true
		}
		for _, s := range want {
			calls += len(s.Calls)
		}
		if calls != len(ids) {
			t.Fatalf("%d ids gave %d calls", len(ids), calls)
		}
	})
}

func TestCallsComeByThreadTimeTurnAndID(t *testing.T) {
	var text strings.Builder
	for _, row := range []string{"g,agent,0,1", "f,main,2,1", "e,main,1,10", "d,main,1,9", "c,main,1,9", "h,main,0,99"} {
		cells := strings.Split(row, ",")
		fmt.Fprintf(&text, "%s,%s,s,2026-12-01T09:00:0%sZ,%s,m,1,1,1,1\n", cells[0], cells[1], cells[2], cells[3])
	}
	got := ""
	for _, c := range must(readBytes(t, "a.csv", []byte("id,thread,"+header+text.String())))[0].Calls {
		got += c.ID
	}
	if got != "hcdefg" {
		t.Errorf("got %s", got)
	}
}

// Enough calls for several pages and groups, in sessions both shorter and longer than those.
func TestLargeFileReadsBack(t *testing.T) {
	calls := read(t, fixtureCSV)[0].Calls
	var want model.Sessions
	for i, length := range []int{1, 70_000, 1023, 1025, 3, 20_000, 97} {
		s := model.Session{ID: fmt.Sprint("s", i)}
		for j := range length {
			c := calls[j%7*(j/500%2)]
			c.Thread, c.Time, c.ID, c.Turn = model.MainThread, model.Time(1+j*j), fmt.Sprint(i, "-", j), fmt.Sprint(j/9)
			s.Calls = append(s.Calls, c)
		}
		want = append(want, s)
	}
	wantSame(t, must(readBytes(t, "a.parquet", written(t, want))), want)
}
