// These tests hold the manual's examples and links to what exists.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/eval"
	"github.com/ralphflow/ralphflow/workflow"
)

func pages(t *testing.T) map[string]string {
	all := map[string]string{}
	for _, pattern := range []string{"README*.md", "docs/*.md", "docs/*/*.md", "examples/*.md"} {
		names, _ := filepath.Glob("../../" + pattern)
		if len(names) == 0 {
			t.Fatal("nothing matches ", pattern)
		}
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			all[name] = string(text)
		}
	}
	return all
}

func load(t *testing.T, example string) (err error) {
	has := func(keys string) bool { return regexp.MustCompile(`(?m)^(` + keys + `):`).MatchString(example) }
	dir := t.TempDir()
	write := func(name string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(example), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	switch {
	case has("jobs"), strings.Contains(example, "workflows/cases/"): // test/release and internal/cases run these.
	case strings.HasPrefix(example, "# suite.yaml"):
		if err = os.CopyFS(dir, os.DirFS("../../evals/small")); err == nil {
			write("suite.yaml")
			_, err = eval.Load(dir)
		}
	case has("steps"):
		_, err = workflow.Parse("example", []byte(example))
	case has("- id"):
		_, err = workflow.Parse("example", []byte("steps:\n"+example))
	case has("budget"):
		_, err = workflow.Parse("example", []byte(example+"steps: [{id: a, do: Work.}]"))
	default:
		_, err = config.LoadFile(write("config.yaml"), func(string) string { return "" })
	}
	return err
}

func TestEveryYAMLExampleLoads(t *testing.T) {
	for name, text := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(text, -1) {
			if err := load(t, block[1]); err != nil {
				t.Errorf("%s:\n%s\n%v", name, block[1], err)
			}
		}
	}
}

// anchors are those that GitHub gives a page's headings.
func anchors(page string) (all []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for name, text := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			page, _ := os.ReadFile(target) // It may be a folder.
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(string(page)), link[2]) {
				t.Errorf("%s has the link %s", name, link[0])
			}
		}
	}
}
