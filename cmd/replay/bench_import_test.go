package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkSideBySideImport measures the reading of logs and spans against ccusage, and fails if
// a ratio is past its limit.
func BenchmarkSideBySideImport(b *testing.B) {
	dir := b.TempDir()
	home := padLogs(b, realData(b), dir)
	claude, codex := home+"/.claude", home+"/.codex"
	again := []string{binary, "import", "-o", filepath.Join(dir, "kept"), claude, codex}
	runOnce(b, again)
	got := measure(b, map[string][]string{
		"ccusage": {"HOME=" + home, "CLAUDE_CONFIG_DIR=" + claude, "CODEX_HOME=" + codex, "XDG_CONFIG_HOME=" + home,
			"ccusage", "daily", "--offline", "--json"},
		"import":         {"sh", "-c", `rm -rf "$1" && exec "$0" import -o "$@"`, binary, filepath.Join(dir, "new"), claude, codex},
		"import again":   again,
		"advise on logs": {binary, "advise", claude, codex},
	})
	atMost := func(what string, value, limit float64) {
		if fmt.Printf("%-56s %7.3f  (limit %.3f)\n", what, value, limit); value > limit {
			b.Fail()
		}
	}
	ccusage := got["ccusage"]
	atMost("import's CPU over ccusage's", got["import"].cpu/ccusage.cpu, 1/1.8)
	atMost("import's memory over ccusage's", got["import"].megabytes/ccusage.megabytes, 1)
	atMost("CPU of an import with nothing new, over the first's", got["import again"].cpu/got["import"].cpu, 0.25)
	atMost("advise's CPU on logs, over ccusage's", got["advise on logs"].cpu/ccusage.cpu, 1)

	// Release 1.1.0 took 23 s for a gigabyte, on a machine where ccusage took 0.68 s.
	const gigabyte, releaseOverCCUsage = 1 << 30, 23 / 0.68
	for layout, oneDocument := range map[string]bool{"lines": false, "a document": true} {
		tenth, whole := importSpans(b, gigabyte/10, oneDocument), importSpans(b, gigabyte, oneDocument)
		fmt.Printf("1 GB of spans as %s took %.1f s of CPU\n", layout, whole.cpu)
		atMost("  that over 1.1.0's, going by ccusage", whole.cpu/ccusage.cpu/releaseOverCCUsage, 0.5)
		atMost("  that over a tenth's", whole.cpu/tenth.cpu, 12.5)
		atMost("  peak memory, in MB", whole.megabytes, 250)
	}
}

// padLogs copies the real logs into a home folder, with text added to every line to make
// about 10 KB a call, as logs have before their text is removed.
func padLogs(b *testing.B, data, dir string) (home string) {
	home = filepath.Join(dir, "home")
	padding := []byte(`,"text":"` + strings.Repeat(`The quick \"brown\" fox ran.\n\t`, 35) + `"}` + "\n")
	for from, to := range map[string]string{"claude": ".claude", "codex": ".codex"} {
		root := filepath.Join(data, "logs", from)
		must(b, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(path)
			must(b, err)
			target := filepath.Join(home, to, path[len(root):])
			must(b, os.MkdirAll(filepath.Dir(target), 0o777))
			return os.WriteFile(target, bytes.ReplaceAll(text, []byte("}\n"), padding), 0o666)
		}))
	}
	return home
}

func importSpans(b *testing.B, size int, oneDocument bool) reading {
	dir := b.TempDir()
	path := filepath.Join(dir, "spans.json")
	must(b, writeFile(path, func(w io.Writer) error { return writeSpans(w, size, oneDocument) }))
	return runOnce(b, []string{"sh", "-c", `"$0" import -o "$1/imported" "$2" && rm "$2"`, binary, dir, path})
}

// writeSpans writes at least size bytes of traces. Each has an agent's span and five calls,
// and each call is reported twice, as frameworks do. The spans hold little text, so that
// there are many of them: about 700 bytes each. A document is one list of spans on one line.
func writeSpans(file io.Writer, size int, oneDocument bool) error {
	const (
		opening = `{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}}]},"scopeSpans":[{"spans":[`
		closing = "]}]}]}\n"
		layout  = `{"traceId":"%032x","spanId":"%016x","parentSpanId":"%016x","name":"step","startTimeUnixNano":"%d","endTimeUnixNano":"%d","attributes":[` +
			`{"key":"gen_ai.operation.name","value":{"stringValue":%q}},{"key":"gen_ai.conversation.id","value":{"stringValue":"session-%d"}},` +
			`{"key":"gen_ai.request.model","value":{"stringValue":"gpt-5.5"}},{"key":"gen_ai.usage.input_tokens","value":{"intValue":"%d"}},` +
			`{"key":"gen_ai.usage.cache_read.input_tokens","value":{"intValue":"%d"}},{"key":"gen_ai.usage.output_tokens","value":{"intValue":"300"}},` +
			`{"key":"gen_ai.input.messages","value":{"stringValue":%q}}]}`
	)
	w, text := bufio.NewWriter(file), strings.Repeat("The \"quick\" fox.\n", 4)
	separator := opening
	for trace, written := 1, 0; written < size; trace++ {
		for span := 1; span <= 11; span++ {
			operation, parent := "chat", max(1, (span-1)*(span%2))
			if span == 1 {
				operation, parent = "invoke_agent", 0
			}
			start := (1796115600 + int64(trace*20+span)) * 1e9
			n, _ := fmt.Fprintf(w, separator+layout, trace, span, parent, start, start+1e9, operation, trace/8, 9000+span/2*500, 8000, text)
			written, separator = written+n, ","
		}
		if !oneDocument {
			separator = closing + opening
		}
	}
	_, _ = w.WriteString(closing) // Flush gives the first error
	return w.Flush()
}
