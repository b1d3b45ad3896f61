package check

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// The names of the checks that a scenario can ask for besides bounds.
const (
	Converges    = "converges"
	Settles      = "settles"
	NoDualMaster = "no-dual-master"
)

// settling follows the converges and settles expectations.
type settling struct {
	plan      *scenarios.Plan
	within    []*time.Duration // by group; nil if no group is to converge
	timed     time.Duration    // when the last step with a fixed time fires
	calm      time.Duration    // when the last step known so far ends
	failures  []*record.Failure
	unsettled []record.Failure
}

func newSettling(plan *scenarios.Plan) settling {
	s := settling{plan: plan}
	scenario := plan.Scenario
	for i, g := range plan.Groups {
		if within := cmp.Or(scenario.Expect.Groups[g.Name].Converges, scenario.Expect.Converges); within != nil {
			if s.within == nil {
				s.within, s.failures = make([]*time.Duration, len(plan.Groups)), make([]*record.Failure, len(plan.Groups))
			}
			s.within[i] = within
		}
	}
	for _, step := range scenario.Steps {
		if step.When == nil && !step.Action.Is(scenarios.OnlyChance) {
			s.timed = max(s.timed, step.At)
		}
	}
	s.reset()
	return s
}

func (s *settling) reset() {
	s.calm, s.unsettled = s.timed, nil
	clear(s.failures)
}

// stepEnds starts the wait anew. What went wrong before a step came before the last one.
func (s *settling) stepEnds(until time.Duration) {
	s.calm = max(s.calm, until)
	clear(s.failures)
}

// NextDeadline gives the first moment after now at which some group must have converged. Each
// fired step can move it.
func (c *Checker) NextDeadline(now time.Duration) (at time.Duration, ok bool) {
	s := &c.settling
	for _, within := range s.within {
		if within != nil && s.calm+*within > now && (!ok || s.calm+*within < at) {
			at, ok = s.calm+*within, true
		}
	}
	return at, ok
}

// Due reports whether a deadline has been reached, so that Settled should hear of each change.
func (c *Checker) Due(now time.Duration) bool {
	for group := range c.settling.within {
		if c.settling.due(group, now) {
			return true
		}
	}
	return c.plan.Scenario.Expect.Settles && now >= c.plan.Scenario.Duration
}

func (s *settling) due(group int, now time.Duration) bool {
	return s.within != nil && s.within[group] != nil && now >= s.calm+*s.within[group] && s.failures[group] == nil
}

// Settled checks converges and settles. Call it, if Due, at each deadline, after each change of a
// node's role, master or status or of the master that a sentinel announces, and at the end.
func (c *Checker) Settled(at time.Duration, states []record.NodeState, directory *record.Directory) {
	s, scenario := &c.settling, c.plan.Scenario
	s.unsettled = nil
	for i, g := range GroupStates(c.plan, states, directory) {
		problem := g.Disagreement()
		if unlinked := g.unlinked(); problem == nil && unlinked != nil {
			problem = &unlinked[0]
		}
		if problem != nil && s.due(i, at) {
			s.failures[i] = s.failure(i, at, problem.Text)
			s.failures[i].Nodes = problem.Nodes
		}
		if !scenario.Expect.Settles || at < scenario.Duration {
			continue
		}
		if problems := g.Unsettled(); problems != nil {
			s.unsettled = append(s.unsettled, record.Failure{
				Check: Settles, At: at, Group: g.Name, Seen: problems[0].Text, Nodes: problems[0].Nodes,
				Expected: "at the end, replicas in sync and sentinels that know every node",
			})
		}
	}
}

func (s *settling) failure(group int, at time.Duration, seen string) *record.Failure {
	return &record.Failure{
		Check: Converges, At: at, Group: s.plan.Groups[group].Name, Seen: seen,
		Expected: fmt.Sprintf("one master that all agree on, %s after the last step", *s.within[group]),
	}
}

func (s *settling) finish(end time.Duration) []record.Failure {
	var failures []record.Failure
	for i, within := range s.within {
		switch {
		case s.failures[i] != nil:
			failures = append(failures, *s.failures[i])
		case within != nil && s.calm+*within > end:
			seen := fmt.Sprintf("the run ends before that: the duration must be at least %s", s.calm+*within)
			failures = append(failures, *s.failure(i, end, seen))
		}
	}
	return append(failures, s.unsettled...)
}
