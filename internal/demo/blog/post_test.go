package blog

import "testing"

func TestExcerptShortensALongBody(t *testing.T) {
	post := Post{Body: "one two three"}
	if got := post.Excerpt(2); got != "one two…" {
		t.Errorf("Excerpt(2) = %q", got)
	}
}
