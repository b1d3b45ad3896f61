package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Events are those logged so far. The caller must not change them.
func (w *World) Events() []record.Event { return w.result.Events }

// Journal is what the nodes have noted so far, with Options.Journal. The caller must not change it.
func (w *World) Journal() []record.Entry { return w.history.Journal }

// Steps are those fired so far. The caller must not change them.
func (w *World) Steps() []record.FiredStep { return w.result.Steps }

// Redundant reports whether each group has one master, with every running replica in sync.
func (w *World) Redundant() bool {
	return !slices.ContainsFunc(w.groups, func(g groupWatch) bool { return g.redundantFrom == record.Never })
}

// SentinelsRest reports whether the running sentinels name the same masters, mark none down, and are not failing over.
func (w *World) SentinelsRest() bool {
	masters := map[string]sentinel.Addr{}
	for _, m := range w.sentinels {
		if !m.Running() {
			continue
		}
		for _, group := range m.sentinel.State().View().Groups {
			masters[group.Name] = cmp.Or(masters[group.Name], group.Announced)
			if group.Master.SDown || group.Failover != sentinel.NoFailover || group.Announced != masters[group.Name] {
				return false
			}
		}
	}
	return true
}

// Master is the node that the running sentinel with the highest config epoch names, for Plan.Groups[group]. It may be "".
func (w *World) Master(group int) string {
	if i := w.masterOf(group); i >= 0 {
		return w.plan.Nodes[i].Name
	}
	return ""
}

// State copies the state of every node, in the order of the plan.
func (w *World) State() []record.NodeState {
	states := make([]record.NodeState, len(w.members))
	for i, m := range w.members {
		states[i] = w.stateOf(m, "")
	}
	return states
}

// Node copies the state of one node.
func (w *World) Node(name string) (record.NodeState, bool) {
	i, ok := w.env.Names.Index(name)
	if !ok {
		return record.NodeState{}, false
	}
	return w.stateOf(w.members[i], ""), true
}

// Refuses reports whether a node that dials an address now is refused because no process runs there.
// A host that is off or out of reach does not refuse: it is silent.
func (w *World) Refuses(from string, addr sentinel.Addr) bool {
	names := w.env.Names
	to := names.Owner(addr)
	if to < 0 || w.members[to].Status() != record.Down {
		return false
	}
	ip, _, _ := names.Resolve(addr.Host)
	caller, _ := names.Index(from)
	return ip == names.IP(to) && !w.paths.Cut(caller, to) && !w.paths.Cut(to, caller)
}

// Silent reports whether what a node sends to an address now gets no answer: the process there is
// paused, or its host is off or out of reach.
func (w *World) Silent(from string, addr sentinel.Addr) bool {
	to := w.env.Names.Owner(addr)
	caller, _ := w.env.Names.Index(from)
	return to < 0 || w.paths.Cut(caller, to) || w.paths.Cut(to, caller) || w.members[to].Status() != record.Running && w.members[to].Status() != record.Down
}

// Directory tells which node each address and sentinel id seen so far belongs to.
func (w *World) Directory() *record.Directory {
	return &record.Directory{Addrs: w.env.Names.All(), IDs: maps.Clone(w.owners)}
}

// stateOf keeps a sentinel's view to one group, if one is named. With many groups that is much cheaper.
func (w *World) stateOf(m *member, group string) record.NodeState {
	state := record.NodeState{
		Name: m.Node.Name, Host: m.Node.Host, Zone: m.Node.Zone,
		Addr: w.env.Names.Addr(m.Index), Status: m.Status(), Wall: m.WallMillis(), TurnsAway: m.TurnsAway(),
	}
	if m.sentinel == nil {
		state.Group = w.plan.Groups[m.Node.Group].Name
	}
	for i := 0; i < len(w.members) && !w.paths.Whole(); i++ {
		if w.paths.Cut(m.Index, i) {
			state.CutFrom = append(state.CutFrom, w.plan.Nodes[i].Name)
		}
	}
	switch {
	case !m.Running():
	case m.data != nil:
		state.Data = m.data.State()
	case m.sentinel != nil && group != "":
		state.Sentinel = new(m.sentinel.State().ViewIn(group))
	case m.sentinel != nil:
		state.Sentinel = new(m.sentinel.State().View())
	default:
		state.Client = new(m.client.State())
	}
	return state
}
