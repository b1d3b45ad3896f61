package kube

import (
	"fmt"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

type probeKind int

const (
	startup probeKind = iota
	liveness
	readiness
)

func (k probeKind) String() string { return [...]string{"start-up", "liveness", "readiness"}[k] }

// probe is one of a container's three. Its ticks count from the pod's creation, not from the container's start.
type probe struct {
	*scenarios.Probe
	kind      probeKind
	container *container
	task      *task
	passed    bool
	streak    int // of like results
}

func newProbes(c *container) (probes [3]*probe) {
	for kind, spec := range []*scenarios.Probe{&c.spec.StartupProbe, &c.spec.LivenessProbe, &c.spec.ReadinessProbe} {
		probes[kind] = &probe{Probe: spec, kind: probeKind(kind), container: c, task: c.pod.k.newTask()}
	}
	return probes
}

// resumeProbes is for a container that has long been running.
func (c *container) resumeProbes() {
	c.startedAt, c.ready = -noLimit, true
	c.probes[liveness].begin(c.pod.createdAt)
	c.probes[readiness].begin(c.pod.createdAt)
}

func (c *container) beginProbes() {
	c.startedAt = c.Now()
	if !c.probes[startup].begin(c.pod.createdAt) {
		c.markStarted(c.pod.createdAt)
	}
}

// markStarted lets the other probes run.
func (c *container) markStarted(readinessTick clock.Time) {
	c.probes[liveness].begin(c.pod.createdAt)
	c.ready = !c.probes[readiness].begin(readinessTick)
	c.pod.k.soon()
}

// begin reports whether there is such a probe. One of its ticks is at the given time.
func (p *probe) begin(tick clock.Time) bool {
	if p.streak = 0; p.Check == scenarios.None {
		return false
	}
	c, period := p.container, seconds(p.PeriodSeconds)
	from := max(c.Now(), c.startedAt+seconds(*p.InitialDelaySeconds))
	p.waitFor(tick + (from-tick+period-1)/period*period)
	return true
}

// waitFor runs the probe at a tick, or at once if the last one has taken longer than that.
func (p *probe) waitFor(tick clock.Time) {
	c, period := p.container, seconds(p.PeriodSeconds)
	p.task.sleep(max(0, tick-c.Now()), func() {
		if p.kind != readiness && (c.pod.deleted || c.stopping) {
			return
		}
		next := tick + ((c.Now()-tick)/period+1)*period
		p.run(func(passed bool) {
			p.waitFor(next)
			p.judge(passed)
		})
	})
}

func (p *probe) run(then func(passed bool)) {
	c := p.container
	q := query{from: c, to: c.local(), request: ping, limit: seconds(p.TimeoutSeconds)}
	if p.Check == scenarios.CheckTCP {
		q.request = nil
	}
	p.task.call(q, func(reply *wire.Message) {
		if reply == nil || p.Check != scenarios.CheckSynced || !isOK(reply) || c.Node.Data == nil {
			then(reply != nil && accepts(p.Check, wire.Status(reply.N)))
			return
		}
		q.request = getInfo
		p.task.call(q, func(reply *wire.Message) { then(infoIn(reply).Role == sentinel.Master || infoIn(reply).LinkUp) })
	})
}

func accepts(check string, status wire.Status) bool {
	switch status {
	case wire.OK:
		return true
	case wire.Loading:
		return check != scenarios.CheckPing && check != scenarios.CheckSynced
	case wire.MasterDown:
		return check == scenarios.CheckAlive || check == scenarios.CheckReply
	}
	return check == scenarios.CheckReply
}

func (p *probe) judge(passed bool) {
	if passed != p.passed {
		p.passed, p.streak = passed, 0
	}
	c := p.container
	switch p.streak++; {
	case passed && p.streak != p.SuccessThreshold, !passed && p.streak != p.FailureThreshold:
	case p.kind == readiness:
		if c.ready = passed; !passed {
			c.pod.whyNotReady = fmt.Sprintf("the readiness probe of %s has failed %s", c.Node.Name, times(p.streak))
		}
		c.pod.k.soon()
	case !passed:
		p.task.cancel()
		c.terminate(seconds(*c.pod.TerminationGracePeriodSeconds), record.Probe, fmt.Sprintf("its %s probe has failed %s", p.kind, times(p.streak)))
	case p.kind == startup:
		p.task.cancel()
		c.markStarted(c.Now()) // the kubelet looks at readiness at once, and counts its ticks from then
	}
}
