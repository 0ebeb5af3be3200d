package serve

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/proc"
)

//go:embed clients/*.tmpl
var clientTemplates embed.FS

// destinations says, for each client, where its settings go.
var destinations = map[string]string{
	"codex":    "Add this to ~/.codex/config.toml; the keys above the table go before any other table.",
	"claude":   "Run this in the shell where you start claude.",
	"opencode": "Add this to opencode.json in your project, or to ~/.config/opencode/opencode.json.",
}

// usualOutput is the room that a client keeps for a reply, where the config gives no cap.
const usualOutput = 8192

// ClientConfig returns the settings that point a client at the default model,
// and notes for the person who pastes them. It never holds the token.
func (s *Setup) ClientConfig(client string, at Address) (settings string, notes []string, err error) {
	destination, known := destinations[client]
	if !known {
		return "", nil, fmt.Errorf("--print-config takes codex, claude or opencode, and not %q", client)
	}
	if at.tcp.Port == 0 {
		return "", nil, errors.New("a client must know the port, so --print-config cannot take --port 0")
	}
	model, err := s.Bridge.Resolve(s.Model)
	if err != nil {
		return "", nil, err
	}
	values := struct {
		URL, Model, TokenVariable      string
		ContextWindow, MaxOutputTokens int
	}{
		URL: at.URL(), Model: cmp.Or(s.Model, model.Provider+"/"+model.Model), ContextWindow: model.ContextWindow,
		MaxOutputTokens: cmp.Or(model.MaxOutputTokens, min(usualOutput, model.ContextWindow/4)),
	}
	notes = []string{destination}
	if at.token != "" {
		values.TokenVariable = config.TokenVariable
		notes = append(notes, "The client needs "+config.TokenVariable+" in its environment too.")
	}
	if model.ContextWindow == 0 {
		notes = append(notes, "Give the model a context_window in model_map and print this again, so that the client knows when to compact.")
	}
	templates, err := template.New("").Funcs(template.FuncMap{"json": quoteJSON, "shell": proc.Quote}).ParseFS(clientTemplates, "clients/*")
	if err != nil {
		return "", nil, err
	}
	var text strings.Builder
	err = templates.ExecuteTemplate(&text, client+".tmpl", values)
	return text.String(), notes, err
}

// quoteJSON serves for TOML too.
func quoteJSON(text string) (string, error) {
	quoted, err := json.Marshal(text)
	return string(quoted), err
}
