// Package catalog copies workflows from a git repository into a project, and keeps
// the lock file that says where they came from. The repository is not trusted.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// Address is a place in a repository.
type Address struct {
	// URL may be a folder, from the project's root.
	URL  string `json:"url"`
	Path string `json:"path,omitempty"`
	// Ref is empty for the default branch.
	Ref string `json:"ref,omitempty"`
}

var (
	// authority ends where a URL's path begins, so that git@host is not taken for a ref.
	authority = lazy.Regexp(`^([^/:]+://[^/]*|[^/:]+:)`)
	refName   = lazy.Regexp(`^[\pL\pN_][\pL\pM\pN_./+-]*$`)
	control   = lazy.Regexp(`\pC`)
)

// ParseAddress reads URL[//PATH][@REF].
func ParseAddress(text string) (Address, error) {
	var a Address
	head := authority().FindString(text)
	rest := text[len(head):]
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		if rest, a.Ref = rest[:at], rest[at+1:]; a.Ref == "" {
			return a, errors.New("nothing follows @. Name a branch, a tag or a whole commit id, or leave @ out")
		}
	}
	rest, inside, _ := strings.Cut(rest, "//")
	if a.URL, a.Path = head+strings.TrimSuffix(rest, "/"), path.Clean(inside); a.Path == "." {
		a.Path = ""
	}
	return a, a.check()
}

// check is for what a person types and for what a lock file holds.
func (a Address) check() error {
	head := authority().FindString(a.URL)
	scheme, host, hasScheme := strings.Cut(head, "://")
	switch {
	case strings.HasPrefix(scheme, "http") && strings.Contains(host, "@"):
		return errors.New("the URL has a user or a token, which would be saved in the lock file. Leave it out: git asks its credential helper")
	case a.URL == "" || a.URL[0] == '-' || control().MatchString(a.URL),
		hasScheme && !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, scheme),
		!hasScheme && head != "" && strings.HasPrefix(a.URL[len(head):], ":"): // HELPER::ADDRESS names a program.
		return fmt.Errorf("%s is not a repository's address. Give an https, ssh, git or file URL, or a folder", yamlfile.Quote(a.URL))
	case a.Path != "" && (!fs.ValidPath(a.Path) || control().MatchString(a.Path) || strings.Contains(a.Path, `\`)):
		return fmt.Errorf("%s is not a path inside the repository. Write it from the root, as in URL//workflows/ship.yaml", yamlfile.Quote(a.Path))
	case a.Ref != "" && !refName().MatchString(a.Ref):
		return fmt.Errorf("%s is not a branch, a tag or a commit id", yamlfile.Quote(a.Ref))
	}
	return nil
}

// IsFolder reports whether the URL is a path on this machine.
func (a Address) IsFolder() bool { return !authority().MatchString(a.URL) }

// Same reports whether both are one place, at whichever ref.
func (a Address) Same(b Address) bool { return a.URL == b.URL && a.Path == b.Path }

func (a Address) String() string {
	text := a.URL
	if a.Path != "" {
		text += "//" + a.Path
	}
	if a.Ref != "" {
		text += "@" + a.Ref
	}
	return text
}
