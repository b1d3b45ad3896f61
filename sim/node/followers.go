package node

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// follower is an attached replica, as its master sees it.
type follower struct {
	*session
	state        followerState
	acked        int64 // its offset; during a full sync, the snapshot's
	lastAck      int64 // wall seconds, as are the next two
	waitingSince int64
	overSoftFrom int64
}

type followerState uint8

const (
	openingChannel followerState = iota // the second connection, over which Redis 8 sends a diskless snapshot
	awaitingSnapshot
	sendingSnapshot
	awaitingAck // online, but the stream resumes only once it has loaded the snapshot
	streaming
)

func (f *follower) online() bool { return f.state >= awaitingAck }

// sync answers PSYNC.
func (s *session) sync(from *wire.Sync) {
	d := s.data
	if s.follower != nil { // as if on the second connection
		d.queueForSnapshot(s.follower)
		return
	}
	if from.Failover {
		if from.ID != d.streamID {
			s.reply(wire.Err)
			return
		}
		d.follow(sentinel.Addr{}, s.peerName())
	}
	if d.isReplica() && d.upstream.state != linked {
		s.reply(wire.NoMasterLink)
		return
	}
	if s.announced.Host == "" {
		s.announced.Host = s.conn.Remote().IP
	}
	f := &follower{session: s, acked: from.Offset}
	s.follower, d.followers = f, append(d.followers, f)
	if d.canContinue(from) {
		s.conn.Send(wire.Message{Kind: wire.Continue, Body: &wire.Body{Sync: &wire.Sync{ID: d.streamID}}})
		d.replay(f)
		d.cameOnline(f)
		return
	}
	if !d.backlog.active {
		d.disown()
		d.backlog.begin(d.offset)
	}
	if d.Plan.Version == sentinel.Redis8 && d.DisklessSync && d.Now() >= 0 {
		s.conn.Send(wire.Message{Kind: wire.OpenChannel})
		return
	}
	d.queueForSnapshot(f)
}

func (d *Data) queueForSnapshot(f *follower) {
	f.state, f.waitingSince = awaitingSnapshot, d.seconds()
	sending := slices.IndexFunc(d.followers, func(other *follower) bool { return other.state == sendingSnapshot })
	switch {
	case sending >= 0 && d.child.toDisk: // one file serves any number
		d.offerSnapshot(f, d.followers[sending].acked)
	case d.syncDelay() == 0:
		d.startSnapshotIfDue()
	}
}

// syncDelay is how long a snapshot waits for more replicas. The cluster must be settled by time 0
// whatever that is.
func (d *Data) syncDelay() int64 {
	if !d.DisklessSync || d.Now() < 0 {
		return 0
	}
	return wholeSeconds(d.DisklessSyncDelay)
}

func (d *Data) startSnapshotIfDue() {
	waiting, longest := 0, int64(0)
	for _, f := range d.followers {
		if f.state == awaitingSnapshot {
			waiting, longest = waiting+1, max(longest, d.seconds()-f.waitingSince)
		}
	}
	enough := d.DisklessMaxReplicas > 0 && waiting >= d.DisklessMaxReplicas
	if waiting == 0 || d.child.snapshot != nil || longest < d.syncDelay() && !enough {
		return
	}
	d.fork(child{toDisk: !d.DisklessSync})
	d.needsSelect = true
	d.ReportHolding()
	for _, f := range d.followers {
		if f.state == awaitingSnapshot {
			d.offerSnapshot(f, d.offset)
		}
	}
}

func (d *Data) offerSnapshot(f *follower, offset int64) {
	f.state, f.acked = sendingSnapshot, offset
	f.conn.Send(wire.Message{Kind: wire.FullResync, Body: &wire.Body{Sync: &wire.Sync{ID: d.streamID, Offset: offset}}})
}

func (d *Data) sendSnapshot(data *wire.Dataset) {
	for _, f := range d.followers {
		if f.state == sendingSnapshot {
			f.conn.Send(wire.Message{Kind: wire.Snapshot, Body: &wire.Body{Data: data}})
		}
	}
}

func (d *Data) cameOnline(f *follower) {
	f.lastAck = d.seconds()
	d.Note(record.Entry{Kind: record.ReplicaOnline, Peer: f.peerName()})
	d.countGoodReplicas(f.lastAck)
}

func (d *Data) acknowledged(f *follower, offset int64) {
	if f.state == sendingSnapshot && d.child.exited {
		d.reap()
	}
	if f.state == awaitingAck {
		d.replay(f)
	}
	f.acked, f.lastAck = max(f.acked, offset), d.seconds()
	if d.awaitsAcks() {
		d.checkDeadlines()
	}
}

func (d *Data) loseFollower(f *follower, why string) {
	d.followers, d.aloneSince = remove(d.followers, f), d.seconds()
	d.Note(record.Entry{Kind: record.ReplicaLost, Peer: f.peerName(), Text: why})
	d.countGoodReplicas(d.aloneSince)
}

func (d *Data) dropFollowers(why string) {
	for len(d.followers) > 0 {
		d.followers[0].close(why)
	}
}

// countGoodReplicas refreshes the count that min-replicas-to-write is held against. Neither a write
// nor an ACK does, so a master notices a silent replica only at a cron.
func (d *Data) countGoodReplicas(now int64) {
	good := 0
	for _, f := range d.followers {
		if f.online() && now-f.lastAck <= wholeSeconds(d.MinReplicasMaxLag) {
			good++
		}
	}
	if good != d.goodCount {
		d.goodCount = good
		d.refresh()
	}
}

func (d *Data) tendFollowers(now int64) {
	if len(d.followers) == 0 {
		if d.backlog.active && !d.isReplica() && d.BacklogTTL > 0 && now-d.aloneSince > wholeSeconds(d.BacklogTTL) {
			d.disown()
			d.backlog.release()
		}
		d.trimBacklog()
		return
	}
	if !d.isReplica() && d.crons%int64(d.ReplPingPeriod) == 0 && d.handOver == nil {
		d.feed(filler(pingSize))
	}
	for _, f := range slices.Backward(d.followers) {
		switch {
		case f.online() && now-f.lastAck > wholeSeconds(d.ReplTimeout):
			f.close("repl-timeout")
		case f.overflows(now):
			f.close("client-output-buffer-limit")
		case !f.online():
			f.conn.Send(wire.Message{Kind: wire.Keepalive})
		}
	}
	d.startSnapshotIfDue()
	d.countGoodReplicas(now)
	d.trimBacklog()
}

// overflows applies client-output-buffer-limit to the stream that is held back during a full sync, or
// that piles up behind a bad link.
func (f *follower) overflows(now int64) bool {
	d := f.data
	limit, unsent := &d.ReplicaBufferLimit, d.offset-f.acked
	if f.state <= awaitingSnapshot || f.state == streaming && now-f.lastAck <= 2 {
		unsent = 0
	}
	if limit.Soft == 0 || unsent < limit.Soft {
		f.overSoftFrom = now
	}
	return limit.Hard > 0 && unsent >= max(limit.Hard, d.BacklogSize) || now-f.overSoftFrom > wholeSeconds(limit.SoftFor)
}

// child is the one forked process that writes a snapshot.
type child struct {
	*snapshot              // nil if none runs
	toDisk, exited, failed bool
}

// forkTime is the least that a snapshot takes.
const forkTime = clock.Millisecond

func (d *Data) fork(job child) {
	job.snapshot = d.takeSnapshot()
	d.child = job
	d.Clock.After(d.childTimer, forkTime+d.timeFor(d.data, d.SyncRate))
}

// childDone is the child's exit, and then the tick at which the server notices.
func (d *Data) childDone() {
	job := &d.child
	if job.exited {
		d.reap()
		return
	}
	job.exited = true
	if job.toDisk {
		job.failed = !d.saveSnapshot(job.snapshot)
	} else {
		d.sendSnapshot(job.data)
	}
	d.Clock.Set(d.childTimer, d.tickFrom(d.Now()))
}

func (d *Data) reap() {
	job := d.child
	d.child = child{}
	d.Clock.Stop(d.childTimer)
	if job.failed {
		d.killClients(func(s *session) bool { return s.follower != nil && s.follower.state == sendingSnapshot })
	}
	if job.toDisk {
		d.sendSnapshot(job.data)
	}
	for _, f := range d.followers {
		if f.state == sendingSnapshot {
			f.state = awaitingAck
			d.cameOnline(f)
		}
	}
	d.startSnapshotIfDue()
}
