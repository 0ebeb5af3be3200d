//go:build unix

package local

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/scripted"
	"github.com/ralphflow/ralphflow/llm"
)

func TestMain(m *testing.M) {
	proc.ServeWatchdog()
	switch {
	case filepath.Base(os.Args[0]) == "llama-server":
		standIn()
	case os.Getenv("BE_THE_RUN") != "":
		beTheRun()
	default:
		os.Exit(m.Run())
	}
}

// standIn is a llama-server that does as $MISHAP says. It leaves each stage once a file $SEEN/STAGE exists.
func standIn() {
	flags := flag.NewFlagSet("", flag.ExitOnError)
	host, port, repo := flags.String("host", "", ""), flags.String("port", "", ""), flags.String("hf-repo", "", "")
	file, jinja := flags.String("model", "", ""), flags.Bool("jinja", false, "")
	_, _ = flags.Bool("no-webui", false, ""), flags.Bool("no-slots", false, "")
	_ = flags.Parse(os.Args[1:])
	key, mishap := os.Getenv("LLAMA_API_KEY"), os.Getenv("MISHAP")
	seen := func(stage string) bool { return isFile(filepath.Join(os.Getenv("SEEN"), stage)) }
	if *host != "127.0.0.1" || !*jinja || len(key) < 20 || strings.Contains(strings.Join(os.Args, " "), key) ||
		*repo == "" && !isFile(*file) || os.Getenv("LLAMA_ARG_API_PREFIX") != "" {
		fmt.Fprintln(os.Stderr, "started wrongly:", os.Args)
		os.Exit(2)
	}
	for *repo != "" && !seen("Downloading") && term.IsTerminal(1) {
		fmt.Print("\rDownloading small.gguf ───╴    45%\x1b[K")
		time.Sleep(5 * time.Millisecond)
	}
	switch mishap {
	case "exit":
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 100_000), "\x1b[31minvalid magic\x1b[0m\n")
		os.Exit(1)
	case "kill":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	_ = http.ListenAndServe(*host+":"+*port, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case mishap == "hang" || !seen("Loading"):
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Header.Get("Authorization") != "Bearer "+key:
			w.WriteHeader(http.StatusUnauthorized)
		case mishap == "old":
			http.NotFound(w, r)
		case r.URL.Path == "/props":
			fmt.Fprintf(w, `{"default_generation_settings":{"n_ctx":12288},"chat_template_caps":{"supports_tools":%t}}`, mishap != "toolless")
		case mishap == "crash":
			fmt.Fprintln(os.Stderr, "assertion failed")
			os.Exit(3)
		default:
			_, _ = w.Write(scripted.Say("hello").Stream([]byte("{}")))
		}
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func touch(path string) { _ = must(os.Create(path)).Close() }

// bench puts the stand-in on PATH, and returns its environment and a folder for its files.
func bench(t *testing.T, mishap string) (env []string, dir string) {
	dir = t.TempDir()
	for name, target := range map[string]string{"llama-server": must(os.Executable()), "sh": must(exec.LookPath("sh"))} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return []string{"PATH=" + dir, "SEEN=" + dir, "MISHAP=" + mishap, "LLAMA_ARG_API_PREFIX=/x", "GORACE=atexit_sleep_ms=0"}, dir
}

func start(ctx context.Context, scope *proc.Scope, name, dir string) (s *Server, lines []string, err error) {
	s, err = must(Find(name, dir, dir)).Start(ctx, scope, func(line string) {
		lines = append(lines, line)
		touch(filepath.Join(dir, strings.Fields(line)[0]))
	})
	return s, lines, err
}

func ask(ctx context.Context, s *Server) error {
	b := must(bridge.New(bridge.Config{Providers: map[string]bridge.Provider{"local": s.Provider}, Getenv: func(name string) string {
		return map[string]string{s.Provider.APIKeyEnv: s.Key}[name]
	}}))
	for _, err := range b.Stream(ctx, &llm.Request{Model: "local/any"}) {
		if err != nil {
			return err
		}
	}
	return nil
}

func listening(baseURL string) bool {
	conn, err := net.Dial("tcp", strings.Split(baseURL, "/")[2])
	return err == nil && conn.Close() == nil
}

func TestARepositoryIsDownloadedLoadedServedAndStopped(t *testing.T) {
	env, dir := bench(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	s, lines, err := start(ctx, proc.NewScope(env), "lab/small:Q8_0", dir)
	cancel() // It bounds only the start.
	if err != nil {
		t.Fatal(err)
	}
	defer s.Stop()
	want := []string{"Starting llama-server for lab/small:Q8_0", "Downloading lab/small:Q8_0: 45%", "Loading lab/small:Q8_0", "Loaded lab/small:Q8_0, with a context of 12.3k tokens"}
	if !slices.Equal(lines, want) || s.ContextWindow != 12288 {
		t.Errorf("a window of %d, after %q", s.ContextWindow, lines)
	}
	if err := errors.Join(ask(t.Context(), s), s.Err()); err != nil {
		t.Error(err)
	}
	if s.Stop(); listening(s.Provider.BaseURL) {
		t.Error("it still listens")
	}
}

func TestAFileNameStaysTextAndAModelWithoutToolsIsPointedOut(t *testing.T) {
	env, dir := bench(t, "toolless")
	const name = `-it's $(a) "model".GGUF`
	touch(filepath.Join(dir, name))
	s, lines, err := start(t.Context(), proc.NewScope(env), "~/"+name, dir)
	if err != nil {
		t.Fatal(err)
	}
	s.Stop()
	if last := lines[len(lines)-1]; !strings.Contains(last, "has no tools") {
		t.Errorf("the last line is %q", last)
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	for mishap, want := range map[string]string{
		"exit": "exited with code 1. The end of its log:\n" + strings.Repeat("  noise\n", 14) + "  invalid magic",
		"kill": "when memory runs out",
		"old":  "HTTP 404",
	} {
		t.Run(mishap, func(t *testing.T) {
			env, dir := bench(t, mishap)
			if _, _, err := start(t.Context(), proc.NewScope(env), "lab/small", dir); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAStartCanBeInterrupted(t *testing.T) {
	env, dir := bench(t, "hang")
	touch(filepath.Join(dir, "m.gguf"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := must(Find("m.gguf", dir, "")).Start(ctx, proc.NewScope(env), func(line string) {
		if strings.HasPrefix(line, "Loading") {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALaterCrashIsExplained(t *testing.T) {
	env, dir := bench(t, "crash")
	s, _, err := start(t.Context(), proc.NewScope(env), "lab/small", dir)
	if err != nil {
		t.Fatal(err)
	}
	s.Provider.Retries = new(0)
	if ask(t.Context(), s) == nil {
		t.Fatal("it answered")
	}
	if <-s.exited; !strings.Contains(s.Err().Error(), "code 3. The end of its log:\n  assertion failed") {
		t.Errorf("got %v", s.Err())
	}
}

func beTheRun() {
	s, _, err := start(context.Background(), must(proc.StartWatchdog()).NewScope(os.Environ()), "lab/small", os.Getenv("SEEN"))
	fmt.Println(must(s, err).Provider.BaseURL)
	<-s.exited
}

func TestTheServerDiesWithARunThatIsKilled(t *testing.T) {
	env, _ := bench(t, "")
	run := exec.Command(must(os.Executable()))
	run.Env, run.Stderr = slices.Concat(env, []string{"BE_THE_RUN=1"}), os.Stderr
	out := must(run.StdoutPipe())
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	url := must(bufio.NewReader(out).ReadString('\n'))
	alive := listening(url)
	_, _ = run.Process.Kill(), run.Wait()
	for giveUp := time.Now().Add(time.Minute); listening(url); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("the server outlived the run")
		}
	}
	if !alive {
		t.Error("the server never listened")
	}
}

func TestANameThatLeadsNowhereIsRefused(t *testing.T) {
	_, dir := bench(t, "")
	touch(filepath.Join(dir, "m.gguf"))
	for name, want := range map[string]string{
		"":                  "neither",
		"qwen":              "neither",
		"--help/x":          "neither",
		"a/b c":             "neither",
		"a/b/c":             "neither",
		"none.gguf":         "no model file " + dir + "/none.gguf",
		dir[1:] + "/m.gguf": "local/" + dir + "/m.gguf",
	} {
		if _, err := Find(name, dir, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", name, err)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Find(dir+"/m.gguf", "/", "/"); !errors.Is(err, ErrNoServer) || strings.Contains(err.Error(), "no model file") {
		t.Errorf("with no llama-server: %v", err)
	}
}
