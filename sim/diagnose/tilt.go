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

	cause  Cause
	reason string
	fix    fix
}

func (n *node) readTilt(e *record.Event) {
	if count := len(n.tilts); count > 0 && n.tilts[count-1].until > e.At {
		open := &n.tilts[count-1]
		if e.Kind == sentinel.TiltOver {
			open.until = e.At
		} else {
			open.last = e.At
			open.renewals++
		}
		return
	}
	if e.Kind == sentinel.Tilt {
		t := tilt{interval: interval{e.At, never}, first: e, last: e.At}
		if stop := n.first(t.interval, record.Stopped); stop != nil {
			t.until = stop.At
		}
		n.blameTilt(&t)
		n.tilts = append(n.tilts, t)
	}
}

// blameTilt finds what came between the two ticks.
func (n *node) blameTilt(t *tilt) {
	gap := millis(grounds(t.first).Waited)
	window := interval{t.from - longestTick, t.from}
	j, jumped := overlapping(n.jumps, window)
	l, wasDown := overlapping(n.downtimes, interval{window.from, t.from - 1})
	var slowest *note
	for x := n.first(interval{t.from - gap - time.Millisecond, t.from - 1}, record.Blocked); x != nil && x.At < t.from; x = n.after(x, record.Blocked) {
		if slowest == nil || x.Count > slowest.Count {
			slowest = x
		}
	}
	switch {
	case gap > 0 && slowest != nil && !jumped && (!wasDown || l.how != downPaused):
		t.cause, t.reason = SlowLookups, "it was blocked looking up the name "+slowest.Text
		t.fix = fix{"resolve-hostnames", "Use IP addresses, or a resolver that answers, and fails, in well under 2s."}
	case wasDown && l.how == downPaused:
		t.cause, t.reason = Stalled, "it was paused "+l.text()
	case jumped || gap < 0:
		t.cause, t.reason = ClockJumped, "its clock was stepped by "+moment(j.by)
	case gap != 0 && n.Sentinel.SaveTime > 0:
		t.cause, t.reason = SlowDisk, "it was blocked saving its config file"
		t.fix = fix{"save-time", "A sentinel does nothing else while it saves its config file."}
	default:
		t.reason = "it was so when the run began"
	}
}

func (n *node) tiltIn(window interval) (tilt, bool) { return overlapping(n.tilts, window) }

func (n *node) tiltAt(at time.Duration) (tilt, bool) { return n.tiltIn(instant(at)) }

func (r *run) tellTilts() {
	for _, s := range r.sentinels {
		for _, t := range s.tilts {
			why := grounds(t.first)
			f := Finding{
				At: t.from, Until: t.until, Kind: Tilt, Cause: t.cause, Nodes: []string{s.Name},
				Numbers: Numbers{Waited: millis(why.Waited), Limit: millis(periods.TiltTrigger), Count: t.renewals + 1},
			}
			f.Text = fmt.Sprintf("%s enters TILT, since %s. By its clock two ticks were %s apart, and it trusts only 0 to %s.", s.Name, t.reason, moment(f.Waited), moment(f.Limit))
			if why.Waited == 0 {
				f.Text = fmt.Sprintf("%s is in TILT: %s.", s.Name, t.reason)
			}
			end := "to the end of the run"
			if t.until != never {
				end = "until " + moment(t.until)
			}
			f.Details = []string{end + ` it judges nobody down and answers "not down" to its peers, but it still votes`}
			if t.renewals > 0 {
				f.Details = append(f.Details, fmt.Sprintf("the %s of TILT began anew %s, last at %s", moment(millis(periods.Tilt)), text.Count(t.renewals, "time"), moment(t.last)))
			}
			f.suggest(t.fix)
			r.add(f)
		}
	}
}
