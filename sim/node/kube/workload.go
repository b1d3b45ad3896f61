package kube

import (
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
)

// workload creates the pods that are missing, and replaces those that are outdated.
type workload struct {
	*scenarios.WorkloadPlan
	k     *Controller
	pods  []*pod
	timer clock.Timer // for minReadySeconds
}

func (w *workload) isDocker() bool { return w.Kind == scenarios.PlainContainer }

func (w *workload) reconcile() {
	recreating := w.UpdateStrategy == scenarios.Recreate && slices.ContainsFunc(w.pods, func(p *pod) bool { return p.outdated })
	var blocker *pod
	for _, p := range w.pods {
		switch {
		case p.phase != absent || recreating:
		case blocker != nil:
			p.noteHeld("not created until " + blocker.name + " is ready, as podManagementPolicy is OrderedReady")
		default:
			p.create()
		}
		if blocker == nil && w.PodManagementPolicy == scenarios.OrderedReady && !p.available() {
			blocker = p
		}
	}
	if blocker == nil && w.UpdateStrategy != scenarios.OnDelete {
		w.roll(recreating)
	}
}

// roll goes down from the highest ordinal, and stops at the first pod that is outdated or not available.
func (w *workload) roll(allAtOnce bool) {
	for _, p := range slices.Backward(w.pods) {
		if p.outdated && !p.deleted {
			p.take(scenarios.DeletePod, record.Kubernetes, "the rollout has come to "+p.name)
		}
		if !allAtOnce && !p.available() {
			return
		}
	}
}

// allowsEviction applies the disruption budget.
func (w *workload) allowsEviction(evicted *pod) bool {
	healthy := 0
	for _, p := range w.pods {
		if p != evicted && p.serving() {
			healthy++
		}
	}
	return evicted.phase < running || healthy >= len(w.pods)-*w.MaxUnavailable
}

// offerService gives clients one address for the workload's sentinels, unless each has a lasting one.
func (w *workload) offerService() {
	if w.isDocker() || *w.StableAddress {
		return
	}
	var sentinels []*container
	var nodes []int
	for _, p := range w.pods {
		if p.sentinel != nil {
			sentinels, nodes = append(sentinels, p.sentinel), append(nodes, p.sentinel.Index)
		}
	}
	w.k.Names.AddService(w.Name, nodes, func() string {
		if c := w.k.endpointAmong(sentinels); c != nil {
			return c.Endpoint.IP
		}
		return sentinels[0].shell.IP // nothing listens there, and a Service without endpoints refuses too
	})
}

// endpointAmong picks the container to which a Service sends a new connection, or nil. It turns to pods
// that are being deleted only if no other is ready.
func (k *Controller) endpointAmong(all []*container) *container {
	ready := slices.DeleteFunc(slices.Clone(all), func(c *container) bool { return !c.pod.ready })
	if lasting := slices.DeleteFunc(slices.Clone(ready), func(c *container) bool { return c.pod.deleted }); len(lasting) > 0 {
		ready = lasting
	}
	if len(ready) == 0 {
		return nil
	}
	return ready[k.random.Below(int64(len(ready)))]
}

// sentinelsOf lists the sentinels in pods that watch a group.
func (k *Controller) sentinelsOf(group int) (sentinels []*container) {
	for _, c := range k.containers {
		if c != nil && c.Node.Sentinel != nil && slices.ContainsFunc(c.Node.Sentinel.Watches, func(w scenarios.Watch) bool { return w.Group == group }) {
			sentinels = append(sentinels, c)
		}
	}
	return sentinels
}
