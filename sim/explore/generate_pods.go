package explore

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// podFaults are the kinds of fault that need workloads.
var podFaults = []scenarios.Action{scenarios.DeletePod, scenarios.ForceDelete, scenarios.Rollout, scenarios.Drain}

func isPodFault(kind scenarios.Action) bool { return slices.Contains(podFaults, kind) }

// One in so many of the clusters that a search draws runs in pods.
const podOdds = 6

// podsPatience is enough for the kubelet's longest back-off, and for a rollout whose scripts wait for dead addresses.
const podsPatience = 15 * time.Minute

// drawsPods does not use the case's own choices, so that the other cases stay what they are.
func (f *Fuzzer) drawsPods(number uint64) bool {
	return len(f.Faults) > 0 && onlyPodFaults(f.Faults) || number%podOdds == 0
}

func onlyPodFaults(kinds []scenarios.Action) bool {
	return !slices.ContainsFunc(kinds, func(kind scenarios.Action) bool { return !isPodFault(kind) })
}

// InPods puts the servers of a drawn cluster into pods or containers. Their probes and waits are short, like its time-outs.
func InPods(chooser Chooser, cluster *scenarios.Scenario) {
	d := dice{chooser}
	plan, err := cluster.Resolve()
	if err != nil {
		panic("explore: InPods was given an invalid cluster: " + err.Error())
	}
	var data, sentinels [][]string
	for i := range plan.Nodes {
		if node := &plan.Nodes[i]; node.Data != nil {
			data = append(data, []string{node.Name})
		} else if node.Sentinel != nil {
			sentinels = append(sentinels, []string{node.Name})
		}
		// A script announces its pod's address of the moment.
		delete(cluster.Nodes[plan.Nodes[i].Name], "announce-ip")
		delete(cluster.Nodes[plan.Nodes[i].Name], "replica-announce-ip")
	}
	if d.oneIn(2) && cluster.DNS == nil {
		cluster.DNS = &scenarios.DNS{}
	}
	switch d.IntN(6) {
	case 0:
		cluster.Workloads = []scenarios.Workload{d.workload("containers", scenarios.PlainContainer, slices.Concat(data, sentinels))}
	case 1:
		cluster.Workloads = []scenarios.Workload{
			d.workload("data", scenarios.StatefulSet, data), d.workload("watch", pick(d, scenarios.StatefulSet, scenarios.Deployment), sentinels),
		}
	default:
		cluster.Workloads = []scenarios.Workload{d.workload("redis", scenarios.StatefulSet, nil)}
	}
}

func (d dice) workload(name, kind string, pods [][]string) scenarios.Workload {
	w := scenarios.Workload{Name: name, Kind: kind, Pods: pods, StartTime: new(pick(d, time.Second, 0, 4*time.Second))}
	w.TerminationGracePeriodSeconds = new(pick(d, 5, 1, 15))
	if kind == scenarios.StatefulSet {
		w.Chart = pick(d, append([]string{"", ""}, scenarios.Charts...)...)
		w.PodManagementPolicy = pick(d, scenarios.OrderedReady, scenarios.Parallel)
		w.MaxUnavailable = new(pick(d, 1, 2))
	}
	if kind == scenarios.PlainContainer {
		w.RestartPolicy = pick(d, scenarios.RestartAlways, scenarios.RestartOnFailure, scenarios.RestartNever)
	} else if d.oneIn(4) {
		w.StableAddress, w.SpareHosts, w.PublishNotReadyAddresses = new(d.oneIn(2)), new(d.oneIn(2)), new(!d.oneIn(4))
	}
	switch w.Chart {
	case scenarios.RedisHA:
		w.Scripts.SplitBrainFixSeconds = new(pick(d, 5, 20))
	case "":
		w.Scripts = d.scripts()
	}
	w.Redis, w.Sentinel = d.container(w.Chart), d.container(w.Chart)
	return w
}

func (d dice) scripts() scenarios.Scripts {
	s := scenarios.Scripts{
		Master:     pick(d, scenarios.MasterFromConfig, scenarios.MasterAsk, scenarios.MasterFromOriginal, scenarios.MasterAskOrExit, scenarios.MasterAskAndPing),
		Fallback:   pick(d, scenarios.FallbackFirstPod, scenarios.FallbackSelf),
		SentinelID: pick(d, scenarios.Saved, scenarios.FixedID), Peers: pick(d, scenarios.Saved, scenarios.None),
		InitContainer: new(d.oneIn(3)), ResetPeers: new(d.oneIn(10)),
	}
	if s.SentinelID == scenarios.FixedID && d.oneIn(2) {
		s.Peers = scenarios.PeersListed
	}
	return s
}

func (d dice) container(chart string) scenarios.Container {
	c := scenarios.Container{
		StartupProbe:   d.probe(30, scenarios.CheckAlive, scenarios.CheckTCP),
		LivenessProbe:  d.probe(3, scenarios.CheckAlive, scenarios.CheckPing, scenarios.CheckReply),
		ReadinessProbe: d.probe(2, scenarios.CheckPing, scenarios.CheckSynced),
		PreStopSeconds: new(pick(d, 3, 10)),
	}
	if chart == "" {
		c.Storage = pick(d, scenarios.Claim, scenarios.EmptyDir, scenarios.None)
		c.PreStop = pick(d, scenarios.None, scenarios.PreStopSleep, scenarios.PreStopWait, scenarios.PreStopFailover,
			scenarios.PreStopPauseAndFailover, scenarios.PreStopFailoverUntilReplica)
	}
	return c
}

func (d dice) probe(failures int, checks ...string) scenarios.Probe {
	if d.oneIn(3) {
		return scenarios.Probe{Check: scenarios.None}
	}
	return scenarios.Probe{
		Check: pick(d, checks...), InitialDelaySeconds: new(pick(d, 0, 3)), PeriodSeconds: pick(d, 2, 4),
		TimeoutSeconds: 1, SuccessThreshold: 1, FailureThreshold: failures,
	}
}

func (s simulation) isInPod(name string) bool {
	i, _ := s.Plan.Index(name)
	return s.Plan.Nodes[i].Pod != ""
}

// inPod names a node that is in a pod.
func (f *faultDraw) inPod(atMaster bool) string {
	var names []string
	for i := range f.plan.Nodes {
		if node := &f.plan.Nodes[i]; node.Pod != "" {
			names = append(names, node.Name)
		}
	}
	if atMaster || f.oneIn(3) {
		return scenarios.CurrentMaster
	}
	return pick(f.dice, names...)
}
