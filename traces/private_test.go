package traces

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestFreeTextIsDroppedAndNamed(t *testing.T) {
	long := strings.Repeat("word ", 1000)
	path := save(t, t.TempDir(), "a.csv", "user_prompt,prompt_id,long,broken,user,api_key,"+header+
		"hello,p1,short,one,ann@example.com,hunter2,"+oneRow+
		"again,p2,"+long+",\"one\ntwo\",10.0.0.7,hunter2,"+oneRow)
	dir := t.TempDir()
	importPaths(t, dir, path)
	set := openPaths(t, Options{}, dir)
	if got := set.Info().Labels; !slices.Equal(got, []string{"api_key", "prompt_id", "user"}) {
		t.Errorf("got the labels %q", got)
	}
	for _, column := range []string{"user_prompt", "long", "broken"} {
		wantWarning(t, set, `"`+column+`" holds free text`)
	}
	stored := fmt.Sprint(must(collect(t, set)))
	for _, secret := range []string{"hello", "short", "example", "hunter2", "10.0.0"} {
		if strings.Contains(stored, secret) {
			t.Errorf("%q is in %s", secret, stored)
		}
	}

	must(Import(t.Context(), dir, []string{path}, Options{KeepColumns: []string{"user_prompt"}}))
	importPaths(t, dir, save(t, t.TempDir(), "b.csv", header+"t"+oneRow[1:]))
	if got := read(t, dir)[0].Calls[0].Labels.Get("user_prompt"); got != "hello" {
		t.Errorf("the column that was asked for holds %q", got)
	}
}

func TestStoreIsPrivateUntilItsOwnerSharesIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no modes here")
	}
	dir := filepath.Join(t.TempDir(), "store")
	wantModes := func(folder, files fs.FileMode) {
		t.Helper()
		if got := must(os.Stat(dir)).Mode().Perm(); got != folder {
			t.Errorf("the folder has the mode %v, want %v", got, folder)
		}
		for path := range snapshot(dir) {
			if got := must(os.Stat(path)).Mode().Perm(); got != files {
				t.Errorf("%s has the mode %v, want %v", path, got, files)
			}
		}
	}
	importPaths(t, dir, save(t, t.TempDir(), "a.jsonl", answer("a", "a", 1, 5)))
	wantModes(0o700, 0o600)
	must(0, errors.Join(os.Chmod(dir, 0o775), os.Chmod(stored(dir)[0], 0o664)))
	importPaths(t, dir, save(t, t.TempDir(), "b.jsonl", answer("b", "b", 1, 5)))
	wantModes(0o775, 0o664)
}
