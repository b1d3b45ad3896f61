package client

import (
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// listener is a subscription to one sentinel's +switch-master. A message that it misses is lost.
type listener struct {
	socket
	finder     *finder
	started    bool
	subscribed bool
	pingAt     clock.Time
}

func (l *listener) start() {
	if !l.started {
		l.started = true
		l.connect()
	}
}

func (l *listener) stop() {
	l.started = false
	l.close()
}

func (l *listener) connect() {
	l.subscribed = false
	l.open(l.addr, l.connectDeadline())
}

func (l *listener) opened() {
	if l.config.Subscription.AsksFirst {
		l.ask(l.finder.request)
	} else {
		l.subscribe()
	}
}

func (l *listener) subscribe() {
	l.subscribed = true
	l.send(wire.SubscribeEvents)
}

func (l *listener) send(kind wire.Kind) {
	l.conn.Send(wire.Message{Kind: kind})
	l.pingAt = within(l.m, clock.Of(l.config.Subscription.PingEvery))
	l.awaitPing()
}

func (l *listener) awaitPing() {
	if l.pingAt != clock.Never {
		l.at(l.pingAt, func() { l.send(wire.Ping) })
	}
}

func (l *listener) received(message wire.Message) {
	if !l.subscribed {
		l.subscribe()
		if found := foundIn(message); found != nil && found.Announced != l.finder.client.master {
			l.follow(found.Announced)
		}
		return
	}
	l.awaitPing()
	if message.Kind != wire.EventHeard || message.Body.Event.Kind != sentinel.SwitchMaster {
		return
	}
	if event := message.Body.Event; event.Group == l.finder.client.group.MasterName {
		l.follow(event.Subject.Addr)
	} else if l.config.Subscription.AnyGroup {
		l.finder.client.link.switched()
	}
}

func (l *listener) follow(master sentinel.Addr) {
	l.finder.client.adopt(master, l.addr)
	l.finder.client.link.switched()
}

func (l *listener) ended(string) {
	l.after(max(clock.Of(l.config.Subscription.RetryIn), clock.Millisecond), l.connect)
}
