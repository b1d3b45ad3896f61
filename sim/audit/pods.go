package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// The kinds of failure that only pods can meet.
const (
	DeletePod Fault = "delete-pod"
	Rollout   Fault = "rollout"
	Drain     Fault = "drain"
	Liveness  Fault = "liveness" // the master stalls until its liveness probe kills it
	AllPods   Fault = "all-pods" // they are deleted together
)

var podFaults = []Fault{DeletePod, Rollout, Drain, Liveness, AllPods}

// slowLookup is how long a resolver waits for a name server that does not answer: the default of resolv.conf.
const slowLookup = 5 * time.Second

// inPod reports whether Kubernetes runs the node. A plain container is its own pod.
func inPod(n *scenarios.Node) bool { return n.Pod != "" && n.Pod != n.Name }

func (ns nodes) pods() []place {
	return ns.where(inPod).by(func(n *scenarios.Node) string { return n.Pod })
}

func hasPods(plan *scenarios.Plan) bool { return slices.ContainsFunc(allNodes(plan), inPod) }

// restartsByItself reports whether a node that crashes is started again at once.
func (d *deployment) restartsByItself(n *scenarios.Node) bool {
	return n.Pod != "" && d.WorkloadOf(n).RestartPolicy != scenarios.RestartNever
}

// isOneMachine is true of a compose project.
func (d *deployment) isOneMachine() bool {
	return len(d.servers.hosts()) == 1 && !slices.ContainsFunc(d.servers, func(n *scenarios.Node) bool { return n.Pod != n.Name })
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// killsAfter is how long a container that has just started may fail a probe. It is Forever if there is none.
func killsAfter(p scenarios.Probe) time.Duration {
	if p.Check == scenarios.None {
		return Forever
	}
	return seconds(*p.InitialDelaySeconds + (p.FailureThreshold-1)*p.PeriodSeconds)
}

// loadLimit is how long a data node may load before a probe kills it.
func loadLimit(c *scenarios.Container) time.Duration {
	for _, p := range []scenarios.Probe{c.StartupProbe, c.LivenessProbe} {
		if p.Check == scenarios.CheckPing || p.Check == scenarios.CheckSynced {
			return killsAfter(p)
		}
	}
	return Forever
}

// podTime is enough to replace every pod in turn, apart from its sync.
func (d *deployment) podTime() (all time.Duration) {
	const scripts = time.Minute
	for _, w := range d.Workloads {
		each := seconds(*w.TerminationGracePeriodSeconds+*w.MinReadySeconds) + *w.StartTime + scripts
		for _, p := range []scenarios.Probe{w.Redis.StartupProbe, w.Redis.ReadinessProbe, w.Sentinel.StartupProbe, w.Sentinel.ReadinessProbe} {
			if p.Check != scenarios.None {
				each += seconds(*p.InitialDelaySeconds+p.SuccessThreshold*p.PeriodSeconds) / 2
			}
		}
		if w.Kind != scenarios.PlainContainer {
			all += time.Duration(len(w.Pods)) * each
		}
	}
	return min(all, 2*time.Hour)
}

// withWorkloads leaves out the failures that cannot happen to containers, and adds their own.
func withWorkloads(d *deployment, all []failure) []failure {
	oneMachine := d.isOneMachine()
	all = slices.DeleteFunc(all, func(f failure) bool {
		switch pods := slices.ContainsFunc(f.nodes, inPod); {
		case f.place == "":
			return pods && (f.fault == Crash || f.fault == Cut) // it is restarted at once, and has its pod's network
		case pods:
			return f.fault == Crash || f.fault == Restart
		}
		return oneMachine && (f.fault == Crash || f.fault == Cut)
	})
	if d.master.Pod == d.master.Name && d.Scenario.DNS != nil && d.Scenario.DNS.FailedLookup == nil {
		all = append(all, failure{in: d, fault: Crash, targets: []string{d.master.Name}, nodes: d.masters, slowLookups: true})
	}
	var pods []failure
	for _, pod := range d.servers.pods() {
		pods = append(pods, failure{in: d, fault: DeletePod, targets: []string{pod.name}, place: "pod", nodes: pod.nodes})
		if slices.ContainsFunc(d.servers, func(n *scenarios.Node) bool { return n.Host == pod.nodes[0].Host && n.Pod != pod.name }) {
			pods = append(pods, failure{in: d, fault: Cut, targets: []string{pod.name}, place: "pod", nodes: pod.nodes})
		}
	}
	for _, host := range d.servers.where(inPod).hosts() {
		pods = append(pods, failure{in: d, fault: Drain, targets: []string{host.name}, place: "host", nodes: host.nodes})
	}
	together := failure{in: d, fault: AllPods, nodes: d.servers.where(inPod)}
	for _, w := range d.Workloads {
		if members := d.servers.where(func(n *scenarios.Node) bool { return inPod(n) && d.WorkloadOf(n).Name == w.Name }); len(members) > 0 {
			if together.targets = append(together.targets, w.Name); w.UpdateStrategy != scenarios.OnDelete {
				pods = append(pods, failure{in: d, fault: Rollout, targets: []string{w.Name}, nodes: members})
			}
		}
	}
	if inPod(d.master) && d.fatalStall() != Forever {
		pods = append(pods, failure{in: d, fault: Liveness, targets: []string{d.master.Name}, nodes: d.masters})
	}
	if len(together.targets) > 0 {
		pods = append(pods, together)
	}
	return append(pods, all...)
}

// fatalStall is long enough for the liveness probe to kill the master. The kernel passes a TCP probe for it.
func (d *deployment) fatalStall() time.Duration {
	w := d.WorkloadOf(d.master)
	p := w.Redis.LivenessProbe
	if p.Check == scenarios.None || p.Check == scenarios.CheckTCP {
		return Forever
	}
	const lastChance = 3 // between the end of the grace period and SIGKILL
	return seconds(p.PeriodSeconds + p.FailureThreshold*max(p.PeriodSeconds, p.TimeoutSeconds) + *w.TerminationGracePeriodSeconds + lastChance)
}

// replacesPods reports whether the failure is something that is asked of Kubernetes.
func (f failure) replacesPods() bool {
	return f.fault != Liveness && slices.Contains(podFaults, f.fault)
}

// awaitsPods reports whether the failure is over only when Kubernetes has every pod ready again.
func (f failure) awaitsPods() bool {
	return f.replacesPods() || (f.fault == Restart || f.fault == Liveness) && inPod(f.nodes[0])
}

// containerSteps gives the steps of a failure that differs for containers, or nil.
func (f failure) containerSteps(forGood bool) []scenarios.Step {
	d, step := f.in, scenarios.Step{At: faultAt, Action: scenarios.Action(f.fault), Targets: f.targets}
	switch supervised := f.place == "" && len(f.nodes) == 1 && d.restartsByItself(f.nodes[0]); {
	case f.fault == AllPods:
		step.Action = scenarios.DeletePod
	case f.fault == Liveness:
		step.Action, step.For = scenarios.Pause, d.fatalStall()
	case f.fault == Drain && slices.ContainsFunc(f.nodes, func(n *scenarios.Node) bool { return !*d.WorkloadOf(n).SpareHosts }):
		return []scenarios.Step{step, {At: faultAt + d.hold + d.podTime()/2, Action: scenarios.Uncordon, Targets: f.targets}}
	case f.fault == Restart && supervised:
		step.Action = scenarios.Crash
	case f.fault == Crash && supervised: // Docker leaves alone a container that it was told to kill
		if step.Action = scenarios.Leave; !forGood {
			return []scenarios.Step{step, {At: faultAt + d.hold, Action: scenarios.Restart, Targets: f.targets}}
		}
	case !f.replacesPods():
		return nil
	}
	return []scenarios.Step{step}
}

// containerText names a failure that differs for containers, or gives "".
func (f failure) containerText() string {
	if len(f.nodes) == 0 || f.nodes[0].Pod == "" {
		return ""
	}
	d := f.in
	node := strings.Replace(f.subject(), "host ", "node ", 1)
	if f.place == "pod" || f.place == "host" && f.targets[0] == f.nodes[0].Pod {
		node = "the " + strings.Replace(f.place, "host", "node", 1) + " of " + strings.Join(d.shortNames(f.nodes...), "+")
	}
	switch supervised := f.place == "" && d.restartsByItself(f.nodes[0]); {
	case f.fault == Rollout && len(d.Workloads) == 1:
		return "a rollout replaces every pod"
	case f.fault == Rollout:
		return "a rollout replaces " + f.targets[0]
	case f.fault == AllPods:
		return "all pods restart together"
	case f.fault == Liveness:
		return f.subject() + " hangs, and a probe kills it"
	case f.slowLookups:
		return f.subject() + " is gone, and DNS is slow"
	case f.fault == Restart && supervised:
		return f.subject() + " crashes and is restarted"
	case f.fault == Crash && supervised:
		return f.subject() + " is killed by hand"
	case f.place != "zone" && inPod(f.nodes[0]):
		if verb := map[Fault]string{DeletePod: "deleted", Drain: "drained", PowerOff: "lost", Cut: "cut off"}[f.fault]; verb != "" {
			return node + " is " + verb
		}
	}
	return ""
}

// workloadsOf gives a plan's workloads with only some of its nodes, and tells those which pod they are in then.
func workloadsOf(plan *scenarios.Plan, kept nodes) (workloads []scenarios.Workload) {
	for i, w := range plan.Scenario.Clone().Workloads {
		w.Pods = nil
		for _, pod := range plan.Workloads[i].Members {
			members := kept.where(func(n *scenarios.Node) bool {
				return slices.ContainsFunc(pod.Containers, func(at int) bool { return plan.Nodes[at].Name == n.Name })
			})
			for _, n := range members.where(inPod) {
				if n.Pod = w.Name + "-" + strconv.Itoa(len(w.Pods)); n.Host == pod.Name {
					n.Host = n.Pod
				}
			}
			if len(members) > 0 {
				w.Pods = append(w.Pods, members.names())
			}
		}
		if len(w.Pods) > 0 {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

// placeNames gives the names by which a host lists its nodes: a pod's for its containers.
func (ns nodes) placeNames() (names []string) {
	for _, n := range ns {
		if name := cmp.Or(n.Pod, n.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// loadLimitNote says how much data the probes allow, where nobody has said how much there is.
func (d *deployment) loadLimitNote() []string {
	if !inPod(d.master) || d.master.Data.DataSize > 0 {
		return nil
	}
	limit := loadLimit(&d.WorkloadOf(d.master).Redis)
	if limit == Forever {
		return nil
	}
	return []string{"the data loads within " + text.Duration(limit) + ", after which a probe kills the container (--data-size tries that)"}
}
