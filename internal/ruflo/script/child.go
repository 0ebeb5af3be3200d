package script

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	childFlag       = "--adapter-sandbox"
	maxMemory       = 512 << 20
	exitOutOfMemory = 9
)

// servable is whether this binary, started as a child, would act as one.
var servable bool

// ServeChild must be called early in main and in TestMain. It returns at once,
// unless this process was started to run a script, and then never.
func ServeChild() {
	servable = true
	if len(os.Args) != 3 || os.Args[1] != childFlag {
		return
	}
	// Ctrl-C reaches us too, while the parent may have requests to finish.
	signal.Ignore(os.Interrupt)
	go exitWhenTooBig()

	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var file File
	exitIfOrphaned(in.Decode(&file))
	orders := make(chan order)
	// This goes on reading while a script spins, and so sees the parent die.
	go func() {
		for {
			var o order
			exitIfOrphaned(in.Decode(&o))
			orders <- o
		}
	}()
	serve(newMachine(file), orders, func(r report) { exitIfOrphaned(out.Encode(r)) })
}

func serve(m *machine, orders <-chan order, send func(report)) {
	parent := host{
		log: func(line string) { send(report{Log: &line}) },
		runTool: func(name string, arguments json.RawMessage) (json.RawMessage, error) {
			send(report{Tool: &name, Result: Result{Value: arguments}})
			answer := <-orders
			if answer.Error != "" {
				return nil, errors.New(answer.Error)
			}
			return answer.Value, nil
		},
	}
	send(report{})
	for o := range orders {
		send(reportOf(m.run(o.Function, o.Value, parent)))
	}
}

func exitIfOrphaned(pipeErr error) {
	if pipeErr != nil {
		os.Exit(0)
	}
}

func exitWhenTooBig() {
	// The collector works hard before the limit, so that garbage does not count.
	debug.SetMemoryLimit(maxMemory * 3 / 4)
	debug.SetMaxStack(maxMemory / 4)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(50 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > maxMemory {
			os.Exit(exitOutOfMemory)
		}
	}
}
