package opencode

import (
	"bytes"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/record/recordtest"
)

const version1 = `
CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, title text, time_created integer);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
INSERT INTO session VALUES ('root', NULL, '/code/shop', 'SECRET', 1796115600000), ('child', 'root', '/tmp', '', 1796115603000),
	('grandchild', 'child', '/tmp', '', 1796115604000);`

const version2 = `
CREATE TABLE session_v2 (id text PRIMARY KEY, parent_id text, directory text, time_created integer);
CREATE TABLE session_message (id text PRIMARY KEY, session_id text, type text, seq integer, time_created integer, data text);
INSERT INTO session_v2 VALUES ('root', NULL, '/code/shop', 1796115600000);`

func insert(session string, second int, data string) string {
	return fmt.Sprintf("INSERT INTO message VALUES ('m%d', '%s', %[1]d, '%[3]s');", second, session, data)
}

// create gives a database that stays open, as OpenCode holds its own.
func create(t testing.TB, statements ...string) (db *sql.DB, path string) {
	path = filepath.Join(t.TempDir(), "opencode #1.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	execute(t, db, "PRAGMA journal_mode = WAL;"+strings.Join(statements, ""))
	return db, path
}

func execute(t testing.TB, db *sql.DB, statements string) {
	t.Helper()
	if _, err := db.ExecContext(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, path string) []string {
	calls, rest := recordtest.LoadFiles(t, Database, &record.File{Path: path, DiskPath: path})
	return slices.Concat(calls, rest)
}

// folderOf gives the files beside a database. The shared index of its journal counts only
// by its name, since every reader marks in it how far it reads.
func folderOf(t *testing.T, path string) map[string]string {
	files := map[string]string{}
	recordtest.Walk(t, filepath.Dir(path), func(path string, data []byte) {
		if files[path] = string(data); strings.HasSuffix(path, "-shm") {
			files[path] = ""
		}
	})
	return files
}

func TestADatabaseAtRestIsLeftAsItWas(t *testing.T) {
	db, path := create(t, version1, insert("root", 1, answer(1, usual)), insert("grandchild", 5, answer(5, usual)), insert("root", 7, `{"role":"assis`))
	db.Close()
	before := folderOf(t, path)
	recordtest.Match(t, load(t, path), []string{
		"session=root thread=main 10/60/30/9 project=shop", "session=root thread=grandchild project=shop", "line 3: cut short",
	})
	if !maps.Equal(folderOf(t, path), before) || len(before) != 1 {
		t.Error("the folder has changed")
	}
}

func TestADatabaseIsReadWhileItIsWritten(t *testing.T) {
	db, path := create(t, version1, insert("root", 1, answer(1, usual)))
	execute(t, db, "BEGIN IMMEDIATE;"+insert("root", 5, answer(5, usual)))
	before := folderOf(t, path)
	if strings.Contains(before[path], "gpt-5.5") || !strings.Contains(before[path+"-wal"], "gpt-5.5") {
		t.Fatal("the message should be in the journal alone")
	}
	recordtest.Match(t, load(t, path), []string{"at=1"})
	if !maps.Equal(folderOf(t, path), before) {
		t.Error("the folder has changed")
	}
	execute(t, db, "COMMIT")
	recordtest.Match(t, load(t, path), []string{"at=1", "at=5"})
	var blocked, pages, moved int
	if err := db.QueryRowContext(t.Context(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, &pages, &moved); err != nil || blocked != 0 {
		t.Errorf("the writer cannot empty its journal: %v", err)
	}
}

func TestAnUpgradedDatabaseCountsEachCallOnce(t *testing.T) {
	row := func(typ string, second int) string {
		return fmt.Sprintf(`INSERT INTO session_message VALUES ('n%d', 'root', '%s', %[1]d, %[1]d, '{"model":{"id":"gpt-5.5","variant":"low"},"content":[{"text":"SECRET"}],`+
			`"time":{"created":17961156%02[1]d000},%[3]s}');`, second, typ, counts(5, 0))
	}
	_, path := create(t, version1, version2, insert("root", 1, answer(1, usual)), row("assistant", 1), row("user", 8), row("assistant", 9))
	recordtest.Match(t, load(t, path), []string{"at=1 10/60/30/9", "at=9 turn=n8 model=gpt-5.5 effort=low 10/60/30/9"})
}

// The pages of the other tables are destroyed, so any look at them would be an error.
func TestCredentialsAreNeverOpened(t *testing.T) {
	const pageSize = 4096
	statements := version1 + insert("root", 1, answer(1, usual))
	others := []string{"credential", "account", "control_account", "part"}
	for _, table := range others {
		statements += fmt.Sprintf("CREATE TABLE %s (value text); INSERT INTO %[1]s VALUES ('destroy me');", table)
	}
	db, path := create(t, statements)
	db.Close()
	data, destroyed := []byte(folderOf(t, path)[path]), 0
	for page := range slices.Chunk(data, pageSize) {
		if bytes.Contains(page, []byte("destroy me")) {
			clear(page)
			destroyed++
		}
	}
	if err := os.WriteFile(path, data, 0o666); err != nil || destroyed != len(others) {
		t.Fatal(destroyed, err)
	}
	recordtest.Match(t, load(t, path), []string{"at=1"})
}

func TestOtherAndDamagedDatabasesAreRefused(t *testing.T) {
	_, path := create(t, "CREATE TABLE session (id text); CREATE TABLE credential (data text); CREATE VIEW message AS SELECT * FROM credential;")
	recordtest.Match(t, load(t, path), []string{"error: without OpenCode's tables;"})

	db, path := create(t, version1, insert("root", 1, answer(1, usual)))
	db.Close()
	if err := os.Truncate(path, 5000); err != nil {
		t.Fatal(err)
	}
	recordtest.Match(t, load(t, path), []string{"error: database cannot be read:"})
}

func FuzzDatabase(f *testing.F) {
	db, path := create(f, version1, insert("root", 1, answer(1, usual)))
	db.Close()
	sound, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint(len(sound)/2), []byte("damage"))
	f.Fuzz(func(t *testing.T, at uint, damage []byte) {
		data, path := slices.Clone(sound), filepath.Join(t.TempDir(), "opencode.db")
		copy(data[at%uint(len(data)):], damage)
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		load(t, path)
	})
}
