package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	maxMessage = 10 << 20
	// edge is how much of each end of a refused message is searched for its id.
	edge = 256
)

// readLine keeps only the two ends of a line that is too long.
func (c *connection) readLine() (line []byte, tooLong bool, err error) {
	var parts [][]byte
	size := 0
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = c.in.ReadSlice('\n')
		part = bytes.TrimRight(part, "\r\n")
		if size += len(part); size > maxMessage && len(parts) > 1 {
			parts = [][]byte{parts[0], parts[len(parts)-1]}
		}
		parts = append(parts, bytes.Clone(part))
	}
	return bytes.TrimSpace(bytes.TrimPrefix(bytes.Join(parts, nil), []byte("\uFEFF"))), size > maxMessage, err
}

// accept returns a line's message, or nil if it has none or has been answered here.
func (c *connection) accept(line []byte, tooLong bool) jsonrpc.Message {
	switch {
	case tooLong:
		c.refuse(idIn(line), jsonrpc.CodeInvalidRequest, "the message is over 10 MB. Put long text in a file, and name that")
	case len(line) == 0:
	case !json.Valid(line):
		c.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON. Send one message on each line")
	default:
		return c.decode(line)
	}
	return nil
}

func (c *connection) decode(line []byte) jsonrpc.Message {
	message, err := jsonrpc.DecodeMessage(line)
	switch request, _ := message.(*jsonrpc.Request); {
	case err != nil:
		c.refuse(idIn(line), jsonrpc.CodeInvalidRequest, `the line is not one message with "jsonrpc": "2.0" and a method`)
	case request == nil || !request.IsCall():
		return message
	case request.Method == "server/discover":
		// Hosts then send initialize, which the SDK takes for a second one if it has answered this.
		c.refuse(request.ID.Raw(), jsonrpc.CodeMethodNotFound, "begin with initialize")
	default:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unanswered[request.ID] = true
		return message
	}
	return nil
}

// idIn finds the id that clients write before or after the params, so that the caller need not time out.
func idIn(line []byte) any {
	const id = `\s*"id"\s*:\s*(-?\d{1,18}|"[\w .:-]*")\s*`
	found := regexp.MustCompile(`^\{(?:[^{\[]*,)?` + id + `[,}]`).FindSubmatch(line[:min(len(line), edge)])
	if found == nil {
		found = regexp.MustCompile(`,` + id + `(?:,[^{}]*)?\}$`).FindSubmatch(line[max(len(line)-edge, 0):])
	}
	if found == nil || !json.Valid(found[1]) {
		return nil
	}
	return json.RawMessage(found[1])
}

func (c *connection) refuse(id any, code int, reason string) {
	data, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": code, "message": reason}})
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(c.out, "%s\n", data)
}
