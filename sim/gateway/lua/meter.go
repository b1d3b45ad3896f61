package lua

import (
	"errors"
	"math"
	"math/bits"
	"regexp"
	"runtime"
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
		if runtime.GC(); m.heapGrowth() > MaxMemory { // garbage does not count
			m.stop(errMemory)
		}
	}
	return m.done
}

func (m *meter) stop(why error) {
	m.exceeded, m.done = why, make(chan struct{})
	close(m.done)
}

// charge counts the work of a function as steps. Past the limit it does not return.
func (m *meter) charge(steps int) {
	if m.steps += steps; m.steps > MaxSteps {
		m.stop(errSteps)
		m.state.RaiseError("%s", errSteps)
	}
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

const longResult = "a string of over 64 MB"

var wideField = regexp.MustCompile(`%[-+ #0]*([1-9]\d\d|\d*\.\d{3})`)

// limitBuiltins checks the arguments of Lua's own functions, as the meter cannot stop one half way.
func (m *meter) limitBuiltins(l *glua.LState) {
	before := func(library, name string, check func()) {
		function := l.GetField(l.GetGlobal(library), name).(*glua.LFunction)
		own := function.GFunction
		function.GFunction = func(l *glua.LState) int {
			check()
			return own(l)
		}
	}
	refuseIf := func(tooLong bool) {
		if tooLong {
			l.RaiseError("%s is not supported by sentsim", longResult)
		}
	}
	before("string", "rep", func() { refuseIf(l.CheckInt(2) > resp.MaxWord/max(len(l.CheckString(1)), 1)) })
	before("string", "format", func() {
		if wideField.MatchString(strings.ReplaceAll(l.CheckString(1), "%%", "")) {
			l.RaiseError("invalid format (width or precision too long)")
		}
		size := 0
		for i := l.GetTop(); i > 0; i-- {
			size += len(glua.LVAsString(l.Get(i)))
			refuseIf(size > resp.MaxWord)
		}
	})
	before("table", "concat", func() {
		table, separator, size := l.CheckTable(1), l.OptString(2, ""), 0
		for i, last := max(l.OptInt(3, 1), 1), min(l.OptInt(4, math.MaxInt), table.Len()); i <= last; i++ {
			size += len(glua.LVAsString(table.RawGetInt(i))) + len(separator)
			refuseIf(size > resp.MaxWord)
			m.charge(1)
		}
	})
	before("table", "sort", func() {
		n := l.CheckTable(1).Len()
		m.charge(n * bits.Len(uint(n)))
	})
}

// checkSize stops a library that is encoding tables which hold themselves, or each other many times.
func checkSize(l *glua.LState, size, depth int) {
	if size > resp.MaxWord || depth > maxDepth {
		l.RaiseError("a value of over 64 MB or 200 levels is not supported by sentsim")
	}
}
