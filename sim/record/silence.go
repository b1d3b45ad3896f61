package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// A sentinel knows only which PING was the first to get no valid reply. The master stopped answering
// at some moment since the PING before. This file finds that moment in what happened to the master and the path.
const (
	pingCycle  = 1200 * time.Millisecond // the longest gap between two PINGs
	infoCycle  = 10*time.Second + pingCycle
	tickSlack  = 150 * time.Millisecond // the most by which a +sdown comes after down-after has passed
	launchTime = 10 * time.Millisecond  // in which a process that has started does not listen yet
)

// detection tells when the master stopped answering the leader that logged an +odown and enough others
// for its quorum, and when the first of the sentinels that lost it then, or later, marked it down.
func (g *groupRun) detection(before []*Event, odown *Event) (start, detected time.Duration) {
	var starts []time.Duration
	sdowns := slices.DeleteFunc(markedDown(before, odown.Subject), func(e *Event) bool {
		_, unheard := faultAt(g.faults(odown.Node, e.Node), odown.At-pingCycle, odown.At-pingCycle)
		return unheard && e.Node != odown.Node
	})
	for _, sdown := range sdowns {
		starts = append(starts, max(0, g.silentSince(sdown)))
		if sdown.Node == odown.Node {
			start = starts[len(starts)-1]
		}
	}
	if len(starts) > 0 {
		quorum := cmp.Or(reasons(odown).Quorum, g.options(odown.Node).Quorum, 1)
		start = max(start, slices.Sorted(slices.Values(starts))[min(quorum, len(starts))-1])
	}
	detected = odown.At
	for i, sdown := range sdowns {
		if starts[i] >= start {
			detected = min(detected, sdown.At)
		}
	}
	return start, detected
}

// markedDown gives the +sdown of each sentinel that has a master marked down after the events.
func markedDown(events []*Event, master string) (sdowns []*Event) {
	for _, e := range events {
		switch e.Kind {
		case sentinel.SDown, sentinel.SDownOver, sentinel.Monitor, sentinel.ResetMaster, sentinel.SwitchMaster:
			if e.Subject == master {
				sdowns = slices.DeleteFunc(sdowns, func(earlier *Event) bool { return earlier.Node == e.Node })
				if e.Kind == sentinel.SDown {
					sdowns = append(sdowns, e)
				}
			}
		}
	}
	return sdowns
}

// silentSince tells when the subject of a +sdown stopped answering that sentinel. If no step dates
// it, as with a lossy path, that is the first PING that got no valid reply.
func (g *groupRun) silentSince(sdown *Event) time.Duration {
	observer, master, why := sdown.Node, sdown.Subject, reasons(sdown)
	faults, inFlight := g.faults(observer, master), g.roundTrip(observer, master, sdown.At)
	if i := lastOwn(g.events[:slices.Index(g.events, sdown)], observer, master, sentinel.SDownOver); i >= 0 {
		faults = slices.DeleteFunc(faults, func(f fault) bool { return g.Model == 0 && f.from < g.events[i].At-pingCycle }) // it has answered since
	}
	unanswered, earliest := g.waitBegan(sdown)
	if why.Cause == sentinel.ClaimsToBeReplica || why.Cause == sentinel.Rebooted {
		earliest -= infoCycle - pingCycle // only INFO shows these
	} else if fault, ok := faultAt(faults, earliest, unanswered+inFlight); ok {
		return fault.from
	}
	// A sentinel that was paused or down sent no PING meanwhile.
	if asleep, ok := faultAt(g.processFaults(observer, scenarios.EndsProcess|scenarios.Freezes), earliest-pingCycle, unanswered); ok {
		earliest = min(earliest, asleep.from)
	}
	at, ok := g.lastChange(observer, master, earliest-pingCycle-inFlight, unanswered+inFlight)
	if !ok && why.Cause == 0 { // a log does not say whether the master was silent or called itself a replica
		at, ok = g.lastChange("", master, earliest-3*infoCycle, sdown.At)
	}
	if !ok {
		return unanswered
	}
	if fault, ok := faultAt(faults, at, at); ok {
		return fault.from
	}
	return at
}

// waitBegan tells the latest and the earliest that the wait behind a +sdown can have begun, in true time.
func (g *groupRun) waitBegan(sdown *Event) (latest, earliest time.Duration) {
	waited, slack := reasons(sdown).Waited, time.Millisecond
	if waited == 0 {
		waited, slack = g.options(sdown.Node).DownAfter, tickSlack
	}
	latest = sdown.At - time.Duration(waited)*time.Millisecond
	for _, step := range slices.Backward(g.Steps) {
		if step.Action == scenarios.ClockJump && step.At > latest && step.At <= sdown.At && slices.Contains(step.Nodes, sdown.Node) {
			latest = min(latest+step.By, step.At)
		}
	}
	return latest, latest - slack
}

// lastChange finds the last step between two times that may have kept a master from answering an
// observer: one that changed the master or, unless the observer is empty, the path between them.
func (h *History) lastChange(observer, master string, from, to time.Duration) (time.Duration, bool) {
	path := h.Path(observer, master)
	for i, step := range slices.Backward(h.Steps) {
		if step.At < from || step.At > to {
			continue
		}
		if (step.Action == scenarios.Command || step.Action.Is(scenarios.StartsProcess)) && slices.Contains(step.Nodes, master) ||
			observer != "" && slices.ContainsFunc(path, func(s PathState) bool { return s.Step == i }) {
			return step.At, true
		}
	}
	return 0, false
}

// fault is a time in which one node cannot have had an answer from another.
type fault struct{ from, to time.Duration }

// faultAt finds the first fault that was in force at some moment between two times, and extends it
// back through those that overlap it.
func faultAt(faults []fault, from, to time.Duration) (found fault, ok bool) {
	slices.SortStableFunc(faults, func(a, b fault) int { return cmp.Compare(a.from, b.from) })
	for i, f := range faults {
		if i == 0 || f.from > found.to {
			found = f
		}
		if found.to = max(found.to, f.to); f.from <= to && f.to > from {
			return found, true
		}
	}
	return fault{}, false
}

// faults lists what kept an observer from hearing a node: it was stopped, frozen or cut off.
func (g *groupRun) faults(observer, node string) []fault {
	stopping := scenarios.EndsProcess | scenarios.Freezes
	if g.Model > 0 && g.planned(node).Data != nil {
		stopping = 0 // its Silences know better than the steps: a shutdown takes time, and a script can be killed
	}
	faults := g.processFaults(node, stopping)
	for _, silence := range g.Groups[g.index].Silences {
		if silence.Nodes[0] == node {
			faults = append(faults, fault{silence.From, silence.To})
		}
	}
	for _, cut := range g.Cuts {
		if cut.Drops(observer, node) || cut.Drops(node, observer) {
			faults = append(faults, fault{cut.From, cut.Until})
		}
	}
	until := Never
	for _, state := range slices.Backward(g.Path(observer, node)) {
		if state.Loss >= 1 && state.At < until {
			faults = append(faults, fault{state.At, until})
		}
		until = state.At
	}
	return faults
}

// processFaults lists the times in which a node was restarting, or stopped by a step with one of the traits.
func (g *groupRun) processFaults(node string, traits scenarios.Traits) (faults []fault) {
	for _, step := range g.Steps {
		if !slices.Contains(step.Nodes, node) {
			continue
		}
		if step.Action.Is(scenarios.StartsProcess) {
			for i := range faults {
				faults[i].to = min(faults[i].to, step.At+launchTime)
			}
		}
		switch {
		case step.Action == scenarios.Restart:
			faults = append(faults, fault{step.At, step.At + launchTime})
		case step.Action.Is(traits & scenarios.Freezes):
			faults = append(faults, fault{step.At, step.Until})
		case step.Action.Is(traits):
			faults = append(faults, fault{step.At, Never})
		}
	}
	return faults
}

// roundTrip is the longest that a PING and its reply can have been on their way, up to some time.
func (h *History) roundTrip(a, b string, until time.Duration) time.Duration {
	var slowest time.Duration
	for _, state := range h.Path(a, b) {
		if state.At <= until {
			slowest = max(slowest, state.Latency+state.Jitter)
		}
	}
	return min(2*slowest, pingCycle) + time.Millisecond
}

// planned gives a node of the plan, or an empty one for an address that no node had.
func (h *History) planned(name string) *scenarios.Node {
	if nodes := h.Plan.Members[name]; len(nodes) == 1 {
		return &h.Plan.Nodes[nodes[0]]
	}
	return &scenarios.Node{}
}

// options are a sentinel's settings for the group at the start; zero if it does not watch it.
func (g *groupRun) options(name string) sentinel.GroupOptions {
	if watch := g.planned(name).Watch(g.index); watch != nil {
		return watch.GroupOptions
	}
	return sentinel.GroupOptions{}
}

// reasons are empty for an event from a log.
func reasons(e *Event) *sentinel.Reason {
	if e.Raw == nil || e.Raw.Why == nil {
		return &sentinel.Reason{}
	}
	return e.Raw.Why
}
