package main

import (
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// The one reply the mock sends: 200 text deltas, then a call in 20 fragments.
var textParts, argParts = func() (text, args []string) {
	for i := range 200 {
		text = append(text, fmt.Sprintf([]string{"word%d ", "\"q%d\" ", "中文%d", "line%d\n"}[i%4], i))
	}
	all := []rune(toJSON(obj{"path": "src/main.go", "content": filler(400, 0)}))
	for i := range 20 {
		args = append(args, string(all[i*len(all)/20:(i+1)*len(all)/20]))
	}
	return text, args
}()

var wantText, wantArgs = strings.Join(textParts, ""), strings.Join(argParts, "")

// upstream serves the fixed reply on every path, flushing each chunk.
func upstream(args []string) error {
	fs := flag.NewFlagSet("upstream", flag.ExitOnError)
	addr := fs.String("addr", "127.0.0.1:9000", "loopback address to listen on")
	delay := fs.Duration("delay", 0, "pause before each chunk")
	_ = fs.Parse(args) // It exits on an error.
	if host, _, _ := net.SplitHostPort(*addr); !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("-addr %q is not a loopback IP address and port", *addr)
	}
	var chunks [][]byte
	add := func(c obj) {
		c["id"], c["object"], c["created"], c["model"] = "chatcmpl-1", "chat.completion.chunk", 1700000000, "mock"
		chunks = append(chunks, []byte("data: "+toJSON(c)+"\n\n"))
	}
	delta := func(d obj, finish any) { add(obj{"choices": []obj{{"index": 0, "delta": d, "finish_reason": finish}}}) }
	delta(obj{"role": "assistant", "content": ""}, nil)
	for _, s := range textParts {
		delta(obj{"content": s}, nil)
	}
	delta(obj{"tool_calls": []obj{{"index": 0, "id": "call_new", "type": "function", "function": obj{"name": "tool_0", "arguments": ""}}}}, nil)
	for _, s := range argParts {
		delta(obj{"tool_calls": []obj{{"index": 0, "function": obj{"arguments": s}}}}, nil)
	}
	delta(obj{}, "tool_calls")
	add(obj{"choices": []obj{}, "usage": obj{"prompt_tokens": 1000, "completion_tokens": 220, "total_tokens": 1220}})
	chunks = append(chunks, []byte("data: [DONE]\n\n"))
	return http.ListenAndServe(*addr, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // A bridge that leaves shows in the next write.
		w.Header().Set("Content-Type", "text/event-stream")
		for _, c := range chunks {
			time.Sleep(*delay)
			if _, err := w.Write(c); err != nil {
				return
			}
			w.(http.Flusher).Flush()
		}
	}))
}
