package network

import (
	"github.com/sentsim/sentsim/internal/ring"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// transfer gets one direction of a connection across a path that may delay or drop packets. It plays
// both the sending and the receiving kernel. Messages are numbered from its start, and a packet
// carries a range of them.
type transfer struct {
	conn  *Conn
	timer clock.Timer // for the first of: a SYN's arrival, an acknowledgement, retryAt and resetAt

	queue   ring.Ring[segment] // the unacknowledged messages, from number acked on
	flights ring.Ring[flight]
	acks    ring.Ring[ack]
	progress
	handshake
}

type progress struct {
	acked, delivered, sent int64

	lastSend   clock.Time // when new data last left
	lastEcho   clock.Time // when the packet was sent that the receiver last saw
	lastLost   bool       // and whether that packet was dropped
	unanswered int        // packets since the last acknowledgement that will draw none
	retryAt    clock.Time
	probeFirst bool // the next time-out sends a tail-loss probe
	recovering bool // a loss has been seen, so there are no more probes until all is acknowledged
	doublings  int
	stuckSince clock.Time
	resetAt    clock.Time
	running    bool
}

type segment struct {
	message     wire.Message
	written     clock.Time
	lastTry     clock.Time
	deliveredAt clock.Time
	arrived     bool
}

type flight struct {
	at, sent clock.Time
	from, to int64
}

type ack struct {
	at      clock.Time
	through int64  // all before this number has arrived
	packet  flight // the one that drew it
}

func (c *Conn) startTransfer() *transfer {
	if c.transfer == nil {
		c.unsettle()
	}
	if c.transfer == nil {
		c.newTransfer()
	}
	return c.transfer
}

func (c *Conn) newTransfer() *transfer {
	n := c.network
	var t *transfer
	if last := len(n.spare) - 1; last >= 0 {
		t, n.spare = n.spare[last], n.spare[:last]
	} else {
		t = &transfer{}
		t.timer.Fire = t.run
	}
	t.conn, c.transfer = c, t
	c.startEstimating()
	t.progress = progress{lastSend: clock.Never, retryAt: clock.Never, resetAt: clock.Never}
	return t
}

func (t *transfer) segment(number int64) *segment { return t.queue.At(int(number - t.acked)) }
func (t *transfer) end() int64                    { return t.acked + int64(t.queue.Len()) }

func (t *transfer) send(message wire.Message) {
	now := t.conn.clock.Now()
	t.queue.Push(segment{message: message, written: now, lastTry: now})
	switch {
	case t.lastSend == now && t.sent == t.end()-1:
		t.sent++
		if !t.lastLost {
			t.flights.At(t.flights.Len() - 1).to = t.sent
		}
	case t.unanswered < t.conn.window:
		t.sendWaiting(now)
		t.schedule()
	}
}

// sendWaiting sends, as one packet, all that has not been sent yet.
func (t *transfer) sendWaiting(now clock.Time) {
	if t.sent == t.end() {
		return
	}
	first := t.sent == t.acked
	t.lastLost = !t.transmit(now, t.sent, t.end())
	t.lastSend, t.sent = now, t.end()
	if first {
		t.restartTimer(now)
	} else if t.probeFirst {
		t.retryAt = min(t.retryAt, t.conn.network.kernelTimer(2*t.conn.estimate.smoothed+severalInProbe))
	}
}

func (t *transfer) transmit(now clock.Time, from, to int64) (onItsWay bool) {
	c := t.conn
	t.lastSend = clock.Never
	for number := from; number < to; number++ {
		t.segment(number).lastTry = now
	}
	at, ok := c.path.carry(now)
	if !ok {
		t.unanswered++
		return false
	}
	c.lastArrival = max(at, c.lastArrival+1)
	t.flights.Push(flight{at: c.lastArrival, sent: now, from: from, to: to})
	c.launch()
	return true
}

// launch has a packet land at lastArrival.
func (c *Conn) launch() {
	p := c.network.add(c.lastArrival)
	p.to, p.message.Kind = c, heldBySender
}

func (t *transfer) restartTimer(now clock.Time) {
	estimate := &t.conn.estimate
	delay := estimate.rto(0)
	t.doublings, t.stuckSince, t.probeFirst = 0, now, !t.recovering
	if t.probeFirst {
		delay = min(delay, 2*estimate.smoothed+minRTO)
	}
	t.retryAt = t.conn.network.kernelTimerFrom(now, delay)
}

// land takes the first packet that is on its way.
func (t *transfer) land(now clock.Time) {
	t.running = true
	t.arrived(now, t.flights.Pop())
	t.endLanding()
}

func (t *transfer) endLanding() {
	peer := t.conn.peer
	t.running = false
	if t.schedule(); peer.transfer != nil {
		peer.transfer.schedule()
	}
}

// run handles all else that is due.
func (t *transfer) run() {
	c := t.conn
	now := c.clock.Now()
	t.running = true
	for c.state == connecting && t.firstArrival() <= now {
		t.flights.Pop()
		t.synArrived(now)
	}
	for t.acks.Len() > 0 && t.acks.At(0).at <= now {
		if a := t.acks.Pop(); c.state == connecting {
			t.synAnswered(now)
		} else {
			t.acknowledged(now, a)
		}
	}
	if t.resetAt <= now {
		c.fail(wire.Reset)
	}
	if t.retryAt <= now {
		t.timedOut(now)
	}
	t.running = false
	t.schedule()
}

func (t *transfer) firstArrival() clock.Time {
	if t == nil || t.flights.Len() == 0 {
		return clock.Never
	}
	return t.flights.At(0).at
}

// schedule sets the timer, or ends a transfer that has nothing left to do. If a packet lands first,
// either way, it is left to that: mostly, no timer is ever needed.
func (t *transfer) schedule() {
	if t.running {
		return
	}
	c, next, landing := t.conn, min(t.retryAt, t.resetAt), t.firstArrival()
	if t.acks.Len() > 0 {
		next = min(next, t.acks.At(0).at)
	}
	switch {
	case c.state == connecting:
		c.clock.Set(&t.timer, min(next, landing))
	case landing == clock.Never && next == clock.Never:
		t.finish()
	case next < landing && next < c.peer.transfer.firstArrival():
		c.clock.Set(&t.timer, next)
	}
}

func (t *transfer) finish() {
	c := t.conn
	if t.timer.Armed() {
		c.clock.Stop(&t.timer)
	}
	t.queue.Clear()
	c.transfer, c.network.spare = nil, append(c.network.spare, t)
	if c.state == orphaned {
		c.forget()
	}
}

// arrived is the receiving kernel's part.
func (t *transfer) arrived(now clock.Time, packet flight) {
	receiving := t.conn.peer
	if !receiving.home.up {
		t.unanswered++
		return
	}
	if receiving.receiver == nil || receiving.state == gone {
		receiving.answerWithReset()
		return
	}
	if receiving.transfer != nil {
		receiving.transfer.acknowledgeDelivered(packet.sent)
	}
	t.lastEcho = packet.sent
	for number := max(packet.from, t.delivered); number < packet.to; number++ {
		t.segment(number).arrived = true
	}
	t.deliverArrived(now, packet)
}

// deliverArrived gives the process all that has come in order, and acknowledges it.
func (t *transfer) deliverArrived(now clock.Time, packet flight) {
	c, receiving := t.conn, t.conn.peer
	for t.delivered < t.sent && t.segment(t.delivered).arrived && receiving.receiver != nil {
		next := t.segment(t.delivered)
		next.deliveredAt = now
		t.delivered++
		receiving.deliver(next.message, next.written)
	}
	if reply := receiving.transfer; reply != nil && reply.lastSend == now {
		return // the acknowledgement rides on the reply
	}
	at, ok := c.path.back.carry(now)
	switch {
	case c.state == gone:
	case !ok:
		t.unanswered++
	case t.delivered == t.end() && at < t.retryAt && !t.recovering:
		// Nothing waits for this acknowledgement, so it need not take its time.
		t.acks.Clear()
		t.acknowledged(now, ack{at: at, through: t.delivered})
	default:
		t.acks.Push(ack{at: at, through: t.delivered, packet: packet})
	}
}

// acknowledgeDelivered takes the acknowledgement that comes with a packet that the other side sent
// at some time.
func (t *transfer) acknowledgeDelivered(by clock.Time) {
	through := t.delivered
	for through > t.acked && t.segment(through-1).deliveredAt > by {
		through--
	}
	if t.conn.state != gone && through > t.acked {
		now := t.conn.clock.Now()
		t.acknowledged(now, ack{at: now, through: through})
		t.schedule()
	}
}

func (t *transfer) acknowledged(now clock.Time, a ack) {
	c := t.conn
	t.unanswered, c.window = 0, max(c.window, 2)
	advanced := a.through > t.acked
	if advanced {
		// Time stamps tell which copy of a retransmitted packet is being acknowledged.
		c.noteAcknowledged(a.at - min(t.segment(t.acked).lastTry, t.lastEcho))
		t.queue.Drop(int(a.through - t.acked))
		t.acked = a.through
	}
	// A packet has overtaken the oldest one, which must then be lost.
	overtaken := t.acked < t.sent && a.packet.to > t.acked && !t.segment(t.acked).arrived &&
		t.segment(t.acked).lastTry <= a.packet.sent
	if overtaken {
		if !t.recovering {
			c.window = max(2, c.window*7/10)
		}
		t.recovering = true
		t.resendOldest(now)
	}
	if t.acked == t.sent {
		t.retryAt, t.recovering, t.lastSend = clock.Never, false, clock.Never
	} else if advanced || overtaken {
		t.restartTimer(now)
	}
	t.sendWaiting(now)
}

// noteAcknowledged is what a connection learns when new data is acknowledged.
func (c *Conn) noteAcknowledged(took clock.Time) {
	c.window, c.probeAcks = max(c.window, 2), max(0, c.probeAcks-1)
	c.estimate.sample(max(took, c.path.Latency+c.path.back.Latency))
}

// resendOldest repeats the first gap, whose small segments the kernel merges into one packet.
func (t *transfer) resendOldest(now clock.Time) {
	to := max(t.acked+1, t.delivered)
	for to < t.sent && !t.segment(to).arrived {
		to++
	}
	t.transmit(now, t.acked, to)
}

func (t *transfer) timedOut(now clock.Time) {
	c := t.conn
	limit := giveUpAfter
	if c.state == orphaned {
		limit = orphanGiveUp
	}
	switch {
	case c.state == connecting:
		t.sendSyn()
		return
	case now-t.stuckSince >= limit:
		c.fail(wire.TimedOut)
		return
	case t.probeFirst && t.sent < t.end():
		t.probeFirst = false
		t.sendWaiting(now)
	case t.probeFirst && c.probeAcks > 0:
		t.probeFirst = false // only one probe may be in doubt, so this loss waits for a whole time-out more
	case t.probeFirst:
		if t.delivered < t.sent {
			// Its own acknowledgement could be the original's. Only that of later data settles it.
			c.probeAcks = 2
		}
		t.probeFirst, c.window = false, max(2, c.window*7/10)
		from := t.sent - 1
		for from > t.acked && t.segment(from-1).lastTry == t.segment(t.sent-1).lastTry {
			from--
		}
		t.transmit(now, from, t.sent)
	default:
		t.recovering, c.window, c.probeAcks = true, 1, 0
		t.doublings++
		t.resendOldest(now)
		t.unanswered = max(t.unanswered, 1)
	}
	t.retryAt = c.network.kernelTimer(c.estimate.rto(t.doublings))
}

// abandon stops all retransmission.
func (t *transfer) abandon() {
	t.retryAt, t.resetAt = clock.Never, clock.Never
	t.acks.Clear()
	if t.conn.peer == nil {
		t.flights.Clear()
	}
	t.schedule()
}

func (t *transfer) expectReset(at clock.Time) {
	t.resetAt = min(t.resetAt, at)
	t.schedule()
}
