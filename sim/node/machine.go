// Package node holds the simulated processes: data nodes, and the host that drives a sentinel.
// Clients are in the package below. Each runs on a Machine, which outlives it.
package node

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
)

// Process is what runs on a Machine. One value serves every start of the process, in every run.
type Process interface {
	// Reset forgets all of the last run, before the first Start of the next.
	Reset()
	// Start begins with empty memory, and no timer or connection.
	Start()
	// Stopped tells that the process has ended. Its timers and connections are gone already.
	Stopped()
}

// Machine is one node of the plan: its address, its host's clock, and whether its process runs.
type Machine struct {
	*Env
	Clock    *clock.Clock // the Env's, one load nearer
	Index    int          // in the plan
	Node     *scenarios.Node
	Process  Process
	Endpoint *network.Endpoint
	Wall     *clock.Wall
	Random   random.Stream

	running      bool
	timers       []*clock.Timer
	suspended    []suspendedTimer
	counting     *clock.Timer // one that stands for a number of ticks, of which a pause uses up only one
	countedTick  func() clock.Time
	frozen       bool
	paused       bool // by a step, and not just blocked in a call
	thaw         clock.Timer
	afterStall   func()
	beforeFreeze func()
	behind       bool      // its event loop has a backlog, or has had one since it last waited
	beforeWait   func()    // called at the end of each pass for which behind was set
	listener     *listener // nil for a client
	block        *clock.Timer
	blockFor     clock.Time
	diskFailsTo  clock.Time
	deferred     []func()
}

type suspendedTimer struct {
	timer     *clock.Timer
	at, since clock.Time
}

// Reset readies the machine for a new run, with no process running.
func (m *Machine) Reset(stream random.Stream) {
	if m.block == nil {
		m.thaw.Fire, m.block = m.resume, m.NewTimer(func() { m.freeze(m.blockFor) })
	}
	m.Random = stream
	m.running, m.frozen, m.paused, m.behind, m.afterStall = false, false, false, false, nil
	m.suspended, m.deferred, m.diskFailsTo = m.suspended[:0], nil, clock.Earliest
	m.Process.Reset()
}

// NewTimer returns a timer that stops when the process dies and waits while it is paused. Make each
// once, with the process, and set it through Clock.
func (m *Machine) NewTimer(fire func()) *clock.Timer {
	timer := &clock.Timer{Fire: fire}
	m.timers = append(m.timers, timer)
	return timer
}

// Now is true time.
func (m *Machine) Now() clock.Time { return m.Clock.Now() }

// WallMillis reads the host's clock.
func (m *Machine) WallMillis() sentinel.Millis { return sentinel.Millis(m.Wall.Millis(m.Clock.Now())) }

// seconds is the wall clock in whole seconds, in which Redis counts all replication times.
func (m *Machine) seconds() int64 { return m.Wall.Seconds(m.Now()) }

// Running reports whether there is a process, paused or not.
func (m *Machine) Running() bool { return m.running }

// Status says whether the process runs.
func (m *Machine) Status() record.Status {
	switch {
	case m.paused:
		return record.Frozen
	case m.running:
		return record.Running
	case m.Endpoint.Up():
		return record.Down
	case m.Names.Listed(m.Index):
		return record.PoweredOff
	}
	return record.Absent
}

// Start starts the process.
func (m *Machine) Start() {
	m.running = true
	m.Endpoint.PowerOn()
	if m.Node.Client != nil {
		m.Note(record.Entry{Kind: record.Started, Addr: m.Names.Addr(m.Index)})
	}
	m.Process.Start()
	m.Observer.Changed(m)
}

// Kill ends the process, if there is one, and leaves its connections to the kernel.
func (m *Machine) Kill(cause string) {
	if !m.running {
		return
	}
	m.Note(record.Entry{Kind: record.Stopped, Text: cause})
	m.running, m.frozen, m.paused, m.behind, m.afterStall = false, false, false, false, nil
	m.suspended, m.deferred = m.suspended[:0], nil
	m.Clock.Stop(&m.thaw)
	for _, timer := range m.timers {
		m.Clock.Stop(timer)
	}
	for _, l := range m.listeners {
		l.end(func(r refusal) bool { return r.peer == m.Index })
	}
	m.Endpoint.Kill()
	if m.Process.Stopped(); m.Gateway != nil {
		m.Gateway.Exited(m)
	}
	m.Observer.Changed(m)
}

// Pause is SIGSTOP now and SIGCONT later.
func (m *Machine) Pause(length clock.Time) {
	if !m.running {
		return
	}
	m.freeze(length)
	if !m.paused {
		m.paused = true
		m.Note(record.Entry{Kind: record.Paused})
		m.Observer.Changed(m)
	}
}

// Stall blocks the process in a call, such as a name look-up, and then goes on with then, if that is
// not nil. It must be the last thing that the process does at this instant.
func (m *Machine) Stall(length clock.Time, then func()) {
	m.afterStall = then
	m.freeze(length)
}

func (m *Machine) freeze(length clock.Time) {
	if m.beforeFreeze != nil {
		m.beforeFreeze()
	}
	until := m.Now() + length
	if m.frozen {
		until = max(until, m.Clock.When(&m.thaw))
	}
	m.frozen, m.behind = true, true
	m.Endpoint.Freeze()
	m.Clock.Set(&m.thaw, until)
	for _, timer := range m.timers {
		if timer.Armed() && !m.Clock.Firing(timer) {
			m.suspended = append(m.suspended, suspendedTimer{timer, m.Clock.When(timer), m.Now()})
			m.Clock.Stop(timer)
		}
	}
}

// resume runs overdue timers before it reads input, as an event loop does whose wait was interrupted.
// A pass that has begun is finished first, so the stalls of all its messages add up between two ticks.
func (m *Machine) resume() {
	m.frozen = false
	if m.paused {
		m.paused = false
		m.Note(record.Entry{Kind: record.Resumed})
		m.Observer.Changed(m)
	}
	overdue := false
	for _, s := range m.suspended {
		if s.timer == m.counting {
			tickEnds := s.since + (s.at-s.since)%m.countedTick()
			s.at += max(0, m.Now()-tickEnds)
		}
		m.Clock.Set(s.timer, s.at)
		overdue = overdue || s.at <= m.Now()
	}
	m.suspended = m.suspended[:0]
	if then := m.afterStall; then != nil {
		m.afterStall = nil
		then()
	}
	if !m.frozen && m.Endpoint.InPass() {
		if m.Endpoint.Thaw(); m.running {
			m.Endpoint.Freeze()
		}
	}
	switch {
	case m.frozen || !m.running:
	case overdue:
		m.Clock.After(&m.thaw, clock.Microsecond)
	default:
		m.endPass()
		if m.Endpoint.Thaw(); m.running && !m.frozen {
			m.endPass()
			m.behind = false
		}
		for len(m.deferred) > 0 && !m.frozen {
			do := m.deferred[0]
			m.deferred = m.deferred[1:]
			do()
		}
	}
}

func (m *Machine) endPass() {
	if m.beforeWait != nil {
		m.beforeWait()
	}
}

// WhenAwake does something in the process: now, or once it is no longer paused or blocked.
func (m *Machine) WhenAwake(do func()) {
	if m.frozen {
		m.deferred = append(m.deferred, do)
	} else if m.running {
		do()
	}
}

// blockSoon stalls the process once it has finished what it is doing at this instant. name is what
// it is looking up, if anything.
func (m *Machine) blockSoon(length clock.Time, name string) {
	if length <= 0 {
		return
	}
	m.noteBlocked(length, name)
	m.blockFor = length
	m.Clock.After(m.block, 0)
}

func (m *Machine) noteBlocked(length clock.Time, name string) {
	if name != "" {
		m.Note(record.Entry{Kind: record.Blocked, Text: name, Count: int64(length / clock.Millisecond)})
	}
}

// FailDisk makes writes to disk fail for a while.
func (m *Machine) FailDisk(length clock.Time) { m.diskFailsTo = max(m.diskFailsTo, m.Now()+length) }

func (m *Machine) diskWorks() bool { return m.Now() >= m.diskFailsTo }

// Note adds to the journal, if one is kept. It fills in the time and the node, and Peer from Addr.
func (m *Machine) Note(entry record.Entry) {
	if m.Journaling {
		m.Observer.Noted(m, entry)
	}
}
