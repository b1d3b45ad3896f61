package node

import (
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// upstream is a replica's link to its master.
type upstream struct {
	data      *Data
	conn      *network.Conn
	state     linkState
	heardAt   clock.Time // since the last cron, or else clock.Never. Reading the wall clock can wait
	lastHeard int64      // wall seconds
	downSince int64      // wall seconds; 0 if there was no link since the start, or since it was master
	offered   wire.Sync
	hasFile   bool // to receive a snapshot into
	socket    *socketLoad
	nagle     nagle
	oldSync   bool           // it has had to ask by SYNC
	refusal   string         // the last one noted
	unapplied []wire.Message // of the stream, behind a script or CLIENT PAUSE. It is lost with the link
}

type linkState uint8

const (
	unlinked linkState = iota // the next cron dials
	dialling
	awaitingPong
	awaitingConf
	awaitingRestOfConf
	awaitingSync
	receivingSnapshot
	loadingSnapshot
	linked
)

// follow is REPLICAOF. The zero address is NO ONE.
func (d *Data) follow(master sentinel.Addr, orderedBy string) {
	if master == d.master {
		return
	}
	u, wasMaster := &d.upstream, !d.isReplica()
	u.disconnect("REPLICAOF")
	d.ReportHolding()
	d.master, u.refusal = master, ""
	if !d.isReplica() {
		d.Note(record.Entry{Kind: record.BecameMaster, Text: orderedBy})
		d.branch(d.newID())
		d.dropReplicas("a new replication id")
		d.resumable, d.needsSelect, d.aloneSince, u.downSince = false, true, d.seconds(), 0
		d.refresh()
		return
	}
	d.Note(record.Entry{Kind: record.BecameReplica, Addr: master, Text: orderedBy})
	d.resumable = d.resumable || wasMaster
	d.refresh()
	d.unblockWaiters()
	if d.Plan.Version == sentinel.Redis62 {
		d.dropReplicas("REPLICAOF")
	}
	u.dial()
}

func (u *upstream) dial() {
	d := u.data
	ip, ok, took := d.Names.Resolve(d.master.Host)
	d.blockSoon(took, d.master.Host)
	if !ok {
		u.refused("the name does not resolve")
		return
	}
	u.conn, u.state, u.heardAt = d.dial(sentinel.Addr{Host: ip, Port: d.master.Port}, !d.CanReplicate(d.Plan.Version), u), dialling, d.Now()
	u.oldSync = false
}

func (u *upstream) disconnect(why string) {
	d := u.data
	u.endNagle()
	if u.conn != nil {
		u.conn.Close()
	}
	if len(u.unapplied) > 0 && !d.busy {
		d.resumable = false // Redis keeps no place in the stream for a master whose command was blocked
	}
	if u.socket != nil {
		u.failSocketLoad()
	}
	wasLinked := u.state == linked
	u.conn, u.state, u.unapplied, u.hasFile = nil, unlinked, nil, false
	if wasLinked {
		u.downSince = d.seconds()
		d.Note(record.Entry{Kind: record.LinkDown, Addr: d.master, Text: why})
		d.refresh()
	}
}

// refused ends a handshake, which is tried again at the next cron.
func (u *upstream) refused(why string) {
	d, rejected := u.data, u.state == awaitingSync
	u.disconnect(why)
	if why != u.refusal {
		u.refusal = why
		d.Note(record.Entry{Kind: record.SyncRefused, Addr: d.master, Text: why})
	}
	if rejected {
		d.abortHandOver("its own failed handover")
	}
}

func (u *upstream) cron(now int64) {
	if u.heardAt != clock.Never {
		u.heardAt, u.lastHeard = clock.Never, u.data.Wall.Seconds(u.heardAt)
	}
	if u.state != unlinked && now-u.lastHeard > wholeSeconds(u.data.ReplTimeout) {
		u.disconnect("repl-timeout")
	}
	switch u.state {
	case unlinked:
		u.dial()
	case linked:
		u.acknowledge()
	}
}

func (u *upstream) acknowledge() {
	switch ack := (wire.Message{Kind: wire.Ack, N: u.data.offset}); {
	case u.oldSync:
	case u.nagle.on:
		u.sendOrHold(ack)
	default:
		u.conn.Send(ack)
	}
}

// keepAlive stops the master from timing out while the snapshot loads.
func (u *upstream) keepAlive() {
	if u.conn != nil {
		u.conn.Send(wire.Message{Kind: wire.Keepalive})
	}
}

// Receive takes the stream, and before it the replies of the handshake.
func (u *upstream) Receive(m wire.Message) {
	u.hear(u.data.Now())
	switch {
	case m.Kind == wire.Closed:
		u.broke(wire.Ending(m.N))
	case u.state != linked:
		u.handshake(m)
	case len(u.unapplied) > 0 || u.data.guarded && u.holdsBack(m.Kind):
		u.unapplied = append(u.unapplied, m)
	default:
		u.apply(m)
	}
}

func (u *upstream) hear(now clock.Time) {
	if u.heardAt = now; u.nagle.inFlight && now >= u.nagle.answerable {
		u.sendHeld()
	}
}

// holdsBack: to a replica its master is one more client, though one that is never told BUSY.
func (u *upstream) holdsBack(kind wire.Kind) bool {
	switch kind {
	case wire.StreamWrite:
		kind = wire.Write
	case wire.StreamHello:
		kind = wire.Publish
	}
	return u.data.busy || u.data.pauses(kind)
}

func (u *upstream) catchUp() {
	for len(u.unapplied) > 0 && !u.holdsBack(u.unapplied[0].Kind) {
		next := u.unapplied[0]
		u.unapplied = u.unapplied[1:]
		u.apply(next)
	}
}

func (u *upstream) apply(m wire.Message) {
	d := u.data
	switch m.Kind {
	case wire.StreamWrite:
		id := wire.WriteID(m.N)
		d.store(id)
		if d.feed(m); d.fromApplication(id) {
			d.Gateway.Replicated(d, id)
		}
	case wire.StreamHello:
		d.broadcast(m.Hello)
		d.feed(m)
	case wire.StreamFiller:
		d.feed(m)
	case wire.StreamGetAck:
		u.acknowledge()
		d.feed(m)
	case wire.Reply:
		d.resumable = false
		u.disconnect("an error in the stream")
		u.dial()
	}
}

func (u *upstream) broke(why wire.Ending) {
	switch u.state {
	case loadingSnapshot:
		u.conn.Close()
		u.conn = nil
	case linked, receivingSnapshot:
		u.disconnect("connection " + why.String())
		u.dial()
	default:
		u.refused("connection " + why.String())
	}
}

func (u *upstream) resume(id sentinel.ID) {
	d := u.data
	if id != d.streamID {
		d.branch(id)
		d.dropReplicas("a new replication id")
	}
	if !d.backlog.active {
		d.backlog.begin(d.offset)
	}
	u.link("partial")
	d.endHandOver()
}

func (u *upstream) link(how string) {
	d := u.data
	u.state, u.refusal, u.heardAt = linked, "", d.Now()
	u.nagle.on = how == "partial" || d.Plan.Version == sentinel.Valkey
	d.Note(record.Entry{Kind: record.LinkUp, Addr: d.master, Text: how})
	d.refresh()
	d.ReportHolding()
}
