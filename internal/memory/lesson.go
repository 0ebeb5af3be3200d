package memory

import (
	"context"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/terms"
)

// leastLikeness is the share of telling terms at which two lessons are one.
const leastLikeness = 0.75

// Lesson is a failure, and the work after which the same checks passed.
type Lesson struct {
	Evidence
	Workflow, Subject string
	Failure, Fix      string
	Files             []string
}

// machinePath matches a path under the usual top folders, and not a route such as /api/users.
var machinePath = lazy.Regexp(`(^|[^\w.~$/:-]|file://)/(?:Library|Users|Volumes|app|builds?|dev/shm|etc|home|media|mnt|nix|opt|private|root|run|snap|srv|tmp|usr|var|work|workspaces?)(?:/[\w.@+~-]+)*(/[\w.@+~-]+)`)

// text is short enough to be recalled whole, as a rule.
func (l Lesson) text(clean func(string) string) string {
	const maxSubject, maxFailure, maxFix, mostFiles = 160, 450, 300, 6
	scrub := func(text string) string { return machinePath().ReplaceAllString(tidy(clean(text)), "$1…$2") }
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\nStep %s failed:\n\n", clip.Line(scrub(l.Subject), maxSubject), oneLine(l.Step))
	for line := range strings.Lines(clip.Middle(scrub(l.Failure), maxFailure)) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			fmt.Fprintf(&text, "    %s\n", line)
		}
	}
	if fix := clip.Line(scrub(l.Fix), maxFix); fix != "" {
		fmt.Fprintf(&text, "\nWhat fixed it: %s\n", fix)
	}
	var files []string
	for _, file := range l.Files[:min(len(l.Files), mostFiles)] {
		files = append(files, oneLine(clean(file)))
	}
	if more := len(l.Files) - len(files); more > 0 {
		files = append(files, fmt.Sprint(more, " more"))
	}
	fmt.Fprintf(&text, "\nChanged: %s", strings.Join(files, ", "))
	return tidy(text.String())
}

// Keep writes a lesson down, or adds its evidence to one that says much the same, and returns that note's
// file. It returns "" for a lesson that has been kept before, even if it has been forgotten since.
func (s Store) Keep(ctx context.Context, l Lesson) (file string, err error) {
	text := l.text(s.Clean)
	err = s.use(ctx, func(x *index) error {
		if kept, err := single[bool](x, `SELECT 1 FROM learned WHERE run = ? AND attempt = ?`, l.Run, l.Attempt); err != nil || kept {
			return err
		}
		note, err := x.twinOf(text)
		switch {
		case err != nil:
		case note.Key != "":
			err = s.addEvidence(note, l.Evidence)
		default:
			note.Key = keyFor(text, fmt.Sprint(l.Run, " ", l.Attempt))
			err = s.write(note.Key, header{V: version, Tags: tidyTags([]string{l.Workflow, l.Step}), Evidence: []Evidence{l.Evidence}}, text)
		}
		if err != nil {
			return err
		}
		file = Folder + "/" + note.Key + extension
		// The digest is of our own words, so a twin that somebody else wrote gains no standing.
		return x.enter(entry{Run: l.Run, Attempt: l.Attempt, Learned: digestOf(text)})
	})
	return file, err
}

// twinOf returns the lesson that has much the same failure and fix, whatever its task was, or the zero Note.
func (x *index) twinOf(text string) (twin Note, err error) {
	substance := func(text string) []string {
		_, rest, _ := strings.Cut(text, "\n")
		return telling(rest)
	}
	own, best := substance(text), leastLikeness
	keys, err := x.withTerms(append(own, terms.Of(text)...), candidates)
	for _, key := range keys {
		note, problem := x.read(key)
		if problem != nil || len(note.Evidence) == 0 {
			continue
		}
		if note.Text == text {
			return note, err
		}
		if likeness := terms.Similarity(own, substance(note.Text)); likeness >= best {
			twin, best = note, likeness
		}
	}
	return twin, err
}
