package traces

import (
	"maps"
	"reflect"
	"testing"

	"github.com/replay/replay/model"
)

func TestRealLogsAddUp(t *testing.T) {
	type totals struct{ calls, prompt, cacheRead, output int64 }
	for name, want := range map[string]totals{
		"logs/claude": {8_709, 1_037_325_053, 998_584_068, 3_745_348},
		"logs/codex":  {7_874, 788_052_333, 740_719_360, 2_562_143},
	} {
		var got totals
		for _, s := range read(t, realData(t, name)) {
			for _, c := range s.Calls {
				if c.Status == model.OK {
					got.calls++
				}
				got.prompt += c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0)
				got.cacheRead, got.output = got.cacheRead+c.CacheRead.Or(0), got.output+c.Output.Or(0)
			}
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestRealDataSurvivesImport(t *testing.T) {
	for name, skipped := range map[string]int{"logs": 5, "calls.csv.gz": 0} {
		t.Run(name, func(t *testing.T) {
			path, dir := realData(t, name), t.TempDir()
			importPaths(t, dir, path)
			direct, imported := openPaths(t, Options{}, path), openPaths(t, Options{}, dir)
			want := must(collect(t, direct))
			wantSame(t, must(collect(t, imported)), want)
			wantSame(t, read(t, dir, path), want)

			a, b := direct.Info(), imported.Info()
			a.Files, a.Fingerprint = b.Files, b.Fingerprint
			if !reflect.DeepEqual(a, b) || b.SkippedLines != skipped {
				t.Errorf("the source says %+v\nits import %+v\nwant both with %d skipped lines", a, b, skipped)
			}
			before := snapshot(dir)
			if again := importPaths(t, dir, path); again.Added+again.Updated != 0 || !maps.Equal(before, snapshot(dir)) {
				t.Errorf("importing again changed the folder: %+v", again)
			}
		})
	}
}
