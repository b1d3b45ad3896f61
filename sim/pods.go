package sim

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/node/kube"
	"github.com/sentsim/sentsim/sim/record"
)

// loopbackLatency is from a probe or a script to a server in its own pod.
const loopbackLatency = 20 * clock.Microsecond

// PodsSettled reports whether every pod is ready, and no rollout or drain has one left to replace.
// That holds too if the scenario has no pods.
func (w *World) PodsSettled() bool { return w.pods == nil || w.pods.Settled() }

func (w *World) beginPods() {
	if len(w.plan.Workloads) > 0 {
		w.pods = kube.New(&w.env, (*podWorld)(w), w.stream(podsStream))
		w.resolver.Moved = w.pods.Moved
	}
}

// podWorld is the World as the controller of its pods sees it.
type podWorld World

func (p *podWorld) Machine(index int) *node.Machine { return &p.members[index].Machine }

func (p *podWorld) Readdress(index int) { (*World)(p).move(p.members[index], scenarios.Fresh) }

func (p *podWorld) Take(step scenarios.Step, actor record.Actor, reason string) string {
	w, replies := (*World)(p), len(p.result.Replies)
	firing := w.resolver.Resolve(&step, &record.Event{})
	fired := w.resolver.Record(firing, w.Now(), -1)
	fired.Actor, fired.Reason, fired.Taken = actor, reason, &step
	fired.Text += ", by " + string(actor) + ": " + reason
	w.carryOut(firing, fired)
	if len(w.result.Replies) > replies && len(w.result.Replies[replies].Lines) > 0 {
		return w.result.Replies[replies].Lines[0]
	}
	return ""
}

// leftToPods tells the controller of a step, and reports whether that is all there is to do for a node.
// Its own steps are no news to it, unless they ask something of Kubernetes.
func (w *World) leftToPods(index int, step *scenarios.Step, actor record.Actor) bool {
	return w.pods != nil && (actor == "" || step.Action.Is(scenarios.AsksKubernetes)) && w.pods.Apply(step, index)
}
