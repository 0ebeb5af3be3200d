package checkpoint

import (
	"context"
	"io"
	"strconv"
	"strings"
)

// These read the checkpoints of any run, a little at a time. Paths start at the project's root, and none leads above it.

// Changes lists the files that differ between two checkpoints, and reads none of them.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	return r.reader().Changes(ctx, from, to)
}

// ReadPatch gives read the unified diff of one file, of which it may take as little as it likes.
func (r *Repo) ReadPatch(ctx context.Context, from, to, path string, read func(io.Reader) error) error {
	// --text, or a line in .gitattributes could hide the file's changes.
	return r.reader().stream(ctx, read, "diff-tree", "-r", "--patch", "--text", "--no-renames", "--relative", "--end-of-options", from, to, "--", ":(literal)"+path)
}

// File is a regular file in a checkpoint.
type File struct {
	Path string
	Size int64
	id   string
}

// Files lists those under a folder, without its symlinks.
func (r *Repo) Files(ctx context.Context, tree, folder string) (files []File, err error) {
	entries, err := r.reader().list(ctx, "ls-tree", "-r", "-z", "--long", "--end-of-options", tree, folder+"/")
	for _, entry := range entries {
		header, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(header); len(fields) == 4 && strings.HasPrefix(fields[0], "100") {
			size, _ := strconv.ParseInt(fields[3], 10, 64) // A blob has one.
			files = append(files, File{path, size, fields[2]})
		}
	}
	return files, err
}

// ReadFile gives read the content of a file that Files has listed.
func (r *Repo) ReadFile(ctx context.Context, file File, read func(io.Reader) error) error {
	return r.reader().stream(ctx, read, "cat-file", "blob", file.id)
}

// WritePatch writes the whole difference between two checkpoints, in a form
// that `git apply` takes.
func (r *Repo) WritePatch(ctx context.Context, w io.Writer, from, to string) error {
	cmd := r.reader().command(ctx, "diff-tree", "--patch", "--binary", "--find-renames", "--end-of-options", from, to)
	cmd.Stdout = w
	return cmd.Run()
}

// Has reports whether a checkpoint is in this repository.
func (r *Repo) Has(ctx context.Context, tree string) bool {
	_, err := r.reader().git(ctx, "cat-file", "-e", "--end-of-options", tree+"^{tree}")
	return tree != "" && err == nil
}
