package diagnose

import (
	"sort"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// node is what one process recorded.
type node struct {
	*scenarios.Node
	notes          map[record.EntryKind][]*note
	lookups        map[string][]*note // Unresolved and Resolved, by host name
	downtimes      []downtime
	tilts          []tilt
	clockBehind    []interval // in which its clock was behind a time that it had already shown
	script         interval   // the last that it began
	steps          []int      // that acted on it, in History.Steps
	edits          []int      // those of them that edited its config file
	firstMaster    string     // whom its original config file makes it follow
	initial, final record.NodeState
	finalViews     map[string]*sentinel.GroupView
}

// note is an entry of the journal, with its place there, which orders those of one moment.
type note struct {
	*record.Entry
	place int
}

// downtime is an interval in which a process answered nothing.
type downtime struct {
	interval
	how string // the Text of a Stopped entry, or one of the words below
}

const (
	downPaused  = "paused"
	downBusy    = "busy"
	downHolding = "holding" // writes, for CLIENT PAUSE, a shutdown or a hand-over
	downBlocked = "blocked"
	downAbsent  = "absent"
)

// stalled reports whether the process lived through the downtime.
func (l downtime) stalled() bool {
	return l.how == downPaused || l.how == downBusy || l.how == downHolding || l.how == downBlocked
}

func (x *note) length() time.Duration { return time.Duration(x.Count) * time.Millisecond }

// last gives the node's latest note of these kinds up to a time, or nil.
func (n *node) last(at time.Duration, kinds ...record.EntryKind) *note {
	return n.latest(func(x *note) bool { return x.At > at }, kinds)
}

// before gives the node's previous note of these kinds, or nil.
func (n *node) before(later *note, kinds ...record.EntryKind) *note {
	return n.latest(func(x *note) bool { return x.place >= later.place }, kinds)
}

func (n *node) latest(tooLate func(*note) bool, kinds []record.EntryKind) (latest *note) {
	for _, kind := range kinds {
		notes := n.notes[kind]
		i := sort.Search(len(notes), func(i int) bool { return tooLate(notes[i]) })
		if i > 0 && (latest == nil || notes[i-1].place > latest.place) {
			latest = notes[i-1]
		}
	}
	return latest
}

// first gives the node's earliest note of these kinds in a window, or nil.
func (n *node) first(window interval, kinds ...record.EntryKind) *note {
	if found := n.earliest(func(x *note) bool { return x.At >= window.from }, kinds); found != nil && found.At <= window.until {
		return found
	}
	return nil
}

// after gives the node's next note of these kinds, or nil.
func (n *node) after(earlier *note, kinds ...record.EntryKind) *note {
	return n.earliest(func(x *note) bool { return x.place > earlier.place }, kinds)
}

// lasted gives the interval from a note to the next of these kinds.
func (n *node) lasted(start *note, kinds ...record.EntryKind) interval {
	if end := n.after(start, kinds...); end != nil {
		return interval{start.At, end.At}
	}
	return interval{start.At, never}
}

func (n *node) earliest(lateEnough func(*note) bool, kinds []record.EntryKind) (earliest *note) {
	for _, kind := range kinds {
		notes := n.notes[kind]
		i := sort.Search(len(notes), func(i int) bool { return lateEnough(notes[i]) })
		if i < len(notes) && (earliest == nil || notes[i].place < earliest.place) {
			earliest = notes[i]
		}
	}
	return earliest
}

// running reports whether the node had a process at that moment, be it stalled.
func (n *node) running(at time.Duration) bool {
	if change := n.last(at, record.Started, record.Stopped); change != nil {
		return change.Kind == record.Started
	}
	return !n.Absent
}

// movedFrom gives the start at which a node had left an address for another, or nil.
func (n *node) movedFrom(addr sentinel.Addr, at time.Duration) *note {
	started := n.last(at, record.Started)
	if started == nil || started.Addr == addr || started.Addr == n.initial.Addr || started.Inferred {
		return nil
	}
	return started
}

func (n *node) read(x *note) {
	n.notes[x.Kind] = append(n.notes[x.Kind], x)
	open := ""
	if count := len(n.downtimes); count > 0 && n.downtimes[count-1].until > x.At {
		open = n.downtimes[count-1].how
	}
	rest := interval{x.At, never}
	script, scripted := n.script, n.script.until >= x.At && n.script.until > 0
	switch refused := x.Kind == record.WritesRefused; {
	case x.Kind == record.Unresolved, x.Kind == record.Resolved:
		n.lookups[x.Text] = append(n.lookups[x.Text], x)
	case x.Kind == record.ClockStepped:
		n.stepClock(x.At, x.length())
	case x.Kind == record.ScriptStarted:
		n.script = interval{x.At, x.At + x.length()}
	case x.Kind == record.Stopped:
		if count := len(n.clockBehind); count > 0 { // a new process knows no earlier time
			n.clockBehind[count-1].until = min(n.clockBehind[count-1].until, x.At)
		}
		n.beginDowntime(downtime{rest, x.Text})
	case x.Kind == record.Paused && scripted && script.from == x.At, refused && x.Text == "BUSY":
		n.beginDowntime(downtime{rest, downBusy})
	case x.Kind == record.Paused:
		n.beginDowntime(downtime{rest, downPaused})
	case refused && x.Text == "paused":
		if open == "" {
			n.beginDowntime(downtime{rest, downHolding})
		}
	case x.Kind == record.Blocked:
		if length := x.length(); length >= longestTick {
			n.beginDowntime(downtime{interval{x.At, x.At + length}, downBlocked})
		}
	case x.Kind == record.Resumed && scripted && script.until > x.At:
		// The script has passed busy-reply-threshold: silence gives way to BUSY, until it ends or is killed.
		n.beginDowntime(downtime{interval{x.At, script.until}, downBusy})
	case x.Kind == record.Resumed && open == downBusy && !scripted: // a pause outlasted the script
		n.downtimes[len(n.downtimes)-1].how = downPaused
		n.endDowntime(x.At)
	case x.Kind == record.Started, x.Kind == record.Resumed:
		n.endDowntime(x.At)
	case refused, x.Kind == record.WritesAccepted, x.Kind == record.BecameReplica:
		if open == downBusy || open == downHolding {
			n.endDowntime(x.At)
		}
	}
}

func (n *node) stepClock(at, by time.Duration) {
	switch count := len(n.clockBehind); {
	case count > 0 && n.clockBehind[count-1].until > at:
		n.clockBehind[count-1].until = max(at, n.clockBehind[count-1].until-by)
	case by < 0 && n.running(at):
		n.clockBehind = append(n.clockBehind, interval{at, at - by})
	}
}

// beginDowntime starts a downtime, or prolongs the last one if that was alike and has only just ended.
func (n *node) beginDowntime(l downtime) {
	n.endDowntime(l.from)
	if count := len(n.downtimes); count > 0 && l.stalled() {
		if last := &n.downtimes[count-1]; last.how == l.how && last.until == l.from {
			last.until = l.until
			return
		}
	}
	n.downtimes = append(n.downtimes, l)
}

func (n *node) endDowntime(at time.Duration) {
	if count := len(n.downtimes); count > 0 {
		n.downtimes[count-1].until = min(n.downtimes[count-1].until, at)
	}
}

// finalView gives what a sentinel believed about a group at the end, or nil.
func (n *node) finalView(group string) *sentinel.GroupView { return n.finalViews[group] }
