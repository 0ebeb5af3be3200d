package render

import (
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const (
	maxImage = 8 << 20
	maxText  = 256 << 10
	maxLines = 5000
)

// Document is a file as the page shows it. A binary one, or an image that is too large, has nothing set.
type Document struct {
	Markdown HTML     `json:"markdown,omitempty"`
	Lines    [][]Span `json:"lines,omitempty"`
	// Image is of a Type that can hold no script. SVG and HTML are shown as code.
	Image []byte `json:"image,omitempty"`
	Type  string `json:"type,omitempty"`
	// Cut says that this is only the start of the text.
	Cut bool `json:"cut,omitempty"`
}

// ReadDocument reads as much of a file as can be shown.
func ReadDocument(content io.Reader, name string) (Document, error) {
	data, err := io.ReadAll(io.LimitReader(content, maxImage+1))
	if err != nil {
		return Document{}, err
	}
	if kind := http.DetectContentType(data); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		if len(data) > maxImage {
			return Document{}, nil
		}
		return Document{Image: data, Type: kind}, nil
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	text := clip.Head(string(data), maxText)
	if err != nil || strings.Contains(text, "\x00") {
		return Document{}, err
	}
	document := Document{Cut: len(text) < len(data)}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if extension := strings.ToLower(path.Ext(name)); (extension == ".md" || extension == ".markdown") && strings.TrimSpace(text) != "" {
		document.Markdown = Markdown(text)
		return document, nil
	}
	lines := splitLines(text)
	document.Lines, document.Cut = newPainter(name).paint(lines[:min(len(lines), maxLines)]), document.Cut || len(lines) > maxLines
	return document, nil
}
