// Package ruflo serves the ruflo protocol: an adapter turns a script's own
// request format into a Chat request, and the reply into the script's format.
package ruflo

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/ruflo/script"
)

// Version is the protocol's, which replies carry as ruflo_version.
const Version = "1.0"

// Options is what a Service is made from.
type Options struct {
	// Chat serves POST /v1/chat/completions. It must return once its request's context ends.
	Chat http.Handler
	// Log may be nil.
	Log *slog.Logger
	// Root is the project: it holds the adapters, and commands run in it.
	Root string
	// Env is the environment for commands, before Settings.SecretVariables are taken out.
	Env []string
	// NoSandbox runs adapters in this process.
	NoSandbox bool
	Settings  Settings
}

// Settings is what can change while a Service runs.
type Settings struct {
	config.Ruflo
	// DefaultModel is the log's name for the model that Chat uses when none is asked for.
	DefaultModel string
	// SecretVariables names the variables that commands must not see.
	SecretVariables []string
}

// Service is the http.Handler for POST /ruflo/invoke. The program must have
// called script.ServeChild and proc.ServeWatchdog.
type Service struct {
	chat     http.Handler
	log      *slog.Logger
	root     string
	settings atomic.Pointer[Settings]
	scripts  *script.Pool
	commands *commands

	// open ends at Close, which then waits for busy.
	open context.Context
	shut context.CancelFunc
	busy sync.RWMutex
}

var errClosed = errors.New("the server is stopping; send the request again once it is back")

// New returns a Service, which starts processes only when a request needs them.
func New(o Options) *Service {
	s := &Service{
		chat: o.Chat, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)), root: o.Root,
		scripts: script.NewPool(o.NoSandbox), commands: newCommands(o.Root, o.Env),
	}
	s.open, s.shut = context.WithCancel(context.Background())
	s.Update(o.Settings)
	return s
}

// Update replaces the settings. Requests under way keep the old ones.
func (s *Service) Update(settings Settings) { s.settings.Store(&settings) }

// Close fails the requests under way, and returns when every process is gone.
func (s *Service) Close() {
	s.shut()
	s.busy.Lock()
	defer s.busy.Unlock()
	s.scripts.Close()
	s.commands.close()
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req, err := readRequest(w, r)
	in := s.newInvocation(req)
	in.events.step("received", "output_format", req.format)
	var body object
	if err == nil {
		body, err = s.whileOpen(r.Context(), in.run)
	}
	in.deliver(w, body, err)
}

func (s *Service) whileOpen(ctx context.Context, run func(context.Context) (object, error)) (body object, err error) {
	s.busy.RLock()
	defer s.busy.RUnlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	if s.open.Err() == nil {
		body, err = run(ctx)
	}
	if body == nil && s.open.Err() != nil {
		return nil, &failure{status: http.StatusServiceUnavailable, stage: stageRequest, error: errClosed}
	}
	return body, err
}
