package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// trouble says what, at some time in the window, kept the subject from answering the observer.
func (r *run) trouble(observer, subject string, window interval) (reason, bool) {
	return mainOf(r.troubles(observer, subject, window), window)
}

func (r *run) troubles(observer, subject string, window interval) (all []reason) {
	if r.fromLogs() {
		return r.loggedTroubles(observer, subject, window)
	}
	n, sdown := r.node(subject), r.sdownAt(observer, subject, window.until)
	if sdown != nil {
		if why, ok := r.addressTrouble(sdown.Raw.Subject.Addr, sdown.Raw.Subject.Role, window.until); ok {
			all = append(all, why)
		}
	}
	for _, d := range slices.Backward(touching(n.downtimes, window)) {
		if len(all) < mostDetails {
			all = append(all, r.downtimeReason(n, d))
		}
	}
	if why, ok := r.cutOff(subject, observer, window); ok {
		all = append(all, why)
	}
	refused, isRefused := r.turnedAway(subject, observer, window, "PING", askCommand)
	if isRefused && (len(all) == 0 || all[0].cause != WrongAddress) {
		all = append(all, refused)
	}
	if sdown == nil {
		return all
	}
	if grounds(sdown).Status == sentinel.Failed && !isRefused && (len(all) == 0 || sdown.At == window.until) {
		all = append(all, r.errorTrouble(n, sdown))
	}
	if why, ok := r.unresolved(observer, subject, window); ok && !accountFor(all, window) {
		all = append(all, why)
	}
	if why, ok := r.lingeringCut(subject, observer, window); ok && len(all) == 0 {
		all = append(all, why)
	}
	if why, ok := r.slowPath(subject, observer, window.until); ok && why.cause == SlowNetwork && !accountFor(all, window) {
		all = append(all, why)
	}
	return all
}

// accountFor reports whether some reasons begin with a window, and last long enough to be why it was silent.
func accountFor(all []reason, window interval) bool {
	var filled time.Duration
	for _, why := range all {
		filled += why.within(window)
	}
	atStart := func(why reason) bool { return why.from <= window.from+longestTick }
	return slices.ContainsFunc(all, atStart) && 2*filled >= window.until-window.from
}

// mainOf picks the reason that takes up most of the window. It blames the others too, and has them as details.
func mainOf(all []reason, window interval) (reason, bool) {
	if len(all) == 0 {
		return reason{}, false
	}
	slices.SortStableFunc(all, func(a, b reason) int {
		return cmp.Or(cmp.Compare(b.within(window), a.within(window)), cmp.Compare(b.until, a.until))
	})
	main := all[0]
	for _, other := range all[1:] {
		main.merge(other.Evidence)
		main.details = append(main.details, other.text)
	}
	return main, true
}

// sdownAt gives the +sdown by which the observer had the subject marked down at that moment, or nil.
func (r *run) sdownAt(observer, subject string, at time.Duration) *record.Event {
	sdowns := r.sdowns[[2]string{observer, subject}]
	i := sort.Search(len(sdowns), func(i int) bool { return sdowns[i].At > at })
	if i == 0 || sdowns[i-1].Kind != sentinel.SDown {
		return nil
	}
	return sdowns[i-1]
}

// addressTrouble says why an address on a sentinel's list does not lead to the node.
func (r *run) addressTrouble(addr sentinel.Addr, role sentinel.Role, at time.Duration) (reason, bool) {
	name, known := r.history.Directory.Addrs[addr]
	if !known && addr.Port == 0 {
		if why, refused := r.refusesAny(r.dataNodes(), r.nameAt(addr), interval{0, at}, syncCommands...); refused {
			why.interval, why.text = interval{0, never}, "listed with port 0, as "+why.text
			return why, true
		}
	}
	if !known && role == sentinel.Master && r.monitored(r.nameAt(addr), addr.Port) {
		return reason{}, false // the node has noted the wrong port
	}
	if !known {
		why := reason{interval: interval{0, never}, cause: WrongAddress, text: fmt.Sprintf("announced as %s, which leads nowhere", addr)}
		why.fix, why.Evidence = announceFix, blameSetting("announce-ip", "announce-port")
		switch role {
		case sentinel.Replica:
			why.fix, why.Evidence = replicaAnnounceFix, blameSetting("replica-announce-ip", "replica-announce-port")
		case sentinel.Master:
			why.text, why.fix, why.Evidence = "an address that no node has", monitorFix, Evidence{}
		}
		if owner := r.node(r.nameAt(addr)); role != sentinel.Master && owner.initial.Addr.Host == addr.Host {
			why.fix = fix{strings.Replace(why.fix.setting, "-ip", "-port", 1), "It must be the port at which the other nodes reach this one."}
		}
		return why, true
	}
	if started := r.node(name).movedFrom(addr, at); started != nil {
		text := "looked for at its old address, having moved at " + r.clock(started.At)
		return reason{interval: interval{started.At, never}, cause: Moved, text: text, fix: unlistedFix, Evidence: r.blameNote(started)}, true
	}
	return reason{}, false
}

func (r *run) downtimeReason(n *node, d downtime) reason {
	why := reason{interval: d.interval, cause: Stalled, Evidence: Evidence{Steps: r.stepsOn(n, instant(d.from))}}
	switch d.how {
	case downPaused, downBusy:
		why.text = map[string]string{downPaused: "paused ", downBusy: "busy with a script "}[d.how] + d.text()
		why.Waited = d.until - d.from
		if script := n.last(d.from, record.ScriptStarted); d.how == downBusy && script != nil && d.until < script.At+script.length() && n.running(d.until) {
			why.text, why.Waited = why.text+", when SCRIPT KILL ended it", script.length()
		}
		for _, i := range r.stepsOn(n, interval{d.from, d.until - 1}) { // one stall may prolong another
			if r.history.Steps[i].Action.Is(scenarios.Freezes) {
				why.merge(Evidence{Steps: []int{i}})
			}
		}
	case downHolding:
		why.lag, why.Evidence = millis(periods.Hello), r.blameStep(n, d.from, scenarios.Command, "PAUSE", "FAILOVER")
		if stop := r.blameStep(n, d.from, scenarios.Stop); stop.Steps != nil && r.history.Steps[stop.Steps[0]].At == d.from {
			why.Evidence = stop
		}
		why.text = "holding back writes " + d.text() + ", and with them each hello and the PINGs behind it"
	case downBlocked:
		why.cause, why.text, why.Evidence = SlowLookups, "blocked by name look-ups "+d.text(), blameSetting("dns")
	case downAbsent:
		why.cause, why.text, why.Steps = Gone, "not yet joined", n.steps[:min(1, len(n.steps))]
	case string(scenarios.PowerOff):
		why.cause, why.text = PoweredOff, "powered off at "+r.clock(d.from)
	case string(scenarios.Leave):
		why.cause, why.text, why.closes = Gone, "gone since "+r.clock(d.from), true
	case string(scenarios.Crash):
		why.cause, why.text, why.closes = Crashed, "crashed at "+r.clock(d.from), true
	default:
		why.cause, why.text, why.closes = Crashed, "stopped at "+r.clock(d.from), true
		if refusal, refused := strings.CutPrefix(d.how, record.BadConfig); refused {
			why.cause, why.text = Exited, why.text+" by its config file, since "+refusal
		} else if d.how == string(scenarios.Stop) {
			why.Evidence = r.blameStep(n, d.from, scenarios.Stop)
		} else {
			why.Evidence = r.blameStep(n, d.from, scenarios.Command, "SIMULATE-FAILURE")
		}
	}
	return why
}

// errorTrouble explains errors to PING that were no refusal of the sentinel.
func (r *run) errorTrouble(n *node, sdown *record.Event) reason {
	why := reason{interval: interval{silence(sdown).from, never}, cause: ErrorReplies, text: "answering PING with an error", Evidence: Evidence{Certainty: Unknown}}
	if n.Data != nil && n.last(sdown.At, record.DiskFailing) != nil {
		why.text, why.fix, why.Evidence = "answering MISCONF, since a save to disk failed", saveErrorFix, r.blameStep(n, sdown.At, scenarios.FailDisk)
	}
	return why
}
