package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

var sweepKind = queue.Kind[sweepJob, sweptRun]{Name: "sweep", Prepare: sweepJob.prepare}

// sweepJob is all that it takes to do the runs of a sweep, here or on another machine.
type sweepJob struct {
	explore.Sweep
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

func (j sweepJob) prepare() (func(context.Context) explore.Worker[sweptRun], error) {
	return func(ctx context.Context) explore.Worker[sweptRun] {
		work := j.NewWorker(ctx)
		return func(n uint64) (sweptRun, error) {
			plan, seed := j.Locate(n)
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
