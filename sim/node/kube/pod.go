package kube

import (
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
)

type phase uint8

const (
	absent       phase = iota // to be created
	unscheduled               // no host takes it
	starting                  // it has a host, and no address yet
	initializing              // its init container runs
	running
)

// pod is one place in a workload, which one pod after another fills.
type pod struct {
	*workload
	name           string
	containers     []*container
	data, sentinel *container // either may be nil
	group          int        // the one that its scripts ask about
	host           *host

	// Its start and init container, its sidecar, its drain, and the control plane's wait for a lost host.
	setUp, sidecar, eviction, loss *task
	podState
}

type podState struct {
	phase       phase
	createdAt   clock.Time
	ready       bool
	readySince  clock.Time
	outdated    bool
	deleted     bool
	unreachable bool     // the control plane has given up on its host
	unlisted    bool     // it was deleted by force, so no Service knows it any more
	whyNotReady string   // for the journal
	held        []string // what has been noted to hold it up
	initDelay   backOff
}

func newPod(w *workload, planned scenarios.PodPlan, on *host) *pod {
	k := w.k
	p := &pod{workload: w, name: planned.Name, host: on, setUp: k.newTask(), sidecar: k.newTask(), eviction: k.newTask(), loss: k.newTask()}
	p.podState = podState{phase: running, ready: !k.Plan.Scenario.ColdStart, readySince: -noLimit, createdAt: -k.upTo(3600 * clock.Second)}
	for _, i := range planned.Containers {
		c := newContainer(p, k.world.Machine(i))
		if p.containers, k.containers[i] = append(p.containers, c), c; c.Node.Data != nil {
			p.data, p.group = c, c.Node.Group
		} else if p.sentinel = c; p.data == nil && len(c.Node.Sentinel.Watches) > 0 {
			p.group = c.Node.Sentinel.Watches[0].Group
		}
	}
	if period := seconds(*w.Scripts.SplitBrainFixSeconds); period > 0 && p.data != nil {
		p.sidecar.sleep(k.upTo(period), p.checkRole)
	}
	return p
}

func (p *pod) take(action scenarios.Action, actor record.Actor, reason string) {
	step := scenarios.Step{Action: action}
	for _, c := range p.containers {
		step.Targets = append(step.Targets, c.Node.Name)
	}
	p.k.world.Take(step, actor, reason)
}

func (p *pod) note(kind record.EntryKind, text string) {
	if !p.isDocker() || kind == record.PodHeld || len(p.held) > 0 {
		p.containers[0].Note(record.Entry{Kind: kind, Text: text})
	}
}

func (p *pod) noteHeld(why string) {
	if !slices.Contains(p.held, why) {
		p.held = append(p.held, why)
		p.note(record.PodHeld, why)
	}
}

// serving reports whether the pod counts for its Services and its budget.
func (p *pod) serving() bool { return p.ready && !p.deleted }

func (p *pod) available() bool {
	from := p.readySince + seconds(*p.MinReadySeconds)
	if timer := &p.timer; p.serving() && from > p.k.Clock.Now() && (!timer.Armed() || from < p.k.Clock.When(timer)) {
		p.k.Clock.Set(timer, from)
	}
	return p.serving() && from <= p.k.Clock.Now()
}

func (p *pod) reconcile() {
	for _, c := range p.containers {
		if c.state == serving && !c.Running() {
			c.exited()
		}
	}
	switch {
	case p.deleted && !p.host.off && !p.sidecar.active() && !slices.ContainsFunc(p.containers, (*container).isUp):
		p.remove()
	case p.phase == unscheduled:
		p.schedule()
	}
	p.updateReadiness()
	p.publish()
}

func (p *pod) updateReadiness() {
	ready := p.phase == running && !p.unreachable && !slices.ContainsFunc(p.containers, func(c *container) bool { return !c.ready })
	if p.host.off && !p.unreachable || ready == p.ready { // a lost host reports nothing
		return
	}
	switch p.ready, p.readySince = ready, p.k.Clock.Now(); {
	case ready:
		p.note(record.PodReady, "")
		p.held = nil
	case !p.deleted && p.phase == running:
		p.note(record.PodNotReady, p.whyNotReady)
	}
}

// publish keeps the pod's name, or the Service that is its address, in step with it.
func (p *pod) publish() {
	published := p.serving() || (*p.PublishNotReadyAddresses || p.isDocker()) && !p.unlisted
	for _, c := range p.containers {
		p.k.Names.Publish(c.Index, published || *p.StableAddress, published || !*p.StableAddress)
	}
}

func (p *pod) create() {
	p.podState = podState{phase: unscheduled}
	p.schedule()
}

// start sets the pod up on its host: when it is new, or when the host has come back.
func (p *pod) start() {
	var noticed clock.Time // by the kubelet
	if !p.isDocker() {
		noticed = p.k.upTo(relistPeriod)
	}
	p.phase, p.createdAt = starting, p.k.Clock.Now()+noticed
	p.setUp.sleep(noticed+clock.Of(*p.StartTime), func() {
		for _, c := range p.containers {
			if !*p.StableAddress && !p.isDocker() {
				p.k.world.Readdress(c.Index)
			}
			c.attach()
		}
		p.phase = initializing
		p.initialize()
	})
}

func (p *pod) initialize() {
	if !*p.Scripts.InitContainer {
		p.startContainers()
		return
	}
	p.runStartScript(p.setUp, p.containers[0], func(chosen *choice) {
		if chosen == nil {
			p.noteHeld(scriptFails)
			p.setUp.sleep(p.initDelay.next(p.workload), p.initialize)
			return
		}
		for _, c := range p.containers {
			c.written = chosen
		}
		p.startContainers()
	})
}

func (p *pod) startContainers() {
	p.phase = running
	for _, c := range p.containers {
		c.start()
	}
	if *p.Scripts.SplitBrainFixSeconds > 0 && p.data != nil {
		p.checkRoleLater()
	}
}

// delete is the kubelet's part of a deletion. On a lost host nobody does it, and so the pod stays.
func (p *pod) delete(graceSeconds int) {
	if p.phase == absent || p.deleted && graceSeconds >= *p.TerminationGracePeriodSeconds {
		return
	}
	p.deleted = true
	p.setUp.cancel()
	switch {
	case p.phase == unscheduled, p.host.off && p.Kind == scenarios.Deployment:
		p.remove()
	case p.host.off:
		p.noteHeld("left Terminating, since its host cannot confirm that it has stopped. Only a forced deletion, or the host's return, lets another take its place")
	default:
		p.endSidecar(seconds(graceSeconds))
		for _, c := range p.containers {
			c.terminate(seconds(graceSeconds), record.Kubelet, "the pod is being deleted")
		}
	}
}

// The kubelet raises a grace period of 0 to this.
const leastGraceSeconds = 1

func (p *pod) forceDelete() {
	if p.phase != absent && p.host.off {
		p.remove()
	} else if p.phase != absent && !p.unlisted {
		p.unlisted = true
		p.delete(leastGraceSeconds)
	}
}

// remove ends a pod in which nothing runs any more.
func (p *pod) remove() {
	p.halt()
	p.eviction.cancel()
	p.loss.cancel()
	if first := p.containers[0]; *p.StableAddress && !p.isDocker() {
		for _, c := range p.containers {
			c.Endpoint.PowerOn() // its Service refuses connections now
		}
	} else if p.k.Names.Listed(first.Index) {
		p.take(scenarios.Leave, record.Kubernetes, "the pod "+p.name+" is gone, with its address")
	}
	for _, c := range p.containers {
		c.discard()
	}
	p.podState = podState{}
	p.k.soon()
}

// halt stops all that the pod's host does for it.
func (p *pod) halt() {
	p.setUp.cancel()
	p.sidecar.cancel()
	for _, c := range p.containers {
		c.halt()
	}
}
