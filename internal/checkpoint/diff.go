package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
)

// maxPatchRead bounds the memory that a Diff takes.
const maxPatchRead = 2 << 20

// Change is what happened to one file.
type Change struct {
	// Status is git's letter: A added, M modified, D deleted, T changed in type.
	Status string
	// Path starts at the project's root.
	Path string

	oldMode, oldID string
}

// Diff is the difference between two trees.
type Diff struct {
	Changes []Change

	from, to string
	patch    string
	// partial is set when patch stops short of the last file.
	partial bool
}

// Diff compares two checkpoints.
func (s *Store) Diff(ctx context.Context, from, to string) (*Diff, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.diff(ctx, from, to)
}

func (s *Store) diff(ctx context.Context, from, to string) (*Diff, error) {
	if from == to {
		return &Diff{}, nil
	}
	if d := s.lastDiff; d != nil && d.from == from && d.to == to {
		return d, nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// --text, or a line in .gitattributes could hide a file's changes.
	cmd := s.command(ctx, "diff-tree", "-r", "-z", "--raw", "--patch", "--text", "--no-renames", "--relative", from, to)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	d := &Diff{from: from, to: to}
	readErr := d.read(bufio.NewReader(stdout))
	if d.partial || readErr != nil {
		stop()
	}
	if err := errors.Join(readErr, cmd.Wait()); err != nil && !d.partial {
		return nil, fmt.Errorf("git diff-tree: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	s.lastDiff = d
	return d, nil
}

// read takes ":OLDMODE NEWMODE OLDID NEWID STATUS\0PATH\0" records, then "\0" and the patch.
func (d *Diff) read(r *bufio.Reader) error {
	for {
		header, err := r.ReadString(0)
		if errors.Is(err, io.EOF) || header == "\x00" {
			break
		}
		path, pathErr := r.ReadString(0)
		fields := strings.Fields(strings.Trim(header, ":\x00"))
		if err = errors.Join(err, pathErr); err != nil || len(fields) != 5 {
			return errors.Join(err, fmt.Errorf("unexpected record %q", header))
		}
		d.Changes = append(d.Changes, Change{fields[4], strings.TrimSuffix(path, "\x00"), fields[0], fields[2]})
	}
	patch, err := io.ReadAll(io.LimitReader(r, maxPatchRead))
	d.patch, d.partial = string(patch), len(patch) == maxPatchRead
	return err
}

// Patch returns the unified diff in about limit bytes, without the files under
// the folder omit. Files share the room, so that a huge one hides no other.
func (d *Diff) Patch(limit int, omit string) string {
	const header = "\ndiff --git "
	var sections []string
	for _, section := range strings.Split("\n"+d.patch, header)[1:] {
		names, _, _ := strings.Cut(section, "\n")
		switch {
		case strings.HasPrefix(strings.TrimPrefix(names, `"`), "a/"+omit+"/"):
		case strings.ContainsRune(section, 0):
			sections = append(sections, names+"\n(a binary file)")
		default:
			sections = append(sections, section)
		}
	}
	share := fairShare(sections, limit)
	var patch strings.Builder
	partial := d.partial
	for _, section := range sections {
		if patch.Len() > limit+limit/4 {
			partial = true
			break
		}
		patch.WriteString(header + clip.Middle(section, share))
	}
	if partial {
		patch.WriteString("\n[… the diff is too long to show every file …]")
	}
	return strings.ToValidUTF8(strings.TrimSpace(patch.String()), "\uFFFD")
}

// fairShare is the largest size to which sections can be cut to fit in room,
// but never so small that one is no use.
func fairShare(sections []string, room int) int {
	const smallest = 600
	sizes := make([]int, len(sections))
	for i, section := range sections {
		sizes[i] = len(section)
	}
	slices.Sort(sizes)
	left := room
	for i, size := range sizes {
		if share := left / (len(sizes) - i); size > share {
			return max(share, smallest)
		}
		left -= size
	}
	return room
}

// Diff compares two checkpoints of any run, and needs no run to be open.
func (r *Repo) Diff(ctx context.Context, from, to string) (*Diff, error) {
	return (&Store{repo: r, index: filepath.Join(r.Home(), "no-index")}).diff(ctx, from, to)
}
