package traces

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

// repeats reports whether an import would be answered from the receipt.
func repeats(t *testing.T, dir string, opts Options, paths ...string) bool {
	f := must(lockFolder(t.Context(), dir))
	defer f.unlock()
	found := must(findPaths(t.Context(), paths))
	must(f.find(found))
	return f.repeatOfLast(t.Context(), newImportJob(found, opts)) != nil
}

func TestRepeatedImportSaysWhatAFullOneWould(t *testing.T) {
	for _, w := range writers {
		in, dir := t.TempDir(), t.TempDir()
		save(t, in, "a"+w.extension, w.text(conversation("ann", 3, 7)))
		save(t, in, "damaged.jsonl", answer("other", "a", 1, 5)+"{\n")
		save(t, in, "notes.md", "No trace.")
		if importPaths(t, dir, in); !repeats(t, dir, Options{}, in) {
			t.Fatalf("%s: the receipt was not used", w.name)
		}
		before := snapshot(dir)
		quick := importPaths(t, dir, in)
		if !maps.Equal(snapshot(dir), before) {
			t.Errorf("%s: the folder changed", w.name)
		}
		must(0, os.Remove(filepath.Join(dir, receiptName)))
		if full := importPaths(t, dir, in); !reflect.DeepEqual(quick, full) {
			t.Errorf("%s:\n got %+v\nwant %+v", w.name, quick, full)
		}
	}
}

func TestReceiptHoldsOnlyWhileNothingHasChanged(t *testing.T) {
	var in, dir string
	var opts Options
	// rewrite keeps the size of the file, and the time of its last change.
	rewrite := func(path, old, with string) {
		before := must(os.Stat(path))
		save(t, "", path, strings.Replace(string(must(os.ReadFile(path))), old, with, 1))
		must(0, os.Chtimes(path, before.ModTime(), before.ModTime()))
	}
	for name, change := range map[string]func(){
		"one digit of a log":       func() { rewrite(filepath.Join(in, "s.jsonl"), `"output_tokens":5`, `"output_tokens":6`) },
		"the name of a log":        func() { must(0, os.Rename(filepath.Join(in, "s.jsonl"), filepath.Join(in, "t.jsonl"))) },
		"a new log":                func() { save(t, in, "new.jsonl", answer("new", "b", 1, 5)) },
		"a file that was no trace": func() { must(0, os.Chtimes(filepath.Join(in, "notes.md"), morning, morning)) },
		"a label":                  func() { opts.Labels = []model.Label{{Name: "a", Value: "b"}} },
		"a kept column":            func() { opts.KeepColumns = []string{"note"} },
		"the stored calls":         func() { rewrite(stored(dir)[0], "PAR1", "PAR2") },
		"the memo":                 func() { must(0, os.Remove(filepath.Join(dir, memoName))) },
		"the receipt":              func() { save(t, dir, receiptName, `{"passed":[-1,9],"job":`) },
		"another import":           func() { importPaths(t, dir, fixtureCSV) },
	} {
		in, dir, opts = t.TempDir(), t.TempDir(), Options{}
		save(t, in, "s.jsonl", answer("s", "a", 1, 5))
		save(t, in, "notes.md", "No trace.")
		if importPaths(t, dir, in); !repeats(t, dir, opts, in) {
			t.Fatal("the receipt was not used")
		}
		if change(); repeats(t, dir, opts, in) {
			t.Errorf("the receipt outlived a change of %s", name)
		}
	}
}
