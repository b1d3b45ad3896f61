package kube

import (
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/wire"
)

// A command in a script takes from this long to twice as long to start. It is a round figure.
const commandLaunch = 5 * clock.Millisecond

// task is a script, a probe or a wait. It waits for one thing at a time, and always goes on from its own timer.
type task struct {
	k     *Controller
	timer clock.Timer
	next  func()

	conn    *network.Conn
	request *wire.Message
	reply   *wire.Message
}

func (k *Controller) newTask() *task {
	t := &task{k: k}
	t.timer.Fire = func() {
		next := t.next
		t.hangUp()
		t.next = nil
		next()
	}
	return t
}

func (t *task) active() bool { return t.next != nil }

func (t *task) sleep(length clock.Time, then func()) {
	t.hangUp()
	t.next = then
	t.k.Clock.After(&t.timer, length)
}

func (t *task) cancel() {
	t.hangUp()
	t.next = nil
	t.k.Clock.Stop(&t.timer)
}

func (t *task) hangUp() {
	if t.conn != nil {
		t.conn.Close()
		t.conn = nil
	}
}

// query is one run of redis-cli, which knows the password.
type query struct {
	from    *container
	to      sentinel.Addr
	request *wire.Message // nil: it only connects
	limit   clock.Time    // 0: it waits for as long as the connection does
}

const noLimit = 365 * 24 * 3600 * clock.Second

// call gives the reply, or nil if none came.
func (t *task) call(q query, then func(*wire.Message)) {
	ip, ok, took := t.k.Names.Resolve(q.to.Host)
	t.sleep(commandLaunch+t.k.upTo(commandLaunch)+took, func() {
		if !ok {
			then(nil)
			return
		}
		if q.limit == 0 {
			q.limit = noLimit
		}
		t.sleep(q.limit, func() { then(t.reply) })
		t.request, t.reply = q.request, nil
		t.conn = q.from.shell.Dial(ip, network.Dialling{Port: q.to.Port, Trusted: true}, t)
	})
}

// Receive implements network.Receiver.
func (t *task) Receive(m wire.Message) {
	switch {
	case m.Kind == wire.Connected && t.request != nil:
		t.conn.Send(*t.request)
		return
	case m.Kind != wire.Closed:
		t.reply = &m
	}
	t.hangUp()
	t.k.Clock.After(&t.timer, 0)
}

// retry makes an attempt for each of the pauses, until one succeeds. A pause follows each failure, even the last.
func (t *task) retry(tries int, pause func(failures int) clock.Time, attempt func(done func(ok bool)), then func(ok bool)) {
	failures := 0
	var again func()
	again = func() {
		if failures == tries {
			then(false)
			return
		}
		attempt(func(ok bool) {
			if ok {
				then(true)
				return
			}
			failures++
			t.sleep(pause(failures), again)
		})
	}
	again()
}

func always(pause clock.Time) func(int) clock.Time { return func(int) clock.Time { return pause } }

var (
	ping    = &wire.Message{Kind: wire.Ping}
	getInfo = &wire.Message{Kind: wire.GetInfo}
)

func isOK(reply *wire.Message) bool { return reply != nil && wire.Status(reply.N) == wire.OK }

// infoIn gives an empty Info for anything but an answer to INFO.
func infoIn(reply *wire.Message) *sentinel.Info {
	if !isOK(reply) || reply.Body == nil || reply.Body.Info == nil {
		return &sentinel.Info{}
	}
	return reply.Body.Info
}
