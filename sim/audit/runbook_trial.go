package audit

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// runbookTrial is one failure at one point of a runbook, with one seed.
type runbookTrial struct {
	failure
	*course
	class   string // the failure by role, such as "the master's host loses power". It is the same at every point
	point   int    // the number of steps that have fired. The last point is a while after the last step
	at      time.Duration
	outcome run
	halted  bool             // the runbook did not come to its end
	added   []scenarios.Step // the failure and its repair
}

// course is a runbook's run in which nothing fails.
type course struct {
	plan       *scenarios.Plan
	seed       uint64
	result     *record.Result
	longestGap time.Duration // between two steps
}

// player runs one plan, with failures applied from code. A step at the same time in the file gives the same run.
type player struct {
	*sim.World
	*deployment
}

// fired counts the runbook's steps that have fired.
func (p player) fired() (count int, last time.Duration) {
	for _, step := range p.Steps() {
		if step.Index >= 0 {
			count, last = count+1, step.Until
		}
	}
	return count, last
}

// writesFlow runs for a moment, and reports whether each running client that follows the sentinels could write.
func (p player) writesFlow() bool {
	before := map[string]int64{}
	for _, client := range p.clients {
		if state, _ := p.Node(client.Name); state.Client != nil && !client.Client.Pinned {
			before[client.Name] = state.Client.Acked
		}
	}
	p.RunUntil(p.Now() + p.pollEvery())
	return !slices.ContainsFunc(p.clients, func(client *scenarios.Node) bool {
		acked, counts := before[client.Name]
		state, _ := p.Node(client.Name)
		return counts && state.Client != nil && state.Client.Acked == acked
	})
}

// runToRest goes on until the runbook has ended or halted and the group is whole, or until neither can
// be hoped for. A step that is not due for longestGap is still to come.
func (p player) runToRest(steps int, longestGap, deadline time.Duration) {
	const calm = 12 * time.Second // for each sentinel to have read INFO again
	began, wholeSince := p.Now(), p.Now()
	for p.Now() < deadline {
		if !p.writesFlow() || !p.Redundant() {
			wholeSince = p.Now()
		}
		count, last := p.fired()
		quietSince, wait := max(began, last), calm
		if count < steps {
			wait += longestGap + p.failoverTimeout
		}
		if now := p.Now(); now-max(quietSince, wholeSince) > wait || now-quietSince > wait+p.patience {
			return
		}
	}
}

func (t *runbookTrial) run(w *sim.World) error {
	p := player{w, t.in}
	apply := func(step scenarios.Step) error {
		step.At = w.Now()
		t.added = append(t.added, step)
		return w.Apply(step)
	}
	w.RunUntil(t.at)
	before := w.State()
	if t.fault == Crash || t.fault == Restart {
		t.targets = t.nodes.names() // not those of a host that are down already
	}
	step := t.steps(true)[0]
	if t.fault == Freeze {
		step.For = t.in.hold
	}
	if err := apply(step); err != nil {
		return err
	}
	struck, waited := w.Steps()[len(w.Steps())-1].Nodes, false
	if t.lasts() {
		w.RunUntil(t.at + t.in.hold)
		for limit := w.Now() + t.in.patience; t.fault != Freeze && !waited && !p.writesFlow(); {
			waited = w.Now() >= limit
		}
	}
	if repair, needed := t.repair(w, before, struck); needed {
		if err := apply(repair); err != nil {
			return err
		}
	}
	repairedAt := w.Now()
	p.runToRest(len(t.plan.Scenario.Steps), t.longestGap, t.plan.Scenario.Duration)
	count, _ := p.fired()
	t.halted, t.outcome = count < len(t.plan.Scenario.Steps), t.summarise(w.FinishNow(), waited, repairedAt)
	return nil
}

// repair starts what the failure has ended, unless the runbook has since taken it down for its own reasons.
func (t *runbookTrial) repair(w *sim.World, before []record.NodeState, struck []string) (step scenarios.Step, needed bool) {
	if t.fault == Cut {
		return scenarios.Step{Action: scenarios.Heal}, true
	} else if !t.lasts() || t.heals() {
		return step, false
	}
	step.Action = scenarios.Join
	for _, name := range struck {
		i, _ := t.plan.Index(name)
		if before[i].Status == record.Running && !slices.ContainsFunc(w.Steps(), func(s record.FiredStep) bool {
			return s.Index >= 0 && s.At > t.at && s.Action.Is(scenarios.EndsProcess) && slices.Contains(s.Nodes, name)
		}) {
			step.Targets = append(step.Targets, name)
		}
	}
	return step, step.Targets != nil
}

func (t *runbookTrial) summarise(result *record.Result, waited bool, repairedAt time.Duration) run {
	r := (&runner{failure: t.failure, plan: t.plan}).summarise(result)
	if r.retried = result.SplitVotes > 0; !result.NotRedundant {
		r.redundancy = max(0, result.Groups[0].RedundantFrom-repairedAt)
	}
	if r.broken = ""; waited {
		r.outage, r.waited, r.unrecovered = Forever, t.heals() && !r.unrecovered, !t.heals() || r.unrecovered
	}
	if i := slices.IndexFunc(result.Failures, func(f record.Failure) bool { return f.Invariant }); i >= 0 {
		r.broken = result.Failures[i].Check
	}
	return r
}

// scenario gives the trial as an ordinary scenario. One in which only the repair brings writes back ends before that.
func (t *runbookTrial) scenario() *scenarios.Scenario {
	s := t.plan.Scenario.Clone()
	s.Seed, s.Description, s.Duration = &t.seed, t.class, t.outcome.duration
	if s.Steps = append(s.Steps, t.added...); t.outcome.stuck() && !t.outcome.staysDown && len(t.added) > 1 {
		s.Steps, s.Duration = s.Steps[:len(s.Steps)-1], t.added[1].At
	}
	for i := range s.Steps {
		s.Duration = max(s.Duration, s.Steps[i].At)
	}
	return s
}

// trialsAt lists the failures that the running nodes can meet. The world is at that point of the course.
func trialsAt(w *sim.World, d *deployment, c *course, point int, faults []Fault) (trials []*runbookTrial) {
	states := w.State()
	runs := func(n *scenarios.Node) bool { return states[d.Members[n.Name][0]].Status == record.Running }
	masters := d.servers.where(func(n *scenarios.Node) bool { return isData(n) && w.Master(n.Group) == n.Name })
	all := failuresOf(d, faults)
	for _, client := range d.clients { // it reads its settings again, and forgets the sentinels that it has learned of
		if slices.Contains(faults, Restart) {
			all = append(all, failure{in: d, fault: Restart, targets: []string{client.Name}, nodes: nodes{client}})
		}
	}
	for _, f := range all {
		if f.fault == Freeze || f.fault == Liveness {
			f.nodes, f.targets = masters, masters.names()
		}
		if f.nodes = f.nodes.where(runs); len(f.nodes) > 0 && !f.successor && !f.slowLookups && f.fault != Stall {
			trials = append(trials, &runbookTrial{failure: f, course: c, class: f.class(f.hits(masters) > 0), point: point, at: w.Now()})
		}
	}
	return trials
}

// class names a failure by roles.
func (f failure) class(hitsMaster bool) string {
	subject := "a " + f.in.role(f.nodes[0])
	switch {
	case f.fault == Pair && hitsMaster:
		subject = "the master's host and another"
	case f.fault == Pair:
		subject = "two other hosts"
	case f.place != "" && hitsMaster:
		subject = "the master's " + f.place
	case f.place != "":
		subject = "another " + f.place
	case hitsMaster:
		subject = "the master"
	case isData(f.nodes[0]):
		subject = "a replica"
	}
	return cmp.Or(f.containerClass(subject), subject+" "+faultVerbs[f.fault])
}
