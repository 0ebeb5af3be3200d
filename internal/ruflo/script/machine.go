package script

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const (
	maxCallDepth = 2000
	maxResult    = 64 << 20
	maxLogLines  = 100
	maxLine      = 2000
)

//go:embed prelude.js
var prelude string

// machine is a worker in this process.
type machine struct {
	file File
	vm   *goja.Runtime
	// invoke is the prelude's function; nil until the file is loaded.
	invoke goja.Callable

	// These belong to the call under way.
	host   host
	logged int
}

func newMachine(file File) *machine {
	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	// Otherwise eval would read the file that a source map comment names.
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	return &machine{file: file, vm: vm}
}

// call does not wait for stop to take effect, which in a built-in function it may never do.
func (m *machine) call(ctx context.Context, function string, argument json.RawMessage, h host) (Result, error) {
	done := make(chan report, 1)
	go func() { done <- reportOf(m.run(function, argument, h)) }()
	select {
	case r := <-done:
		return r.outcome()
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

func (m *machine) alive() bool { return true }

func (m *machine) stop() { m.vm.Interrupt("stopped") }

func (m *machine) run(function string, argument json.RawMessage, h host) (_ Result, err error) {
	// goja panics when it is interrupted outside a script, as in describeThrown.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s was stopped: %s", function, clip.Line(fmt.Sprint(cause), maxLine))
		}
	}()
	m.host, m.logged = h, 0
	if m.invoke == nil {
		if err := m.load(); err != nil {
			return Result{}, fmt.Errorf("the script does not load: %s", m.describe(err))
		}
	}
	declared := m.vm.ToValue(m.vm.Get(function))
	returned, err := m.invoke(goja.Undefined(), m.vm.ToValue(function), declared, m.vm.ToValue(string(argument)))
	if err != nil {
		return Result{}, fmt.Errorf("%s was stopped: %s", function, m.describe(err))
	}
	return m.settle(function, returned.Export().(*goja.Promise))
}

func (m *machine) load() error {
	program, err := compile(m.file)
	if err != nil {
		return err
	}
	value, err := m.vm.RunScript("prelude", prelude)
	if err != nil {
		return err
	}
	setUp, _ := goja.AssertFunction(value)
	if value, err = setUp(goja.Undefined(), m.vm.ToValue(m.log), m.vm.ToValue(m.runTool)); err != nil {
		return err
	}
	m.invoke, _ = goja.AssertFunction(value)
	_, err = m.vm.RunProgram(program)
	return err
}

func (m *machine) settle(function string, promise *goja.Promise) (Result, error) {
	switch promise.State() {
	case goja.PromiseStatePending:
		return Result{}, Exception(function + " awaits a promise that nothing will settle")
	case goja.PromiseStateRejected:
		return Result{}, Exception(function + " threw " + m.describeThrown(promise.Result()))
	}
	switch value := promise.Result().Export().(type) {
	case bool:
		return Result{}, nil
	case string:
		if len(value) > maxResult || !json.Valid([]byte(value)) {
			return Result{}, Exception(fmt.Sprintf("%s returned over %d MB, or nested too deeply", function, maxResult>>20))
		}
		return Result{Exported: true, Value: json.RawMessage(value)}, nil
	}
	return Result{Exported: true}, nil
}

func (m *machine) log(line string) {
	if m.logged++; m.logged <= maxLogLines {
		m.host.log(clip.Head(line, maxLine))
	}
}

func (m *machine) runTool(name, arguments string) string {
	if !json.Valid([]byte(arguments)) {
		panic(m.vm.NewTypeError("runTool's arguments must be an object, or JSON in a string"))
	}
	value, err := m.host.runTool(name, json.RawMessage(arguments))
	if err != nil {
		// A GoError would hand the script a Go value and its methods.
		thrown, _ := m.vm.New(m.vm.Get("Error"), m.vm.ToValue(err.Error()))
		panic(thrown)
	}
	return string(value)
}

// describeThrown gives a value's text and, for an Error, the script's line that made it.
func (m *machine) describeThrown(value goja.Value) string {
	text := "a value that has no text"
	_ = m.vm.Try(func() {
		text = clip.Line(value.String(), maxLine)
		object, isObject := value.(*goja.Object)
		if !isObject || object.Get("stack") == nil {
			return
		}
		for frame := range strings.Lines(object.Get("stack").String()) {
			if _, position, found := strings.Cut(frame, m.file.Name+":"); found {
				line, _, _ := strings.Cut(position, ":")
				text += " at " + m.file.Name + ":" + clip.Line(line, 10)
				return
			}
		}
	})
	return text
}

func (m *machine) describe(err error) string {
	if _, overflow := errors.AsType[*goja.StackOverflowError](err); overflow {
		return fmt.Sprintf("its calls nest over %d deep; look for endless recursion", maxCallDepth)
	}
	exception, thrown := errors.AsType[*goja.Exception](err)
	if !thrown {
		return clip.Line(err.Error(), maxLine)
	}
	text := m.describeThrown(exception.Value())
	if strings.Contains(text, "require is not defined") {
		text += "; an adapter has no modules, so bundle it into one file"
	}
	return text
}
