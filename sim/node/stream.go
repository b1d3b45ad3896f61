package node

import (
	"sort"

	"github.com/sentsim/sentsim/internal/ring"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/wire"
)

// Sizes in the replication stream, in bytes of RESP.
const (
	pingSize     = 14
	selectSize   = 23
	getAckSize   = 37
	helloSize    = 49 + 58 // PUBLISH, and a hello's id, ports, epochs and commas
	backlogBlock = 16 << 10
)

// history is a node's place in a replication stream.
type history struct {
	streamID    sentinel.ID
	offset      int64
	formerID    sentinel.ID // the stream that this one branched from
	branchedAt  int64
	resumable   bool // as a replica, it can ask to continue from here
	needsSelect bool
}

// backlog is the recent part of the stream. It keeps the writes; all else shows as gaps in the offsets.
type backlog struct {
	active bool
	start  int64 // the offset before its first byte
	writes ring.Ring[loggedWrite]
}

type loggedWrite struct {
	end int64
	id  wire.WriteID
}

func (b *backlog) release() {
	b.active = false
	b.writes.Clear()
}

func (b *backlog) begin(offset int64) {
	b.active, b.start = true, offset
	b.writes.Clear()
}

// firstAfter is the index of the first write that ends beyond an offset.
func (b *backlog) firstAfter(offset int64) int {
	return sort.Search(b.writes.Len(), func(i int) bool { return b.writes.At(i).end > offset })
}

// trimBacklog frees whole blocks, but none that a replica is still waiting to be sent.
func (d *Data) trimBacklog() {
	keep := d.offset - d.BacklogSize
	for _, r := range d.replicas {
		if r.state == sendingSnapshot || r.state == awaitingAck {
			keep = min(keep, r.acked)
		}
	}
	if b := &d.backlog; b.active && keep-b.start >= backlogBlock {
		b.start += (keep - b.start) / backlogBlock * backlogBlock
		b.writes.Drop(b.firstAfter(b.start))
	}
}

// branch starts a new stream that continues the present one.
func (d *Data) branch(id sentinel.ID) {
	d.formerID, d.branchedAt, d.streamID = d.streamID, d.offset, id
}

// startNewStream starts a new stream that no replica can join without a full sync.
func (d *Data) startNewStream() { d.streamID, d.formerID = d.newID(), sentinel.ID{} }

func (d *Data) canContinue(from *wire.Sync) bool {
	d.trimBacklog()
	known := from.ID == d.streamID || from.ID == d.formerID && from.Offset <= d.branchedAt
	return !from.ID.IsZero() && known && d.backlog.active && d.backlog.start <= from.Offset && from.Offset <= d.offset
}

// propagate puts a master's write or hello into the stream, if it keeps one.
func (d *Data) propagate(message wire.Message) {
	if !d.backlog.active {
		return
	}
	if d.needsSelect {
		d.needsSelect = false
		d.feed(filler(selectSize))
	}
	d.feed(message)
}

func filler(size int64) wire.Message { return wire.Message{Kind: wire.StreamFiller, N: size} }

// feed advances the stream. A replica feeds what its master sent, so offsets agree down a chain.
func (d *Data) feed(message wire.Message) {
	if message.Kind == wire.StreamWrite {
		d.logWrite(wire.WriteID(message.N))
	} else {
		d.offset += message.N
	}
	for _, r := range d.replicas {
		if r.state == streaming {
			r.conn.Send(message)
		}
	}
}

func (d *Data) logWrite(id wire.WriteID) {
	d.offset += d.writeSize(id)
	d.backlog.writes.Push(loggedWrite{d.offset, id})
}

// replay sends a replica the stream from its offset on.
func (d *Data) replay(r *replica) {
	at := r.acked
	for i := d.backlog.firstAfter(at); i < d.backlog.writes.Len(); i++ {
		write := d.backlog.writes.At(i)
		if gap := write.end - d.writeSize(write.id) - at; gap > 0 {
			r.conn.Send(filler(gap))
		}
		r.conn.Send(wire.Message{Kind: wire.StreamWrite, N: int64(write.id)})
		at = write.end
	}
	if at < d.offset {
		r.conn.Send(filler(d.offset - at))
	}
	r.state = streaming
}

// publish delivers a hello to subscribers. On a master it also enters the stream, which is why an idle
// master's offset moves, and why an old master nearly always needs a full sync.
func (d *Data) publish(hello *sentinel.Hello) {
	d.broadcast(hello)
	if !d.isReplica() {
		size := helloSize + len(hello.From.Host) + len(hello.Group) + len(hello.Master.Host)
		d.propagate(wire.Message{Kind: wire.StreamHello, N: int64(size), Hello: hello})
	}
}

func (d *Data) broadcast(hello *sentinel.Hello) {
	for _, s := range d.subscribers {
		s.conn.Send(wire.Message{Kind: wire.HelloHeard, Hello: hello})
	}
}
