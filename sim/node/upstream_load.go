package node

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// load is the moment at which the old data is lost. Until now the node could have been promoted with it.
func (u *upstream) load(snapshot *wire.Dataset) {
	d := u.data
	u.state = loadingSnapshot
	u.dropHistory()
	d.noteDiscarded(d.data, snapshot, record.Entry{Addr: d.master, Text: "full sync"})
	d.load(snapshot, func() { u.loaded(true) })
}

func (u *upstream) dropHistory() {
	d := u.data
	d.dropReplicas("a full sync")
	d.backlog.release()
	d.child, d.resumable = child{}, false
	d.Clock.Stop(d.childTimer)
}

func (u *upstream) loaded(fromFile bool) {
	d := u.data
	d.history = history{streamID: u.offered.ID, offset: u.offered.Offset, resumable: true}
	if u.oldSync { // which tells neither
		d.streamID, d.offset = d.newID(), 0
	}
	d.backlog.begin(d.offset)
	d.persistFullSync(fromFile)
	if u.link("full"); u.conn == nil {
		u.disconnect("connection closed")
		u.dial()
		return
	}
	u.conn.Send(wire.Message{Kind: wire.Ack, N: d.offset})
}

// socketLoad is repl-diskless-load: the snapshot is loaded as it arrives, so the load begins with the
// transfer, and fails with it.
type socketLoad struct {
	since    clock.Time
	old      *wire.Dataset
	received bool // the master has sent it all
	serving  bool // from the old data, meanwhile
}

func (d *Data) loadsFromSocket() bool {
	return d.DisklessLoad > scenarios.LoadOnEmptyDB || d.DisklessLoad == scenarios.LoadOnEmptyDB && d.sizeOf(d.data) == 0
}

func (u *upstream) startSocketLoad() {
	d := u.data
	keeps := d.DisklessLoad == scenarios.LoadSwapDB
	u.socket = &socketLoad{since: d.Now(), old: d.data}
	if keeps && d.Plan.Version != sentinel.Redis62 {
		u.socket.serving = u.offered.ID == d.streamID
	} else {
		u.dropHistory()
	}
	if !keeps {
		d.data = &wire.Dataset{}
	}
	d.loading = true
	d.Note(record.Entry{Kind: record.LoadingStarted, Count: u.offered.Size})
	d.refresh()
}

func (u *upstream) finishSocketLoad(snapshot *wire.Dataset) {
	d := u.data
	if u.socket == nil {
		u.startSocketLoad()
	}
	u.socket.received = true
	d.loaded = func() {
		u.dropHistory()
		d.noteDiscarded(u.socket.old, snapshot, record.Entry{Addr: d.master, Text: "full sync"})
		d.data, u.socket = snapshot.Clone(), nil
		u.loaded(false)
	}
	d.Clock.Set(d.loadTimer, u.socket.since+d.timeFor(snapshot, d.LoadRate))
}

// failSocketLoad leaves the old data under swapdb, and else none.
func (u *upstream) failSocketLoad() {
	d := u.data
	d.noteDiscarded(u.socket.old, d.data, record.Entry{Addr: d.master, Text: "full sync"})
	u.socket, d.loading, d.awaitsSnapshot = nil, false, false
	d.Clock.Stop(d.loadTimer)
	d.Note(record.Entry{Kind: record.LoadingEnded})
	d.waitEnded()
}

// checkSocketLoad finds a master that has gone silent. The server is then blocked in reading from it,
// and answers nobody until repl-timeout.
func (u *upstream) checkSocketLoad() {
	const keepaliveGap = 1200 * clock.Millisecond // a little over the master's cron
	switch d, silence := u.data, u.data.Now()-u.heardAt; {
	case u.socket == nil || u.socket.received:
	case silence > clock.Of(d.ReplTimeout):
		u.disconnect("repl-timeout")
	case silence > keepaliveGap:
		d.awaitsSnapshot = true
	}
}
