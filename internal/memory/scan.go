package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/terms"
)

const (
	// fewNotes is how many files are cheap enough to look at before each search.
	fewNotes = 300
	// coarsestClock is that of a file system. Within it, a second change may leave a file's time as it was.
	coarsestClock = 2 * time.Second
	// notesPerCommit lets a caller that runs out of time leave the next one less to do.
	notesPerCommit = 500
)

// stampOf changes when a file does. It is empty for one that is too new to be sure of.
func stampOf(info fs.FileInfo) string {
	if time.Since(info.ModTime()).Abs() < coarsestClock {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}

func (x *index) folderStamp() (string, error) {
	info, err := os.Lstat(x.dir())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is a link or a file. Make it a folder", Folder)
	}
	return stampOf(info), nil
}

// catchUp scans, unless the folder is large and its own time says that no file was added, removed or
// replaced. That misses a file that was rewritten in place, which git never does.
func (x *index) catchUp() error {
	now, err := x.folderStamp()
	then, metaErr := x.meta("folder")
	if err = errors.Join(err, metaErr); err != nil || now != "" && now == then {
		return err
	}
	return x.scan()
}

// scan makes the index agree with the files.
func (x *index) scan() error {
	folder, err := x.folderStamp()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(x.dir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var key string
	var r row
	rows := map[string]row{}
	if err := x.each(`SELECT key, id, stamp, digest FROM notes`, nil, []any{&key, &r.id, &r.stamp, &r.digest}, func() { rows[key] = r }); err != nil {
		return err
	}
	changed := 0
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !isNoteName(entry.Name()) {
			continue
		}
		key, stamp := strings.TrimSuffix(entry.Name(), extension), stampOf(info)
		old := rows[key]
		if delete(rows, key); stamp != "" && stamp == old.stamp {
			continue
		}
		err = x.put(key, stamp, old)
		if changed++; err == nil && changed%notesPerCommit == 0 {
			err = x.exec("COMMIT; BEGIN")
		}
		if err != nil {
			return err
		}
	}
	for _, gone := range rows {
		if err := x.remove(gone.id); err != nil {
			return err
		}
	}
	if len(entries) <= fewNotes {
		folder = ""
	}
	return x.setMeta("folder", folder)
}

// row is what the index knows of a file. The digest is empty for one that is no note.
type row struct {
	id            int64
	stamp, digest string
}

func (x *index) put(key, stamp string, old row) error {
	note, problem := x.read(key)
	text, digest := searchText(note), ""
	if problem == nil {
		digest = digestOf(text)
	}
	if old.id != 0 && digest == old.digest {
		return x.exec(`UPDATE notes SET stamp = ?1 WHERE id = ?2 AND stamp != ?1`, stamp, old.id)
	}
	if err := x.remove(old.id); err != nil {
		return err
	}
	id, err := single[int64](x, `INSERT INTO notes (key, stamp, digest) VALUES (?, ?, ?) RETURNING id`, key, stamp, digest)
	if err != nil || problem != nil {
		return err
	}
	for _, tag := range note.Tags {
		if err := x.exec(`INSERT INTO tags VALUES (?, ?)`, id, tag); err != nil {
			return err
		}
	}
	return x.exec(`INSERT INTO words (rowid, terms) VALUES (?, ?)`, id, strings.Join(terms.Of(text), " "))
}

func searchText(note Note) string { return note.Text + "\n" + strings.Join(note.Tags, "\n") }

func (x *index) remove(id int64) error {
	if id == 0 {
		return nil
	}
	return x.exec(`DELETE FROM notes WHERE id = ?1; DELETE FROM tags WHERE id = ?1; DELETE FROM words WHERE rowid = ?1;
		DELETE FROM vectors WHERE id = ?1; DELETE FROM sketches WHERE id = ?1`, id)
}
