package kube

import (
	"cmp"
	"maps"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
)

type state uint8

const (
	down      state = iota
	scripting       // its start script runs
	serving
)

// container is what the kubelet does for one node.
type container struct {
	*node.Machine
	spec    *scenarios.Container
	pod     *pod
	shell   *network.Endpoint // the sockets of its scripts and probes, which neither freeze nor die with the server
	probes  [3]*probe
	firstIP string

	// Its start script or its wait for a restart, its preStop hook, and the end of its grace period.
	script, hook, deadline *task

	state     state
	startedAt clock.Time
	ready     bool
	stopping  bool
	cleanExit bool
	delay     backOff

	cause     string         // of its next start
	boot      scenarios.Boot // what is to differ at that start
	written   *choice        // by an init container or a sidecar, for that start
	hasConfig bool           // its storage holds a config file from an earlier start
}

func newContainer(p *pod, m *node.Machine) *container {
	k := p.k
	c := &container{Machine: m, pod: p, spec: p.ContainerOf(m.Node), script: k.newTask(), hook: k.newTask(), deadline: k.newTask()}
	c.shell = k.Network.Endpoint("shell of " + m.Node.Name)
	c.shell.Node = m.Index
	c.shell.PowerOn()
	c.state, c.hasConfig, c.probes, c.firstIP = serving, true, newProbes(c), m.Endpoint.IP
	if c.Plan.Scenario.ColdStart {
		c.beginProbes()
	} else {
		c.resumeProbes()
	}
	return c
}

func (c *container) isUp() bool { return c.state != down }

// local is how the pod's own scripts reach the container.
func (c *container) local() sentinel.Addr {
	return sentinel.Addr{Host: c.Endpoint.IP, Port: c.Names.Addr(c.Index).Port}
}

func (c *container) take(step scenarios.Step, actor record.Actor, reason string) string {
	step.Targets = []string{c.Node.Name}
	return c.pod.k.world.Take(step, actor, reason)
}

// attach gives the container its place on the network, before any server listens there.
func (c *container) attach() {
	c.Names.SetListed(c.Index, true)
	c.Endpoint.PowerOn()
}

func (c *container) start() {
	c.state, c.stopping, c.cleanExit = scripting, false, false
	c.attach()
	c.beginProbes()
	if c.spec.Storage == scenarios.None {
		c.wipe()
	}
	if p := c.pod; *p.Scripts.InitContainer {
		c.launch(c.written)
	} else {
		p.runStartScript(c.script, c, func(chosen *choice) {
			if chosen == nil {
				p.noteHeld(scriptFails)
				c.exited()
			} else {
				c.launch(cmp.Or(c.written, chosen))
			}
		})
	}
}

// launch starts the server. With no choice, it reads the config file that is there.
func (c *container) launch(chosen *choice) {
	step, actor, reason := scenarios.Step{Action: scenarios.Restart, Boot: c.boot}, c.pod.runtime(), c.cause
	if chosen != nil {
		c.writeConfig(&step.Boot, chosen)
		if chosen.why != "" {
			actor, reason = record.StartScript, reason+record.ScriptFinds+chosen.why
		}
	}
	c.state, c.boot, c.written, c.hasConfig = serving, scenarios.Boot{}, nil, true
	c.take(step, actor, reason)
	c.pod.k.soon()
}

// runtime is who runs the workload's containers.
func (w *workload) runtime() record.Actor {
	if w.isDocker() {
		return record.Docker
	}
	return record.Kubelet
}

func (c *container) wipe() {
	c.boot.WipeDisk, c.hasConfig = true, false
	if data, ok := c.Process.(*node.Data); ok {
		data.Prepare(&scenarios.Boot{WipeDisk: true})
	}
}

// discard follows the end of the pod.
func (c *container) discard() {
	c.cause, c.boot, c.written, c.delay = "the pod "+c.pod.name+" is new", scenarios.Boot{}, nil, backOff{}
	if c.pod.isDocker() {
		c.cause = "its container is new"
	}
	if c.spec.Storage != scenarios.Claim {
		c.wipe()
	}
}

// halt ends all but the server.
func (c *container) halt() {
	for _, t := range []*task{c.script, c.hook, c.deadline} {
		t.cancel()
	}
	for _, p := range c.probes {
		p.task.cancel()
	}
	c.state, c.ready, c.stopping = down, false, false
}

// exited follows the end of the container's main process, which takes all else in it along.
func (c *container) exited() {
	p := c.pod
	c.halt()
	p.k.soon()
	p.whyNotReady = c.Node.Name + " has ended"
	if p.isDocker() && c.Names.Listed(c.Index) {
		c.take(scenarios.Step{Action: scenarios.Leave}, record.Docker, "its container has ended, and with it its name and its address")
	}
	if p.deleted || p.RestartPolicy == scenarios.RestartNever || p.RestartPolicy == scenarios.RestartOnFailure && c.cleanExit {
		return
	}
	c.delay.forgive(p.workload, c.Now()-c.startedAt)
	wait := c.delay.next(p.workload)
	if c.cause = "its container has ended"; c.delay.restarts > 1 {
		c.cause += " " + times(c.delay.restarts) + ", which costs a back-off of " + inWords(c.delay.last)
	}
	c.script.sleep(wait, c.start)
}

// interrupt follows a step that ends the container's process.
func (c *container) interrupt(action scenarios.Action) {
	c.cleanExit = action == scenarios.Stop
	if action == scenarios.Leave {
		c.halt()
		c.pod.whyNotReady = c.Node.Name + " has left"
	} else if c.state == scripting {
		c.exited()
	}
}

// restartNow is an operator's restart or join. It brings a lost host back, and waits for no back-off.
func (c *container) restartNow(step *scenarios.Step) {
	if step.Action == scenarios.Join && c.isUp() {
		return
	}
	p, wiped := c.pod, c.boot.WipeDisk
	c.boot, c.cause = step.Boot, "its container is restarted"
	if c.boot.Set = maps.Clone(c.boot.Set); wiped || c.boot.WipeDisk {
		c.wipe()
	}
	if p.host.off {
		p.k.regainHost(p.host)
	} else if p.phase == running {
		c.halt()
		if p.whyNotReady = c.Node.Name + " has restarted"; !p.deleted {
			c.script.sleep(0, c.start)
		}
	}
}

// After its hook, a container has at least this long to stop.
const leastStopTime = 2 * clock.Second

// terminate runs the hook for as long as the grace period allows, sends SIGTERM, and at its end SIGKILL.
func (c *container) terminate(grace clock.Time, actor record.Actor, reason string) {
	if c.state != serving {
		if c.isUp() && !c.pod.deleted {
			c.pod.noteHeld("failing to start: " + c.Node.Name + " is stopped while its start script still runs, since " + reason)
		}
		if c.isUp() {
			c.exited()
		} else {
			c.script.cancel()
		}
		return
	}
	if actor == record.Kubelet {
		actor = c.pod.runtime()
	}
	end := c.Now() + grace
	if c.stopping { // the grace period can only shrink
		end = min(end, c.Clock.When(&c.deadline.timer))
	}
	signal := func() {
		c.hook.cancel()
		c.deadline.sleep(max(leastStopTime, end-c.Now()), func() {
			c.take(scenarios.Step{Action: scenarios.Crash}, c.pod.runtime(), "it has not stopped within its grace period of "+inWords(grace))
		})
		c.cleanExit = true
		c.take(scenarios.Step{Action: scenarios.Stop}, actor, reason)
	}
	switch {
	case !c.stopping:
		c.stopping = true
		c.deadline.sleep(grace, signal)
		c.runPreStop(signal)
	case c.hook.active():
		c.deadline.sleep(end-c.Now(), signal)
	}
}

// backOff spaces out the restarts of a container that keeps ending.
type backOff struct {
	restarts int
	last     clock.Time
}

const (
	relistPeriod = clock.Second // within which the kubelet notices that a container has ended

	firstBackOff, mostBackOff, backOffReset                   = 10 * clock.Second, 300 * clock.Second, 600 * clock.Second
	firstDockerBackOff, mostDockerBackOff, dockerBackOffReset = 100 * clock.Millisecond, 60 * clock.Second, 10 * clock.Second
)

// forgive starts anew after a container has run for long enough.
func (b *backOff) forgive(w *workload, ran clock.Time) {
	if ran >= backOffReset || w.isDocker() && ran >= dockerBackOffReset {
		*b = backOff{}
	}
}

// next gives the wait before a restart. The kubelet makes the first as soon as it notices.
func (b *backOff) next(w *workload) clock.Time {
	switch b.restarts++; {
	case w.isDocker():
		b.last = min(max(2*b.last, firstDockerBackOff), mostDockerBackOff)
		return b.last
	case b.restarts > 1:
		b.last = min(max(2*b.last, firstBackOff), mostBackOff)
	}
	return b.last + w.k.upTo(relistPeriod)
}
