// Command bridgeload measures an LLM protocol bridge on loopback.
//
//	bridgeload upstream -addr 127.0.0.1:9000 [-delay 5ms]
//	bridgeload run -url http://127.0.0.1:8000/v1/responses -dialect responses -turns 100 -c 1 -n 50 [-pid P]
//
// "upstream" is a mock Chat Completions server to put behind the bridge. "run"
// streams coding-agent requests, verifies every reply and prints one JSON line.
// It exits 1 if any reply was wrong. CPU time has 10 ms ticks, so choose -n large
// enough, and peak RSS covers the server's lifetime, so start a fresh server.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
)

type obj = map[string]any

func main() {
	log.SetFlags(0)
	commands := map[string]func([]string) error{"upstream": upstream, "run": run}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		log.Fatal("usage: bridgeload upstream|run [-h] [flags]")
	}
	if err := commands[os.Args[1]](os.Args[2:]); err != nil {
		log.Fatal("bridgeload: ", err)
	}
}

// toJSON encodes values built in this file, which cannot fail to encode.
func toJSON(v any) string {
	b, _ := json.Marshal(v)
	return string(b)
}

// filler returns about size bytes of source-like text that needs JSON escaping.
func filler(size, seed int) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, "%d:\tlog.Printf(\"step %d failed: %%v\\n\", err) // 检查错误\n", i, seed)
	}
	return b.String()
}
