package queue

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sentsim/sentsim/sim/explore"
)

// Serve does tasks of the given kinds, so many at a time, until the context ends or the server
// refuses the connection for good. The name must be this worker's alone.
func (c *Conn) Serve(ctx context.Context, name string, slots int, kinds []AnyKind) error {
	w := &worker{Conn: c, self: party{Name: name, Version: c.version(), Slots: slots}, kinds: kinds}
	subscription, err := c.nats.Subscribe(rollCallSubject, w.answerRollCall)
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	c.notify(fmt.Sprintf("worker %s, with %s, takes up to %d tasks at a time from %s", name, c.version(), slots, c.hosts))
	var running sync.WaitGroup
	for range slots {
		running.Go(func() { (&slot{worker: w}).serve(ctx) })
	}
	running.Wait()
	return c.closed()
}

type worker struct {
	*Conn
	self     party
	kinds    []AnyKind
	troubled atomic.Bool // it cannot fetch tasks, so jobs must not count on it
	jobsSeen sync.Map    // of other versions
}

func (w *worker) answerRollCall(message *nats.Msg) {
	var job party
	if json.Unmarshal(message.Data, &job) != nil || w.troubled.Load() {
		return
	}
	if job.Version != w.self.Version {
		if _, seen := w.jobsSeen.LoadOrStore(job.Name, true); !seen {
			w.notify(fmt.Sprintf("turned away by a job that needs %s; this worker has %s", job.Version, w.self.Version))
		}
	}
	_ = message.Respond(encode(w.self)) // the next roll call is a heartbeat away
}

// slot does one task at a time. It keeps what it made for the last job, for that job's next task.
type slot struct {
	*worker
	consumer jetstream.Consumer
	jobID    string
	work     explore.Worker[json.RawMessage]
}

func (s *slot) serve(ctx context.Context) {
	for ctx.Err() == nil && s.closed() == nil {
		message, err := s.fetch(ctx)
		switch {
		case err == nil:
			s.troubled.Store(false)
			s.handle(ctx, message)
		case errors.Is(err, nats.ErrTimeout) || ctx.Err() != nil: // nothing to do
			s.troubled.Store(false)
		default:
			if s.nats.IsConnected() && s.consumer == nil && !s.troubled.Swap(true) {
				s.notify(err.Error())
			}
			s.consumer = nil
			time.Sleep(heartbeat / 4)
		}
	}
}

func (s *slot) fetch(ctx context.Context) (message jetstream.Msg, err error) {
	if !s.nats.IsConnected() {
		return nil, nats.ErrDisconnected
	}
	if s.consumer == nil {
		if _, s.consumer, err = s.setUp(ctx); err != nil {
			return nil, err
		}
	}
	return s.consumer.Next(jetstream.FetchMaxWait(heartbeat))
}

// handle does a task. If its acknowledgement is lost, the task comes again and is no longer wanted.
func (s *slot) handle(ctx context.Context, message jetstream.Msg) {
	var t task
	if json.Unmarshal(message.Data(), &t) != nil {
		_ = message.Term()
		return
	}
	defer keepClaim(message)()
	wanted, err := s.request(ctx, t, verbWanted, encode(t.Cases.First))
	if err == nil && wanted == "true" {
		r := s.do(ctx, t)
		if err = ctx.Err(); err == nil {
			err = s.send(ctx, t, r)
		}
	}
	if err == nil || errors.Is(err, nats.ErrNoResponders) { // an owner who was only away will issue it again
		_ = message.Ack()
	} else {
		_ = message.Nak()
	}
}

// keepClaim tells the server that a task is in hand, until the returned function is called.
func keepClaim(message jetstream.Msg) (release func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(heartbeat):
				_ = message.InProgress() // at worst the task is done twice
			}
		}
	}()
	return func() { close(done) }
}

func (s *slot) request(ctx context.Context, t task, verb string, data []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	answer, err := s.nats.RequestWithContext(ctx, ownerSubject(t.JobID, verb), data)
	if err != nil {
		return "", err
	}
	return string(answer.Data), nil
}

func (s *slot) do(ctx context.Context, t task) report {
	var r report
	_, err := explore.Guard(t.Cases.First, func() (struct{}, error) { return struct{}{}, s.prepare(ctx, t) })
	start := time.Now()
	for i := uint64(0); i < t.Cases.Count() && err == nil && ctx.Err() == nil; i++ {
		var outcome json.RawMessage
		if outcome, err = explore.Guard(t.Cases.First+i, func() (json.RawMessage, error) { return s.work(t.Cases.First + i) }); err == nil {
			r.Outcomes = append(r.Outcomes, outcome)
		}
	}
	r.Spent = time.Since(start)
	if err != nil {
		s.jobID = "" // what it kept may be broken
		r.Error = err.Error()
		r.Bug, _ = errors.AsType[*explore.Bug](err)
	}
	return r
}

func (s *slot) prepare(ctx context.Context, t task) error {
	if t.JobID == s.jobID && s.work != nil {
		return nil
	}
	i := slices.IndexFunc(s.kinds, func(kind AnyKind) bool { return kind.name() == t.Kind })
	if i < 0 {
		return fmt.Errorf("worker %s knows no job of the kind %q", s.self.Name, t.Kind)
	}
	newWorker, err := s.kinds[i].prepare(t.Job)
	if err != nil {
		return fmt.Errorf("worker %s cannot read the job: %w", s.self.Name, err)
	}
	s.jobID, s.work = t.JobID, newWorker(ctx)
	return nil
}

func (s *slot) send(ctx context.Context, t task, r report) error {
	packed, err := pack(r)
	attempt := rand.Text()
	for len(packed) > 0 && err == nil {
		size := min(len(packed), s.dataPerMessage())
		_, err = s.request(ctx, t, verbReport, encode(part{Task: t.Cases.First, Attempt: attempt, Data: packed[:size], Last: size == len(packed)}))
		packed = packed[size:]
	}
	return err
}
