package diagnose

import (
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// podHeld: some pod has been held up ever since it was last ready, or probes or a sidecar keep stopping it.
func (s *stuckGroup) podHeld() bool {
	for _, w := range s.history.Plan.Workloads {
		for _, pod := range w.Members {
			var names []string
			for _, i := range pod.Containers {
				names = append(names, s.history.Plan.Nodes[i].Name)
			}
			s.found = slices.Concat(s.found, s.heldUp(&w, names), s.keptStopping(names))
		}
	}
	return len(s.found) > 0
}

// heldUp takes not being ready for a hold-up only where that hides the pod from the others.
func (s *stuckGroup) heldUp(w *scenarios.WorkloadPlan, containers []string) []change {
	// With no readiness probe, a pod is ready each time that its start script runs, even if no server ever starts.
	unstarted := slices.ContainsFunc(containers, func(name string) bool {
		return s.final(name).Status == record.Down || s.final(name).Status == record.Absent && w.Kind == scenarios.PlainContainer
	})
	for _, entry := range slices.Backward(s.history.Journal) {
		switch {
		case !slices.Contains(containers, entry.Node):
		case entry.Kind == record.PodReady && !unstarted:
			return nil
		case entry.Kind == record.PodHeld:
			return []change{{entry.At, entry.Node, PodHeld, "is in a pod that is " + entry.Text + ","}}
		case !*w.PublishNotReadyAddresses && (entry.Kind == record.PodNotReady || entry.Kind == record.Started):
			return []change{{entry.At, entry.Node, PodHeld, "is in a pod that its Service leaves out, as it is not ready,"}}
		}
	}
	return nil
}

func (s *stuckGroup) keptStopping(containers []string) (stops []change) {
	const many = 3
	for _, fired := range slices.Backward(s.history.Steps) {
		if fired.Actor == "" {
			break
		}
		if (fired.Actor == record.Probe || fired.Actor == record.Sidecar) && slices.Contains(containers, fired.Nodes[0]) {
			if stops = append(stops, change{fired.At, fired.Nodes[0], FailedProbe, "is stopped by " + string(fired.Actor)}); len(stops) == many {
				return stops
			}
		}
	}
	return nil
}
