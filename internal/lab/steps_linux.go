package lab

import (
	"syscall"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/script"
)

// fireSteps takes the steps that are due. Calling it too often does no harm.
func (c *cluster) fireSteps() {
	defer c.planLook()
	for at, ok := c.schedule.Next(); ok && at < c.Scenario.Duration; at, ok = c.schedule.Next() {
		if at > c.now() {
			if at != c.alarm {
				c.alarm = at
				c.at(at, c.fireSteps)
			}
			return
		}
		next := c.schedule.Pop()
		firing := c.resolver.Resolve(&c.Scenario.Steps[next.Index], &next.Event)
		c.run.Result.Steps = append(c.run.Result.Steps, c.resolver.Record(firing, c.now(), next.Index))
		c.fire(firing)
	}
}

func (c *cluster) fire(firing script.Firing) {
	c.network.Change(func() { c.paths.Apply(firing) })
	switch firing.Step.Action {
	case scenarios.SetDNS:
		c.names.Configure(firing.Step.DNS)
	case scenarios.PowerOff:
		c.each(firing, c.powerOff)
		c.each(firing, c.kill)
	case scenarios.Crash, scenarios.Restart:
		c.each(firing, c.kill)
	}
	c.each(firing, func(m *member) { c.actOn(m, firing) })
}

func (c *cluster) each(firing script.Firing, do func(*member)) {
	for _, i := range firing.Nodes {
		do(c.members[i])
	}
}

func (c *cluster) actOn(m *member, firing script.Firing) {
	switch step := firing.Step; step.Action {
	case scenarios.Stop:
		if m.Client != nil {
			c.kill(m)
		} else if m.process != nil {
			m.process.signal(syscall.SIGTERM)
		}
	case scenarios.Leave:
		c.leave(m)
	case scenarios.Restart, scenarios.Join:
		c.boot(m, &step.Boot)
	case scenarios.Pause:
		c.pause(m, step.For)
	case scenarios.Busy:
		c.runScript(m, step.For)
	case scenarios.FailDisk:
		m.failsTo = max(m.failsTo, c.now()+step.For)
		c.setModes(m)
		c.after(step.For, func() { c.setModes(m) })
	case scenarios.ClockJump:
		m.clockOffset += step.By
		c.setClock(m)
	case scenarios.Command:
		c.command(m, firing)
	}
}

func (c *cluster) leave(m *member) {
	c.names.SetListed(m.index, false)
	c.kill(m)
	time.Sleep(time.Millisecond) // for the network to pick up its last packets
	c.powerOff(m)
}

func (c *cluster) boot(m *member, boot *scenarios.Boot) {
	if m.process != nil {
		return
	}
	if boot.Address != "" && boot.Address != m.Name {
		time.Sleep(time.Millisecond) // as in leave
		c.powerOff(m)
		ip := c.names.Unused()
		if i, taken := c.names.Index(boot.Address); taken {
			c.leave(c.members[i])
			theirs := c.names.IP(i)
			c.names.Move(i, ip)
			ip = theirs
		}
		c.names.Move(m.index, ip)
		c.publishAddresses()
	}
	c.names.SetListed(m.index, true)
	c.prepare(m, boot)
	c.start(m)
}

func (c *cluster) pause(m *member, length time.Duration) {
	p := m.process
	if p == nil {
		return
	}
	p.pausedTo = max(p.pausedTo, c.now()+length)
	p.signal(syscall.SIGSTOP)
	c.after(length, func() { c.resume(p) })
}

func (c *cluster) resume(p *process) {
	if c.now() >= p.pausedTo {
		p.signal(syscall.SIGCONT)
	}
}

// runScript keeps a server in a loop, and then kills the script. One that never draws a BUSY cannot
// be killed, and is no different from a pause.
func (c *cluster) runScript(m *member, length time.Duration) {
	p := m.process
	if p == nil || m.Data == nil {
		return
	}
	if length <= m.data.BusyReplyThreshold || m.data.BusyReplyThreshold == 0 {
		c.pause(m, length)
		return
	}
	running := true
	c.send(m, []string{"EVAL", "while true do end", "0"}, func(answer) { running = false })
	c.after(length, func() {
		if running {
			c.send(m, []string{"SCRIPT", "KILL"}, func(answer) {})
		}
	})
	// Left alone, the loop would take a whole core from the other runs. So it is stopped until it is due
	// to answer BUSY, gets time to answer all that has piled up, and from then on runs in short stints.
	const longStint, stint, rest = 10 * time.Millisecond, time.Millisecond, 8 * time.Millisecond
	var throttle func(stopped, then time.Duration)
	throttle = func(stopped, then time.Duration) {
		if running && m.process == p {
			p.signal(syscall.SIGSTOP)
			c.after(stopped, func() {
				c.resume(p)
				c.after(then, func() { throttle(rest, stint) })
			})
		}
	}
	c.after(longStint, func() { throttle(m.data.BusyReplyThreshold-longStint, longStint) })
}
