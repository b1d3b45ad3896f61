package postmortem

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// guess is one scenario that may be the incident's.
type guess struct {
	*frame
	faults  []fault
	choices []int // a variant for each of the frame's unknowns
	seed    uint64
}

// frame is what the guesses with one down-after-milliseconds share.
type frame struct {
	base            *scenarios.Scenario
	unknowns        []unknown
	origin          time.Duration // the time in the logs of the scenario's time 0
	downAfter       time.Duration
	servers, voters []string
	flapping        bool // the network is poor, so which node is marked down for a moment is chance
}

// unknown is something that the logs do not show, and that could change the run. Its first variant is the plainest.
type unknown []variant

type variant struct {
	assumes string // what it takes for granted, if that is more than a setting's value
	apply   func(*scenarios.Scenario)
}

// boots are the ways for a process to start again.
var boots = []scenarios.Boot{{}, {OriginalConfig: true}, {WipeDisk: true}}

// lead is the time before the first fault.
const lead = 5 * time.Second

// proposals are the first guesses, the simplest first. Each value of down-after-milliseconds gives other
// faults. Where nodes come and go all the time, one poor network may stand for them all.
func (s *search) proposals() (all []*guess) {
	for _, wait := range s.inferred.downAfter.values {
		sight := s.sight(wait, s.inferred.downAfter.own)
		faults := sight.faults(true)
		if len(faults) > 0 {
			all = append(all, s.propose(wait, faults))
		}
		if apart := sight.faults(false); len(apart) > len(faults) && len(apart) <= mostFaults/8 {
			all = append(all, s.propose(wait, apart))
		}
		if late, ok := sight.lateQuorum(); ok && len(faults) > 0 && len(faults) <= mostFaults/8 {
			all = append(all, s.propose(wait, inOrder(append(slices.Clone(faults), late))))
		}
		if poor := sight.withPoorNetwork(); poor != nil && len(poor)+1 < len(faults) {
			g := s.propose(wait, poor)
			g.flapping, g.base.Network.Latency, all = true, nil, append(all, g)
		}
	}
	all = withWrongLogins(all)
	slices.SortStableFunc(all, func(a, b *guess) int { return len(a.faults) - len(b.faults) })
	return slices.DeleteFunc(all, func(g *guess) bool { return all[0].flapping && len(g.faults) > mostFaults/4 && !g.flapping })
}

func (s *search) propose(wait int64, faults []fault) *guess {
	f := &frame{base: s.baseScenario(wait), unknowns: s.unknowns(), origin: faults[0].from - lead, servers: slices.Concat(s.data, s.sentinels), voters: s.sentinels}
	f.downAfter = time.Duration(wait) * time.Millisecond
	for i := range faults {
		faults[i].fromIn.first = max(faults[i].fromIn.first, f.origin+time.Second)
	}
	return &guess{frame: f, faults: faults, choices: make([]int, len(f.unknowns)), seed: 1}
}

func (g *guess) clone() *guess {
	return &guess{g.frame, slices.Clone(g.faults), slices.Clone(g.choices), g.seed}
}

// nodeList gives so many nodes: those that the logs name, and then others.
func (e *evidence) nodeList(names []string, prefix string, count int64) *scenarios.Nodes {
	names = slices.Clone(names)
	for n := 1; len(names) < int(count); n++ {
		if name := prefix + strconv.Itoa(n); e.h.Plan.Members[name] == nil {
			names = append(names, name)
		}
	}
	for i, name := range names {
		if name != prefix+strconv.Itoa(i+1) {
			return scenarios.Named(names...)
		}
	}
	return scenarios.Count(len(names))
}

func (s *search) baseScenario(wait int64) *scenarios.Scenario {
	in, plan := s.inferred, s.h.Plan
	base := &scenarios.Scenario{Name: "incident", Version: plan.Version.String(), Sentinel: maps.Clone(in.sentinel), Redis: in.redis}
	base.Cluster = scenarios.Cluster{Replicas: s.nodeList(s.data[1:], "r", in.replicas.values[0])}
	if s.data[0] != "m1" {
		base.Cluster.Master = s.data[0]
	}
	if name := plan.Groups[0].Name; name != scenarios.DefaultGroup {
		replicas := scenarios.Named(base.Cluster.Replicas.Names...)
		for i := range base.Cluster.Replicas.Count {
			replicas.Names = append(replicas.Names, "r"+strconv.Itoa(i+1))
		}
		base.Groups, base.Cluster = []scenarios.Group{{Name: name, Master: s.data[0], Replicas: replicas}}, scenarios.Cluster{}
	}
	for _, host := range plan.Scenario.Hosts {
		if members := slices.DeleteFunc(slices.Clone(host.Members), func(name string) bool { return slices.Contains(s.dead, name) }); len(members) > 1 {
			base.Hosts = append(base.Hosts, scenarios.Place{Name: host.Name, Members: members})
		}
	}
	base.Sentinel[downAfter] = strconv.FormatInt(wait, 10)
	for _, n := range []number{in.quorum, in.downAfter, in.failoverTimeout} {
		for node, value := range n.own {
			setOwn(base, node, n.Name, strconv.FormatInt(value, 10))
		}
	}
	latency, save := s.delays()
	if latency > 0 {
		base.Network.Latency = &latency
	}
	if save > 0 {
		base.Sentinel["save-time"] = text.Duration(save)
	}
	return base
}

// withSetting leaves the given settings as they are, since guesses share them.
func withSetting(settings scenarios.Settings, name, value string) scenarios.Settings {
	changed := maps.Collect(maps.All(settings))
	changed[name] = value
	return changed
}

func setOwn(s *scenarios.Scenario, node, name, value string) {
	s.Nodes = maps.Collect(maps.All(s.Nodes))
	s.Nodes[node] = withSetting(s.Nodes[node], name, value)
}

func setRedis(name, value string) func(*scenarios.Scenario) {
	return func(s *scenarios.Scenario) { s.Redis = withSetting(s.Redis, name, value) }
}

// unknowns lists the settings that are guesses, and the hidden causes that the logs' events could have.
func (s *search) unknowns() (all []unknown) {
	in := s.inferred
	values := func(values []int64, set func(*scenarios.Scenario, int64)) {
		var u unknown
		for _, value := range values {
			u = append(u, variant{apply: func(s *scenarios.Scenario) { set(s, value) }})
		}
		all = append(all, u)
	}
	directive := func(name string) func(*scenarios.Scenario, int64) {
		return func(s *scenarios.Scenario, value int64) {
			if value > 0 {
				s.Sentinel[name] = strconv.FormatInt(value, 10)
			}
		}
	}
	perhaps := func(assumes string, apply func(*scenarios.Scenario), signs ...sentinel.EventKind) {
		if len(s.all.within(s.start, s.end).of(signs...)) > 0 {
			all = append(all, unknown{{apply: func(*scenarios.Scenario) {}}, {assumes, apply}})
		}
	}
	values(in.sentinels.values, func(to *scenarios.Scenario, count int64) { to.Cluster.Sentinels = s.nodeList(s.sentinels, "s", count) })
	values(in.quorum.values, directive(quorum))
	values(in.failoverTimeout.values, directive(failoverTimeout))
	values(in.dead.values, directive("stale-sentinels"))
	perhaps("replica-priority chose the new master", s.preferPromoted, sentinel.SwitchMaster, sentinel.SelectedReplica)
	perhaps("a client was writing", func(to *scenarios.Scenario) { addClients(to, "c1") }, sentinel.SwitchMaster)
	perhaps("every replica has replica-priority 0", setRedis("replica-priority", "0"), sentinel.AbortNoGoodReplica)
	perhaps("the replica refused the order, as with a renamed command", setRedis("rename-command", `SLAVEOF ""`), sentinel.AbortReplicaTimeout)
	perhaps("the data takes long to copy", setRedis("data-size", "10gb"), sentinel.FailoverEndForTimeout)
	if latency, _ := s.delays(); latency == 0 && len(s.all.of(sentinel.PeerVoted)) == 0 {
		perhaps("the network is slow enough to split a vote", func(to *scenarios.Scenario) { to.Network.Latency = new(50 * time.Millisecond) }, sentinel.VoteForLeader)
	}
	return all
}

// preferPromoted has the sentinels choose the replicas that they did choose.
func (e *evidence) preferPromoted(s *scenarios.Scenario) {
	for i, l := range e.all.within(e.start, e.end).of(sentinel.SelectedReplica, sentinel.SwitchMaster) {
		if slices.Contains(e.data, l.Peer) {
			setOwn(s, l.Peer, "replica-priority", strconv.Itoa(min(i+1, 99)))
		}
	}
}

func addClients(s *scenarios.Scenario, names ...string) {
	if len(s.Groups) > 0 {
		s.Groups[0].Clients = scenarios.Named(names...)
	} else {
		s.Cluster.Clients = scenarios.Named(names...)
	}
}

// scenario writes the guess out. It runs until some time in the logs.
func (g *guess) scenario(until time.Duration) *scenarios.Scenario {
	s := *g.base
	s.Sentinel, s.Groups = maps.Clone(s.Sentinel), slices.Clone(s.Groups)
	for i, choice := range g.choices {
		g.unknowns[i][choice].apply(&s)
	}
	s.Seed, s.Duration = &g.seed, g.timeOf(until)
	for i := range g.faults {
		f := &g.faults[i]
		if _, whole := hostsOf(s.Hosts, f.nodes); !whole && (f.action() == scenarios.PowerOff || f.action() == scenarios.ClockJump) {
			s.Hosts = nil // it would take the node's neighbours with it
		}
	}
	for i := range g.faults {
		s.Steps = append(s.Steps, g.stepsOf(&g.faults[i], s.Hosts, until)...)
	}
	s.Steps = append(s.Steps, g.heals(s.Hosts)...)
	slices.SortStableFunc(s.Steps, func(a, b scenarios.Step) int { return cmp.Compare(a.At, b.At) })
	s.Steps = slices.DeleteFunc(s.Steps, func(step scenarios.Step) bool { return step.At > s.Duration })
	return &s
}

func (g *guess) timeOf(at time.Duration) time.Duration {
	return (at - g.origin).Round(10 * time.Millisecond)
}

// hostsOf names a host in place of all its nodes, so that a remedy which moves a node takes it out of
// the fault. It reports whether no host is only partly among the nodes.
func hostsOf(hosts []scenarios.Place, nodes []string) (names []string, whole bool) {
	names, whole = slices.SortedFunc(slices.Values(nodes), text.CompareNames), true
	for _, host := range hosts {
		rest := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(host.Members, name) })
		if taken := len(names) - len(rest); taken == len(host.Members) {
			names = append(rest, host.Name)
		} else if taken > 0 {
			whole = false
		}
	}
	return names, whole
}

func (g *guess) stepsOf(f *fault, hosts []scenarios.Place, until time.Duration) []scenarios.Step {
	w := f.ways[f.way]
	targets, _ := hostsOf(hosts, f.nodes)
	step := scenarios.Step{At: g.timeOf(f.from), Action: w.action, Targets: targets, Command: w.command}
	switch w.action {
	case scenarios.Partition:
		return []scenarios.Step{g.cutStep(f, hosts, f.from)}
	case scenarios.Pause:
		step.For = max(g.timeOf(min(f.to, until+time.Second))-step.At, tick)
	case scenarios.ClockJump:
		step.At, step.By = g.timeOf(f.to), w.by
	case scenarios.Restart:
		step.Boot = boots[f.boot]
	case scenarios.Command, scenarios.Join:
	case scenarios.SetNetwork:
		return g.networkSteps(f)
	default:
		if f.to != record.Never {
			return []scenarios.Step{step, {At: g.timeOf(f.to), Action: scenarios.Restart, Targets: targets, Boot: boots[f.boot]}}
		}
	}
	return []scenarios.Step{step}
}

// cutStep leaves the side with most sentinels to "others", which is where added nodes belong.
func (g *guess) cutStep(f *fault, hosts []scenarios.Place, at time.Duration) scenarios.Step {
	near, far := f.nodes, f.ways[f.way].from
	voters := len(slices.DeleteFunc(slices.Clone(near), func(name string) bool { return !slices.Contains(g.voters, name) }))
	if far[0] == scenarios.Others && 2*voters > len(g.voters) {
		near = slices.DeleteFunc(slices.Clone(g.servers), func(name string) bool { return slices.Contains(f.nodes, name) })
	}
	near, _ = hostsOf(hosts, near)
	far, _ = hostsOf(hosts, far)
	if len(near) == 1 && len(far) == 1 && far[0] != scenarios.Others {
		return scenarios.Step{At: g.timeOf(at), Action: scenarios.Cut, Targets: []string{far[0], near[0]}}
	}
	return scenarios.Step{At: g.timeOf(at), Action: scenarios.Partition, Sides: [][]string{near, far}}
}

// heals ends each partition. A heal ends them all, so those that go on are made again.
func (g *guess) heals(hosts []scenarios.Place) (steps []scenarios.Step) {
	var ends []time.Duration
	for _, f := range g.faults {
		if f.action() == scenarios.Partition && f.to != record.Never && !slices.Contains(ends, f.to) {
			ends = append(ends, f.to)
		}
	}
	for _, end := range ends {
		steps = append(steps, scenarios.Step{At: g.timeOf(end), Action: scenarios.Heal})
		for i := range g.faults {
			if f := &g.faults[i]; f.action() == scenarios.Partition && g.timeOf(f.from) <= g.timeOf(end) && f.to > end {
				steps = append(steps, g.cutStep(f, hosts, end))
			}
		}
	}
	return steps
}

// assumptions are the hidden causes that the guess needs.
func (g *guess) assumptions() (all []string) {
	for i, choice := range g.choices {
		if assumes := g.unknowns[i][choice].assumes; assumes != "" {
			all = append(all, assumes)
		}
	}
	for _, f := range g.faults {
		if f.boot > 0 && f.restarts() {
			all = append(all, strings.Join(f.nodes, ", ")+" came back with "+[]string{"the original config file", "an empty disk"}[f.boot-1])
		}
	}
	return all
}

func (f *fault) restarts() bool {
	return f.to != record.Never && slices.Contains([]scenarios.Action{scenarios.Crash, scenarios.Stop, scenarios.PowerOff, scenarios.Restart}, f.action())
}
