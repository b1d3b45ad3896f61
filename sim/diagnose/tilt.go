package diagnose

import (
	"fmt"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// tilt is an interval that a sentinel spent in TILT.
type tilt struct {
	interval
	first    *record.Event
	last     time.Duration // the latest +tilt, from which the wait counts
	renewals int64
	why      reason // the first's, which also blames what renewed it
}

var (
	tiltFix     = fix{"quorum", "TILT lasts a fixed 30s. A quorum that the other sentinels can meet does not wait for it."}
	saveTimeFix = fix{"save-time", "A sentinel does nothing else while it saves its config file."}
)

// reason gives the TILT as the cause of something else.
func (t tilt) reason(text string) reason {
	return reason{interval: t.interval, cause: Tilted, text: text, fix: t.why.fix, Evidence: t.why.Evidence}
}

func (r *run) readTilt(n *node, e *record.Event) {
	if count := len(n.tilts); count > 0 && n.tilts[count-1].until > e.At {
		open := &n.tilts[count-1]
		if e.Kind == sentinel.TiltOver {
			open.until = e.At
		} else if open.last, open.renewals = e.At, open.renewals+1; open.renewals < mostDetails {
			open.why.merge(r.tiltReason(n, e).Evidence)
		}
		return
	}
	if e.Kind == sentinel.Tilt {
		t := tilt{interval: interval{e.At, never}, first: e, last: e.At, why: r.tiltReason(n, e)}
		if stop := n.first(t.interval, record.Stopped); stop != nil {
			t.until = stop.At
		}
		n.tilts = append(n.tilts, t)
	}
}

// tiltReason finds what came between the two ticks.
func (r *run) tiltReason(n *node, e *record.Event) reason {
	gap := millis(grounds(e).Waited)
	window := interval{e.At - 2*longestTick, e.At}
	d, wasDown := overlapping(n.downtimes, interval{window.from, e.At - 1})
	if wasDown {
		window.from = min(window.from, d.from)
	}
	jumped := n.first(window, record.ClockStepped)
	var slowest *note
	for x := n.first(interval{e.At - gap - time.Millisecond, e.At - 1}, record.Blocked); x != nil && x.At < e.At; x = n.after(x, record.Blocked) {
		if slowest == nil || x.Count > slowest.Count {
			slowest = x
		}
	}
	paused := wasDown && d.how == downPaused
	switch trigger := millis(periods.TiltTrigger); {
	case paused && gap >= 0 && (jumped == nil || d.until-d.from > trigger):
		why := r.downtimeReason(n, d)
		if why.text = "it was " + why.text; jumped != nil {
			why.merge(r.blameNote(jumped))
		}
		return why
	case jumped != nil && (gap < 0 || slowest == nil || jumped.length() > trigger):
		return reason{cause: ClockJumped, text: "its clock was stepped by " + moment(jumped.length()), Evidence: r.blameNote(jumped)}
	case gap > 0 && slowest != nil:
		advice := fix{"resolve-hostnames", "Use IP addresses, or a resolver that answers, and fails, in well under 2s."}
		return reason{cause: SlowLookups, text: "it was blocked looking up the name " + slowest.Text, fix: advice, Evidence: blameSetting("dns")}
	case gap > 0 && n.Sentinel.SaveTime > 0:
		return reason{cause: SlowDisk, text: "it was blocked saving its config file", fix: saveTimeFix, Evidence: Evidence{Certainty: Inferred, Settings: []string{saveTimeFix.setting}}}
	case r.fromLogs() && e.At > 0 && r.loggedNode(n.Name).ClockError != never && skewOf(r.loggedNode(n.Name)).Abs() > millis(periods.TiltTrigger):
		text := "it was stalled or, more likely, its clock was stepped: afterwards that is off by " + moment(skewOf(r.loggedNode(n.Name)))
		return reason{text: text, Evidence: Evidence{Certainty: Unknown}}
	case e.At == 0:
		return reason{text: "it was so when the run began", Evidence: Evidence{Certainty: Unknown}}
	}
	return reason{text: "it was stalled or its clock was stepped", Evidence: Evidence{Certainty: Unknown}}
}

func (n *node) tiltIn(window interval) (tilt, bool) { return overlapping(n.tilts, window) }

func (n *node) tiltAt(at time.Duration) (tilt, bool) { return n.tiltIn(instant(at)) }

func (r *run) tellTilts() {
	for _, s := range r.sentinels {
		for _, t := range s.tilts {
			f := Finding{
				At: t.from, Until: t.until, Kind: Tilt, Nodes: []string{s.Name}, Text: fmt.Sprintf("%s enters TILT, since %s.", s.Name, t.why.text),
				Numbers: Numbers{Waited: millis(grounds(t.first).Waited), Limit: millis(periods.TiltTrigger), Count: t.renewals + 1},
			}
			if f.Waited != 0 {
				f.Text += fmt.Sprintf(" By its clock two ticks were %s apart, and it trusts only 0 to %s.", moment(f.Waited), moment(f.Limit))
			}
			f.Details = []string{r.untilText(t.until) + ` it marks nobody down and answers "not down" to its peers, but it still votes`}
			if t.renewals > 0 {
				f.Details = append(f.Details, fmt.Sprintf("the %s of TILT began anew %s, last at %s", moment(millis(periods.Tilt)), text.Count(t.renewals, "time"), r.clock(t.last)))
			}
			if behind, ok := r.clockBehind(s, instant(t.until)); ok {
				f.Details = append(f.Details, "after TILT it is still "+behind.text)
			}
			f.because(t.why)
			r.add(f)
		}
	}
}

// clockBehind tells of a sentinel whose clock has been set back, and has not yet caught up.
func (r *run) clockBehind(s *node, window interval) (reason, bool) {
	behind, ok := overlapping(s.clockBehind, window)
	why := reason{interval: behind, cause: ClockJumped, fix: clockFix, Evidence: inferred}
	why.text = fmt.Sprintf("held up by its clock, which was set back at %s: its timers wait for it, until %s at the latest", r.clock(behind.from), r.clock(behind.until))
	for x := s.first(behind, record.ClockStepped); ok && x != nil && x.At <= window.until && len(why.Steps) < mostDetails; x = s.after(x, record.ClockStepped) {
		why.merge(r.blameNote(x))
	}
	return why, ok
}
