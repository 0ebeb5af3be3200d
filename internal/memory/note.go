package memory

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/frontmatter"
	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	version   = 1
	extension = ".md"
	// MaxText is the most bytes that Add takes.
	MaxText     = 16 << 10
	maxFile     = 64 << 10
	maxTags     = 20
	maxEvidence = 20
)

// Standing is how far a note can be believed.
type Standing string

// The standings.
const (
	// Verified is a text that a run in this clone learned, word for word.
	Verified Standing = "verified"
	// Reported names evidence, but came from another clone or has been edited.
	Reported Standing = "reported"
	// Unverified was written by a person or a host.
	Unverified Standing = "unverified"
)

// Note is a lesson, or anything else that is worth remembering.
type Note struct {
	// Key is its file's name, without the extension.
	Key string `json:"key"`
	// Title is the first line of Text, which is Markdown.
	Title    string     `json:"title"`
	Text     string     `json:"text"`
	Tags     []string   `json:"tags"`
	Source   string     `json:"source,omitempty"`
	Standing Standing   `json:"standing"`
	Evidence []Evidence `json:"evidence"`
	// Shown counts the judged attempts in this clone whose prompt had it, and Helped those that passed.
	Shown  int `json:"shown"`
	Helped int `json:"helped"`

	// runs counts those that the attempts were in.
	runs int
}

// Evidence is an attempt that passed its checks after the step had failed them.
type Evidence struct {
	Run     string `json:"run"`
	Step    string `json:"step"`
	Attempt int    `json:"attempt"`
	Tree    string `json:"tree"`
}

// MarshalYAML keeps each to a line of its own, which is what lets git merge them.
func (e Evidence) MarshalYAML() (any, error) {
	type plain Evidence
	var node yaml.Node
	err := node.Encode(plain(e))
	node.Style = yaml.FlowStyle
	return &node, err
}

// header is a note's frontmatter. What is written there is never more than a line, since a --- would end it.
type header struct {
	V        int        `yaml:"v"`
	Source   string     `yaml:"source,omitempty"`
	Tags     tagList    `yaml:"tags,flow,omitempty"`
	Evidence []Evidence `yaml:"evidence,omitempty"`
}

// tagList also reads `tags: a, b`.
type tagList []string

func (t *tagList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = strings.Split(node.Value, ",")
		return nil
	}
	return node.Decode((*[]string)(t))
}

func isNoteName(name string) bool {
	return strings.HasSuffix(name, extension) && !strings.HasPrefix(name, ".")
}

// read returns a note without its standing and its record.
func (s Store) read(key string) (Note, error) {
	var head header
	text, err := s.parse(key, &head)
	switch {
	case err != nil:
	case head.V > version:
		err = fmt.Errorf("it is in format %d, from a newer ralphflow", head.V)
	case text == "":
		err = errors.New("it has no text")
	}
	if err != nil {
		return Note{}, fmt.Errorf("%s/%s%s: %w", Folder, key, extension, err)
	}
	return Note{
		Key: key, Title: titleOf(text), Text: text, Tags: tidyTags(head.Tags), Source: oneLine(head.Source), Evidence: append([]Evidence{}, head.Evidence...),
	}, nil
}

// parse follows no link, which a cloned repository could aim at any of the user's files.
func (s Store) parse(key string, head any) (text string, err error) {
	info, err := os.Lstat(s.path(key))
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > maxFile:
		return "", fmt.Errorf("it is over %d KB. Split it up", maxFile>>10)
	}
	data, err := os.ReadFile(s.path(key))
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", err
	}
	body, err := frontmatter.Parse(bytes.NewReader(data), head, frontmatter.NewFormat("---", "---", func(data []byte, head any) error {
		return yaml.Unmarshal(append([]byte("\n"), data...), head) // So that lines count from the top of the file.
	}))
	if err != nil {
		return "", fmt.Errorf("%s. Correct its frontmatter; a value that holds a colon needs quotes", clip.Line(err.Error(), 200))
	}
	return tidy(string(body)), nil
}

// attributes has git keep both sides' lines when two branches add evidence to one note.
const attributes = "*" + extension + " merge=union\n"

func (s Store) write(key string, head any, text string) error {
	if _, err := os.Lstat(s.dir()); errors.Is(err, fs.ErrNotExist) {
		if err := cmp.Or(os.MkdirAll(s.dir(), 0o777), os.WriteFile(filepath.Join(s.dir(), ".gitattributes"), []byte(attributes), 0o666)); err != nil {
			return err
		}
	}
	file := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(file)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(head), encoder.Close()); err != nil {
		return err
	}
	fmt.Fprintf(file, "---\n%s\n", text)
	return maybe.WriteFile(s.path(key), file.Bytes(), 0o666)
}

// addEvidence keeps whatever else people have put in the frontmatter.
func (s Store) addEvidence(note Note, e Evidence) error {
	if slices.Contains(note.Evidence, e) {
		return nil
	}
	evidence := append(slices.Clip(note.Evidence), e)
	// The first is where the text came from.
	evidence = slices.Delete(evidence, 1, 1+max(len(evidence)-maxEvidence, 0))
	var document yaml.Node
	text, err := s.parse(note.Key, &document)
	if err != nil || len(document.Content) == 0 {
		return err
	}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if pair[0].Value == "evidence" {
			err = pair[1].Encode(evidence)
		}
	}
	if err != nil {
		return err
	}
	return s.write(note.Key, &document, text)
}

// tidy makes text read the same however it was saved, and safe to show.
func tidy(text string) string {
	return strings.TrimSpace(words.Printable(strings.TrimPrefix(text, "\uFEFF")))
}

func oneLine(text string) string { return clip.Line(tidy(text), 100) }

func titleOf(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return oneLine(strings.TrimLeft(line, "# "))
}

func tidyTags(tags []string) []string {
	tidied := []string{}
	for _, tag := range tags {
		if tag = strings.ToLower(oneLine(tag)); tag != "" && len(tidied) < maxTags && !slices.Contains(tidied, tag) {
			tidied = append(tidied, tag)
		}
	}
	return tidied
}

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:32] }

var (
	plainKey  = lazy.Regexp(`^[a-z0-9][a-z0-9_-]{0,79}$`)
	notInSlug = lazy.Regexp(`[^a-z0-9]+`)
)

// keyFor ends in a hash, so that two branches do not give different notes the same name.
func keyFor(text, identity string) string {
	const longest = 40
	slug := strings.Trim(notInSlug().ReplaceAllString(strings.ToLower(titleOf(text)), "-"), "-")
	if len(slug) > longest {
		slug = slug[:max(strings.LastIndex(slug[:longest+1], "-"), 0)]
	}
	return cmp.Or(slug, "note") + "-" + digestOf(identity)[:8]
}
