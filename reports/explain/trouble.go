package explain

import (
	"fmt"
	"sort"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// trouble is why one node got no answer from another.
type trouble struct {
	stretch
	cause Cause
	text  string // with no subject, so that it fits one node or several: "crashed at 5s"
	fix   fix
}

// fix is a setting, and how it would change things.
type fix struct{ setting, advice string }

func (f *Finding) suggest(fix fix) { f.Setting, f.Advice = fix.setting, fix.advice }

// trouble says what, at some time in the window, kept the subject from answering the observer.
func (r *run) trouble(observer, subject string, window stretch) (trouble, bool) {
	n, known := r.nodes[subject]
	if !known {
		return trouble{stretch{0, never}, WrongAddress, "an address that leads nowhere", announceFix}, true
	}
	verdict := r.verdict(observer, subject, window.until)
	lapse, lapsed := overlapping(n.lapses, window)
	cut, isCut := r.cutBetween(observer, subject, window)
	switch {
	case lapsed && (!isCut || lapse.until >= cut.until):
		return lapseTrouble(lapse), true
	case isCut:
		return trouble{stretch: cut, cause: Unreachable, text: fmt.Sprintf("cut off from %s %s", observer, cut.text())}, true
	case verdict == nil:
		return trouble{}, false
	case grounds(verdict).Status == sentinel.Failed:
		return r.errorTrouble(n, verdict), true
	case !n.listensAt(verdict.Raw.Subject.Addr, window.until):
		text := fmt.Sprintf("not at %s, where %s looks for it", verdict.Raw.Subject.Addr, observer)
		return trouble{stretch{verdict.At, never}, WrongAddress, text, announceFix}, true
	}
	return r.lingeringTrouble(observer, subject, window)
}

// lingeringTrouble finds a cut that has healed, but not for so long that TCP must have tried again:
// its back-off can last as long as the cut did.
func (r *run) lingeringTrouble(observer, subject string, window stretch) (trouble, bool) {
	const longestBackOff = 120 * time.Second
	cut, ok := r.cutBetween(observer, subject, stretch{window.from - longestBackOff, window.until})
	if !ok || window.from-cut.until > cut.until-cut.from+time.Second {
		return trouble{}, false
	}
	text := fmt.Sprintf("cut off from %s until %s, and TCP had not yet tried again", observer, moment(cut.until))
	return trouble{stretch: cut, cause: Unreachable, text: text}, true
}

// verdict gives the +sdown by which the observer held the subject down at that moment, or nil.
func (r *run) verdict(observer, subject string, at time.Duration) *record.Event {
	verdicts := r.verdicts[[2]string{observer, subject}]
	i := sort.Search(len(verdicts), func(i int) bool { return verdicts[i].At > at })
	if i == 0 || verdicts[i-1].Kind != sentinel.SDown {
		return nil
	}
	return verdicts[i-1]
}

func (n *node) listensAt(addr sentinel.Addr, at time.Duration) bool {
	if started := n.last(at, record.Started); started != nil {
		return started.Addr == addr
	}
	return n.initial.Addr == addr
}

func lapseTrouble(l lapse) trouble {
	t := trouble{stretch: l.stretch, cause: Stalled}
	switch l.how {
	case lapsePaused:
		t.text = "paused " + l.text()
	case lapseBusy:
		t.text = "busy with a script " + l.text()
	case lapseBlocked:
		t.text = "blocked by name look-ups " + l.text()
	case lapseAbsent:
		t.cause, t.text = Unreachable, "not yet joined"
	case string(scenarios.PowerOff):
		t.cause, t.text = Unreachable, "powered off at "+moment(l.from)
	case string(scenarios.Leave):
		t.cause, t.text = Unreachable, "gone since "+moment(l.from)
	case string(scenarios.Crash):
		t.cause, t.text = Crashed, "crashed at "+moment(l.from)
	default:
		t.cause, t.text = Crashed, "stopped at "+moment(l.from)
	}
	return t
}

// errorTrouble tells apart the errors to PING, which a sentinel treats all alike.
func (r *run) errorTrouble(n *node, verdict *record.Event) trouble {
	t := trouble{stretch: stretch{verdict.At, never}, cause: ErrorReplies}
	refusal := n.last(verdict.At, record.WritesRefused, record.WritesAccepted)
	switch {
	case refusal != nil && refusal.Text == "MISCONF":
		t.text = "answering MISCONF, since a save to disk failed"
		t.fix = saveErrorFix
	case r.pingRenamed(n, verdict):
		t.text, t.fix = "not knowing PING by the name that is sent", renameFix
	case n.Sentinel != nil:
		t.cause, t.text = WrongPassword, "answering NOAUTH: the password is wrong or missing"
		t.fix = peerPasswordFix
	default:
		t.cause, t.text = WrongPassword, "answering NOAUTH: the password is wrong or missing"
		t.fix = fix{"auth-pass", "It must be the data nodes' requirepass."}
	}
	return t
}

func (r *run) pingRenamed(n *node, verdict *record.Event) bool {
	known := "PING"
	if n.Data != nil {
		known = n.Data.Renames.Name(known)
	}
	view := r.node(verdict.Node).finalView(verdict.Group)
	return view != nil && view.Renames.Name("PING") != known
}

// finalView gives what a sentinel believed about a group at the end, or nil.
func (n *node) finalView(group string) *sentinel.GroupView { return groupView(n.final, group) }

func groupView(state record.NodeState, group string) *sentinel.GroupView {
	if state.Sentinel != nil {
		for i := range state.Sentinel.Groups {
			if view := &state.Sentinel.Groups[i]; view.Name == group {
				return view
			}
		}
	}
	return nil
}

// The fixes that several findings share.
var (
	announceFix     = fix{"announce-ip", "A sentinel's announce-ip and a replica's replica-announce-ip must be addresses that the sentinels can reach."}
	renameFix       = fix{"rename-command", "Give the sentinels the same renames as the data nodes, or rename nothing."}
	retryFix        = fix{"failover-timeout", "A sentinel that stood or voted waits twice this before it may stand again."}
	placeFix        = fix{"cluster.sentinels", "Place the sentinels so that a majority survives any one failure: at least three, on separate hosts."}
	myIDFix         = fix{"myid", "Give each sentinel its own id: remove the myid line before copying a config file."}
	ghostFix        = fix{"SENTINEL RESET", "Run it on each sentinel, 30s apart, after one is replaced; or keep ids across restarts."}
	resetFix        = fix{"SENTINEL RESET", "Reset one sentinel at a time, at least 30s apart, and only while the master is up."}
	peerPasswordFix = fix{"sentinel-pass", "It must be the other sentinels' requirepass."}
	saveErrorFix    = fix{"stop-writes-on-bgsave-error", "With no, a failed save stops neither writes nor PING."}
	forcedFix       = fix{"CLIENT PAUSE", "Pause writes on the old master from before the command until it is demoted, or use Valkey's FAILOVER ... COORDINATED."}
	unlistedFix     = fix{"replicaof", "Give the node a stable address or name, or start it as a replica of the master that the sentinels name."}
	durationFix     = fix{"duration", "A longer run would show how it ends."}
)
