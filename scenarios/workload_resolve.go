package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// addWorkloads puts nodes into pods. It comes before hosts, which may list pods.
func (r *resolver) addWorkloads() error {
	for _, given := range r.Scenario.Workloads {
		if len(given.Pods) == 0 {
			given.Pods = r.pairs()
		}
		w := WorkloadPlan{Workload: given.Filled()}
		if err := cmp.Or(w.check(), r.addPods(&w)); err != nil {
			return within("workloads."+w.Name, err)
		}
		r.Workloads = append(r.Workloads, w)
	}
	return nil
}

// pairs makes pods of the servers that are in none yet: the first data node with the first sentinel, and so on.
func (r *resolver) pairs() (pods [][]string) {
	for _, of := range []kind{dataNode, sentinelNode} {
		n := 0
		for i := range r.Nodes {
			if node := &r.Nodes[i]; node.kind() == of && node.Pod == "" {
				if n == len(pods) {
					pods = append(pods, nil)
				}
				pods[n], n = append(pods[n], node.Name), n+1
			}
		}
	}
	return pods
}

func (r *resolver) addPods(w *WorkloadPlan) error {
	if err := checkSpelling(w.Name); err != nil {
		return err
	}
	if len(w.Pods) == 0 {
		return errors.New("has no pods, as every server is in another workload")
	}
	var all []int
	for n, names := range w.Pods {
		pod, err := r.addPod(w, w.Name+"-"+strconv.Itoa(n), names)
		if err != nil {
			return withinItem("pods", n, err)
		}
		w.Members, all = append(w.Members, pod), append(all, pod.Containers...)
	}
	if w.Kind == PlainContainer {
		return nil
	}
	if err := r.checkNewName(w.Name); err != nil {
		return err
	}
	r.Members[w.Name] = all
	return nil
}

func (r *resolver) addPod(w *WorkloadPlan, name string, containers []string) (PodPlan, error) {
	pod := PodPlan{Name: name}
	switch {
	case len(containers) == 0:
		return pod, errors.New("is empty; list the nodes in it")
	case w.Kind == PlainContainer && len(containers) > 1:
		return pod, errors.New("a Container runs one node; list each by itself, as in [m1, r1, s1]")
	case w.Kind == PlainContainer:
		pod.Name = containers[0]
	}
	var kinds kind
	for _, container := range containers {
		i, err := r.node(container, serverNode)
		if err != nil {
			return pod, err
		}
		node := &r.Nodes[i]
		if node.Pod != "" {
			return pod, fmt.Errorf("%s is already in the pod %s", container, node.Pod)
		}
		if kinds&node.kind() != 0 {
			return pod, fmt.Errorf("%s is its second %s; a pod holds a data node, a sentinel, or one of each", container, node.kind())
		}
		kinds, node.Pod, pod.Containers = kinds|node.kind(), pod.Name, append(pod.Containers, i)
	}
	if w.Kind == PlainContainer {
		return pod, nil
	}
	if err := r.checkNewName(name); err != nil {
		return pod, err
	}
	slices.Sort(pod.Containers)
	for _, i := range pod.Containers {
		r.Nodes[i].Host = name
	}
	r.Members[name] = pod.Containers
	return pod, nil
}

// hostable gives the nodes that a name in a host's list stands for. A container brings its pod along.
func (r *resolver) hostable(name string) ([]int, error) {
	if members := r.Members[name]; len(members) > 0 && r.Nodes[members[0]].Pod == name {
		return members, nil
	}
	i, err := r.node(name, anyNode)
	if err != nil {
		return nil, err
	}
	return r.Members[cmp.Or(r.Nodes[i].Pod, name)], nil
}

// finishWorkloads comes after the nodes have their settings.
func (r *resolver) finishWorkloads() error {
	for _, w := range r.Workloads {
		for _, pod := range w.Members {
			for _, i := range pod.Containers {
				node := &r.Nodes[i]
				if node.Absent {
					return faultAt("steps", "%s is in a pod, so it is there from the start and cannot join; use restart", node.Name)
				}
				if node.Sentinel != nil && w.Scripts.SentinelID == FixedID {
					node.Sentinel.MyID = cmp.Or(node.Sentinel.MyID, node.Name)
				}
			}
		}
	}
	return nil
}

func checkSeconds(path string, seconds, least int) error {
	if most := int(MaxWait / time.Second); seconds < least || seconds > most {
		return faultAt(path, "must be from %d to %d", least, most)
	}
	return nil
}

func (w *Workload) check() error {
	switch {
	case w.Chart != "" && !slices.Contains(Charts, w.Chart):
		return choices(Charts).check("chart", w.Chart)
	case w.Kind != PlainContainer && w.RestartPolicy != RestartAlways:
		return faultAt("restartPolicy", "a %s always restarts its containers; this is for kind: %s", w.Kind, PlainContainer)
	case w.Kind == StatefulSet && w.UpdateStrategy == Recreate, w.Kind == Deployment && w.UpdateStrategy == OnDelete:
		return faultAt("updateStrategy", "a %s has no %s", w.Kind, w.UpdateStrategy)
	case w.Kind != StatefulSet && w.PodManagementPolicy != Parallel:
		return faultAt("podManagementPolicy", "only a %s creates its pods in order", StatefulSet)
	}
	return cmp.Or(
		workloadKinds.check("kind", w.Kind), podPolicies.check("podManagementPolicy", w.PodManagementPolicy),
		strategies.check("updateStrategy", w.UpdateStrategy), restartPolicies.check("restartPolicy", w.RestartPolicy),
		checkSeconds("minReadySeconds", *w.MinReadySeconds, 0), checkSeconds("terminationGracePeriodSeconds", *w.TerminationGracePeriodSeconds, 0),
		checkCount("maxUnavailable", "pods", *w.MaxUnavailable, MaxDataNodes+MaxSentinels), checkDelay("startTime", w.StartTime),
		within("redis", w.Redis.check()), within("sentinel", w.Sentinel.check()), within("scripts", w.Scripts.check()),
	)
}

func (c *Container) check() error {
	return cmp.Or(
		storages.check("storage", c.Storage), preStopHooks.check("preStop", c.PreStop), checkSeconds("preStopSeconds", *c.PreStopSeconds, 0),
		within("startupProbe", c.StartupProbe.check(true)), within("livenessProbe", c.LivenessProbe.check(true)),
		within("readinessProbe", c.ReadinessProbe.check(false)),
	)
}

func (p *Probe) check(kills bool) error {
	if kills && p.SuccessThreshold != 1 {
		return faultAt("successThreshold", "must be 1, except for a readiness probe")
	}
	return cmp.Or(
		probeChecks.check("check", p.Check), checkSeconds("initialDelaySeconds", *p.InitialDelaySeconds, 0),
		checkSeconds("periodSeconds", p.PeriodSeconds, 1), checkSeconds("timeoutSeconds", p.TimeoutSeconds, 1),
		checkSeconds("successThreshold", p.SuccessThreshold, 1), checkSeconds("failureThreshold", p.FailureThreshold, 1),
	)
}

func (s *Scripts) check() error {
	if s.Peers == PeersListed && s.SentinelID != FixedID {
		return faultAt("peers", "to list its peers, a script must know their ids; add sentinelId: %s", FixedID)
	}
	return cmp.Or(
		masterSources.check("master", s.Master), fallbacks.check("fallback", s.Fallback), idSources.check("sentinelId", s.SentinelID),
		peerSources.check("peers", s.Peers), hookSentinels.check("preStopAsks", s.PreStopAsks),
		checkSeconds("splitBrainFixSeconds", *s.SplitBrainFixSeconds, 0),
	)
}

// podsPart is the value of a step that acts on pods.
func podsPart() stepPart {
	targets := targetsPart(anyNode)
	targets.check = func(p *Plan, s *Step) error {
		err := p.checkTargets(s, anyNode)
		if len(p.Workloads) == 0 {
			err = errors.New("the scenario has no pods; add a workloads section")
		}
		for _, name := range s.Targets {
			if err == nil && !isRole(name) && !slices.ContainsFunc(p.Members[name], func(i int) bool { return p.Nodes[i].Pod != "" }) {
				err = fmt.Errorf("%s is in no pod, and holds none", name)
			}
		}
		return within(string(s.Action), err)
	}
	return targets
}
