// Package queue spreads numbered cases over worker processes on any machines, through a NATS server
// with JetStream.
package queue

import (
	"context"
	"encoding/json"

	"github.com/sentsim/sentsim/sim/explore"
)

// Kind is a kind of job. A Job describes all its cases, and each case has an Outcome that depends on
// nothing but the job and the case's number. Both travel as JSON.
type Kind[Job, Outcome any] struct {
	Name string
	// Prepare checks a job, and returns what makes a worker for each goroutine.
	Prepare func(Job) (func(context.Context) explore.Worker[Outcome], error)
}

// AnyKind is a Kind, as a worker process holds it.
type AnyKind interface {
	name() string
	prepare(job []byte) (newWorker, error)
}

type newWorker func(context.Context) explore.Worker[json.RawMessage]

func (k Kind[Job, Outcome]) name() string { return k.Name }

func (k Kind[Job, Outcome]) prepare(packed []byte) (newWorker, error) {
	var job Job
	if err := unpack(packed, &job); err != nil {
		return nil, err
	}
	newTyped, err := k.Prepare(job)
	return func(ctx context.Context) explore.Worker[json.RawMessage] {
		work := newTyped(ctx)
		return func(n uint64) (json.RawMessage, error) {
			outcome, err := work(n)
			if err != nil {
				return nil, err
			}
			return json.Marshal(outcome)
		}
	}, err
}
