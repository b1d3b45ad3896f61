package redistext

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// IsDirective reports whether redis.conf may have a directive in some version of Redis or Valkey. The
// name is as Canonical gives it.
func IsDirective(name string) bool {
	_, found := slices.BinarySearch(directiveNames, name)
	return found
}

// DirectiveNames lists, in order, the names for which IsDirective is true.
func DirectiveNames() []string { return slices.Clone(directiveNames) }

// IsValkeyDirective reports whether only Valkey has a directive, under the name that a file gives it.
func IsValkeyDirective(name string) bool {
	return slices.Contains(valkeyDirectives, strings.ToLower(name))
}

// CheckValue says why no version would take a word as a directive's value. It checks the kind of value,
// and not its range.
func CheckValue(name, word string) (err error) {
	switch choices := choiceDirectives[name]; {
	case slices.Contains(switchDirectives, name):
		_, err = Bool(word)
	case slices.Contains(sizeDirectives, name):
		_, err = Size(word)
	case slices.Contains(numberDirectives, name):
		if _, bad := strconv.ParseInt(word, 10, 64); bad != nil {
			err = errors.New("must be a whole number, with no unit")
		}
	case choices != "" && !slices.Contains(strings.Fields(choices), strings.ToLower(word)):
		err = errors.New("must be one of: " + choices)
	}
	return err
}

var directiveNames = slices.Sorted(slices.Values(slices.Concat(
	switchDirectives, sizeDirectives, numberDirectives, otherDirectives, slices.Collect(maps.Keys(choiceDirectives)))))

// The directives that Redis 6.2, 7.0 and 8.8 and Valkey 9.1 take, with those that CONFIG GET * hides, by
// what each server says of a wrong value.
var (
	switchDirectives = strings.Fields(`
		activedefrag activerehashing always-show-logo aof-disable-auto-gc aof-load-truncated
		aof-rewrite-incremental-fsync aof-timestamp-enabled aof-use-rdb-preamble appendonly
		cluster-allow-pubsubshard-when-down cluster-allow-reads-when-down cluster-allow-replica-migration
		cluster-enabled cluster-replica-no-failover cluster-require-full-coverage crash-log-enabled
		crash-memcheck-enabled daemonize disable-thp dual-channel-replication-enabled dynamic-hz enable-debug-assert
		extended-redis-compatibility gopher-enabled hide-user-data-from-log import-mode io-threads-always-active
		io-threads-do-reads jemalloc-bg-thread key-memory-histograms latency-tracking lazyexpire-nested-arbitrary-keys
		lazyfree-lazy-eviction lazyfree-lazy-expire lazyfree-lazy-server-del lazyfree-lazy-user-del
		lazyfree-lazy-user-flush lua-enable-deprecated-api lua-enable-insecure-api lua-replicate-commands mptcp
		no-appendfsync-on-rewrite protected-mode rdb-del-sync-files rdb-save-incremental-fsync rdbchecksum
		rdbcompression repl-disable-tcp-nodelay repl-diskless-sync repl-mptcp repl-rdb-channel replica-announced
		replica-ignore-disk-write-errors replica-ignore-maxmemory replica-lazy-flush replica-read-only
		replica-serve-stale-data set-proc-title stop-writes-on-bgsave-error syslog-enabled tls-cluster
		tls-prefer-server-ciphers tls-replication tls-session-caching use-exit-on-panic`)

	sizeDirectives = strings.Fields(`
		active-defrag-ignore-bytes auto-aof-rewrite-min-size client-query-buffer-limit cluster-link-sendbuf-limit
		cluster-slot-migration-handoff-max-lag-bytes hash-max-listpack-value hash-max-ziplist-value
		hll-sparse-max-bytes maxmemory proto-max-bulk-len repl-backlog-size replica-full-sync-buffer-limit
		slot-migration-max-failover-repl-bytes stream-node-max-bytes zset-max-listpack-value zset-max-ziplist-value`)

	numberDirectives = strings.Fields(`
		acllog-max-len active-defrag-cycle-max active-defrag-cycle-min active-defrag-cycle-us
		active-defrag-max-scan-fields active-defrag-threshold-lower active-defrag-threshold-upper active-expire-effort
		aof-load-corrupt-tail-max-size array-slice-size array-sparse-kmax array-sparse-kmin
		auto-aof-rewrite-percentage busy-reply-threshold client-default-resp cluster-announce-bus-port
		cluster-announce-client-port cluster-announce-client-tls-port cluster-announce-port cluster-announce-tls-port
		cluster-blacklist-ttl cluster-compatibility-sample-ratio cluster-databases cluster-manual-failover-timeout
		cluster-message-gossip-perc cluster-migration-barrier cluster-node-timeout cluster-ping-interval cluster-port
		cluster-replica-validity-factor cluster-slot-migration-log-max-len cluster-slot-migration-max-archived-tasks
		cluster-slot-migration-sync-buffer-drain-timeout cluster-slot-migration-write-pause-timeout
		commandlog-execution-slower-than commandlog-large-reply-max-len commandlog-large-request-max-len
		commandlog-reply-larger-than commandlog-request-larger-than commandlog-slow-execution-max-len databases
		events-per-io-thread hash-max-listpack-entries hash-max-ziplist-entries hz io-threads key-load-delay
		latency-monitor-threshold lfu-decay-time lfu-log-factor list-compress-depth list-max-listpack-size
		list-max-ziplist-size loading-process-events-interval-bytes lookahead max-new-connections-per-cycle
		max-new-tls-connections-per-cycle maxclients maxmemory-eviction-tenacity maxmemory-samples
		min-io-threads-avoid-copy-reply min-replicas-max-lag min-replicas-to-write min-string-size-avoid-copy-reply
		min-string-size-avoid-copy-reply-threaded port prefetch-batch-max-size rdb-key-save-delay
		rdma-completion-vector rdma-port rdma-rx-size repl-backlog-ttl repl-diskless-sync-delay
		repl-diskless-sync-max-replicas repl-ping-replica-period repl-timeout replica-announce-port replica-priority
		set-max-intset-entries set-max-listpack-entries set-max-listpack-value shutdown-timeout slowlog-entry-max-argc
		slowlog-entry-max-string-len slowlog-log-slower-than slowlog-max-len socket-mark-id stream-idmp-duration
		stream-idmp-maxsize stream-node-max-entries tcp-backlog tcp-keepalive timeout tls-auto-reload-interval
		tls-port tls-session-cache-size tls-session-cache-timeout tracking-table-max-keys watchdog-period
		zset-max-listpack-entries zset-max-ziplist-entries`)

	otherDirectives = strings.Fields(`
		aclfile aof-rewrite-cpulist aof_rewrite_cpulist appenddirname appendfilename availability-zone bgsave-cpulist
		bgsave_cpulist bind bind-source-addr bio-cpulist bio_cpulist client-output-buffer-limit
		cluster-announce-client-ipv4 cluster-announce-client-ipv6 cluster-announce-hostname
		cluster-announce-human-nodename cluster-announce-ip cluster-config-file dbfilename debug-context dir hash-seed
		ignore-warnings include latency-tracking-info-percentiles list-max-ziplist-entries list-max-ziplist-value
		loadmodule locale-collate logfile masterauth masteruser maxmemory-clients notify-keyspace-events
		oom-score-adj-values pidfile proc-title-template rdma-bind rename-command replica-announce-ip replicaof
		req-res-logfile requirepass save server-cpulist server_cpulist syslog-ident tls-ca-cert-dir tls-ca-cert-file
		tls-cert-file tls-ciphers tls-ciphersuites tls-client-cert-file tls-client-key-file tls-client-key-file-pass
		tls-dh-params-file tls-key-file tls-key-file-pass tls-protocols unixsocket unixsocketgroup unixsocketperm user
		vset-force-single-threaded-execution`)

	choiceDirectives = map[string]string{
		"acl-pubsub-default":              "allchannels resetchannels",
		"appendfsync":                     "always everysec no",
		"cluster-config-save-behavior":    "best-effort sync",
		"cluster-preferred-endpoint-type": "hostname ip unknown-endpoint",
		"cluster-slot-stats-enabled":      "cpu mem net no yes",
		"enable-debug-command":            "local no yes",
		"enable-module-command":           "local no yes",
		"enable-protected-configs":        "local no yes",
		"log-format":                      "json legacy logfmt",
		"log-timestamp-format":            "iso8601 legacy milliseconds",
		"loglevel":                        "debug nothing notice verbose warning",
		"maxmemory-policy":                "allkeys-lfu allkeys-lrm allkeys-lru allkeys-random noeviction volatile-lfu volatile-lrm volatile-lru volatile-random volatile-ttl",
		"oom-score-adj":                   "absolute no relative yes",
		"propagation-error-behavior":      "ignore panic panic-on-replicas",
		"rdb-version-check":               "relaxed strict",
		"repl-diskless-load":              "disabled flush-before-load flushdb on-empty-db swapdb",
		"sanitize-dump-payload":           "clients no yes",
		"shutdown-on-sigint":              "default failover force nosave now safe save",
		"shutdown-on-sigterm":             "default failover force nosave now safe save",
		"supervised":                      "auto no systemd upstart",
		"syslog-facility":                 "local0 local1 local2 local3 local4 local5 local6 local7 user",
		"tls-auth-clients":                "no optional yes",
		"tls-auth-clients-user":           "cn off uri",
	}

	valkeyDirectives = strings.Fields(`
		active-defrag-cycle-us availability-zone cluster-announce-client-ipv4 cluster-announce-client-ipv6
		cluster-announce-client-port cluster-announce-client-tls-port cluster-blacklist-ttl
		cluster-config-save-behavior cluster-databases cluster-manual-failover-timeout cluster-message-gossip-perc
		cluster-slot-migration-log-max-len commandlog-execution-slower-than commandlog-large-reply-max-len
		commandlog-large-request-max-len commandlog-reply-larger-than commandlog-request-larger-than
		commandlog-slow-execution-max-len debug-context dual-channel-replication-enabled enable-debug-assert
		events-per-io-thread extended-redis-compatibility hash-seed import-mode io-threads-always-active log-format
		log-timestamp-format lua-enable-insecure-api min-io-threads-avoid-copy-reply min-string-size-avoid-copy-reply
		min-string-size-avoid-copy-reply-threaded mptcp primary-reboot-down-after-period primaryauth primaryuser
		rdb-version-check rdma-bind rdma-completion-vector rdma-port rdma-rx-size repl-mptcp
		slot-migration-max-failover-repl-bytes tls-auto-reload-interval unixsocketgroup`)
)
