package runner

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/httpguard"
	"github.com/ralphflow/ralphflow/llm"
)

// tokenVariable is how a program gets the bridge's token, which is in no argument or file.
const tokenVariable = "RALPHFLOW_BRIDGE_TOKEN"

// privateBridge serves one route on loopback, to one run of a program.
type privateBridge struct {
	url, token string
	// news must be received from until close returns.
	news chan bridgeNews

	server    *http.Server
	handler   http.Handler
	onSilence func(bool)
	// serving is held for reading by each request.
	serving  sync.RWMutex
	closed   bool
	inFlight atomic.Int32
	// lastFailure is that of the latest call. A fallback may yet make up for it.
	lastFailure atomic.Pointer[llm.Error]
}

// bridgeNews has a call that used tokens, or the failure that a request ended with.
type bridgeNews struct {
	call    *Call
	failure *llm.Error
}

func (c *conversation) startBridge() (*privateBridge, error) {
	routes, err := c.Bridge(c.task.Model)
	if err != nil {
		return nil, err
	}
	if _, err := routes.Resolve(c.task.Model); err != nil && len(c.task.Route.Fallback) == 0 {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a loopback port for %s: %w", c.Name, err)
	}
	b := &privateBridge{url: "http://" + listener.Addr().String(), token: "rf-" + rand.Text(), news: make(chan bridgeNews), onSilence: c.task.OnSilence}
	b.handler = bridge.NewHandler(routes, bridge.HandlerOptions{Record: b.record})
	b.server = &http.Server{Handler: b, ReadHeaderTimeout: time.Minute}
	go func() { _ = b.server.Serve(listener) }() // It ends with close.
	return b, nil
}

func (b *privateBridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.serving.RLock()
	defer b.serving.RUnlock()
	_, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if b.closed || !httpguard.SameSecret(bearer, b.token) && !httpguard.SameSecret(r.Header.Get("X-Api-Key"), b.token) {
		bridge.WriteError(w, r, http.StatusUnauthorized, "this bridge is private to a ralphflow run")
		return
	}
	b.inFlight.Add(1)
	defer b.inFlight.Add(-1)
	b.onSilence(true)
	defer b.onSilence(false)
	b.handler.ServeHTTP(&watchedWriter{w, b.onSilence}, r)
	if failure := b.lastFailure.Swap(nil); failure != nil {
		b.news <- bridgeNews{failure: failure}
	}
}

func (b *privateBridge) record(call bridge.Call) {
	failure, _ := errors.AsType[*llm.Error](call.Err)
	b.lastFailure.Store(failure)
	if call.Err == nil || call.Usage != (llm.Usage{}) {
		b.news <- bridgeNews{call: new(callOf(call.Provider+"/"+call.Model, call.Usage))}
	}
}

// direct returns the variables that keep a proxy out of the way.
func (b *privateBridge) direct(getenv func(string) string) []string {
	hosts := strings.TrimPrefix(cmp.Or(getenv("no_proxy"), getenv("NO_PROXY"))+",127.0.0.1", ",")
	if hosts == "*,127.0.0.1" {
		return nil
	}
	return []string{"no_proxy=" + hosts, "NO_PROXY=" + hosts}
}

// busy reports whether the program is waiting for the provider, whose silence the bridge times.
func (b *privateBridge) busy() bool { return b != nil && b.inFlight.Load() > 0 }

// close returns once every request has ended and been reported.
func (b *privateBridge) close() {
	if b == nil {
		return
	}
	_ = b.server.Close() // Nothing is left to lose.
	b.serving.Lock()
	defer b.serving.Unlock()
	b.closed = true
}

// watchedWriter takes any byte of a reply as the end of the provider's silence.
type watchedWriter struct {
	http.ResponseWriter
	onSilence func(bool)
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.onSilence(false)
	return w.ResponseWriter.Write(p)
}

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
