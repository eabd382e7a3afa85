package traces

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

// These benchmarks are for profiling. The ratios that must hold are measured in cmd/replay.

// BenchmarkImportLogs pads every line of the real logs, as it was before its text was removed.
func BenchmarkImportLogs(b *testing.B) {
	from, logs := realData(b, "logs"), b.TempDir()
	padding := `,"text":"` + strings.Repeat(`The quick \"brown\" fox ran.\n\t`, 35) + `"}` + "\n"
	for path, log := range snapshot(from) {
		save(b, logs, must(filepath.Rel(from, path)), strings.ReplaceAll(log, "}\n", padding))
	}
	for b.Loop() {
		importPaths(b, b.TempDir(), logs)
	}
}

// BenchmarkStream walks ten copies of the real calls, as a replay of an import does.
func BenchmarkStream(b *testing.B) {
	var copies model.Sessions
	for _, s := range read(b, realData(b, "calls.csv.gz")) {
		for i := range 10 {
			copies = append(copies, model.Session{ID: fmt.Sprint(s.ID, "-", i), Calls: s.Calls})
		}
	}
	set := openPaths(b, Options{}, save(b, b.TempDir(), "a.parquet", written(b, copies)))
	calls := 0
	for b.Loop() {
		must(0, set.Each(b.Context(), 1, func(_ int, s *model.Session) error {
			calls += len(s.Calls)
			return nil
		}))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(calls), "ns/call")
}
