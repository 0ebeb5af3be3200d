package branch

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// replay makes a change to onto, which may be another version of the file than
// the change started from. ok is false if the two cannot be combined.
func (w workspace) replay(ctx context.Context, c change, onto version) (result version, ok bool, err error) {
	if result, ok = pick(c.Old, onto, c.New); ok {
		return result, true, nil
	}
	if !c.Old.regular() || !onto.regular() || !c.New.regular() {
		return version{}, false, nil
	}
	// A regular file has one of two modes, so they never conflict.
	result.Mode, _ = pick(c.Old.Mode, onto.Mode, c.New.Mode)
	if result.ID, ok = pick(c.Old.ID, onto.ID, c.New.ID); !ok {
		result.ID, err = w.mergeText(ctx, c.Old.ID, onto.ID, c.New.ID)
	}
	return result, result.ID != "", err
}

// pick merges values that have no parts.
func pick[T comparable](base, ours, theirs T) (merged T, ok bool) {
	switch {
	case ours == base, ours == theirs:
		return theirs, true
	case theirs == base:
		return ours, true
	}
	return merged, false
}

// mergeText returns the merged blob, or "" for blobs that conflict or are binary.
func (w workspace) mergeText(ctx context.Context, base, ours, theirs string) (string, error) {
	args := []string{"merge-file", "--stdout", "--quiet"}
	for _, id := range []string{ours, base, theirs} {
		content, err := w.run(ctx, "cat-file", "blob", id)
		if err != nil {
			return "", err
		}
		file := filepath.Join(w.temp, id)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return "", err
		}
		args = append(args, file)
	}
	merged, err := w.run(ctx, args...)
	// The exit code counts the conflicts, up to 127.
	const binary = 255
	if code := exitCode(err); code == binary || (code > 0 && code < 128) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	id, err := w.feed(ctx, strings.NewReader(merged), "hash-object", "-w", "--no-filters", "--stdin")
	return strings.TrimSpace(id), err
}
