package node

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// blocking is all that keeps commands waiting: CLIENT PAUSE, WAIT, a handover and a shutdown.
type blocking struct {
	pause           *pause
	handOver        *handOver
	shutdownBy      *clock.Time
	awaitsSnapshot  bool          // the server is blocked in reading one
	releasing       bool          // what was held back is being run
	unsent          []unsentReply // to the writes among it
	blockedSessions []*session
}

type unsentReply struct {
	to    *session
	reply wire.Message
}

type pause struct {
	until clock.Time
	all   bool // and not only writes
}

// blockedCommands is why a session's commands wait, and those that do.
type blockedCommands struct {
	unread   []wire.Message
	waitsFor int // replicas, in WAIT; 0 in a pause; or forKeys
	until    clock.Time
}

func (h *blocking) pausesWrites() bool {
	return h.pause != nil || h.handOver != nil || h.shutdownBy != nil
}

// pauses counts PUBLISH as a write, so a pause holds up all that a sentinel sends after its next hello.
func (h *blocking) pauses(kind wire.Kind) bool {
	return h.awaitsSnapshot || h.pause != nil && h.pause.all || h.pausesWrites() && (kind == wire.Write || kind == wire.Publish)
}

func (h *blocking) awaitsAcks() bool { return len(h.blockedSessions) > 0 || h.handOver != nil }

func (s *session) block(why *blockedCommands) {
	s.blocked, s.data.blockedSessions = why, append(s.data.blockedSessions, s)
}

func (s *session) unblock() {
	unread := s.blocked.unread
	s.blocked, s.data.blockedSessions = nil, remove(s.data.blockedSessions, s)
	for _, m := range unread {
		if !s.closed {
			s.Receive(m)
		}
	}
}

func (d *Data) pauseClients(length clock.Time, all bool) {
	next := &pause{until: d.tickFrom(d.Now() + length), all: all}
	if d.pause != nil {
		next.until, next.all = max(next.until, d.pause.until), all || d.pause.all
	}
	d.pause = next
	d.refresh()
	d.checkDeadlines()
}

func (d *Data) unpause() {
	d.pause = nil
	d.waitEnded()
}

func (d *Data) waitEnded() {
	d.refresh()
	d.Clock.After(d.deadlineTimer, 0)
}

// wait is WAIT. A short count is no error, and undoes nothing.
func (s *session) wait(replicas int, timeout clock.Time) {
	d := s.data
	if d.isReplica() {
		s.reply(wire.Err)
		return
	}
	why := &blockedCommands{waitsFor: replicas, until: clock.Never}
	if timeout > 0 {
		why.until = d.Now() + timeout
	}
	if !s.answerWait(why) {
		s.block(why)
		d.askForAcks()
	}
}

func (s *session) answerWait(why *blockedCommands) (answered bool) {
	count := s.data.replicasAt(s.lastWrite)
	if count < why.waitsFor && s.data.Now() < why.until {
		return false
	}
	if reply := (wire.Message{Kind: wire.WaitReply, N: int64(count)}); s.guest != nil {
		s.send(reply) // it must not overtake the replies before it in a pipeline
	} else {
		s.conn.Send(reply)
	}
	return true
}

func (d *Data) replicasAt(offset int64) (count int) {
	for _, r := range d.replicas {
		if r.state == streaming && r.acked >= offset {
			count++
		}
	}
	return count
}

func (d *Data) askForAcks() {
	if d.backlog.active && !d.isReplica() { // a replica adds nothing to the stream
		d.feed(wire.Message{Kind: wire.StreamGetAck, N: getAckSize})
	}
	d.checkDeadlines()
}

// unblockWaiters is for a master that has become a replica.
func (d *Data) unblockWaiters() {
	for _, s := range slices.Clone(d.blockedSessions) {
		if s.blocked.waitsFor != 0 {
			s.reply(wire.Unblocked)
			s.close("REPLICAOF")
		}
	}
}

// Shutdown is SIGTERM, which the next tick acts on.
func (d *Data) Shutdown() {
	if !d.shutdownTimer.Armed() {
		d.Clock.Set(d.shutdownTimer, d.tickFrom(d.Now()))
	}
}

// tryShutdown runs each tick, while a node gives its replicas some time to catch up.
func (d *Data) tryShutdown() {
	switch caughtUp := d.replicasAt(d.offset) == len(d.replicas); {
	case d.busy:
	case caughtUp || d.ShutdownTimeout == 0 || d.shutdownBy != nil && d.Now() >= *d.shutdownBy:
		d.exit()
		return
	case d.shutdownBy == nil:
		d.shutdownBy = new(d.Now() + clock.Of(d.ShutdownTimeout))
		d.refresh()
		d.askForAcks()
	}
	d.Clock.After(d.shutdownTimer, d.tickLength())
}

// RunScript keeps the node busy. It is silent up to busy-reply-threshold, and then answers BUSY. A
// threshold of 0 is none.
func (d *Data) RunScript(length clock.Time) {
	threshold := cmp.Or(clock.Of(d.BusyReplyThreshold), length)
	if length > threshold {
		d.busy, d.busyTill = true, d.Now()+length
		d.refresh()
		d.checkDeadlines()
	}
	d.Pause(min(length, threshold))
}

func (d *Data) endScript() {
	d.busy = false
	d.waitEnded()
}

// checkDeadlines ends each wait whose time is up or whose replicas have caught up.
func (d *Data) checkDeadlines() {
	now := d.Now()
	if d.busy && now >= d.busyTill {
		d.endScript()
	}
	if d.pause != nil && now >= d.pause.until {
		d.unpause()
	}
	d.advanceHandOver()
	d.upstream.catchUp()
	d.release()
	d.armDeadline()
}

// release runs what may now run, in one pass of the event loop. Replies leave only at its end, so a
// CLIENT KILL that was held back too leaves the writes before it applied but unanswered.
func (d *Data) release() {
	d.releasing = true
	for _, s := range slices.Clone(d.blockedSessions) {
		if why := s.blocked; why != nil && s.mayGoOn(why) {
			s.unblock()
		}
	}
	d.sendUnsent()
	d.releasing = false
}

func (s *session) mayGoOn(why *blockedCommands) bool {
	switch why.waitsFor {
	case 0:
		return !s.data.pauses(why.unread[0].Kind)
	case forKeys:
		return s.data.Now() >= why.until
	}
	return s.answerWait(why)
}

func (d *Data) sendUnsent() {
	for _, unsent := range d.unsent {
		if !unsent.to.closed {
			unsent.to.conn.Send(unsent.reply)
		}
	}
	d.unsent = nil
}

// endOverdueWaits ends overdue WAITs. Their time-outs do not wake the server: a tick or some input has to.
func (d *Data) endOverdueWaits() {
	for _, s := range d.blockedSessions {
		if s.blocked.waitsFor != 0 && s.blocked.until <= d.Now() {
			d.Clock.After(d.deadlineTimer, 0)
		}
	}
}

func (d *Data) armDeadline() {
	next := clock.Never
	if d.busy {
		next = d.busyTill
	}
	if d.pause != nil {
		next = min(next, d.pause.until)
	}
	if d.handOver != nil {
		next = min(next, d.handOver.until)
	}
	for _, s := range d.blockedSessions {
		if why := s.blocked; why.waitsFor != 0 && why.until != clock.Never {
			next = min(next, d.tickFrom(why.until))
		}
	}
	if next == clock.Never {
		d.Clock.Stop(d.deadlineTimer)
	} else {
		d.Clock.Set(d.deadlineTimer, next)
	}
}
