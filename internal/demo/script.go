package demo

import (
	"bytes"
	"io"
	"net/http"

	"github.com/ralphflow/ralphflow/internal/scripted"
)

const slugTest = `package blog

import "testing"

func TestSlug(t *testing.T) {
	for title, want := range map[string]string{
		"Hello World":       "hello-world",
		"  Go 1.26: news! ": "go-1-26-news",
		"":                  "",
	} {
		if got := Slug(title); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}
`

const hastySlug = `package blog

import "strings"

func Slug(title string) string {
	return strings.ReplaceAll(strings.ToLower(title), " ", "-")
}
`

const workingSlug = `package blog

import (
	"strings"
	"unicode"
)

func Slug(title string) string {
	w := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.Join(w, "-")
}
`

const (
	done = "\n<promise>done</promise>"
	pass = "\n<promise-check>true</promise-check>"
)

// Client returns an HTTP client whose requests the script answers, in order.
func Client() *http.Client {
	return &http.Client{Transport: &script{
		scripted.Use("read_file", "path", "post_test.go"),
		scripted.Use("write_file", "path", "slug_test.go", "content", slugTest),
		scripted.Say("Added TestSlug for plain words, punctuation and an empty title." + done),
		scripted.Say("slug_test.go asserts three cases of the task, and fails only because Slug is undefined." + pass),

		scripted.Use("write_file", "path", "slug.go", "content", hastySlug),
		scripted.Say("Implemented Slug. All tests pass." + done),
		scripted.Use("write_file", "path", "slug.go", "content", workingSlug),
		scripted.Use("shell", "command", "go test ./..."),
		scripted.Say("I had not run the tests, and punctuation was kept. Slug now splits on anything but letters and digits." + done),
		scripted.Use("read_file", "path", "slug.go"),
		scripted.Say("slug.go splits on character classes, with no special case for the test's inputs. The test is unchanged." + pass),

		scripted.Use("edit_file", "path", "slug.go", "old", "func Slug(title string) string {\n\tw :=",
			"new", "// Slug turns a title into the last part of a URL.\nfunc Slug(title string) string {\n\twords :="),
		scripted.Use("edit_file", "path", "slug.go", "old", "Join(w,", "new", "Join(words,"),
		scripted.Say("Documented Slug and gave its variable a name." + done),
		scripted.Say("The diff adds a comment and renames one variable in slug.go. Behaviour and tests are unchanged." + pass),
	}}
}

type script []scripted.Reply

func (s *script) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	request, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	if len(*s) == 0 {
		const message = `{"error":{"message":"the demo has left its script, because a check above went wrong"}}`
		return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(bytes.NewBufferString(message)), Request: req}, nil
	}
	reply := (*s)[0]
	*s = (*s)[1:]
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}},
		Body: io.NopCloser(bytes.NewReader(reply.Stream(request))), Request: req,
	}, nil
}
