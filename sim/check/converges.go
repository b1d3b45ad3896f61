package check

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

// The names of the two checks that a scenario can ask for besides bounds.
const (
	Converges    = "converges"
	NoDualMaster = "no-dual-master"
)

// settling follows the converges expectation.
type settling struct {
	plan     *scenarios.Plan
	within   []*time.Duration // by group; nil if no group is to converge
	timed    time.Duration    // when the last step with a fixed time fires
	calm     time.Duration    // when the last step known so far ends
	failures []*record.Failure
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
		if step.When == nil {
			s.timed = max(s.timed, step.At)
		}
	}
	s.reset()
	return s
}

func (s *settling) reset() {
	s.calm = s.timed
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
	s := &c.settling
	for i, within := range s.within {
		if within != nil && now >= s.calm+*within && s.failures[i] == nil {
			return true
		}
	}
	return false
}

// Settled checks convergence. Call it, if Due, at each deadline, after each change of a node's role,
// master or status or of the master that a sentinel announces, and at the end.
func (c *Checker) Settled(at time.Duration, states []record.NodeState, directory *record.Directory) {
	c.settling.judge(at, states, directory)
}

func (s *settling) judge(at time.Duration, states []record.NodeState, directory *record.Directory) {
	for i, accord := range Accords(s.plan, states, directory) {
		if within := s.within[i]; within != nil && at >= s.calm+*within && s.failures[i] == nil && !accord.Reached() {
			s.failures[i] = s.failure(i, at, accord.String())
			s.failures[i].Nodes = accord.nodes()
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
	return failures
}

// Accord is how far the running nodes of a group agree on its master.
type Accord struct {
	Masters  []string  // those with the role of master
	Dissent  []Opinion // if there is just one: the replicas and sentinels that name another node
	Unlinked []string  // if there is just one: the replicas that name it, but have not synced from it
}

// Opinion is whom a replica follows, or a sentinel announces.
type Opinion struct {
	Node, Master string
	Sentinel     bool
}

// Accords gives the accord of each of the plan's groups. States are in the order of the plan's nodes.
func Accords(plan *scenarios.Plan, states []record.NodeState, directory *record.Directory) []Accord {
	accords := make([]Accord, len(plan.Groups))
	byName := make(map[string]*Accord, len(plan.Groups))
	for i, g := range plan.Groups {
		byName[g.Name] = &accords[i]
	}
	for i := range states {
		switch state := &states[i]; {
		case state.Status != record.Running:
		case state.Data != nil && state.Data.Role == sentinel.Master:
			accord := &accords[plan.Nodes[i].Group]
			accord.Masters = append(accord.Masters, state.Name)
		case state.Data != nil:
			accord := &accords[plan.Nodes[i].Group]
			accord.Dissent = append(accord.Dissent, Opinion{Node: state.Name, Master: state.Data.Master})
			if !state.Data.LinkUp {
				accord.Unlinked = append(accord.Unlinked, state.Name)
			}
		case state.Sentinel != nil:
			for j := range state.Sentinel.Groups {
				view := &state.Sentinel.Groups[j]
				if accord := byName[view.Name]; accord != nil {
					accord.Dissent = append(accord.Dissent, Opinion{state.Name, Occupant(plan, states, directory, view.Announced), true})
				}
			}
		}
	}
	for i := range accords {
		a := &accords[i]
		a.Dissent = slices.DeleteFunc(a.Dissent, func(o Opinion) bool { return len(a.Masters) != 1 || o.Master == a.Masters[0] })
		a.Unlinked = slices.DeleteFunc(a.Unlinked, func(name string) bool {
			return len(a.Masters) != 1 || slices.ContainsFunc(a.Dissent, func(o Opinion) bool { return o.Node == name })
		})
	}
	return accords
}

// Occupant names the node that is at an address now. An address that a node has moved from is given
// as text, since it leads nowhere.
func Occupant(plan *scenarios.Plan, states []record.NodeState, directory *record.Directory, addr sentinel.Addr) string {
	name := directory.Name(addr)
	if i, ok := plan.Index(name); ok && plan.Scenario.DNS == nil && states[i].Addr.Host != "" && states[i].Addr != addr {
		return addr.String()
	}
	return name
}

// Reached reports whether there is one master, all name it, and its replicas have their links up.
func (a Accord) Reached() bool { return len(a.Masters) == 1 && len(a.Dissent)+len(a.Unlinked) == 0 }

func (a Accord) String() string {
	switch {
	case len(a.Masters) == 0:
		return "no master"
	case len(a.Masters) > 1:
		return strings.Join(a.Masters, " and ") + " are masters"
	case a.Reached():
		return a.Masters[0] + " is the master"
	}
	opinions := make([]string, len(a.Dissent))
	for i, o := range a.Dissent {
		verb := " follows "
		if o.Sentinel {
			verb = " names "
		}
		opinions[i] = o.Node + verb + o.Master
	}
	for _, name := range a.Unlinked {
		opinions = append(opinions, name+" is not in sync with it")
	}
	return a.Masters[0] + " is the master, but " + strings.Join(opinions, ", ")
}

func (a Accord) nodes() []string {
	nodes := slices.Concat(a.Masters, a.Unlinked)
	for _, o := range a.Dissent {
		nodes = append(nodes, o.Node)
	}
	return nodes
}
