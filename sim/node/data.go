package node

import (
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// Data is a Redis server that holds data: a master or a replica.
type Data struct {
	*Machine
	memory
	listener listener
	backlog  backlog
	disk     disk

	cronTimer, childTimer, loadTimer, deadlineTimer, shutdownTimer, saveTimer, nagleTimer *clock.Timer
}

// memory is all that a restart wipes.
type memory struct {
	configFile
	runID sentinel.ID
	data  *wire.Dataset
	history

	blocking
	guarded      bool        // some command other than a write may be refused or held back
	hindered     bool        // and not only for who sends it
	writeRefusal wire.Status // what a write meets
	reported     writeState  // to the observer

	sessions    []*session
	subscribers []*session
	replicas    []*replica
	goodCount   int
	inSync      int
	aloneSince  int64 // wall seconds
	child       child
	upstream    upstream
	crons       int64

	loading  bool
	loaded   func()
	busyTill clock.Time
	busy     bool
	persistence
}

// configFile is a redis.conf.
type configFile struct {
	scenarios.DataConfig
	master sentinel.Addr // replicaof; zero on a master
}

type writeState struct {
	role    sentinel.Role
	refusal string
}

// NewData returns the data node for a machine.
func NewData(m *Machine) *Data {
	d := &Data{Machine: m}
	d.listener.init(m, d.accept, d.closeIdle)
	d.cronTimer, d.childTimer = m.NewTimer(d.cron), m.NewTimer(d.childDone)
	d.loadTimer, d.deadlineTimer = m.NewTimer(d.finishLoading), m.NewTimer(d.checkDeadlines)
	d.shutdownTimer, d.saveTimer = m.NewTimer(d.tryShutdown), m.NewTimer(d.saveIfDue)
	d.nagleTimer = m.NewTimer(d.upstream.sendHeld)
	m.counting, m.countedTick = d.cronTimer, d.tickLength
	return d
}

// Start reads the config file, and loads whatever data is on disk.
func (d *Data) Start() {
	d.memory = memory{configFile: d.disk.config, runID: d.newID(), data: &wire.Dataset{}}
	d.streamID, d.lastSave, d.aloneSince = d.newID(), d.seconds(), d.seconds()
	d.upstream.data = d
	d.backlog.release()
	d.Note(record.Entry{Kind: record.Started, Addr: d.Names.Addr(d.Index), Peer: d.masterName()})
	if why := d.Access.Refusal(d.Plan.Version, false); why != "" {
		d.loading = true // so that nothing is written to disk
		d.Kill(record.BadConfig + why)
		return
	}
	d.listener.configure(&d.Access, d.RequirePass)
	d.Clock.After(d.cronTimer, d.listener.launch()+clock.Millisecond)
	d.loadFromDisk()
}

func (d *Data) newID() sentinel.ID { return sentinel.NewID(d.Random.Uint64) }

func wholeSeconds(d time.Duration) int64 { return int64(d / time.Second) }

func (d *Data) isReplica() bool { return d.master.Port != 0 }

// Role is master or replica.
func (d *Data) Role() sentinel.Role {
	if d.isReplica() {
		return sentinel.Replica
	}
	return sentinel.Master
}

func (d *Data) masterName() string {
	if !d.isReplica() {
		return ""
	}
	return d.Names.Name(d.master)
}

func (d *Data) tickLength() clock.Time {
	return clock.Time(1000/d.Hz)*clock.Millisecond + maxOversleep/2
}

// tickFrom is the first tick at or after a time.
func (d *Data) tickFrom(at clock.Time) clock.Time {
	length := d.tickLength()
	return at + ((d.Clock.When(d.cronTimer)-at)%length+length)%length
}

// cron is the work that Redis does about once a second. The ticks in between do nothing that matters here.
func (d *Data) cron() {
	d.Clock.After(d.cronTimer, clock.Time(1000/(1000/d.Hz))*d.tickLength())
	switch {
	case d.loading:
		d.upstream.keepAlive()
		d.upstream.checkSocketLoad()
	case !d.busy:
		now := d.seconds()
		if d.isReplica() {
			d.upstream.cron(now)
		}
		d.checkReplicas(now)
		d.persist()
		d.crons++
	}
}

func (d *Data) refusesStaleData() bool {
	return d.isReplica() && !d.ServeStaleData && d.upstream.state != linked
}

// refresh is called after any change to what decides how commands are answered.
func (d *Data) refresh() {
	d.hindered = d.Renames != nil || d.loading || d.busy || d.misconfigured() || d.refusesStaleData() || d.pausesWrites()
	d.guarded = d.hindered || d.listener.restricted
	d.writeRefusal = d.refusal(wire.Write)
	now := writeState{d.Role(), d.Refusal()}
	if now == d.reported {
		return
	}
	if now.role == sentinel.Master && now.refusal != "" {
		d.Note(record.Entry{Kind: record.WritesRefused, Text: now.refusal})
	} else if d.reported.role == sentinel.Master && now.role == sentinel.Master {
		d.Note(record.Entry{Kind: record.WritesAccepted})
	}
	d.reported = now
	d.Observer.Changed(d.Machine)
}

// refusal is the error that the server's state gives a command, in the order in which Redis tests.
// A wire.Call stands for any command that reads keys.
func (d *Data) refusal(kind wire.Kind) wire.Status {
	write, ping, read := kind == wire.Write, kind == wire.Ping, kind == wire.Call
	transaction := kind == wire.ChangeRole && (d.Plan.Version == sentinel.Redis62 || d.Plan.Version == sentinel.Redis7)
	switch socket := d.upstream.socket; {
	case (write || transaction) && d.outOfMemory():
		return wire.OutOfMemory
	case (write || ping) && d.misconfigured():
		return wire.Misconf
	case write && !d.isReplica() && d.MinReplicasMaxLag > 0 && d.goodCount < d.MinReplicasToWrite:
		return wire.NoReplicas
	case write && d.isReplica() && d.ReplicaReadOnly:
		return wire.ReadOnly
	case (write || read || ping && d.Plan.Version != sentinel.Redis62) && d.refusesStaleData():
		return wire.MasterDown
	case d.loading && (write || (read || ping) && (socket == nil || !socket.serving) || kind == wire.ChangeRole || kind == wire.HandOver || kind == wire.PSync):
		return wire.Loading
	case d.busy && kind != wire.Greet && kind != wire.ReplConf && kind != wire.KillScript:
		return wire.Busy
	}
	return wire.OK
}

// outOfMemory counts only the data. A replica ignores maxmemory.
func (d *Data) outOfMemory() bool {
	return d.MaxMemory > 0 && !d.isReplica() && d.sizeOf(d.data) > d.MaxMemory
}

// Refusal is what a write would meet just now; empty if it would be accepted.
func (d *Data) Refusal() string {
	switch {
	case d.paused:
		return "paused"
	case d.writeRefusal != wire.OK:
		return d.writeRefusal.String()
	case d.pausesWrites():
		return "paused"
	}
	return ""
}

// AnswersPings reports whether a PING that reached the node now would get a valid reply at once.
func (d *Data) AnswersPings() bool {
	return d.Status() == record.Running && !d.busy && !d.misconfigured()
}

// Held is the data that the node holds. The caller must not change it.
func (d *Data) Held() *wire.Dataset { return d.data }

// ReportHolding tells the checker what data goes with the node's place in its history.
func (d *Data) ReportHolding() {
	if !d.loading && d.backlog.active && d.Now() >= 0 { // Fill changes the data, and not the place
		d.Checker.Holds(d.Index, d.Now().Duration(), check.Holding{
			ReplicationID: d.streamID, Offset: d.offset, Fingerprint: d.data.Fingerprint(),
		})
	}
}

func (d *Data) pipeline(client int) int64 { return d.Pipelines[client] }

// InSync counts the replicas that take the node's stream and have just acknowledged it, if they send ACKs at all.
func (d *Data) InSync() int { return d.inSync }

// State copies the node's state.
func (d *Data) State() *record.DataState {
	state := new(d.OwnState())
	state.Writes = d.data.Weigh(d.pipeline)
	for _, r := range d.replicas {
		state.Replicas, state.ListedAs = append(state.Replicas, r.peerName()), append(state.ListedAs, r.announced)
	}
	return state
}

// OwnState is State without what takes time to gather: the writes that it holds, and its replicas.
func (d *Data) OwnState() record.DataState {
	return record.DataState{
		Role: d.Role(), Master: d.masterName(), LinkUp: d.upstream.state == linked, Loading: d.loading,
		ReplicationID: d.streamID, Offset: d.offset, GoodReplicas: d.goodCount, Refusal: d.Refusal(), HandingOver: d.handOver != nil,
	}
}

func (d *Data) fillInfo(info *sentinel.Info) {
	*info = sentinel.Info{RunID: d.runID, Role: d.Role(), Replicas: info.Replicas[:0], CanHandOver: true, HandingOver: d.handOver != nil}
	for _, r := range d.replicas {
		info.Replicas = append(info.Replicas, r.announced)
	}
	if !d.isReplica() {
		return
	}
	info.Master, info.LinkUp, info.Offset = d.master, d.upstream.state == linked, 1
	info.Priority, info.Announced = d.ReplicaPriority, d.ReplicaAnnounced
	if d.resumable {
		info.Offset = d.offset
	}
	switch {
	case info.LinkUp:
	case d.upstream.downSince == 0:
		info.LinkDownSeconds = -1
	default:
		info.LinkDownSeconds = d.seconds() - d.upstream.downSince
	}
}
