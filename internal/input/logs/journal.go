package logs

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// journalWriter turns one node's lines into entries.
type journalWriter struct {
	*roster
	excerpt *excerpt
	clocks  *clocks
	zero    millis
	group   string

	journal   []record.Entry
	following sentinel.Addr
	said      record.Entry // the last news of its link, or the like, which is not told twice
	commanded bool         // SENTINEL FAILOVER has come, and its attempt has not begun
}

func (w *journalWriter) entries() []record.Entry {
	x := w.excerpt
	if w.following = x.master; w.following.Host == "" {
		w.following = w.master.Addr
	}
	for i := range x.lines {
		own := &x.lines[i]
		entry := record.Entry{
			At: max(0, own.common-w.zero).duration(), Wall: sentinel.Millis(own.at), Node: x.member.Name, Kind: own.kind, Text: own.text,
			Role: map[byte]sentinel.Role{'M': sentinel.Master, 'S': sentinel.Replica}[own.role], Line: &record.Line{File: own.part.name, Number: own.line},
		}
		if x.sentinel {
			entry.Role = sentinel.Peer
		}
		if own.context {
			entry.At = 0
		} else if i > 0 && own.clock != x.lines[i-1].clock {
			if by := w.clocks.all[own.clock].offset - w.clocks.all[own.clock-1].offset; by.abs() > second {
				w.journal = append(w.journal, record.Entry{
					At: entry.At, Wall: entry.Wall, Node: entry.Node, Role: entry.Role, Kind: record.ClockStepped, Count: int64(by), Inferred: true, Line: entry.Line,
				})
			}
		}
		if own.kind == record.SentinelEvent && w.readEvent(&entry, own) || own.kind != record.SentinelEvent && w.read(&entry, i) {
			w.journal = append(w.journal, entry)
		}
	}
	return w.journal
}

func (w *journalWriter) readEvent(entry *record.Entry, own *line) bool {
	e := own.event
	e.At, e.Epoch, entry.Event = entry.Wall, own.number, &e
	if e.Kind != sentinel.NewEpoch && e.Kind != sentinel.Tilt && e.Kind != sentinel.TiltOver {
		e.Group = w.group
	}
	if e.Subject.Role != 0 {
		entry.Peer, entry.Addr = w.of(e.Subject).Name, e.Subject.Addr
	}
	if w.data[e.Master] == nil && e.Group != "" {
		e.Master = w.following
	}
	switch w.following = cmp.Or(e.Master, w.following); e.Kind {
	case sentinel.SwitchMaster:
		w.following = e.Subject.Addr
	case sentinel.Monitor, sentinel.ODown:
		e.Why = &sentinel.Reason{Agreeing: own.agreeing, Quorum: own.quorum}
	case sentinel.PeerVoted:
		e.Why = &sentinel.Reason{Candidate: own.candidate}
	case sentinel.FailoverDelayed:
		e.Epoch, e.Why = 0, &sentinel.Reason{RetryAt: e.At + sentinel.Millis(own.number)}
		return own.number != 0
	case sentinel.TryFailover:
		if w.commanded {
			e.Why, w.commanded = &sentinel.Reason{Forced: true}, false
		}
	default:
	}
	return true
}

// read completes the entry of a line that is no event, and reports whether it is worth keeping.
func (w *journalWriter) read(entry *record.Entry, i int) bool {
	own, rest := &w.excerpt.lines[i], w.excerpt.lines[i+1:]
	switch own.kind {
	case "", ready, serves:
		return false
	case forcedFailover:
		w.commanded = true
		return false
	case follows:
		w.following = own.addr
		return false
	case record.Started:
		if slices.ContainsFunc(w.excerpt.lines[max(0, i-20):i], func(before line) bool {
			return before.stage > 0 && (before.part == own.part || before.stage == 1 && own.stage > 1 && own.at-before.at < second)
		}) {
			return false
		}
		w.readStart(entry, w.excerpt.lines[i:])
		w.said = record.Entry{}
		return true
	case record.BecameMaster, record.BecameReplica:
		entry.Role, entry.Text = sentinel.Master, cmp.Or(own.text, "a client")
		if by := w.orderer(own); by != nil {
			entry.Text = by.Name
		}
		if own.kind == record.BecameReplica {
			w.following, entry.Role = own.addr, sentinel.Replica
			w.about(entry, own.addr)
		}
		w.said = record.Entry{}
		return true
	case record.LinkDown:
		if slices.ContainsFunc(rest[:min(8, len(rest))], func(next line) bool {
			return (next.kind == record.BecameMaster || next.kind == record.BecameReplica) && next.at-own.at < 100
		}) || w.said.Kind == record.LinkDown {
			return false // it has let go itself, or has already said why
		}
		entry.Text = cmp.Or(own.text, "connection closed")
		fallthrough
	case record.LinkUp, record.SyncRefused, record.FullSyncStarted:
		entry.Role = sentinel.Replica
		w.about(entry, w.following)
	case record.ReplicaOnline, record.ReplicaLost:
		w.about(entry, own.addr)
		return entry.Peer != ""
	default:
	}
	repeated := w.said.Kind == entry.Kind && w.said.Text == entry.Text && w.said.Peer == entry.Peer
	w.said = *entry
	return !repeated
}

func (w *journalWriter) about(entry *record.Entry, addr sentinel.Addr) {
	if m := w.data[addr]; m != nil {
		entry.Peer, entry.Addr = m.Name, addr
	}
}

// readStart looks ahead for the role in which a process started, and for whether it found any data.
func (w *journalWriter) readStart(entry *record.Entry, lines []line) {
	if entry.Addr, entry.Text = w.excerpt.member.Addr, ""; w.excerpt.sentinel {
		return
	}
	entry.Count = lines[0].number
	loaded, isReady := false, false
	for i := range lines[:min(len(lines), 20)] {
		own := &lines[i]
		if own.kind == record.BecameMaster || own.kind == record.BecameReplica || own.stage == 1 && i > 0 {
			break
		}
		if entry.Role == 0 {
			entry.Role = map[byte]sentinel.Role{'M': sentinel.Master, 'S': sentinel.Replica}[own.role]
		}
		if own.kind == follows && entry.Peer == "" && (own.role == 0 && !wasOrdered(lines[i:]) || entry.Role == sentinel.Replica) {
			entry.Peer, entry.Role = w.data[own.addr].Name, sentinel.Replica
		}
		loaded = loaded || own.kind == record.LoadingEnded
		if own.kind == ready && !isReady && !loaded {
			entry.Text = record.StartedEmpty
		}
		isReady = isReady || own.kind == ready
	}
	if entry.Role == sentinel.Replica && entry.Peer == "" {
		entry.Peer = cmp.Or(w.data[w.following], w.master).Name // its config file has the last order
	} else if entry.Role == 0 && isReady && lines[len(lines)-1].at > lines[0].at+second { // a replica would have dialled its master
		entry.Role = sentinel.Master
	}
}

// wasOrdered reports whether the first line, which dials a master, comes from a REPLICAOF. That is logged just after.
func wasOrdered(lines []line) bool {
	return slices.ContainsFunc(lines[:min(len(lines), 4)], func(next line) bool { return next.kind == record.BecameReplica && next.at-lines[0].at <= second })
}
