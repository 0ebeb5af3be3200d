package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
)

// indexFile is named for its schema and for how terms are made: a change to either needs a new name.
const indexFile = "index-1.db"

const schema = `
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tags (id INTEGER, tag TEXT, PRIMARY KEY (id, tag)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_tag ON tags (tag);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (terms, content='', contentless_delete=1, tokenize=ascii);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS sketches (id INTEGER PRIMARY KEY, bits BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS learned (run TEXT, attempt INTEGER, digest TEXT, PRIMARY KEY (run, attempt)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_digest ON learned (digest);
CREATE TABLE IF NOT EXISTS uses (key TEXT, run TEXT, attempt INTEGER, helped INTEGER, PRIMARY KEY (key, run, attempt)) WITHOUT ROWID;`

// lockWait outlasts another process's indexing of tens of thousands of notes.
const lockWait = 20 * time.Second

// index is the database, while this goroutine alone has it.
type index struct {
	Store
	ctx context.Context
	db  *sql.Conn
}

// use runs work on an index that is up to date, in one transaction. If the
// database turns out to be damaged, work runs once more on a new one.
//
// A lock of our own, and not SQLite's, makes it safe to delete the file, and also covers writing notes.
func (s Store) use(ctx context.Context, work func(*index) error) error {
	if err := os.MkdirAll(s.Home, 0o700); err != nil {
		return err
	}
	waiting, stop := context.WithTimeout(ctx, lockWait)
	defer stop()
	lock := flock.New(filepath.Join(s.Home, "lock"))
	if _, err := lock.TryLockContext(waiting, 2*time.Millisecond); err != nil {
		return fmt.Errorf("lock the index of memory: %w", err)
	}
	defer lock.Close()
	path := filepath.Join(s.Home, indexFile)
	err := s.open(ctx, path, work)
	if _, damaged := errors.AsType[*sqlite.Error](err); (damaged || errors.Is(err, errGarbled)) && ctx.Err() == nil {
		if err = errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-journal")); err == nil {
			err = s.open(ctx, path, work)
		}
	}
	return err
}

func (s Store) open(ctx context.Context, path string, work func(*index) error) error {
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?_pragma=synchronous(off)")
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	x := &index{Store: s, ctx: ctx, db: conn}
	if err := x.exec("BEGIN;" + schema); err != nil {
		return err
	}
	for _, step := range []func(*index) error{(*index).readJournal, (*index).catchUp, work} {
		if err := step(x); err != nil {
			return err
		}
	}
	return x.exec("COMMIT")
}

// errGarbled is damage that SQLite does not notice.
var errGarbled = errors.New("the index of memory is damaged")

// exec and each spare the driver a goroutine for each statement: they are short, so ctx is checked between them.
func (x *index) exec(statement string, args ...any) error {
	if err := x.ctx.Err(); err != nil {
		return err
	}
	_, err := x.db.ExecContext(context.WithoutCancel(x.ctx), statement, args...)
	return err
}

// each scans every row of a query into the same places, and calls visit.
func (x *index) each(query string, args, into []any, visit func()) error {
	if err := x.ctx.Err(); err != nil {
		return err
	}
	rows, err := x.db.QueryContext(context.WithoutCancel(x.ctx), query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return errors.Join(errGarbled, err)
		}
		visit()
	}
	return rows.Err()
}

func column[T any](x *index, query string, args ...any) (values []T, err error) {
	var value T
	err = x.each(query, args, []any{&value}, func() { values = append(values, value) })
	return values, err
}

// single returns the zero value if there is no row.
func single[T any](x *index, query string, args ...any) (value T, err error) {
	err = x.each(query, args, []any{&value}, func() {})
	return value, err
}

func (x *index) meta(name string) (string, error) {
	return single[string](x, `SELECT value FROM meta WHERE name = ?`, name)
}

func (x *index) setMeta(name, value string) error {
	if old, err := x.meta(name); err != nil || old == value {
		return err
	}
	return x.exec(`INSERT OR REPLACE INTO meta VALUES (?, ?)`, name, value)
}

// withPrefix returns keys in order, so the one that is the prefix itself comes first.
func (x *index) withPrefix(prefix string, limit int) ([]string, error) {
	return column[string](x, `SELECT key FROM notes WHERE key >= ? AND key < ? ORDER BY key LIMIT ?`, prefix, prefix+"\U0010FFFF", limit)
}
