package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/record"
)

// change is something in a run that can lead to a trap.
type change struct {
	at    time.Duration
	node  string // empty for the whole group
	cause Cause
	text  string
}

// changesIn reads a run's settings, steps and journal. It does not ask the sentinels what they believe.
func changesIn(h *record.History, group string) (changes []change) {
	var at time.Duration
	var node string
	add := func(happened bool, cause Cause, text string) {
		if happened {
			changes = append(changes, change{at, node, cause, text})
		}
	}
	announces := func(settings scenarios.Settings) {
		host, port := cmp.Or(settings["announce-ip"], settings["replica-announce-ip"], node), cmp.Or(settings["announce-port"], settings["replica-announce-port"])
		add(host != node || !slices.Contains([]string{"", "0", "6379", "26379"}, port), WrongAddress, "announces an address that is not its own")
		if host != node {
			changes = append(changes, change{at, host, WrongAddress, "has its address announced by " + node})
		}
	}
	for _, n := range h.Plan.Nodes {
		node = n.Name
		add(n.Absent || h.Plan.Scenario.ColdStart, LateStart, "has not met the others yet")
		add(n.Sentinel != nil && n.Sentinel.MyID != "", SharedID, "has its id from its config file")
		add(n.Sentinel != nil && n.Sentinel.StaleSentinels > 0, StaleSentinels, "lists sentinels that are gone")
		add(n.Data != nil && n.Data.ReplicaOf != "", Reconfigured, "has a replicaof line of its own")
		announces(n.Settings)
	}
	for _, fired := range h.Steps {
		at = fired.At
		boot := h.StepOf(fired).Boot
		if node = boot.Address; node != "" && node != scenarios.Fresh {
			add(true, AddressTaken, "loses its address")
		}
		if node = boot.MyID; node != "" && node != scenarios.Fresh {
			add(true, SharedID, "has its id copied")
		}
		node = ""
		add(fired.Action == scenarios.SetNetwork, SlowNetwork, "the network changes")
		for _, node = range fired.Nodes {
			add(boot.WipeDisk || boot.OriginalConfig, LostConfig, "restarts from its first config file")
			add(boot.Address != "", Moved, "restarts at another address")
			add(boot.Watch != nil && boot.Watch.Monitor.Host != "", StartScript, "has its monitor line written by a start script")
			add(boot.Watch != nil && boot.Watch.Monitor.Host == "" && len(boot.Watch.KnownReplicas) > 0, StartScript, "has every data node listed as a replica by a start script")
			add(boot.MyID != "", NewID, "restarts with another id")
			add(boot.Set != nil || fired.Action == scenarios.Command, Reconfigured, "is changed by "+cmp.Or(string(fired.Actor), record.Operator))
			add(fired.Action == scenarios.Leave, Gone, "leaves")
			add(fired.Action == scenarios.FailDisk, FailedSave, "has a failing disk")
			add(fired.Action == scenarios.ClockJump, ClockJumped, "has its clock changed")
			announces(boot.Set)
		}
	}
	unsaved := map[string]bool{}
	for _, entry := range h.Journal {
		switch at, node = entry.At, entry.Node; entry.Kind {
		case record.ConfigSaved, record.ConfigUnsaved:
			unsaved[node] = entry.Kind == record.ConfigUnsaved
		case record.Started:
			if i, _ := h.Plan.Index(node); h.Plan.Nodes[i].Pod != "" && h.Initial != nil {
				add(entry.Addr != h.Initial[i].Addr, Moved, "starts at the address of a new pod")
			}
			add(unsaved[node], UnsavedConfig, "restarts from a config file that it could not rewrite")
			add(entry.Peer != "", ClaimsReplica, "starts as a replica of "+entry.Peer)
		case record.BecameReplica:
			add(entry.Peer != node, ClaimsReplica, "becomes a replica of "+entry.Peer)
		case record.Paused, record.ScriptStarted, record.WritesRefused:
			add(entry.Kind != record.WritesRefused || entry.Text == string(record.Frozen), Stalled, "holds commands back")
		case record.SentinelEvent:
			add(h.GroupOf(&entry) == group && entry.Event.Kind == sentinel.ResetMaster, Forgot, "is reset")
			add(h.GroupOf(&entry) == group && entry.Event.Kind == sentinel.Unmonitor, NoSentinel, "has the group removed")
		}
	}
	at, node = h.Duration, ""
	for _, exempt := range h.Exemptions {
		add(exempt.Invariant == check.OneMasterPerEpoch && exempt.Group == group, EpochTie, "one config epoch has two masters, as "+exempt.Reason)
	}
	return changes
}

// because reports whether one of the causes befell a node at or after a time, and keeps the last that did.
func (s *stuckGroup) because(node string, since time.Duration, causes ...Cause) bool {
	for _, c := range slices.Backward(s.changes) {
		if c.node == node && c.at >= since && slices.Contains(causes, c.cause) {
			s.found = append(s.found, c)
			return true
		}
	}
	return false
}

func (s *stuckGroup) finding(trap *Trap) *Finding {
	problem, end := s.Unsettled()[0], s.history.Duration
	f := &Finding{
		At: end, Until: end, Times: 1, Kind: Stuck, Cause: trap.Cause, Group: s.Name, Nodes: problem.Nodes,
		Text: trap.Summary + " At the end, " + problem.Text + ".", Evidence: Evidence{Certainty: Inferred},
	}
	slices.SortStableFunc(s.found, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	for _, c := range s.found {
		f.Details = appendNew(f.Details, fmt.Sprintf("%s %s at %s", cmp.Or(c.node, "in "+s.Name+","), c.text, moment(c.at)))
	}
	for i, fired := range s.history.Steps {
		if slices.ContainsFunc(s.found, func(c change) bool { return c.at == fired.At && slices.Contains(fired.Nodes, c.node) }) {
			f.Steps = append(f.Steps, i)
		}
	}
	return f
}

// final is empty for an address that is no node's.
func (s *stuckGroup) final(name string) *record.NodeState {
	if i, ok := s.history.Plan.Index(name); ok {
		return &s.history.Final[i]
	}
	return &record.NodeState{}
}

func (s *stuckGroup) plannedWatch(name string) *scenarios.Watch {
	plan := s.history.Plan
	if i, _ := plan.Index(name); plan.Nodes[i].Sentinel != nil {
		for _, watch := range plan.Nodes[i].Sentinel.Watches {
			if plan.Groups[watch.Group].Name == s.Name {
				return &watch
			}
		}
	}
	return nil
}

// unknownTo reports whether a sentinel does not list a node, for a cause that came after it last
// learned of that node at its present address, and with its present id.
func (s *stuckGroup) unknownTo(w check.Watcher, node *record.NodeState) bool {
	if s.knows(w, node) || s.lists(w.Peers, node) {
		return false
	}
	var learned time.Duration
	for _, e := range s.history.Events {
		met := e.Kind == sentinel.NewPeer && node.Sentinel != nil && e.Raw.Subject.ID == node.Sentinel.ID
		if e.Node == w.Node.Name && e.Group == s.Name && (e.Kind == sentinel.NewReplica || met) && e.Raw.Subject.Addr == node.Addr {
			learned = e.At
		}
	}
	return s.ignored(node) || s.because(w.Node.Name, learned, Forgot, NoSentinel, LostConfig, UnsavedConfig, LateStart, StartScript) ||
		s.because(node.Name, learned, Moved, AddressTaken, WrongAddress, LateStart) ||
		node.Sentinel != nil && s.because(node.Name, learned, NewID, LostConfig) // which evicts its old id from every group
}

// leftBehind reports whether there is a cause for a sentinel to list a peer that will never vote.
func (s *stuckGroup) leftBehind(w check.Watcher, peer sentinel.InstanceView) bool {
	owners := s.history.Directory.IDs[peer.ID]
	return owners == nil && s.because(w.Node.Name, 0, StaleSentinels) || slices.ContainsFunc(owners, func(owner string) bool {
		return s.because(owner, 0, Moved, AddressTaken, WrongAddress, NewID, SharedID, LostConfig, UnsavedConfig, NoSentinel, Gone)
	})
}

// ignored is true, while clones are, of a sentinel whose id was copied from or to another.
func (s *stuckGroup) ignored(node *record.NodeState) bool {
	return s.clonesIgnored && node.Sentinel != nil && slices.ContainsFunc(s.history.Final, func(twin record.NodeState) bool {
		return twin.Name != node.Name && twin.Sentinel != nil && twin.Sentinel.ID == node.Sentinel.ID &&
			(s.because(node.Name, 0, SharedID) || s.because(twin.Name, 0, SharedID))
	})
}

// refusesPing: after a failed save a node refuses PING, and so also the handshake of a replica, until
// a save point next comes due. Without writes none does.
func (s *stuckGroup) refusesPing(name string) bool {
	data := s.final(name).Data
	return data != nil && data.Refusal == "MISCONF" && s.because(name, 0, FailedSave)
}

// masterLost reports whether there is a cause for no master to work at the address that a sentinel names.
func (s *stuckGroup) masterLost(w check.Watcher) bool {
	node := s.final(s.NodeAt(w.Announced))
	if node.Data == nil {
		return s.because(s.history.Directory.Name(w.Announced), 0, Moved, AddressTaken, Gone)
	}
	return s.refusesPing(node.Name) || node.Data.Role == sentinel.Replica &&
		(s.because(node.Name, 0, ClaimsReplica, Reconfigured, WrongAddress, Moved, AddressTaken) || w.ConfigEpoch == 0 && s.monitoredAnew())
}

// monitoredAnew: SENTINEL MONITOR, or a start script, takes any address for the master's, in config epoch 0.
func (s *stuckGroup) monitoredAnew() bool {
	return slices.ContainsFunc(s.Watchers, func(w check.Watcher) bool { return s.because(w.Node.Name, 0, NoSentinel, StartScript) })
}

// jammed: commands pile up only while the master holds them back, or the network holds back its replies.
func (s *stuckGroup) jammed(w check.Watcher) bool {
	return w.Master.Jammed && (s.because(s.history.Directory.Name(w.Master.Addr), 0, Stalled) || s.because("", 0, SlowNetwork))
}

// priorityZero: a master's INFO has no priority, so one that takes a replica's address inherits that.
func (s *stuckGroup) priorityZero(node *record.NodeState) bool {
	return s.because(node.Name, 0, Reconfigured) || slices.ContainsFunc(s.history.Plan.Nodes, func(n scenarios.Node) bool {
		return n.Data != nil && n.Data.ReplicaPriority == 0 && (n.Name == node.Name || s.because(n.Name, 0, AddressTaken) && s.because(node.Name, 0, Moved))
	})
}

// linkLongDown: a replica had been without its master for 10 times down-after when a sentinel marked
// that down, both by what the sentinel was told and by the replica's own journal.
func (s *stuckGroup) linkLongDown(w check.Watcher, r sentinel.InstanceView, node *record.NodeState) bool {
	const rounding = 2 * time.Second // INFO gives whole seconds
	limit := 10*w.DownAfter + w.Node.Wall - w.Master.SDownSince
	if r.LinkDownFor+w.Node.Wall-r.LastInfo <= limit {
		return false
	}
	for _, entry := range slices.Backward(s.history.Journal) {
		if entry.Node == node.Name && entry.Kind == record.LinkDown {
			s.found = append(s.found, change{entry.At, node.Name, NoGoodReplica, "loses the link to its master"})
			return s.history.Duration-entry.At+rounding > time.Duration(limit)*time.Millisecond || s.because(node.Name, 0, ClockJumped)
		}
	}
	return false
}

// falseAlarms: since the last step there have been many failovers, they still go on, and each was started
// by a sentinel that is set to mark a node down sooner than it may dial it again.
func (s *stuckGroup) falseAlarms() bool {
	const many, recent = 6, time.Minute
	var calm, last time.Duration
	for _, fired := range s.history.Acts() {
		calm = max(calm, fired.Until)
	}
	for _, e := range s.history.Events {
		if e.Kind != sentinel.PromotedReplica || e.Group != s.Name || e.At < calm {
			continue
		}
		if watch := s.plannedWatch(e.Node); watch == nil || watch.DownAfter >= sentinel.DefaultPeriods().Ping {
			return false
		}
		s.found, last = append(s.found, change{e.At, e.Node, FalseAlarm, "promotes " + e.Subject}), e.At
	}
	count := len(s.found)
	s.found = s.found[:min(count, many)]
	return count >= many && s.history.Duration-last < recent
}
