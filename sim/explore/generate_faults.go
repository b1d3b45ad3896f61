package explore

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// Faults returns a copy of a scenario with drawn steps in place of its own. The run ends some time
// after the last of them, with whatever they broke still broken: see Heal.
func (s Space) Faults(chooser Chooser, cluster *scenarios.Scenario) (*scenarios.Scenario, error) {
	scenario := cluster.Clone()
	scenario.Steps, scenario.Replay = nil, nil
	plan, err := scenario.Resolve()
	if err != nil {
		return nil, err
	}
	scenario.Steps, scenario.Duration = s.schedule(chooser, plan)
	return scenario, nil
}

// faultDraw draws one schedule.
type faultDraw struct {
	dice
	plan  *scenarios.Plan
	plain bool // named nodes and fixed times only
	kinds []scenarios.Action

	downAfter, failoverTimeout time.Duration
	sentinels, places          []string

	// Of the step being drawn.
	group   string
	data    []string // the group's master, then its replicas
	trigger *scenarios.Trigger

	now     time.Duration
	stopped []string // targets of earlier steps that are worth starting again
	removed []string // likewise, sentinels that were told to forget a group
}

func (s Space) schedule(chooser Chooser, plan *scenarios.Plan) (steps []scenarios.Step, end time.Duration) {
	f := faultDraw{dice: dice{chooser}, plan: plan, plain: s.Stageable}
	f.readPlan()
	f.chooseKinds(s.kinds())
	f.now = f.between(time.Second, 3*time.Second)
	for count := 1 + f.IntN(s.maxSteps()); len(steps) < count; {
		steps = append(steps, f.step(len(steps) == 0))
	}
	if s.Stageable {
		return steps, min(max(f.now+20*time.Second, 30*time.Second), 45*time.Second).Truncate(time.Second)
	}
	end = f.now + f.gap() + pick(f.dice, f.downAfter+3*time.Second, 0)
	return steps, end.Truncate(time.Second) + time.Second
}

// timeouts gives the longest down-after and failover-timeout of any sentinel.
func timeouts(plan *scenarios.Plan) (downAfter, failoverTimeout time.Duration) {
	for i := range plan.Nodes {
		if config := plan.Nodes[i].Sentinel; config != nil {
			for _, watch := range config.Watches {
				downAfter = max(downAfter, time.Duration(watch.DownAfter)*time.Millisecond)
				failoverTimeout = max(failoverTimeout, time.Duration(watch.FailoverTimeout)*time.Millisecond)
			}
		}
	}
	return downAfter, failoverTimeout
}

func (f *faultDraw) readPlan() {
	f.downAfter, f.failoverTimeout = timeouts(f.plan)
	for i := range f.plan.Nodes {
		if node := &f.plan.Nodes[i]; node.Sentinel != nil {
			f.sentinels = append(f.sentinels, node.Name)
		}
	}
	for _, place := range slices.Concat(f.plan.Scenario.Hosts, f.plan.Scenario.Zones) {
		f.places = append(f.places, place.Name)
	}
}

// chooseKinds switches some kinds of fault off. A few kinds, met often, reach deeper than an even mix.
func (f *faultDraw) chooseKinds(allowed []scenarios.Action) {
	var usable []scenarios.Action
	for _, kind := range allowed {
		if (kind != scenarios.SetDNS || f.plan.Scenario.DNS != nil) && (!isPodFault(kind) || len(f.plan.Workloads) > 0) {
			usable = append(usable, kind)
		}
	}
	if len(usable) == 0 {
		usable = allowed
	}
	f.kinds = append(f.kinds, pick(f.dice, usable...))
	for _, kind := range usable {
		if f.oneIn(3) {
			f.kinds = append(f.kinds, kind)
		}
	}
}

// gap is the time from one step to the next: none, within a tick or a failover, or past a time-out.
func (f *faultDraw) gap() time.Duration {
	if f.plain {
		return min(f.between(0, 4*f.downAfter), max(0, 30*time.Second-f.now))
	}
	switch f.IntN(8) {
	case 0:
		return 0
	case 1:
		return f.between(0, 200*time.Millisecond)
	case 2, 3:
		return f.between(0, f.downAfter)
	case 4, 5, 6:
		return f.downAfter + f.between(0, 4*time.Second)
	}
	return f.between(0, f.downAfter+2*f.failoverTimeout)
}

// keyEvents are the events at which a fault does most harm.
var keyEvents = []sentinel.EventKind{
	sentinel.ElectedLeader, sentinel.PromotedReplica, sentinel.TryFailover, sentinel.VoteForLeader,
	sentinel.SelectedReplica, sentinel.StateWaitPromotion, sentinel.ReconfSent, sentinel.SwitchMaster,
	sentinel.SDown, sentinel.ConvertToReplica,
}

func (f *faultDraw) step(first bool) scenarios.Step {
	var step scenarios.Step
	group := f.IntN(len(f.plan.Groups))
	f.enter(&f.plan.Groups[group])
	if group > 0 {
		step.Group = f.group
	}
	f.trigger = nil
	switch {
	case first:
		step.At = f.now
	case !f.plain && f.oneIn(3):
		f.trigger = &scenarios.Trigger{Event: string(pick(f.dice, keyEvents...))}
		f.trigger.After = f.between(0, pick(f.dice, 0, 0, 100*time.Millisecond, 1200*time.Millisecond))
		step.When, step.Times = f.trigger, pick(f.dice, 0, 0, 0, 3)
	default:
		f.now += f.gap()
		step.At = f.now
		if !f.plain && f.oneIn(16) {
			step.Every, step.Times = f.between(time.Second, 2*f.downAfter+time.Second), 3
		}
	}
	// Little happens in a cluster until its master is in trouble.
	atMaster := first && !f.oneIn(4)
	f.act(&step, f.kind(atMaster), atMaster)
	return step
}

func (f *faultDraw) enter(group *scenarios.GroupPlan) {
	f.group, f.data = group.Name, []string{f.plan.Nodes[group.Master].Name}
	for _, replica := range group.Replicas {
		f.data = append(f.data, f.plan.Nodes[replica].Name)
	}
}

func (f *faultDraw) kind(atMaster bool) scenarios.Action {
	if atMaster {
		harmful := slices.DeleteFunc(slices.Clone(f.kinds), func(kind scenarios.Action) bool {
			return kind == scenarios.Heal || kind == scenarios.Join || kind == scenarios.ClockJump || kind == scenarios.Restart
		})
		if len(harmful) > 0 {
			return pick(f.dice, harmful...)
		}
	}
	return pick(f.dice, f.kinds...)
}

func (f *faultDraw) act(step *scenarios.Step, kind scenarios.Action, atMaster bool) {
	target := func(otherwise func() string) []string {
		if atMaster {
			return []string{f.data[0]}
		}
		return []string{otherwise()}
	}
	step.Action = kind
	switch kind {
	case scenarios.Crash, scenarios.Stop, scenarios.PowerOff, scenarios.Leave:
		step.Targets = target(f.anything)
		f.stopped = append(f.stopped, step.Targets[0])
	case scenarios.Restart:
		step.Targets = []string{f.toRestart()}
	case scenarios.Join:
		f.join(step)
	case Rebuild:
		f.rebuild(step)
	case scenarios.Pause, scenarios.FailDisk:
		step.Targets, step.For = target(f.anything), f.length()
	case scenarios.Busy:
		step.Targets, step.For = target(f.dataNode), f.length()
	case scenarios.ClockJump:
		step.Targets, step.By = []string{f.anything()}, pick(f.dice, 1, time.Duration(-1))*f.length()
	case scenarios.Partition:
		step.Sides = f.sides(target(f.anything)[0])
	case scenarios.Cut, scenarios.CutOneWay:
		step.Targets = f.pair(target(f.anything)[0])
	case scenarios.SetNetwork:
		step.Network = f.badNetwork()
	case scenarios.SetDNS:
		step.DNS = scenarios.DNS{
			Fail:         &[]string{pick(f.dice, slices.Concat(f.data, f.sentinels)...)},
			FailedLookup: new(pick(f.dice, 0, 500*time.Millisecond, 5*time.Second)),
		}
	case scenarios.DeletePod, scenarios.ForceDelete, scenarios.Rollout, scenarios.Drain:
		step.Targets = []string{f.inPod(atMaster)}
	case scenarios.Command:
		f.command(step)
	}
}

// length is how long a fault lasts: too short to notice, enough for TILT, or enough for a failover.
func (f *faultDraw) length() time.Duration {
	return f.between(100*time.Millisecond, pick(f.dice, f.downAfter+6*time.Second, 3*time.Second, f.downAfter+15*time.Second))
}

func (f *faultDraw) dataNode() string {
	if !f.plain && f.oneIn(3) {
		return pick(f.dice, scenarios.CurrentMaster, scenarios.CurrentMaster, scenarios.CurrentReplicas)
	}
	return pick(f.dice, f.data...)
}

func (f *faultDraw) sentinelNode() string {
	switch {
	case f.trigger != nil && !f.oneIn(3):
		return scenarios.EventNode
	case len(f.sentinels) == 0:
		return scenarios.AllSentinels
	case !f.plain && f.oneIn(5):
		return pick(f.dice, scenarios.Leader, scenarios.AllSentinels)
	}
	return pick(f.dice, f.sentinels...)
}

func (f *faultDraw) anything() string {
	switch {
	case f.trigger != nil && f.oneIn(3):
		return scenarios.EventSubject
	case !f.plain && len(f.places) > 0 && f.oneIn(3):
		return pick(f.dice, f.places...)
	case f.oneIn(2):
		return f.sentinelNode()
	}
	return f.dataNode()
}

func (f *faultDraw) toRestart() string {
	if len(f.stopped) > 0 && !f.oneIn(3) {
		if target := pick(f.dice, f.stopped...); f.plan.Members[target] != nil {
			return target
		}
	}
	return f.anything()
}

// join brings back a node that an earlier step took away, or lets one start late. A master that is
// absent at first would leave nothing to test.
func (f *faultDraw) join(step *scenarios.Step) {
	late := slices.Concat(f.sentinels[min(1, len(f.sentinels)):], f.data[1:])
	if len(late) == 0 || f.trigger != nil || len(f.plan.Workloads) > 0 {
		step.Action, step.Targets = scenarios.Restart, []string{f.toRestart()}
		return
	}
	step.Targets = []string{pick(f.dice, late...)}
}

func (f *faultDraw) rebuild(step *scenarios.Step) {
	peers := f.data
	ofSentinel := len(f.sentinels) > 0 && f.oneIn(2)
	if ofSentinel {
		peers = f.sentinels
	}
	node, other := pick(f.dice, peers...), pick(f.dice, peers...)
	step.Action, step.Targets = scenarios.Restart, []string{node}
	boot := &step.Boot
	switch choice := f.IntN(11); {
	case choice < 2:
		boot.WipeDisk = true
	case choice < 4:
		boot.OriginalConfig = true
	case choice == 4 && ofSentinel:
		boot.Set = scenarios.Settings{"down-after-milliseconds": "1500"}
	case choice == 4:
		boot.Set = scenarios.Settings{"replicaof": pick(f.dice, scenarios.CurrentMaster, "no one")}
	case choice == 5 && ofSentinel:
		boot.MyID = freshUnlessOther(node, other)
	case choice > 7:
		m := pick(f.dice, mistakesFor(&f.plan.Nodes[f.plan.Members[node][0]])...)
		boot.Set = scenarios.Settings{m.name: cmp.Or(pick(f.dice, m.wrong...), other)}
		if f.oneIn(4) { // as from a wrong template
			step.Targets = slices.Clone(peers)
		}
	case choice == 6:
		boot.Address = freshUnlessOther(node, other)
	default:
		boot.Address, boot.WipeDisk = scenarios.Fresh, f.oneIn(2)
	}
}

func freshUnlessOther(node, other string) string {
	if other == node {
		return scenarios.Fresh
	}
	return other
}

// sides cuts a target off, alone or with some company.
func (f *faultDraw) sides(target string) [][]string {
	if f.plan.Members[target] == nil || len(f.plan.Members[target]) > 1 {
		return [][]string{{target}, {scenarios.Others}}
	}
	with, rest := []string{target}, []string(nil)
	for i := range f.plan.Nodes {
		switch name := f.plan.Nodes[i].Name; {
		case i == f.plan.Members[target][0]:
		case f.oneIn(3) && (len(rest) > 0 || i < len(f.plan.Nodes)-2):
			with = append(with, name)
		default:
			rest = append(rest, name)
		}
	}
	if !f.plain {
		rest = []string{scenarios.Others}
	}
	return [][]string{with, rest}
}

func (f *faultDraw) pair(target string) []string {
	options := slices.DeleteFunc(slices.Concat(f.sentinels, f.data), func(name string) bool {
		return slices.Contains(f.plan.Members[target], f.plan.Members[name][0])
	})
	if !f.plain {
		options = append(options, scenarios.Others)
		if slices.Contains(f.data, target) {
			options = append(options, scenarios.AllSentinels)
		}
	}
	pair := []string{target, pick(f.dice, options...)}
	if f.oneIn(2) {
		slices.Reverse(pair)
	}
	return pair
}

func (f *faultDraw) badNetwork() scenarios.Network {
	var network scenarios.Network
	switch f.IntN(3) {
	case 0:
		network.Loss = new(pick(f.dice, 0.1, 0.3, 0.6))
	case 1:
		network.Latency = new(pick(f.dice, 50*time.Millisecond, 300*time.Millisecond, time.Second))
	default:
		network.Jitter = new(pick(f.dice, 50*time.Millisecond, 800*time.Millisecond))
	}
	return network
}

const simulateFailure, monitor = "SENTINEL SIMULATE-FAILURE", "SENTINEL MONITOR"

func (f *faultDraw) command(step *scenarios.Step) {
	if f.plain {
		step.Targets, step.Command = []string{f.sentinelNode()}, "SENTINEL FAILOVER "+f.group
		return
	}
	if f.oneIn(4) {
		step.Targets = []string{f.dataNode()}
		step.Command = pick(f.dice,
			"REPLICAOF NO ONE", "REPLICAOF "+pick(f.dice, f.data...)+" 6379", "CLIENT PAUSE 4000", "CLIENT PAUSE 4000 WRITE",
			"CONFIG SET replica-priority 1", "CONFIG SET min-replicas-to-write 1")
		return
	}
	if f.removed != nil && f.oneIn(2) {
		step.Targets, step.Command = f.removed, monitor+" "+f.group+" "+pick(f.dice, f.data...)+" 6379 2"
		return
	}
	failover := "SENTINEL FAILOVER " + f.group
	gentle := failover
	if f.plan.Version == sentinel.Valkey {
		gentle += " COORDINATED"
	}
	step.Targets = []string{f.sentinelNode()}
	step.Command = pick(f.dice,
		failover, failover, gentle, gentle, "SENTINEL RESET "+f.group, "SENTINEL RESET *",
		"SENTINEL SET "+f.group+" "+pick(f.dice, "quorum 1", "down-after-milliseconds 1500", "failover-timeout 4000", "parallel-syncs 2"),
		simulateFailure+" "+pick(f.dice, "crash-after-election", "crash-after-promotion"),
		"SENTINEL "+pick(f.dice, "CKQUORUM", "MASTER", "REPLICAS", "SENTINELS", "GET-MASTER-ADDR-BY-NAME")+" "+f.group,
		"SENTINEL REMOVE "+f.group,
	)
	if strings.HasPrefix(step.Command, "SENTINEL REMOVE") && step.Targets[0] != scenarios.EventNode {
		f.removed = step.Targets
	}
}
