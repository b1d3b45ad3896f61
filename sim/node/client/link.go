package client

import (
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// probePause is how often a pool that has given up dialling tries again.
const probePause = clock.Second

// link is the connection to the master, and the work of getting one.
type link struct {
	socket
	client *Client
	linkState
}

type linkState struct {
	ready   bool   // for writes
	working bool   // on a connection, or waiting to
	asking  bool   // it waits for a look-up
	told    bool   // a look-up has just moved it, so it needs no other
	proven  bool   // it has been ready since it was last moved
	peer    string // the node that it reaches or last tried
	// broken is why the server ended the connection, until the client finds out by writing.
	broken   string
	retired  bool // to be closed once the write in flight is over
	unwanted int  // replies still to come for writes that timed out

	deadline    clock.Time // of the attempt, if that covers the look-up
	dialRetries int
	failedDials int
	lastFailure string
	inARow      int // connections lost or not made since one was ready
}

func (l *link) init(c *Client) {
	l.client = c
	l.initForData(c.m, l)
}

func (l *link) forget() {
	l.socket.forget()
	l.linkState = linkState{}
}

// demand is the client's call for a connection.
func (l *link) demand() {
	switch {
	case l.broken != "":
		cause := l.broken
		l.broken = ""
		l.client.disconnected(cause, 1)
	case l.givenUp():
		l.client.disconnected(l.lastFailure, 1)
	case !l.working:
		l.attempt()
	}
}

func (l *link) givenUp() bool {
	size := l.config.Dialing.PoolSize
	return size > 0 && l.failedDials >= size && !l.config.Reconnects
}

func (l *link) attempt() {
	c := l.client
	l.working, l.deadline = true, l.connectDeadline()
	switch {
	case l.config.Pinned:
		node, _ := l.m.Names.Index(l.config.PinnedTo)
		c.master = l.m.Names.Addr(node)
		l.found()
	case l.config.Proxy.On && l.dialRetries == 0 && !c.proxy.choose():
		l.dialRetries = l.config.Dialing.Retries
		l.notFound()
	case l.config.Proxy.On, l.told, l.config.Lookup.AtStart && c.master != sentinel.Addr{}:
		l.found()
	default:
		l.asking = true
		if l.config.Dialing.CoversLookup {
			l.at(l.deadline, l.lookupExpired)
		}
		c.finder.find()
	}
}

func (l *link) lookupExpired() {
	l.client.finder.interrupt()
	l.notFound()
}

// lookedUp hears how a look-up ended, whoever wanted it.
func (l *link) lookedUp(found bool) {
	switch {
	case l.asking && found:
		l.found()
	case l.asking:
		l.notFound()
	case found:
		l.told = l.ready && l.addr != l.client.master
		l.switched(false)
	}
}

func (l *link) found() {
	l.asking, l.told = false, false
	if !l.config.Dialing.CoversLookup {
		l.deadline = l.connectDeadline()
	}
	l.peer = l.client.name(l.client.master)
	l.open(l.client.master, l.deadline)
}

func (l *link) notFound() {
	l.asking, l.peer, l.established = false, "", false
	l.end(causeNoMaster)
}

func (l *link) opened() {
	if l.config.CheckRole {
		l.ask(wire.Message{Kind: wire.GetInfo})
	} else {
		l.becomeReady()
	}
}

func (l *link) becomeReady() {
	l.linkState = linkState{ready: true, proven: true, peer: l.peer, retired: l.retired}
	l.m.Note(record.Entry{Kind: record.Connected, Addr: l.addr})
	l.client.finder.confirm()
	l.client.connected()
}

func (l *link) received(message wire.Message) {
	switch {
	case l.unwanted > 0:
		l.unwanted--
	case l.ready:
		l.client.replied(message)
	case wire.Status(message.N) != wire.OK:
		l.end(wire.Status(message.N).String())
	case message.Body.Info.Role == sentinel.Master:
		l.becomeReady()
	default:
		l.client.finder.distrust()
		l.end(causeNotMaster)
	}
}

func (l *link) ended(cause string) {
	if !l.ready {
		l.attemptFailed(cause)
		return
	}
	if !l.client.inFlight() && !l.config.NoticesClose && !l.config.Reconnects {
		l.broken = cause
	}
	l.lost(cause)
}

func (l *link) attemptFailed(cause string) {
	l.retired = false
	if !l.established && l.dialRetries < l.config.Dialing.Retries && !l.givenUp() {
		l.dialRetries++
		l.after(sleep(l.m, clock.Of(l.config.Dialing.Pause)), l.attempt)
		return
	}
	l.dialRetries, l.lastFailure = 0, cause
	if !l.established {
		l.failedDials++
	} else if l.givenUp() {
		l.failedDials = 0 // the probe only dials
	}
	l.pause(cause)
}

// hangUp closes the connection, if there is one.
func (l *link) hangUp(cause string) {
	if l.ready {
		l.close()
		l.lost(cause)
	}
}

func (l *link) lost(cause string) {
	l.m.Note(record.Entry{Kind: record.Disconnected, Addr: l.addr, Text: cause})
	l.ready, l.retired, l.unwanted = false, false, 0
	l.proven = cause != causeSwitched
	l.pause(cause)
}

// abandon gives up the connection, or the work on one, and does not tell the client.
func (l *link) abandon(cause string) {
	if l.ready {
		l.m.Note(record.Entry{Kind: record.Disconnected, Addr: l.addr, Text: cause})
	}
	l.close()
	l.linkState = linkState{peer: l.peer}
}

// pause leaves the link without a connection until its next attempt.
func (l *link) pause(cause string) {
	l.inARow++
	reconnects := l.config.Reconnects && (l.proven || !l.config.ConnectsFirst)
	l.working = reconnects || l.givenUp()
	if reconnects {
		l.after(backoff(l.m, &l.config.Backoff, l.inARow), l.attempt)
	} else if l.working {
		l.after(sleep(l.m, probePause), l.attempt)
	}
	l.client.disconnected(cause, l.inARow)
}

// switched hears that the master may be elsewhere now. With always, it leaves even that master.
func (l *link) switched(always bool) {
	subscription := &l.config.Subscription
	switch {
	case l.conn == nil || l.retired || l.addr == l.client.master && !always:
	case subscription.Grace > 0 && !l.ready:
		l.retired = true
	case subscription.Grace > 0 && l.client.inFlight():
		if l.retired = true; !l.client.blocks() {
			l.after(clock.Of(subscription.Grace), l.released)
		}
	case l.ready:
		l.hangUp(causeSwitched)
	case l.established:
		l.end(causeSwitched)
	}
}

// released hears that the connection is no longer in use.
func (l *link) released() {
	if l.retired {
		l.hangUp(causeSwitched)
	}
}
