package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxGuardMounts caps the mounts made for ReadOnly. bubblewrap rereads the mount
// table for each, so 64 add about 30 ms to a command and 1,000 over 2 s.
const maxGuardMounts = 64

// mounts returns bubblewrap's options for the paths as they are now.
func (b *Sandbox) mounts() []string {
	writable := writableRoots(b.Writable)
	readOnly, pins := guards(b.ReadOnly, writable)
	var options []string
	bind := func(option string, paths []string) {
		for _, path := range paths {
			options = append(options, option, path, path)
		}
	}
	// A mount point cannot be renamed even when a later mount covers it. Left
	// in view, a pin would also make moving a file into its folder fail.
	bind("--ro-bind-try", pins)
	bind("--bind-try", writable)
	bind("--ro-bind-try", readOnly)
	return options
}

// writableRoots resolves paths, less those that lie in another or pass a link that does.
func writableRoots(paths []string) []string {
	var found []route
	var targets, roots []string
	for _, path := range paths {
		if r, ok := follow(path); ok {
			found, targets = append(found, r), append(targets, r.target)
		}
	}
	for _, r := range found {
		if !slices.ContainsFunc(r.links, func(link string) bool { return inAny(link, targets) }) {
			roots = append(roots, r.target)
		}
	}
	slices.Sort(roots)
	var outermost []string
	for _, root := range roots {
		if !inAny(root, outermost) {
			outermost = append(outermost, root)
		}
	}
	return outermost
}

// guards returns the paths to mount read-only, and the folders above them to
// pin, which could otherwise be renamed to make way for a copy.
func guards(paths, writable []string) (readOnly, pins []string) {
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err != nil || inAny(target, readOnly) {
			continue
		}
		holdsWritable := slices.ContainsFunc(writable, func(root string) bool { return inside(root, target) })
		if !holdsWritable && !inAny(target, writable) {
			continue
		}
		var above []string
		for dir := filepath.Dir(target); inAny(dir, writable) && !slices.Contains(writable, dir); dir = filepath.Dir(dir) {
			if !slices.Contains(pins, dir) {
				above = append(above, dir)
			}
		}
		if len(readOnly)+len(pins)+len(above) >= maxGuardMounts {
			break
		}
		readOnly, pins = append(readOnly, target), append(pins, above...)
	}
	return readOnly, pins
}

// route is where a path leads, and the symlinks on the way.
type route struct {
	target string
	links  []string
}

// follow fails for a path that is relative or leads nowhere.
func follow(path string) (r route, ok bool) {
	const maxLinks = 40
	r.target = "/"
	for names := strings.Split(path, "/"); len(names) > 0; {
		next := filepath.Join(r.target, names[0])
		names = names[1:]
		link, err := os.Readlink(next)
		if err != nil {
			r.target = next
			continue
		}
		if r.links = append(r.links, next); len(r.links) > maxLinks {
			return r, false
		}
		if filepath.IsAbs(link) {
			r.target = "/"
		}
		names = append(strings.Split(link, "/"), names...)
	}
	_, err := os.Lstat(r.target)
	return r, err == nil && filepath.IsAbs(path)
}

// inside reports whether a clean path is folder or lies below it.
func inside(path, folder string) bool {
	const separator = string(filepath.Separator)
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, separator))
	return ok && (rest == "" || strings.HasPrefix(rest, separator))
}

func inAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return inside(path, folder) })
}
