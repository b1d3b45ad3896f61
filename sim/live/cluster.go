// Package live runs a simulated cluster in step with Go's clock, and gives an application network
// connections to it. Under testing/synctest that clock is virtual; elsewhere it is real.
//
// Tests in Go use it through sim/simtest. The command sentsim serve uses Listen.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/gateway"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// ErrFinished is why a cluster does nothing more after Finish.
var ErrFinished = errors.New("the run is finished")

// Options say what to keep of a run.
type Options struct {
	Playback bool // what a page needs
	Values   bool // the values in the application's commands, which are otherwise hidden
	// Context, if set, hears the progress (see sim.WithProgress). Its end stops New, or the cluster, with its cause.
	Context context.Context
}

// Cluster is a running simulation. It is safe for concurrent use.
type Cluster struct {
	ctx       context.Context // ends with the run; its cause says why
	stop      context.CancelCauseFunc
	roundTrip time.Duration // the longest that the scenario begins with
	virtual   bool          // Go's clock is that of a synctest bubble
	overdue   atomic.Bool   // Finish has waited long enough

	mu       sync.Mutex
	gateway  *gateway.Gateway
	zero     time.Time   // Go's clock at time 0
	timer    *time.Timer // for the next event; nil until the clock starts
	conns    map[*conn]struct{}
	waiters  []*waiter
	lastStep int // how many events had been logged when the test last applied a step
	addressBook
	advanced func() // called after each advance
}

// New returns a settled cluster. Its clock starts when it is first used, and its scenario's duration does not end it.
func New(scenario *scenarios.Scenario, options Options) (*Cluster, error) {
	c := &Cluster{conns: map[*conn]struct{}{}, addressBook: newAddressBook(), advanced: func() {}, virtual: InBubble()}
	g, err := explore.Guard(*cmp.Or(scenario.Seed, new(uint64(1))), func() (*gateway.Gateway, error) {
		return gateway.New(scenario, gateway.Options{
			Playback: options.Playback, Values: options.Values, Context: options.Context, Rewrite: c.outsideOf, Told: c.want, Control: c.control,
		})
	})
	if err != nil {
		return nil, err
	}
	c.gateway, c.roundTrip = g, 2*script.NewPaths(g.Plan()).Slowest()
	c.ctx, c.stop = context.WithCancelCause(context.Background())
	return c, nil
}

// InBubble reports whether the caller runs under testing/synctest, whose clock begins with the year 2000.
func InBubble() bool { return time.Now().UTC().Year() == 2000 }

// Plan is the scenario as it is run, with the application among its clients.
func (c *Cluster) Plan() *scenarios.Plan { return c.gateway.Plan() }

// Done is closed when the cluster has stopped: by Finish, or by a fault that Finish then returns.
func (c *Cluster) Done() <-chan struct{} { return c.ctx.Done() }

// Now is the time since time 0.
func (c *Cluster) Now() time.Duration {
	_ = c.do(func() {}) // a finished run keeps its last time
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.gateway.Now()
}

// Node copies the present state of a node.
func (c *Cluster) Node(name string) (state record.NodeState, ok bool) {
	_ = c.do(func() { state, ok = c.gateway.World().Node(name) })
	return state, ok
}

// Apply carries out a step now.
func (c *Cluster) Apply(step scenarios.Step) (err error) {
	if err := checkUntimed(step); err != nil {
		return err
	}
	ended := c.do(func() { err = c.apply(step) })
	return cmp.Or(ended, err)
}

func checkUntimed(step scenarios.Step) error {
	if step.At != 0 || step.Every != 0 || step.When != nil || step.After != nil || step.WaitFor != nil {
		return scenarios.ErrTimedStep
	}
	return nil
}

func (c *Cluster) apply(step scenarios.Step) error {
	c.lastStep = len(c.gateway.World().Events())
	return c.gateway.Apply(step)
}

// Finish ends the run now, closes every connection, and returns all that was recorded. A cluster that
// is too large to keep up with the clock ends where it has got to.
func (c *Cluster) Finish() (history *record.History, err error) {
	defer time.AfterFunc(300*time.Millisecond, func() { c.overdue.Store(true) }).Stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.guard(func() {
		if c.timer != nil {
			c.advance()
			c.gateway.RunUntil(c.gateway.Now().Truncate(time.Millisecond) + time.Millisecond) // for a plain duration
		}
		history = c.gateway.History()
	})
	c.end(ErrFinished)
	return history, err
}

// do brings the simulation up to the present, acts on it, and sets the timer for its next event.
func (c *Cluster) do(action func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.doLocked(action)
}

func (c *Cluster) doLocked(action func()) error {
	return c.guard(func() {
		if c.timer == nil {
			c.startClock()
		}
		c.advance()
		action()
		c.advance()
		c.wakeWaiters()
		c.advanced()
		c.timer.Reset(c.nextWake() - c.slack() - time.Since(c.zero))
	})
}

// guard ends the run on a panic, which would otherwise come out of any goroutine of the application.
func (c *Cluster) guard(action func()) error {
	if c.ctx.Err() == nil {
		if _, bug := explore.Guard(c.Plan().Seed, func() (bool, error) { action(); return true, nil }); bug != nil {
			c.end(bug)
		}
	}
	return context.Cause(c.ctx)
}

func (c *Cluster) end(why error) {
	c.stop(why)
	for conn := range c.conns {
		conn.broken(why)
	}
}

func (c *Cluster) startClock() {
	c.zero, c.timer = time.Now(), time.NewTimer(time.Hour)
	c.gateway.SetEpoch(c.zero)
	go func() {
		for c.ctx.Err() == nil {
			select {
			case <-c.timer.C:
				_ = c.do(func() {}) // Finish reports a fault
			case <-c.ctx.Done():
			}
		}
	}()
}

// slack is how early an event may happen. A real timer can fire a millisecond late, which would make
// a round trip of 400 µs, with its two events, take five times as long.
func (c *Cluster) slack() time.Duration {
	if c.virtual {
		return 0
	}
	return time.Millisecond
}

func (c *Cluster) advance() {
	now := time.Since(c.zero)
	if now > scenarios.MaxDuration { // in a bubble, this is how a test ends that waits for ever
		c.end(fmt.Errorf("a run may last %s at most", scenarios.FormatDuration(scenarios.MaxDuration)))
	}
	// The longer it takes to catch up, the further behind it is the next time, and Finish must not wait for that.
	const stride = time.Millisecond
	for !c.virtual && now-c.gateway.Next() > 10*stride {
		if c.overdue.Load() {
			return
		}
		c.gateway.RunUntil(c.gateway.Next() + stride)
	}
	if now >= c.gateway.Now() {
		c.gateway.RunUntil(now)
	}
	c.runAhead(now+c.slack(), func() bool { return false })
}

func (c *Cluster) runAhead(limit time.Duration, done func() bool) {
	for g := c.gateway; !done() && g.Next() <= min(limit, scenarios.MaxDuration); {
		g.RunUntil(g.Next())
	}
}

// maxLead is how many round trips the simulation may be ahead of a bubble's clock.
const maxLead = 100

// hurry runs one round trip ahead of a bubble's clock. That clock stands still while any goroutine waits
// for a mutex, and libraries hold one while they talk to a sentinel: a reply that needed the clock
// would never come. The next command to a data node waits for the clock to catch up.
func (c *Cluster) hurry(done func() bool) {
	if c.virtual {
		c.runAhead(min(c.gateway.Now()+c.roundTrip, time.Since(c.zero)+maxLead*c.roundTrip), done)
	}
}

func (c *Cluster) nextWake() time.Duration {
	next := c.gateway.Next()
	for _, w := range c.waiters {
		next = min(next, w.deadline+c.slack())
	}
	return next
}

func (c *Cluster) isSentinel(addr sentinel.Addr) bool {
	i, known := c.Plan().Index(c.gateway.NodeAt(addr))
	return known && c.Plan().Nodes[i].Sentinel != nil
}
