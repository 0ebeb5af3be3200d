package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

const startTimeout = 10 * time.Second

// child is a worker in another process, as its parent sees it.
type child struct {
	process *exec.Cmd
	orders  io.WriteCloser
	reports *json.Decoder
	pipe    io.Closer
	// exited is closed once process.ProcessState is set.
	exited chan struct{}
}

func startChild(ctx context.Context, file File) (worker, error) {
	c, err := spawn(file.Name)
	if err != nil {
		return nil, fmt.Errorf("start a process for the script: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, c.stop)()
	if err := c.send(file); err != nil || c.reports.Decode(new(report)) != nil {
		return nil, c.lost()
	}
	return c, nil
}

func spawn(name string) (*child, error) {
	if !servable {
		return nil, errors.New("this program has not called ServeChild")
	}
	self, err := os.Executable()
	if runtime.GOOS == "linux" {
		self, err = "/proc/self/exe", nil // This outlasts an upgrade.
	}
	if err != nil {
		return nil, err
	}
	// Wait would close a StdoutPipe before its last report was read.
	reports, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	// A nil Env would stand for all of ours, keys included.
	process := &exec.Cmd{Path: self, Args: []string{os.Args[0], childFlag, name}, Env: []string{}, Stdout: w}
	orders, err := process.StdinPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, errors.Join(err, reports.Close())
	}
	c := &child{process, orders, json.NewDecoder(reports), reports, make(chan struct{})}
	go func() {
		_ = process.Wait() // ProcessState says the same.
		close(c.exited)
	}()
	return c, nil
}

func (c *child) call(ctx context.Context, function string, argument json.RawMessage, h host) (_ Result, err error) {
	spare := context.AfterFunc(ctx, c.stop)
	defer func() {
		if !spare() {
			err = ctx.Err()
		}
	}()
	if c.send(order{Function: function, Value: argument}) != nil {
		return Result{}, c.lost()
	}
	for {
		var r report
		switch err := c.reports.Decode(&r); {
		case err != nil:
			return Result{}, c.lost()
		case r.Log != nil:
			h.log(*r.Log)
		case r.Tool != nil:
			if c.send(answerTo(r, h)) != nil {
				return Result{}, c.lost()
			}
		default:
			return r.outcome()
		}
	}
}

func (c *child) send(message any) error { return json.NewEncoder(c.orders).Encode(message) }

func answerTo(r report, h host) order {
	value, err := h.runTool(*r.Tool, r.Value)
	if err != nil {
		return order{Error: err.Error()}
	}
	return order{Value: value}
}

// lost says why the pipes broke.
func (c *child) lost() error {
	c.stop()
	if c.process.ProcessState.ExitCode() == exitOutOfMemory {
		return fmt.Errorf("the script was stopped at %d MB of memory; keep less in it", maxMemory>>20)
	}
	return fmt.Errorf("the script's process ended (%s); run serve with --no-sandbox to see why", c.process.ProcessState)
}

func (c *child) alive() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

func (c *child) stop() {
	_ = c.process.Process.Kill()
	<-c.exited
	_ = c.pipe.Close()
}
