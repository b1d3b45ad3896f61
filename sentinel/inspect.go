package sentinel

import (
	"slices"
	"strings"
)

// View copies all that the sentinel believes, with the groups in order of name.
func (s *Sentinel) View() View { return s.viewOf(s.groups, nil) }

// ViewOver is View in the memory of an earlier one, which is then no longer valid.
func (s *Sentinel) ViewOver(old View) View { return s.viewOf(s.groups, old.Groups) }

// ViewIn is View with only one of the groups, or none if there is no such group.
func (s *Sentinel) ViewIn(name string) View {
	if g := s.groupNamed(name); g != nil {
		return s.viewOf([]*group{g}, nil)
	}
	return s.viewOf(nil, nil)
}

func (s *Sentinel) viewOf(groups []*group, old []GroupView) View {
	view := View{ID: s.id, CurrentEpoch: s.epoch, Tilt: s.tilt, TiltSince: s.tiltSince, Periods: s.periods}
	if view.Groups = old; old == nil || len(old) != len(groups) {
		view.Groups = make([]GroupView, len(groups))
	}
	for i, g := range groups {
		view.Groups[i] = g.view(view.Groups[i].Replicas, view.Groups[i].Peers)
	}
	slices.SortFunc(view.Groups, func(a, b GroupView) int { return strings.Compare(a.Name, b.Name) })
	return view
}

// Group copies what it believes about one group. The copy has no Name if there is no such group.
func (s *Sentinel) Group(name string) GroupView { return s.GroupOver(name, &GroupView{}) }

// GroupOver is Group in the memory of an earlier copy, which is then no longer valid.
func (s *Sentinel) GroupOver(name string, old *GroupView) GroupView {
	if g := s.groupNamed(name); g != nil {
		return g.view(old.Replicas, old.Peers)
	}
	return GroupView{}
}

// Announced gives the master's address as clients are told it, and the config epoch.
func (s *Sentinel) Announced(name string) (master Addr, configEpoch int64, ok bool) {
	g := s.groupNamed(name)
	if g == nil {
		return Addr{}, 0, false
	}
	return g.announced().addr, g.configEpoch, true
}

// Directions are what a sentinel's replies tell a client library about a group.
type Directions struct {
	Announced Addr   // by GET-MASTER-ADDR-BY-NAME
	Listed    Addr   // by MASTER and MASTERS; on a leader it changes later
	Down      bool   // the listed master has s_down or o_down
	Unsettled bool   // it has s_down, disconnected or failover_in_progress
	Peers     []Addr // by SENTINELS
	Replicas  []Addr // by REPLICAS
	Failing   []Addr // the peers and replicas that have s_down or disconnected
}

// Directions returns nil for an unknown group.
func (s *Sentinel) Directions(name string) *Directions {
	g := s.groupNamed(name)
	if g == nil {
		return nil
	}
	d := &Directions{Announced: g.announced().addr, Listed: g.master.addr, Down: g.master.sdown || g.odown, Peers: make([]Addr, len(g.peers))}
	for i, peer := range g.peers {
		d.Peers[i] = peer.addr
	}
	d.Unsettled = g.master.sdown || g.master.link.disconnected || g.failover.state != NoFailover
	for _, replica := range g.replicas {
		d.Replicas = append(d.Replicas, replica.addr)
	}
	for inst := range g.instances {
		if inst != g.master && (inst.sdown || inst.link.disconnected) {
			d.Failing = append(d.Failing, inst.addr)
		}
	}
	return d
}

// view writes over the lists that it is given, if they have room.
func (g *group) view(replicas, peers []InstanceView) GroupView {
	return GroupView{
		Name: g.name, GroupOptions: g.GroupOptions, Announced: g.announced().addr, ConfigEpoch: g.configEpoch,
		Vote: g.vote, VoteEpoch: g.voteEpoch, ODown: g.odown, ODownSince: g.odownSince, RetryAt: g.retryAt(),
		Failover: g.failover.state, FailoverSince: g.failover.since, AttemptEpoch: g.failover.epoch,
		Forced: g.failover.forced, Coordinated: g.failover.coordinated,
		Master: g.master.view(), Replicas: viewsOf(g.replicas, replicas), Peers: viewsOf(g.peers, peers),
	}
}

func viewsOf(instances []*instance, views []InstanceView) []InstanceView {
	if views == nil || cap(views) < len(instances) {
		views = make([]InstanceView, len(instances))
	}
	views = views[:len(instances)]
	for i, inst := range instances {
		views[i] = inst.view()
	}
	return views
}

func (inst *instance) view() InstanceView {
	l := inst.link
	view := InstanceView{
		Instance: inst.identity(), SDown: inst.sdown, SDownSince: inst.sdownSince,
		Disconnected: l.disconnected, Pending: l.pending, WaitingSince: l.waitingSince,
		LastValidReply: l.lastValid, LastReply: l.lastReply, LastStatus: l.lastStatus,
		Jammed: l.full() && l.waitingSince == 0 && l.commands.socket != nil,
	}
	if inst.role == Peer {
		view.LastHello, view.SaysDown, view.Vote, view.VoteEpoch = inst.lastHello, inst.answer.Down, inst.answer.Vote, inst.answer.VoteEpoch
		return view
	}
	view.RunID, view.LastInfo, view.Rebooted = inst.id, inst.lastInfo, inst.rebooted
	view.ReportedRole, view.RoleSince = inst.reportedRole, inst.roleSince
	view.Follows, view.LinkUp, view.LinkDownFor = inst.follows, inst.linkUp, inst.linkDownFor
	view.Priority, view.Offset, view.Announced = inst.priority, inst.offset, inst.announces
	view.Promoted, view.Reconf = inst == inst.group.failover.chosen, inst.reconf
	return view
}
