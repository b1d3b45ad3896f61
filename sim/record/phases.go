package record

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// Phase is one part of a failover.
type Phase struct {
	Measure      Measure
	From, Length time.Duration
	Open         bool // the run ended first
}

// Phases gives Detect to Recover as every view shows them: in whole milliseconds that add up to Time.
func (f *Failover) Phases() (phases [Recover - Detect + 1]Phase) {
	var end time.Duration
	for i, length := range [...]time.Duration{f.Detect, f.Agree, f.Elect, f.Promote, f.Recover} {
		from := shown(end)
		end += length
		phases[i] = Phase{Measure: Detect + Measure(i), From: f.Start + from, Length: shown(end) - from}
	}
	phases[Recover-Detect].Open = f.Unrecovered
	return phases
}

func shown(at time.Duration) time.Duration { return at.Truncate(time.Millisecond) }

// lastOwn finds the last of the events, about a subject unless that is empty, in which a sentinel
// logged one of the kinds. It gives -1 if there is none.
func lastOwn(events []*Event, node, subject string, kinds ...sentinel.EventKind) int {
	for i, e := range slices.Backward(events) {
		if e.Node == node && slices.Contains(kinds, e.Kind) && (subject == "" || e.Subject == subject) {
			return i
		}
	}
	return -1
}

// firstFailover finds a group's first promotion, and goes back from it through the leader's events.
func (g *groupRun) firstFailover() *Failover {
	at := slices.IndexFunc(g.events, func(e *Event) bool { return e.Kind == sentinel.PromotedReplica })
	if at < 0 {
		return nil
	}
	if g.Logs != nil {
		return &g.LoggedFailovers()[0].Failover
	}
	promoted := g.events[at]
	back := func(kinds ...sentinel.EventKind) *Event {
		if i := lastOwn(g.events[:at], promoted.Node, "", kinds...); i >= 0 {
			at = i
		}
		return g.events[at]
	}
	elected, tried, agreed := back(sentinel.ElectedLeader), back(sentinel.TryFailover), back(sentinel.ODown, sentinel.ODownOver)
	f := &Failover{From: tried.Subject, To: promoted.Subject, Leader: promoted.Node, Start: tried.At, Forced: agreed.Kind != sentinel.ODown}
	if raw := tried.Raw; raw != nil {
		if f.Epoch = raw.Epoch; raw.Why != nil {
			f.Forced = raw.Why.Forced || raw.Why.Coordinated
		}
	}
	detectedAt, agreedAt := tried.At, tried.At
	if !f.Forced {
		f.Start, detectedAt = g.detection(g.events[:at], agreed)
		agreedAt = agreed.At
		if i := slices.IndexFunc(g.events[:at], func(e *Event) bool {
			return e.Kind == sentinel.ODown && e.Subject == f.From && e.At >= detectedAt
		}); i >= 0 {
			agreedAt = g.events[i].At
		}
	}
	// Each phase is the gap between two times as they are printed.
	f.Detect, f.Agree = shown(detectedAt)-shown(f.Start), shown(agreedAt)-shown(detectedAt)
	f.Elect, f.Promote = shown(elected.At)-shown(agreedAt), shown(promoted.At)-shown(elected.At)
	f.addRecovery(g.clients, promoted.At, g.Duration)
	return f
}

func (f *Failover) addRecovery(clients []*ClientResult, promoted, end time.Duration) {
	for _, c := range clients {
		if c.Pinned {
			continue
		}
		// A client may pass straight to the master of a later failover.
		i := slices.IndexFunc(c.Spans, func(s WriteSpan) bool { return s.Fate != Failed && s.Node != f.From && s.To >= promoted })
		if i < 0 {
			f.Recover, f.Unrecovered = shown(end)-shown(promoted), true
			return
		}
		f.Recover = max(f.Recover, shown(c.Spans[i].From)-shown(promoted))
	}
}
