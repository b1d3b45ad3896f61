package audit

import (
	"context"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// run is what one seed gave.
type run struct {
	seed     uint64
	duration time.Duration
	forGood  bool // the failure had to go on past the hold to show whether writes come back without its end
	partial  bool // it was stopped when writes were back, so it tells only of the outage

	outage, outageFrom      time.Duration
	promotedAt              time.Duration // in the first failover; 0 if there was none
	refused                 time.Duration // of the outage, the time in which a master lacked replicas
	clientLag               time.Duration // of the outage, the time after the promotion
	twoMasters, twoWritable time.Duration // a replica that takes writes is no master
	redundancy              time.Duration
	acked, lost             int64
	failovers, elections    int
	probeKills              int

	waited, unrecovered bool
	staysDown           bool // even after the end of the failure
	retried             bool // there was more than one round of elections
	restless            bool // in the end some sentinel marks the master down, or names another
	lostFromStart       bool
	lossGrows           bool // the old master took writes for as long as it was cut off
	broken              string
}

func (r run) hadSplitVote() bool { return r.retried && !r.stuck() }

func (r run) stuck() bool { return r.waited || r.unrecovered }

// runner runs a failure with one seed after another, each for no longer than it takes to tell.
type runner struct {
	failure
	ctx      context.Context
	plan     *scenarios.Plan     // of any of the worlds, which have the same nodes
	worlds   map[bool]*sim.World // by whether the failure goes on for good
	hopeless hopeless
}

// hopeless is how a run went whose writes did not come back, however long the failure went on.
type hopeless struct {
	seen, election bool
	failovers      int
}

func (r *runner) world(seed uint64, forGood bool) (*sim.World, error) {
	if w := r.worlds[forGood]; w != nil {
		w.Reset(seed)
		return w, nil
	}
	plan, err := r.scenario(r.over()+r.in.patience, forGood).Resolve()
	if err != nil {
		return nil, err
	}
	if r.worlds == nil {
		r.worlds = map[bool]*sim.World{}
	}
	r.plan, r.worlds[forGood] = plan, sim.New(plan, seed, sim.Options{Context: r.ctx})
	return r.worlds[forGood], nil
}

// run goes through the failure and its repair, until the group is whole again. If writes are back
// by stopBy, it stops there. With skipSync it does not wait for the replicas, once there is one master.
func (r *runner) run(seed uint64, stopBy time.Duration, skipSync bool) (run, error) {
	return explore.Guard(seed, func() (run, error) {
		w, err := r.world(seed, false)
		if err != nil {
			return run{}, err
		}
		if stopBy > 0 && r.writesResume(w, faultAt+time.Second, stopBy) {
			early := r.summarise(w.FinishNow())
			early.partial, early.redundancy, early.unrecovered, early.staysDown = true, 0, false, false
			return early, nil
		}
		waited := r.lasts() && !r.writesResume(w, r.over()-r.in.pollEvery()-time.Millisecond, r.over()-time.Millisecond)
		restless := r.runUntilWhole(w, skipSync)
		settled, whole := w.PodsSettled(), r.summarise(w.FinishNow())
		if r.awaitsPods() && !settled {
			whole.redundancy = Forever
		}
		if whole.restless = restless; skipSync && !whole.stuck() && whole.duration < r.over()+r.in.patience {
			whole.redundancy = 0
		}
		if !waited {
			return whole, nil
		}
		return r.withoutRepair(whole)
	})
}

// withoutRepair learns whether writes that were not back by the end of the hold come back later.
func (r *runner) withoutRepair(repaired run) (run, error) {
	d, stuck := r.in, repaired
	stuck.forGood, stuck.outage, stuck.duration = true, Forever, r.over()+d.patience
	stuck.waited, stuck.unrecovered = r.heals() && !repaired.unrecovered, !r.heals() || repaired.unrecovered
	like := hopeless{seen: true, election: stuck.elections > 0, failovers: stuck.failovers}
	if r.hopeless == like {
		return stuck, nil
	}
	w, err := r.world(repaired.seed, true)
	if err != nil {
		return run{}, err
	}
	if !r.writesResume(w, r.over()-time.Millisecond, stuck.duration) {
		r.hopeless = like
		return stuck, nil
	}
	late := r.summarise(w.FinishNow())
	late.forGood, late.unrecovered, late.redundancy = true, repaired.unrecovered, repaired.redundancy
	if r.fault == Cut && r.hitsMaster() { // so that losses compare, each is that of one hold
		late.lost, late.lossGrows = repaired.lost, late.lossGrows || repaired.lossGrows
	}
	late.twoMasters, late.twoWritable = repaired.twoMasters, repaired.twoWritable
	return late, nil
}

// pollEvery is a time within which a client that is well has a write acknowledged.
func (d *deployment) pollEvery() time.Duration { return 2 * d.unnoticed() }

// writesResume runs from one time until every client has writes acknowledged, or until the deadline.
func (r *runner) writesResume(w *sim.World, from, deadline time.Duration) bool {
	w.RunUntil(from)
	for from = w.Now(); from < deadline; from = w.Now() {
		if r.writesFlow(w, min(from+r.in.pollEvery(), deadline)) {
			return true
		}
	}
	return false
}

// writesFlow runs until a time, and reports whether each client had a write acknowledged meanwhile.
func (r *runner) writesFlow(w *sim.World, until time.Duration) bool {
	acked := func(client *scenarios.Node) int64 {
		state, _ := w.Node(client.Name)
		return state.Client.Acked
	}
	before := make([]int64, len(r.in.clients))
	for i, client := range r.in.clients {
		before[i] = acked(client)
	}
	w.RunUntil(until)
	for i, client := range r.in.clients {
		if acked(client) == before[i] {
			return false
		}
	}
	return true
}

// runUntilWhole runs past the end of the failure until writes flow, the replicas are in sync and the
// sentinels are at rest, or until the run's time is up. It reports whether only the sentinels were not.
func (r *runner) runUntilWhole(w *sim.World, skipSync bool) (restless bool) {
	const (
		firstEffects = 2 * time.Second
		longestDoubt = 35 * time.Second // a sentinel that has not come to rest by then never will
	)
	w.RunUntil(r.over() + firstEffects)
	for end, wholeSince := r.over()+r.in.patience, w.Now(); w.Now() < end; {
		if !r.writesFlow(w, w.Now()+r.in.pollEvery()) || !w.Redundant() && (!skipSync || !r.hasOneMaster(w)) || r.awaitsPods() && !w.PodsSettled() {
			wholeSince = w.Now()
		} else if rest := w.SentinelsRest(); rest || w.Now()-wholeSince > longestDoubt {
			return !rest
		}
	}
	return false
}

func (r *runner) hasOneMaster(w *sim.World) bool {
	return len(r.in.all.where(func(n *scenarios.Node) bool {
		if !isData(n) {
			return false
		}
		state, _ := w.Node(n.Name)
		return state.Data != nil && state.Data.Role == sentinel.Master
	})) == len(r.in.Groups)
}

func (r *runner) summarise(result *record.Result) run {
	s := run{
		seed: result.Seed, duration: result.Duration, outage: result.Outage, acked: result.Writes.Acked,
		twoMasters: result.TwoMasters, twoWritable: min(result.TwoWritable, result.TwoMasters), redundancy: result.Redundancy,
		failovers: result.Failovers, elections: result.Elections + result.Unsettled, retried: result.Rounds > 1,
	}
	if f := result.Failover; f != nil {
		s.promotedAt = f.Start + f.Time()
	}
	if r.replacesPods() { // each master in turn may hand over, in a round of its own
		s.retried = s.retried && s.outage > 2*r.in.failoverTimeout
	}
	if result.NotRedundant {
		s.redundancy = Forever
	} else if r.fault == None {
		s.redundancy = 0
	} else if len(r.in.Workloads) > 0 && len(result.Groups) == 1 { // the last step may be the controller's
		s.redundancy = max(0, result.Groups[0].RedundantFrom-r.over())
	}
	for _, step := range result.Steps {
		s.probeKills += oneIf(step.Actor == record.Probe)
	}
	for _, client := range result.Clients {
		if s.lost += r.lostAtFullRate(client); client.Pinned {
			s.lossGrows = s.lossGrows || r.lostUntilTheEnd(client, min(r.over(), result.Duration))
		} else {
			r.addClient(&s, client, result)
		}
	}
	for _, group := range result.Groups {
		s.unrecovered = s.unrecovered || slices.ContainsFunc(group.Intervals, func(interval record.Interval) bool {
			return interval.Kind == record.TwoMasters && interval.To >= result.Duration
		})
	}
	s.staysDown = s.staysDown || s.unrecovered && !r.lasts()
	if len(result.Failures) > 0 {
		s.broken = result.Failures[0].Check
	}
	return s
}

// lostAtFullRate counts a client's lost writes. Where dropped packets made it miss ticks, it adds the
// writes that an application with many connections would have made, and lost, meanwhile.
func (r *runner) lostAtFullRate(client record.ClientResult) int64 {
	const longestRetransmission = 4 * time.Second
	config := r.plan.Nodes[r.plan.Members[client.Name][0]].Client
	var ticks int64
	for i, span := range client.Spans {
		if span.Fate != record.Lost {
			continue
		}
		from := span.From - config.WriteEvery
		if i > 0 && client.Spans[i-1].Fate == record.Lost && span.From-client.Spans[i-1].To < longestRetransmission {
			from = client.Spans[i-1].To
		}
		ticks += int64((span.To - from).Round(config.WriteEvery) / config.WriteEvery)
	}
	return max(client.Writes.Lost, ticks*config.Pipeline)
}

// lostUntilTheEnd reports whether writes that the master took as late as the end of the cut were lost.
func (r *runner) lostUntilTheEnd(neighbour record.ClientResult, end time.Duration) bool {
	return end >= r.over() && slices.ContainsFunc(neighbour.Spans, func(span record.WriteSpan) bool {
		return span.Fate == record.Lost && span.From < end && span.To > end-r.in.pollEvery()
	})
}

func (r *runner) addClient(s *run, client record.ClientResult, result *record.Result) {
	first := slices.IndexFunc(client.Spans, func(span record.WriteSpan) bool { return span.Fate != record.Failed })
	s.lostFromStart = s.lostFromStart || first >= 0 && client.Spans[first].Fate == record.Lost
	if client.Waiting > r.in.pollEvery() {
		s.unrecovered, s.staysDown, s.outage = true, true, Forever
	}
	if client.Outage != result.Outage {
		return
	}
	from, until := client.OutageFrom, client.OutageFrom+client.Outage
	s.outageFrom, s.refused = from, 0
	for _, span := range client.Spans {
		replaced := result.Failover != nil && span.Node != result.Master
		if !replaced && (span.Cause == "NOREPLICAS" || span.Cause == "WAIT") {
			s.refused += max(0, min(span.To, until)-max(span.From, from))
		}
	}
	if result.Failover != nil {
		s.clientLag = max(0, until-max(from, s.promotedAt)-s.refused)
	}
}
