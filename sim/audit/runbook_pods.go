package audit

import (
	"errors"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
)

// replacePods is the rolling upgrade of pods: they are deleted one at a time, and the master's last.
func (w *runbookWriter) replacePods() error {
	for _, pod := range slices.Concat(w.sentinels, w.replicas).pods() {
		if pod.name != w.master.Pod {
			w.deletePod(pod.name)
		}
	}
	via := w.sentinels[0]
	if others := w.sentinels.where(func(n *scenarios.Node) bool { return n.Pod != w.master.Pod }); len(others) > 0 {
		via = others[0]
	}
	err := w.failOver(via.Name)
	w.deletePod(w.master.Pod)
	return err
}

// deletePod waits until all others are well, and never takes down the master.
func (w *runbookWriter) deletePod(pod string) {
	step := w.then(scenarios.DeletePod, pod, settled)
	for _, n := range w.servers.where(func(n *scenarios.Node) bool { return n.Pod == pod && isData(n) }) {
		step.WaitFor = append(step.WaitFor, role(scenarios.IsReplica, n))
	}
}

// cannotMigrate says why no server can be added beside the deployment's own, or gives nil.
func (d *deployment) cannotMigrate() error {
	switch {
	case hasPods(d.Plan):
		return errors.New("pods move when their node is drained. Audit with --faults drain, or give a runbook of drain steps")
	case len(d.Workloads) > 0:
		return errors.New("its servers are containers, and the new ones need a compose file of their own. Audit that")
	}
	return nil
}

// forgetsRewrites reports whether the master's config is written anew when it starts.
func (d *deployment) forgetsRewrites() bool {
	return d.master.Pod != "" && d.WorkloadOf(d.master).Scripts.Master != scenarios.MasterFromConfig
}

// containerClass names by roles a failure that only containers can meet, or gives "".
func (f failure) containerClass(subject string) string {
	switch f.fault {
	case Rollout, AllPods:
		return f.containerText()
	case Liveness:
		return subject + " hangs, and a probe kills it"
	case DeletePod:
		return subject + " is deleted"
	case Drain:
		return subject + " is drained"
	}
	return ""
}
