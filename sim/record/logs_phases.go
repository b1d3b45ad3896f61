package record

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// LoggedFailover is a failover in a History from logs. A phase of which the logs show no end is 0, and its
// time is in the next. So is Detect if nothing shows when the master failed.
type LoggedFailover struct {
	Failover
	Marks []*Entry // the lines at which its phases begin and end
	// Exact: a line dates its start, which is not just down-after-milliseconds before the +sdown.
	Exact bool
	Heard bool // no log has the promotion itself, only the news of it
}

// LoggedFailovers says where the time of each failover went.
func (h *History) LoggedFailovers() (all []LoggedFailover) {
	from := 0
	for i := range h.Journal {
		if e := h.Journal[i].Event; e != nil && e.Kind == sentinel.PromotedReplica {
			all, from = append(all, h.loggedFailover(h.Journal[from:i+1])), i+1
		}
	}
	return all
}

// loggedFailover takes the entries since the promotion before.
func (h *History) loggedFailover(entries []Entry) LoggedFailover {
	promoted := &entries[len(entries)-1]
	f := LoggedFailover{Heard: promoted.Inferred, Failover: Failover{
		From: h.Directory.Name(promoted.Event.Master), To: promoted.Peer, Leader: promoted.Node, Epoch: promoted.Event.Epoch,
	}}
	var failed, tried, agreed, elected *Entry
	var sdowns []*Entry
	for i := range entries {
		entry, e := &entries[i], entries[i].Event
		switch {
		case entry.Inferred || entry.At == 0:
		case e == nil && len(sdowns) == 0:
			if entry.Kind == Stopped && entry.Node == f.From || entry.Kind == LinkDown && entry.Peer == f.From && entry.Text != "repl-timeout" && failed == nil {
				failed = entry
			} else if entry.Kind == LinkUp || entry.Kind == Started {
				failed = nil
			}
		case e == nil:
		case e.Kind == sentinel.SDown && entry.Peer == f.From:
			sdowns = append(sdowns, entry)
		case e.Kind == sentinel.SDownOver && entry.Peer == f.From && elected == nil:
			if sdowns = slices.DeleteFunc(sdowns, func(sdown *Entry) bool { return sdown.Node == entry.Node }); len(sdowns) == 0 {
				failed, agreed = nil, nil
			}
		case e.Kind == sentinel.ODown && entry.Peer == f.From && agreed == nil:
			agreed = entry
		case e.Kind == sentinel.TryFailover && entry.Node == f.Leader:
			tried, f.Forced = entry, e.Why != nil && (e.Why.Forced || e.Why.Coordinated)
		case e.Kind == sentinel.ElectedLeader && entry.Node == f.Leader, e.Kind == sentinel.VoteForLeader && f.Heard && entry.Peer == f.Leader:
			elected = entry
		}
	}
	marks := [...]*Entry{nil, nil, agreed, elected, promoted}
	switch {
	case f.Forced:
		marks[1], marks[2] = tried, nil
	case len(sdowns) > 0:
		marks[0], marks[1] = failed, sdowns[0]
	case agreed == nil:
		marks[2] = tried
	}
	if agreed != nil && elected != nil && agreed.At > elected.At { // a voter may agree after it has voted
		marks[2] = nil
	}
	f.setPhases(marks)
	if downAfter := time.Duration(h.downAfter()) * time.Millisecond; len(sdowns) > 0 && !f.Forced && downAfter > 0 && (!f.Exact || f.Detect > downAfter+2*pingCycle) {
		f.Start, f.Detect, f.Exact = sdowns[0].At-downAfter, downAfter, false
	}
	return f
}

func (f *LoggedFailover) setPhases(marks [5]*Entry) {
	phases := [...]*time.Duration{nil, &f.Detect, &f.Agree, &f.Elect, &f.Promote}
	for i, mark := range marks {
		if mark == nil {
			continue
		} else if f.Marks == nil {
			f.Start = mark.At
		} else {
			*phases[i] = max(0, mark.At-f.Start-f.Time())
		}
		f.Marks = append(f.Marks, mark)
	}
	f.Exact = marks[0] != nil || f.Forced
}

// downAfter is that of the first sentinel, or 0 if it is not known.
func (h *History) downAfter() sentinel.Millis {
	for i := range h.Plan.Nodes {
		if config := h.Plan.Nodes[i].Sentinel; config != nil && h.Knows("down-after-milliseconds") {
			return config.Watches[0].DownAfter
		}
	}
	return 0
}
