package mcp

import (
	"bufio"
	"context"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastCalls is how long the calls under way have to be answered once the input has ended.
const lastCalls = 10 * time.Second

// connection is a message to a line. The SDK's own ends the session at the first bad or
// long message, and drops the answers that are due when the input ends.
type connection struct {
	in       *bufio.Reader
	incoming chan jsonrpc.Message
	// onEnd is called when the input has ended.
	onEnd  func()
	closed chan struct{}
	close  func()

	mu         sync.Mutex
	out        io.Writer
	unanswered map[jsonrpc.ID]bool
	answered   chan struct{}
}

func newConnection(in io.Reader, out io.Writer, onEnd func()) *connection {
	closed := make(chan struct{})
	return &connection{
		in: bufio.NewReaderSize(in, 64<<10), out: out, onEnd: onEnd, closed: closed, close: sync.OnceFunc(func() { close(closed) }),
		incoming: make(chan jsonrpc.Message), unanswered: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1),
	}
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) {
	go c.listen()
	return c, nil
}

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error {
	c.close()
	return nil
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err = c.out.Write(append(data, '\n'))
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(c.unanswered, response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *connection) listen() {
	defer c.close()
	for ended := false; !ended; {
		line, tooLong, err := c.readLine()
		ended = err != nil
		if message := c.accept(line, tooLong); message != nil {
			select {
			case c.incoming <- message:
			case <-c.closed:
				return
			}
		}
	}
	c.onEnd()
	for timeout := time.After(lastCalls); c.owesAnswers(); {
		select {
		case <-c.answered:
		case <-timeout:
			return
		}
	}
}

func (c *connection) owesAnswers() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.unanswered) > 0
}
