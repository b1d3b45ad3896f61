package node

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// replica is an attached replica, as its master sees it.
type replica struct {
	*session
	state        replicaState
	acked        int64 // its offset; during a full sync, the snapshot's
	lastAck      int64 // wall seconds, as are the next two
	waitingSince int64
	overSoftFrom int64
	oldSync      bool // it came by SYNC, and sends no ACKs
}

type replicaState uint8

const (
	openingChannel replicaState = iota // the second connection, over which Redis 8 sends a diskless snapshot
	awaitingSnapshot
	sendingSnapshot
	awaitingAck // online, but the stream resumes only once it has loaded the snapshot
	streaming
)

func (r *replica) online() bool { return r.state >= awaitingAck }

// keepsUp allows for a replica acknowledging once a second, and for times in whole seconds.
func (r *replica) keepsUp(now int64) bool { return r.state == streaming && now-r.lastAck <= 2 }

// sync answers PSYNC, or the old SYNC.
func (s *session) sync(from *wire.Sync, old bool) {
	d := s.data
	if s.replica != nil { // as if on the second connection
		d.queueForSnapshot(s.replica)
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
	r := &replica{session: s, acked: from.Offset, oldSync: old}
	s.replica, d.replicas = r, append(d.replicas, r)
	if d.canContinue(from) {
		s.conn.Send(wire.Message{Kind: wire.Continue, Body: &wire.Body{Sync: &wire.Sync{ID: d.streamID}}})
		d.replay(r)
		d.cameOnline(r)
		return
	}
	if !d.backlog.active {
		d.startNewStream()
		d.backlog.begin(d.offset)
	}
	if d.RDBChannel && from.Channel && d.DisklessSync && d.Now() >= 0 {
		s.conn.Send(wire.Message{Kind: wire.OpenChannel})
		return
	}
	d.queueForSnapshot(r)
}

func (d *Data) queueForSnapshot(r *replica) {
	r.state, r.waitingSince = awaitingSnapshot, d.seconds()
	sending := slices.IndexFunc(d.replicas, func(other *replica) bool { return other.state == sendingSnapshot })
	switch {
	case sending >= 0 && d.child.toDisk: // one file serves any number
		d.offerSnapshot(r, d.replicas[sending].acked)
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
	for _, r := range d.replicas {
		if r.state == awaitingSnapshot {
			waiting, longest = waiting+1, max(longest, d.seconds()-r.waitingSince)
		}
	}
	enough := d.DisklessMaxReplicas > 0 && waiting >= d.DisklessMaxReplicas
	if waiting == 0 || d.child.snapshot != nil || longest < d.syncDelay() && !enough {
		return
	}
	d.fork(child{toDisk: !d.DisklessSync})
	d.needsSelect = true
	d.ReportHolding()
	for _, r := range d.replicas {
		if r.state == awaitingSnapshot {
			d.offerSnapshot(r, d.offset)
		}
	}
}

func (d *Data) offerSnapshot(r *replica, offset int64) {
	r.state, r.acked = sendingSnapshot, offset
	r.conn.Send(wire.Message{Kind: wire.FullResync, Body: &wire.Body{Sync: &wire.Sync{
		ID: d.streamID, Offset: offset, Diskless: !d.child.toDisk, Size: d.sizeOf(d.child.data),
	}}})
}

func (d *Data) sendSnapshot(data *wire.Dataset) {
	for _, r := range d.replicas {
		if r.state == sendingSnapshot {
			r.conn.Send(wire.Message{Kind: wire.Snapshot, Body: &wire.Body{Data: data}})
		}
	}
}

func (d *Data) cameOnline(r *replica) {
	r.lastAck = d.seconds()
	d.Note(record.Entry{Kind: record.ReplicaOnline, Peer: r.peerName()})
	d.countGoodReplicas(r.lastAck)
}

func (d *Data) acknowledged(r *replica, offset int64) {
	if r.state == sendingSnapshot && d.child.exited {
		d.collectChild()
	}
	if r.state == awaitingAck {
		d.replay(r)
	}
	if r.oldSync {
		return // this is no real ACK: it only tells that the stream may follow
	}
	r.acked, r.lastAck = max(r.acked, offset), d.seconds()
	if d.awaitsAcks() {
		d.checkDeadlines()
	}
}

func (d *Data) removeReplica(r *replica, why string) {
	d.replicas, d.aloneSince = remove(d.replicas, r), d.seconds()
	d.Note(record.Entry{Kind: record.ReplicaLost, Peer: r.peerName(), Text: why})
	d.countGoodReplicas(d.aloneSince)
}

func (d *Data) dropReplicas(why string) {
	for len(d.replicas) > 0 {
		d.replicas[0].close(why)
	}
}

// countGoodReplicas refreshes the count that min-replicas-to-write is held against. Neither a write
// nor an ACK does, so a master notices a silent replica only at a cron.
func (d *Data) countGoodReplicas(now int64) {
	good, inSync := 0, 0
	for _, r := range d.replicas {
		if r.online() && now-r.lastAck <= wholeSeconds(d.MinReplicasMaxLag) {
			good++
		}
		if r.keepsUp(now) || r.oldSync && r.online() {
			inSync++
		}
	}
	if inSync != d.inSync {
		d.inSync = inSync
		d.Observer.Changed(d.Machine)
	}
	if good != d.goodCount {
		d.goodCount = good
		d.refresh()
	}
}

func (d *Data) checkReplicas(now int64) {
	if len(d.replicas) == 0 {
		if d.backlog.active && !d.isReplica() && d.BacklogTTL > 0 && now-d.aloneSince > wholeSeconds(d.BacklogTTL) {
			d.startNewStream()
			d.backlog.release()
		}
		d.trimBacklog()
		return
	}
	if !d.isReplica() && d.crons%int64(d.ReplPingPeriod) == 0 && d.handOver == nil {
		d.feed(filler(pingSize))
	}
	for _, r := range slices.Backward(d.replicas) {
		switch {
		case r.oldSync && r.online():
		case r.online() && now-r.lastAck > wholeSeconds(d.ReplTimeout):
			r.close("repl-timeout")
		case r.overflows(now):
			r.close("client-output-buffer-limit")
		case !r.online():
			r.conn.Send(wire.Message{Kind: wire.Keepalive})
		}
	}
	d.startSnapshotIfDue()
	d.countGoodReplicas(now)
	d.trimBacklog()
}

// overflows applies client-output-buffer-limit to the stream that is held back during a full sync, or
// that piles up behind a bad link.
func (r *replica) overflows(now int64) bool {
	d := r.data
	limit, unsent := &d.ReplicaBufferLimit, d.offset-r.acked
	if r.state <= awaitingSnapshot || r.keepsUp(now) {
		unsent = 0
	}
	if limit.Soft == 0 || unsent < limit.Soft {
		r.overSoftFrom = now
	}
	return limit.Hard > 0 && unsent >= max(limit.Hard, d.BacklogSize) || now-r.overSoftFrom > wholeSeconds(limit.SoftFor)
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
		d.collectChild()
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

func (d *Data) collectChild() {
	job := d.child
	d.child = child{}
	d.Clock.Stop(d.childTimer)
	if job.failed {
		d.killClients(func(s *session) bool { return s.replica != nil && s.replica.state == sendingSnapshot })
	}
	if job.toDisk {
		d.sendSnapshot(job.data)
	}
	for _, r := range d.replicas {
		if r.state == sendingSnapshot {
			r.state = awaitingAck
			d.cameOnline(r)
		}
	}
	d.startSnapshotIfDue()
}
