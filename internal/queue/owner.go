package queue

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sentsim/sentsim/sim/explore"
)

// How tasks are sized, and how many may be out. Outcomes do not depend on any of it.
const (
	taskTime     = 500 * time.Millisecond
	taskBytes    = 2 << 20
	mostPerTask  = 5000
	tasksPerSlot = 4
)

// Run has workers do the cases of a job, and hands the outcomes to emit, once each and in order. It
// gives up when there has been no server or no worker for maxWait.
func Run[Job, Outcome any](ctx context.Context, c *Conn, kind Kind[Job, Outcome], job Job, cases explore.Seeds,
	maxWait time.Duration, emit func(n uint64, outcome Outcome) error,
) error {
	packed, err := pack(job)
	if err != nil {
		return err
	}
	if len(packed) > c.dataPerMessage() {
		return fmt.Errorf("the job takes %d bytes, more than a message holds: raise the NATS server's max_payload", len(packed))
	}
	o := &owner{
		Conn: c, template: task{JobID: rand.Text(), Kind: kind.Name, Job: packed}, next: cases.First, left: cases.Count(),
		size: 1, roster: newRoster(c, maxWait),
		emit: func(n uint64, encoded json.RawMessage) error {
			var outcome Outcome
			if err := json.Unmarshal(encoded, &outcome); err != nil {
				return fmt.Errorf("a worker sent a malformed outcome: %w", err)
			}
			return emit(n, outcome)
		},
	}
	return o.run(ctx)
}

// owner is the side of a job that issues its tasks and merges their reports, all on one goroutine.
type owner struct {
	*Conn
	template   task
	next, left uint64    // the first case that is in no task yet, and how many there are
	size       uint64    // cases in the next task
	out        []*issued // in order; the first is the next to be merged
	roster     *roster
	trouble    error // why tasks cannot be queued, if they cannot
	emit       func(uint64, json.RawMessage) error
}

type issued struct {
	cases    explore.Seeds
	arriving map[string][]byte // by attempt
	report   []byte            // packed; nil until one is whole
}

func (o *owner) run(ctx context.Context) error {
	inbox := make(chan *nats.Msg, 1<<14)
	subscription, err := o.nats.ChanSubscribe(ownerSubject(o.template.JobID, "*"), inbox)
	if err != nil {
		return err
	}
	defer o.withdraw(subscription)
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	o.callRoll()
	for o.left > 0 || len(o.out) > 0 {
		o.issue(ctx)
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-ticker.C:
			err = o.tick(ctx)
			ticker.Reset(heartbeat) // a tick may have waited long, and the inbox needs its turn
		case message := <-inbox:
			o.receive(message)
			err = o.merge()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *owner) subjects() string { return taskSubjects + "." + o.version() + "." + o.template.JobID }

func (o *owner) subject(t *issued) string {
	return o.subjects() + "." + strconv.FormatUint(t.cases.First, 10)
}

// issue keeps every worker supplied. Near the end tasks shrink, so that all finish together.
func (o *owner) issue(ctx context.Context) {
	slots := o.roster.slots()
	for o.left > 0 && len(o.out) < slots*tasksPerSlot {
		count := max(min(o.size, o.left/uint64(2*slots)), 1)
		t := &issued{cases: explore.Seeds{First: o.next, Last: o.next + count - 1}, arriving: map[string][]byte{}}
		o.out, o.next, o.left = append(o.out, t), o.next+count, o.left-count
		o.publish(ctx, t)
	}
}

// publish may fail: the next tick finds the task missing from the queue.
func (o *owner) publish(ctx context.Context, t *issued) {
	if o.trouble != nil || !o.nats.IsConnected() {
		return
	}
	message := o.template
	message.Cases = t.cases
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err := o.js.Publish(ctx, o.subject(t), encode(message)); err != nil {
		o.trouble = o.explain("queue work in", err)
	}
}

func (o *owner) tick(ctx context.Context) error {
	if err := o.closed(); err != nil {
		return err
	}
	began := time.Now()
	if o.nats.IsConnected() {
		o.reissue(ctx)
	} else {
		o.trouble = errors.New("no connection to NATS at " + o.hosts)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	defer o.callRoll()
	return o.roster.endRound(o.trouble, heartbeat+time.Since(began))
}

func (o *owner) callRoll() {
	// A call that is lost is an empty round.
	_ = o.nats.PublishRequest(rollCallSubject, ownerSubject(o.template.JobID, verbPresent), encode(party{Name: o.template.JobID, Version: o.version()}))
}

// reissue queues again each task that has no report and is not in the queue. A task that a dead
// worker held is still there, and the server hands it on by itself.
func (o *owner) reissue(ctx context.Context) {
	var info *jetstream.StreamInfo
	if info, o.trouble = o.lookAtQueue(ctx); o.trouble != nil {
		return
	}
	for _, t := range o.out {
		if t.report == nil && info.State.Subjects[o.subject(t)] == 0 {
			o.publish(ctx, t)
		}
	}
}

func (o *owner) lookAtQueue(ctx context.Context) (*jetstream.StreamInfo, error) {
	look, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	stream, err := o.js.Stream(look, streamName)
	if err != nil && !isSilence(err) {
		_, _, err = o.setUp(ctx)
		return &jetstream.StreamInfo{}, err
	}
	var info *jetstream.StreamInfo
	if err == nil {
		o.placed.Store(stream.CachedInfo())
		info, err = stream.Info(look, jetstream.WithSubjectFilter(o.subjects()+".*"))
	}
	if err == nil && info.Config.Replicas > 1 && info.Cluster != nil && info.Cluster.Leader == "" {
		err = jetstream.ErrNoStreamResponse // a replica tells what it last knew, but takes and gives out nothing
	}
	return info, o.explain("read", err)
}

// receive ignores what it cannot read, and leaves lost answers to the workers, who try again.
func (o *owner) receive(message *nats.Msg) {
	switch message.Subject {
	case ownerSubject(o.template.JobID, verbPresent):
		var worker party
		if json.Unmarshal(message.Data, &worker) == nil {
			o.roster.present(worker)
		}
	case ownerSubject(o.template.JobID, verbWanted):
		var first uint64
		wanted := json.Unmarshal(message.Data, &first) == nil && o.awaited(first) != nil
		if wanted {
			o.roster.atWork()
		}
		_ = message.Respond(strconv.AppendBool(nil, wanted))
	case ownerSubject(o.template.JobID, verbReport):
		var p part
		if json.Unmarshal(message.Data, &p) != nil {
			return
		}
		if t := o.awaited(p.Task); t != nil {
			t.arriving[p.Attempt] = append(t.arriving[p.Attempt], p.Data...)
			if p.Last {
				t.report, t.arriving = t.arriving[p.Attempt], nil
			}
		}
		_ = message.Respond(nil)
	}
}

func (o *owner) awaited(first uint64) *issued {
	i := slices.IndexFunc(o.out, func(t *issued) bool { return t.cases.First == first && t.report == nil })
	if i < 0 {
		return nil
	}
	return o.out[i]
}

// merge emits the reports that are next in order.
func (o *owner) merge() error {
	for len(o.out) > 0 && o.out[0].report != nil {
		t := o.out[0]
		o.out = slices.Delete(o.out, 0, 1)
		o.roster.progressed()
		var r report
		if err := unpack(t.report, &r); err != nil {
			return fmt.Errorf("a worker sent a malformed report: %w", err)
		}
		count := uint64(len(r.Outcomes))
		if count > t.cases.Count() || count < t.cases.Count() && r.Error == "" {
			return fmt.Errorf("a worker sent %d outcomes for the cases %s", count, t.cases)
		}
		size := 1
		for i, outcome := range r.Outcomes {
			if err := o.emit(t.cases.First+uint64(i), outcome); err != nil {
				return err
			}
			size += len(outcome)
		}
		if r.Error != "" {
			return &workerError{r.Error, r.Bug}
		}
		byTime, byBytes := count*uint64(taskTime)/uint64(max(r.Spent, 1)), count*taskBytes/uint64(size)
		o.size = min(byTime, byBytes, 2*o.size+1, mostPerTask)
	}
	return nil
}

// withdraw calls the workers off. The job's tasks stay in the queue for them to drop: after a purge of
// one subject, NATS 2.9 never gives out the tasks that other jobs queued before.
func (o *owner) withdraw(subscription *nats.Subscription) {
	if subscription.Unsubscribe() != nil || !o.nats.IsConnected() {
		return
	}
	// If this is lost, workers find that the job has no owner.
	_ = o.nats.Publish(rollCallSubject, encode(party{Name: o.template.JobID, Version: o.version(), Over: true}))
	_ = o.nats.FlushTimeout(heartbeat / 2)
}
