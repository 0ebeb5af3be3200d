package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	pollEvery = 50 * time.Millisecond
	// longestSilence allows for a CPU that reads a long prompt, and sends nothing meanwhile.
	longestSilence = time.Hour
)

// Server is a llama-server with its model loaded. It answers to any model name.
type Server struct {
	Provider bridge.Provider
	// Key is what the bridge must find under Provider.APIKeyEnv, a name that no other Server has.
	Key string
	// ContextWindow is how many tokens the server has room for, which can be fewer than the model has.
	ContextWindow int

	stop   context.CancelFunc
	exited chan struct{}
	// end is set before exited is closed.
	end error
}

// Start runs the model in a scope, which should have no sandbox and the user's environment, and
// returns once it is loaded. ctx bounds only that wait. Progress is told in lines, on the caller's goroutine.
func (m Model) Start(ctx context.Context, scope *proc.Scope, progress func(line string)) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, fmt.Errorf("find a port for llama-server: %w", err)
	}
	address := "http://127.0.0.1:" + port
	s := &Server{Key: rand.Text(), exited: make(chan struct{}), Provider: bridge.Provider{
		BaseURL: address + "/v1", APIKeyEnv: "RALPHFLOW_LOCAL_KEY_" + port, Protocol: "chat",
		Thinking: "chat_template_kwargs", IdleTimeout: longestSilence,
	}}
	meter := newMeter(m.label, progress)
	var life context.Context
	life, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(s.exited)
		defer meter.close()
		result, err := scope.Run(life, proc.Command{Script: m.script(port, meter.terminal()), Input: s.Key + "\n"})
		if s.end = err; err == nil {
			s.end = explain(result)
		}
	}()
	progress("Starting llama-server for " + m.label)
	if err := s.await(ctx, address, meter); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// script takes the key from its input, where no list of processes shows it. The
// user's LLAMA_ARG_ variables apply, except those that would change the model or the address.
func (m Model) script(port, stdout string) string {
	return fmt.Sprintf(`unset LLAMA_ARG_MODEL LLAMA_ARG_MODEL_URL LLAMA_ARG_HF_REPO LLAMA_ARG_DOCKER_REPO LLAMA_ARG_API_PREFIX LLAMA_ARG_SSL_KEY_FILE LLAMA_ARG_SSL_CERT_FILE
read -r LLAMA_API_KEY && export LLAMA_API_KEY && exec %s %s %s --host 127.0.0.1 --port %s --jinja --no-webui --no-slots >%s`,
		proc.Quote(m.program), m.flag, proc.Quote(m.source), port, proc.Quote(stdout))
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// properties is what matters of the server's /props.
type properties struct {
	Settings struct {
		Context int `json:"n_ctx"`
	} `json:"default_generation_settings"`
	Template struct {
		Tools *bool `json:"supports_tools"`
	} `json:"chat_template_caps"`
}

// await has no limit of its own, since a download can take hours.
func (s *Server) await(ctx context.Context, address string, meter *meter) error {
	client := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	for {
		var props properties
		switch status := s.get(ctx, client, address+"/props", &props); {
		case status == 0: // It opens its port after the download.
			meter.downloading()
		case status == http.StatusServiceUnavailable:
			meter.loading()
		case status != http.StatusOK || props.Settings.Context <= 0:
			return fmt.Errorf("llama-server did not give its context size (HTTP %d from /props). Update llama.cpp", status)
		default:
			s.ContextWindow = props.Settings.Context
			meter.ready(s.ContextWindow, props.Template.Tools == nil || *props.Template.Tools)
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.exited:
			return s.end
		case <-time.After(pollEvery):
		}
	}
}

// get returns the status, or 0 for no answer.
func (s *Server) get(ctx context.Context, client *http.Client, url string, into any) int {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0
	}
	request.Header.Set("Authorization", "Bearer "+s.Key)
	response, err := client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_ = json.NewDecoder(io.LimitReader(response.Body, 8<<20)).Decode(into) // The caller sees what is missing.
	return response.StatusCode
}

func explain(result proc.Result) error {
	const shown = 15
	how := fmt.Sprintf("exited with code %d", result.ExitCode)
	switch result.Signal {
	case "":
	case "SIGKILL":
		how = "was killed, as happens when memory runs out. Try a smaller model, or a smaller context with LLAMA_ARG_CTX_SIZE"
	default:
		how = "died of " + result.Signal
	}
	lines := strings.Split(strings.TrimSpace(words.Printable(result.Output)), "\n")
	lines = lines[max(0, len(lines)-shown):]
	for i, line := range lines {
		lines[i] = clip.Line(line, 300)
	}
	return fmt.Errorf("llama-server %s. The end of its log:\n  %s", how, cmp.Or(strings.Join(lines, "\n  "), "(empty)"))
}

// Err is nil while the server runs, and then says why it ended.
func (s *Server) Err() error {
	select {
	case <-s.exited:
		return s.end
	default:
		return nil
	}
}

// Stop ends the server, and returns once it is gone. It may be called again.
func (s *Server) Stop() {
	s.stop()
	<-s.exited
}
