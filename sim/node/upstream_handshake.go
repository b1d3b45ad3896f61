package node

import (
	"cmp"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// handshake takes what the master sends from the connect until the link is up.
func (u *upstream) handshake(m wire.Message) {
	d := u.data
	if d.awaitsSnapshot {
		d.awaitsSnapshot = false
		d.waitEnded()
	}
	switch status := wire.Status(m.N); {
	case m.Kind == wire.Keepalive:
	case m.Kind == wire.Connected:
		u.next(awaitingPong, wire.Message{Kind: wire.Ping})
	case m.Kind == wire.OpenChannel && m.N == 0:
		u.makeFile(fileTries, func() { u.openChannel(0) })
	case m.Kind == wire.OpenChannel:
		u.openChannel(m.N)
	case m.Kind == wire.Continue:
		u.resume(m.Body.Sync.ID)
	case m.Kind == wire.FullResync:
		u.state, u.offered = receivingSnapshot, *m.Body.Sync
		d.Note(record.Entry{Kind: record.FullSyncStarted, Addr: d.master, Count: u.offered.Offset})
		d.endHandOver()
		if u.makeFile(fileTries, func() {}); d.loadsFromSocket() && u.offered.Diskless {
			u.startSocketLoad()
		}
	case m.Kind == wire.Snapshot && (u.socket != nil || d.loadsFromSocket()):
		u.finishSocketLoad(m.Body.Data)
	case m.Kind == wire.Snapshot && !d.diskWorks():
		u.disconnect(noFile)
		u.dial()
	case m.Kind == wire.Snapshot:
		u.load(m.Body.Data)
	case u.state == awaitingPong && (status == wire.OK || status == wire.NoAuth || status == wire.NoPerm):
		auth := &sentinel.Args{Auth: sentinel.Credentials{User: d.MasterUser, Password: d.MasterAuth}}
		u.next(awaitingConf, wire.Message{Kind: wire.ReplConf, Body: &wire.Body{Args: auth, Addr: d.announcedAddr()}})
	case u.state == awaitingConf && status == wire.OK:
		// The replica writes these commands one by one, with Nagle's algorithm still on. So its kernel
		// keeps all but the first until that is acknowledged.
		u.next(awaitingRestOfConf, wire.Message{Kind: wire.ReplConf, Body: &wire.Body{Addr: d.announcedAddr()}})
	case u.state == awaitingRestOfConf && status == wire.OK:
		from := &wire.Sync{Failover: d.handOver != nil, Channel: d.RDBChannel}
		if d.resumable {
			from.ID, from.Offset = d.streamID, d.offset
		}
		u.next(awaitingSync, wire.Message{Kind: wire.PSync, Body: &wire.Body{Sync: from}})
	case u.state == awaitingSync && status == wire.NoPerm && !u.oldSync && d.handOver == nil:
		u.oldSync = true
		u.next(awaitingSync, wire.Message{Kind: wire.OldSync, Body: &wire.Body{Sync: &wire.Sync{}}})
	default:
		u.refused(status.String())
	}
}

const (
	fileTries = 5
	noFile    = "the snapshot cannot be stored"
)

// makeFile creates the file that a snapshot is received into. After each failure the whole server
// sleeps for a second, which can be enough for Sentinel to mark it down.
func (u *upstream) makeFile(triesLeft int, then func()) {
	switch d := u.data; {
	case u.hasFile || d.loadsFromSocket():
		then()
	case triesLeft == 0:
		u.refused(noFile)
	case d.diskWorks():
		u.hasFile = true
		then()
	default:
		d.Stall(clock.Second, func() { u.makeFile(triesLeft-1, then) })
	}
}

// openChannel plays the second connection's handshake on the first: a round trip each for TCP, AUTH
// and REPLCONF, and then PSYNC again.
func (u *upstream) openChannel(tripsMade int64) {
	trips := int64(2)
	if u.data.MasterAuth != "" {
		trips++
	}
	if tripsMade < trips {
		u.conn.Send(wire.Message{Kind: wire.OpenChannel, N: tripsMade + 1})
	} else {
		u.conn.Send(wire.Message{Kind: wire.PSync, Body: &wire.Body{Sync: &wire.Sync{}}})
	}
}

func (u *upstream) next(state linkState, request wire.Message) {
	u.state = state
	u.conn.Send(request)
}

// announcedAddr has no host if the master is to use the connection's.
func (d *Data) announcedAddr() sentinel.Addr {
	return sentinel.Addr{Host: d.Names.Announced(d.Index, d.AnnounceIP), Port: cmp.Or(d.AnnouncePort, d.PortFor(d.TLSReplication))}
}
