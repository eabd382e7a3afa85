package traces

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestDamagedMemoIsRefusedByName(t *testing.T) {
	spans := writers[slices.IndexFunc(writers, func(w writer) bool { return w.name == "spans" })]
	in, dir := save(t, t.TempDir(), "a.json", spans.text(conversation("ann", 1, 7))), t.TempDir()
	importPaths(t, dir, in)
	path := filepath.Join(dir, memoName)
	packed := must(os.ReadFile(path))
	entries := must(must(zstd.NewReader(nil)).DecodeAll(packed, nil))
	pack := func(entries []byte) []byte { return must(zstd.NewWriter(nil)).EncodeAll(entries, nil) }
	entry := func(text string) []byte {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)
	}
	for want, memo := range map[string][]byte{
		"cannot be read":          nil,
		"unexpected EOF":          packed[:len(packed)-5],
		"it is damaged":           pack(slices.Concat(entries, []byte{0xff, 0xff, 0xff, 0xff})),
		"a span in it is damaged": pack(slices.Concat(entries, entry("\x00\x7f"))),
		"unknown format":          pack(slices.Concat(entries, entry(`{"format":"other"}`), entry("\x00"))),
		"a later release":         pack(entry(`{"version":2}`)),
	} {
		save(t, "", path, memo)
		_, err := Import(t.Context(), dir, []string{in}, Options{})
		wantError(t, err, path, want, "remove it and import all the files again")
	}
}
