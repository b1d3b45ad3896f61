package playground

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	expectations "github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// Exercise is a task for a learner. The page has it from the course, so the engine knows none itself.
type Exercise struct {
	Start     string             `json:"start"`     // the scenario's text
	MayChange []string           `json:"mayChange"` // paths of settings. All else must stay as in Start
	MayAdd    []scenarios.Action `json:"mayAdd"`
	Goals     []Goal             `json:"goals"`
}

// Goal is one thing that every run of a solution must achieve.
type Goal struct {
	Expect string          `json:"expect"` // a scenario's expect section
	Why    []diagnose.Kind `json:"why"`    // the findings that explain a miss
}

// exerciseSeeds is how many seeds, from 1, a solution must hold for. It must hold for its own too.
const exerciseSeeds = 20

type checkRequest struct {
	Text     string
	Exercise Exercise
}

type checkReply struct {
	Solved    bool          `json:"solved"`
	Forbidden []string      `json:"forbidden"` // changes that the exercise does not allow. With any, nothing is run
	Runs      int           `json:"runs"`
	Goals     []goalOutcome `json:"goals"`
}

// goalOutcome tells of the first run that missed a goal, the learner's own if that did.
type goalOutcome struct {
	Misses int      `json:"misses"`
	Seed   uint64   `json:"seed,string"`
	At     micros   `json:"at"`
	Seen   string   `json:"seen"`
	Why    []string `json:"why"`
}

func check(ctx context.Context, request checkRequest, progress Progress) (*checkReply, error) {
	exercise := request.Exercise
	attempt, err := load(request.Text)
	if err != nil {
		return nil, err
	}
	start, err := load(exercise.Start)
	if err != nil || len(exercise.Goals) == 0 {
		return nil, errors.New("the exercise needs a valid scenario and a goal")
	}
	reply := &checkReply{Forbidden: exercise.forbidden(start, attempt), Goals: []goalOutcome{}}
	if len(reply.Forbidden) > 0 {
		return reply, nil
	}
	judges := make([]*scenarios.Plan, len(exercise.Goals))
	for i, goal := range exercise.Goals {
		if judges[i], err = expecting(attempt, goal.Expect); err != nil {
			return nil, fmt.Errorf("goal %d: %w", i+1, withoutLine(err))
		}
	}
	seeds := []uint64{attempt.Seed}
	for seed := uint64(1); seed <= exerciseSeeds; seed++ {
		if seed != attempt.Seed {
			seeds = append(seeds, seed)
		}
	}
	reply.Solved, reply.Runs, reply.Goals = true, len(seeds), make([]goalOutcome, len(judges))
	for done, seed := range seeds {
		progress(float64(done) / float64(len(seeds)))
		result := sim.New(attempt, seed, sim.Options{Context: ctx}).Finish()
		for i, judge := range judges {
			failures := expectations.Expectations(judge, result)
			if len(failures) == 0 {
				continue
			}
			if reply.Goals[i].Misses == 0 {
				reply.Goals[i] = exercise.Goals[i].explain(failures[0], sim.New(attempt, seed, sim.Options{Journal: true, Context: ctx}).History())
			}
			reply.Solved = false
			reply.Goals[i].Misses++
		}
	}
	return reply, nil
}

// expecting gives a plan with other expectations.
func expecting(plan *scenarios.Plan, expect string) (*scenarios.Plan, error) {
	s := plan.Scenario.Clone()
	if err := s.Set("expect", expect); err != nil {
		return nil, err
	}
	return s.Resolve()
}

func (g Goal) explain(failure record.Failure, h *record.History) goalOutcome {
	outcome := goalOutcome{Seed: h.Seed, At: microsOf(failure.At), Why: []string{},
		Seen: fmt.Sprintf("%s: expected %s; seen %s", failure.Check, failure.Expected, failure.Seen)}
	findings := diagnose.Explain(h).Findings
	for _, kind := range g.Why {
		i := slices.IndexFunc(findings, func(f diagnose.Finding) bool {
			return f.Kind == kind && (kind != diagnose.Outage || len(failure.Nodes) == 0 || slices.Contains(f.Nodes, failure.Nodes[0]))
		})
		if i < 0 {
			continue
		}
		f := findings[i]
		if len(outcome.Why) == 0 {
			outcome.At = microsOf(f.At)
		}
		outcome.Why = append(outcome.Why, strings.TrimSpace(f.Text))
	}
	return outcome
}
