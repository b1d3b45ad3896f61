package lua

import (
	"errors"
	"runtime/metrics"
	"strings"
	"time"

	glua "github.com/yuin/gopher-lua"

	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// The limits of one run of a script. The whole simulation waits while it runs.
const (
	MaxSteps  = 10_000_000 // instructions of Lua's machine
	callSteps = 50         // what a redis.call counts for
	MaxMemory = 256 << 20
	maxDepth  = 200 // of tables in tables
)

var (
	errSteps    = errors.New("it has run for over 10 million steps")
	errLongText = errors.New("it has made a string of over 64 MB")
	errMemory   = errors.New("it has taken over 256 MB")
)

// meter is a context that counts steps in place of time: gopher-lua calls Done before each one.
type meter struct {
	state    *glua.LState
	steps    int
	checks   int
	heap     uint64 // at the first look
	exceeded error
	done     chan struct{}
}

func (m *meter) Deadline() (time.Time, bool) { return time.Time{}, false }
func (m *meter) Value(any) any               { return nil }
func (m *meter) Err() error                  { return m.exceeded }

func (m *meter) Done() <-chan struct{} {
	m.steps++
	switch m.checks++; {
	case m.exceeded != nil:
	case m.steps > MaxSteps:
		m.stop(errSteps)
	case (m.checks%4096 == 0 || m.checks%3 == 0 && m.holdsLongText()) && m.exceeded == nil && m.heapGrowth() > MaxMemory:
		m.stop(errMemory)
	}
	return m.done
}

func (m *meter) stop(why error) {
	m.exceeded, m.done = why, make(chan struct{})
	close(m.done)
}

// holdsLongText tells when a few steps can take much memory. Each then counts for more, as it may copy the text.
func (m *meter) holdsLongText() bool {
	for i := m.state.GetTop(); i > 0; i-- {
		if text, ok := m.state.Get(i).(glua.LString); ok && len(text) > 16<<10 {
			if m.steps += len(text) >> 14; len(text) > resp.MaxWord {
				m.stop(errLongText)
			}
			return true
		}
	}
	return false
}

func (m *meter) heapGrowth() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	now := sample[0].Value.Uint64()
	if m.heap == 0 || now < m.heap {
		m.heap = now
	}
	return now - m.heap
}

var stringFunctions = map[string]glua.LGFunction{"rep": func(l *glua.LState) int {
	text, count := l.CheckString(1), max(l.CheckInt(2), 0)
	if count > resp.MaxWord/max(len(text), 1) {
		l.RaiseError("a string of over 64 MB is not supported by sentsim")
	}
	return push(l, glua.LString(strings.Repeat(text, count)))
}}

// checkSize stops a library that is encoding tables which hold themselves, or each other many times.
func checkSize(l *glua.LState, size, depth int) {
	if size > resp.MaxWord || depth > maxDepth {
		l.RaiseError("a value of over 64 MB or 200 levels is not supported by sentsim")
	}
}
