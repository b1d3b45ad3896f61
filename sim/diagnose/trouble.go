package diagnose

import (
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// trouble is why one node got no answer from another.
type trouble struct {
	interval
	cause  Cause
	text   string // with no subject, so that it fits one node or several: "crashed at 5s"
	fix    fix
	cut    bool          // only the observer is affected
	lag    time.Duration // how long PING may go on being answered
	closes bool          // its connections were closed, which tells the other end
}

// fix is a setting, and how it would change things.
type fix struct{ setting, advice string }

func (f *Finding) suggest(fix fix) { f.Setting, f.Advice = fix.setting, fix.advice }

// trouble says what, at some time in the window, kept the subject from answering the observer.
func (r *run) trouble(observer, subject string, window interval) (trouble, bool) {
	n, sdown := r.node(subject), r.sdownAt(observer, subject, window.until)
	if sdown != nil {
		if t, ok := r.addressTrouble(sdown.Raw.Subject.Addr, sdown.Raw.Subject.Role, window.from); ok {
			return t, true
		}
	}
	downtime, wasDown := overlapping(n.downtimes, window)
	cut, isCut := r.cutBetween(observer, subject, window)
	switch {
	case wasDown && (!isCut || downtime.until >= cut.until):
		return downtimeReason(downtime), true
	case isCut:
		return cutTrouble(cut, observer), true
	case sdown == nil:
		return trouble{}, false
	case grounds(sdown).Status == sentinel.Failed:
		return r.errorTrouble(n, sdown), true
	}
	return r.lingeringTrouble(observer, subject, window)
}

// lingeringTrouble finds a cut that has healed, but not for so long that TCP must have tried again:
// its back-off can last as long as the cut did.
func (r *run) lingeringTrouble(observer, subject string, window interval) (trouble, bool) {
	const longestBackOff = 120 * time.Second
	cut, ok := r.cutBetween(observer, subject, interval{window.from - longestBackOff, window.until})
	if !ok || window.from-cut.until > cut.until-cut.from+time.Second {
		return trouble{}, false
	}
	text := fmt.Sprintf("cut off from %s until %s, and TCP had not yet tried again", observer, moment(cut.until))
	return trouble{interval: cut, cause: Partitioned, text: text}, true
}

// sdownAt gives the +sdown by which the observer marked the subject down at that moment, or nil.
func (r *run) sdownAt(observer, subject string, at time.Duration) *record.Event {
	sdowns := r.sdowns[[2]string{observer, subject}]
	i := sort.Search(len(sdowns), func(i int) bool { return sdowns[i].At > at })
	if i == 0 || sdowns[i-1].Kind != sentinel.SDown {
		return nil
	}
	return sdowns[i-1]
}

// addressTrouble says why an address on a sentinel's list does not lead to the node.
func (r *run) addressTrouble(addr sentinel.Addr, role sentinel.Role, at time.Duration) (trouble, bool) {
	name, known := r.history.Directory.Addrs[addr]
	if !known {
		t := trouble{interval: interval{0, never}, cause: WrongAddress, text: fmt.Sprintf("announced as %s, which leads nowhere", addr), fix: announceFix}
		if role != sentinel.Peer {
			t.fix = fix{"replica-announce-ip", "A replica's master lists it under this address, which the sentinels must be able to reach."}
		}
		return t, true
	}
	if started := r.node(name).movedFrom(addr, at); started != nil {
		return trouble{interval: interval{started.At, never}, cause: Moved, text: "looked for at its old address, having moved at " + moment(started.At), fix: unlistedFix}, true
	}
	return trouble{}, false
}

func cutTrouble(cut interval, other string) trouble {
	text := fmt.Sprintf("cut off from %s between %s and %s", other, moment(cut.from), moment(cut.until))
	if cut.until == never {
		text = fmt.Sprintf("cut off from %s since %s", other, moment(cut.from))
	}
	return trouble{interval: cut, cause: Partitioned, text: text, cut: true}
}

func downtimeReason(l downtime) trouble {
	t := trouble{interval: l.interval, cause: Stalled}
	switch l.how {
	case downPaused:
		t.text = "paused " + l.text()
	case downBusy:
		t.text = "busy with a script " + l.text()
	case downHolding:
		t.lag = millis(periods.Hello)
		t.text = "holding back writes " + l.text() + ", and with them each hello and the PINGs behind it"
	case downBlocked:
		t.text = "blocked by name look-ups " + l.text()
	case downAbsent:
		t.cause, t.text = Gone, "not yet joined"
	case string(scenarios.PowerOff):
		t.cause, t.text = PoweredOff, "powered off at "+moment(l.from)
	case string(scenarios.Leave):
		t.cause, t.text = Gone, "gone since "+moment(l.from)
	case string(scenarios.Crash):
		t.cause, t.text = Crashed, "crashed at "+moment(l.from)
	default:
		t.cause, t.text = Crashed, "stopped at "+moment(l.from)
		if why, refused := strings.CutPrefix(l.how, record.BadConfig); refused {
			t.text += " by its config file, since " + why
		}
	}
	t.closes = t.cause == Crashed || l.how == string(scenarios.Leave)
	return t
}

// errorTrouble tells apart the errors to PING, which a sentinel treats all alike.
func (r *run) errorTrouble(n *node, sdown *record.Event) trouble {
	t := trouble{interval: interval{sdown.At, never}, cause: ErrorReplies}
	_, diskFailed := overlapping(n.diskFaults, interval{0, sdown.At})
	view := r.node(sdown.Node).finalView(sdown.Group)
	switch {
	case diskFailed && n.Data != nil && (n.Data.RequirePass == "" || view == nil || view.Auth.Password == n.Data.RequirePass):
		t.text = "answering MISCONF, since a save to disk failed"
		t.fix = saveErrorFix
	case r.misnamed(n, sdown.Node, sdown.Group, "PING") != nil:
		t.text, t.fix = "not knowing PING by the name that is sent", renameFix
	case n.Sentinel != nil:
		t.cause, t.text = WrongPassword, "answering NOAUTH, for a wrong or missing password"
		t.fix = peerPasswordFix
	default:
		t.cause, t.text = WrongPassword, "answering NOAUTH, for a wrong or missing password"
		t.fix = fix{"auth-pass", "It must be the data nodes' requirepass."}
	}
	return t
}

// misnamed gives the commands that a sentinel sends under another name than the node knows them by.
func (r *run) misnamed(n *node, sender, group string, commands ...string) (names []string) {
	var known, sent sentinel.Renames
	if n.Data != nil {
		known = n.Data.Renames
	}
	if view := r.node(sender).finalView(group); view != nil {
		sent = view.Renames
	}
	for _, command := range commands {
		if !strings.EqualFold(known.Name(command), sent.Name(command)) {
			names = append(names, command)
		}
	}
	return names
}

// The fixes that several findings share.
var (
	announceFix     = fix{"announce-ip", "A sentinel tells its peers this address, which they must be able to reach."}
	renameFix       = fix{"rename-command", "Give the sentinels the same renames as the data nodes, or rename nothing."}
	retryFix        = fix{"failover-timeout", "A sentinel that stood or voted waits twice this before it may stand again."}
	placeFix        = fix{"cluster.sentinels", "Place the sentinels so that a majority survives any one failure: at least three, on separate hosts."}
	myIDFix         = fix{"myid", "Give each sentinel its own id: remove the myid line before copying a config file."}
	staleFix        = fix{"SENTINEL RESET", "Run it on each sentinel, 30s apart, after one is replaced; or keep ids across restarts."}
	resetFix        = fix{"SENTINEL RESET", "Reset one sentinel at a time, at least 30s apart, and only while the master is up."}
	peerPasswordFix = fix{"sentinel-pass", "It must be the other sentinels' requirepass."}
	saveErrorFix    = fix{"stop-writes-on-bgsave-error", "With no, a failed save stops neither writes nor PING."}
	forcedFix       = fix{"CLIENT PAUSE", "Pause writes on the old master from before the command until it is demoted, or use Valkey's FAILOVER ... COORDINATED."}
	unlistedFix     = fix{"replicaof", "Give the node a stable address or name, or start it as a replica of the master that the sentinels name."}
	durationFix     = fix{"duration", "A longer run would show how it ends."}
)
