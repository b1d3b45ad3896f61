package explore

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/record"
)

// Trap is a state that real Sentinel does not leave by itself, or only by luck, although every process
// runs and the network is whole. The built-in scenario trap-NAME shows it.
type Trap struct {
	Name, Cause string
	holds       func(*impasse) bool
}

// Traps are those that Diagnose can recognise, in the order in which it tries them.
var Traps = []Trap{
	{"unwatched", "No sentinel monitors the group any more.", (*impasse).unwatched},
	{"forgotten-node", "A stray data node is on no sentinel's list.", (*impasse).forgottenNode},
	{"stale-name", "The links for a stray node's name lead to another node.", (*impasse).staleName},
	{"epoch-tie", "Sentinels name different masters under one config epoch.", (*impasse).epochTie},
	{"strangers", "Sentinels that name different masters never meet.", (*impasse).strangers},
	{"stuck-leader", "The promoted replica is gone, and its leader waits for it.", (*impasse).stuckLeader},
	{"no-majority", "The master is gone, and too few voters are left.", (*impasse).noMajority},
	{"no-replica", "The master is gone, and no replica may be promoted.", (*impasse).noReplica},
	{"starved", "Those who could fail over keep voting for those who cannot.", (*impasse).starved},
	{"jammed-link", "The master is gone, and links full of commands never ping it.", (*impasse).jammedLink},
}

// TrapNamed returns nil if there is no such trap.
func TrapNamed(name string) *Trap {
	if i := slices.IndexFunc(Traps, func(trap Trap) bool { return trap.Name == name }); i >= 0 {
		return &Traps[i]
	}
	return nil
}

// Diagnose names the trap in which a run ended, by running its seed again. It
// returns nothing if all groups have converged, or if one has not and no known trap explains why.
func Diagnose(plan *scenarios.Plan, result *record.Result) string {
	return trapOf(sim.Record(plan, result.Seed))
}

func trapOf(result *record.History) (name string) {
	plan := result.Plan
	if slices.ContainsFunc(result.Final, func(node record.NodeState) bool { return node.Status != record.Running }) {
		return ""
	}
	for group, accord := range check.Accords(plan, result.Final, result.Directory) {
		if accord.Reached() {
			continue
		}
		stuck := newImpasse(plan, result, plan.Groups[group].Name)
		i := slices.IndexFunc(Traps, func(trap Trap) bool { return trap.holds(stuck) })
		if i < 0 {
			return ""
		}
		name = cmp.Or(name, Traps[i].Name)
	}
	return name
}

// impasse is the final state of a group that has not converged.
type impasse struct {
	occupant func(sentinel.Addr) string
	data     []*record.NodeState
	watchers []watcher
}

// watcher is a sentinel that monitors the group.
type watcher struct {
	node *record.NodeState
	*sentinel.GroupView
}

func newImpasse(plan *scenarios.Plan, result *record.History, group string) *impasse {
	s := &impasse{occupant: func(addr sentinel.Addr) string { return check.Occupant(plan, result.Final, result.Directory, addr) }}
	for i := range result.Final {
		switch node := &result.Final[i]; {
		case node.Data != nil && node.Group == group:
			s.data = append(s.data, node)
		case node.Sentinel != nil:
			for j := range node.Sentinel.Groups {
				if view := &node.Sentinel.Groups[j]; view.Name == group {
					s.watchers = append(s.watchers, watcher{node, view})
				}
			}
		}
	}
	return s
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func (s *impasse) lists(records []sentinel.InstanceView, node *record.NodeState) bool {
	return slices.ContainsFunc(records, func(r sentinel.InstanceView) bool { return s.occupant(r.Addr) == node.Name })
}

// answersPing: after a failed save a node refuses PING, and so also the handshake of a replica, until
// a save point next comes due. Without writes none does.
func answersPing(node *record.NodeState) bool { return node.Data.Refusal != "MISCONF" }

// master is the node that a sentinel names, if that is a working master.
func (s *impasse) master(w watcher) *record.NodeState {
	for _, node := range s.data {
		if node.Name == s.occupant(w.Announced) && node.Data.Role == sentinel.Master && answersPing(node) {
			return node
		}
	}
	return nil
}

func (s *impasse) unwatched() bool { return len(s.watchers) == 0 }

// straysUnseen reports whether all sentinels name one working master, and no sentinel has a record
// that shows it a node which does not follow that master.
func (s *impasse) straysUnseen(blind func(watcher, sentinel.InstanceView) bool) bool {
	master := s.master(s.watchers[0])
	if master == nil || !every(s.watchers, func(w watcher) bool { return s.master(w) == master }) {
		return false
	}
	return every(s.data, func(node *record.NodeState) bool {
		return node == master || node.Data.Master == master.Name || every(s.watchers, func(w watcher) bool {
			return every(w.Replicas, func(r sentinel.InstanceView) bool { return s.occupant(r.Addr) != node.Name || blind(w, r) })
		})
	})
}

// forgottenNode: sentinels learn of replicas only from their master's INFO, so a node that is neither
// listed nor attached to that master is never repaired.
func (s *impasse) forgottenNode() bool {
	return s.straysUnseen(func(watcher, sentinel.InstanceView) bool { return false })
}

// staleName: a record's live link leads to a process that another record stands for too.
func (s *impasse) staleName() bool {
	return s.straysUnseen(func(w watcher, r sentinel.InstanceView) bool {
		twin := func(other sentinel.InstanceView) bool {
			return other.Addr != r.Addr && other.RunID == r.RunID && !other.SDown
		}
		return !r.SDown && !r.RunID.IsZero() && (twin(w.Master) || slices.ContainsFunc(w.Replicas, twin))
	})
}

// rifts reports whether some sentinels name different masters, and each such pair has a reason to.
func (s *impasse) rifts(reason func(a, b watcher) bool) (found bool) {
	for i, a := range s.watchers {
		for _, b := range s.watchers[:i] {
			if a.Announced != b.Announced {
				if found = true; !reason(a, b) {
					return false
				}
			}
		}
	}
	return found
}

// epochTie: only a higher config epoch is adopted, and only a failover makes one.
func (s *impasse) epochTie() bool {
	return s.rifts(func(a, b watcher) bool { return a.ConfigEpoch == b.ConfigEpoch })
}

// strangers: a hello goes to known peers and through known data nodes, and is ignored if it bears the
// receiver's own id.
func (s *impasse) strangers() bool {
	return s.rifts(func(a, b watcher) bool {
		if a.ConfigEpoch < b.ConfigEpoch {
			a, b = b, a
		}
		shared := func(node *record.NodeState) bool { return s.knows(a, node) && s.knows(b, node) }
		twins := a.node.Sentinel.ID == b.node.Sentinel.ID
		return a.ConfigEpoch == b.ConfigEpoch || !s.lists(a.Peers, b.node) && (twins || !slices.ContainsFunc(s.data, shared))
	})
}

func (s *impasse) knows(w watcher, node *record.NodeState) bool {
	return s.occupant(w.Master.Addr) == node.Name || s.lists(w.Replicas, node)
}

// outvoted: a sentinel needs its quorum and a majority of all that it has ever met.
func (s *impasse) outvoted(w watcher) bool {
	voters := 1
	for _, peer := range s.watchers {
		if peer.node != w.node && peer.Master.Addr == w.Master.Addr && s.lists(w.Peers, peer.node) {
			voters++
		}
	}
	return voters < max(w.Quorum, (1+len(w.Peers))/2+1)
}

// replicaless: it lists only replicas that are gone, have priority 0, or had been without a master for
// too long when that went down. None of this passes with time.
func (s *impasse) replicaless(w watcher) bool {
	linkLimit := 10*w.DownAfter + w.node.Wall - w.Master.SDownSince
	return every(w.Replicas, func(r sentinel.InstanceView) bool {
		gone := every(s.data, func(node *record.NodeState) bool { return node.Name != s.occupant(r.Addr) || !answersPing(node) })
		return gone || r.Priority == 0 || r.LinkDownFor+w.node.Wall-r.LastInfo > linkLimit
	})
}

// awaitsPromoted: a failover neither ends nor times out while the promoted replica is down. Until it
// does, the leader answers its peers only about the old master.
func (w watcher) awaitsPromoted() bool {
	return w.Failover == sentinel.ReconfReplicas &&
		slices.ContainsFunc(w.Replicas, func(r sentinel.InstanceView) bool { return r.Promoted && r.SDown })
}

// masterless reports whether all sentinels name one address, where there is no master, and each of
// them cannot replace it.
func (s *impasse) masterless(cannot func(watcher) bool) bool {
	return every(s.watchers, func(w watcher) bool {
		down := w.Master.SDown || w.Master.Jammed
		return w.Announced == s.watchers[0].Announced && s.master(w) == nil && (w.awaitsPromoted() || down && cannot(w))
	})
}

func (s *impasse) stuckLeader() bool {
	return slices.ContainsFunc(s.watchers, watcher.awaitsPromoted) && s.masterless(s.outvoted)
}

func (s *impasse) noMajority() bool { return s.masterless(s.outvoted) }

func (s *impasse) hopeless(w watcher) bool { return s.outvoted(w) || s.replicaless(w) }

func (s *impasse) noReplica() bool { return s.masterless(s.hopeless) }

// starved: each sentinel that could fail over is held back by its vote for one that cannot, and has
// let many elections in a row go by.
func (s *impasse) starved() bool {
	const many = 6
	return s.masterless(func(w watcher) bool {
		wasted := slices.ContainsFunc(s.watchers, func(candidate watcher) bool {
			return candidate.node.Sentinel.ID == w.Vote && s.hopeless(candidate)
		})
		return s.hopeless(w) || wasted && w.RetryAt > w.node.Wall && w.VoteEpoch >= w.AttemptEpoch+many
	})
}

// jammedLink: the sentinels that can still hold the master down are too few for a quorum, or hopeless.
func (s *impasse) jammedLink() bool {
	judges := len(slices.DeleteFunc(slices.Clone(s.watchers), func(w watcher) bool { return w.Master.Jammed }))
	return judges < len(s.watchers) && s.masterless(func(w watcher) bool {
		return w.Master.Jammed || judges < w.Quorum || s.hopeless(w)
	})
}
