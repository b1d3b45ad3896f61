package script

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Sight is what an operator sees who asks every server. A node that has a process and does not answer is Frozen.
type Sight struct {
	State    func(int) *record.NodeState // by its place in the plan. Only Status, Sentinel and Data without its replicas are read
	Owner    func(sentinel.Addr) int     // the node at an address; negative if none
	PodsBusy bool                        // some pod is not ready, or is still to be replaced
}

// An operator looks often at first, and then ever more rarely.
const (
	firstLook    = time.Millisecond
	shortestRest = 10 * time.Millisecond
	longestRest  = 500 * time.Millisecond
)

// wait is a step that is due once the one before it has ended, its delay has passed and its conditions hold.
type wait struct {
	index       int
	since, next time.Duration // when this stage of it began, and the next look
	behind      bool          // the step before it has not been seen to end
	looked      bool
	firstMaster int   // at the first look
	mark        *mark // for caught-up
	obstacle    string
	// The group's servers that should be running: all but those that steps above have taken down, or are yet to start.
	data, sentinels []int
	listedAfter     int   // the number of steps that had fired when those were listed
	lagging         []int // the sentinel, if any, that had not discovered a node at the last look
	peers, replicas []int // those that the sentinel last asked lists
}

// NextLook is the time at which some step that waits needs a Look.
func (s *Schedule) NextLook() (time.Duration, bool) {
	if len(s.waits) == 0 {
		return 0, false
	}
	return slices.MinFunc(s.waits, func(a, b *wait) int { return cmp.Compare(a.next, b.next) }).next, true
}

// follow lets the step after the one that fires begin to wait, if it is one that follows.
func (s *Schedule) follow(fired Pending) {
	i := fired.Index + 1
	if i < len(s.steps) && s.steps[i].After != nil && !slices.ContainsFunc(s.waits, func(w *wait) bool { return w.index == i }) {
		from := fired.At + s.steps[fired.Index].For
		s.waits = append(s.waits, &wait{index: i, since: from, next: from + firstLook, behind: true})
	}
}

// Look schedules the steps that need wait no longer. The sight is as of a time, which is now or just past.
func (s *Schedule) Look(resolver *Resolver, sight Sight, at time.Duration) {
	s.waits = slices.DeleteFunc(s.waits, func(w *wait) bool {
		if w.next.Truncate(time.Microsecond) > at || !w.isOver(resolver, sight, at) {
			return false
		}
		s.add(Pending{At: at, Index: w.index})
		return true
	})
}

func (w *wait) isOver(resolver *Resolver, sight Sight, at time.Duration) bool {
	step := &resolver.Plan.Scenario.Steps[w.index]
	c := newChecker(resolver, sight, step, w)
	if !w.looked {
		w.looked, w.firstMaster = true, resolver.Master(c.group)
	}
	if w.obstacle = ""; w.behind {
		w.obstacle = c.unfinished()
	}
	if w.behind && w.obstacle == "" {
		if w.behind, w.since = false, at+*step.After; w.since > at {
			w.next = w.since
			return false
		}
	}
	if w.obstacle == "" {
		w.obstacle = c.obstacle()
	}
	w.next = at + min(max((at-w.since)/8, shortestRest), longestRest).Truncate(time.Millisecond)
	return w.obstacle == ""
}

// Waiting says what each step that still waits was last kept back by, by its index.
func (s *Schedule) Waiting() map[int]string {
	var obstacles map[int]string
	for _, w := range s.waits {
		if w.obstacle == "" {
			continue
		} else if obstacles == nil {
			obstacles = map[int]string{}
		}
		obstacles[w.index] = w.obstacle
	}
	return obstacles
}

// indexOf gives a step's place in the scenario. One that is applied from code comes after all.
func (r *Resolver) indexOf(step *scenarios.Step) int {
	steps := r.Plan.Scenario.Steps
	for i := range steps {
		if &steps[i] == step {
			return i
		}
	}
	return len(steps)
}

func (r *Resolver) fired() []record.FiredStep {
	if r.Fired == nil {
		return nil
	}
	return r.Fired()
}

// doneAbove gives, for each node that the steps above one have stopped or started, whether they left it
// running. With sinceOwn it looks back only to that step's own last firing. Without, a start by a step
// below counts too, as that belongs to an earlier round of steps that repeat.
func (r *Resolver) doneAbove(index int, sinceOwn bool) map[string]bool {
	runs, fromCode := map[string]bool{}, index == len(r.Plan.Scenario.Steps)
	for _, fired := range slices.Backward(r.fired()) {
		if sinceOwn && fired.Index == index {
			break
		}
		counts := fired.Index < index || !sinceOwn && fired.Action.Is(scenarios.StartsProcess)
		if !counts || fired.Index < 0 && !fromCode || !fired.Action.Is(scenarios.EndsProcess|scenarios.StartsProcess) {
			continue
		}
		for _, name := range fired.Nodes {
			if _, later := runs[name]; !later {
				runs[name] = fired.Action.Is(scenarios.StartsProcess)
			}
		}
	}
	return runs
}

// takenDown lists the nodes that the steps above one have taken down, and not started again.
func (r *Resolver) takenDown(step *scenarios.Step) []int {
	done := r.doneAbove(r.indexOf(step), true)
	return r.where(func(node int) bool {
		runs, touched := done[r.Plan.Nodes[node].Name]
		return touched && !runs
	})
}
