package explore

import (
	"context"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// Shrink returns the smallest scenario that it can find, starting from this one, for which keep is
// true. It tries other seeds too, so the one returned has its own. Keep may be given scenarios that
// do not resolve, and must not change them.
func Shrink(ctx context.Context, scenario *scenarios.Scenario, keep func(*scenarios.Scenario) bool) *scenarios.Scenario {
	s := shrinker{ctx: ctx, keep: keep}
	return s.shrink(scenario)
}

// shrinker applies small passes, those that gain most first, until none helps. Each edit makes the
// scenario simpler by a measure that no other undoes, so this ends.
type shrinker struct {
	ctx         context.Context
	keep        func(*scenarios.Scenario) bool
	keepCluster bool

	best    *scenarios.Scenario
	changed bool
}

// An edit shifts every later random draw, which alone can lose a failure. So it is tried on other
// seeds as well: on more of them, the more it would gain.
const (
	sameSeed  = 0
	fewSeeds  = 2
	manySeeds = 12
)

func (s *shrinker) shrink(scenario *scenarios.Scenario) *scenarios.Scenario {
	s.best = scenario
	for s.changed = true; s.changed && s.ctx.Err() == nil; {
		s.changed = false
		s.shorten()
		s.dropSteps(sameSeed)
		if !s.keepCluster {
			s.simplifyCluster()
		}
		for i := range s.best.Steps {
			s.simplifyStep(i)
			s.moveEarlier(i)
		}
		if !s.changed {
			s.dropSteps(manySeeds)
		}
	}
	return s.best
}

// attempt keeps an edit of the best scenario, if that still fails on its own seed or one of the first few.
func (s *shrinker) attempt(otherSeeds uint64, edit func(*scenarios.Scenario)) bool {
	for seed := uint64(0); seed <= otherSeeds && s.ctx.Err() == nil; seed++ {
		candidate := s.best.Clone()
		edit(candidate)
		dropEmptySettings(candidate)
		if seed > 0 {
			candidate.Seed = new(seed)
		}
		if s.keep(candidate) {
			s.best, s.changed = candidate, true
			return true
		}
	}
	return false
}

// dropSteps removes runs of steps, long ones first.
func (s *shrinker) dropSteps(otherSeeds uint64) {
	for _, size := range []int{16, 4, 2, 1} {
		for from := len(s.best.Steps) - size; from >= 0; from-- {
			if s.attempt(otherSeeds, func(c *scenarios.Scenario) { c.Steps = slices.Delete(c.Steps, from, from+size) }) {
				from -= size - 1
			}
		}
	}
}

// shorten ends the run soon after its last step.
func (s *shrinker) shorten() {
	var last time.Duration
	for _, step := range s.best.Steps {
		last = max(last, step.At)
	}
	for _, duration := range roundBelow(s.best.Duration-last.Truncate(time.Second), time.Second) {
		if s.attempt(sameSeed, func(c *scenarios.Scenario) { c.Duration = last.Truncate(time.Second) + duration }) {
			return
		}
	}
}

// roundBelow lists round lengths from least up to below d, and last d rounded down, if that is less.
func roundBelow(d, least time.Duration) (lengths []time.Duration) {
	for decade := least; decade < d; decade *= 10 {
		for _, digit := range []time.Duration{1, 2, 3, 5} {
			if digit*decade < d {
				lengths = append(lengths, digit*decade)
			}
		}
	}
	for _, unit := range []time.Duration{time.Second, 100 * time.Millisecond} {
		if whole := d.Truncate(unit); whole < d && whole > 0 && !slices.Contains(lengths, whole) {
			lengths = append(lengths, whole)
		}
	}
	return lengths
}

// moveEarlier moves a timed step to an earlier, rounder time, along with all that follows it.
func (s *shrinker) moveEarlier(index int) {
	step := s.best.Steps[index]
	if step.When != nil {
		return
	}
	var previous time.Duration
	for _, earlier := range s.best.Steps[:index] {
		previous = max(previous, earlier.At)
	}
	gaps := roundBelow(step.At-previous, time.Second)
	if gap := step.At - previous; previous > 0 && gap > 0 && gap < time.Second {
		gaps = append([]time.Duration{0}, gaps...)
	}
	for _, gap := range gaps {
		gain := step.At - previous - gap
		if s.attempt(fewSeeds, func(c *scenarios.Scenario) {
			for i := index; i < len(c.Steps); i++ {
				if c.Steps[i].At >= step.At {
					c.Steps[i].At -= gain
				}
			}
			c.Duration -= gain.Truncate(time.Second)
		}) {
			return
		}
	}
}

func (s *shrinker) simplifyStep(index int) {
	step := func() *scenarios.Step { return &s.best.Steps[index] }
	try := func(applies bool, edit func(*scenarios.Step)) bool {
		return applies && s.attempt(fewSeeds, func(c *scenarios.Scenario) { edit(&c.Steps[index]) })
	}
	try(step().Times > 0 || step().Every > 0, func(c *scenarios.Step) { c.Times, c.Every = 0, 0 })
	try(step().When != nil && step().When.After > 0, func(c *scenarios.Step) { c.When.After = 0 })
	try(step().Action.Milder() != "", func(c *scenarios.Step) { c.Action = c.Action.Milder() })
	try(step().Group != "", func(c *scenarios.Step) { c.Group = "" })
	try(step().Boot.WipeDisk, func(c *scenarios.Step) { c.Boot.WipeDisk = false })
	try(step().Boot.OriginalConfig, func(c *scenarios.Step) { c.Boot.OriginalConfig = false })
	try(step().Boot.Set != nil, func(c *scenarios.Step) { c.Boot.Set = nil })
	try(step().Boot.MyID != "", func(c *scenarios.Step) { c.Boot.MyID = "" })
	try(step().Boot.Address != "", func(c *scenarios.Step) { c.Boot.Address = "" })
	for _, length := range roundBelow(step().For, time.Second) {
		if try(true, func(c *scenarios.Step) { c.For = length }) {
			break
		}
	}
	for _, length := range roundBelow(step().By.Abs(), time.Second) {
		if try(true, func(c *scenarios.Step) { c.By = length * (c.By / c.By.Abs()) }) {
			break
		}
	}
	s.narrow(func(c *scenarios.Scenario) *[]string { return &c.Steps[index].Targets })
	for side := range step().Sides {
		s.narrow(func(c *scenarios.Scenario) *[]string { return &c.Steps[index].Sides[side] })
	}
}

// narrow drops names from a list, and puts one node in place of a host, a zone or a role.
func (s *shrinker) narrow(list func(*scenarios.Scenario) *[]string) {
	for i := len(*list(s.best)) - 1; i >= 0 && len(*list(s.best)) > 1; i-- {
		s.attempt(fewSeeds, func(c *scenarios.Scenario) { *list(c) = slices.Delete(*list(c), i, i+1) })
	}
	plan, err := s.best.Resolve()
	if err != nil {
		return
	}
	for i, name := range *list(s.best) {
		members := plan.Members[name]
		if name == scenarios.CurrentMaster {
			members = []int{plan.Groups[0].Master}
		}
		for _, member := range members {
			node := plan.Nodes[member].Name
			if node == name || s.attempt(sameSeed, func(c *scenarios.Scenario) { (*list(c))[i] = node }) {
				break
			}
		}
	}
}
