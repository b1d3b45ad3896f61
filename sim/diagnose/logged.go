package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// A History from logs has no steps, may lack whole nodes, and its plan is a guess. So where the rest of this
// package would reason from those, it asks the logged*.go files, which reason from the lines alone.

func (r *run) fromLogs() bool { return r.history.Logs != nil }

func (r *run) untimed() bool { return r.fromLogs() && r.history.Logs.Untimed }

func (r *run) indexEntries() {
	if !r.fromLogs() {
		return
	}
	r.entries = map[*sentinel.Event]*record.Entry{}
	for i := range r.history.Journal {
		r.entries[r.history.Journal[i].Event] = &r.history.Journal[i]
	}
}

// implied reports whether an event is in no log, and only follows from others.
func (r *run) implied(e *record.Event) bool { return r.fromLogs() && r.entries[e.Raw].Inferred }

// cite gives the lines of entries, which are inferred if they are.
func cite(entries ...*record.Entry) (e Evidence) {
	for _, entry := range entries {
		if entry.Line != nil {
			e.merge(Evidence{Lines: []record.Line{*entry.Line}})
		}
		if entry.Inferred {
			e.merge(inferred)
		}
	}
	return e
}

func (r *run) cite(events ...*record.Event) (e Evidence) {
	for _, event := range events {
		e.merge(cite(r.entries[event.Raw]))
	}
	return e
}

// keepToLogs takes out of an event's grounds what only the plan says, and puts in what was logged.
func (r *run) keepToLogs(g *group, e *record.Event, why *sentinel.Reason) {
	logged, a := grounds(e), g.attempting[e.Node]
	why.Quorum, why.Agreeing, why.Forced, why.Coordinated = cmp.Or(logged.Quorum, why.Quorum), logged.Agreeing, logged.Forced, logged.Coordinated
	if why.RetryAt != 0 && !r.history.Knows("failover-timeout") {
		why.RetryAt = 0
	}
	switch e.Kind {
	case sentinel.SDown:
		change := r.node(e.Subject).last(e.At, roleChanges...)
		if change == nil || change.Inferred || e.At-change.At < 2*millis(periods.Info) {
			why.Cause, why.Limit = sentinel.Silent, g.options[e.Node].DownAfter
		}
		if why.Waited = why.Limit; e.At == 0 {
			why.Limit = 0
		}
	case sentinel.TryFailover, sentinel.VoteForLeader:
		for _, entry := range r.entriesFrom(e.At) {
			if next := entry.Event; entry.At > e.At+time.Hour || entry.At > e.At+time.Second && next != nil && next.Kind == sentinel.NewEpoch {
				break
			} else if entry.Node == e.Node && next != nil && next.Kind == sentinel.FailoverDelayed {
				why.RetryAt = next.Why.RetryAt
			}
		}
	case sentinel.AbortNotElected, sentinel.AbortReplicaTimeout, sentinel.AbortMasterTimeout, sentinel.FailoverEndForTimeout:
		if a != nil && !r.history.Knows("failover-timeout") { // the wait shows the limit
			began := cmp.Or(a.promoted, a.ordered, a.selected, a.try)
			why.Limit = sentinel.Millis((e.At - began.At).Truncate(time.Second).Milliseconds())
		}
	default:
	}
}

func (r *run) entriesFrom(at time.Duration) []record.Entry {
	i, _ := slices.BinarySearchFunc(r.history.Journal, at, func(e record.Entry, at time.Duration) int { return cmp.Compare(e.At, at) })
	return r.history.Journal[i:]
}

// tellLogged is tell for a History from logs.
func (r *run) tellLogged(g *group) []Finding {
	r.tellSharedIDs()
	r.tellTilts()
	r.tellResets(g)
	r.tellProcesses(g)
	r.tellOthersDown(g)
	r.tellRestarts(g)
	r.tellSuspicions(g)
	r.tellRounds(g)
	r.tellVotes(g)
	r.tellLoggedFailovers(g)
	r.tellTwoMasters(g)
	r.tellRepairs(g)
	r.tellLoops(g)
	r.tellReplication(g)
	slices.SortStableFunc(r.findings, byTime)
	return r.findings
}

// eventsBehind are the events that a kind of finding tells of.
var eventsBehind = map[Kind][]sentinel.EventKind{
	Detection: {sentinel.SDown}, Recovery: {sentinel.SDownOver}, Agreement: {sentinel.ODown, sentinel.SDown},
	Election:  {sentinel.ElectedLeader, sentinel.TryFailover, sentinel.AbortNotElected},
	Selection: {sentinel.SelectedReplica, sentinel.AbortNoGoodReplica},
	Promotion: {sentinel.PromotedReplica, sentinel.AbortReplicaTimeout, sentinel.AbortMasterTimeout},
	Reconfig:  {sentinel.FailoverEnd, sentinel.FailoverEndForTimeout}, Repair: {sentinel.ConvertToReplica, sentinel.FixReplicaConfig},
	Restart: {sentinel.Reboot}, Tilt: {sentinel.Tilt}, Membership: {sentinel.ResetMaster, sentinel.Unmonitor},
}

var logsForRun = strings.NewReplacer("the end of the run", "the end of the logs", "the run began", "these lines began", " of epoch 0", "", " epoch 0", " an attempt")

// placeInLogs gives a finding its line and its time of day, and says what is missing.
func (r *run) placeInLogs(f *Finding) {
	own := Evidence{}
	if entry := r.entryBehind(f); entry != nil {
		own = cite(entry)
	}
	own.merge(f.Evidence)
	if f.Evidence, f.atClock = own, r.clock(f.At); f.Cause != "" && f.Cause != Forced && f.Kind != Restart && f.Kind != Sync && f.Kind != Detection {
		f.merge(inferred)
	}
	if f.Setting == durationFix.setting {
		f.Setting, f.Advice, f.Missing = "", "", cmp.Or(f.Missing, "the later lines of "+list(f.Nodes[:min(1, len(f.Nodes))]))
	}
	if f.Certainty == Unknown && f.Missing == "" {
		f.Missing = map[Kind]string{
			Tilt:      "the host's own log: NTP, a paused or moved machine, a slow disk or slow DNS",
			Selection: "no log has it; SENTINEL REPLICAS shows each replica's priority, offset and link",
		}[f.Kind]
		if f.Cause == NoGoodReplica {
			f.Missing = cmp.Or(r.logsOf(namesOf(r.groups[0].data[1:])...), "SENTINEL REPLICAS, which shows each replica's priority and link")
		} else if f.Missing == "" {
			f.Missing = cmp.Or(r.logsOf(f.Nodes...), "the hosts' own logs")
		}
	}
	f.Text = logsForRun.Replace(f.Text)
	for i := range f.Details {
		f.Details[i] = logsForRun.Replace(f.Details[i])
	}
}

// entryBehind finds the event that a finding tells of or, unless it has lines, the last of its node.
func (r *run) entryBehind(f *Finding) *record.Entry {
	for _, kind := range eventsBehind[f.Kind] {
		for entries := r.entriesFrom(f.At); len(entries) > 0 && entries[0].At == f.At; entries = entries[1:] {
			if e := entries[0].Event; e != nil && e.Kind == kind && (f.Nodes == nil || slices.Contains(f.Nodes, entries[0].Node)) {
				return &entries[0]
			}
		}
	}
	journal := r.history.Journal[:len(r.history.Journal)-len(r.entriesFrom(f.At+1))]
	for i := len(journal) - 1; i >= 0 && f.Lines == nil; i-- {
		if !journal[i].Inferred && (f.Nodes == nil || journal[i].Node == f.Nodes[0] || i == 0) {
			return &journal[i]
		}
	}
	return nil
}

// logsOf names those of some nodes' logs that were not given; nothing if all were.
func (r *run) logsOf(names ...string) string {
	missing := slices.DeleteFunc(slices.Clone(names), r.history.HasLog)
	if len(missing) == 0 {
		return ""
	} else if len(missing) == 1 {
		return "the log of " + missing[0]
	}
	return "the logs of " + list(missing)
}

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.Name)
	}
	return names
}

func inEpoch(epoch int64) string {
	if epoch == 0 {
		return ""
	}
	return fmt.Sprint(" in epoch ", epoch)
}

// tellVotes tells of the votes in epochs whose candidates' logs were not given.
func (r *run) tellVotes(g *group) {
	told := map[int64]bool{}
	for _, vote := range g.events[sentinel.VoteForLeader] {
		ro := g.round(vote.Raw.Epoch)
		if len(ro.attempts) > 0 || len(ro.votes) == 0 || told[ro.epoch] {
			continue
		}
		told[ro.epoch] = true
		var votes tally
		for _, vote := range ro.votes {
			votes.add(vote.Node, vote.Subject)
		}
		r.add(Finding{
			At: vote.At, Kind: Election, Group: g.name, Nodes: loggers(ro.votes), Numbers: Numbers{Epoch: ro.epoch}, Evidence: r.cite(ro.votes...),
			Text: fmt.Sprintf("In epoch %d, %s.", ro.epoch, strings.Join(votes.lines("%s voted for %s"), ", and ")),
		})
	}
}

// tellLoggedFailovers says of each failover where its time went, and why it was not the last.
func (r *run) tellLoggedFailovers(g *group) {
	failovers := r.history.LoggedFailovers()
	for i, fo := range failovers {
		promoted := fo.Marks[len(fo.Marks)-1]
		f := Finding{At: promoted.At, Kind: Promotion, Group: g.name, Nodes: []string{fo.Leader, fo.To}, Numbers: Numbers{Epoch: fo.Epoch}, Evidence: cite(promoted)}
		if fo.Heard {
			f.Text, f.Missing = fmt.Sprintf("%s has been promoted in place of %s%s.", fo.To, fo.From, inEpoch(fo.Epoch)), "the log of the leader"
			if !r.history.HasLog(fo.Leader) {
				f.Text, f.Missing = f.Text+fmt.Sprintf(" The news is from %s, most likely the leader.", fo.Leader), r.logsOf(fo.Leader)
			}
			r.add(f)
		}
		if i > 0 {
			r.add(r.furtherFailover(g, failovers[i-1], fo))
		}
		if f.Kind, f.Evidence, f.Waited = Timing, cite(fo.Marks...), fo.Time(); r.untimed() || fo.Time() == 0 {
			continue
		}
		f.Text = fmt.Sprintf("From %s to the promotion of %s took %s: %s.", r.clock(fo.Start), fo.To, moment(fo.Time()), PhasesText(&fo.Failover))
		if fo.Detect == 0 && !fo.Forced {
			f.Text += " The wait to detect came before that, and the logs do not show how long it was."
		}
		if fo.Detect > 0 || slices.ContainsFunc(fo.Marks, func(mark *record.Entry) bool { return mark.Node != promoted.Node }) { // it rests on clocks that agree
			f.merge(inferred)
		}
		r.add(f)
	}
}

// PhasesText lists the phases of a failover that took any time.
func PhasesText(f *record.Failover) string {
	var phases []string
	for _, phase := range f.Phases() {
		if phase.Length > 0 {
			phases = append(phases, fmt.Sprintf("%s to %s", text.ShortSeconds(phase.Length), phase.Measure))
		}
	}
	return strings.Join(phases, ", ")
}

// furtherFailover says why a failover followed another.
func (r *run) furtherFailover(g *group, before, fo record.LoggedFailover) Finding {
	earlier, promoted := before.Marks[len(before.Marks)-1], fo.Marks[len(fo.Marks)-1]
	f := Finding{At: promoted.At, Kind: Repeat, Group: g.name, Nodes: []string{fo.Leader, fo.From}, Evidence: cite(fo.Marks[0], earlier)}
	f.Text = fmt.Sprintf("This failover follows that of %s, because ", r.clock(earlier.At))
	sdowns := slices.DeleteFunc(slices.Clone(g.between(sentinel.SDown, interval{earlier.At, promoted.At})), func(e *record.Event) bool { return e.Subject != fo.From })
	switch {
	case fo.Forced:
		f.Cause, f.Text = Forced, f.Text+"it was asked for with SENTINEL FAILOVER."
	case fo.From != before.To:
		f.Cause, f.Text = Uninformed, f.Text+fmt.Sprintf("%s still took %s for the master: it had not heard of the last one.", fo.Leader, fo.From)
	case len(sdowns) == 0:
		f.Certainty, f.Missing, f.Text = Unknown, r.logsOf(fo.Leader), f.Text+"of something that these logs do not show."
	default:
		why := r.downReason(g, sdowns[0])
		f.Text += fmt.Sprintf("the new master, %s, was marked down in its turn at %s (%s).", fo.From, r.clock(sdowns[0].At), why.text)
		f.because(why)
	}
	return f
}

// loggedTwoMasters completes the finding of a time with two masters, which the logs may show only in part.
func (r *run) loggedTwoMasters(g *group, period record.Interval, f Finding) Finding {
	old, term := r.node(period.Nodes[0]), g.terms[g.termAt(period.To)]
	f.Text = fmt.Sprintf("%s are masters at once for %s, until %s is demoted. ", list(period.Nodes), moment(f.Waited), old.Name)
	f.Cause = StaleMaster
	f.suggest(r.fenceFix(g, old))
	if term.by != nil && term.by.byCommand() && period.From <= term.from {
		f.Text += fmt.Sprintf("A failover by command neither pauses nor tells %s. ", old.Name)
		f.because(reason{cause: Forced, fix: r.forcedFix(g)})
	}
	f.Text += "What clients wrote to it in that time is lost."
	if started := old.last(period.From, record.Started); period.From > term.from && (started == nil || started.At < term.from) {
		f.Details = []string{fmt.Sprintf("if %s was only cut off before, and not stopped or frozen, it was %s, from the promotion on", old.Name, moment(period.To-term.from))}
	}
	for _, entry := range r.entriesFrom(period.To) {
		if entry.At == period.To && (entry.Node == old.Name || entry.Peer == old.Name) {
			f.merge(cite(&entry))
		}
	}
	f.Certainty, f.Missing = Inferred, r.logsOf(old.Name)
	return f
}
