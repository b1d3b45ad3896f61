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

// Cue is one firing of a step that is yet to come.
type Cue struct {
	At    time.Duration
	Index int          // in the scenario's steps
	Event record.Event // that set it off, if one did
}

// Schedule gives the firings of a scenario's steps in order.
type Schedule struct {
	steps     []scenarios.Step
	cues      []Cue // latest first
	cued      []int // by step
	triggered []int // the steps with a trigger
}

// NewSchedule returns the schedule as of time 0.
func NewSchedule(steps []scenarios.Step) *Schedule {
	s := &Schedule{steps: steps, cued: make([]int, len(steps))}
	for i := len(steps) - 1; i >= 0; i-- {
		if steps[i].When == nil {
			s.add(Cue{At: steps[i].At, Index: i})
		} else {
			s.triggered = append(s.triggered, i)
		}
	}
	return s
}

func (s *Schedule) add(cue Cue) {
	s.cued[cue.Index]++
	place := sort.Search(len(s.cues), func(i int) bool {
		return s.cues[i].At < cue.At || s.cues[i].At == cue.At && s.cues[i].Index <= cue.Index
	})
	s.cues = slices.Insert(s.cues, place, cue)
}

// Next is the time of the next firing.
func (s *Schedule) Next() (time.Duration, bool) {
	if len(s.cues) == 0 {
		return 0, false
	}
	return s.cues[len(s.cues)-1].At, true
}

// Pop takes the next firing, and cues the one after it if the step repeats.
func (s *Schedule) Pop() Cue {
	cue := s.cues[len(s.cues)-1]
	s.cues = s.cues[:len(s.cues)-1]
	if step := &s.steps[cue.Index]; step.Every > 0 && (step.Times == 0 || s.cued[cue.Index] < step.Times) {
		s.add(Cue{At: cue.At + step.Every, Index: cue.Index})
	}
	return cue
}

// Observe cues the steps that an event sets off, and reports whether there were any.
func (s *Schedule) Observe(stage *Stage, event *record.Event) (cued bool) {
	for _, i := range s.triggered {
		step := &s.steps[i]
		if event.At >= step.At && s.cued[i] < max(1, step.Times) && stage.matches(step, event) {
			s.add(Cue{At: event.At + step.When.After, Index: i, Event: *event})
			cued = true
		}
	}
	return cued
}
