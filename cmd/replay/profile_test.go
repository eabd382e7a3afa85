package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"
	"testing"
)

// BenchmarkProfile writes default.pgo, the profile by which Go optimises the program. It
// gives the main job the most time, since its own is spread over the most functions. "make pgo" runs it.
func BenchmarkProfile(b *testing.B) {
	data, dir := realData(b), b.TempDir()
	calls, home := repeatSessions(b, data, dir, 20), padLogs(b, data, dir)
	spans := filepath.Join(dir, "spans.json")
	must(b, writeFile(spans, func(w io.Writer) error { return writeSpans(w, 300<<20, false) }))
	jobs := [][]string{
		append([]string{"sweep", calls}, thousandPolicies...),
		{"advise", calls, allHistory},
		{"import", "-o", filepath.Join(dir, "spans"), spans},
		{"--ledger", filepath.Join(dir, "ledger.parquet"), calls},
	}
	for i := range 10 {
		jobs = append(jobs, []string{calls}, []string{calls}, []string{calls})
		jobs = append(jobs, []string{"import", "-o", filepath.Join(dir, fmt.Sprint("imported", i)), home + "/.claude", home + "/.codex"})
	}

	var profile, stderr bytes.Buffer
	must(b, pprof.StartCPUProfile(&profile))
	for _, args := range jobs {
		stderr.Reset()
		if status := run(b.Context(), append([]string{"replay"}, args...), io.Discard, &stderr); status != 0 {
			b.Fatalf("%v: %s", args, &stderr)
		}
	}
	pprof.StopCPUProfile()
	must(b, os.WriteFile("default.pgo", profile.Bytes(), 0o666))
}
