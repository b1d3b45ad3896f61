package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// firstFailover finds a group's first promotion, and goes back from it through the leader's events.
func (r *Result) firstFailover(events []*Event, clients []*ClientResult) *Failover {
	end := slices.IndexFunc(events, func(e *Event) bool { return e.Kind == sentinel.PromotedReplica })
	if end < 0 {
		return nil
	}
	promoted := events[end]
	// lastOwn moves back to the leader's previous event of some kinds, if it has one.
	lastOwn := func(subject string, kinds ...sentinel.EventKind) *Event {
		for i := end - 1; i >= 0; i-- {
			if e := events[i]; e.Node == promoted.Node && slices.Contains(kinds, e.Kind) && (subject == "" || e.Subject == subject) {
				end = i
				return e
			}
		}
		return events[end]
	}
	elected, tried := lastOwn("", sentinel.ElectedLeader), lastOwn("", sentinel.TryFailover)
	f := &Failover{From: tried.Subject, To: promoted.Subject, Leader: promoted.Node, Start: tried.At}
	agreed := lastOwn("", sentinel.ODown, sentinel.ODownOver)
	f.Forced = agreed.Kind != sentinel.ODown
	if raw := tried.Raw; raw != nil && raw.Why != nil {
		f.Epoch, f.Forced = raw.Epoch, raw.Why.Forced || raw.Why.Coordinated
	}
	detectedAt, agreedAt := tried.At, tried.At
	if !f.Forced {
		detected := lastOwn(f.From, sentinel.SDown)
		f.Start = r.faultBehind(detected)
		detectedAt = firstBetween(events, sentinel.SDown, f.From, f.Start, detected.At)
		agreedAt = firstBetween(events, sentinel.ODown, f.From, detectedAt, agreed.At)
	}
	f.Detect, f.Agree = detectedAt-f.Start, agreedAt-detectedAt
	f.Elect, f.Promote = elected.At-agreedAt, promoted.At-elected.At
	f.addRecovery(clients, promoted.At, r.Duration)
	return f
}

func firstBetween(events []*Event, kind sentinel.EventKind, subject string, from, to time.Duration) time.Duration {
	for _, e := range events {
		if e.Kind == kind && e.Subject == subject && e.At >= from {
			return min(e.At, to)
		}
	}
	return to
}

// pingCycle is the longest gap between two PINGs. Sentinels cannot tell cuts apart that are closer.
const pingCycle = 1200 * time.Millisecond

// faultBehind dates the cause of a master's +sdown: the step that took it down; or else the last that
// named it; or else the last of any kind. With no step to blame, it is when the silence began.
func (r *Result) faultBehind(sdown *Event) time.Duration {
	var waited time.Duration
	if raw := sdown.Raw; raw != nil && raw.Why != nil {
		waited = time.Duration(raw.Why.Limit) * time.Millisecond
	}
	var downed, named, last *FiredStep
	healed := false
	for i := range r.Steps {
		step := &r.Steps[i]
		// The PING that went unanswered may have left just before the fault.
		if step.At > sdown.At-waited/2 {
			break
		}
		action, names := step.Action, slices.Contains(step.Nodes, sdown.Subject)
		switch {
		case action.Is(scenarios.HealsNetwork):
			healed = true
			continue
		case names && action.Is(scenarios.StartsProcess):
			downed = nil
		case names && downed == nil && (action.Is(scenarios.EndsProcess) || step.Until >= sdown.At):
			downed = step
		}
		last = step
		cuts := slices.ContainsFunc(step.Sides, func(side []string) bool { return slices.Contains(side, sdown.Subject) })
		if sameFault := cuts && named != nil && named.Sides != nil && !healed && step.At-named.At < pingCycle; (names || cuts) && !sameFault {
			named, healed = step, false
		}
	}
	if step := cmp.Or(downed, named, last); step != nil {
		return step.At
	}
	return max(0, sdown.At-waited)
}

func (f *Failover) addRecovery(clients []*ClientResult, promoted, end time.Duration) {
	for _, c := range clients {
		if c.Pinned {
			continue
		}
		// A client may pass straight to the master of a later failover.
		i := slices.IndexFunc(c.Spans, func(s WriteSpan) bool { return s.Fate != Failed && s.Node != f.From && s.To >= promoted })
		if i < 0 {
			f.Recover, f.Unrecovered = end-promoted, true
			return
		}
		f.Recover = max(f.Recover, c.Spans[i].From-promoted)
	}
}
