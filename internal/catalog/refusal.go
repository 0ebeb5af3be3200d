package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
)

// refusal says why a file cannot be written, and what to do about it.
type refusal struct{ why, next string }

func (r refusal) Error() string { return r.why }

func yours(file, problem string) error {
	return refusal{path.Join(checkpoint.Folder, file) + " " + problem, "To take the source's version, move yours away and try again"}
}

// inUse refuses a file of another source's. shared says that the offer's address has it too, from before.
func inUse(file string, owner, offered Address, shared bool) error {
	why := fmt.Sprintf("%s is in use by %s", path.Join(checkpoint.Folder, file), owner)
	if owner.URL != offered.URL {
		return refusal{why, fmt.Sprintf("To follow this source in place of %s, remove that entry from %s, move its files away and try again",
			owner, path.Join(checkpoint.Folder, LockFile))}
	}
	moved, matched := owner, offered
	moved.Ref, matched.Ref = offered.Ref, owner.Ref
	switch {
	case owner.inStep(offered):
		return refusal{why + ", at another commit", fmt.Sprintf("Update that source first: ralphflow add --update %s", owner)}
	case shared:
		return refusal{why + ", at another ref", fmt.Sprintf("Addresses that share a file need one ref. To change it, move that file away, try again, and then: ralphflow add %s", moved)}
	}
	return refusal{why + ", at another ref", fmt.Sprintf("Take that ref: ralphflow add %s\nOr move that source first: ralphflow add %s", matched, moved)}
}

// inStep reports whether both follow one ref of one repository, so that an update suits both.
func (a Address) inStep(b Address) bool {
	return a.URL == b.URL && cmp.Or(a.Ref, "HEAD") == cmp.Or(b.Ref, "HEAD")
}

// refuse lists the problems, and then each way out once.
func refuse(problems []error) error {
	steps := []string{"Nothing was changed."}
	for _, problem := range problems {
		if r, ok := errors.AsType[refusal](problem); ok && !slices.Contains(steps, r.next) {
			steps = append(steps, r.next)
		}
	}
	return fmt.Errorf("%w\n%s", errors.Join(problems...), strings.Join(steps, "\n"))
}
