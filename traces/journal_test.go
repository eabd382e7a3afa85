package traces

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
)

// While OpenCode runs, its latest calls are in the journal, and the database itself does not change.
func TestFingerprintCoversADatabasesJournal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "opencode.db")
	db := must(sql.Open("sqlite", path))
	defer db.Close()
	db.SetMaxOpenConns(1)
	must(db.ExecContext(t.Context(), `PRAGMA journal_mode = WAL;
		CREATE TABLE session (id text, parent_id text, directory text, time_created integer);
		CREATE TABLE message (id text, session_id text, time_created integer, data text);`))
	var infos [2]Info
	for i := range infos {
		must(db.ExecContext(t.Context(), "INSERT INTO message VALUES (?, 's', 1, ?)", fmt.Sprint("m", i), fmt.Sprintf(
			`{"role":"assistant","modelID":"gpt-5.5","time":{"created":179611560%d000},"tokens":{"input":5,"output":1,"cache":{"read":0,"write":0}}}`, i)))
		infos[i] = openPaths(t, Options{}, path).Info()
	}
	if files := infos[1].Files; len(files) != 2 || files[0] != infos[0].Files[0] || files[1].Path != path+"-wal" {
		t.Fatalf("got the files %v and then %v, want the same database and its journal", infos[0].Files, files)
	}
	if infos[0].Fingerprint == infos[1].Fingerprint {
		t.Error("a further call left the fingerprint as it was")
	}
}
