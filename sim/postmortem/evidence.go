package postmortem

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// The delays that Sentinel's timers bring, with a little to spare.
const (
	tick       = 300 * time.Millisecond
	pingPeriod = 1200 * time.Millisecond
	infoPeriod = 10500 * time.Millisecond
	// redial is how long after a cut has healed TCP may take to try again.
	redial = 8 * time.Second
)

// Only so much of an incident is replayed.
const longestReplay, mostTroubles = time.Hour, 500

// line is an entry of a journal, with one name for its kind.
type line struct {
	*record.Entry
	kind sentinel.EventKind
}

// The kinds of line that are no events of a sentinel.
const (
	started       = sentinel.EventKind(record.Started)
	stopped       = sentinel.EventKind(record.Stopped)
	clockStepped  = sentinel.EventKind(record.ClockStepped)
	becameMaster  = sentinel.EventKind(record.BecameMaster)
	becameReplica = sentinel.EventKind(record.BecameReplica)
	linkDown      = sentinel.EventKind(record.LinkDown)
	replicaLost   = sentinel.EventKind(record.ReplicaLost)
	refused       = sentinel.EventKind("connection refused")
)

func lineOf(entry *record.Entry) line {
	switch {
	case entry.Event != nil:
		return line{entry, entry.Event.Kind}
	case entry.Kind == record.SyncRefused && entry.Text == string(refused):
		return line{entry, refused}
	}
	return line{entry, sentinel.EventKind(entry.Kind)}
}

// grounds are the numbers that the line gives.
func (l line) grounds() sentinel.Reason {
	if l.Event == nil || l.Event.Why == nil {
		return sentinel.Reason{}
	}
	return *l.Event.Why
}

// lines are in order of time.
type lines []line

func (ls lines) where(keep func(line) bool) (kept lines) {
	for _, l := range ls {
		if keep(l) {
			kept = append(kept, l)
		}
	}
	return kept
}

func (ls lines) of(kinds ...sentinel.EventKind) lines {
	return ls.where(func(l line) bool { return slices.Contains(kinds, l.kind) })
}

func (ls lines) about(subject string) lines {
	return ls.where(func(l line) bool { return l.Peer == subject })
}

// within includes both ends.
func (ls lines) within(from, to time.Duration) lines {
	first, _ := slices.BinarySearchFunc(ls, from, func(l line, at time.Duration) int { return cmp.Compare(l.At, at) })
	end, _ := slices.BinarySearchFunc(ls, to, func(l line, at time.Duration) int { return oneIf(l.At > at)*2 - 1 })
	return ls[first:max(first, end)]
}

// last has no Entry if there are no lines.
func (ls lines) last() line {
	if len(ls) == 0 {
		return line{}
	}
	return ls[len(ls)-1]
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// evidence is an incident's logs, sorted for the questions that are asked of them.
type evidence struct {
	h     *record.History
	all   lines
	logOf map[string]lines

	data      []string // the first master first
	sentinels []string // without the dead
	observers []string // the sentinels whose logs were given
	dead      []string // the sentinels that were gone before the incident, and still count as voters

	start, end time.Duration // of the trouble. Lines before it tell only who is who
	marks      []mark
}

// troubles are the lines that an incident can begin with.
var troubles = []sentinel.EventKind{
	sentinel.SDown, sentinel.SDownOver, sentinel.ODown, sentinel.TryFailover, sentinel.VoteForLeader, sentinel.SwitchMaster, sentinel.Tilt,
	sentinel.Reboot, sentinel.ConvertToReplica, sentinel.FixReplicaConfig, stopped, refused, becameMaster,
}

func readEvidence(h *record.History) *evidence {
	e := &evidence{h: h, logOf: map[string]lines{}, start: record.Never}
	for i := range h.Journal {
		if l := lineOf(&h.Journal[i]); !l.Inferred || l.kind == clockStepped {
			e.all = append(e.all, l)
		}
	}
	e.alignLooseClocks()
	for _, l := range e.all {
		if !e.isDoubtful(l.Node) {
			e.logOf[l.Node] = append(e.logOf[l.Node], l)
		}
	}
	for _, node := range h.Plan.Nodes {
		if node.Data != nil {
			e.data = append(e.data, node.Name)
		} else if node.Sentinel != nil {
			e.sentinels = append(e.sentinels, node.Name)
		}
	}
	e.observers = slices.DeleteFunc(slices.Clone(e.sentinels), func(name string) bool { return !h.HasLog(name) })
	_, wait := tightest(e.downAfterBounds())
	e.dead = slices.DeleteFunc(slices.Clone(e.sentinels), func(name string) bool { return !e.isDead(name, wait.high) })
	e.sentinels = slices.DeleteFunc(e.sentinels, func(name string) bool { return slices.Contains(e.dead, name) })
	first := e.all.within(1, record.Never).of(troubles...).where(func(l line) bool { return !slices.Contains(e.dead, l.Peer) })
	if len(first) == 0 { // a restart that nobody noticed
		first = e.all.within(h.Logs.Began, record.Never).of(started)
	}
	if len(first) > 0 {
		e.start = first[0].At
		if e.end = min(max(h.Duration, e.all.lastAt()), e.start+longestReplay); len(first) > mostTroubles {
			e.end = min(e.end, first[mostTroubles].At)
		}
	}
	e.marks = e.marksOf(e.all.within(e.start-infoPeriod, e.end).where(func(l line) bool {
		return l.At >= e.start && l.kind != started || l.kind == started && !e.isDoubtful(l.Node) && e.isRestart(l)
	}), 0)
	return e
}

// isDoubtful reports whether the log that a data node was given may be another's.
func (e *evidence) isDoubtful(node string) bool {
	i, _ := e.h.Plan.Index(node)
	return e.h.Plan.Nodes[i].Data != nil && e.h.Logs.Nodes[i].Guessed
}

// alignLooseClocks moves the lines of a sentinel whose clock no message ties to the others'. A cut works
// both ways, so two sentinels that mark each other down do so at about the same time.
func (e *evidence) alignLooseClocks() {
	marked := e.all.within(1, record.Never).of(sentinel.SDown)
	for _, node := range slices.Backward(e.h.Logs.Nodes) {
		for _, theirs := range marked.about(node.Name) {
			own := marked.about(theirs.Node).where(func(l line) bool { return l.Node == node.Name })
			if node.ClockError <= tick || len(own) == 0 {
				continue
			}
			if off := own[0].At - theirs.At; off.Abs() > pingPeriod && off.Abs() < infoPeriod {
				e.shift(node.Name, -off)
				marked = e.all.within(1, record.Never).of(sentinel.SDown)
			}
			break
		}
	}
}

func (e *evidence) shift(node string, by time.Duration) {
	for i, l := range e.all {
		if l.Node == node && l.At > 0 {
			e.all[i].Entry = new(*l.Entry)
			e.all[i].At = max(1, l.At+by)
		}
	}
	slices.SortStableFunc(e.all, func(a, b line) int { return cmp.Compare(a.At, b.At) })
}

// isDead reports whether a sentinel never gave a sign of life after it was marked down, which was
// before the incident or as soon after a peer's start as down-after-milliseconds allows.
func (e *evidence) isDead(name string, downAfter int64) bool {
	about := e.all.about(name)
	marked := about.of(sentinel.SDown)
	if len(marked) == 0 || e.h.HasLog(name) {
		return false
	}
	first, alive := marked[0], []sentinel.EventKind{sentinel.SDownOver, sentinel.PeerVoted, sentinel.VoteForLeader, sentinel.ConfigUpdateFrom, sentinel.NewPeer}
	if first.At == 0 {
		return len(about.after(first).of(alive...)) == 0
	}
	own := e.logOf[first.Node]
	return own[0].kind == started && len(own.within(0, first.At).of(sentinel.NewPeer, sentinel.NewReplica)) == 0 && first.since(own[0]) <= downAfter+late && len(about.of(alive...)) == 0 &&
		!slices.ContainsFunc(e.observers, func(other string) bool { return len(e.logOf[other].of(started)) == 0 }) // one that ran all along would have it from before
}

// isRestart tells a start that is part of the incident from the one with which a log begins.
func (e *evidence) isRestart(start line) bool {
	seen := len(e.all.within(start.At, start.At+infoPeriod).of(sentinel.Reboot).about(start.Node)) > 0
	// A sentinel that finds no peers had them in its config file.
	alone := slices.Contains(e.sentinels, start.Node) && len(e.logOf[start.Node].of(sentinel.NewPeer)) == 0 && len(e.all.within(1, e.start).of(started)) == 1
	return start.At >= e.start || start.At > 0 && start.At >= e.start-infoPeriod && (seen || alone || e.logOf[start.Node][0].At < start.At-tick)
}

func (e *evidence) whyNoReplay() string {
	switch {
	case e.h.Logs.Untimed:
		return "the lines have no times, so there is no timing to reproduce"
	case len(e.marks) == 0:
		return "the logs show no trouble"
	}
	return ""
}

// loggedFrom is when a node's log begins to tell what the node did.
func (e *evidence) loggedFrom(node string) time.Duration {
	i, known := e.h.Plan.Index(node)
	if !known || !e.h.HasLog(node) || e.isDoubtful(node) {
		return record.Never
	}
	// A log that begins near the start of the trouble, or was quiet before it, misses nothing.
	first := e.logOf[node].within(e.h.Logs.Nodes[i].From, record.Never)
	if len(first) > 1 && first[0].kind == sentinel.NewEpoch {
		first = first[1:]
	}
	if len(first) > 0 && slices.Contains(continuations, first[0].kind) && (first[0].kind != sentinel.TryFailover || !e.isForced(first[0])) {
		return first[0].At
	}
	return 0
}

// continuations are lines that always have an earlier one in the same log. A log that begins with one was cut.
var continuations = []sentinel.EventKind{
	sentinel.SDownOver, sentinel.ODown, sentinel.ODownOver, sentinel.TryFailover, sentinel.PeerVoted, sentinel.ElectedLeader, sentinel.TiltOver,
	sentinel.FailoverDelayed, sentinel.AbortNotElected, sentinel.AbortNoGoodReplica, sentinel.SelectedReplica, sentinel.PromotedReplica, sentinel.SwitchMaster,
}

// masterAt is the master that the logs named last.
func (e *evidence) masterAt(at time.Duration) string {
	if l := e.all.within(e.start, at).of(sentinel.PromotedReplica, sentinel.SwitchMaster, sentinel.ODown, sentinel.TryFailover).last(); l.Entry != nil {
		return l.Peer
	}
	return e.data[0]
}

// isForced reports whether an attempt came from SENTINEL FAILOVER: its sentinel had no quorum, and led at once with no vote.
func (e *evidence) isForced(try line) bool {
	own := e.logOf[try.Node]
	soon := own.within(try.At, try.At+tick)
	return (try.grounds().Forced || !e.hadQuorum(try)) && len(soon.of(sentinel.ElectedLeader)) > 0 && len(soon.of(sentinel.PeerVoted)) == 0
}

func (e *evidence) hadQuorum(try line) bool {
	return e.logOf[try.Node].within(0, try.At).of(sentinel.ODown, sentinel.ODownOver, sentinel.SwitchMaster, started).last().kind == sentinel.ODown
}

// isCoordinated is for Valkey, where a failover on command takes back a +sdown that was never logged.
func (e *evidence) isCoordinated(try line) bool {
	own := e.logOf[try.Node]
	marked := own.within(0, try.At).about(try.Peer).of(sentinel.SDown, sentinel.SDownOver).last().kind == sentinel.SDown
	return e.h.Plan.Version == sentinel.Valkey && !marked && !e.hadQuorum(try) && !e.isForced(try) && len(own.within(try.At, try.At+tick).of(sentinel.SDownOver)) > 0
}
