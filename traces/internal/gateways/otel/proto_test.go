package otel

import (
	"encoding/binary"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/replay/replay/traces/internal/record/recordtest"
)

// The field numbers here are written out from opentelemetry-proto, and not taken from the reader.

func nested(number protowire.Number, fields ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(fields, "")))
}

func instant(number protowire.Number, second int) string {
	return string(protowire.AppendFixed64(protowire.AppendTag(nil, number, protowire.Fixed64Type), uint64(nanoseconds(second))))
}

func protoPairs(number protowire.Number, words string) (fields string) {
	for word := range strings.FieldsSeq(words) {
		key, text, _ := strings.Cut(word, "=")
		value := nested(1, text)
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			value = string(protowire.AppendVarint(protowire.AppendTag(nil, 3, protowire.VarintType), n))
		}
		fields += nested(number, nested(1, key), nested(2, value))
	}
	return fields
}

func protoBatch(records ...string) string {
	return nested(1, nested(1, protoPairs(1, "service.name=shop")), nested(2, records...))
}

func protoSpan(id, parent byte, words string) string {
	const zeros = "\x00\x00\x00\x00\x00\x00\x00"
	return nested(2, nested(1, zeros+zeros+"\x00\xab"), nested(2, zeros+string(id)), nested(4, zeros+string(parent)), nested(5, "chat"),
		instant(7, int(id)), instant(8, int(id)+2), protoPairs(9, words+" gen_ai.input.messages=SECRET"))
}

func framed(batches ...string) (file string) {
	for _, batch := range batches {
		file += string(binary.BigEndian.AppendUint32(nil, uint32(len(batch)))) + batch
	}
	return file
}

func packed(batch string) string { return string(zstd.EncodeTo(nil, []byte(batch))) }

var (
	innerSpan = protoBatch(protoSpan(2, 1, cached))
	outerSpan = protoBatch(protoSpan(1, 0, inS+counted))
	logEvent  = protoBatch(nested(2, instant(1, 9), nested(5, nested(1, "claude_code.api_request")), protoPairs(6, claude+"request_id=req_1")))
	metric    = protoBatch(nested(2, nested(1, "claude_code.token.usage"), nested(2, "Tokens"), nested(7, nested(1, instant(3, 1)))))
	innerCall = "session=s id=" + traceID + "/0000000000000002 at=2 ms=2000 40/60//9 service=shop"
)

func binaryCase(name, file string, want ...string) recordtest.Case {
	return recordtest.Case{Name: name, Files: []string{file}, Binary: true, Want: want}
}

var binaryCases = []recordtest.Case{
	binaryCase("the three signals in one file", framed(metric, innerSpan, logEvent, outerSpan), innerCall, "id=:req_1 at=7 10/60/30/9", turns),
	binaryCase("compressed batches", framed(packed(innerSpan), packed(outerSpan)), innerCall, turns),
	binaryCase("compressed JSON", framed(packed(spans(span(2, 1, cached))), packed(spans(span(1, 0, inS+counted)))), innerCall, turns),
	binaryCase("one batch with no length", innerSpan+outerSpan, innerCall, turns),
	binaryCase("a damaged batch, and one still being written", framed(innerSpan, "\x0a\x7f", outerSpan)+framed(logEvent)[:30],
		innerCall, "line 2: not valid protobuf", "line 4: cut short", turns),
	binaryCase("a length past the limit", framed(innerSpan)+"\x7f\x00\x00\x00", "error: limit of 64 MiB;"),
	binaryCase("metrics alone", framed(metric), "error: metrics,"),
}

func TestBinary(t *testing.T) { recordtest.Run(t, Binary, binaryCases) }

func TestABatchMayNotExpandPastTheLimit(t *testing.T) {
	_, rest := recordtest.Load(t, Binary, "bomb", framed(packed(strings.Repeat("\x0a", 65<<20))))
	if !strings.Contains(rest[0], "limit of 64 MiB") {
		t.Errorf("got %q", rest)
	}
}

func FuzzBinary(f *testing.F) { recordtest.Fuzz(f, Binary, binaryCases) }
