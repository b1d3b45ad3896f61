package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// MaxRunbookSteps bounds a runbook's audit, whose time grows as the square of their number.
const MaxRunbookSteps = 300

// RunbookReport is the outcome of a runbook's audit.
type RunbookReport struct {
	Name       string
	Model      int
	Objectives Objectives
	Facts      Facts // of the deployment before the first step
	Runs       int
	Unknowns   []string

	// Scenario is the deployment with the runbook, and Plain its run in which nothing fails.
	Scenario *scenarios.Scenario
	Plain    *record.Result
	// Faults are what goes wrong in a run in which nothing fails. If the runbook does not come to its
	// end, or leaves the group broken, no failure is tried.
	Faults []string
	Tried  bool
	Missed []Objective // by the runs in which nothing fails

	// During and Afterwards are the failures that do more harm than before the runbook, or miss a limit.
	During, Afterwards []*Exposure
	BadBefore          []string // failures that stop writes until repair, or lose data, even without the runbook
	Halts              int      // runs in which a failure kept a step from firing
}

// Rows lists the exposures by their numbers.
func (r *RunbookReport) Rows() []*Exposure { return slices.Concat(r.Afterwards, r.During) }

// LessSafe reports whether some failure does more harm after the runbook than before it.
func (r *RunbookReport) LessSafe() bool {
	return slices.ContainsFunc(r.Afterwards, func(e *Exposure) bool { return e.Worse })
}

// Passed reports whether the runbook does no harm by itself, leaves the group as safe, and meets the objectives.
func (r *RunbookReport) Passed() bool {
	missed := slices.ContainsFunc(r.Rows(), func(e *Exposure) bool { return e.Missed != nil || e.Broken != "" })
	return r.Faults == nil && r.Missed == nil && !r.LessSafe() && !missed && (!r.Objectives.Any() || r.Unknowns == nil)
}

// RunRunbook runs a runbook as it is, and then with each failure after each step and after its end.
// It compares each with the same failure before the first step. Options.Seeds is 1 unless set.
func RunRunbook(ctx context.Context, plan *scenarios.Plan, runbook Runbook, options Options) (*RunbookReport, error) {
	if err := runbook.check(); err != nil {
		return nil, err
	}
	options.Seeds = cmp.Or(options.Seeds, 1)
	if len(options.Faults) == 0 {
		options.Faults = slices.DeleteFunc(slices.Clone(Faults), func(f Fault) bool { return f == Pair && !options.Objectives.Pairs })
	}
	if options.Faults = slices.DeleteFunc(slices.Clone(options.Faults), func(f Fault) bool { return f == Manual }); len(options.Faults) == 0 {
		return nil, errors.New("a failover by hand is not tried during a runbook: give other --faults")
	}
	return explore.Guard(plan.Seed, func() (*RunbookReport, error) { return newAuditor(ctx, plan, options).runRunbook(plan, runbook) })
}

func (a *auditor) runRunbook(plan *scenarios.Plan, runbook Runbook) (*RunbookReport, error) {
	d, err := a.runbookDeployment(plan, runbook)
	if err != nil {
		return nil, err
	}
	report := &RunbookReport{Name: cmp.Or(runbook.Builtin, cmp.Or(runbook.From, plan.Scenario).Name), Model: sim.ModelVersion, Objectives: a.Objectives}
	report.Unknowns, report.Facts = a.runbookUnknowns(), factsAtStart(d)
	trials, err := a.plainRuns(d, report)
	if err != nil || trials == nil || a.PlainOnly {
		return report, err
	}
	before, err := a.trialsBefore(d)
	if err == nil {
		err = a.runTrials(slices.Concat(before, trials))
	}
	if err != nil {
		return nil, err
	}
	report.Tried, report.Runs = true, a.runs
	return report, a.judge(report, before, trials)
}

func (a *auditor) runbookDeployment(plan *scenarios.Plan, runbook Runbook) (*deployment, error) {
	source, err := newSource(plan, a.Load)
	if err != nil {
		return nil, err
	}
	s, err := source.runbookScenario(runbook)
	if err == nil {
		dropFuture(s)
		err = checkRunbook(s)
	}
	if err != nil {
		return nil, err
	}
	s.Expect, s.Replay = scenarios.Expect{}, nil
	d, err := newDeployment(s, habits{})
	if err == nil && (len(d.sentinels) == 0 || len(d.servers) > MaxServers) {
		err = fmt.Errorf("a runbook's audit takes a sentinel at least, and %d data nodes and sentinels at most", MaxServers)
	}
	return d, err
}

func (a *auditor) runbookUnknowns() []string {
	unknowns := slices.Clone(a.Unknowns)
	if a.ClientAssumed && a.Load.Client == "" {
		unknowns = append(unknowns, "the client library is not known (give --client)")
	}
	if a.DataSizeAssumed && a.Load.DataSize == 0 {
		unknowns = append(unknowns, "the size of the data is not known (give --data-size)")
	}
	if a.RateAssumed && a.Load.Rate == 0 && a.Objectives.MaxLostWrites != nil {
		unknowns = append(unknowns, "the rate of writes is not known (give --rate)")
	}
	return unknowns
}

func factsAtStart(d *deployment) Facts {
	present := *d
	for _, list := range []*nodes{&present.servers, &present.replicas, &present.sentinels} {
		*list = list.where(func(n *scenarios.Node) bool { return !n.Absent })
	}
	return factsOf(&present)
}

// longer gives the plan of a scenario with time for a failure, its repair, and the rest of the runbook.
func (d *deployment) longer(s *scenarios.Scenario) (*scenarios.Plan, error) {
	s.Duration = min(2*s.Duration+4*d.patience+time.Hour, scenarios.MaxDuration)
	return s.Resolve()
}

// plainRuns runs the runbook with no failure, and lists the trials along its course. It gives none if that goes badly.
func (a *auditor) plainRuns(d *deployment, report *RunbookReport) (trials []*runbookTrial, err error) {
	plan, err := d.longer(d.Scenario.Clone())
	if err != nil {
		return nil, err
	}
	steps, limit := len(plan.Scenario.Steps), d.Scenario.Duration
	for seed := a.firstSeed; seed < a.firstSeed+uint64(a.Seeds); seed++ {
		w := sim.New(plan, seed, sim.Options{Context: a.ctx})
		p, c := player{w, d}, &course{plan: plan, seed: seed}
		for count := 0; count < steps && w.Now() < limit; count, _ = p.fired() {
			w.RunUntil(min(w.Now()+time.Second, limit))
		}
		if count, _ := p.fired(); count == steps {
			p.runToRest(steps, 0, plan.Scenario.Duration)
		}
		c.result, a.runs = w.FinishNow(), a.runs+1
		faults, broken := plainFaults(d, c.result)
		if report.Plain == nil || report.Faults == nil && faults != nil {
			report.Plain, report.Faults, report.Scenario, report.Runs = c.result, faults, d.Scenario.Clone(), a.runs
			report.Scenario.Seed, report.Scenario.Duration = &c.seed, c.result.Duration
		}
		if broken {
			return nil, nil
		}
		plain := failure{in: d, fault: Stall}
		report.Missed = union(report.Missed, a.Objectives.missedLimits(plain, plain.figures(c.plainRun(d))))
		if trials = append(trials, a.trialsAlong(d, c)...); trials == nil {
			return nil, errors.New("none of the --faults can happen to this deployment: give others")
		}
	}
	return trials, nil
}

func (c *course) plainRun(d *deployment) run {
	return (&runbookTrial{failure: failure{in: d, fault: Restart}, course: c}).summarise(c.result, false, c.result.Duration)
}

// plainFaults says what is wrong with a run in which nothing failed, and whether that leaves nothing to audit.
func plainFaults(d *deployment, r *record.Result) (faults []string, broken bool) {
	if len(r.Skipped) > 0 {
		faults, broken = append(faults, r.Skipped[0].String()), true
	} else if r.Unrecovered {
		faults, broken = append(faults, "a client cannot write at the end"), true
	} else if r.NotRedundant && len(d.replicas) > 0 {
		faults, broken = append(faults, "at the end there is not one master with its replicas in sync"), true
	}
	if i := slices.IndexFunc(r.Replies, func(reply record.Reply) bool { return reply.Error && !strings.HasPrefix(reply.Lines[0], "no reply") }); i >= 0 {
		faults = append(faults, fmt.Sprintf("%s refuses %s: %s", r.Replies[i].Node, r.Replies[i].Command, r.Replies[i].Lines[0]))
	}
	if r.Writes.Lost > 0 {
		faults = append(faults, fmt.Sprintf("it loses acknowledged writes: %d of %d", r.Writes.Lost, r.Writes.Acked))
	}
	return faults, broken
}

// trialsAlong lists the trials just after each step, and at the end.
func (a *auditor) trialsAlong(d *deployment, c *course) (trials []*runbookTrial) {
	const justAfter = 500 * time.Microsecond // the next step that waits comes a millisecond later at the soonest
	w, steps := sim.New(c.plan, c.seed, sim.Options{Context: a.ctx}), ownSteps(c.result)
	for i, step := range steps {
		if i > 0 {
			c.longestGap = max(c.longestGap, step.At-steps[i-1].At)
		}
		if i == len(steps)-1 || steps[i+1].At > step.At+justAfter {
			w.RunUntil(step.At + justAfter)
			trials = append(trials, a.unlike(trialsAt(w, d, c, i+1, a.Faults), w, steps)...)
		}
	}
	w.RunUntil(c.result.Duration)
	return append(trials, a.unlike(trialsAt(w, d, c, len(steps)+1, a.Faults), w, steps)...)
}

// ownSteps leaves out what a controller did.
func ownSteps(r *record.Result) []record.FiredStep {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(step record.FiredStep) bool { return step.Index < 0 })
}

// trialsBefore lists the failures of the deployment as it is at first. They take more seeds, so that
// bad luck during the runbook is not blamed on it.
func (a *auditor) trialsBefore(d *deployment) (trials []*runbookTrial, err error) {
	const leastSeeds = 8
	s := d.Scenario.Clone()
	s.Steps = nil
	plan, err := d.longer(s)
	if err != nil {
		return nil, err
	}
	for i := range plan.Nodes {
		plan.Nodes[i] = d.Nodes[i] // those that the runbook adds stay absent
	}
	for seed := a.firstSeed; seed < a.firstSeed+uint64(max(a.Seeds, leastSeeds)); seed++ {
		w := sim.New(plan, seed, sim.Options{Context: a.ctx})
		w.RunUntil(faultAt)
		trials = append(trials, trialsAt(w, d, &course{plan: plan, seed: seed}, 0, a.Faults)...)
	}
	return trials, nil
}

func (a *auditor) runTrials(trials []*runbookTrial) error {
	newWorker := func() explore.Worker[struct{}] {
		worlds := map[*scenarios.Plan]*sim.World{}
		return func(n uint64) (struct{}, error) {
			t := trials[n-1]
			if w := worlds[t.plan]; w != nil {
				w.Reset(t.seed)
			} else {
				worlds[t.plan] = sim.New(t.plan, t.seed, sim.Options{Context: a.ctx})
			}
			return struct{}{}, t.run(worlds[t.plan])
		}
	}
	return explore.InOrder(a.ctx, explore.FirstSeeds(uint64(len(trials))), a.Workers, newWorker, func(n uint64, _ struct{}) error {
		if a.runs++; a.Progress != nil {
			a.Progress(Progress{Stage: "auditing the runbook", Done: int(n), Total: len(trials), Runs: a.runs})
		}
		return nil
	})
}

func union[T cmp.Ordered](a, b []T) []T {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
