package local

import (
	"fmt"
	"os"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/creack/pty"

	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	downloadEvery = 2 * time.Second
	loadEvery     = 10 * time.Second
)

// meter tells how far a start has come.
type meter struct {
	label string
	say   func(string)
	// llama-server draws a download's progress only on a terminal. Both ends are nil on a system that has none.
	screen, tty *os.File
	percent     atomic.Value

	saidPercent       any
	saidAt, loadBegan time.Time
}

func newMeter(label string, say func(string)) *meter {
	m := &meter{label: label, say: say}
	if screen, tty, err := pty.Open(); err == nil {
		m.screen, m.tty = screen, tty
		go m.watch()
	}
	return m
}

// terminal is where the server's standard output goes.
func (m *meter) terminal() string {
	if m.tty == nil {
		return os.DevNull
	}
	return m.tty.Name()
}

// watch reads for as long as the server lives, which would otherwise block on a full terminal.
func (m *meter) watch() {
	percent, buffer := regexp.MustCompile(`\s(\d{1,3}%)`), make([]byte, 4096)
	for {
		n, err := m.screen.Read(buffer)
		if found := percent.FindAllSubmatch(buffer[:n], -1); found != nil {
			m.percent.Store(string(found[len(found)-1][1]))
		}
		if err != nil {
			return
		}
	}
}

func (m *meter) close() {
	if m.tty != nil {
		_, _ = m.tty.Close(), m.screen.Close()
	}
}

func (m *meter) downloading() {
	if percent := m.percent.Load(); percent != m.saidPercent && time.Since(m.saidAt) >= downloadEvery {
		m.saidPercent, m.saidAt = percent, time.Now()
		m.say(fmt.Sprintf("Downloading %s: %s", m.label, percent))
	}
}

func (m *meter) loading() {
	switch {
	case m.loadBegan.IsZero():
		m.loadBegan, m.saidAt = time.Now(), time.Now()
		m.say("Loading " + m.label)
	case time.Since(m.saidAt) >= loadEvery:
		m.saidAt = time.Now()
		m.say(fmt.Sprintf("Loading %s: %s so far", m.label, words.Duration(time.Since(m.loadBegan))))
	}
}

func (m *meter) ready(contextWindow int, knowsTools bool) {
	m.say(fmt.Sprintf("Loaded %s, with a context of %s tokens", m.label, words.Tokens(contextWindow)))
	if !knowsTools {
		m.say("Its chat template has no tools, so it may never call one. Choose a model that has them, or set LLAMA_ARG_CHAT_TEMPLATE_FILE")
	}
}
