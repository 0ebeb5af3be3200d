// Package serve puts the bridge on a port: who may call it, which configuration
// it follows, and what is kept of each call.
package serve

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/ruflo"
)

const (
	headerTimeout = 10 * time.Second
	// readTimeout bounds a body whose handler sets no deadline. Writing has no
	// limit here, because a stream may rightly last for an hour.
	readTimeout    = 2 * time.Minute
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// ballast is never touched, so it takes no memory itself. It keeps the garbage
	// collector, which goes by the size of the heap, from running in every request.
	ballast = 12 << 20
	// shutdownGrace is how long replies that are under way get to finish.
	shutdownGrace = 30 * time.Second
)

// Options is what a Server needs besides its Setup.
type Options struct {
	Address Address
	Logger  *slog.Logger
	// RequestLog, if set, gets each body before and after translation.
	RequestLog io.Writer
	// Env is the environment for the commands behind tools, keys and all.
	Env []string
	// NoSandbox runs the ruflo protocol's adapters in this process.
	NoSandbox bool
}

// Server is the bridge with its guard, its ledger and its reloading.
type Server struct {
	Options
	source Source
	setup  atomic.Pointer[Setup]
	models *bridge.Handler
	ruflo  *ruflo.Service
	ledger ledger.Ledger
	// ledgerFailing keeps a full disk from filling the log too.
	ledgerFailing atomic.Bool
}

// New returns a server that starts with setup, and then follows its source.
func New(setup *Setup, options Options) *Server {
	s := &Server{Options: options, source: setup.source, ledger: ledger.Open(setup.source.Getenv)}
	s.setup.Store(setup)
	handling := bridge.HandlerOptions{Logger: s.Logger, Record: s.record}
	if s.RequestLog != nil {
		handling.Trace = (&requestLog{out: s.RequestLog, token: s.Address.token, logger: s.Logger}).write
	}
	s.models = bridge.NewHandler(setup.Bridge, handling)
	s.ruflo = ruflo.New(ruflo.Options{
		Chat: s.models, Log: s.Logger, Root: s.source.ProjectRoot, Env: s.Env, NoSandbox: s.NoSandbox, Settings: setup.rufloSettings(),
	})
	return s
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+healthPath, health)
	mux.Handle("/ruflo/invoke", s.ruflo)
	mux.Handle("/", s.models)
	return s.Address.guard(mux, s.Logger)
}

const healthPath = "/health"

func health(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"status":"ok","ruflo_version":"`+ruflo.Version+`"}`+"\n")
}

// Serve answers requests until ctx is done, and then finishes those that it has.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.routes(), ErrorLog: slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	defer runtime.KeepAlive(make([]byte, ballast))
	s.warnOf(s.setup.Load())
	defer s.ruflo.Close()
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	helpers.Go(func() { s.follow(ctx) })
	helpers.Go(func() {
		<-ctx.Done()
		s.shutDown(server)
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) shutDown(server *http.Server) {
	s.Logger.Info("stopping once the replies under way have ended")
	ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		s.Logger.Warn("cut off the replies that were still under way", "after", shutdownGrace.String())
		_ = server.Close() // The listener is closed already.
	}
}

// record enters a call in the ledger, unless it failed before it used anything.
func (s *Server) record(call bridge.Call) {
	used := call.Usage
	if call.Err != nil && used.InputTokens+used.OutputTokens == 0 {
		return
	}
	usage := engine.Usage{
		Calls: 1, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens,
		CachedTokens: used.CachedTokens, CacheWriteTokens: used.CacheWriteTokens,
	}
	usage.CostUSD = s.setup.Load().Price(call.Provider, call.Model).Cost(usage)
	err := s.ledger.Append(ledger.Entry{Time: time.Now(), Model: call.Provider + "/" + call.Model, Conversation: call.Conversation, Usage: usage})
	if wasFailing := s.ledgerFailing.Swap(err != nil); err != nil && !wasFailing {
		s.Logger.Warn("calls are missing from the usage ledger", "error", err)
	}
}
