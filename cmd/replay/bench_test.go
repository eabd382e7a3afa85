package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces"
)

// BenchmarkSideBySide measures bin/replay against DuckDB, as whole processes, and
// fails if a ratio is past its limit. "make bench" runs it.
func BenchmarkSideBySide(b *testing.B) {
	const copies, mediumCopies = 207, 50 // of the real sessions, for ten million calls and 2.4 million
	data, dir := realData(b), b.TempDir()
	large, small := repeatSessions(b, data, dir, copies), repeatSessions(b, data, dir, copies/10)
	medium := repeatSessions(b, data, dir, mediumCopies)
	query, err := os.ReadFile(filepath.Join(data, "baseline.sql"))
	must(b, err)
	// DuckDB is far slower on times that carry a zone, as ours do. The limits are held
	// against its best case, a copy whose times have none.
	baseline := func(folder string) []string {
		zoneless := folder + "-zoneless.parquet"
		runOnce(b, []string{"duckdb", "-c", fmt.Sprintf(
			"COPY (SELECT * REPLACE (make_timestamp(epoch_us(time)) AS time) FROM '%s/*.parquet') TO '%s' (COMPRESSION zstd)", folder, zoneless)})
		return []string{"duckdb", "-c", fmt.Sprintf("SET VARIABLE traces = '%s';\n%s", zoneless, query)}
	}

	got := measure(b, map[string][]string{
		"duckdb":         baseline(large),
		"duckdb medium":  baseline(medium),
		"main medium":    {"GOMAXPROCS=2", binary, medium},
		"main":           {"GOMAXPROCS=2", binary, large},
		"one core":       {"GOMAXPROCS=1", binary, large},
		"a tenth":        {"GOMAXPROCS=2", binary, small},
		"ledger":         {"GOMAXPROCS=2", binary, small, "--ledger", filepath.Join(dir, "ledger.parquet")},
		"advise":         {"GOMAXPROCS=2", binary, "advise", large},
		"advise on all":  {"GOMAXPROCS=2", binary, "advise", large, allHistory},
		"advise a tenth": {"GOMAXPROCS=2", binary, "advise", small, allHistory},
		"bill":           {"GOMAXPROCS=2", binary, "bill", large, "--by", "project", "--by", "model", "--by", "month"},
		"sweep":          slices.Concat([]string{"GOMAXPROCS=2", binary, "sweep", large}, thousandPolicies),
	})
	atMost := func(what string, value, limit float64) {
		if fmt.Printf("%-56s %7.3f  (limit %.3f)\n", what, value, limit); value > limit {
			b.Fail()
		}
	}
	duckDB := got["duckdb"].cpu
	growth := func(large, small string) float64 { return got[large].cpu / copies / (got[small].cpu / (copies / 10)) }
	atMost("main job's CPU over DuckDB's", got["main"].cpu/duckDB, 0.7)
	atMost("the same on 2.4 million calls", got["main medium"].cpu/got["duckdb medium"].cpu, 0.7)
	atMost("CPU of 150 swept policies over DuckDB's", got["sweep"].cpu/1000*150/duckDB, 1)
	atMost("advise's CPU over DuckDB's", got["advise"].cpu/duckDB, 5)
	atMost("the same on all of the history", got["advise on all"].cpu/duckDB, 5)
	atMost("bill's CPU over the main job's", got["bill"].cpu/got["main"].cpu, 1)
	atMost("wall time with a ledger over that without", got["ledger"].wall/got["a tenth"].wall, 10)
	atMost("wall time on two cores over that on one", got["main"].wall/got["one core"].wall, 1/1.7)
	atMost("main job's CPU a call, over that on a tenth", growth("main", "a tenth"), 1.1)
	atMost("advise's CPU a call, over that on a tenth", growth("advise on all", "advise a tenth"), 1.1)
	atMost("peak memory of the main job, in MB", got["main"].megabytes, 100)
	atMost("peak memory of bill, in MB", got["bill"].megabytes, 100)
	atMost("peak memory of a sweep and of advise, in MB",
		max(got["sweep"].megabytes, got["advise"].megabytes, got["advise on all"].megabytes), 250)
}

const binary = "../../bin/replay"

// allHistory has advise read more than its usual 30 days.
const allHistory = "--since=2025-01-01"

var thousandPolicies = []string{"--vary=remaining_turns=1:10:1", "--vary=upgrade_threshold=0.5:0.95:0.05", "--vary=lock_after_turns=2:20:2"}

func realData(b *testing.B) string {
	data := os.Getenv("REPLAY_DATA")
	if data == "" {
		b.Fatal("set REPLAY_DATA to the folder of real data")
	}
	return data
}

func must(b *testing.B, err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

type reading struct{ cpu, wall, megabytes float64 }

// measure runs the commands by turns, so that a busy spell slows all alike, and keeps each
// one's least times and greatest memory. A command is a line for env(1).
func measure(b *testing.B, commands map[string][]string) map[string]reading {
	const rounds, slowRounds, slowSeconds = 5, 2, 15 // a long run evens out by itself
	best := map[string]reading{}
	for round := range rounds {
		for name, line := range commands {
			if round >= slowRounds && best[name].cpu > slowSeconds {
				continue
			}
			u := runOnce(b, line)
			if was := best[name]; round > 0 {
				u = reading{min(was.cpu, u.cpu), min(was.wall, u.wall), max(was.megabytes, u.megabytes)}
			}
			best[name] = u
		}
	}
	for name, u := range best {
		fmt.Printf("%-15s %6.2f s of CPU, %6.2f s of wall time, %5.0f MB\n", name, u.cpu, u.wall, u.megabytes)
	}
	return best
}

// runOnce asks GNU time, since the kernel would count this process's memory as its child's.
func runOnce(b *testing.B, line []string) (r reading) {
	out, err := exec.CommandContext(b.Context(), "time", slices.Concat([]string{"-f", "\n%U %S %e %M", "env"}, line)...).CombinedOutput()
	if err != nil {
		b.Fatalf("%v: %v\n%s", line, err, out)
	}
	var system float64
	_, err = fmt.Sscan(string(out[bytes.LastIndexByte(out[:len(out)-1], '\n'):]), &r.cpu, &system, &r.wall, &r.megabytes)
	must(b, err)
	return reading{r.cpu + system, r.wall, r.megabytes / 1024}
}

// repeated yields a source's sessions many times, under new ids.
type repeated struct {
	model.Source
	copies int
}

func (r repeated) Each(ctx context.Context, workers int, visit func(int, *model.Session) error) error {
	return r.Source.Each(ctx, workers, func(worker int, s *model.Session) error {
		for i := range r.copies {
			if err := visit(worker, &model.Session{ID: fmt.Sprint(s.ID, "-", i), Calls: s.Calls}); err != nil {
				return err
			}
		}
		return nil
	})
}

// repeatSessions imports so many copies of the real sessions, and gives their folder.
func repeatSessions(b *testing.B, data, dir string, copies int) string {
	set, err := traces.Open(b.Context(), []string{filepath.Join(data, "calls.csv.gz")}, traces.Options{})
	must(b, err)
	defer set.Close()
	folder := filepath.Join(dir, fmt.Sprint(copies))
	must(b, writeFile(folder+".parquet", func(w io.Writer) error { return traces.Write(b.Context(), w, repeated{set, copies}) }))
	u := runOnce(b, []string{binary, "import", "-o", folder, folder + ".parquet"})
	fmt.Printf("importing %d copies took %.1f s of CPU and %.0f MB\n", copies, u.cpu, u.megabytes)
	return folder
}
