package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// The fixes that are keys of a workload.
var (
	preStopFix    = fix{"redis.preStop", "With pause-and-failover, the hook stops the master's writes before it asks for the failover."}
	storageFix    = fix{"redis.storage", "With a claim, and appendonly or save, a new pod finds the data. Or let preStop fail over before the master stops."}
	askFix        = fix{"scripts.master", "With ask, a starting pod follows the master that the sentinels name."}
	fallbackFix   = fix{"scripts.fallback", "A pod that reaches no sentinel can only guess the master. Keep a sentinel ready, with a disruption budget and one pod to a host."}
	fixedIDFix    = fix{"scripts.sentinelId", "With fixed, a new pod's sentinel takes the place of the old one on the others' lists."}
	namesFix      = fix{"dns", "With host names, or stableAddress, the address that the sentinels name leads to the new pod."}
	resetPeersFix = fix{"scripts.resetPeers", "A sentinel that is reset while the master is down never learns of the replicas again. Use sentinelId: fixed in its place."}
)

// joinSignals makes one step of the SIGTERMs that are sent at one moment for one reason.
func joinSignals(steps []record.FiredStep) (joined []record.FiredStep) {
	for _, step := range steps {
		if last := len(joined) - 1; last >= 0 && step.Actor == record.Kubelet && step.Action == scenarios.Stop &&
			joined[last].At == step.At && joined[last].Action == step.Action && joined[last].Reason == step.Reason {
			joined[last].Nodes = slices.Concat(joined[last].Nodes, step.Nodes)
		} else {
			joined = append(joined, step)
		}
	}
	return joined
}

// tellTaken tells a step of Kubernetes, Docker or a script.
func (r *run) tellTaken(f *Finding, fired record.FiredStep) {
	who, whom := upperFirst(string(fired.Actor)), list(fired.Nodes)
	switch fired.Action {
	case scenarios.Stop:
		f.Text = fmt.Sprintf("%s sends SIGTERM to %s: %s.", who, whom, fired.Reason)
	case scenarios.Crash:
		f.Text = fmt.Sprintf("%s kills %s: %s.", who, whom, fired.Reason)
	case scenarios.Command:
		f.Text = fmt.Sprintf("%s sends %s to %s: %s.", who, r.step(fired).Command, whom, fired.Reason)
	case scenarios.Restart:
		f.Text = fmt.Sprintf("%s starts%s: %s.", whom, r.startedAs(fired), fired.Reason)
	case scenarios.Leave:
		f.Text = fmt.Sprintf("%s: %s.", act(fired.Nodes, "leave"), fired.Reason)
	default:
		f.Text = fmt.Sprintf("%s deletes the pod of %s: %s.", who, whom, fired.Reason)
	}
	switch fired.Actor {
	case record.StartScript:
		f.Cause = StartScript
	case record.PreStop:
		f.Cause = PreStopHook
	case record.Probe:
		f.Cause, f.Text = FailedProbe, fmt.Sprintf("The kubelet stops %s: %s.", whom, fired.Reason)
		f.suggest(r.probeFix(fired))
	}
}

func upperFirst(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func (r *run) startedAs(fired record.FiredStep) (text string) {
	n := r.node(fired.Nodes[0])
	if started := n.first(instant(fired.At), record.Started); n.Data != nil && started != nil {
		text = " as " + roleText(n.masterAfter(started))
	}
	switch {
	case !r.step(fired).Boot.WipeDisk:
	case n.Data != nil:
		text += ", with an empty disk"
	case n.Sentinel.MyID == "":
		text += " with a new id"
	}
	return text
}

func (r *run) probeFix(fired record.FiredStep) fix {
	container, probe := "redis.", "livenessProbe"
	if r.node(fired.Nodes[0]).Sentinel != nil {
		container = "sentinel."
	}
	if strings.Contains(fired.Reason, "start-up") {
		probe = "startupProbe"
	}
	return fix{container + probe, "Let it pass on LOADING, and make periodSeconds times failureThreshold longer than the longest start or stall."}
}

// tellHeldPods tells what keeps a pod from being replaced, evicted or started.
func (r *run) tellHeldPods() {
	for _, n := range slices.Concat(r.dataNodes(), r.sentinels) {
		for _, held := range n.notes[record.PodHeld] {
			r.add(Finding{At: held.At, Kind: Restart, Cause: PodHeld, Nodes: []string{n.Name}, Text: fmt.Sprintf("The pod %s is %s.", n.Pod, held.Text)})
		}
	}
}

// scriptedStart says why a start script gave a node its master, if one did.
func (r *run) scriptedStart(started *note) (why reason, ok bool) {
	for _, i := range r.blameNote(started).Steps {
		if fired := r.history.Steps[i]; fired.Actor == record.StartScript && fired.Action.Is(scenarios.StartsProcess) {
			_, found, _ := strings.Cut(fired.Reason, record.ScriptFinds)
			why = reason{interval: interval{started.At, never}, cause: StartScript, text: "its start script found that " + found, Evidence: Evidence{Steps: []int{i}}}
			if strings.Contains(fired.Reason, record.ScriptGuesses) {
				why.fix = fallbackFix
			}
			return why, true
		}
	}
	return why, false
}

// followsOldAddress reports whether a script has made a node the replica of an address that it had in an earlier pod.
func (r *run) followsOldAddress(n *node, at time.Duration) bool {
	started := n.last(at, roleChanges...)
	if n.Pod == "" || started == nil || started.Kind != record.Started {
		return false
	}
	host, _, _ := strings.Cut(r.bootOf(started).Set["replicaof"], " ")
	return host != "" && host != n.Name
}

// hasSent reports whether a script has sent a command that begins so.
func (r *run) hasSent(actor record.Actor, command string) bool {
	return slices.ContainsFunc(r.history.Steps, func(fired record.FiredStep) bool {
		return fired.Actor == actor && strings.HasPrefix(r.step(fired).Command, command)
	})
}

// adviseForPods names the key of a workload where the usual fix is out of a pod's hands.
func (r *run) adviseForPods(f *Finding) {
	if len(r.plan.Workloads) == 0 {
		return
	}
	blames := func(holds func(fired record.FiredStep) bool) bool {
		return slices.ContainsFunc(f.Steps, func(i int) bool { return r.history.Steps[i].Actor != "" && holds(r.history.Steps[i]) })
	}
	byHook := f.Setting == forcedSetting && r.hasSent(record.PreStop, forcedSetting)
	switch {
	case byHook && r.hasSent(record.PreStop, "CLIENT PAUSE"):
		f.suggest(fix{})
	case byHook:
		f.suggest(preStopFix)
	case f.Advice == resetFix.advice && r.hasSent(record.StartScript, "SENTINEL RESET"):
		f.suggest(resetPeersFix)
	case f.Advice == staleFix.advice && slices.ContainsFunc(r.sentinels, func(s *node) bool { return s.Pod != "" && s.Sentinel.MyID == "" }):
		f.suggest(fixedIDFix)
	case f.Cause == EmptyRestart && blames(func(fired record.FiredStep) bool { return r.step(fired).Boot.WipeDisk }):
		f.suggest(storageFix)
	case f.Advice == keepConfigFix.advice && blames(func(fired record.FiredStep) bool { return fired.Actor != record.StartScript }):
		f.suggest(askFix)
	}
}
