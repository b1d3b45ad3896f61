// Package client is an application that writes through a Redis client library. There is one model,
// and each library is a preset of its settings, scenarios.ClientConfig.
//
// The Client makes one write at a time and enters its fate in a ledger. Its link keeps the
// connection to the master, whose address a finder gets from the sentinels and listeners hear of
// when it changes. A watcher looks it up in the background, and a proxy finds it by checking roles.
// Each connection is a socket.
package client

import (
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// Causes of a failed write, besides error replies and the endings of a connection.
const (
	causeTimeout    = "timeout"
	causeNoMaster   = "no master"
	causeUnresolved = "unresolved"
	causeNotMaster  = "not master"
	causeSwitched   = "switch-master"
	causeWait       = "WAIT"
)

// Client is the process of one client node.
type Client struct {
	m       *node.Machine
	config  *scenarios.ClientConfig
	group   *scenarios.GroupPlan
	edited  *scenarios.ClientConfig // its login and its sentinels, if a restart has changed them
	ordinal int
	every   clock.Time
	timeout clock.Time
	wait    wire.Message

	// One timer serves for ticks, time-outs and back-off, so that a write costs one timer event.
	timer    *clock.Timer
	wakeAt   clock.Time
	nextTick clock.Time

	stage    stage
	number   int64 // of the current write
	retries  int
	deadline clock.Time // of the stage

	master  sentinel.Addr // as it last heard
	link    link
	finder  finder
	watcher watcher
	proxy   proxy
	ledger  ledger
}

// stage is how far the current write has come.
type stage uint8

const (
	idle   stage = iota
	queued       // until there is a connection
	sent
	replicating // WAIT has been sent
	backingOff
)

// New returns the client that runs on a machine. ordinal is its position among all clients.
func New(m *node.Machine, ordinal int) *Client {
	config := m.Node.Client
	c := &Client{
		m: m, config: config, group: &m.Plan.Groups[m.Node.Group], ordinal: ordinal,
		every: max(clock.Of(config.WriteEvery), clock.Microsecond), timeout: clock.Of(config.Timeout),
		wait: wire.Message{
			Kind: wire.Wait, N: int64(config.WaitReplicas), Body: &wire.Body{Timeout: clock.Of(config.WaitTimeout)},
		},
	}
	if c.blocks() {
		c.timeout = 0
	}
	c.timer = m.NewTimer(c.wake)
	c.link.init(c)
	c.finder.init(c)
	c.watcher.init(c)
	c.proxy.init(c)
	return c
}

func (c *Client) blocks() bool { return c.config.WaitBlocks && c.config.WaitReplicas > 0 }

// Reset begins a new run.
func (c *Client) Reset() {
	c.number = 0
	if c.edited != nil {
		c.Prepare(&scenarios.Boot{OriginalConfig: true})
	}
	c.ledger.reset(c.every, c.config.Pipeline)
	c.forget()
}

// Start begins to tick at a random phase, unconnected.
func (c *Client) Start() {
	c.finder.start()
	c.proxy.start()
	c.nextTick = c.m.Now() + clock.Time(c.m.Random.Below(int64(c.every)))
	c.ledger.expect(c.nextTick)
	c.setTimer(c.nextTick)
}

// Stopped drops the write in flight, which is not counted.
func (c *Client) Stopped() {
	c.ledger.stopWaiting(c.m.Now())
	c.forget()
}

func (c *Client) forget() {
	c.stage, c.master = idle, sentinel.Addr{}
	c.link.forget()
	c.finder.forget()
	c.watcher.forget()
	c.proxy.forget()
}

// State is a copy of the client's state.
func (c *Client) State() record.ClientState {
	return record.ClientState{
		Master: c.name(c.master), Connected: c.link.ready, Acked: c.ledger.acked * c.config.Pipeline, Failed: c.ledger.failed * c.config.Pipeline,
	}
}

// Result says what became of the client's writes, given what the master holds at the end.
func (c *Client) Result(held *wire.Dataset, fate record.Fate, end clock.Time) record.ClientResult {
	result := c.ledger.result(held.Held(c.ordinal), fate, end)
	result.Name, result.Group = c.m.Node.Name, c.group.Name
	result.Kind, result.Pinned = c.config.Kind, c.config.Pinned
	return result
}

func (c *Client) name(addr sentinel.Addr) string {
	if addr == (sentinel.Addr{}) {
		return ""
	}
	return c.m.Names.Name(addr)
}

// adopt takes someone's word for where the master is.
func (c *Client) adopt(master sentinel.Addr, informant string) {
	if master != c.master {
		c.master = master
		c.m.Note(record.Entry{Kind: record.LookedUp, Addr: master, Text: informant})
	}
}

func (c *Client) setTimer(at clock.Time) {
	c.wakeAt = at
	c.m.Clock.Set(c.timer, at)
}

// limit gives the current stage a deadline. The timer is left alone if it will fire before that.
func (c *Client) limit(deadline clock.Time) {
	c.deadline = deadline
	if deadline < c.wakeAt {
		c.setTimer(deadline)
	}
}

// within is the deadline that a time-out sets now.
func within(m *node.Machine, timeout clock.Time) clock.Time {
	if timeout == 0 {
		return clock.Never
	}
	return m.Now() + timeout
}

func (c *Client) wake() {
	c.wakeAt = clock.Never
	switch {
	case c.stage == idle:
		c.begin()
	case c.m.Now() < c.deadline:
		c.limit(c.deadline)
	case c.stage == backingOff:
		c.attempt()
	default:
		c.timedOut()
	}
}

func (c *Client) begin() {
	c.number++
	c.retries = 0
	c.skipMissedTicks()
	c.setTimer(c.nextTick)
	if c.writeInLull() {
		return
	}
	if c.config.Reconnects {
		c.limit(within(c.m, c.timeout)) // time in the queue counts too
	}
	c.attempt()
}

func (c *Client) writeID() wire.WriteID { return wire.NewWriteID(c.ordinal, c.number) }

func (c *Client) acknowledged(at clock.Time) {
	c.ledger.ack(at, c.number, c.link.peer)
	c.ledger.expect(c.nextTick)
}

func (c *Client) skipMissedTicks() {
	now := c.m.Now()
	if c.nextTick <= now {
		c.nextTick += c.every
	}
	if c.nextTick <= now {
		c.nextTick += ((now-c.nextTick)/c.every + 1) * c.every
	}
}

func (c *Client) attempt() {
	if c.link.ready && !c.watcher.interferes() {
		c.send()
		return
	}
	c.stage = queued
	switch {
	case c.config.Reconnects:
	case c.config.Proxy.On:
		c.limit(within(c.m, c.timeout)) // the proxy takes the write at once
	case c.paced():
		c.limit(c.m.Now() + backoff(c.m, &c.config.Backoff, c.retries+1))
	default:
		c.deadline = clock.Never // each step of connecting has a time-out of its own
	}
	if c.watcher.masterless {
		c.fail(causeNoMaster)
	} else if !c.link.ready {
		c.link.demand()
	}
}

// paced reports whether the wait for a retry runs while it connects.
func (c *Client) paced() bool {
	return c.config.Dialing.Paced && c.config.Retries > 0 && c.master != sentinel.Addr{}
}

func (c *Client) send() {
	c.stage = sent
	if !c.config.Reconnects {
		c.limit(within(c.m, c.timeout))
	}
	c.link.conn.Send(wire.Message{Kind: wire.Write, N: int64(c.writeID())})
}

func (c *Client) inFlight() bool { return c.stage == sent || c.stage == replicating }

func (c *Client) replied(reply wire.Message) {
	switch {
	case reply.Kind == wire.WaitReply && reply.N < c.wait.N:
		c.fail(causeWait)
	case reply.Kind == wire.Reply && wire.Status(reply.N) != wire.OK:
		c.refused(wire.Status(reply.N))
	case c.stage == sent && c.wait.N > 0:
		c.awaitReplicas()
	default:
		c.finish()
		c.acknowledged(c.m.Now())
		c.link.released()
	}
}

func (c *Client) awaitReplicas() {
	c.stage = replicating
	if c.timeout > 0 {
		c.limit(c.m.Now() + c.wait.Body.Timeout + c.timeout)
	}
	c.link.conn.Send(c.wait)
}

func (c *Client) refused(status wire.Status) {
	if slices.Contains(c.config.Retried, status.String()) && !c.config.Reconnects {
		c.retry(status.String(), true)
	} else {
		c.fail(status.String())
	}
	if status == wire.ReadOnly && !c.config.KeepOnReadOnly {
		c.link.hangUp(status.String())
	}
}

func (c *Client) timedOut() {
	if !c.inFlight() {
		c.gaveUpConnecting()
		return
	}
	if c.config.KeepOnTimeout {
		c.link.unwanted++
	}
	if c.config.Reconnects {
		c.fail(causeTimeout)
	} else {
		c.retry(causeTimeout, true)
	}
	if !c.config.KeepOnTimeout {
		c.link.hangUp(causeTimeout)
	}
}

func (c *Client) gaveUpConnecting() {
	if !c.config.Reconnects {
		c.link.abandon(causeTimeout)
	}
	if c.config.Reconnects || !c.paced() || c.retries >= c.config.Retries {
		c.fail(causeTimeout)
		return
	}
	c.retries++
	c.attempt()
}

// connected sends the write that waits, if nothing else holds it back.
func (c *Client) connected() {
	if c.stage == queued && c.link.ready && !c.watcher.interferes() {
		c.send()
	}
}

// disconnected hears that the connection is gone, or could not be made, for so many times in a row.
func (c *Client) disconnected(cause string, inARow int) {
	switch {
	case c.stage == idle || c.stage == backingOff:
	case cause == causeNoMaster && c.config.Lookup.HoldsWrites: // the look-up has used up the retries
		c.fail(cause)
	case !c.config.Reconnects:
		c.retry(cause, inARow == 1)
	case !c.link.working || inARow%(c.config.Retries+1) == 0:
		c.fail(cause)
	default:
		c.stage = queued
	}
}

func (c *Client) retry(cause string, wasConnected bool) {
	if c.retries >= c.config.Retries {
		c.fail(cause)
		return
	}
	c.retries++
	switch {
	case c.config.RetriesAtOnce && wasConnected:
		c.limit(c.m.Now() + clock.Microsecond)
	case c.stage != queued || c.deadline == clock.Never || !c.paced():
		c.limit(c.m.Now() + backoff(c.m, &c.config.Backoff, c.retries))
	}
	c.stage = backingOff
	c.link.released()
}

func (c *Client) fail(cause string) {
	c.finish()
	c.ledger.fail(c.m.Now(), c.link.peer, cause)
	c.link.released()
}

func (c *Client) finish() {
	c.stage = idle
	c.skipMissedTicks()
	if c.wakeAt != c.nextTick {
		c.setTimer(c.nextTick)
	}
}
