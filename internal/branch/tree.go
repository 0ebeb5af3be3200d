package branch

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"path"
	"strings"
)

// version is a file's mode and content. The zero version is a file that is absent.
type version struct{ Mode, ID string }

func (v version) absent() bool    { return v == version{} }
func (v version) regular() bool   { return strings.HasPrefix(v.Mode, "100") }
func (v version) submodule() bool { return v.Mode == "160000" }

// change is what happens to one file. Path starts at the repository's top.
type change struct {
	Path     string
	Old, New version
}

// files is the content of a tree or an index, by path.
type files map[string]version

func (g git) readTree(ctx context.Context, tree string) (files, error) {
	if tree == "" {
		return files{}, nil
	}
	records, err := g.list(ctx, "ls-tree", "-r", "-z", tree)
	content := make(files, len(records))
	for _, record := range records {
		header, file, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header) // MODE TYPE ID
		content[file] = version{fields[0], fields[2]}
	}
	return content, err
}

// diff returns the changes between two trees, sorted by path.
func (g git) diff(ctx context.Context, from, to string) ([]change, error) {
	records, err := g.list(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to, "--")
	var changes []change
	for ; len(records) >= 2; records = records[2:] {
		fields := strings.Fields(records[0][1:]) // :OLDMODE NEWMODE OLDID NEWID STATUS
		c := change{records[1], version{fields[0], fields[2]}, version{fields[1], fields[3]}}
		switch fields[4] {
		case "A":
			c.Old = version{}
		case "D":
			c.New = version{}
		}
		changes = append(changes, c)
	}
	return changes, err
}

// fit sets apart the changes that need a file where a folder stays, or a folder
// where a file stays. Git would make room for them by dropping what is there.
func (f files) fit(changes []change) (fitting []change, blocked []string) {
	staying := maps.Clone(f)
	for _, c := range changes {
		if c.New.absent() {
			delete(staying, c.Path)
		}
	}
	folders := map[string]bool{}
	for file := range staying {
		for folder := range parents(file) {
			folders[folder] = true
		}
	}
	for _, c := range changes {
		collides := folders[c.Path]
		for folder := range parents(c.Path) {
			collides = collides || !staying[folder].absent()
		}
		if collides && !c.New.absent() {
			blocked = append(blocked, c.Path)
		} else {
			fitting = append(fitting, c)
		}
	}
	return fitting, blocked
}

// parents yields the folders that hold file, without the top.
func parents(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if !yield(folder) {
				return
			}
		}
	}
}

// indexInfo is the input with which `update-index -z --index-info` makes changes.
func indexInfo(changes []change) string {
	var info strings.Builder
	for _, c := range changes {
		entry := c.New
		if entry.absent() {
			entry = version{"0", c.Old.ID}
		}
		fmt.Fprintf(&info, "%s %s\t%s\x00", entry.Mode, entry.ID, c.Path)
	}
	return info.String()
}
