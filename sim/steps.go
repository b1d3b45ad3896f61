package sim

import (
	"errors"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// Apply carries out a step's action now.
func (w *World) Apply(step scenarios.Step) error {
	if w.result.Digest != "" {
		return errors.New("the run is finished")
	}
	if err := w.plan.CheckStep(step); err != nil {
		return err
	}
	if step.Waits() {
		return errors.New("a step that is applied now cannot wait")
	}
	w.fire(&step, -1, &record.Event{})
	w.checkState()
	return nil
}

func (w *World) scheduleNextStep() {
	at, ok := w.schedule.Next()
	if look, waits := w.schedule.NextLook(); waits && (!ok || look < at) {
		at, ok = look, true
	}
	if ok {
		w.env.Clock.Set(&w.stepTimer, clock.Of(at))
	}
}

func (w *World) fireSteps() {
	if look, waits := w.schedule.NextLook(); waits && clock.Of(look) <= w.env.Clock.Now() {
		w.schedule.Look(&w.resolver, w.sight(), w.Now())
	}
	for at, ok := w.schedule.Next(); ok && clock.Of(at) <= w.env.Clock.Now(); at, ok = w.schedule.Next() {
		next := w.schedule.Pop()
		w.fire(&w.plan.Scenario.Steps[next.Index], next.Index, &next.Event)
	}
	w.scheduleNextStep()
	w.env.Clock.Interrupt() // the deadline for convergence may have moved
}

func (w *World) fire(step *scenarios.Step, index int, cause *record.Event) {
	w.env.LastStep = w.env.Clock.Now()
	firing := w.resolver.Resolve(step, cause)
	w.carryOut(firing, w.resolver.Record(firing, w.Now(), index))
}

func (w *World) carryOut(firing script.Firing, fired record.FiredStep) {
	step := firing.Step
	w.result.Steps = append(w.result.Steps, fired)
	if w.options.Playback {
		w.sampler.keyMoment(fired.At)
		w.trackAllSoon()
	}
	if step.Action == scenarios.Reseed {
		w.reseed(step.Future)
		return
	}
	if fired.Actor == "" { // converges counts from the scenario's own last step
		w.env.Checker.Fired(step, fired.Until)
	} else {
		w.env.Checker.Booted(step)
	}
	switch {
	case w.paths.Apply(firing):
		w.env.Network.Reroute()
	case step.Action == scenarios.SetDNS:
		w.env.Names.Configure(step.DNS)
	case step.Action == scenarios.ClockJump:
		for _, i := range firing.Nodes {
			if s := w.members[i].sentinel; s != nil {
				s.Wake()
			}
		}
	case step.Action == scenarios.Restart:
		// All go down before any comes back, as when a host reboots.
		for _, i := range firing.Nodes {
			w.members[i].Kill(string(scenarios.Crash))
		}
	}
	for _, i := range firing.Nodes {
		if !w.leftToPods(i, step, fired.Actor) {
			w.actOn(w.members[i], firing)
		}
	}
}

func (w *World) actOn(m *member, firing script.Firing) {
	switch step := firing.Step; step.Action {
	case scenarios.Crash:
		m.Kill(string(step.Action))
	case scenarios.Stop:
		m.WhenAwake(m.shutDown)
	case scenarios.PowerOff:
		m.Endpoint.PowerOff()
		m.Kill(string(step.Action))
	case scenarios.Leave:
		w.leave(m)
	case scenarios.Restart, scenarios.Join:
		w.start(m, &step.Boot)
	case scenarios.Pause:
		m.Pause(clock.Of(step.For))
	case scenarios.Busy:
		if m.data != nil {
			m.WhenAwake(func() {
				m.Note(record.Entry{Kind: record.ScriptStarted, Count: step.For.Milliseconds()})
				m.data.RunScript(clock.Of(step.For))
			})
		}
	case scenarios.FailDisk:
		m.Note(record.Entry{Kind: record.DiskFailing, Count: step.For.Milliseconds()})
		m.failDisk(clock.Of(step.For))
	case scenarios.ClockJump:
		m.Note(record.Entry{Kind: record.ClockStepped, Count: step.By.Milliseconds()})
		if first := slices.IndexFunc(firing.Nodes, func(i int) bool { return w.members[i].Wall == m.Wall }); firing.Nodes[first] == m.Index {
			m.Wall.Step(clock.Of(step.By))
		}
	case scenarios.Command:
		w.command(m, firing)
	}
}

func (m *member) shutDown() {
	switch {
	case m.data != nil:
		m.data.Shutdown()
	case m.sentinel != nil:
		m.sentinel.Shutdown()
	default:
		m.Kill(string(scenarios.Stop))
	}
}

func (m *member) failDisk(length clock.Time) {
	if m.sentinel != nil {
		m.sentinel.FailDisk(length)
	} else {
		m.FailDisk(length)
	}
}

// leave is a container being deleted: its peers see their connections close, and then only silence.
func (w *World) leave(m *member) {
	if !w.env.Names.Listed(m.Index) {
		return
	}
	w.env.Names.SetListed(m.Index, false)
	m.Kill(string(scenarios.Leave))
	m.Endpoint.PowerOff()
}

func (w *World) start(m *member, boot *scenarios.Boot) {
	if m.Running() {
		return
	}
	if boot.Address != "" && boot.Address != m.Node.Name {
		w.move(m, boot.Address)
	}
	w.env.Names.SetListed(m.Index, true)
	switch {
	case m.data != nil:
		m.data.Prepare(boot)
	case m.sentinel != nil:
		var copied *node.Sentinel
		if i, ok := w.env.Names.Index(boot.MyID); ok {
			copied = w.members[i].sentinel
		}
		m.sentinel.Prepare(boot, copied)
	case m.client != nil:
		m.client.Prepare(boot)
	}
	m.Start()
}

// move gives a node a fresh address, or that of another node, which then leaves.
func (w *World) move(m *member, whose string) {
	names := w.env.Names
	m.Endpoint.PowerOff()
	i, taken := names.Index(whose)
	if !taken {
		w.seat(m, names.Unused())
		return
	}
	other := w.members[i]
	m.Note(record.Entry{Kind: record.TookAddress, Peer: whose})
	ip := other.Endpoint.IP
	w.leave(other)
	w.seat(other, names.Unused())
	w.seat(m, ip)
}

func (w *World) seat(m *member, ip string) {
	w.env.Names.Move(m.Index, ip)
	m.Endpoint = w.env.Network.Endpoint(ip)
	m.Endpoint.Node = m.Index
	w.env.Network.Reroute()
}

// command is sent from the node's own host, so no cut can stop it, though a pause makes it wait.
func (w *World) command(m *member, firing script.Firing) {
	if m.client != nil {
		return
	}
	r := w.result
	index := len(r.Replies)
	r.Replies = append(r.Replies, record.Reply{
		At: w.Now(), Node: m.Node.Name, Command: scenarios.MaskCommand(firing.Step.Command), Error: true,
		Lines: []string{"no reply: " + m.Node.Name + " is " + string(m.Status())},
	})
	answer := func(value sentinel.Value) {
		reply := &r.Replies[index]
		reply.At, reply.Lines, reply.Error = w.Now(), value.Lines(), value.Kind == sentinel.Error
	}
	words := w.resolver.Words(firing, func(i int) string { return w.env.Names.Addr(i).Host })
	m.WhenAwake(func() {
		w.env.Checker.Command(m.Index, words)
		if m.data != nil {
			answer(m.data.Command(words))
		} else {
			answer(m.sentinel.Command(words))
		}
	})
}
