package main

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkSideBySideSpans imports a gigabyte of OpenTelemetry spans and a tenth of that,
// in both layouts, and fails if memory or the growth of CPU time is past its limit.
func BenchmarkSideBySideSpans(b *testing.B) {
	const (
		gigabyte  = 1 << 30
		mostMB    = 250
		mostRatio = 12.5
	)
	for _, oneDocument := range []bool{false, true} {
		var got [2]reading
		for i, size := range []int{gigabyte / 10, gigabyte} {
			dir := b.TempDir()
			path := filepath.Join(dir, "spans.json")
			must(b, writeFile(path, func(w io.Writer) error { return writeSpans(w, size, oneDocument) }))
			got[i] = runOnce(b, []string{"sh", "-c", `"$0" import -o "$1/imported" "$2" && rm "$2"`, binary, dir, path})
		}
		ratio := got[1].cpu / got[0].cpu
		fmt.Printf("1 GB of spans, one document %-5t: %5.1f s of CPU, %4.1f times that of a tenth (limit %.1f), %3.0f MB (limit %d)\n",
			oneDocument, got[1].cpu, ratio, mostRatio, got[1].megabytes, mostMB)
		if ratio > mostRatio || got[1].megabytes > mostMB {
			b.Fail()
		}
	}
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
