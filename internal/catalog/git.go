package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/proc"
)

const (
	maxDownload = 200 << 20
	// maxRead limits a folder's listing, and the sum of the files that are read.
	maxRead = 16 << 20
)

var errTooLarge = errors.New("the repository is over 200 MiB. Keep the workflows in a smaller one")

// noSuchRef is what git says of a name, or of a commit id, once it has reached the repository.
var noSuchRef = lazy.Regexp(`(?i)couldn't find remote ref|not our ref|request for unadvertised object`)

// clone is one commit in a bare repository of our own. Nothing is ever checked out,
// so no hook, filter, submodule or link of the source's has any effect.
type clone struct {
	project Project
	gitDir  string
	commit  string
}

func (p Project) clone(ctx context.Context, from Address, gitDir string) (*clone, error) {
	c := &clone{project: p, gitDir: gitDir}
	if _, err := c.git(ctx, "", "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	if err := c.download(ctx, from, maxDownload); err != nil {
		return nil, err
	}
	commit, err := c.git(ctx, "", "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	c.commit = strings.TrimSpace(commit)
	return c, err
}

func (c *clone) download(ctx context.Context, from Address, limit int64) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			if sizeOf(c.gitDir) > limit {
				stop(errTooLarge)
			}
		}
	}()
	_, err := c.git(ctx, "", "fetch", "--quiet", "--keep", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc",
		"--", from.URL, cmp.Or(from.Ref, "HEAD"))
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && noSuchRef().MatchString(err.Error()):
		return driver.Usagef("%s has no %s. After @, name a branch, a tag or a whole commit id", from.URL, cmp.Or(from.Ref, "default branch"))
	case err != nil:
		return fmt.Errorf("%w\nCheck the URL, and that git can reach it", err)
	case sizeOf(c.gitDir) > limit:
		return errTooLarge
	}
	return nil
}

func sizeOf(dir string) (size int64) {
	// Git renames files as it works, so some are gone by the time that they are looked at.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// blob is an entry of a folder.
type blob struct {
	path, id string
	regular  bool
	size     int
}

// list returns what is directly in a folder, and nothing if there is no such folder.
func (c *clone) list(ctx context.Context, dir string) (blobs []blob, err error) {
	args := []string{"ls-tree", "-z", "--long", "--full-tree", c.commit}
	if dir != "." {
		args = append(args, "--", dir+"/")
	}
	out, err := c.git(ctx, "", args...)
	for record := range strings.SplitSeq(out, "\x00") {
		about, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 4 && fields[1] != "tree" {
			size, _ := strconv.Atoi(fields[3]) // A submodule has none.
			blobs = append(blobs, blob{path: path, id: fields[2], regular: strings.HasPrefix(fields[0], "100"), size: size})
		}
	}
	return blobs, err
}

// read returns the content of each blob, by path.
func (c *clone) read(ctx context.Context, blobs []blob) (map[string][]byte, error) {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	out, err := c.git(ctx, ids.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, b := range blobs {
		rest, found := strings.CutPrefix(out, fmt.Sprintf("%s blob %d\n", b.id, b.size))
		if !found || len(rest) <= b.size {
			return nil, fmt.Errorf("git could not read %s", b.path)
		}
		files[b.path], out = []byte(rest[:b.size]), rest[b.size+1:]
	}
	return files, nil
}

// git keeps the user's settings, which hold credentials and proxies.
func (c *clone) git(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=/dev/null", "--literal-pathspecs", "--git-dir", c.gitDir}, args...)...)
	cmd.Env = append(proc.GitEnv(c.project.Env), "LANGUAGE=en") // noSuchRef reads its messages.
	var out, complaint boundedBuffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.project.Root, strings.NewReader(input), &out, &complaint, time.Second
	err := cmd.Run()
	switch {
	case out.full:
		return "", errors.New("there is over 16 MiB to read. Name a folder that has only workflows, as in URL//workflows")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // ssh may leave a shared connection open.
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(clip.Tail(strings.TrimSpace(complaint.held.String()), 2000), err.Error()))
	}
	return out.held.String(), nil
}

type boundedBuffer struct {
	held bytes.Buffer
	full bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.full = b.full || b.held.Len()+len(data) > maxRead; b.full {
		return 0, bytes.ErrTooLarge
	}
	return b.held.Write(data)
}
