package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// GroupState is the running nodes of one group at one moment.
type GroupState struct {
	Name     string
	Data     []*record.NodeState
	Watchers []Watcher
	// NodeAt names the node at an address. One that a node has moved from leads nowhere, and is given as text.
	NodeAt func(sentinel.Addr) string
}

// Watcher is a sentinel that monitors a group, with what it believes about that group.
type Watcher struct {
	Node *record.NodeState
	*sentinel.GroupView
}

// ListsMasterAsReplica is true after a replica has announced its master's address.
func (w Watcher) ListsMasterAsReplica() bool {
	return slices.ContainsFunc(w.Replicas, func(r sentinel.InstanceView) bool { return r.Addr == w.Master.Addr })
}

// GroupStates sorts states, which are in the order of the plan's nodes, into the plan's groups.
func GroupStates(plan *scenarios.Plan, states []record.NodeState, directory *record.Directory) []GroupState {
	nodeAt := func(addr sentinel.Addr) string {
		name := directory.Name(addr)
		if i, ok := plan.Index(name); ok && plan.Scenario.DNS == nil && states[i].Addr.Host != "" && states[i].Addr != addr {
			return addr.String()
		}
		return name
	}
	groups, byName := make([]GroupState, len(plan.Groups)), map[string]*GroupState{}
	for i, g := range plan.Groups {
		groups[i], byName[g.Name] = GroupState{Name: g.Name, NodeAt: nodeAt}, &groups[i]
	}
	for i := range states {
		switch node := &states[i]; {
		case node.Status != record.Running:
		case node.Data != nil:
			g := &groups[plan.Nodes[i].Group]
			g.Data = append(g.Data, node)
		case node.Sentinel != nil:
			for j := range node.Sentinel.Groups {
				view := &node.Sentinel.Groups[j]
				if g := byName[plan.GroupAt(i, view.Name)]; g != nil {
					g.Watchers = append(g.Watchers, Watcher{node, view})
				}
			}
		}
	}
	return groups
}

// Problem is something wrong in a GroupState.
type Problem struct {
	Text  string
	Nodes []string
}

// Disagreement is nil if there is one master, and every replica and sentinel names it.
func (g *GroupState) Disagreement() *Problem {
	var nodes, others []string
	for _, node := range g.Data {
		if node.Data.Role == sentinel.Master {
			nodes = append(nodes, node.Name)
		}
	}
	if len(nodes) == 0 {
		return &Problem{Text: "no master"}
	} else if len(nodes) > 1 {
		return &Problem{strings.Join(nodes, " and ") + " are masters", nodes}
	}
	compare := func(node, verb, master string) {
		if node != nodes[0] && master != nodes[0] {
			nodes, others = append(nodes, node), append(others, node+verb+master)
		}
	}
	for _, node := range g.Data {
		compare(node.Name, " follows ", node.Data.Master)
	}
	for _, w := range g.Watchers {
		compare(w.Node.Name, " names ", g.NodeAt(w.Announced))
	}
	if others == nil {
		return nil
	}
	return &Problem{nodes[0] + " is the master, but " + strings.Join(others, ", "), nodes}
}

// unlinked lists the replicas that have not finished a sync with their master.
func (g *GroupState) unlinked() (problems []Problem) {
	for _, node := range g.Data {
		if node.Data.Role == sentinel.Replica && !node.Data.LinkUp {
			problems = append(problems, Problem{node.Name + " has no link to " + node.Data.Master, []string{node.Name, node.Data.Master}})
		}
	}
	return problems
}

// Unsettled lists what keeps a group from being as ready for a failover as it is at time 0. It holds
// what the sentinels believe against what is so, and does not depend on how they came to believe it.
func (g *GroupState) Unsettled() (problems []Problem) {
	if disagreement := g.Disagreement(); disagreement != nil {
		return []Problem{*disagreement}
	}
	note := func(wrong, node, about string) {
		if wrong != "" {
			problems = append(problems, Problem{node + " " + wrong + " " + about, []string{node, about}})
		}
	}
	problems = g.unlinked()
	for _, w := range g.Watchers {
		switch master := g.NodeAt(w.Master.Addr); {
		case w.Node.Sentinel.Tilt:
			note("is in TILT, and does not judge", w.Node.Name, master)
		case w.ODown || w.Failover != sentinel.NoFailover:
			note("is still failing over", w.Node.Name, master)
		case w.ListsMasterAsReplica():
			note("lists as a replica its master", w.Node.Name, master)
		}
		for _, node := range g.Data {
			note(g.outOfDate(w, node, append([]sentinel.InstanceView{w.Master}, w.Replicas...)), w.Node.Name, node.Name)
		}
		for _, peer := range g.Watchers {
			if peer != w {
				note(g.outOfDate(w, peer.Node, w.Peers), w.Node.Name, peer.Node.Name)
			}
			if peer.ConfigEpoch > w.ConfigEpoch {
				note("has an older config epoch than", w.Node.Name, peer.Node.Name)
			}
		}
	}
	return problems
}

// outOfDate says what is wrong with a sentinel's knowledge of a node, or nothing if one entry is right.
func (g *GroupState) outOfDate(w Watcher, node *record.NodeState, list []sentinel.InstanceView) (wrong string) {
	periods := &w.Node.Sentinel.Periods
	overdue := func(last, period sentinel.Millis) bool { return w.Node.Wall-last > 3*period }
	for i := range list {
		switch known := &list[i]; {
		case g.NodeAt(known.Addr) != node.Name:
		case known.SDown || known.Disconnected || overdue(known.LastValidReply, periods.Ping):
			wrong = "gets no PONG from"
		case node.Data != nil && (overdue(known.LastInfo, periods.Info) || known.ReportedRole != node.Data.Role):
			wrong = "has old INFO from"
		case node.Data == nil && (overdue(known.LastHello, periods.Hello) || known.ID != node.Sentinel.ID):
			wrong = "gets no hello from"
		default:
			return ""
		}
	}
	return cmp.Or(wrong, "does not list")
}
