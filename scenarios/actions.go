package scenarios

import (
	"cmp"
	"slices"
	"time"
)

// Action is what a step does, by its key in a scenario file.
type Action string

// The actions. The table below says what each does.
const (
	Crash      Action = "crash"
	Stop       Action = "stop"
	PowerOff   Action = "power-off"
	Restart    Action = "restart"
	Join       Action = "join" // a node that joins before any other step names it is absent until then
	Leave      Action = "leave"
	Pause      Action = "pause"
	Busy       Action = "busy"
	FailDisk   Action = "fail-disk"
	ClockJump  Action = "clock-jump"
	Partition  Action = "partition"
	Cut        Action = "cut"
	CutOneWay  Action = "cut-one-way"
	Heal       Action = "heal"
	SetNetwork Action = "network"
	SetDNS     Action = "dns"
	Command    Action = "command"
	Reseed     Action = "reseed"

	DeletePod   Action = "delete-pod"
	ForceDelete Action = "force-delete"
	Rollout     Action = "rollout"
	Drain       Action = "drain"
	Uncordon    Action = "uncordon"
	WaitFor     Action = "wait-for" // nothing but the wait
)

// Traits are what actions have in common. Code that reads steps asks for these, and lists no actions.
type Traits uint16

// The traits.
const (
	EndsProcess   Traits = 1 << iota // until a step that StartsProcess
	StartsProcess                    // if it is not running by then
	Freezes                          // the process answers nobody for Step.For
	HostWide                         // it reaches every node on the hosts of those named
	SplitsNetwork                    // until a step that HealsNetwork
	OneWay                           // only packets from the first side are dropped
	HealsNetwork
	ChangesNames   // a name may resolve differently afterwards
	AsksKubernetes // it names whole pods, and what comes of it is the steps of their controller
	OnlyChance     // it does nothing to the cluster, so no wait or measure counts from it
)

// actionRow is all that is known of an action, apart from its effect in sim and in internal/lab.
type actionRow struct {
	action Action
	doc    string
	value  stepPart  // what follows the key
	detail *stepPart // the other keys that it takes
	traits Traits
	milder Action           // a plainer action that takes the same keys
	undo   func(*Plan) Step // for a change that neither ends by itself nor is ended by a restart or heal
	// sentence tells of it. {one|many} agrees with {nodes}; Step.Sentence fills in the rest.
	sentence string
}

var actions = []actionRow{
	{action: Crash, value: targetsPart(anyNode), traits: EndsProcess,
		doc:      "kill -9. Connections are reset, and new ones refused.",
		sentence: "{nodes} {crashes|crash}: connections are reset, and new ones refused."},
	{action: Stop, value: targetsPart(anyNode), traits: EndsProcess, milder: Crash,
		doc:      "SIGTERM: a graceful shutdown.",
		sentence: "{nodes} {is|are} told to shut down."},
	{action: PowerOff, value: targetsPart(anyNode), traits: EndsProcess | HostWide, milder: Crash,
		doc:      "The whole host goes silent.",
		sentence: "{nodes} {loses|lose} power: no reset and no refusal, only silence."},
	{action: Restart, value: targetsPart(anyNode), detail: &bootPart, traits: StartsProcess,
		doc:      "Starts the process again from its config file and its disk.",
		sentence: "{nodes} {restarts|restart}{detail}."},
	{action: Join, value: targetsPart(anyNode), detail: &bootPart, traits: StartsProcess,
		doc:      "Starts a node that was absent or has left.",
		sentence: "{nodes} {joins|join}{detail}."},
	{action: Leave, value: targetsPart(anyNode), traits: EndsProcess | ChangesNames, milder: PowerOff,
		doc:      "The process is killed, its address goes silent and its name stops resolving.",
		sentence: "{nodes} {leaves|leave}: connections close, and the address goes silent."},
	{action: Pause, value: targetsPart(anyNode), detail: &forPart, traits: Freezes,
		doc:      "SIGSTOP, then SIGCONT.",
		sentence: "{nodes} {freezes|freeze}{detail}: connections stay open, but nothing is answered."},
	{action: Busy, value: targetsPart(dataNode), detail: &forPart, traits: Freezes, milder: Pause,
		doc:      "A data node runs a long script, which SCRIPT KILL can end.",
		sentence: "{nodes} {runs|run} a script{detail} at most, and can serve nobody meanwhile."},
	{action: FailDisk, value: diskOwnersPart(), detail: &forPart,
		doc:      "Saves fail.",
		sentence: "Saves to disk fail on {nodes}{detail}."},
	{action: ClockJump, value: targetsPart(anyNode), detail: &byPart, traits: HostWide,
		doc:      "Steps the host's wall clock.",
		sentence: "The clock of {nodes} jumps{detail}."},
	{action: Partition, value: sidesPart, traits: SplitsNetwork,
		doc:      "Drops packets between the sides.",
		sentence: "The network splits, silently: {sides}."},
	{action: Cut, value: pairPart(" <-> "), traits: SplitsNetwork,
		doc:      "Drops packets between two ends, both ways.",
		sentence: "Packets from {first} to {second}, and back, are silently dropped."},
	{action: CutOneWay, value: pairPart(" -> "), traits: SplitsNetwork | OneWay, milder: Cut,
		doc:      "Drops packets from the first end to the second.",
		sentence: "Packets from {first} to {second} are dropped. TCP needs both directions, so both stall."},
	{action: Heal, value: allPart, traits: HealsNetwork,
		doc:      "Ends every partition and cut.",
		sentence: "The network heals. Each stalled connection resumes only at its next TCP retry."},
	{action: SetNetwork, value: networkPart, undo: usualNetwork,
		doc:      "Changes the network from now on.",
		sentence: "The network changes: {value}."},
	{action: SetDNS, value: dnsPart, traits: ChangesNames, undo: workingDNS,
		doc:      "Changes how names resolve from now on.",
		sentence: "DNS changes: {value}."},
	{action: Command, value: commandPart,
		doc:      "An operator's command, sent to each node.",
		sentence: "An operator sends {command} to {nodes}."},
	{action: DeletePod, value: podsPart(), traits: AsksKubernetes,
		doc:      "kubectl delete pod: preStop, SIGTERM, and then a new pod.",
		sentence: "An operator deletes the pod of {nodes}."},
	{action: ForceDelete, value: podsPart(), traits: AsksKubernetes, milder: DeletePod,
		doc:      "kubectl delete pod --force: 1s for preStop, and no wait for a lost host.",
		sentence: "An operator deletes the pod of {nodes} by force."},
	{action: Rollout, value: podsPart(), traits: AsksKubernetes,
		doc:      "kubectl rollout restart: each pod of the workload is replaced.",
		sentence: "A rollout begins, which is to replace the pods of {nodes}."},
	{action: Drain, value: podsPart(), traits: AsksKubernetes | HostWide, milder: DeletePod,
		doc:      "kubectl drain: the host's pods are evicted as their budget allows, and none comes back to it.",
		sentence: "An operator drains the host of {nodes}."},
	{action: Uncordon, value: podsPart(), traits: AsksKubernetes | HostWide,
		doc:      "kubectl uncordon: a drained host takes pods again.",
		sentence: "The host of {nodes} takes pods again."},
	{action: Reseed, value: seedPart, traits: OnlyChance,
		doc:      "Keeps the past, and draws all that is random anew from now on. Each number gives another future.",
		sentence: "From here on, chance takes another course: future {value}."},
	{action: WaitFor, value: waitPart,
		doc:      "Conditions that must hold before the step fires. Without at, it also waits for the step before it.",
		sentence: "The wait is over: {value}."},
}

func usualNetwork(p *Plan) Step {
	network, usual := p.Scenario.Network, p.Quality
	network.Quality, network.SynLinearTimeouts = Quality{&usual.Latency, &usual.Jitter, &usual.Loss}, nil
	return Step{Action: SetNetwork, Network: network}
}

func workingDNS(p *Plan) Step {
	return Step{Action: SetDNS, DNS: DNS{Fail: &[]string{}, FailedLookup: cmp.Or(p.Scenario.DNS.FailedLookup, new(time.Duration))}}
}

// row gives an empty row for an unknown action.
func (a Action) row() *actionRow {
	for i := range actions {
		if actions[i].action == a {
			return &actions[i]
		}
	}
	return &actionRow{}
}

// Is reports whether the action has any of the traits.
func (a Action) Is(traits Traits) bool { return a.row().traits&traits != 0 }

// Milder gives a plainer action that takes the same keys, or "".
func (a Action) Milder() Action { return a.row().milder }

// Undo gives the steps that take back what the given ones changed about the network and DNS. Cuts
// and ended processes are left, as only a run can tell which of those remain.
func (p *Plan) Undo(steps []Step) (undo []Step) {
	for _, row := range actions {
		if row.undo != nil && slices.ContainsFunc(steps, func(step Step) bool { return step.Action == row.action }) {
			undo = append(undo, row.undo(p))
		}
	}
	return undo
}

// actionNames lists the actions that take a detail, or all of them for nil.
func actionNames(detail *stepPart) (names []string) {
	for _, row := range actions {
		if detail == nil || row.detail == detail {
			names = append(names, string(row.action))
		}
	}
	return names
}
