package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sentsim/sentsim/internal/text"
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
	c.notify(fmt.Sprintf("worker %s (version %s) takes work from %s, %s at a time", name, c.version(), c.hosts, text.Count(slots, "run")))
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
	jobsOver sync.Map    // for as long as their tasks may be in the queue
	claims   sync.Map    // the *claim of each task in hand
}

// claim is a task in hand.
type claim struct {
	task
	drop context.CancelCauseFunc
}

var errNotWanted = errors.New("the task is no longer wanted")

func (w *worker) answerRollCall(message *nats.Msg) {
	var job party
	if json.Unmarshal(message.Data, &job) != nil {
		return
	}
	if job.Over {
		w.dropJob(job.Name)
	}
	if job.Over || w.troubled.Load() {
		return
	}
	if job.Version != w.self.Version {
		if _, seen := w.jobsSeen.LoadOrStore(job.Name, true); !seen {
			w.notify(fmt.Sprintf("turned away by a job that needs %s; this worker has %s", job.Version, w.self.Version))
		}
	}
	_ = message.Respond(encode(w.self)) // the next roll call is a heartbeat away
}

func (w *worker) dropJob(id string) {
	w.jobsOver.Store(id, nil)
	time.AfterFunc(taskLife, func() { w.jobsOver.Delete(id) })
	for held := range w.claims.Range {
		if c := held.(*claim); c.JobID == id {
			c.drop(errNotWanted)
		}
	}
}

// slot does one task at a time. It keeps the last job for that job's next task, but no World: that may be large.
type slot struct {
	*worker
	consumer  jetstream.Consumer
	jobID     string
	newWorker newWorker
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
	consumer := s.consumer
	return unlessEnded(ctx, func() (jetstream.Msg, error) { return consumer.Next(jetstream.FetchMaxWait(heartbeat)) },
		func(late jetstream.Msg) { _ = late.Nak() })
}
