package ruflo

import (
	"context"
	"log/slog"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
)

// events is the log of one request.
type events struct {
	log          *slog.Logger
	began, since time.Time
	// model and usage are as far as they are known.
	model string
	usage usage
}

func newEvents(log *slog.Logger, req request) *events {
	now := time.Now()
	return &events{log: log.With("request_id", req.id, "adapter", req.adapter), began: now, since: now}
}

func (e *events) write(level slog.Level, name string, attrs ...any) {
	e.log.Log(context.Background(), level, name, append([]any{"event", name}, attrs...)...)
}

// step records the end of a stage, and how long it was since the last.
func (e *events) step(name string, attrs ...any) {
	now := time.Now()
	e.write(slog.LevelInfo, name, append(attrs,
		"duration_ms", float64(now.Sub(e.since).Microseconds())/1000,
		"model", clip.Head(e.model, 2*maxName), "input_tokens", e.usage.Input, "output_tokens", e.usage.Output)...)
	e.since = now
}

// delivered has the duration of the whole request.
func (e *events) delivered(status int) {
	e.since = e.began
	e.step("delivered", "status", status)
}

func (e *events) warn(name string, err error, attrs ...any) {
	e.write(slog.LevelWarn, name, append(attrs, "error", err.Error())...)
}

func (e *events) failed(f *failure) {
	level := slog.LevelError
	if f.stage == stageRequest {
		level = slog.LevelWarn
	}
	e.write(level, "failed", "stage", f.stage, "error", f.Error())
}

func (e *events) console(line string) { e.write(slog.LevelInfo, "console", "text", line) }
