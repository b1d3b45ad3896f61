package realrun

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// view is what a sentinel's events tell of its beliefs about one group.
type view struct {
	record.Belief
	group   string
	watched string // the master until the end of its own failover, which may announce another

	down                      []string // the replicas and peers that it marks down
	attemptEpoch, configEpoch int64
}

func (r *run) viewOf(n *node, group string) *view {
	if n.views[group] == nil {
		n.views[group] = &view{group: group}
		if track := &r.Tracks[n.index]; !slices.ContainsFunc(track.Watches, func(w record.Watch) bool { return w.Group == group }) {
			track.Watches = append(track.Watches, record.Watch{Group: group})
		}
	}
	return n.views[group]
}

// forget leaves only the master's name, the epochs and the verdicts on other sentinels.
func (v *view) forget(master string) {
	v.Belief, v.watched = record.Belief{Master: master}, master
}

// failoverStates are where each event leaves its sentinel's attempt.
var failoverStates = map[sentinel.EventKind]sentinel.FailoverState{
	sentinel.TryFailover: sentinel.WaitStart, sentinel.ElectedLeader: sentinel.SelectReplica,
	sentinel.SelectedReplica: sentinel.SendPromotion, sentinel.StateWaitPromotion: sentinel.WaitPromotion,
	sentinel.PromotedReplica: sentinel.ReconfReplicas, sentinel.FailoverEnd: sentinel.UpdateConfig,
}

// replicaEvents are never about the master, though a sentinel may list the same node as a replica too.
var replicaEvents = []sentinel.EventKind{
	sentinel.NewReplica, sentinel.ConvertToReplica, sentinel.FixReplicaConfig,
	sentinel.SelectedReplica, sentinel.StateSendPromotion, sentinel.StateWaitPromotion, sentinel.PromotedReplica,
}

// readEvent gives an event its Raw part and its group, and notes what follows from it.
func (r *run) readEvent(e *record.Event, rest []record.Event) {
	n := r.byName[e.Node]
	raw := &sentinel.Event{Kind: e.Kind, At: sentinel.Millis(e.At.Milliseconds())}
	switch e.Kind {
	case sentinel.Tilt, sentinel.TiltOver:
		n.state.Tilt = e.Kind == sentinel.Tilt
	case sentinel.NewEpoch:
		n.epoch = r.newEpoch(n, e, rest)
		raw.Epoch = n.epoch
	default:
		v := r.viewOf(n, r.groupOf(n, e))
		switch e.Kind {
		case sentinel.TryFailover:
			v.attemptEpoch = n.epoch
		case sentinel.Monitor:
			v.forget(e.Subject)
		}
		raw.Group, raw.Master, raw.Subject, raw.Epoch = v.group, r.instance(v.watched).Addr, r.instance(e.Subject), v.attemptEpoch
		if e.Kind == sentinel.SwitchMaster || e.Subject == v.watched && !slices.Contains(replicaEvents, e.Kind) {
			raw.Subject.Role = sentinel.Master
		}
		r.believe(n, v, e, raw, rest)
	}
	e.Group, e.Raw = raw.Group, raw
	r.note(n, record.Entry{Kind: record.SentinelEvent, Event: raw, Peer: e.Subject, Addr: raw.Subject.Addr})
	if raw.Group != "" {
		r.followOrder(n, e, rest)
	}
	// What an event sets off comes after all else that its sentinel logged at that moment.
	cause := *e
	if len(rest) > 0 && rest[0].At == e.At && rest[0].Node == e.Node {
		r.causes = append(r.causes, cause)
		return
	}
	for _, cause := range append(r.causes, cause) {
		r.schedule.Observe(&r.resolver, &cause)
	}
	r.causes = nil
}

// groupOf is for the events that name no group: all in a run with one, and a vote in any run.
func (r *run) groupOf(n *node, e *record.Event) string {
	if attempt := r.request(n, e, n.epoch); e.Group == "" && attempt != nil {
		return attempt.group
	}
	return cmp.Or(e.Group, r.NodeGroup(e.Subject), r.Plan.Groups[0].Name)
}

// request is the attempt that a vote answers, if the event is one. A candidate asks in the order of
// its epochs, so it is the first, from some epoch on, in which the voter has not voted.
func (r *run) request(voter *node, vote *record.Event, from int64) (first *view) {
	candidate := r.byName[vote.Subject]
	if candidate == nil || vote.Kind != sentinel.VoteForLeader {
		return nil
	}
	for group, v := range candidate.views {
		own := voter.views[group]
		if own == nil || v.attemptEpoch < from || v.attemptEpoch <= own.VoteEpoch {
			continue
		}
		r.Unknown.Votes = r.Unknown.Votes || first != nil
		if first == nil || v.attemptEpoch < first.attemptEpoch {
			first = v
		}
	}
	return first
}

// newEpoch works out the number of a +new-epoch. A sentinel counts up by one to start an election.
// Otherwise it has heard of a higher epoch: from the candidate that it then votes for, or in a hello.
func (r *run) newEpoch(n *node, e *record.Event, rest []record.Event) int64 {
	if e.Raw != nil { // read from the log
		return e.Raw.Epoch
	}
	var highest, heard int64
	for _, other := range r.nodes {
		if highest = max(highest, other.epoch); !r.paths.Cut(other.index, n.index) {
			heard = max(heard, other.epoch)
		}
	}
	// A sentinel that wakes up reads of several epochs in a row, so each must leave room for the next.
	const saveTime = 50 * time.Millisecond
	own := slices.DeleteFunc(slices.Clone(within(rest, e.At+saveTime)), func(next record.Event) bool { return next.Node != n.Name })
	for i, next := range own {
		switch {
		case i == 0 && next.Kind == sentinel.TryFailover:
			return n.epoch + 1
		case i == 0 && r.request(n, &next, n.epoch+1) != nil:
			return r.request(n, &next, n.epoch+1).attemptEpoch
		case next.Kind == sentinel.NewEpoch && next.At == e.At && (i+1 == len(own) || own[i+1].Kind != sentinel.TryFailover):
			highest--
		}
	}
	return max(n.epoch+1, min(heard, highest))
}

func within(events []record.Event, until time.Duration) []record.Event {
	end, _ := slices.BinarySearchFunc(events, until+1, func(e record.Event, at time.Duration) int { return cmp.Compare(e.At, at) })
	return events[:end]
}

func (r *run) believe(n *node, v *view, e *record.Event, raw *sentinel.Event, rest []record.Event) {
	if state, ok := failoverStates[e.Kind]; ok {
		v.Failover = state.String()
	}
	switch e.Kind {
	case sentinel.SDown, sentinel.SDownOver:
		v.down = slices.DeleteFunc(v.down, func(name string) bool { return name == e.Subject })
		switch down := e.Kind == sentinel.SDown; {
		case raw.Subject.Role == sentinel.Master && down:
			v.Suspect = e.Subject
		case raw.Subject.Role == sentinel.Master:
			v.Suspect = ""
		case down:
			v.down = append(v.down, e.Subject)
		}
	case sentinel.ODown, sentinel.ODownOver:
		v.ODown = e.Kind == sentinel.ODown
	case sentinel.VoteForLeader:
		v.Vote, v.VoteEpoch, raw.Epoch, raw.Subject.Addr = e.Subject, n.epoch, n.epoch, sentinel.Addr{}
	case sentinel.ElectedLeader:
		r.leaders[v.group] = n.Name
	case sentinel.PromotedReplica:
		v.Master, v.configEpoch, r.promoted[[2]string{v.group, e.Subject}] = e.Subject, v.attemptEpoch, v.attemptEpoch
	case sentinel.AbortNotElected, sentinel.AbortNoGoodReplica, sentinel.AbortReplicaTimeout, sentinel.AbortMasterTimeout:
		v.Failover = ""
	case sentinel.ConfigUpdateFrom:
		if i := slices.IndexFunc(rest, func(next record.Event) bool { return next.Node == n.Name }); i >= 0 {
			v.configEpoch = max(v.configEpoch+1, r.promoted[[2]string{v.group, rest[i].Subject}])
		}
		raw.Epoch = v.configEpoch
	case sentinel.SwitchMaster:
		v.forget(e.Subject)
		v.down, raw.Epoch = slices.DeleteFunc(v.down, func(name string) bool { return r.instance(name).Role != sentinel.Peer }), v.configEpoch
	case sentinel.ResetMaster:
		v.forget(v.watched)
		v.down = nil
	case sentinel.Unmonitor:
		delete(n.views, v.group)
	case sentinel.PeerInvalidAddr, sentinel.NewPeer:
		v.down = slices.DeleteFunc(v.down, func(name string) bool { return name == e.Subject })
	default:
	}
	slices.Sort(v.down)
	v.OthersDown = strings.Join(v.down, ", ")
}

// followOrder changes a data node's role where the events show that it obeyed an order. Within a
// failover the leader logs that it did. Any other order is given again after each INFO until it is obeyed.
func (r *run) followOrder(n *node, e *record.Event, rest []record.Event) {
	v, target := n.views[e.Group], r.byName[e.Subject]
	if v == nil || target == nil || target.Data == nil {
		return
	}
	arrives := target.state.Status == record.Running && !r.paths.Cut(n.index, target.index)
	confirmedBy := func(kind sentinel.EventKind) bool {
		i := slices.IndexFunc(rest, func(next record.Event) bool {
			return next.Node == n.Name && next.Subject == e.Subject && (next.Kind == kind || next.Kind == e.Kind)
		})
		return arrives && i >= 0 && rest[i].Kind == kind
	}
	switch e.Kind {
	case sentinel.StateWaitPromotion, sentinel.PromotedReplica:
		obeyed := e.Kind == sentinel.PromotedReplica || confirmedBy(sentinel.PromotedReplica)
		if old := r.byName[v.watched]; n.coordinated && old != nil && old.Data != nil {
			r.order(old, target.Name, n.Name, obeyed)
		}
		r.order(target, scenarios.NoOne, n.Name, obeyed)
	case sentinel.ReconfSent, sentinel.ReconfSentBestEffort, sentinel.ReconfInProgress:
		r.order(target, v.Master, n.Name, e.Kind == sentinel.ReconfInProgress || confirmedBy(sentinel.ReconfInProgress))
	case sentinel.ConvertToReplica, sentinel.FixReplicaConfig:
		const soon, nextInfo = 500 * time.Millisecond, 11 * time.Second // other sentinels may act on the same news
		repeated := slices.ContainsFunc(within(rest, e.At+nextInfo), func(next record.Event) bool {
			return next.Kind == e.Kind && next.Subject == e.Subject && next.At > e.At+soon
		})
		if !repeated {
			r.order(target, v.watched, n.Name, arrives && e.At+nextInfo <= r.Duration)
		}
	default:
	}
}
