package traces

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/replay/replay/model"
)

// readBytes reads a file that is held in memory.
func readBytes(t testing.TB, name string, data []byte) (model.Sessions, error) {
	set, err := OpenFS(t.Context(), fstest.MapFS{name: {Data: data}}, Options{})
	if err != nil {
		return nil, err
	}
	defer set.Close()
	return collect(t, set)
}

// mangle flips a bit of data or, one time in five, cuts it short.
func mangle(random *rand.Rand, data []byte) []byte {
	at := random.IntN(len(data))
	if random.IntN(5) == 0 {
		return data[:at]
	}
	data = slices.Clone(data)
	data[at] ^= 1 << random.IntN(8)
	return data
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestDamageIsSurvived(t *testing.T) {
	want := read(t, fixtureCSV)
	files := map[string]int{fixtureV1: 1000}
	for _, path := range slices.Concat(must(filepath.Glob(fixtures+"*.parquet")), must(filepath.Glob(fixtures+"*.arrow*"))) {
		files[path] = 150
	}
	for path, trials := range files {
		name, data, random := filepath.Base(path), must(os.ReadFile(path)), rand.New(rand.NewPCG(1, 2))
		refused := 0
		for trial := range trials {
			before := allocated()
			got, err := readBytes(t, name, mangle(random, data))
			if used := allocated() - before; used > 300<<20 {
				t.Errorf("%s, trial %d: allocated %d MiB", name, trial, used>>20)
			}
			switch {
			case err != nil:
				refused++
				wantError(t, err, name)
			case path == fixtureV1: // other programs' files have no checksums
				wantSame(t, got, want)
			}
		}
		if refused < trials/5 {
			t.Errorf("%s: only %d of %d were refused", name, refused, trials)
		}
	}
}

// The library would read a count past the end of its list, and ask for terabytes.
func TestArrowBatchWithTooFewViewCounts(t *testing.T) {
	wantError(t, tryRead(t, "../testdata/damaged/too-few-view-counts.arrow"), "the Arrow file is damaged")
}

func TestLimits(t *testing.T) {
	var wide strings.Builder
	for i := range 1000 {
		wide.WriteString(`"` + strings.Repeat("k", i+1) + `":1,`)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"noise.jsonl":   {[]byte(answer("s", "a", 1, 1) + strings.Repeat("x\n", 100_001)), "more records are damaged than the limit of 100000"},
		"wide.jsonl":    {[]byte(oneObj + "{" + wide.String() + oneObj[1:]), "more than 1000 keys"},
		"long.jsonl.gz": {append(zipped(oneObj), bytes.Repeat(zipped(strings.Repeat("x", 1<<20)), 65)...), "row 2: the line is longer than the limit of 64 MiB"},
		"bomb.jsonl.gz": {append(zipped(oneObj), bytes.Repeat(zipped(strings.Repeat(" ", 1<<20)+"\n"), 257)...), "unzips to more than the limit of 256 MiB"},
	} {
		_, err := readBytes(t, name, c.data)
		wantError(t, err, name, c.want)
	}
}

// fuzzFormat checks that whatever is accepted can be stored, and then reads the same.
func fuzzFormat(f *testing.F, name string, seeds ...string) {
	for _, pattern := range seeds {
		for _, path := range must(filepath.Glob(pattern)) {
			f.Add(must(os.ReadFile(path)))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		sessions, err := readBytes(t, name, data)
		if err != nil || bytes.Contains(data, []byte("replay.note")) { // a sealed file is trusted to be in order
			return
		}
		again, err := readBytes(t, "again.parquet", written(t, sessions))
		if err != nil {
			t.Fatal(err)
		}
		wantSame(t, again, sessions)
	})
}

func FuzzParquet(f *testing.F)   { fuzzFormat(f, "a.parquet", fixtureV1, fixtures+"*.parquet") }
func FuzzArrow(f *testing.F)     { fuzzFormat(f, "a.arrow", fixtures+"*.arrow*") }
func FuzzCSV(f *testing.F)       { fuzzFormat(f, "a.csv", fixtureCSV) }
func FuzzJSONLines(f *testing.F) { fuzzFormat(f, "a.jsonl", fixtures+"*.jsonl") }
