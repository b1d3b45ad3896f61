package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// Goal is a measure whose worst case the fuzzer can hunt for.
type Goal string

// Two of the Goals.
const (
	MostLostWrites Goal = "lost-writes"
	LongestOutage  Goal = "outage"
)

// Goals lists them all: LongestOutage, and each key of expect: that bounds a measure.
func Goals() []string {
	goals := []string{string(LongestOutage)}
	for _, m := range record.Measures(0) {
		if key := m.Row().Expect; key != "" {
			goals = append(goals, key)
		}
	}
	return goals
}

// Measure is the goal's, if it is one of Goals.
func (g Goal) Measure() (record.Measure, bool) {
	if g == LongestOutage {
		return record.Outage, true
	}
	m, found := record.MeasureExpected(string(g))
	return m, found && m < record.MeasureCount
}

func (g Goal) score(result *record.Result) int64 {
	if m, ok := g.Measure(); ok && m.Of(&result.Outcome) != Never {
		return m.Exact(&result.Outcome)
	}
	return 0
}

// FuzzJob is all that decides a search's cases. It can be sent to another machine as JSON.
type FuzzJob struct {
	// Scenario is the text of a scenario file, whose cluster and settings every case then has. Without
	// one, each case draws its own.
	Scenario string `json:"scenario,omitempty"`
	Seed     uint64 `json:"seed"`
	// Faults are the kinds to draw: by default the Accidents with a scenario, and all FaultKinds without.
	Faults   []scenarios.Action `json:"faults,omitempty"`
	MaxSteps int                `json:"max_steps,omitempty"`
	Maximize Goal               `json:"maximize,omitempty"`
	// Trap names one of diagnose.Traps, which then counts as a failure.
	Trap string `json:"trap,omitempty"`
}

// Fuzzer runs the cases of a job. It is safe for concurrent use.
type Fuzzer struct {
	FuzzJob
	// Expect is what each case is held to, besides the invariants and, unless it has a converges of its
	// own, converging sooner or later.
	Expect scenarios.Expect

	space Space
	base  *scenarios.Plan // nil if clusters are drawn
	ctx   context.Context // nil if nothing stops its runs
}

// WithContext returns a copy whose runs stop when the context ends. Its cause is then the error.
func (f *Fuzzer) WithContext(ctx context.Context) *Fuzzer {
	bound := *f
	bound.ctx = ctx
	return &bound
}

// NewFuzzer checks a job.
func NewFuzzer(job FuzzJob) (*Fuzzer, error) {
	f := &Fuzzer{FuzzJob: job, space: Space{Actions: job.Faults, MaxSteps: job.MaxSteps}}
	for _, kind := range job.Faults {
		if !slices.Contains(FaultKinds, kind) {
			return nil, fmt.Errorf("unknown kind of fault %q; the kinds are %s", kind, strings.Join(texts(FaultKinds), ", "))
		}
	}
	switch {
	case job.MaxSteps < 0 || job.MaxSteps > MaxFuzzSteps:
		return nil, fmt.Errorf("a case can have from 1 to %d steps", MaxFuzzSteps)
	case job.Maximize != "" && !slices.Contains(Goals(), string(job.Maximize)):
		return nil, fmt.Errorf("cannot maximize %q", job.Maximize)
	case job.Trap != "" && trapSummaries[job.Trap] == "":
		return nil, fmt.Errorf("unknown trap %q; the traps are %s", job.Trap, strings.Join(slices.Sorted(maps.Keys(trapSummaries)), ", "))
	case job.Scenario == "":
		f.Expect.Settles = job.Maximize == "" // a user's cluster may be unsettled by design
		return f, nil
	}
	scenario, err := scenarios.Parse("scenario", []byte(job.Scenario))
	if err != nil {
		return nil, err
	}
	if len(job.Faults) == 0 {
		f.space.Actions = slices.Concat(Accidents, podFaults)
	}
	if job.Maximize == "" {
		f.Expect = lasting(scenario.Expect)
	}
	scenario.Steps, scenario.Expect, scenario.Replay = nil, scenarios.Expect{}, nil
	if f.base, err = scenario.Resolve(); err != nil {
		return nil, err
	}
	if m, ok := job.Maximize.Measure(); !hasClients(f.base) && (ok && m.Is(record.OfClients) || f.Expect.ClientOutcome != scenarios.ClientOutcome{}) {
		return nil, errors.New("lost writes and outages need a client, and the scenario has none: add --set cluster.clients=1")
	}
	if len(scenario.Workloads) == 0 && len(job.Faults) > 0 && onlyPodFaults(job.Faults) {
		return nil, errors.New("these kinds of fault need pods: add a workloads section to the scenario")
	}
	if scenario.DNS == nil && slices.Equal(job.Faults, []scenarios.Action{scenarios.SetDNS}) {
		return nil, errors.New(`faults of the kind dns need names: add "dns: {}" to the scenario`)
	}
	return f, nil
}

func hasClients(plan *scenarios.Plan) bool {
	return slices.ContainsFunc(plan.Groups, func(g scenarios.GroupPlan) bool { return len(g.Clients) > 0 })
}

// lasting keeps the expectations that say what must never happen. The rest, such as "master: r1" or
// "failovers: 1", describe the outcome of particular steps.
func lasting(expect scenarios.Expect) scenarios.Expect {
	kept := scenarios.Expect{Outcome: lastingOutcome(expect.Outcome), Settles: expect.Settles}
	kept.Groups, kept.Clients = maps.Clone(expect.Groups), maps.Clone(expect.Clients)
	for name, outcome := range kept.Groups {
		kept.Groups[name] = lastingOutcome(outcome)
	}
	for name, outcome := range kept.Clients {
		kept.Clients[name] = lastingOutcome(scenarios.Outcome{ClientOutcome: outcome}).ClientOutcome
	}
	for _, event := range expect.Events {
		if ceiling(event.Count) != nil && event.After == 0 && event.Before == nil {
			kept.Events = append(kept.Events, event)
		}
	}
	return kept
}

func lastingOutcome(o scenarios.Outcome) scenarios.Outcome {
	o.Master = nil
	return o.MapLimits(ceiling)
}

func ceiling(bounds *scenarios.Bounds[int64]) *scenarios.Bounds[int64] {
	if bounds == nil || bounds.Max == nil || bounds.Min != nil && *bounds.Min > 0 {
		return nil
	}
	return bounds
}

// Panicked stands in FuzzOutcome.Failed for a case that crashed the simulator.
const Panicked = "panic"

// FuzzOutcome is what came of one case.
type FuzzOutcome struct {
	Failed    string        `json:"failed,omitempty"` // the check that did not hold, or Panicked
	Trap      string        `json:"trap,omitempty"`   // the one in which it ended
	Late      bool          `json:"late,omitempty"`   // it converged, but only when given more time
	Score     int64         `json:"score,omitempty"`  // by the job's goal: writes, or nanoseconds
	Reached   Coverage      `json:"reached"`
	Exempt    []string      `json:"exempt,omitempty"` // each an invariant and a reason, as "I4: a failover was forced"
	Simulated time.Duration `json:"simulated"`
}

// Case draws and runs a case. The outcome depends on the job and the number alone.
func (f *Fuzzer) Case(number uint64) (FuzzOutcome, error) {
	t, err := f.try(f.draw(number))
	if err != nil {
		return FuzzOutcome{}, fmt.Errorf("case %d: %w", number, err)
	}
	if t.History != nil {
		t.Reached = coverageOf(t.History)
		for _, exempt := range t.Exemptions {
			t.Exempt = append(t.Exempt, exempt.Invariant+": "+exempt.Reason)
		}
		slices.Sort(t.Exempt)
		t.Exempt = slices.Compact(t.Exempt)
	}
	return t.FuzzOutcome, nil
}

// draw gives a case's faults, not yet healed.
func (f *Fuzzer) draw(number uint64) *scenarios.Scenario {
	chooser := newChooser(f.Seed, number)
	plan := f.base
	if plan == nil {
		cluster := f.space.Cluster(chooser)
		if f.Maximize != "" && cluster.Cluster.Clients == nil {
			cluster.Cluster.Clients = scenarios.Count(1)
		}
		if f.drawsPods(number) {
			InPods(chooser, cluster)
		}
		var err error
		if plan, err = cluster.Resolve(); err != nil {
			panic(fmt.Sprintf("case %d drew an invalid cluster: %v", number, err))
		}
	}
	scenario := *plan.Scenario
	scenario.Steps, scenario.Duration = f.space.schedule(chooser, plan)
	scenario.Seed = new(uint64(1 + chooser.IntN(1_000_000)))
	return &scenario
}

// trial is a run of some faults, and the verdict on it.
type trial struct {
	FuzzOutcome
	simulation                     // the last run; empty after a panic
	scenario   *scenarios.Scenario // which reproduces it
	failure    *record.Failure
	bug        *Bug
}

// try runs faults, heals them and waits for the cluster to recover. Its error is an invalid scenario, or the context's.
func (f *Fuzzer) try(faults *scenarios.Scenario) (*trial, error) {
	t := &trial{}
	if err := t.judge(withoutExpect(faults), f.simulate); err != nil || t.Failed != "" {
		return t, err
	}
	damage := t.simulation
	healed, calm := damage.heal(faults, f.base == nil)
	if calm == 0 {
		return f.try(healed)
	}
	healed.Expect = f.Expect
	demanded := f.convergesWithin()
	wait := func(within time.Duration) error {
		// A moment more, so that a cluster that is still changing is seen to be.
		healed.Duration = calm + within + 2*time.Second
		if demanded == 0 && f.Maximize == "" {
			healed.Expect.Converges = &within
		}
		return t.judge(healed, f.simulate)
	}
	err := wait(cmp.Or(demanded, damage.usualRecovery()))
	if late := t.Failed == check.Converges; err == nil && t.unsettled() && demanded == 0 {
		err = wait(damage.patientRecovery())
		t.Late = late && t.Failed != check.Converges
	}
	if err != nil || t.Failed == Panicked {
		return t, err
	}
	t.Score = f.Maximize.score(t.Result)
	if t.unsettled() {
		err = f.findTraps(t)
	}
	return t, err
}

func (t *trial) unsettled() bool { return t.Failed == check.Converges || t.Failed == check.Settles }

// findTraps takes back a failure to converge or settle, if each group that failed is in a trap and the
// user has asked for neither that trap nor that check.
func (f *Fuzzer) findTraps(t *trial) error {
	t.Failed, t.failure = "", nil
	traps := map[string]string{} // by group
	for i := range t.Failures {
		failure := &t.Failures[i]
		if failure.Seen == check.NoFailover {
			continue
		}
		trap := cmp.Or(traps[failure.Group], trapOf(t.History, failure.Group))
		if shorter := withoutExpect(t.scenario); trap == "" && failure.At < shorter.Duration {
			shorter.Duration = failure.At // luck may have freed it in the last moments
			if then, err := f.simulate(shorter); err == nil {
				trap = trapOf(then.History, failure.Group)
			} else if f.stopped() {
				return err
			}
		}
		t.Trap, traps[failure.Group] = cmp.Or(t.Trap, trap), trap
		if demanded := failure.Check == check.Settles && f.base != nil || f.convergesWithin() > 0; trap == "" || trap == f.Trap || demanded {
			t.Failed, t.failure, t.Trap = failure.Check, failure, trap
			break
		}
	}
	return nil
}

// Diagnose names the trap in which a run ended, by running its seed again. It returns nothing if all
// groups have converged, or if one has not and no trap explains why.
func Diagnose(plan *scenarios.Plan, result *record.Result) (name string) {
	history := sim.Record(plan, result.Seed)
	for _, group := range check.GroupStates(plan, history.Final, history.Directory) {
		trap := trapOf(history, group.Name)
		if name = cmp.Or(name, trap); trap == "" && group.Disagreement() != nil {
			return ""
		}
	}
	return name
}

func trapOf(history *record.History, group string) string {
	if found := diagnose.TrapOf(history, group); found != nil {
		return string(found.Cause)
	}
	return ""
}

var trapSummaries = func() map[string]string {
	summaries := map[string]string{}
	for _, trap := range diagnose.Traps {
		summaries[string(trap.Cause)] = trap.Summary
	}
	return summaries
}()

// convergesWithin is the longest that the user allows for converging, or 0 if they have not said.
func (f *Fuzzer) convergesWithin() (longest time.Duration) {
	for _, outcome := range append(slices.Collect(maps.Values(f.Expect.Groups)), f.Expect.Outcome) {
		if outcome.Converges != nil {
			longest = max(longest, *outcome.Converges, time.Nanosecond)
		}
	}
	return longest
}

// judge runs a scenario and notes its gravest failure: a panic, an invariant, the first of the user's
// expectations, and last converges or settles.
func (t *trial) judge(scenario *scenarios.Scenario, run func(*scenarios.Scenario) (simulation, error)) (err error) {
	t.scenario, t.Failed, t.failure = scenario, "", nil
	t.Simulated += scenario.Duration
	if t.simulation, err = run(scenario); errors.As(err, &t.bug) {
		t.Failed = Panicked
		return nil
	} else if err != nil {
		return err
	}
	for i := range t.Failures {
		failure := &t.Failures[i]
		if failure.Seen == check.NoFailover { // a limit on failover time asks for no failover
			continue
		}
		if t.failure == nil || gravity(failure) > gravity(t.failure) {
			t.Failed, t.failure = failure.Check, failure
		}
	}
	return nil
}

func gravity(failure *record.Failure) int {
	switch {
	case failure.Invariant:
		return 2
	case failure.Check == check.Converges || failure.Check == check.Settles:
		return 0
	}
	return 1
}

// FuzzTally sums outcomes, which must be added in the order of their cases.
type FuzzTally struct {
	Cases             int64
	Simulated         time.Duration // saturates after 292 years
	Late              int64
	Traps, Exemptions map[string]CaseCount
	Reached           []int64 // for each of CoveragePoints, the cases that reached it
	// Failed is the number of the first case that failed, and Worst that of the first with the highest
	// score. Each is 0 if there is none.
	Failed, Worst uint64
	WorstScore    int64
}

// CaseCount says how often something happened, and in which case first.
type CaseCount struct {
	Count int64  `json:"cases"`
	First uint64 `json:"first"`
}

// Add counts a case. Cases are numbered from 1.
func (t *FuzzTally) Add(number uint64, outcome FuzzOutcome) {
	if t.Cases == 0 {
		t.Traps, t.Exemptions, t.Reached = map[string]CaseCount{}, map[string]CaseCount{}, make([]int64, len(CoveragePoints))
	}
	t.Cases++
	t.Simulated = max(t.Simulated, t.Simulated+outcome.Simulated)
	for i := range t.Reached {
		if outcome.Reached.has(i) {
			t.Reached[i]++
		}
	}
	if outcome.Late {
		t.Late++
	}
	count := func(counts map[string]CaseCount, name string) {
		counts[name] = CaseCount{counts[name].Count + 1, cmp.Or(counts[name].First, number)}
	}
	if outcome.Trap != "" {
		count(t.Traps, outcome.Trap)
	}
	for _, exempt := range outcome.Exempt {
		count(t.Exemptions, exempt)
	}
	if outcome.Failed != "" && t.Failed == 0 {
		t.Failed = number
	}
	if outcome.Score > t.WorstScore {
		t.Worst, t.WorstScore = number, outcome.Score
	}
}
