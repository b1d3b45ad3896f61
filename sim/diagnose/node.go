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
	lapses         []lapse
	tilts          []tilt
	jumps          []jump
	diskFaults     []stretch
	scripts        []stretch // of the busy steps that struck it
	initial, final record.NodeState
	finalViews     map[string]*sentinel.GroupView
}

// note is an entry of the journal, with its place there, which orders those of one moment.
type note struct {
	*record.Entry
	place int
}

// jump is a step of a node's wall clock.
type jump struct {
	stretch
	by time.Duration
}

// lapse is a stretch in which a process answered nothing.
type lapse struct {
	stretch
	how string // the Text of a Stopped entry, or one of the words below
}

const (
	lapsePaused  = "paused"
	lapseBusy    = "busy"
	lapseHolding = "holding" // writes, for CLIENT PAUSE, a shutdown or a hand-over
	lapseBlocked = "blocked"
	lapseAbsent  = "absent"
)

// stalled reports whether the process lived through the lapse.
func (l lapse) stalled() bool {
	return l.how == lapsePaused || l.how == lapseBusy || l.how == lapseHolding || l.how == lapseBlocked
}

// last gives the node's latest note of these kinds up to a time, or nil.
func (n *node) last(at time.Duration, kinds ...record.EntryKind) (latest *note) {
	for _, kind := range kinds {
		notes := n.notes[kind]
		i := sort.Search(len(notes), func(i int) bool { return notes[i].At > at })
		if i > 0 && (latest == nil || notes[i-1].place > latest.place) {
			latest = notes[i-1]
		}
	}
	return latest
}

// first gives the node's earliest note of these kinds in a window, or nil.
func (n *node) first(window stretch, kinds ...record.EntryKind) *note {
	if found := n.earliest(func(x *note) bool { return x.At >= window.from }, kinds); found != nil && found.At <= window.until {
		return found
	}
	return nil
}

// after gives the node's next note of these kinds, or nil.
func (n *node) after(earlier *note, kinds ...record.EntryKind) *note {
	return n.earliest(func(x *note) bool { return x.place > earlier.place }, kinds)
}

// lasted gives the stretch from a note to the next of these kinds.
func (n *node) lasted(start *note, kinds ...record.EntryKind) stretch {
	if end := n.after(start, kinds...); end != nil {
		return stretch{start.At, end.At}
	}
	return stretch{start.At, never}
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
	if started == nil || started.Addr == addr || started.Addr == n.initial.Addr {
		return nil
	}
	return started
}

func (n *node) read(x *note) {
	n.notes[x.Kind] = append(n.notes[x.Kind], x)
	open := ""
	if count := len(n.lapses); count > 0 && n.lapses[count-1].until > x.At {
		open = n.lapses[count-1].how
	}
	rest := stretch{x.At, never}
	script, scripted := overlapping(n.scripts, instant(x.At))
	switch refused := x.Kind == record.WritesRefused; {
	case x.Kind == record.Stopped:
		n.beginLapse(lapse{rest, x.Text})
	case x.Kind == record.Paused && scripted && script.from == x.At, refused && x.Text == "BUSY":
		n.beginLapse(lapse{rest, lapseBusy})
	case x.Kind == record.Paused:
		n.beginLapse(lapse{rest, lapsePaused})
	case refused && x.Text == "paused":
		if open == "" {
			n.beginLapse(lapse{rest, lapseHolding})
		}
	case x.Kind == record.Blocked:
		if length := millis(sentinel.Millis(x.Count)); length >= longestTick {
			n.beginLapse(lapse{stretch{x.At, x.At + length}, lapseBlocked})
		}
	case x.Kind == record.Resumed && scripted && script.until > x.At:
		// The script has passed busy-reply-threshold: silence gives way to BUSY, until it ends or is killed.
		n.beginLapse(lapse{stretch{x.At, script.until}, lapseBusy})
	case x.Kind == record.Resumed && open == lapseBusy && !scripted: // a pause outlasted the script
		n.lapses[len(n.lapses)-1].how = lapsePaused
		n.endLapse(x.At)
	case x.Kind == record.Started, x.Kind == record.Resumed:
		n.endLapse(x.At)
	case refused, x.Kind == record.WritesAccepted, x.Kind == record.BecameReplica:
		if open == lapseBusy || open == lapseHolding {
			n.endLapse(x.At)
		}
	}
}

// beginLapse starts a lapse, or prolongs the last one if that was alike and has only just ended.
func (n *node) beginLapse(l lapse) {
	n.endLapse(l.from)
	if count := len(n.lapses); count > 0 && l.stalled() {
		if last := &n.lapses[count-1]; last.how == l.how && last.until == l.from {
			last.until = l.until
			return
		}
	}
	n.lapses = append(n.lapses, l)
}

func (n *node) endLapse(at time.Duration) {
	if count := len(n.lapses); count > 0 {
		n.lapses[count-1].until = min(n.lapses[count-1].until, at)
	}
}

// id is a sentinel's id when it was last seen.
func (n *node) id() sentinel.ID {
	for _, view := range []*sentinel.View{n.final.Sentinel, n.initial.Sentinel} {
		if view != nil {
			return view.ID
		}
	}
	return sentinel.ID{}
}

// finalView gives what a sentinel believed about a group at the end, or nil.
func (n *node) finalView(group string) *sentinel.GroupView { return n.finalViews[group] }
