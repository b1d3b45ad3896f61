package realrun

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// FromLogs completes a History of one group that has only its Plan, Logs, Directory, Duration and what
// was logged. It adds what follows from that, marked as inferred, and the states and the outcome.
func FromLogs(logged *record.History) (*record.History, error) {
	r := newRun(logged.Plan, logged.Result)
	r.Logs, r.Directory = logged.Logs, logged.Directory
	for _, n := range r.nodes {
		if n.Sentinel != nil && !r.HasLog(n.Name) {
			n.state.RoleUnknown, r.Tracks[n.index].States = true, nil
			r.track(n)
		}
	}
	journal := r.withImplied(logged.Journal)
	for _, entry := range journal {
		if e := entry.Event; e != nil && slices.Contains(sentinel.EventKinds, e.Kind) {
			r.Events = append(r.Events, record.Event{At: entry.At, Node: entry.Node, Kind: e.Kind, Subject: entry.Peer, Group: e.Group, Raw: e})
		}
	}
	group, events := record.GroupResult{Name: r.Plan.Groups[0].Name, Outcome: record.Outcome{Master: r.nodes[0].Name}}, r.Events
	for _, entry := range journal {
		r.now, r.Journal = entry.At, append(r.Journal, entry)
		n := r.byName[entry.Node]
		if len(events) > 0 && entry.Event == events[0].Raw {
			if r.readLoggedEvent(n, &events[0], events[1:], entry.Line); entry.Event.Kind == sentinel.PromotedReplica {
				group.Master = entry.Peer
			}
			events = events[1:]
		} else if entry.Event == nil {
			r.readLoggedEntry(n, &entry)
		}
		r.track(n)
	}
	if !r.Logs.Untimed {
		group.Intervals = r.twoMasters()
	}
	r.Groups = []record.GroupResult{group}
	r.Unknown.Writable, r.Unknown.Outage, r.Unknown.Masters = true, true, group.Intervals == nil
	r.Summarize()
	if err := r.Check(); err != nil {
		return nil, fmt.Errorf("the logs do not make a history: %w", err)
	}
	return r.History, nil
}

func (r *run) readLoggedEvent(n *node, e *record.Event, rest []record.Event, line *record.Line) {
	raw := e.Raw
	if raw.Group == "" {
		n.state.Tilt = e.Kind == sentinel.Tilt || n.state.Tilt && e.Kind != sentinel.TiltOver
		return
	}
	v := r.viewOf(n, raw.Group)
	switch e.Kind {
	case sentinel.VoteForLeader:
		n.epoch = raw.Epoch
	case sentinel.TryFailover, sentinel.PromotedReplica:
		v.attemptEpoch = cmp.Or(raw.Epoch, v.attemptEpoch)
	case sentinel.Monitor:
		v.forget(e.Subject)
	default:
	}
	raw.Epoch = v.attemptEpoch
	r.believe(n, v, e, raw, rest)
	if old := r.byName[r.Directory.Name(raw.Master)]; e.Kind == sentinel.PromotedReplica && old != nil && old.state.IsMaster && old.hasProcess() {
		old.state = record.State{Status: record.Running, RoleUnknown: true} // it may be dead, frozen or cut off
		r.track(old)
	}
	// A node's own log knows better, for as long as it runs.
	if i, ok := r.Plan.Index(e.Subject); ok && (r.Logs.Nodes[i].Files == nil || r.Logs.Nodes[i].To < e.At-2*time.Second) {
		known := len(r.Journal)
		r.followOrder(n, e, rest)
		for i := range r.Journal[known:] {
			r.Journal[known+i].Line = line
		}
	}
}

func (r *run) readLoggedEntry(n *node, entry *record.Entry) {
	switch entry.Kind {
	case record.Stopped:
		n.state = record.State{Status: record.Down, IsMaster: n.state.IsMaster}
	case record.Started, record.BecameMaster, record.BecameReplica:
		n.state = record.State{Status: record.Running, IsMaster: entry.Role == sentinel.Master, Master: entry.Peer, RoleUnknown: entry.Role == 0}
		for _, v := range n.views {
			v.forget(v.Master)
			v.down = nil
		}
	case record.LinkUp, record.LinkDown, record.SyncRefused:
		n.state = record.State{Status: record.Running, Master: entry.Peer, Linked: entry.Kind == record.LinkUp}
	default:
	}
}

// twoMasters gives the times in which the logs show that a node which was not the sentinels' master ran as
// one. Each ends with its demotion, and begins with the first sign that it ran beside the other.
func (r *run) twoMasters() (intervals []record.Interval) {
	master, since, down := r.nodes[0].Name, map[string]time.Duration{}, map[[2]string]bool{}
	markedDown := func(name string) bool {
		return slices.ContainsFunc(r.nodes, func(s *node) bool { return down[[2]string{s.Name, name}] })
	}
	end := func(name string, at time.Duration) {
		if from, ok := since[name]; ok && name != master && at > from {
			if last := len(intervals) - 1; last >= 0 && intervals[last].To >= from {
				intervals[last].To = at
			} else {
				intervals = append(intervals, record.Interval{Kind: record.TwoMasters, From: from, To: at, Nodes: []string{name, master}})
			}
		}
		delete(since, name)
	}
	promotedAt := map[string]time.Duration{}
	for i, entry := range r.Journal {
		e := cmp.Or(entry.Event, &sentinel.Event{})
		switch _, runs := since[entry.Peer]; {
		case entry.Kind == record.BecameMaster:
			promotedAt[entry.Node] = entry.At
		case e.Kind == sentinel.PromotedReplica && entry.Peer != master:
			old := master
			end(entry.Peer, entry.At)
			if master = entry.Peer; !markedDown(old) && r.byName[old].Data != nil || r.answersACutOffSentinel(old, i) {
				since[old] = max(cmp.Or(promotedAt[master], entry.At), entry.At-2*time.Second)
			}
		case e.Kind == sentinel.SDown:
			if down[[2]string{entry.Node, entry.Peer}] = true; !r.answersACutOffSentinel(entry.Peer, i) {
				delete(since, entry.Peer)
			}
		case e.Kind == sentinel.SDownOver:
			if delete(down, [2]string{entry.Node, entry.Peer}); !runs && entry.Peer != master {
				since[entry.Peer] = entry.At // if it turns out to be a master
			}
		case entry.Kind == record.Started && entry.Role == sentinel.Master && entry.Node != master && len(promotedAt) > 0:
			since[entry.Node] = entry.At
		case entry.Kind == record.ReplicaOnline || entry.Kind == record.ReplicaLost:
			if _, runs := since[entry.Node]; !runs && entry.Role == sentinel.Master && entry.Node != master {
				since[entry.Node] = entry.At
			}
		case entry.Kind == record.Started || entry.Kind == record.Stopped || entry.Kind == record.LinkUp || entry.Kind == record.SyncRefused:
			delete(since, entry.Node)
		case e.Kind == sentinel.ConvertToReplica:
			if wait := 4 * time.Duration(sentinel.DefaultPeriods().Hello) * time.Millisecond; !runs && !r.HasLog(entry.Peer) {
				since[entry.Peer] = max(0, entry.At-wait) // it was seen as a master for that long
			}
			end(entry.Peer, entry.At)
		case entry.Kind == record.BecameReplica && !entry.Inferred && r.wasMaster(entry.Node, i):
			end(entry.Node, entry.At)
		}
	}
	return intervals
}

// wasMaster reports whether a node's own log has it as a master, before some entry.
func (r *run) wasMaster(name string, before int) bool {
	for _, entry := range slices.Backward(r.Journal[:before]) {
		if entry.Node == name && entry.Role != 0 {
			return entry.Role == sentinel.Master
		}
	}
	return name == r.nodes[0].Name
}

// answersACutOffSentinel reports whether, at some entry, a sentinel had lost sight of a peer, and went on
// watching a master without ever marking it down until it heard of the failover. So that master ran.
func (r *run) answersACutOffSentinel(master string, at int) bool {
	const late = 2 * time.Second // news takes no longer, without a cut
	lost, spoiled := map[string]bool{}, map[string]bool{}
	for i, entry := range r.Journal {
		switch e := cmp.Or(entry.Event, &sentinel.Event{}); {
		case e.Kind == sentinel.SDown && entry.Peer == master, e.Kind == sentinel.Tilt, entry.Kind == record.Stopped, entry.Kind == record.Started && i > at:
			spoiled[entry.Node] = true
		case e.Kind == sentinel.SDown && e.Subject.Role == sentinel.Peer && entry.At <= r.Journal[at].At+late:
			lost[entry.Node] = true
		case e.Kind == sentinel.SwitchMaster && i > at && r.Directory.Name(e.Master) == master:
			if lost[entry.Node] && !spoiled[entry.Node] && entry.At > r.Journal[at].At+late {
				return true
			}
		case entry.At > r.Journal[at].At+time.Hour:
			return false
		}
	}
	return false
}
