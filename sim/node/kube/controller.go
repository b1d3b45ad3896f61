// Package kube does for a scenario's workloads what Kubernetes, or Docker, would: it probes, restarts
// and replaces containers, and plays the scripts in them. It changes servers only through ordinary
// steps, and learns of them only over the network, or by seeing a process end. docs/kubernetes.md
// lists its rules with their sources.
package kube

import (
	"fmt"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
)

// World is what the controller acts on. Nodes are indexes in the plan.
type World interface {
	Machine(node int) *node.Machine
	// Take carries out a step now. For a command, it gives the first line of the reply.
	Take(step scenarios.Step, actor record.Actor, reason string) string
	// Readdress gives a node that is not running an address never used before.
	Readdress(node int)
}

// Controller serves one run, from time 0.
type Controller struct {
	*node.Env
	world      World
	random     random.Stream
	workloads  []*workload
	containers []*container // by node; nil for one in no pod
	timer      clock.Timer
}

// New takes charge of the pods, which are running.
func New(env *node.Env, world World, stream random.Stream) *Controller {
	k := &Controller{Env: env, world: world, random: stream, containers: make([]*container, len(env.Plan.Nodes))}
	k.timer.Fire = k.reconcile
	hosts := map[string]*host{}
	for i := range env.Plan.Workloads {
		w := &workload{WorkloadPlan: &env.Plan.Workloads[i], k: k}
		w.timer.Fire = k.soon
		for _, planned := range w.Members {
			name := env.Plan.Nodes[planned.Containers[0]].Host
			if hosts[name] == nil {
				hosts[name] = &host{name: name}
			}
			w.pods = append(w.pods, newPod(w, planned, hosts[name]))
		}
		k.workloads = append(k.workloads, w)
		w.offerService()
	}
	k.soon()
	return k
}

// Reseed takes another source of randomness.
func (k *Controller) Reseed(stream random.Stream) { k.random = stream }

// soon has everything looked at once the present event is over.
func (k *Controller) soon() { k.Clock.After(&k.timer, 0) }

func (k *Controller) reconcile() {
	for _, w := range k.workloads {
		for _, p := range w.pods {
			p.reconcile()
		}
		w.reconcile()
	}
}

// Ended tells that a node's process has ended.
func (k *Controller) Ended(node int) {
	if k.containers[node] != nil {
		k.soon()
	}
}

// Apply does the controller's part of a step for one node, and reports whether that is all of it.
func (k *Controller) Apply(step *scenarios.Step, node int) (done bool) {
	c := k.containers[node]
	if c == nil {
		return false
	}
	k.soon()
	switch p := c.pod; step.Action {
	case scenarios.DeletePod:
		p.delete(*p.TerminationGracePeriodSeconds)
	case scenarios.ForceDelete:
		p.forceDelete()
	case scenarios.Rollout:
		for _, other := range p.pods {
			other.outdated = other.phase != absent
		}
	case scenarios.Drain:
		p.drain()
	case scenarios.Uncordon:
		p.host.cordoned = false
		p.eviction.cancel()
	case scenarios.PowerOff:
		p.loseHost()
	case scenarios.Crash, scenarios.Stop, scenarios.Leave:
		c.interrupt(step.Action)
	case scenarios.Restart, scenarios.Join:
		c.restartNow(step)
		return true
	}
	return false
}

// Moved reports whether a node's pod has left the host that the plan puts it on.
func (k *Controller) Moved(node int) bool {
	c := k.containers[node]
	return c != nil && c.pod.host.name != c.Node.Host
}

// Settled reports whether every pod is ready, and none is still to be replaced.
func (k *Controller) Settled() bool {
	for _, w := range k.workloads {
		for _, p := range w.pods {
			if !p.serving() || p.host.off || p.host.cordoned || p.outdated && w.UpdateStrategy != scenarios.OnDelete {
				return false
			}
		}
	}
	return true
}

func (k *Controller) upTo(most clock.Time) clock.Time { return clock.Time(k.random.Below(int64(most))) }

func seconds(n int) clock.Time { return clock.Time(n) * clock.Second }

func inWords(t clock.Time) string { return scenarios.FormatDuration(t.Duration()) }

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times in a row")
}
