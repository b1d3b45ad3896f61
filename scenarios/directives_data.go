package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

const (
	maxInt      = math.MaxInt32
	maxPort     = math.MaxUint16
	maxDataSize = 1 << 40
	minRate     = 1e6 // at which the largest data set takes less than MaxWait
)

// DefaultData is a data node's config when nothing is set: Redis's own, but with nothing kept on disk.
func DefaultData(version sentinel.Version) DataConfig {
	c := DataConfig{
		Access: sentinel.DefaultAccess(version, sentinel.DefaultDataPort), MaxMemoryPolicy: "noeviction", RDBChannel: version == sentinel.Redis8,
		Hz: 10, ReplTimeout: time.Minute, ReplPingPeriod: 10, BacklogSize: 1 << 20, BacklogTTL: time.Hour,
		DisklessSync: true, DisklessSyncDelay: 5 * time.Second,
		ReplicaPriority: 100, ReplicaReadOnly: true, ServeStaleData: true, ReplicaAnnounced: true,
		MinReplicasMaxLag: 10 * time.Second, StopWritesOnSaveError: true, TCPKeepalive: 300 * time.Second,
		BusyReplyThreshold: 5 * time.Second, ShutdownTimeout: 10 * time.Second,
		ReplicaBufferLimit: BufferLimit{Hard: 256 << 20, Soft: 64 << 20, SoftFor: time.Minute},
		ConfigWritable:     true, LoadRate: 100 << 20, SyncRate: 100 << 20,
	}
	switch version {
	case sentinel.Redis62:
		c.DisklessSync, c.ShutdownTimeout = false, 0
	case sentinel.Valkey:
		c.BacklogSize = 10 << 20
	}
	return c
}

// Set applies one directive, as a line of redis.conf or CONFIG SET does.
func (c *DataConfig) Set(name, value string) error {
	name = canonicalName(name)
	_, err := dataDirectives.set(c, sentinel.Redis8, name, value)
	return within(name, err)
}

// Lines gives the lines of redis.conf for one directive, passwords included, or none if the model does
// not follow it or Redis does not have it. It knows no addresses, so it cannot write replicaof.
func (c *DataConfig) Lines(name string) (lines []string) {
	s := dataDirectives.find(canonicalName(name))
	if s == nil || s.has(notInRedis) || s.name == "replicaof" {
		return nil
	}
	name = strings.Replace(s.name, "busy-reply-threshold", "lua-time-limit", 1) // which every version knows
	for _, words := range s.lines(c) {
		lines = append(lines, name+" "+redistext.Join(words...))
	}
	return lines
}

var dataDirectives = table[DataConfig]{noun: "redis directive", others: &otherDataDirectives, settings: append(accessSettings(), []setting[DataConfig]{
	define("hz", "Timer ticks a second.", func(c *DataConfig) *int { return &c.Hz }, clamped(integer(0, maxInt), 1, 500)),
	define("repl-timeout", "Seconds of silence that end a replication link.", func(c *DataConfig) *time.Duration { return &c.ReplTimeout }, seconds(1, maxInt)),
	define("repl-ping-replica-period", "Seconds between a master's pings to its replicas.", func(c *DataConfig) *int { return &c.ReplPingPeriod }, integer(1, maxInt)),
	define("repl-backlog-size", "How much of the stream is kept for partial syncs.", func(c *DataConfig) *int64 { return &c.BacklogSize }, clamped(size(1, math.MaxInt64), 16<<10, maxDataSize)),
	define("repl-backlog-ttl", "Seconds until a master without replicas frees its backlog. 0 is never.", func(c *DataConfig) *time.Duration { return &c.BacklogTTL }, seconds(0, maxInt)),
	define("repl-diskless-sync", "Whether a full sync goes straight to the socket.", func(c *DataConfig) *bool { return &c.DisklessSync }, yesNo),
	define("repl-diskless-sync-delay", "Seconds that a diskless sync waits for more replicas.", func(c *DataConfig) *time.Duration { return &c.DisklessSyncDelay }, seconds(0, maxInt)),
	define("repl-diskless-sync-max-replicas", "That wait ends when this many are waiting. 0 is off.", func(c *DataConfig) *int { return &c.DisklessMaxReplicas }, integer(0, maxInt)).marked(sentinel.Since7),
	define("repl-diskless-load", "Whether a replica loads a full sync straight from the socket.", func(c *DataConfig) *DisklessLoad { return &c.DisklessLoad },
		clamped(choice[DisklessLoad]("disabled", "on-empty-db", "swapdb", "flushdb", "flush-before-load"), 0, LoadFlushFirst)),
	define("repl-rdb-channel", "Whether a full sync uses a second connection, in Redis 8.", func(c *DataConfig) *bool { return &c.RDBChannel }, yesNo),
	define("dual-channel-replication-enabled", "The same in Valkey.", func(c *DataConfig) *bool { return &c.RDBChannel }, yesNo),
	define("maxmemory", "The most that it holds. 0 is no limit.", func(c *DataConfig) *int64 { return &c.MaxMemory }, size(0, math.MaxInt64)),
	define("maxmemory-policy", "What it does with a write when it is full.", func(c *DataConfig) *string { return &c.MaxMemoryPolicy }, oneOf(
		"noeviction", "allkeys-lru", "allkeys-lfu", "allkeys-lrm", "allkeys-random", "volatile-lru", "volatile-lfu", "volatile-lrm", "volatile-random", "volatile-ttl")),
	define("replica-priority", "Lower is promoted first. 0 is never.", func(c *DataConfig) *int { return &c.ReplicaPriority }, integer(0, maxInt)),
	define("replica-read-only", "Whether a replica refuses writes.", func(c *DataConfig) *bool { return &c.ReplicaReadOnly }, yesNo),
	define("replica-serve-stale-data", "Whether a replica answers while its link is down.", func(c *DataConfig) *bool { return &c.ServeStaleData }, yesNo),
	define("replica-announced", "Whether SENTINEL REPLICAS lists it.", func(c *DataConfig) *bool { return &c.ReplicaAnnounced }, yesNo),
	define("replica-announce-ip", "A node's name, for its address, or any other text, which leads nowhere.", func(c *DataConfig) *string { return &c.AnnounceIP }, address),
	define("replica-announce-port", "The port that the master lists for it. By default, the one that it listens on.", func(c *DataConfig) *int { return &c.AnnouncePort }, integer(0, maxPort)),
	define("min-replicas-to-write", "A master refuses writes with fewer good replicas.", func(c *DataConfig) *int { return &c.MinReplicasToWrite }, integer(0, maxInt)),
	define("min-replicas-max-lag", "Seconds since its last ACK for which a replica is good.", func(c *DataConfig) *time.Duration { return &c.MinReplicasMaxLag }, seconds(0, maxInt)),
	define("save", "Pairs of seconds and changes after which a snapshot is saved.", func(c *DataConfig) *[]SavePoint { return &c.Save }, syntax[[]SavePoint]{parseSave, wordsSchema, saveLines}),
	define("appendonly", "Whether writes go to an append-only file.", func(c *DataConfig) *bool { return &c.AppendOnly }, yesNo),
	define("appendfsync", "When that file is flushed to disk.", func(c *DataConfig) *Fsync { return &c.AppendFsync }, choice[Fsync]("everysec", "always", "no")),
	define("stop-writes-on-bgsave-error", "Whether a failed save makes it refuse writes and PING.", func(c *DataConfig) *bool { return &c.StopWritesOnSaveError }, yesNo),
	define("tcp-keepalive", "Idle seconds before a connection is probed. 0 is off.", func(c *DataConfig) *time.Duration { return &c.TCPKeepalive }, clamped(seconds(0, maxInt), 0, math.MaxInt16*time.Second)),
	define("busy-reply-threshold", "Milliseconds until a long script makes it answer BUSY. 0 is never.", func(c *DataConfig) *time.Duration { return &c.BusyReplyThreshold }, clamped(milliseconds(time.Millisecond, 0, math.MaxInt64/int64(time.Millisecond)), 0, MaxWait)),
	define("shutdown-timeout", "Seconds that a stopping master waits for its replicas.", func(c *DataConfig) *time.Duration { return &c.ShutdownTimeout }, clamped(seconds(0, maxInt), 0, MaxWait)).marked(sentinel.Since7),
	{name: "client-output-buffer-limit", doc: "Class, hard limit, soft limit and seconds. The replica class is modelled.", apply: setBufferLimits, lines: bufferLimitLines, schema: wordsSchema, traits: addsUp},
	define("requirepass", "The password that it asks for.", func(c *DataConfig) *string { return &c.RequirePass }, word).marked(sentinel.Secret),
	define("masteruser", "The user that it logs in to its master as.", func(c *DataConfig) *string { return &c.MasterUser }, word),
	define("masterauth", "The password that it gives its master.", func(c *DataConfig) *string { return &c.MasterAuth }, word).marked(sentinel.Secret),
	renaming(`Pairs of a command and its new name. "" removes the command.`, func(c *DataConfig) *sentinel.Renames { return &c.Renames }),
	{name: "replicaof", doc: `Whom its config file tells it to follow: a node and perhaps a port, or "no one".`, apply: setReplicaOf, schema: textSchema},
	define("config-writable", "Whether CONFIG REWRITE works.", func(c *DataConfig) *bool { return &c.ConfigWritable }, yesNo).marked(notInRedis),
	define("data-size", "Bytes held at time 0.", func(c *DataConfig) *int64 { return &c.DataSize }, size(0, maxDataSize)).marked(notInRedis),
	define("load-rate", "Bytes a second at which a snapshot is loaded.", func(c *DataConfig) *int64 { return &c.LoadRate }, size(minRate, maxDataSize)).marked(notInRedis),
	define("sync-rate", "Bytes a second at which a snapshot is written and sent.", func(c *DataConfig) *int64 { return &c.SyncRate }, size(minRate, maxDataSize)).marked(notInRedis),
}...)}

// clamped is for numbers that Redis takes, and then brings into a range.
func clamped[V cmp.Ordered](s syntax[V], low, high V) syntax[V] {
	parse := func(text string) (V, error) {
		n, err := s.parse(text)
		return min(max(n, low), high), err
	}
	return syntax[V]{parse, s.schema, s.lines}
}

var address = syntax[string]{func(text string) (string, error) {
	host := oneWord(text)
	if len(host) > MaxNameLength || redistext.Quote(host) != host && host != "" || strings.Contains(host, ",") {
		return "", errors.New("must be a node's name, a host name or an IP address")
	}
	return host, nil
}, textSchema, word.lines}

// NoOne is the value of replicaof that makes a master.
const NoOne = "no one"

func setReplicaOf(c *DataConfig, text string) error {
	text = strings.Join(strings.Fields(oneWord(strings.TrimSpace(text))), " ")
	master, err := parseDataEndpoint(text)
	if strings.EqualFold(text, NoOne) {
		master = Endpoint{Host: NoOne}
	} else if err != nil {
		return errors.New(`must be a data node's name, perhaps with a port, or "no one"`)
	}
	c.ReplicaOf, c.ReplicaOfPort = master.Host, master.Port
	return nil
}

// parseSave reads one save line or several joined, where "" drops the points before it.
func parseSave(text string) ([]SavePoint, error) {
	args, err := redistext.Split(oneWord(text))
	for slices.Contains(args, "") {
		args = args[slices.Index(args, "")+1:]
	}
	errSave := errors.New(`must be pairs of seconds and changes, such as "3600 1 300 100", or "" for none`)
	if err != nil || len(args)%2 != 0 {
		return nil, errSave
	}
	var points []SavePoint
	for pair := range slices.Chunk(args, 2) {
		after, badAfter := seconds(1, maxInt).parse(pair[0])
		changes, badChanges := integer(0, maxInt).parse(pair[1])
		if badAfter != nil || badChanges != nil {
			return nil, errSave
		}
		points = append(points, SavePoint{after, int64(changes)})
	}
	return points, nil
}

func saveLines(points []SavePoint) [][]string {
	lines := oneLine("") // or the points would add to Redis's default ones
	for _, point := range points {
		lines = append(lines, []string{fmt.Sprint(int64(point.After.Seconds())), fmt.Sprint(point.Changes)})
	}
	return lines
}

func bufferLimitLines(c *DataConfig) [][]string {
	limit := c.ReplicaBufferLimit
	return oneLine("replica", fmt.Sprint(limit.Hard), fmt.Sprint(limit.Soft), fmt.Sprint(int64(limit.SoftFor.Seconds())))
}

// setBufferLimits keeps the replica class. The other classes only ever hold a few short messages here.
func setBufferLimits(c *DataConfig, text string) error {
	errLimit := errors.New(`must be a class (normal, replica or pubsub), two sizes and seconds, such as "replica 256mb 64mb 60"`)
	args, err := redistext.Split(oneWord(text))
	if err != nil || len(args) == 0 || len(args)%4 != 0 {
		return errLimit
	}
	limit := c.ReplicaBufferLimit
	for line := range slices.Chunk(args, 4) {
		class := redistext.Canonical(line[0])
		hard, badHard := redistext.Size(line[1])
		soft, badSoft := redistext.Size(line[2])
		softFor, badTime := seconds(0, maxInt).parse(line[3])
		if cmp.Or(badHard, badSoft, badTime) != nil || !slices.Contains([]string{"normal", "replica", "pubsub"}, class) {
			return errLimit
		}
		if class == "replica" {
			limit = BufferLimit{hard, soft, softFor}
		}
	}
	c.ReplicaBufferLimit = limit
	return nil
}

// renaming defines rename-command, each use of which adds to the earlier ones.
func renaming[C any](doc string, at func(*C) *sentinel.Renames) setting[C] {
	apply := func(config *C, text string) error {
		args, err := redistext.Split(text)
		if err != nil || len(args)%2 != 0 {
			return errors.New(`must be pairs of a command and its new name, such as "CONFIG MYCONFIG"`)
		}
		for pair := range slices.Chunk(args, 2) {
			*at(config) = at(config).With(pair[0], pair[1])
		}
		return nil
	}
	lines := func(config *C) [][]string { return at(config).Lines() }
	return setting[C]{"rename-command", doc, apply, lines, anyOf(wordsSchema, mappingSchema(textSchema)), addsUp | sentinel.Secret}
}
