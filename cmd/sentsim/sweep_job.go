package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

var sweepKind = queue.Kind[sweepJob, sweptRun]{Name: "sweep", Prepare: sweepJob.prepare}

// sweepJob is all that it takes to do the runs of a sweep, here or on another machine.
type sweepJob struct {
	Plans  []portablePlan
	Seeds  explore.Seeds
	Lines  bool // whether to encode each result
	Events bool
	// Origins has one for each plan. Its Replay lacks the seed.
	Origins []resultjson.Origin
}

// sweptRun is what is kept of a run. The workers encode, so that one core need not do it for all.
type sweptRun struct {
	Sample explore.Sample
	Line   []byte `json:",omitempty"`
}

// portablePlan travels as the text of its scenario, in which labels stand for the passwords.
type portablePlan struct{ *scenarios.Plan }

func (p portablePlan) MarshalJSON() ([]byte, error) {
	return json.Marshal(string(p.Scenario.Marshal(nil)))
}

func (p *portablePlan) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	scenario, err := scenarios.Parse("the job's scenario", []byte(text))
	if err == nil {
		p.Plan, err = scenario.Resolve()
	}
	return err
}

func (j sweepJob) sweep() explore.Sweep {
	sweep := explore.Sweep{Seeds: j.Seeds}
	for _, plan := range j.Plans {
		sweep.Plans = append(sweep.Plans, plan.Plan)
	}
	return sweep
}

func (j sweepJob) prepare() (func(context.Context) explore.Worker[sweptRun], error) {
	sweep := j.sweep()
	return func(ctx context.Context) explore.Worker[sweptRun] {
		work := sweep.NewWorker(ctx)
		return func(n uint64) (sweptRun, error) {
			plan, seed := sweep.Locate(n)
			origin := j.Origins[plan]
			result, err := work(n)
			if _, isBug := errors.AsType[*explore.Bug](err); isBug {
				return sweptRun{}, fmt.Errorf("%w\nReplay: %s", err, reports.WithSeed(origin.Replay, seed))
			} else if err != nil {
				return sweptRun{}, err
			}
			run := sweptRun{Sample: explore.SampleOf(result)}
			if j.Lines {
				var line bytes.Buffer
				origin.Replay = reports.WithSeed(origin.Replay, seed)
				err = resultjson.Write(&line, result, resultjson.Options{Origin: origin, Events: j.Events})
				run.Line = line.Bytes()
			}
			return run, err
		}
	}, nil
}
