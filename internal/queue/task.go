package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sentsim/sentsim/internal/memory"
	"github.com/sentsim/sentsim/sim/explore"
)

// handle does a task. If its acknowledgement is lost, the task comes again and is no longer wanted.
func (s *slot) handle(ctx context.Context, message jetstream.Msg) {
	var t task
	if json.Unmarshal(message.Data(), &t) != nil {
		_ = message.Term()
		return
	}
	ctx, drop := context.WithCancelCause(ctx)
	defer drop(nil)
	held := &claim{t, drop}
	s.claims.Store(held, nil)
	defer s.claims.Delete(held)
	go s.keepClaim(ctx, message, held)

	err := s.checkWanted(ctx, t)
	if err == nil {
		err = s.doAndSend(ctx, t)
	}
	err = cmp.Or(context.Cause(ctx), err)
	if err == nil || errors.Is(err, errNotWanted) || errors.Is(err, nats.ErrNoResponders) { // an owner who was only away will issue it again
		_ = message.Ack()
	} else {
		_ = message.Nak()
	}
}

func (w *worker) checkWanted(ctx context.Context, t task) error {
	if _, over := w.jobsOver.Load(t.JobID); over {
		return errNotWanted
	}
	wanted, err := w.request(ctx, t, verbWanted, encode(t.Cases.First))
	if err == nil && wanted != "true" {
		return errNotWanted
	}
	return err
}

// keepClaim tells the server that a task is in hand, and drops it if its owner has gone without a word.
// An owner who is merely slow to answer keeps it.
func (w *worker) keepClaim(ctx context.Context, message jetstream.Msg, held *claim) {
	for beats, absent := time.Tick(heartbeat), 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-beats:
		}
		_ = message.InProgress() // at worst the task is done twice
		beat, cancel := context.WithTimeout(ctx, heartbeat)
		err := w.checkWanted(beat, held.task)
		cancel()
		if absent++; !errors.Is(err, nats.ErrNoResponders) {
			absent = 0
		}
		if errors.Is(err, errNotWanted) || absent == roundsToNotice {
			held.drop(errNotWanted)
		}
	}
}

func (w *worker) request(ctx context.Context, t task, verb string, data []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	answer, err := w.nats.RequestWithContext(ctx, ownerSubject(t.JobID, verb), data)
	if err != nil {
		return "", err
	}
	return string(answer.Data), nil
}

// doAndSend reports a run that is too large as the job's error, or it would be handed from worker to worker.
func (s *slot) doAndSend(ctx context.Context, t task) error {
	var packed []byte
	err := memory.Within(ctx, func(ctx context.Context) (err error) {
		r, err := s.do(ctx, t)
		if err == nil {
			packed, err = pack(r)
		}
		return err
	})
	if _, tooLarge := errors.AsType[*memory.TooLarge](err); tooLarge {
		s.notify("gave up a run: " + err.Error())
		packed, err = pack(report{Error: fmt.Sprintf("on worker %s, %s", s.self.Name, err)})
	}
	if err != nil {
		return err
	}
	return s.send(ctx, t, packed)
}

// do returns an error only if it was stopped. The job's own errors go in the report.
func (s *slot) do(ctx context.Context, t task) (r report, stopped error) {
	work, err := explore.Guard(t.Cases.First, func() (explore.Worker[json.RawMessage], error) { return s.prepare(ctx, t) })
	start := time.Now()
	for i := uint64(0); i < t.Cases.Count() && err == nil && ctx.Err() == nil; i++ {
		var outcome json.RawMessage
		if outcome, err = explore.Guard(t.Cases.First+i, func() (json.RawMessage, error) { return work(t.Cases.First + i) }); err == nil {
			r.Outcomes = append(r.Outcomes, outcome)
		}
	}
	r.Spent = time.Since(start)
	if err != nil {
		r.Error = err.Error()
		r.Bug, _ = errors.AsType[*explore.Bug](err)
	}
	return r, context.Cause(ctx)
}

func (s *slot) prepare(ctx context.Context, t task) (explore.Worker[json.RawMessage], error) {
	if t.JobID == s.jobID && s.newWorker != nil {
		return s.newWorker(ctx), nil
	}
	i := slices.IndexFunc(s.kinds, func(kind AnyKind) bool { return kind.name() == t.Kind })
	if i < 0 {
		return nil, fmt.Errorf("worker %s knows no job of the kind %q", s.self.Name, t.Kind)
	}
	newWorker, err := s.kinds[i].prepare(t.Job)
	if err != nil {
		return nil, fmt.Errorf("worker %s cannot read the job: %w", s.self.Name, err)
	}
	s.jobID, s.newWorker = t.JobID, newWorker
	return newWorker(ctx), nil
}

func (s *slot) send(ctx context.Context, t task, packed []byte) (err error) {
	attempt := rand.Text()
	for len(packed) > 0 && err == nil {
		size := min(len(packed), s.dataPerMessage())
		_, err = s.request(ctx, t, verbReport, encode(part{Task: t.Cases.First, Attempt: attempt, Data: packed[:size], Last: size == len(packed)}))
		packed = packed[size:]
	}
	return err
}
