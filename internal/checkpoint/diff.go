package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
)

// What a Diff keeps in memory of one file's patch, and of all of them.
const (
	maxSection = 64 << 10
	maxPatch   = 4 << 20
)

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
	// sections has each file's patch, or its start.
	sections []string
	// partial is set when sections stops short of the last file.
	partial bool
}

// Diff compares two checkpoints.
func (s *Store) Diff(ctx context.Context, from, to string) (*Diff, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.diff(ctx, from, to)
}

// Changes is Diff without the patch, which costs the most.
func (s *Store) Changes(ctx context.Context, from, to string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	out, err := output(s.command(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--relative", "--end-of-options", from, to))
	if err != nil {
		return nil, err
	}
	var d Diff
	err = d.read(strings.NewReader(out))
	return d.Changes, err
}

func (s *Store) diff(ctx context.Context, from, to string) (*Diff, error) {
	if from == to {
		return &Diff{}, nil
	}
	if d := s.lastDiff; d != nil && d.from == from && d.to == to {
		return d, nil
	}
	d := &Diff{from: from, to: to}
	// --text, or a line in .gitattributes could hide a file's changes.
	if err := s.stream(ctx, d.read, "diff-tree", "-r", "-z", "--raw", "--patch", "--text", "--no-renames", "--relative", "--end-of-options", from, to); err != nil {
		return nil, err
	}
	s.lastDiff = d
	return d, nil
}

// read takes ":OLDMODE NEWMODE OLDID NEWID STATUS\0PATH\0" records, then "\0" and the patch.
func (d *Diff) read(out io.Reader) error {
	r := bufio.NewReader(out)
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
	return d.readSections(r)
}

func (d *Diff) readSections(r *bufio.Reader) error {
	var section []byte
	kept, cut := 0, 0
	flush := func() {
		if names, _, _ := bytes.Cut(section, []byte("\n")); bytes.IndexByte(section, 0) >= 0 {
			section = fmt.Appendf(nil, "%s\n(a binary file)\n", names)
		} else if cut > 0 {
			section = fmt.Appendf(section, "\n[… %d more bytes cut …]\n", cut)
		}
		if len(section) > 0 {
			d.sections = append(d.sections, string(section))
		}
		kept, section, cut = kept+len(section), section[:0], 0
	}
	for lineStart := true; kept < maxPatch; {
		piece, err := r.ReadSlice('\n')
		if lineStart && bytes.HasPrefix(piece, []byte(sectionStart)) {
			flush()
		}
		if len(section) < maxSection {
			section = append(section, piece...)
		} else {
			cut += len(piece)
		}
		if lineStart = err == nil; errors.Is(err, io.EOF) {
			flush()
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	d.partial = true
	return nil
}

const sectionStart = "diff --git "

// Patch returns the unified diff in about limit bytes, without the files under
// the folder omit. Files share the room, so that a huge one hides no other.
func (d *Diff) Patch(limit int, omit string) string {
	sections := slices.DeleteFunc(slices.Clone(d.sections), func(section string) bool {
		return strings.HasPrefix(strings.TrimPrefix(section[len(sectionStart):], `"`), "a/"+omit+"/")
	})
	share := fairShare(sections, limit)
	var patch strings.Builder
	partial := d.partial
	for _, section := range sections {
		if patch.Len() > limit+limit/4 {
			partial = true
			break
		}
		patch.WriteString(clip.Middle(section, share))
	}
	if partial {
		patch.WriteString("[… the diff is too long to show every file …]")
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

// Links returns the symlinks of a checkpoint.
func (s *Store) Links(ctx context.Context, tree string) (links []string, err error) {
	entries, err := s.list(ctx, "ls-tree", "-r", "-z", "--end-of-options", tree)
	for _, entry := range entries {
		if header, file, _ := strings.Cut(entry, "\t"); strings.HasPrefix(header, "120000") {
			links = append(links, file)
		}
	}
	return links, err
}
