package node

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

const (
	saveRetryDelay  = 5  // seconds after a failed background save
	writebackPeriod = 30 // crons between the kernel's own flushes of an AOF that is never synced
)

// disk is what outlives the process.
type disk struct {
	original, config configFile
	rdb              *snapshot
	aof              *wire.Dataset // as far as it is safe from a loss of power
	dataAtStop       *wire.Dataset // only to tell what a restart loses
}

type snapshot struct {
	data    *wire.Dataset
	at      wire.Sync // with no ID if the node had no history
	changes int64
}

// persistence is the process's own account of what it has saved.
type persistence struct {
	changes               int64 // writes since the start
	nextSavePoint         int64 // no save point is complete with fewer changes
	inRDB, inAOF          int64 // how many of those
	lastSave, lastAttempt int64 // wall seconds
	rdbFailed, aofFailed  bool
}

// Reset writes the original config file on an empty disk.
func (d *Data) Reset() {
	original := configFile{DataConfig: *d.Node.Data}
	if first := d.Plan.Groups[d.Node.Group].Master; first != d.Index || original.ReplicaOf != "" {
		original.master = d.masterIn(&original, cmp.Or(original.ReplicaOf, d.Plan.Nodes[first].Name))
	}
	d.disk = disk{original: original, config: original}
}

// masterIn reads the replicaof line of a file.
func (d *Data) masterIn(config *configFile, name string) sentinel.Addr {
	if name == scenarios.NoOne {
		return sentinel.Addr{}
	}
	if name == scenarios.CurrentMaster {
		i := d.Observer.Master(d.Node.Group)
		if i < 0 || i == d.Index {
			return sentinel.Addr{}
		}
		name = d.Plan.Nodes[i].Name
	}
	return d.Names.Endpoint(scenarios.Endpoint{Host: name, Port: config.ReplicaOfPort}, config.TLSReplication, DataPort)
}

// Fill gives the node the data that it has at time 0, in memory and in what it keeps on disk.
func (d *Data) Fill(bytes int64) {
	d.data.Bulk = bytes
	d.persistFullSync(true)
	d.refresh()
}

// Prepare changes the disk before a start.
func (d *Data) Prepare(boot *scenarios.Boot) {
	if boot.WipeDisk {
		d.disk.rdb, d.disk.aof = nil, nil
	}
	if boot.WipeDisk || boot.OriginalConfig {
		d.disk.config = d.disk.original
	}
	config := &d.disk.config
	config.ReplicaOf = ""
	for _, name := range slices.Sorted(maps.Keys(boot.Set)) {
		_ = config.Set(name, boot.Set[name]) // a step for a whole host also holds the sentinels' edits
	}
	if config.ReplicaOf != "" {
		config.master = d.masterIn(config, config.ReplicaOf)
	}
}

func (d *Data) rewriteConfig() bool {
	if !d.ConfigWritable || !d.diskWorks() {
		d.Note(record.Entry{Kind: record.ConfigUnsaved})
		return false
	}
	d.disk.config = d.configFile
	return true
}

// Stopped leaves the whole AOF behind, unless the power failed before it was synced.
func (d *Data) Stopped() {
	if d.loading {
		return
	}
	d.disk.dataAtStop = d.data
	if d.AppendOnly && !d.aofFailed && (d.Endpoint.Up() || d.AppendFsync == scenarios.FsyncAlways) {
		d.disk.aof = d.data
	}
}

func (d *Data) exit() {
	if len(d.Save) > 0 && !d.loading && !d.saveNow() {
		// Redis would rather stay up than lose its data.
		d.shutdownBy = nil
		d.waitEnded()
		return
	}
	d.Kill(string(scenarios.Stop))
}

// loadFromDisk takes the AOF if that is on, and else a snapshot if saving is on. With neither, the
// node is a container without a volume, and starts empty.
func (d *Data) loadFromDisk() {
	from := &snapshot{data: d.data}
	switch disk := &d.disk; {
	case d.AppendOnly && disk.aof != nil:
		from.data = disk.aof
	case !d.AppendOnly && len(d.Save) > 0 && disk.rdb != nil:
		from = disk.rdb
	}
	if held := d.disk.dataAtStop; held != nil {
		d.disk.dataAtStop = nil
		d.noteDiscarded(held, from.data, record.Entry{Text: "restart"})
	}
	d.load(from.data, func() {
		switch {
		case from.at.ID.IsZero():
		case d.isReplica():
			d.history = history{streamID: from.at.ID, offset: from.at.Offset, resumable: true}
		case d.Plan.Version != sentinel.Redis62:
			d.history = history{streamID: from.at.ID, offset: from.at.Offset, needsSelect: true}
			d.branch(d.newID())
			d.backlog.begin(d.offset)
		}
	})
}

// AddCopies adds to a dataset all that the node holds, in memory or on a disk that outlives the process.
func (d *Data) AddCopies(to *wire.Dataset) {
	if d.Running() {
		to.Merge(d.data)
	}
	if config := &d.disk.config; config.AppendOnly || len(config.Save) > 0 {
		if d.disk.aof != nil {
			to.Merge(d.disk.aof)
		}
		if d.disk.rdb != nil {
			to.Merge(d.disk.rdb.data)
		}
	}
}

func (d *Data) noteDiscarded(old, kept *wire.Dataset, entry record.Entry) {
	if !d.Journaling {
		return
	}
	if entry.Kind, entry.Count = record.DataDiscarded, old.MissingFrom(kept, d.pipeline); entry.Count > 0 {
		d.Note(entry)
	}
}

// load replaces the data. A load too short to answer anyone meanwhile is done at once.
func (d *Data) load(data *wire.Dataset, then func()) {
	d.data, d.loaded = data.Clone(), then
	if took := d.timeFor(data, d.LoadRate); took >= clock.Millisecond {
		d.loading = true
		d.Note(record.Entry{Kind: record.LoadingStarted, Count: d.sizeOf(data)})
		d.Clock.After(d.loadTimer, took)
	} else {
		then()
	}
	d.refresh()
}

func (d *Data) finishLoading() {
	d.loading = false
	d.Note(record.Entry{Kind: record.LoadingEnded})
	d.loaded()
	d.refresh()
}

func (d *Data) sizeOf(data *wire.Dataset) int64 {
	size := data.Bulk + data.Weigh(func(client int) int64 { return d.WriteSizes[client] })
	if d.MaxMemory > 0 && d.MaxMemoryEvicts() {
		return min(size, d.MaxMemory) // an evicted key is no lost write, so the model keeps it
	}
	return size
}

// timeFor is how long data takes at so many bytes a second.
func (d *Data) timeFor(data *wire.Dataset, rate int64) clock.Time {
	size := d.sizeOf(data)
	if size/rate >= int64(clock.Never/clock.Second) {
		return clock.Never
	}
	high, low := bits.Mul64(uint64(size), uint64(clock.Second))
	took, _ := bits.Div64(high, low, uint64(rate))
	return clock.Time(took)
}

func (d *Data) takeSnapshot() *snapshot {
	s := &snapshot{data: d.data.Clone(), changes: d.changes}
	if d.backlog.active || d.resumable {
		s.at = wire.Sync{ID: d.streamID, Offset: d.offset}
	}
	return s
}

// saveNow is SAVE, or the save at a shutdown. Only a background save's failure leads to MISCONF.
func (d *Data) saveNow() bool { return d.diskWorks() && d.saveSnapshot(d.takeSnapshot()) }

func (d *Data) saveSnapshot(s *snapshot) bool {
	d.lastAttempt, d.rdbFailed = d.seconds(), !d.diskWorks()
	if !d.rdbFailed {
		d.disk.rdb, d.inRDB, d.lastSave, d.nextSavePoint = s, s.changes, d.lastAttempt, 0
	}
	d.refresh()
	return !d.rdbFailed
}

// persistFullSync replaces what is on disk too, which is how an empty master wipes its replicas for good.
func (d *Data) persistFullSync(fromFile bool) {
	// This is no save of the node's own, so the save points go on counting from the last.
	if fromFile && len(d.Save) > 0 && d.diskWorks() {
		d.disk.rdb = d.takeSnapshot()
	}
	if d.AppendOnly {
		d.syncAOF()
	}
}

func (d *Data) syncAOF() {
	if d.aofFailed = !d.diskWorks(); !d.aofFailed {
		d.disk.aof, d.inAOF = d.data.Clone(), d.changes
	}
	d.refresh()
}

func (d *Data) persist() {
	if d.AppendOnly && (d.changes > d.inAOF || d.aofFailed) &&
		(d.AppendFsync != scenarios.FsyncNever || d.crons%writebackPeriod == 0 || d.aofFailed || !d.diskWorks()) {
		d.syncAOF()
	}
	d.saveIfDue()
}

// passSavePoints follows so many writes, which may have completed a point.
func (d *Data) passSavePoints(writes int64) {
	d.nextSavePoint = math.MaxInt64
	for _, point := range d.Save {
		switch missing := point.Changes - (d.changes - d.inRDB); {
		case missing > 0:
			d.nextSavePoint = d.changes + min(missing, d.nextSavePoint-d.changes)
		case missing+writes > 0:
			d.Clock.Set(d.saveTimer, d.tickFrom(d.Now()))
		}
	}
}

// saveIfDue is work that Redis does at every tick. Besides the cron's, only two can find a save due:
// the first of a second, and the first after the write that completes a point.
func (d *Data) saveIfDue() {
	switch now := d.seconds(); {
	case len(d.Save) == 0 || d.child.snapshot != nil || d.busy || d.loading:
	case d.saveDue(now):
		d.fork(child{toDisk: true})
	case d.saveDue(now + 1):
		d.Clock.Set(d.saveTimer, d.tickFrom(d.Wall.When((now+1)*1000)))
	}
}

func (d *Data) saveDue(second int64) bool {
	if d.rdbFailed && second-d.lastAttempt <= saveRetryDelay {
		return false
	}
	return slices.ContainsFunc(d.Save, func(point scenarios.SavePoint) bool {
		return d.changes-d.inRDB >= point.Changes && second-d.lastSave > wholeSeconds(point.After)
	})
}

func (d *Data) misconfigured() bool {
	return d.rdbFailed && d.StopWritesOnSaveError && len(d.Save) > 0 || d.aofFailed && d.AppendOnly
}
