package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// oracle holds findings against a run's events, and against the nodes' state in a second run of the
// same seed, which Explain never sees.
type oracle struct {
	t       rapid.TB
	history *record.History
	replay  *sim.World
	events  map[oracleKey][]record.Event
	f       Finding // the one being checked
}

type oracleKey struct {
	group string
	kind  sentinel.EventKind
}

// checkRun runs one seed, checks every finding before folding, and returns those and the story.
func checkRun(t rapid.TB, plan *scenarios.Plan, seed uint64) ([]Finding, *Story) {
	result := sim.Record(plan, seed)
	o := &oracle{t: t, history: result, replay: sim.New(plan, seed, sim.Options{}), events: map[oracleKey][]record.Event{}}
	for _, e := range result.Events {
		key := oracleKey{e.Group, e.Kind}
		o.events[key] = append(o.events[key], e)
	}
	findings, story := newRun(result).tell(), Explain(result)
	checks := map[Kind]func(){
		Detection: o.detection, Agreement: o.agreement, Election: o.election, Selection: o.selection, Promotion: o.promotion,
		Repair: o.repair, Tilt: o.tilt, Timing: o.timing, Outage: o.outage, Masters: o.masters,
	}
	for _, o.f = range findings {
		o.wording()
		if check := checks[o.f.Kind]; check != nil && o.f.At > 0 {
			check()
		}
	}
	o.totals(findings)
	o.blocker(story)
	return findings, story
}

func (o *oracle) require(holds bool, what string) {
	o.t.Helper()
	if !holds {
		o.t.Fatalf("seed %d: not true that %s:\n%+v", o.history.Seed, what, o.f)
	}
}

// says requires that the sentences give these figures.
func (o *oracle) says(figures ...string) {
	o.t.Helper()
	all := o.f.Text + strings.Join(o.f.Details, " ")
	for _, figure := range figures {
		o.require(strings.Contains(all, figure), "it says "+figure)
	}
}

func (o *oracle) matching(kind sentinel.EventKind, match func(record.Event) bool) []record.Event {
	return slices.DeleteFunc(slices.Clone(o.events[oracleKey{o.f.Group, kind}]), func(e record.Event) bool { return !match(e) })
}

// logged requires that the finding's first node logged the event at the finding's time.
func (o *oracle) logged(kind sentinel.EventKind) record.Event {
	o.t.Helper()
	found := o.matching(kind, func(e record.Event) bool {
		return e.At == o.f.At && e.Node == o.f.Nodes[0] && (len(o.f.Nodes) < 2 || e.Subject == o.f.Nodes[1])
	})
	o.require(len(found) > 0, "it rests on a "+string(kind))
	return found[0]
}

func (o *oracle) ofEpoch(kind sentinel.EventKind) []record.Event {
	return o.matching(kind, func(e record.Event) bool { return e.Raw.Epoch == o.f.Epoch })
}

func (o *oracle) wording() {
	f := o.f
	o.require(0 <= f.At && f.At <= f.Until && f.Until <= o.history.Duration, "it lies within the run")
	o.require(strings.HasSuffix(f.Text, ".") && (f.Setting == "") == (f.Advice == ""), "it is complete")
	for _, line := range append([]string{f.Text}, f.Details...) {
		for _, flaw := range []string{"%!", "\n", "  ", "()", " .", ": )", moment(never)} {
			o.require(!strings.Contains(line, flaw), "it is free of "+flaw)
		}
	}
}

// stateAt gives a node's state at a moment no earlier than that of the finding before.
func (o *oracle) stateAt(at time.Duration, name string) record.NodeState {
	o.replay.RunUntil(at)
	state, _ := o.replay.Node(name)
	return state
}

func (o *oracle) detection() {
	f, e := o.f, o.logged(sentinel.SDown)
	o.require(f.Waited > f.Limit && f.Waited == millis(e.Raw.Why.Waited), "the wait passed its limit")
	o.says(moment(f.Waited), moment(f.Limit))
	judge, master := o.stateAt(f.At, f.Nodes[0]), o.stateAt(f.At, f.Nodes[1])
	cut := slices.Contains(judge.CutFrom, master.Name) || slices.Contains(master.CutFrom, judge.Name)
	unwell := master.Status != record.Running || master.Data.Refusal == "BUSY" || master.Data.Refusal == "paused"
	// What ended during the wait can no longer be seen.
	recent := slices.ContainsFunc(o.history.Steps, func(step record.FiredStep) bool {
		return step.Until <= f.At && step.Until >= f.At-f.Waited-time.Minute && step.Action != scenarios.Crash && step.Action != scenarios.PowerOff
	})
	switch f.Cause {
	case Crashed:
		o.require(master.Status == record.Down || master.Status == record.PoweredOff || recent, "the master is down")
	case Partitioned, PoweredOff, Gone:
		o.require(cut || master.Status == record.PoweredOff || master.Status == record.Absent || recent, "the master is out of reach")
	case Stalled:
		o.require(master.Data != nil && master.Data.Refusal != "" || recent, "the master is stalled")
	case ClaimsReplica:
		o.require(e.Raw.Why.Cause == sentinel.ClaimsToBeReplica, "it claims to be a replica")
	case SlowNetwork, RedialDelay, NoReply:
		o.require(!unwell && !cut || strings.Contains(strings.Join(f.Details, " "), ", also: "), "the master is well and within reach")
	}
}

func (o *oracle) agreement() {
	f := o.f
	if f.Cause != "" && !strings.Contains(f.Text, "(ODOWN)") {
		odowns := o.matching(sentinel.ODown, func(e record.Event) bool { return e.Subject == f.Nodes[1] && e.At >= f.At && e.At < f.Until })
		o.require(len(odowns) == 0, "no quorum formed")
		return
	}
	why := o.logged(sentinel.ODown).Raw.Why
	o.require(f.Count == int64(why.Agreeing) && f.Quorum == why.Quorum && f.Count >= f.Needed, "enough agreed")
	o.says(text.Count(f.Count, "sentinel"), "quorum is "+text.Number(f.Quorum))
}

func (o *oracle) election() {
	f := o.f
	if f.Cause == RetryDelay {
		o.require(f.RetryAt > f.At, "the wait was still running")
		return
	}
	tries := o.ofEpoch(sentinel.TryFailover)
	o.require(len(tries) > 0, "someone started an election in that epoch")
	if f.Cause == Forced {
		o.require(o.logged(sentinel.ElectedLeader).Raw.Why.Forced, "it was forced")
		return
	}
	o.require(f.Needed == int64(max(f.Quorum, f.Voters/2+1)), "the votes needed are the quorum or a majority")
	if len(f.Details) <= mostDetails {
		for _, try := range tries {
			o.says(try.Node + " asked for votes at " + moment(try.At))
		}
	}
	if f.Cause == "" {
		why := o.logged(sentinel.ElectedLeader).Raw.Why
		o.require(f.Count == int64(why.Votes) && f.Voters == why.Voters && f.Count >= f.Needed, "it had the votes")
		o.says(text.Count(f.Count, "vote"), "needs "+text.Number(f.Needed))
		return
	}
	o.require(len(o.ofEpoch(sentinel.ElectedLeader)) == 0, "nobody was elected")
	votes := o.matching(sentinel.VoteForLeader, func(e record.Event) bool { return e.Subject == f.Nodes[0] && e.At >= f.At && e.At <= f.Until })
	byEpoch, most := map[int64]int64{}, int64(0)
	for _, vote := range votes {
		byEpoch[vote.Raw.Epoch]++
		most = max(most, byEpoch[vote.Raw.Epoch])
	}
	o.require(f.Count <= most, "the votes were cast in one epoch")
	switch f.Cause {
	case SplitVote:
		o.require(len(tries) > 1 && f.Count < f.Needed, "several shared the votes")
	case StaleSentinels, NoMajority:
		o.says("needs " + text.Number(f.Needed))
	}
	o.retry(tries)
}

// retry requires that no candidate tried again sooner than the finding says, unless its wait was cleared.
func (o *oracle) retry(tries []record.Event) {
	for _, try := range tries {
		for _, again := range o.matching(sentinel.TryFailover, func(e record.Event) bool { return e.Node == try.Node && e.At > try.At }) {
			disturbed := slices.ContainsFunc(o.history.Steps, func(step record.FiredStep) bool { return step.At >= try.At && step.At <= again.At }) ||
				len(o.matching(sentinel.SwitchMaster, func(e record.Event) bool { return e.At >= try.At && e.At <= again.At })) > 0
			o.require(disturbed || again.At >= o.f.RetryAt-time.Millisecond, "no candidate tried again sooner")
		}
	}
}

func (o *oracle) selection() {
	if o.f.Cause == "" {
		ranking := o.logged(sentinel.SelectedReplica).Raw.Why.Ranking
		o.require(o.f.Count == int64(len(ranking)) && (len(ranking) == 1 || len(o.f.Details) > 0), "it tells of the other replicas")
		return
	}
	ranking := o.logged(sentinel.AbortNoGoodReplica).Raw.Why.Ranking
	o.require((o.f.Cause == NoKnownReplica) == (len(ranking) == 0), "the cause fits the leader's list")
	o.retry(o.ofEpoch(sentinel.TryFailover))
}

func (o *oracle) promotion() {
	if o.f.Cause == "" {
		o.logged(sentinel.PromotedReplica)
		return
	}
	promoted := slices.ContainsFunc(o.ofEpoch(sentinel.PromotedReplica), func(e record.Event) bool { return e.Node == o.f.Nodes[0] })
	o.require(!promoted && len(o.ofEpoch(sentinel.ElectedLeader)) > 0, "a leader promoted nobody")
}

func (o *oracle) repair() {
	o.logged(map[bool]sentinel.EventKind{true: sentinel.ConvertToReplica, false: sentinel.FixReplicaConfig}[strings.Contains(o.f.Text, "act as master")])
	o.require(o.f.Waited > o.f.Limit, "the wait passed its limit")
	o.says(moment(o.f.Waited), moment(o.f.Limit))
}

func (o *oracle) tilt() {
	o.logged(sentinel.Tilt)
	o.require(o.f.Cause != "" && (o.f.Waited < 0 || o.f.Waited > o.f.Limit), "a known cause made the ticks stray")
	o.says(moment(o.f.Waited))
}

var seconds = regexp.MustCompile(`[0-9.]+s\b`)

// timing requires that the phases lead from event to event, and add up to the whole.
func (o *oracle) timing() {
	i := slices.IndexFunc(o.history.Groups, func(g record.GroupResult) bool { return g.Name == o.f.Group })
	phases := o.history.Groups[i].Failover
	at := func(kind sentinel.EventKind, when time.Duration) bool {
		return when <= 0 || len(o.matching(kind, func(e record.Event) bool { return e.At.Truncate(time.Millisecond) == when })) > 0
	}
	detected := phases.Start.Truncate(time.Millisecond) + phases.Detect
	elected := detected + phases.Agree + phases.Elect
	o.require(phases.Detect == 0 || at(sentinel.SDown, detected), "detection ends at a +sdown")
	o.require(phases.Agree == 0 || at(sentinel.ODown, detected+phases.Agree), "agreement ends at an +odown")
	o.require(at(sentinel.ElectedLeader, elected), "the election ends at an +elected-leader")
	o.require(elected+phases.Promote == o.logged(sentinel.PromotedReplica).At.Truncate(time.Millisecond), "the phases add up")
	_, took, _ := strings.Cut(o.f.Text, " took ")
	var printed []time.Duration
	for _, figure := range seconds.FindAllString(took, 5) {
		length, _ := time.ParseDuration(figure)
		printed = append(printed, length)
	}
	o.require(printed[0] == phases.Time(), "it gives the whole")
	o.require(phases.Forced || printed[0] == printed[1]+printed[2]+printed[3]+printed[4], "the phases add up as printed")
}

func (o *oracle) outage() {
	i := slices.IndexFunc(o.history.Clients, func(c record.ClientResult) bool { return c.Name == o.f.Nodes[0] })
	client := o.history.Clients[i]
	o.require(o.f.Waited == client.Outage && o.f.Count <= client.Writes.Failed, "it is the client's longest wait")
	o.says(moment(client.Outage))
}

func (o *oracle) masters() {
	for _, name := range o.f.Nodes {
		if state := o.stateAt(o.f.At, name); o.f.Until > o.f.At+time.Millisecond {
			o.require(state.Data != nil && state.Data.Role == sentinel.Master, name+" is a master")
		}
	}
}

// totals requires that nothing is left out.
func (o *oracle) totals(findings []Finding) {
	var lost int64
	var twoMasters, intervals time.Duration
	promotions := 0
	for _, f := range findings {
		switch {
		case f.Kind == Loss:
			lost += f.Count
		case f.Kind == Masters:
			twoMasters += f.Waited
		case f.Kind == Promotion && f.Cause == "":
			promotions++
		}
	}
	for _, g := range o.history.Groups {
		intervals += g.TwoMasters
	}
	o.f = Finding{}
	o.require(lost == o.history.Writes.Lost, "every lost write is told")
	o.require(twoMasters == intervals, "all the time with two masters is told")
	o.require(promotions == o.history.Failovers || o.history.Unsettled > 0, "every failover is told")
}

func (o *oracle) blocker(story *Story) {
	o.require(story.Blocker != nil || o.history.Failovers > 0, "a run with no failover has a blocker")
	if story.Blocker == nil {
		return
	}
	o.f = *story.Blocker
	o.wording()
	o.require(strings.HasPrefix(o.f.Text, "No failover") && o.f.Cause != "", "the blocker has a cause")
	downs := o.matching(sentinel.SDown, func(e record.Event) bool { return e.Raw.Subject.Role == sentinel.Master })
	switch o.f.Cause {
	case NotNeeded:
		o.require(len(downs) == 0 && o.history.Elections == 0, "nobody doubted the master")
	case BackInTime, RunEnded:
		// A count starts with the next PING, and ends at a tick.
		o.require(o.f.Limit == 0 || o.f.Waited <= o.f.Limit+2*time.Second, "the wait had not run out")
	}
}
