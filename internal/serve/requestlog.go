package serve

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
)

// shortestHidden keeps a token such as "x" from being blanked out of every word.
const shortestHidden = 4

// requestLog writes bodies as JSON Lines. The bridge has removed the providers' keys.
type requestLog struct {
	token  string
	logger *slog.Logger

	mu      sync.Mutex
	out     io.Writer
	failing bool
}

type loggedBody struct {
	Time    time.Time `json:"ts"`
	Request string    `json:"request"`
	Stage   string    `json:"stage"`
	// Body is a string where the client sent something other than JSON.
	Body any `json:"body"`
}

func (l *requestLog) write(trace bridge.Trace) {
	body := l.hideToken(trace.Body)
	entry := loggedBody{time.Now().UTC(), trace.Request, trace.Stage, json.RawMessage(body)}
	if !json.Valid(body) {
		entry.Body = string(body)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	encoder := json.NewEncoder(l.out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(entry)
	if err != nil && !l.failing {
		l.logger.Warn("bodies are missing from the request log", "error", err)
	}
	l.failing = err != nil
}

func (l *requestLog) hideToken(body []byte) []byte {
	if len(l.token) < shortestHidden {
		return body
	}
	quoted, _ := json.Marshal(l.token)
	for _, form := range [][]byte{quoted[1 : len(quoted)-1], []byte(l.token)} {
		body = bytes.ReplaceAll(body, form, []byte("[token]"))
	}
	return body
}
