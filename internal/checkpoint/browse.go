package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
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
	return r.stream(ctx, read, "diff-tree", "-r", "--patch", "--text", "--no-renames", "--relative", "--end-of-options", from, to, "--", ":(literal)"+path)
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
	return r.stream(ctx, read, "cat-file", "blob", file.id)
}

func (r *Repo) stream(ctx context.Context, read func(io.Reader) error, args ...string) error {
	cmd := r.reader().command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	readErr := read(stdout)
	if _, err := stdout.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		_ = cmd.Process.Kill() // It holds no lock.
		_ = cmd.Wait()
		return readErr
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return readErr
}
