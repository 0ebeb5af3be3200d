package memory

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func newStore(t *testing.T, notes map[string]string) Store {
	t.Helper()
	s := Store{Root: t.TempDir(), Home: filepath.Join(t.TempDir(), "odd ?#% name"), Clean: func(text string) string { return text }}
	for key, text := range notes {
		save(t, s, key, text)
	}
	return s
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func save(t *testing.T, s Store, key, text string) {
	t.Helper()
	must(t, os.MkdirAll(s.dir(), 0o777), os.WriteFile(s.path(key), []byte(text), 0o666))
}

func finds(t *testing.T, s Store, query string, want ...string) Found {
	t.Helper()
	found, err := s.Search(t.Context(), query, 0)
	if must(t, err); !slices.Equal(found.Keys(), want) {
		t.Fatalf("%q found %q, want %q", query, found.Keys(), want)
	}
	return found
}

func lesson(run string) Lesson {
	return Lesson{
		Evidence: Evidence{Run: run, Step: "green", Attempt: 2, Tree: "abc"}, Workflow: "tdd", Subject: "Task of " + run,
		Failure: "The router rejects handlers without a context", Fix: "Passed the context through", Files: []string{"api/router.go"},
	}
}

func keep(t *testing.T, s Store, l Lesson) string {
	t.Helper()
	file, err := s.Keep(t.Context(), l)
	must(t, err)
	return strings.TrimSuffix(strings.TrimPrefix(file, Folder+"/"), extension)
}

func TestSearchPutsKeysBeforeTagsBeforeWords(t *testing.T) {
	s := newStore(t, map[string]string{
		"cache": "Nothing.", "cache-keys": "Nothing either.", "tagged": "---\ntags: Cache, speed\n---\nNor here.", "worded": "Caching is on.", "zh": "数据库迁移",
	})
	finds(t, s, "cache", "cache", "tagged", "cache-keys", "worded")
	finds(t, s, "数据库", "zh")
	finds(t, s, "库", "zh")
	for _, query := range []string{`"`, `terms: x`, `a AND NOT (`, `*`, `%`, "'; DROP TABLE notes; --\x00", "\xff"} {
		finds(t, s, query)
	}
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	s := newStore(t, map[string]string{
		"bom": "\uFEFF---\r\ntags: [x]\r\n---\r\nOne\r\ntwo\r\n", "plain": "One\ntwo", "utf16": "\xff\xfeO\x00n\x00e\x00\n\x00t\x00w\x00o\x00",
		"newer": "---\nv: 2\n---\nOne", "huge": strings.Repeat("one ", maxFile), "blank": "\n",
	})
	must(t, os.Symlink(s.path("plain"), s.path("link")))
	notes, problems, err := s.List(t.Context())
	if must(t, err); len(notes) != 3 || len(problems) != 4 {
		t.Fatalf("got %v and %v", notes, problems)
	}
	for _, note := range notes {
		if note.Text != "One\ntwo" || note.Standing != Unverified {
			t.Errorf("got %+v", note)
		}
	}
}

func TestTheIndexFollowsTheFiles(t *testing.T) {
	for _, others := range []int{0, fewNotes} {
		s, past := newStore(t, map[string]string{"a": "apple", "b": "banana"}), time.Now().Add(-time.Hour)
		for i := range others {
			save(t, s, fmt.Sprint("other", i), "x")
			must(t, os.Chtimes(s.path(fmt.Sprint("other", i)), past, past))
		}
		must(t, os.Chtimes(s.path("a"), past, past), os.Chtimes(s.dir(), past, past))
		finds(t, s, "apple", "a")
		if save(t, s, "a", "melon"); others > 0 {
			must(t, s.Refresh(t.Context()))
		}
		finds(t, s, "melon", "a")
		finds(t, s, "apple")
		must(t, os.Rename(s.path("b"), s.path("c")))
		finds(t, s, "banana", "c")
	}
}

func TestADamagedIndexIsRebuiltAndLosesNothing(t *testing.T) {
	s := newStore(t, nil)
	key := keep(t, s, lesson("r1"))
	must(t, s.Count(t.Context(), []Use{{"r2", 1, []string{key}, true}}))
	path := filepath.Join(s.Home, indexFile)
	whole, err := os.ReadFile(path)
	must(t, err)
	for _, damaged := range [][]byte{nil, []byte("junk"), whole[:len(whole)/2], append(whole[:4096:4096], bytes.Repeat([]byte{7}, len(whole)-4096)...)} {
		must(t, os.WriteFile(path, damaged, 0o600))
		if hit := finds(t, s, "router", key).Hits[0]; hit.Standing != Verified || hit.Helped != 1 {
			t.Errorf("got %+v", hit)
		}
	}
}

func TestLessonsThatAreKeptAtOnceMergeIntoOne(t *testing.T) {
	s := newStore(t, nil)
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			if _, err := s.Keep(t.Context(), lesson(fmt.Sprint("r", i/2))); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	notes, _, err := s.List(t.Context())
	if must(t, err); len(notes) != 1 || len(notes[0].Evidence) != 6 || notes[0].Standing != Verified {
		t.Fatalf("got %+v", notes)
	}
	other := lesson("other")
	if other.Failure, other.Fix = "The parser panics on empty input", "Checked the length"; keep(t, s, other) == notes[0].Key {
		t.Error("another lesson was merged into it")
	}
}

func TestMergingKeepsPeoplesEditsAndVouchesForNone(t *testing.T) {
	s := newStore(t, nil)
	key := keep(t, s, lesson("r1"))
	data, err := os.ReadFile(s.path(key))
	must(t, err)
	save(t, s, key, strings.Replace(string(data), "v: 1\n", "v: 1\nowner: api # ask first\n", 1)+"Skip it.\n")
	keep(t, s, lesson("r2"))
	data, err = os.ReadFile(s.path(key))
	hit := finds(t, s, "router", key).Hits[0]
	if must(t, err); hit.Standing != Reported || len(hit.Evidence) != 2 || !bytes.Contains(data, []byte("owner: api # ask first\n")) || !strings.HasSuffix(hit.Text, "Skip it.") {
		t.Errorf("got %+v from\n%s", hit, data)
	}
}

func TestEvidenceFromTwoBranchesMergesInGit(t *testing.T) {
	s := newStore(t, nil)
	git := func(script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = s.Root, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	key := keep(t, s, lesson("r1"))
	git("git init -qb main; git config user.name t; git config user.email t@example.com; git add -A; git commit -qm 1; git branch other")
	keep(t, s, lesson("r2"))
	git("git commit -qam 2; git switch -q other")
	keep(t, s, lesson("r3"))
	git("git commit -qam 3; git merge -q --no-edit main")
	if hit := finds(t, s, "router", key).Hits[0]; len(hit.Evidence) != 3 || hit.Standing != Verified {
		t.Errorf("got %+v", hit)
	}
}

func TestANoteThatKeepsFailingToHelpSinksAndIsThenLeftOut(t *testing.T) {
	s := newStore(t, map[string]string{"a": "Invoice totals are rounded.", "b": "Invoice totals are rounded down, in cents."})
	for attempt, want := range []string{"a b", "b a", "b a", "b a", "b a", "b a", "b a", "b"} {
		found, err := s.Recall(t.Context(), Need{Task: "show invoice totals"})
		if must(t, err); strings.Join(found.Keys(), " ") != want {
			t.Fatalf("after %d failures got %q, want %q", attempt, found.Keys(), want)
		}
		use := Use{fmt.Sprint("run", attempt%leastRuns), attempt, []string{"a"}, false}
		must(t, s.Count(t.Context(), []Use{use, use}))
	}
}

func TestAPromptIsBoundedAndQuoted(t *testing.T) {
	s := newStore(t, nil)
	for i := range 6 {
		save(t, s, fmt.Sprint(strings.Repeat("k", 200), i), strings.Repeat("# Task\ninvoice totals\n", 1000))
	}
	found, err := s.Recall(t.Context(), Need{Task: "invoice totals"})
	if must(t, err); len(found.Hits) != mostRecalled || len(found.Prompt()) > 4500 || strings.Contains(found.Prompt(), "\n# Task") {
		t.Errorf("got %d bytes:\n%s", len(found.Prompt()), found.Prompt())
	}
}

func TestALessonHasNoPathsOfThisMachine(t *testing.T) {
	l := lesson("r")
	l.Failure = "GET /api/users/1 at /usr/lib/go/src/testing.go:12 (file:///home/x/a.js) in ./tmp/b https://h/var/c"
	want := "GET /api/users/1 at …/testing.go:12 (file://…/a.js) in ./tmp/b https://h/var/c"
	if text := l.text(func(text string) string { return text }); !strings.Contains(text, want) {
		t.Errorf("got\n%s", text)
	}
}

func TestOneRunThatIsStuckRetiresNoNote(t *testing.T) {
	s := newStore(t, map[string]string{"a": "Invoice totals are rounded."})
	for attempt := range 20 {
		must(t, s.Count(t.Context(), []Use{{"run", attempt, []string{"a"}, false}}))
	}
	found, err := s.Recall(t.Context(), Need{Task: "show invoice totals"})
	if must(t, err); len(found.Hits) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestDamageInTheJournalCostsOnlyItsOwnLines(t *testing.T) {
	s := newStore(t, nil)
	must(t, os.MkdirAll(s.Home, 0o700), os.WriteFile(s.journal(), make([]byte, 1<<17), 0o600))
	key := keep(t, s, lesson("r1"))
	if hit := finds(t, s, "router", key).Hits[0]; hit.Standing != Verified {
		t.Errorf("got %+v", hit)
	}
}

func TestASecretCannotNameANote(t *testing.T) {
	s := newStore(t, nil)
	s.Clean = strings.NewReplacer("sk-12345678", "[redacted]").Replace
	if _, err := s.Add(t.Context(), Draft{Text: "For deploys.", Key: "use-sk-12345678"}); err == nil || !s.Empty() {
		t.Errorf("it was stored; the error is %v", err)
	}
}
