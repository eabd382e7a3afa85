package traces

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/replay/replay/model"
)

func TestDamagedMemoIsRefusedByName(t *testing.T) {
	spans := writers[slices.IndexFunc(writers, func(w writer) bool { return w.name == "spans" })]
	in, dir := save(t, t.TempDir(), "a.json", spans.text(conversation("ann", 1, 7))), t.TempDir()
	importPaths(t, dir, in)
	path := filepath.Join(dir, memoName)
	packed := must(os.ReadFile(path))
	entries := must(io.ReadAll(s2.NewReader(bytes.NewReader(packed))))
	pack := func(entries []byte) []byte {
		var out bytes.Buffer
		w := s2.NewWriter(&out)
		must(w.Write(entries))
		must(0, w.Close())
		return out.Bytes()
	}
	flipped := slices.Clone(packed)
	flipped[len(flipped)-1] ^= 1
	entry := func(text string) []byte {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)
	}
	for want, memo := range map[string][]byte{
		"cannot be read":          nil,
		"s2: corrupt input":       flipped,
		"corrupt":                 packed[:len(packed)-5],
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

// The folder is as release 1.2 wrote it from first/, with the label developer=ann.
func TestImportGoesOnFromAStoreOfRelease12(t *testing.T) {
	const fixture = "../testdata/formats/since-1.2/import/"
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(fixture+"store")))
	if got := sums(read(t, dir)); got != [3]int64{4, 1000 + 240 + 2000, 50 + 9 + 20} {
		t.Errorf("the store holds %v", got)
	}

	// Only the memo can tell that the later span is inside a stored one, and whose the grandchild is.
	done := importPaths(t, dir, fixture+"later")
	if done.Sessions != 3 || done.Added != 2 || done.Updated != 0 || done.Removed != 1 {
		t.Errorf("got %+v", done)
	}
	wantLabels(t, "developer", map[string]int{"ann": 3, "": 2}, dir)
	got := read(t, dir)
	for _, s := range got {
		for i := range s.Calls {
			c := &s.Calls[i]
			c.Labels = slices.DeleteFunc(slices.Clone(c.Labels), func(l model.Label) bool { return l.Name == "developer" })
		}
	}
	wantSame(t, got, read(t, fixture+"first", fixture+"later"))
}
