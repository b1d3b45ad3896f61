package scenarios

import (
	"path"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// Effect is what a directive means to the model.
type Effect uint8

// The effects.
const (
	Unknown    Effect = iota // no version of Redis or Valkey has it
	Modelled                 // the simulation follows it
	Inert                    // it cannot change a simulation, and a scenario may have it
	Unmodelled               // it could change the outcome, so a scenario may not have it
)

// ClassifyRedis says what a line of redis.conf means to the model and, if it is Unmodelled, why.
// It does not check a Modelled value: DataConfig.Set does.
func ClassifyRedis(name, value string) (effect Effect, why string) {
	return dataDirectives.classify(canonicalName(name), value)
}

// ClassifySentinel is ClassifyRedis for sentinel.conf. Neither the word "sentinel" nor a group's
// name is part of the name or the value.
func ClassifySentinel(name, value string) (effect Effect, why string) {
	return sentinelDirectives.classify(canonicalName(name), value)
}

// IsRedisDirective reports whether a modelled setting is one that real servers have. The others, such
// as data-size and save-time, describe the machine or the data.
func IsRedisDirective(name string) bool {
	name = canonicalName(name)
	data, monitor := dataDirectives.find(name), sentinelDirectives.find(name)
	return data != nil && !data.has(notInRedis) || monitor != nil && !monitor.has(notInRedis)
}

// otherDirectives are the real directives that the model does not follow. A * in a name matches any text.
type otherDirectives struct {
	inert      []string
	unmodelled []unmodelled
}

// unmodelled directives could change an outcome, unless they have a harmless value.
type unmodelled struct {
	names    string
	why      string
	harmless []string
}

func (o *otherDirectives) classify(name, value string) (Effect, string) {
	if o == nil {
		return Unknown, ""
	}
	for _, u := range o.unmodelled {
		if !slices.Contains(strings.Fields(u.names), name) {
			continue
		}
		value = strings.ToLower(oneWord(strings.TrimSpace(value)))
		if on, err := parseSwitch(value); err == nil {
			value = redistext.FormatBool(on)
		} else if bytes, err := redistext.Size(value); err == nil {
			value = redistext.FormatSize(bytes)
		}
		if slices.Contains(u.harmless, value) {
			return Inert, ""
		}
		return Unmodelled, u.why
	}
	for _, pattern := range o.inert {
		if matched, _ := path.Match(pattern, name); matched {
			return Inert, ""
		}
	}
	return Unknown, ""
}

func (o *otherDirectives) names() []string {
	names := slices.Clone(o.inert)
	for _, u := range o.unmodelled {
		names = append(names, strings.Fields(u.names)...)
	}
	return names
}

// inertAnywhere concerns the process, its files, its sockets and its logs.
var inertAnywhere = strings.Fields(`
	acllog-max-len always-show-logo aof-rewrite-cpulist availability-zone bgsave-cpulist
	bind-source-addr bio-cpulist crash-log-enabled crash-memcheck-enabled daemonize dir disable-thp dynamic-hz
	enable-debug-command enable-module-command enable-protected-configs extended-redis-compatibility
	hide-user-data-from-log ignore-warnings io-threads io-threads-do-reads jemalloc-bg-thread latency-monitor-threshold
	latency-tracking latency-tracking-info-percentiles locale-collate log-format log-timestamp-format logfile loglevel
	max-new-connections-per-cycle max-new-tls-connections-per-cycle maxclients mptcp oom-score-adj oom-score-adj-values
	pidfile proc-title-template rdma-* server-cpulist set-proc-title socket-mark-id supervised
	syslog-enabled syslog-facility syslog-ident tcp-backlog tls-* unixsocket unixsocketgroup unixsocketperm
	use-exit-on-panic watchdog-period`)

// inertOnData concerns keys, their encodings and expiry, file formats, and Redis Cluster.
var inertOnData = strings.Fields(`
	active-defrag-* active-expire-effort activedefrag activerehashing aof-load-corrupt-tail-max-size aof-load-truncated
	aof-rewrite-incremental-fsync aof-timestamp-enabled aof-use-rdb-preamble appenddirname appendfilename array-*
	auto-aof-rewrite-min-size auto-aof-rewrite-percentage client-query-buffer-limit cluster-* commandlog-* databases
	dbfilename gopher-enabled hash-max-* hash-seed hll-sparse-max-bytes import-mode key-memory-histograms lazyfree-*
	lfu-decay-time lfu-log-factor list-compress-depth list-max-* lookahead lua-replicate-commands
	maxmemory-eviction-tenacity maxmemory-samples notify-keyspace-events prefetch-batch-max-size
	propagation-error-behavior proto-max-bulk-len rdb-save-incremental-fsync rdb-version-check rdbchecksum
	rdbcompression repl-mptcp replica-full-sync-buffer-limit replica-ignore-maxmemory replica-lazy-flush
	sanitize-dump-payload set-max-* slot-migration-max-failover-repl-bytes slowlog-* stream-* tracking-table-max-keys
	vset-force-single-threaded-execution zset-max-*`)

var unmodelledAnywhere = []unmodelled{
	{"aclfile", "a scenario reads no files; put its lines under user, or use sentsim import", []string{""}},
	{"include", "a scenario includes no files; put their directives here, or use sentsim import", nil},
	{"loadmodule", "modules are not modelled; remove it", nil},
}

var otherDataDirectives = otherDirectives{
	inert: slices.Concat(inertAnywhere, inertOnData),
	unmodelled: slices.Concat(unmodelledAnywhere, []unmodelled{
		{"maxmemory-clients", "closing the clients that use the most memory is not modelled; remove it, or set it to 0", []string{"0"}},
		{"cluster-enabled", "Redis Cluster does not use Sentinel, and is not modelled", []string{"no"}},
		{"repl-disable-tcp-nodelay", "the delay that it adds to replication is not modelled; remove it, and raise that link's latency", []string{"no"}},
		{"rdb-del-sync-files", "deleting the snapshot after a full sync is not modelled; remove it, and restart with disk: wiped", []string{"no"}},
		{"no-appendfsync-on-rewrite", "rewrites of the append-only file are not modelled; remove it, or use appendfsync no for the worst case", []string{"no"}},
		{"replica-ignore-disk-write-errors", "a replica that ignores disk errors is not modelled; remove it", []string{"no"}},
		{"shutdown-on-sigterm shutdown-on-sigint", "only the default shutdown is modelled; remove it", []string{"default"}},
		{"key-load-delay rdb-key-save-delay", "delays for each key are not modelled; use data-size, load-rate and sync-rate", []string{"0"}},
	}),
}

var otherSentinelDirectives = otherDirectives{
	inert: slices.Concat(inertAnywhere, []string{"hz"}), // a sentinel draws its own hz
	unmodelled: slices.Concat(unmodelledAnywhere, []unmodelled{
		{"tcp-keepalive", "only the default, 300, is modelled on a sentinel; remove it", []string{"300"}},
		{"current-epoch config-epoch leader-epoch", "every run starts in epoch 0; remove it", []string{"0"}},
	}),
}
