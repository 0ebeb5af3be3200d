// Package blog is the small project that the demo works on.
package blog

import "strings"

// Post is one article.
type Post struct {
	Title string
	Body  string
}

// Excerpt returns the first words of the post.
func (p Post) Excerpt(words int) string {
	all := strings.Fields(p.Body)
	if len(all) <= words {
		return strings.Join(all, " ")
	}
	return strings.Join(all[:words], " ") + "…"
}
