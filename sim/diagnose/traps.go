package diagnose

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/record"
)

// Trap is a state that real Sentinel does not leave by itself, or only by luck, although the network
// is whole and every process runs that has not left. The built-in scenario trap-CAUSE shows it.
type Trap struct {
	Cause   Cause
	Summary string
	holds   func(*stuckGroup) bool
}

// Traps are in the order in which they are tried.
var Traps = append(slices.Clone(plainTraps),
	Trap{SharedID, "Two sentinels have one id, and the others keep only one of them.", (*stuckGroup).sharedID},
	Trap{FailedSave, "A data node could not save, and has refused PING ever since.", (*stuckGroup).onlyOddNodesUnsettled},
	Trap{FalseAlarm, "Each failover sets off the next, as down-after is shorter than the wait to reconnect.", (*stuckGroup).falseAlarms},
	Trap{SharedLink, "Another group keeps a peer's old address, and their one link is dialled there.", (*stuckGroup).sharedLink},
	podTrap)

// podTrap alone can hold while some process is down, since that is then Kubernetes's doing.
var podTrap = Trap{PodHeld, "A pod never gets ready, or is stopped again and again.", (*stuckGroup).podHeld}

var plainTraps = []Trap{
	{OwnReplica, "Sentinels list the master as its own replica, and tell it to follow itself.", (*stuckGroup).ownReplica},
	{NoSentinel, "No sentinel monitors the group any more.", (*stuckGroup).unwatched},
	{Unlisted, "A stray data node is on no sentinel's list.", (*stuckGroup).forgottenNode},
	{StaleName, "The links for a name lead to the node that took its address.", (*stuckGroup).staleName},
	{EpochTie, "Sentinels name different masters under one config epoch.", (*stuckGroup).epochTie},
	{Strangers, "Sentinels that name different masters never meet.", (*stuckGroup).strangers},
	{LeaderStuck, "The promoted replica is gone, and its leader waits for it.", (*stuckGroup).stuckLeader},
	{NoMajority, "The master is gone, and too few voters are left.", (*stuckGroup).noMajority},
	{NoReplica, "The master is gone, and no replica may be promoted.", (*stuckGroup).noReplica},
	{Starved, "Those who could fail over keep voting for those who cannot.", (*stuckGroup).starved},
	{JammedLink, "The master is gone, and links full of commands never ping it.", (*stuckGroup).jammedLink},
}

// TrapOf gives the trap in which a group ended. Its Details and Steps are what led there. It is nil if
// the group has settled, if a fault is still in force, or if the run does not contain the cause of any
// trap: a state that only looks like one is a bug.
func TrapOf(history *record.History, group string) *Finding {
	faulty := func(n record.NodeState) bool {
		return n.Status != record.Running && n.Status != record.Absent || n.CutFrom != nil
	}
	traps := Traps
	if history.Final == nil || slices.ContainsFunc(history.Final, faulty) {
		if traps = []Trap{podTrap}; history.Final == nil || len(history.Plan.Workloads) == 0 {
			return nil
		}
	}
	for _, state := range check.GroupStates(history.Plan, history.Final, history.Directory) {
		if state.Name != group || state.Unsettled() == nil {
			continue
		}
		s := &stuckGroup{GroupState: state, history: history, changes: changesIn(history, group)}
		if trap := s.firstOf(traps); trap != nil {
			return s.finding(trap)
		}
	}
	return nil
}

// stuckGroup is the final state of a group that has not settled. Each of its traps is a condition on
// that state, in which every part that a bug could bring about needs a cause in the history.
type stuckGroup struct {
	check.GroupState
	history        *record.History
	changes, found []change // found are those that the trap being tried rests on
	clonesIgnored  bool     // a sentinel that shares its id counts as unknown to the others
}

func (s *stuckGroup) firstOf(traps []Trap) *Trap {
	for i := range traps {
		if s.found = nil; traps[i].holds(s) {
			return &traps[i]
		}
	}
	return nil
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func (s *stuckGroup) lists(known []sentinel.InstanceView, node *record.NodeState) bool {
	return slices.ContainsFunc(known, func(k sentinel.InstanceView) bool { return s.NodeAt(k.Addr) == node.Name }) && !s.ignored(node)
}

func (s *stuckGroup) knows(w check.Watcher, node *record.NodeState) bool {
	return s.NodeAt(w.Master.Addr) == node.Name || s.lists(w.Replicas, node)
}

// master is the node that a sentinel names, if that is a working master.
func (s *stuckGroup) master(w check.Watcher) *record.NodeState {
	for _, node := range s.Data {
		if node.Name == s.NodeAt(w.Announced) && node.Data.Role == sentinel.Master && !s.refusesPing(node.Name) {
			return node
		}
	}
	return nil
}

// ownReplica: nothing checks the address that a replica announces, or that a start script lists. A failover
// may then promote that very entry, which changes nothing for the other sentinels, and it all starts again.
func (s *stuckGroup) ownReplica() bool {
	return slices.ContainsFunc(s.Watchers, func(w check.Watcher) bool {
		return w.ListsMasterAsReplica() && (s.because(s.history.Directory.Name(w.Master.Addr), 0, WrongAddress) || s.because(w.Node.Name, 0, StartScript))
	})
}

func (s *stuckGroup) unwatched() bool {
	return len(s.Watchers) == 0 && every(s.history.Final, func(node record.NodeState) bool {
		return s.plannedWatch(node.Name) == nil || s.because(node.Name, 0, NoSentinel, Gone)
	})
}

// straysUnseen reports whether all sentinels name one working master, some nodes do not follow it, and
// no sentinel can see those.
func (s *stuckGroup) straysUnseen(blind func(check.Watcher, *record.NodeState) bool) bool {
	if len(s.Watchers) == 0 {
		return false
	}
	master := s.master(s.Watchers[0])
	if master == nil || !every(s.Watchers, func(w check.Watcher) bool { return s.master(w) == master }) {
		return false
	}
	strays := slices.DeleteFunc(slices.Clone(s.Data), func(node *record.NodeState) bool {
		return node == master || node.Data.Master == master.Name && (node.Data.LinkUp || !s.because(master.Name, 0, Moved))
	})
	return len(strays) > 0 && every(strays, func(node *record.NodeState) bool {
		return every(s.Watchers, func(w check.Watcher) bool { return blind(w, node) })
	})
}

// forgottenNode: sentinels learn of replicas only from their master's INFO, so a node that is neither
// listed nor attached to that master is never repaired.
func (s *stuckGroup) forgottenNode() bool { return s.straysUnseen(s.unknownTo) }

// staleName: the link for a node's name is alive, and leads to the node that took its address.
func (s *stuckGroup) staleName() bool {
	var misled []string // about the master
	for _, w := range s.Watchers {
		seesMaster := s.master(w) == nil && !w.Master.SDown && w.Master.ReportedRole == sentinel.Master
		seesReplica := s.master(w) != nil && w.Master.SDown && w.Master.ReportedRole == sentinel.Replica
		if s.history.Plan.Scenario.DNS != nil && (seesMaster || seesReplica) && s.because(s.NodeAt(w.Announced), 0, AddressTaken) {
			misled = append(misled, w.Node.Name)
		}
	}
	ofMisled := func(problem check.Problem) bool { return slices.Contains(misled, problem.Nodes[0]) }
	if misled != nil && (len(misled) == len(s.Watchers) || s.Disagreement() == nil && every(s.Unsettled(), ofMisled)) {
		return true
	}
	return s.straysUnseen(func(w check.Watcher, node *record.NodeState) bool {
		return s.unknownTo(w, node) || slices.ContainsFunc(w.Replicas, func(r sentinel.InstanceView) bool {
			sameProcess := func(other sentinel.InstanceView) bool {
				return other.Addr != r.Addr && other.RunID == r.RunID && !other.SDown
			}
			return s.NodeAt(r.Addr) == node.Name && !r.SDown && !r.RunID.IsZero() &&
				(sameProcess(w.Master) || slices.ContainsFunc(w.Replicas, sameProcess)) && s.because(node.Name, 0, AddressTaken)
		})
	})
}

// disagreeFor reports whether some sentinels name different masters, and each such pair has a reason
// to. The first of a pair has the higher config epoch, or the same.
func (s *stuckGroup) disagreeFor(reason func(a, b check.Watcher) bool) (found bool) {
	for _, a := range s.Watchers {
		for _, b := range s.Watchers {
			if a.Announced != b.Announced && a.ConfigEpoch >= b.ConfigEpoch {
				if found = true; !reason(a, b) {
					return false
				}
			}
		}
	}
	return found
}

// epochTie: only a higher config epoch is adopted, and only a failover makes one.
func (s *stuckGroup) epochTie() bool { return s.disagreeFor(s.tied) }

func (s *stuckGroup) tied(a, b check.Watcher) bool {
	return a.ConfigEpoch == b.ConfigEpoch && (a.ConfigEpoch == 0 && s.monitoredAnew() || a.ConfigEpoch > 0 && s.because("", 0, EpochTie))
}

// strangers: a hello goes to known peers, and through the data nodes that both know.
func (s *stuckGroup) strangers() bool {
	return s.disagreeFor(func(a, b check.Watcher) bool {
		apart := func(node *record.NodeState) bool {
			return s.unknownTo(b, node) || s.unknownTo(a, node) || s.refusesPing(node.Name)
		}
		clones := a.Node.Sentinel.ID == b.Node.Sentinel.ID // each takes the other's hello for its own
		return s.tied(a, b) || s.unknownTo(a, b.Node) && (clones && s.clonesIgnored || !clones && every(s.Data, apart))
	})
}

// outvoted: a sentinel needs its quorum, and a majority of all that it has ever met. A voter that is
// missing or a listed one that is gone counts against it only if there is a cause for that.
func (s *stuckGroup) outvoted(w check.Watcher) bool {
	voters, known := 1, 1
	for _, peer := range s.Watchers {
		if peer != w && !s.unknownTo(w, peer.Node) {
			if known++; peer.Master.Addr == w.Master.Addr {
				voters++
			}
		}
	}
	for _, peer := range w.Peers {
		watches := func(other check.Watcher) bool {
			return other.Node.Name == s.NodeAt(peer.Addr) && !s.ignored(other.Node)
		}
		if !slices.ContainsFunc(s.Watchers, watches) && s.leftBehind(w, peer) {
			known++
		}
	}
	planned := s.plannedWatch(w.Node.Name)
	return voters <= known/2 || voters < w.Quorum && (planned != nil && planned.Quorum == w.Quorum || s.because(w.Node.Name, 0, Reconfigured))
}

// hasNoReplica: each data node is unknown to the sentinel, refuses PING, has priority 0, or had been
// without a master for too long when that went down. None of this passes with time.
func (s *stuckGroup) hasNoReplica(w check.Watcher) bool {
	return every(s.Data, func(node *record.NodeState) bool {
		return node.Name == s.NodeAt(w.Master.Addr) || s.unknownTo(w, node) || s.refusesPing(node.Name) ||
			slices.ContainsFunc(w.Replicas, func(r sentinel.InstanceView) bool {
				return s.NodeAt(r.Addr) == node.Name && (r.Priority == 0 && s.priorityZero(node) || s.linkLongDown(w, r, node))
			})
	})
}

func (s *stuckGroup) cannotFailOver(w check.Watcher) bool { return s.outvoted(w) || s.hasNoReplica(w) }

// awaitsPromoted: a failover neither ends nor times out while the promoted replica is down, and makes
// no switch while its name does not resolve. Until then the leader answers only about the old master.
func (s *stuckGroup) awaitsPromoted(w check.Watcher) bool {
	down := slices.ContainsFunc(w.Replicas, func(r sentinel.InstanceView) bool { return r.Promoted && r.SDown })
	return w.Failover == sentinel.ReconfReplicas && down || s.cannotSwitch(*w.GroupView)
}

func (s *stuckGroup) cannotSwitch(view sentinel.GroupView) bool {
	name := s.NodeAt(view.Announced)
	return view.Failover == sentinel.UpdateConfig && s.history.Plan.Scenario.DNS != nil && s.final(name).Status == record.Absent &&
		s.because(name, 0, Gone, AddressTaken)
}

// masterless reports whether all sentinels name one address, where there is no master, and each of
// them cannot replace it.
func (s *stuckGroup) masterless(cannot func(check.Watcher) bool) bool {
	return len(s.Watchers) > 0 && s.masterLost(s.Watchers[0]) && every(s.Watchers, func(w check.Watcher) bool {
		return w.Announced == s.Watchers[0].Announced && (s.awaitsPromoted(w) || (w.Master.SDown || s.jammed(w)) && cannot(w))
	})
}

// stuckLeader: a sentinel also tries only one switch in a tick, so one that always fails can keep it
// from making another group's.
func (s *stuckGroup) stuckLeader() bool {
	queued := func(problem check.Problem) bool {
		return slices.ContainsFunc(s.Watchers, func(w check.Watcher) bool {
			return w.Node.Name == problem.Nodes[0] && w.Failover == sentinel.UpdateConfig && slices.ContainsFunc(w.Node.Sentinel.Groups, s.cannotSwitch)
		})
	}
	return slices.ContainsFunc(s.Watchers, s.awaitsPromoted) && s.noMajority() || s.Disagreement() == nil && every(s.Unsettled(), queued)
}

func (s *stuckGroup) noMajority() bool { return s.masterless(s.outvoted) }

func (s *stuckGroup) noReplica() bool { return s.masterless(s.cannotFailOver) }

// starved: each sentinel that could fail over is delayed by its vote for one that cannot, and has let
// many elections in a row go by.
func (s *stuckGroup) starved() bool {
	const many = 6
	return s.masterless(func(w check.Watcher) bool {
		wasted := func(candidate check.Watcher) bool {
			return candidate.Node.Sentinel.ID == w.Vote && s.cannotFailOver(candidate)
		}
		return s.cannotFailOver(w) || w.RetryAt > w.Node.Wall && w.VoteEpoch >= w.AttemptEpoch+many && slices.ContainsFunc(s.Watchers, wasted)
	})
}

// jammedLink: the sentinels that can still mark the master down are too few for a quorum, or cannot fail over.
func (s *stuckGroup) jammedLink() bool {
	able := len(slices.DeleteFunc(slices.Clone(s.Watchers), s.jammed))
	return able < len(s.Watchers) && s.masterless(func(w check.Watcher) bool { return s.jammed(w) || able < w.Quorum || s.cannotFailOver(w) })
}

// sharedLink: all entries with one id share a link, and whichever is visited first dials it. A peer's new
// address reaches the other groups only if it replaces an old one, or by a hello about those groups.
func (s *stuckGroup) sharedLink() bool {
	misdials := func(w check.Watcher, peer *record.NodeState) bool {
		downAt := func(view *sentinel.GroupView, present bool) bool {
			return slices.ContainsFunc(view.Peers, func(known sentinel.InstanceView) bool {
				return known.ID == peer.Sentinel.ID && known.SDown && (s.NodeAt(known.Addr) == peer.Name) == present
			})
		}
		return downAt(w.GroupView, true) && slices.ContainsFunc(w.Node.Sentinel.Groups, func(other sentinel.GroupView) bool {
			return other.Name != w.Name && downAt(&other, false)
		})
	}
	return s.Disagreement() == nil && every(s.Unsettled(), func(problem check.Problem) bool {
		peer := s.final(problem.Nodes[len(problem.Nodes)-1])
		return peer.Sentinel != nil && slices.ContainsFunc(s.Watchers, func(w check.Watcher) bool {
			return w.Node.Name == problem.Nodes[0] && misdials(w, peer) && s.because(peer.Name, 0, Moved, AddressTaken, WrongAddress)
		})
	})
}

// sharedID: each hello from one of the two makes the others drop its twin. A new entry waits a whole
// hello period before it is sent one, and is dropped before then, along with its vote.
func (s *stuckGroup) sharedID() bool {
	s.clonesIgnored = true
	return slices.ContainsFunc(s.Watchers, func(w check.Watcher) bool { return s.ignored(w.Node) }) &&
		(s.onlyOddNodesUnsettled() || s.firstOf(plainTraps) != nil)
}

// onlyOddNodesUnsettled: all agree on the master, and all that is wrong concerns a node that shares its
// id or refuses PING.
func (s *stuckGroup) onlyOddNodesUnsettled() bool {
	return s.Disagreement() == nil && every(s.Unsettled(), func(problem check.Problem) bool {
		return slices.ContainsFunc(problem.Nodes, func(name string) bool { return s.refusesPing(name) || s.ignored(s.final(name)) })
	})
}
