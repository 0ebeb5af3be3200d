package script

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// workersPerFunction bounds the calls under way. Each function has its own
// share, so that slow tools do not hold up parsing, nor one file another.
const workersPerFunction = 4

// Pool keeps scripts loaded between calls. It is safe for concurrent use.
type Pool struct {
	inProcess bool

	mu     sync.Mutex
	closed bool
	turns  map[[2]string]chan struct{}
	idle   map[string][]loaded
}

type loaded struct {
	worker
	source string
}

// NewPool returns an empty pool. With inProcess it starts no children, and a
// script's memory has no limit.
func NewPool(inProcess bool) *Pool {
	return &Pool{inProcess: inProcess, turns: map[[2]string]chan struct{}{}, idle: map[string][]loaded{}}
}

// Call runs one function of a file.
func (p *Pool) Call(ctx context.Context, file File, c Call) (Result, error) {
	turns := p.turnsAt(file.Name, c.Function)
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
	w, err := p.take(ctx, file)
	if err != nil {
		return Result{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%s was stopped: %w", c.Function, context.DeadlineExceeded))
	defer cancel()
	result, err := w.call(ctx, c.Function, c.Argument, c.host(ctx))
	_, thrown := errors.AsType[Exception](err)
	if err != nil && ctx.Err() != nil {
		err, thrown = context.Cause(ctx), false
	}
	if sound := err == nil || thrown; !sound || !p.keep(file, w) {
		w.stop()
	}
	return result, err
}

func (p *Pool) turnsAt(name, function string) chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := [2]string{name, function}
	if p.turns[key] == nil {
		p.turns[key] = make(chan struct{}, workersPerFunction)
	}
	return p.turns[key]
}

func (p *Pool) take(ctx context.Context, file File) (worker, error) {
	for w, ok := p.popIdle(file.Name); ok; w, ok = p.popIdle(file.Name) {
		if w.source == file.Source && w.alive() {
			return w.worker, nil
		}
		w.stop()
	}
	if p.inProcess {
		return newMachine(file), nil
	}
	return startChild(ctx, file)
}

func (p *Pool) popIdle(name string) (loaded, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[name]
	if len(idle) == 0 {
		return loaded{}, false
	}
	p.idle[name] = idle[:len(idle)-1]
	return idle[len(idle)-1], true
}

func (p *Pool) keep(file File, w worker) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.idle[file.Name] = append(p.idle[file.Name], loaded{w, file.Source})
	}
	return !p.closed
}

// Close stops the idle workers. A busy one is stopped when its call ends.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		for _, w := range idle {
			w.stop()
		}
	}
	p.closed, p.idle = true, nil
}
