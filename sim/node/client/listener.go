package client

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// listener is a subscription to one sentinel's events. A message that it misses is lost.
type listener struct {
	socket
	contact    *contact
	started    bool
	first      bool // its first attempt is still under way
	subscribed bool
	pingAt     clock.Time
	ping       func() // made once, since it is set after each message
}

func (l *listener) start() {
	if !l.started {
		l.started, l.first, l.ping = true, true, func() { l.send(wire.Ping) }
		l.connect()
	}
}

func (l *listener) stop() {
	l.started, l.first = false, false
	l.close()
}

func (l *listener) connect() {
	l.subscribed = false
	l.open(l.addr, l.connectDeadline())
}

func (l *listener) opened() {
	if l.config.Subscription.AsksFirst {
		l.ask(l.contact.finder.request)
	} else {
		l.subscribe()
	}
}

func (l *listener) subscribe() {
	l.subscribed = true
	l.send(wire.SubscribeEvents)
	l.tried()
}

func (l *listener) tried() {
	l.first = false
	if f := l.contact.finder; f.subscribing && f.current == l.contact {
		f.finish()
	}
}

func (l *listener) send(kind wire.Kind) {
	l.conn.Send(wire.Message{Kind: kind})
	every := clock.Of(l.config.Subscription.PingEvery)
	if l.config.Subscription.AwaitsPong {
		if every = cmp.Or(every, l.timeout/2); l.first && every > 0 {
			every = 1 + clock.Time(l.m.Random.Below(int64(every))) // so that pings are out of step with the scenario
		}
		l.pingAt = within(l.m, every)
		l.at(within(l.m, l.timeout), l.expire)
		return
	}
	l.pingAt = within(l.m, every)
	l.awaitPing()
}

func (l *listener) awaitPing() {
	if l.pingAt != clock.Never {
		l.at(max(l.pingAt, l.m.Now()), l.ping)
	}
}

func (l *listener) received(message wire.Message) {
	if !l.subscribed {
		l.subscribe()
		if found := foundIn(message); found != nil && found.Announced != l.contact.finder.client.master {
			l.follow(found.Announced)
		}
		return
	}
	l.awaitPing()
	if message.Kind != wire.EventHeard {
		return
	}
	client, event := l.contact.finder.client, message.Body.Event
	switch ours, heeds := event.Group == client.group.MasterName, l.config.Subscription.Heeds; {
	case heeds == scenarios.SwitchOnly && ours && event.Kind == sentinel.SwitchMaster:
		l.follow(event.Subject.Addr)
	case heeds == scenarios.TopologyEvents && ours && changesTopology(event), heeds == scenarios.HealthEvents && changesHealth(event):
		client.watcher.prompt()
	}
}

func changesTopology(event *sentinel.Event) bool {
	switch event.Kind {
	case sentinel.ElectedLeader, sentinel.ResetMaster, sentinel.SwitchMaster:
		return true
	case sentinel.NewReplica, sentinel.SDown, sentinel.SDownOver, sentinel.ConvertToReplica, sentinel.RoleChange:
		return event.Subject.Role != sentinel.Master
	}
	return false
}

func changesHealth(event *sentinel.Event) bool {
	return slices.Contains([]sentinel.EventKind{
		sentinel.SDown, sentinel.SDownOver, sentinel.ODown, sentinel.ODownOver, sentinel.NewReplica, sentinel.NewPeer, sentinel.ReconfDone,
	}, event.Kind)
}

func (l *listener) follow(master sentinel.Addr) {
	client := l.contact.finder.client
	client.adopt(master, client.name(l.addr))
	client.link.switched(l.config.Subscription.Always)
}

func (l *listener) ended(string) {
	if onLoss := l.config.Subscription.OnLoss; onLoss != scenarios.Resubscribe && l.subscribed {
		l.started = false
		l.contact.shunned, l.contact.spareTry = onLoss == scenarios.AskAnother, onLoss == scenarios.AskAgain
		l.contact.finder.client.watcher.refresh()
		return
	}
	l.after(max(clock.Of(l.config.Subscription.RetryIn), clock.Millisecond), l.connect)
	l.tried()
}
