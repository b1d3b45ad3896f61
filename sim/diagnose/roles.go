package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

var roleChanges = []record.EntryKind{record.Started, record.BecameMaster, record.BecameReplica}

// follows gives the master that a data node followed at that moment; none if it was one, or not running.
func (n *node) follows(at time.Duration) string {
	if !n.running(at) {
		return ""
	}
	return n.masterAfter(n.last(at, roleChanges...))
}

// masterAfter gives whom a data node followed after a change of role; with none, at time 0.
func (n *node) masterAfter(change *note) string {
	switch {
	case change != nil && change.Role == sentinel.Replica:
		return change.Peer
	case change != nil:
		return ""
	case n.initial.Data != nil:
		return n.initial.Data.Master
	}
	return n.firstMaster
}

func roleText(master string) string {
	if master == "" {
		return "a master"
	}
	return "a replica of " + master
}

// roleReason says why a data node had its role at that moment. The text follows the node's name.
func (r *run) roleReason(n *node, at time.Duration) reason {
	change := n.last(at, roleChanges...)
	role := roleText(n.masterAfter(change))
	if change == nil {
		return reason{text: "was " + role + " when the run began"}
	}
	why := reason{interval: interval{change.At, never}, text: fmt.Sprintf("was made %s at %s by %s", role, r.clock(change.At), change.Text)}
	switch {
	case change.Kind == record.Started:
		why = r.startReason(n, change)
		why.text = fmt.Sprintf("started as %s at %s, since %s", role, r.clock(change.At), why.text)
	case change.Text == record.Operator:
		why.cause, why.Evidence = ManualChange, r.blameStep(n, change.At, scenarios.Command, "REPLICAOF", "SLAVEOF", "FAILOVER")
		if len(why.Steps) > 0 && strings.HasPrefix(strings.ToUpper(r.step(r.history.Steps[why.Steps[0]]).Command), "FAILOVER") {
			why.text, why.fix = why.text+"'s FAILOVER", fix{"FAILOVER", "On a data node it swaps the roles without the sentinels, which take that for a failure. Use SENTINEL FAILOVER."}
			break
		}
		why.text += "'s REPLICAOF"
		why.fix = fix{"REPLICAOF", "A replica takes over its master's data, whatever it held. Leave changes of role to SENTINEL FAILOVER."}
	}
	return why
}

// startReason says why a data node's config file gave it the role in which it started.
func (r *run) startReason(n *node, started *note) reason {
	why := reason{interval: interval{started.At, never}, text: "that is what its config file says", Evidence: r.blameNote(started)}
	if scripted, ok := r.scriptedStart(started); ok {
		return scripted
	}
	before := n.before(started, roleChanges...)
	if n.masterAfter(before) == n.masterAfter(started) {
		return why
	}
	switch boot := r.bootOf(started); {
	case boot.Set["replicaof"] != "" && n.Pod == "":
		why.cause, why.text = ManualChange, "its config file was edited"
	case before == nil:
	default:
		why = r.lostConfig(n, started, n.first(interval{before.At, started.At}, record.ConfigUnsaved))
		if why.cause == "" {
			why.cause, why.text = UnsavedConfig, fmt.Sprintf("no CONFIG REWRITE followed its change of role at %s", r.clock(before.At))
			why.fix = fix{"CONFIG REWRITE", "Run it after each REPLICAOF, or a restart undoes the change."}
		}
	}
	return why
}

func (r *run) bootOf(started *note) (boot scenarios.Boot) {
	for _, i := range r.blameNote(started).Steps {
		if fired := r.history.Steps[i]; fired.Action.Is(scenarios.StartsProcess) {
			boot = r.step(fired).Boot
		}
	}
	return boot
}

// lostConfig says why a node started from an outdated config file. The cause is empty if nothing shows that it did.
func (r *run) lostConfig(n *node, started, failedRewrite *note) reason {
	if scripted, ok := r.scriptedStart(started); ok {
		return scripted
	}
	why := reason{interval: interval{started.At, never}, Evidence: r.blameNote(started)}
	switch boot := r.bootOf(started); {
	case boot.WipeDisk || boot.OriginalConfig:
		why.cause, why.fix, why.text = LostConfig, keepConfigFix, "it has its original config file again, not the one that it rewrote"
	case failedRewrite != nil:
		why.cause, why.text = UnsavedConfig, fmt.Sprintf("the rewrite of its config file failed at %s", r.clock(failedRewrite.At))
		why.fix = fix{"config-writable", "Redis and Sentinel must be able to rewrite their config files, or a restart undoes a failover."}
		if n.Data != nil && !n.Data.ConfigWritable {
			why.text += ": the file is read-only"
			why.merge(blameSetting(why.fix.setting))
		} else {
			why.text += ": its disk was failing"
			why.merge(r.blameStep(n, failedRewrite.At, scenarios.FailDisk))
		}
	}
	return why
}

// tellLostConfigs tells of nodes whose restart undid what a failover or a command had changed.
func (r *run) tellLostConfigs(g *group) {
	tell := func(n *node, at time.Duration, text string, why reason) {
		if why.cause == LostConfig || why.cause == UnsavedConfig {
			f := Finding{At: at, Kind: Restart, Group: g.name, Nodes: []string{n.Name}, Text: fmt.Sprintf("%s %s, since %s.", n.Name, text, why.text)}
			f.because(why)
			r.add(f)
		}
	}
	for _, n := range g.data {
		for _, started := range n.notes[record.Started] {
			now, was := roleText(n.masterAfter(started)), roleText(n.masterAfter(n.before(started, roleChanges...)))
			tell(n, started.At, fmt.Sprintf("was %s, but starts as %s", was, now), r.startReason(n, started))
		}
	}
	for _, s := range g.watchers {
		for _, started := range s.notes[record.Started] {
			stopped := s.before(started, record.Stopped)
			if stopped == nil {
				continue
			}
			if was, now := g.namedBy(s, stopped.At-1), g.namedBy(s, started.At); was != now {
				tell(s, started.At, fmt.Sprintf("named %s as the master, but starts with %s", was, now), r.lostConfig(s, started, s.before(started, record.ConfigUnsaved)))
			}
		}
	}
}

// outcomeOf says what became of a sentinel's order to a data node. The cause is empty if it was obeyed.
func (r *run) outcomeOf(order *record.Event, until time.Duration, obeyed record.EntryKind) reason {
	n, window := r.node(order.Subject), interval{order.At, until}
	switch answer := n.first(window, obeyed, record.OrderRefused); {
	case answer != nil && answer.Kind == obeyed:
		return reason{interval: instant(answer.At), text: "obeyed at " + r.clock(answer.At)}
	case answer != nil:
		return r.refusalReason(n, answer)
	}
	if why, ok := r.trouble(order.Node, n.Name, interval{order.At, min(until, order.At+grace)}); ok {
		why.text = "did not get the order in time (" + why.text + ")"
		return why
	}
	return reason{cause: OrderUnanswered, text: "is not seen to change its role", Evidence: Evidence{Certainty: Unknown}}
}

func (r *run) refusalReason(n *node, refused *note) reason {
	why := reason{cause: OrderRefused, text: "refused with " + refused.Text}
	why.details = []string{"the order is one transaction of SLAVEOF, CONFIG REWRITE and CLIENT KILL, and if one is refused none runs"}
	if denied, ok := r.turnedAway(n.Name, refused.Peer, instant(refused.At), orderCommands...); ok {
		_, because, _ := strings.Cut(denied.text, ",")
		why.text, why.fix, why.Evidence = "refused,"+because, denied.fix, denied.Evidence
	}
	switch refused.Text {
	case "OOM":
		why.text, why.fix, why.Evidence = "refused with OOM: up to Redis 7, a master over maxmemory takes no transaction", maxMemoryFix, blameSetting(maxMemoryFix.setting)
	case record.FailoverInProgress:
		why.text, why.details = "refused, since its own FAILOVER command has not ended", nil
		why.fix, why.Evidence = fix{"FAILOVER ABORT", "Nothing else ends a FAILOVER whose target does not answer."}, r.blameStep(n, refused.At, scenarios.Command, "FAILOVER")
	}
	return why
}

// tellRepairs tells of a sentinel's orders to nodes that do not follow its master.
func (r *run) tellRepairs(g *group) {
	for _, kind := range []sentinel.EventKind{sentinel.ConvertToReplica, sentinel.FixReplicaConfig} {
		for _, e := range bursts(g.events[kind], millis(periods.Info)) {
			why, master := grounds(e), g.namedBy(r.node(e.Node), e.At)
			f := Finding{
				At: e.At, Kind: Repair, Group: g.name, Nodes: []string{e.Node, e.Subject, master},
				Numbers: Numbers{Waited: millis(why.Waited), Limit: millis(why.Limit)},
			}
			waited := "for " + moment(f.Waited)
			if r.sparse {
				waited = "for too long"
			}
			if kind == sentinel.ConvertToReplica {
				f.Cause = StaleMaster
				f.Text = fmt.Sprintf("%s orders %s to be a replica of %s, having seen it act as master %s. The limit is a fixed %s, checked at each INFO, and those are %s apart.",
					e.Node, e.Subject, master, waited, moment(f.Limit), moment(millis(periods.Info)))
			} else {
				limit := map[bool]string{true: moment(f.Limit), false: "failover-timeout"}[r.history.Knows("failover-timeout")]
				f.Text = fmt.Sprintf("%s orders %s to follow %s, having seen it follow another %s. The limit is %s.", e.Node, e.Subject, master, waited, limit)
				f.suggest(fix{"failover-timeout", "A replica that missed a failover is put right only after this long."})
			}
			outcome := r.outcomeOf(e, e.At+millis(periods.Info), record.BecameReplica)
			switch wrong, misled := r.misannounced(g, e.Subject, e.At); {
			case misled && e.Subject == master:
				f.Details = []string{wrong.text}
				f.because(wrong)
			case outcome.cause != "" && !r.sparse && r.node(e.Subject).follows(e.At) != master:
				f.Text += fmt.Sprintf(" But %s %s.", e.Subject, outcome.text)
				f.because(outcome)
			case kind == sentinel.ConvertToReplica && f.Waited > f.Limit+millis(periods.Info)+time.Second:
				f.Details = []string{"a sentinel repairs only outside TILT, while the master that it names is well and the other node can be reached"}
			}
			r.add(f)
		}
	}
}

// loop gives the data nodes that, at that moment, follow each other in a ring that begins at this one.
func (r *run) loop(name string, at time.Duration) []string {
	var ring []string
	for next := name; next != "" && !slices.Contains(ring, next); {
		ring = append(ring, next)
		if next = r.node(next).follows(at); next == name {
			return ring
		}
	}
	return nil
}

// logsShowRoles is false if one of the nodes has no log, and so may have been promoted unseen.
func (r *run) logsShowRoles(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !r.history.HasLog(name) })
}

// hasLooseClock is true of a log whose lines may be out of order with the others'.
func (r *run) hasLooseClock(name string) bool {
	return r.history.Logs != nil && r.loggedNode(name).ClockError == record.Never
}

// loopReason blames the change of role that closed a ring.
func (r *run) loopReason(g *group, ring []string, at time.Duration) reason {
	var why reason
	for _, name := range ring {
		if role := r.roleReason(r.node(name), at); role.from >= why.from {
			why = role
			why.details = []string{name + " " + role.text}
		}
	}
	if !r.logsShowRoles(ring) || len(ring) > 1 && slices.ContainsFunc(ring, r.hasLooseClock) {
		why.Certainty = max(why.Certainty, Inferred)
	}
	why.cause, why.text = ReplicationLoop, list(ring)+" replicate from each other"
	why.fix = cmp.Or(why.fix, fix{"replicaof", "A node must restart from a config file that records its promotion: keep the file that Redis rewrites."})
	if len(ring) == 1 {
		why.text = ring[0] + " replicates from itself"
		if r.followsOldAddress(r.node(ring[0]), at) {
			why.cause, why.text, why.fix = Moved, ring[0]+" follows its own old address, where nobody answers", namesFix
		}
		if wrong, misled := r.misannounced(g, ring[0], at); misled {
			why.details, why.fix, why.Evidence = append(why.details, wrong.text), wrong.fix, wrong.Evidence
		}
	}
	return why
}

// tellLoops tells of each change of role that closed a ring of replicas.
func (r *run) tellLoops(g *group) {
	told := map[time.Duration]bool{}
	for _, n := range g.data {
		for _, change := range slices.Concat([]*note{{Entry: &record.Entry{}}}, n.notes[record.Started], n.notes[record.BecameReplica]) { // time 0 first
			at := change.At
			ring := r.loop(n.Name, at)
			if ring == nil || told[at] || !r.logsShowRoles(ring) {
				continue
			}
			f := Finding{At: at, Until: never, Kind: Sync, Group: g.name, Nodes: ring}
			for _, name := range ring {
				if end := r.node(name).first(interval{at + 1, never}, record.Stopped, record.BecameMaster, record.BecameReplica); end != nil {
					f.Until = min(f.Until, end.At)
				}
			}
			if f.Until-at < time.Second { // a hand-over passes through such a ring
				continue
			}
			if len(ring) == 1 && change.Text == record.Operator && g.termAt(f.Until) > g.termAt(at) { // a step of a planned failover
				continue
			}
			why := r.loopReason(g, ring, at)
			told[at], f.Details = true, why.details
			f.Text = fmt.Sprintf("%s, %s. Sentinel never orders the node that it names to become master again.", why.text, r.when(interval{at, f.Until}))
			f.because(why)
			r.add(f)
		}
	}
}
