// Package script works out what a scenario's steps mean: when each fires, whom it names, and what
// the paths between nodes are like afterwards. The simulator and runs on real servers both use it.
package script

import (
	"slices"
	"sort"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Pending is one firing of a step that is yet to come.
type Pending struct {
	At    time.Duration
	Index int          // in the scenario's steps
	Event record.Event // that set it off, if one did
}

// Schedule gives the firings of a scenario's steps in order.
type Schedule struct {
	steps     []scenarios.Step
	pending   []Pending // latest first
	counts    []int     // how often each step has been scheduled
	triggered []int     // the steps with a trigger
	waits     []*wait
}

// NewSchedule returns the schedule as of time 0.
func NewSchedule(steps []scenarios.Step) *Schedule {
	s := &Schedule{steps: steps, counts: make([]int, len(steps))}
	for i := len(steps) - 1; i >= 0; i-- {
		switch step := &steps[i]; {
		case step.After != nil && i == 0:
			s.waits = append(s.waits, &wait{behind: true})
		case step.After != nil:
		case step.When != nil:
			s.triggered = append(s.triggered, i)
		case step.Waits():
			s.waits = append(s.waits, &wait{index: i, since: step.At, next: step.At})
		default:
			s.add(Pending{At: step.At, Index: i})
		}
	}
	return s
}

func (s *Schedule) add(next Pending) {
	s.counts[next.Index]++
	place := sort.Search(len(s.pending), func(i int) bool {
		return s.pending[i].At < next.At || s.pending[i].At == next.At && s.pending[i].Index <= next.Index
	})
	s.pending = slices.Insert(s.pending, place, next)
}

// Next is the time of the next firing.
func (s *Schedule) Next() (time.Duration, bool) {
	if len(s.pending) == 0 {
		return 0, false
	}
	return s.pending[len(s.pending)-1].At, true
}

// Pop takes the next firing, and schedules the one after it if the step repeats.
func (s *Schedule) Pop() Pending {
	next := s.pending[len(s.pending)-1]
	s.pending = s.pending[:len(s.pending)-1]
	if step := &s.steps[next.Index]; step.Every > 0 && (step.Times == 0 || s.counts[next.Index] < step.Times) {
		s.add(Pending{At: next.At + step.Every, Index: next.Index})
	}
	s.follow(next)
	return next
}

// Observe schedules the steps that an event sets off, and reports whether there were any.
func (s *Schedule) Observe(resolver *Resolver, event *record.Event) (added bool) {
	for _, i := range s.triggered {
		step := &s.steps[i]
		if event.At >= step.At && s.counts[i] < max(1, step.Times) && resolver.matches(step, event) {
			s.add(Pending{At: event.At + step.When.After, Index: i, Event: *event})
			added = true
		}
	}
	return added
}
