package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/record"
)

// waiter is a test that waits for an event.
type waiter struct {
	want     scenarios.EventExpectation
	missing  int64 // how many more must match
	next     int   // the first event that has not been looked at
	deadline time.Duration
	late     error
	done     func(record.Event, error)
}

// WaitFor returns an event that is described as in expect.events, as soon as it is logged. Unless the
// description has an "after", it looks at all that was logged since the last Apply.
func (c *Cluster) WaitFor(event string, timeout time.Duration) (found record.Event, err error) {
	over := make(chan struct{})
	_ = c.do(func() {
		c.wait(event, timeout, func(e record.Event, fault error) {
			found, err = e, fault
			close(over)
		})
	})
	select {
	case <-over:
		return found, err
	case <-c.ctx.Done():
		return record.Event{}, context.Cause(c.ctx)
	}
}

func (c *Cluster) wait(event string, timeout time.Duration, done func(record.Event, error)) {
	want, err := c.Plan().ParseEvent(event)
	w := &waiter{want: want, missing: 1, next: c.lastStep, done: done}
	if want.After > 0 {
		w.next = 0
	}
	if want.Count != nil && want.Count.Min != nil {
		w.missing = *want.Count.Min
	}
	if err == nil && want.Count != nil && (want.Count.Min == nil || w.missing == 0) {
		err = errors.New("count: a wait needs at least one event")
	}
	if err != nil {
		done(record.Event{}, err)
		return
	}
	w.deadline = c.gateway.Now() + min(timeout, scenarios.MaxWait)
	w.late = fmt.Errorf("no %s within %s", event, scenarios.FormatDuration(timeout))
	c.waiters = append(c.waiters, w)
}

func (c *Cluster) wakeWaiters() {
	// A reply lets a connection's next command run, which may add a waiter or log an event.
	for {
		events := c.gateway.World().Events()
		i := slices.IndexFunc(c.waiters, func(w *waiter) bool { return w.found(events) || c.gateway.Now() >= w.deadline })
		if i < 0 {
			return
		}
		w := c.waiters[i]
		if c.waiters = slices.Delete(c.waiters, i, i+1); w.missing == 0 {
			w.done(events[w.next-1], nil)
		} else {
			w.done(record.Event{}, w.late)
		}
	}
}

func (w *waiter) found(events []record.Event) bool {
	for ; w.missing > 0 && w.next < len(events); w.next++ {
		if check.Matches(&w.want, &events[w.next]) {
			w.missing--
		}
	}
	return w.missing == 0
}

// defaultWait is the time-out of SENTSIM WAIT. It is twice Redis's own down-after-milliseconds.
const defaultWait = "60s"

const controlUsage = `the commands are SENTSIM STEP "crash: m1", SENTSIM WAIT +switch-master [30s] and SENTSIM ADDRESS m1`

// control answers SENTSIM, the command by which a test in any language drives the cluster.
func (c *Cluster) control(words []string, reply func(sentinel.Value)) {
	answer := func(value sentinel.Value, err error) {
		if located, ok := errors.AsType[*scenarios.Error](err); ok {
			located.Line = 0 // there is no file
		}
		if err != nil {
			value = sentinel.Value{Kind: sentinel.Error, Text: "ERR " + text.Safe(err.Error())}
		}
		reply(value)
	}
	verb := strings.ToUpper(strings.Join(words[:min(1, len(words))], ""))
	switch {
	case verb == "STEP" && len(words) >= 2:
		step, err := c.Plan().ParseStep(strings.Join(words[1:], " "))
		err = cmp.Or(checkUntimed(step), err)
		// The reply comes first, as the step may break this very connection.
		if answer(sentinel.Value{Kind: sentinel.Simple, Text: "OK"}, err); err == nil {
			_ = c.apply(step) // ParseStep has checked it
		}
	case verb == "WAIT" && (len(words) == 2 || len(words) == 3):
		timeout, err := scenarios.ParseDuration(append(slices.Clip(words), defaultWait)[2])
		if err != nil {
			answer(sentinel.Value{}, fmt.Errorf("the time-out: %w", err))
			return
		}
		c.wait(words[1], timeout, func(e record.Event, err error) { answer(eventValue(e), err) })
	case verb == "ADDRESS" && len(words) == 2:
		address, err := c.address(words[1])
		answer(sentinel.Value{Kind: sentinel.Bulk, Text: address}, err)
	default:
		answer(sentinel.Value{}, errors.New(controlUsage))
	}
}

func eventValue(e record.Event) sentinel.Value {
	value := sentinel.Value{Kind: sentinel.Array}
	for _, word := range []string{string(e.Kind), e.Node, e.Subject, strconv.FormatInt(e.At.Milliseconds(), 10)} {
		value.Items = append(value.Items, sentinel.Value{Kind: sentinel.Bulk, Text: word})
	}
	return value
}
