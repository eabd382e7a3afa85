package opencode

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver, which needs no cgo

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// Database is OpenCode's SQLite database. Only its tables of sessions and of messages
// are queried: others hold credentials, and the table of parts holds the text.
var Database = &record.Format{
	Name: "opencode", Standing: record.AgentLog,
	Recognize: isDatabase,
	Read:      record.Read(readDatabase),
	Journal:   "-wal",
	Folders:   folders,
}

// folders adds the database that OPENCODE_DB names, which OpenCode finds from its own folder.
func folders(home string) []string {
	data := filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "opencode")
	places := append(record.Within(data, "opencode*.db"), filepath.Join(data, "storage", "message"))
	switch moved := os.Getenv("OPENCODE_DB"); {
	case filepath.IsAbs(moved):
		return append(places, moved)
	case moved != "":
		return append(places, filepath.Join(data, moved))
	}
	return places
}

// Journal is a write-ahead log, which SQLite reads as a part of its database. It is
// recognised so that the usage in it is not reported as passed over.
var Journal = &record.Format{
	Recognize: func(head record.Head) bool {
		return bytes.HasPrefix(head.Text, []byte("\x37\x7f\x06")) && strings.HasSuffix(head.Extension, "-wal")
	},
	Read: func(context.Context, *record.File) error {
		return fmt.Errorf("%w but a part of a database; name the database", tables.ErrNoTrace)
	},
}

// isDatabase leaves other programs' databases unopened. The schema of a new one may
// still be in its journal, so the name counts as well.
func isDatabase(head record.Head) bool {
	has := func(word string) bool { return bytes.Contains(head.Text, []byte(word)) }
	return bytes.HasPrefix(head.Text, []byte("SQLite format 3\x00")) &&
		(head.Named || strings.Contains(head.Name, "opencode") || has("session_id") && has("time_created") && has("message"))
}

// The tables that each version has. A database that was upgraded has both, with its old
// messages in each, and version 2 called its sessions by either name.
var (
	sessionTables = []string{"session", "session_v2"}
	messageTables = []string{"message", "session_message"}
)

func readDatabase(r *record.Reader) {
	if r.File.DiskPath == "" {
		r.Fail(record.NotCounted("a database can be read only as a plain file on a disk; unpack it"))
		return
	}
	err := inSnapshot(r.Context(), r.File.DiskPath, func(tx *sql.Tx) error {
		return (&database{Reader: r, tx: tx, sessions: map[string]session{}}).read()
	})
	if err != nil && !errors.Is(err, tables.ErrNoTrace) && r.Context().Err() == nil {
		err = fmt.Errorf("OpenCode's database cannot be read: %w; "+
			"copy it again with its -wal file, or use opencode export", err)
	}
	r.Fail(err)
}

// inSnapshot runs read on a database as it is at one moment, and changes nothing.
//
// A database with a journal is in use, or was left by a crash. SQLite then reads it
// as one more reader, which blocks no writer. With no journal it would create one that
// a reader cannot remove, so the file is read as one that cannot change, and that
// it did not is checked afterwards.
func inSnapshot(ctx context.Context, path string, read func(*sql.Tx) error) error {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return err
	}
	before, err := os.Stat(path)
	if err != nil {
		return err
	}
	options := "mode=ro&_pragma=busy_timeout(5000)&_pragma=query_only(1)&_pragma=trusted_schema(0)"
	_, walErr := os.Stat(path + "-wal")
	_, journalErr := os.Stat(path + "-journal")
	atRest := walErr != nil && journalErr != nil
	if atRest {
		options += "&immutable=1"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	err = read(tx)
	if after, statErr := os.Stat(path); atRest && (statErr != nil || !after.ModTime().Equal(before.ModTime())) {
		return errors.New("OpenCode started and changed it meanwhile, so try again")
	}
	return err
}

type database struct {
	*record.Reader
	tx       *sql.Tx
	sessions map[string]session
}

type session struct {
	parent, folder string
	began          model.Time
}

func (d *database) read() error {
	has := map[string]bool{} // a view of the same name could lead anywhere
	var name string
	err := d.each("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0", func() { has[name] = true }, &name)
	if err != nil {
		return err
	}
	if !has["session"] && !has["session_v2"] || !has["message"] && !has["session_message"] {
		return fmt.Errorf("%w: it is a database without OpenCode's tables; export its calls as CSV", tables.ErrNoTrace)
	}
	for _, table := range sessionTables {
		if has[table] && err == nil {
			err = d.readSessions(table)
		}
	}
	for _, table := range messageTables {
		if has[table] && err == nil {
			err = d.readMessages(table)
		}
	}
	return err
}

// each scans the rows of a query into the fields, and calls visit after each.
func (d *database) each(query string, visit func(), fields ...any) error {
	rows, err := d.tx.QueryContext(d.Context(), query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for !d.Failed() && rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

func (d *database) readSessions(table string) error {
	var id, created string
	var s session
	query := "SELECT ifnull(id, ''), ifnull(parent_id, ''), ifnull(directory, ''), ifnull(time_created, 0) FROM " + table
	return d.each(query, func() {
		began, _ := record.ParseTime(created) // it only breaks ties
		s.began = began.At
		d.sessions[id] = s
	}, &id, &s.parent, &s.folder, &created)
}

// readMessages lists the messages in order, and then fetches each, since sorting them
// with their data would copy their text to a temporary file.
func (d *database) readMessages(table string) error {
	role := "''"
	if table == "session_message" {
		role = "ifnull(type, '')"
	}
	fetch, err := d.tx.PrepareContext(d.Context(), fmt.Sprintf(
		"SELECT CASE WHEN octet_length(data) <= %d THEN data END FROM %s WHERE rowid = ?", record.MaxRecord, table))
	if err != nil {
		return err
	}
	defer fetch.Close()
	var (
		row                     int
		id, owner, typ, current string
		t                       thread
		data                    []byte
	)
	query := fmt.Sprintf("SELECT rowid, ifnull(id, ''), ifnull(session_id, ''), %s FROM %s ORDER BY session_id, "+
		"time_created, id", role, table)
	listErr := d.each(query, func() {
		if owner != current {
			t, current = d.thread(owner), owner
		}
		m := message{ID: record.Name(id), Type: record.Name(typ)}
		if d.At(row); err != nil || typ != "" && typ != "assistant" && typ != "compaction" {
			t.add(d.Reader, &m)
		} else if err = fetch.QueryRowContext(d.Context(), row).Scan(&data); err != nil {
			return
		} else if data == nil {
			d.Skip(record.ErrTooLarge)
		} else if d.Unmarshal(data, &m) {
			t.add(d.Reader, &m)
		}
	}, &row, &id, &owner, &typ)
	return cmp.Or(err, listErr)
}

// thread places a session. One with a parent is a subagent's, in the session of their root.
func (d *database) thread(id string) thread {
	const deepest = 100 // ends a circle of parents
	root := id
	for depth := 0; d.sessions[root].parent != "" && depth < deepest; depth++ {
		root = d.sessions[root].parent
	}
	s := d.sessions[root]
	t := thread{session: root, folder: record.Name(s.folder), began: s.began}
	if root != id {
		t.name = id
	}
	return t
}
