package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const (
	// maxAudit is the size at which the file takes the place of the one before it.
	maxAudit      = 1 << 20
	maxAuditField = 500
)

// The outcomes of a call.
const (
	succeeded = "ok"
	failed    = "error"
	refused   = "refused"
)

type auditLine struct {
	V      int       `json:"v"`
	Time   time.Time `json:"ts"`
	Client string    `json:"client"`
	Tool   string    `json:"tool"`
	// Arguments is JSON as text, since it may be cut short.
	Arguments  string `json:"arguments"`
	Run        string `json:"run,omitempty"`
	Outcome    string `json:"outcome"`
	Error      string `json:"error,omitempty"`
	DurationMS int64  `json:"duration_ms"`
}

// audit stops no call, because an agent in a sandbox may look at runs and cannot write there.
func (s *Server) audit(c *call, began time.Time, outcome string, failure error, redact func(string) string) {
	field := func(text string) string { return clip.Line(redact(text), maxAuditField) }
	// Encoding them anew undoes the escapes that could hide a key.
	arguments, _ := json.Marshal(mapStrings(fieldsOf(c.arguments), redact))
	line := auditLine{
		V: 1, Time: began.UTC(), Client: field(c.client), Tool: c.tool, Arguments: field(string(arguments)),
		Run: c.run, Outcome: outcome, DurationMS: time.Since(began).Milliseconds(),
	}
	if failure != nil {
		line.Error = field(failure.Error())
	}
	if err := appendLine(c.project.AuditFile(), line); err != nil {
		s.auditWarning.Do(func() { fmt.Fprintln(s.Log, "ralphflow: calls are not being recorded:", err) })
	}
}

// appendLine takes a lock, since each open conversation has a server of its own.
func appendLine(path string, line auditLine) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Second)
	defer stop()
	lock := flock.New(path + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Size() >= maxAudit {
		if err := os.Rename(path, path+".1"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(line), file.Close())
}
