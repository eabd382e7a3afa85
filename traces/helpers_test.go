package traces

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/replay/replay/model"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openPaths(t testing.TB, opts Options, paths ...string) *Set {
	t.Helper()
	set, err := Open(t.Context(), paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { set.Close() })
	return set
}

// collect copies out a set's sessions, with the calls' ids, in order of id.
func collect(t testing.TB, set *Set) (all model.Sessions, err error) {
	var mu sync.Mutex
	err = set.each(t.Context(), 2, true, func(_ int, s *model.Session) error {
		mu.Lock()
		defer mu.Unlock()
		all = append(all, model.Session{ID: s.ID, Calls: slices.Clone(s.Calls)})
		return nil
	})
	slices.SortFunc(all, byID)
	return all, err
}

func byID(a, b model.Session) int { return strings.Compare(a.ID, b.ID) }

func read(t testing.TB, paths ...string) model.Sessions {
	t.Helper()
	all, err := collect(t, openPaths(t, Options{}, paths...))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// tryRead gives the error of opening or of walking.
func tryRead(t testing.TB, paths ...string) error {
	set, err := Open(t.Context(), paths, Options{})
	if err != nil {
		return err
	}
	defer set.Close()
	_, err = collect(t, set)
	return err
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// wantSame compares all but the format that each call was read from.
func wantSame(t failer, got, want model.Sessions) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d sessions, want %d", len(got), len(want))
	}
	for i, w := range want {
		if got[i].ID != w.ID || len(got[i].Calls) != len(w.Calls) {
			t.Fatalf("got session %s of %d calls, want %s of %d", got[i].ID, len(got[i].Calls), w.ID, len(w.Calls))
		}
		for j, call := range w.Calls {
			if call.ReadFrom = got[i].Calls[j].ReadFrom; !reflect.DeepEqual(got[i].Calls[j], call) {
				t.Fatalf("session %s, call %d:\n got %+v\nwant %+v", w.ID, j, got[i].Calls[j], call)
			}
		}
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// save writes a file, and the folders above it, and gives its path.
func save[Data string | []byte](t testing.TB, dir, name string, data Data) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func zipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write([]byte(text)))
	w.Close()
	return out.Bytes()
}

func written(t testing.TB, source model.Source) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(t.Context(), &out, source); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func importPaths(t testing.TB, dir string, paths ...string) *Imported {
	t.Helper()
	done, err := Import(t.Context(), dir, paths, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return done
}

// snapshot gives every file below dir, hidden ones too.
func snapshot(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(path)))
		}
		return err
	})
	return files
}

func realData(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("REPLAY_DATA")
	if dir == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	return filepath.Join(dir, name)
}
