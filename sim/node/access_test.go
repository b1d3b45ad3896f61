package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

func TestWhoIsTurnedAway(t *testing.T) {
	const replicaUser = `redis: {masteruser: r, masterauth: p, user: "r on >p %s"}`
	for scenario, want := range map[string]string{
		"redis: {protected-mode: yes}":                                  "protected-mode",
		"redis: {protected-mode: yes, bind: self}":                      "protected-mode",
		"version: redis-6.2\nredis: {protected-mode: yes, bind: self}":  "",
		"redis: {protected-mode: yes, requirepass: p, masterauth: p}":   "",
		`redis: {bind: "127.0.0.1 -::1"}`:                               "not-bound",
		"version: redis-6.2\n" + `redis: {bind: "127.0.0.1 self"}`:      "",
		"redis: {port: 7000}":                                           "",
		"nodes: {r1: {replicaof: m1 7000}}":                             "no-such-port",
		"nodes: {r1: {tls-replication: yes}}":                           "needs-plain-text",
		"nodes: {m1: {port: 0, tls-port: 6379}}":                        "needs-tls",
		"redis: {tls-port: 6380}\nnodes: {r1: {tls-replication: yes}}":  "",
		"redis: {requirepass: p}":                                       "no-password AUTH",
		"redis: {masterauth: p}":                                        "unwanted-password AUTH",
		"redis: {masteruser: default, masterauth: p}":                   "",
		`redis: {requirepass: p, masterauth: p, user: "default on >q"}`: "wrong-password AUTH",
		"redis: {requirepass: p, masteruser: r, masterauth: p}":         "unknown-user AUTH",
		fmt.Sprintf(replicaUser, "off +@all"):                           "user-off AUTH",
		fmt.Sprintf(replicaUser, "+psync +replconf"):                    "",
		fmt.Sprintf(replicaUser, "+replconf"):                           "command-denied PSYNC, command-denied SYNC",
		fmt.Sprintf(replicaUser, "+psync"):                              "command-denied REPLCONF listening-port, command-denied REPLCONF ACK",
	} {
		history := sim.Record(quietPlan(t, scenario), 1)
		var noted, standing []string
		words := func(r *record.Refusal) string { return strings.TrimSpace(string(r.Reason) + " " + r.Command) }
		for _, entry := range history.Journal {
			if entry.Kind == record.TurnedAway && entry.Node == "m1" && entry.Peer == "r1" {
				noted = append(noted, words(entry.Refusal))
			}
		}
		for _, refusal := range history.Final[0].TurnsAway {
			if refusal.Peer == "r1" {
				standing = append(standing, words(&refusal))
			}
		}
		if strings.Join(noted, ", ") != want || !slices.Equal(noted, standing) {
			t.Errorf("%s\nnoted %q, and has %q at the end; want %q", scenario, noted, standing, want)
		}
	}
}

// Real servers of each version do the same.
func TestSettingsAndCommandsOfDataNodes(t *testing.T) {
	const (
		big      = "data-size: 1000mb, sync-rate: 100mb, load-rate: 50mb, repl-diskless-sync-delay: 0, repl-timeout: 10"
		resync   = "{at: 1s, command: REPLICAOF NO ONE, node: r1}, {at: 1s, command: REPLICAOF m1 6379, node: r1}"
		overflow = "repl-backlog-size: 16kb, " + big + "}\nclient: {value-size: 10000}\nsteps: [{at: 1s, cut: [m1, r1]}, " +
			"{at: 1s, command: CLIENT KILL TYPE master, node: r1}, {at: 4s, heal: all}, {at: 10s, command: PING, node: r1}]"
	)
	checkNotes(t, map[string]noteCase{
		"a load from disk follows the transfer": {"redis: {" + big + "}\nsteps: [" + resync + "]", []note{{"r1 loading", 11, 11.2}, {"r1 link-up full", 31, 31.2}}},
		"a diskless load goes with it": {
			"redis: {repl-diskless-load: swapdb, " + big + "}\nsteps: [" + resync + "]", []note{{"r1 loading", 1, 1.1}, {"r1 link-up full", 21, 21.2}},
		},
		"on-empty-db is for an empty node only": {"redis: {repl-diskless-load: on-empty-db, " + big + "}\nsteps: [" + resync + "]", []note{{"r1 loading", 11, 11.2}}},
		"swapdb keeps the old data if the master dies": {
			"redis: {repl-diskless-load: swapdb, " + big + "}\nsteps: [" + resync + ", {at: 5s, crash: m1}]", []note{{"r1 loaded", 5, 5.1}, never("r1 data-discarded")},
		},
		"flushdb has none left, after it has waited for a silent master": {
			"redis: {repl-diskless-load: flushdb, " + big + "}\nsteps: [" + resync + ", {at: 5s, power-off: m1}]", []note{{"r1 data-discarded", 14, 16.1}},
		},
		"swapdb answers meanwhile": {"redis: {repl-diskless-load: swapdb, " + overflow + "\nexpect: {replies: [{command: PING, contains: PONG}]}", nil},
		"but not in 6.2": {
			"version: redis-6.2\nredis: {repl-diskless-sync: yes, repl-diskless-load: swapdb, " + overflow + "\nexpect: {replies: [{command: PING, contains: LOADING}]}", nil,
		},
		"with no second connection, a diskless sync is three round trips quicker": {
			"network: {latency: 50ms}\nredis: {repl-diskless-sync-delay: 0, repl-rdb-channel: no}\nsteps: [{at: 1s, restart: r1}]", []note{{"r1 link-up full", 1.5, 1.52}},
		},
		"SYNC stands in for PSYNC, and never resumes": {
			`redis: {user: "default on nopass ~* &* +@all -psync"}` + "\nsteps: [{at: 1s, command: CLIENT KILL TYPE replica, node: m1}]\nexpect: {lost-writes: 0}",
			[]note{{"r1 link-up full", 5, 8}, never("m1 replica-lost repl-timeout")},
		},
		"a refused ACK breaks the link":  {`redis: {user: "default on nopass ~* &* +@all -replconf"}`, []note{{"r1 link-up partial", 0, 1.1}}},
		"and in 6.2 it ruins the stream": {"version: redis-6.2\n" + `redis: {user: "default on nopass ~* +@all -replconf"}`, []note{{"r1 link-up full", 0, 1.2}, never("r1 link-up partial")}},
		"an idle client is closed":       {"redis: {timeout: 3}\nclient: {write-every: 10s}", []note{{"c1 disconnected closed", 3, 14.1}, never("r1 link-down")}},
		"a busy one is not":              {"redis: {timeout: 3}", []note{never("c1 disconnected")}},
		"a full master refuses writes":   {"redis: {maxmemory: 100kb}\nclient: {value-size: 1000}", []note{{"m1 writes-refused OOM", 9.5, 10}}},
		"unless it may evict":            {"redis: {maxmemory: 100kb, maxmemory-policy: allkeys-lru}\nclient: {value-size: 1000}", []note{never("m1 writes-refused")}},
		"FAILOVER swaps the roles at the next ACK": {
			"steps: [{at: 1s, command: FAILOVER TO r2 6379, node: m1}]", []note{{"r2 became-master", 1, 2.1}, {"m1 link-up partial", 1, 2.1}},
		},
		"it gives up at its time-out": {
			"steps: [{at: 1s, cut: [m1, r2]}, {at: 2s, command: FAILOVER TO r2 6379 TIMEOUT 500, node: m1}]", []note{{"m1 writes-accepted", 2.5, 2.5}, never("m1 became-replica")},
		},
		"with FORCE it is stuck on a dead target until ABORT": {
			"steps: [{at: 1s, power-off: r2}, {at: 2s, command: FAILOVER TO r2 6379 FORCE TIMEOUT 500, node: m1}, {at: 9s, restart: r2, config: original}," +
				" {at: 9s, crash: r2}, {at: 30s, command: REPLICAOF NO ONE, node: m1}, {at: 40s, command: FAILOVER ABORT, node: m1}]\n" +
				"expect: {replies: [{command: REPLICAOF, contains: not allowed while failing over}]}",
			[]note{{"m1 became-replica", 2.5, 2.5}, {"m1 became-master", 40, 40}},
		},
	})
}

func TestAnOrderWithoutMultiRunsCommandByCommand(t *testing.T) {
	for denied, failovers := range map[string]int{"-multi": 1, "-multi -config -client": 1, "-multi -slaveof": 0, "-exec": 0, "-client|kill": 0, "-client|setname": 1} {
		plan := resolve(t, "duration: 20s\nsentinel: {down-after-milliseconds: 1000}\nsteps: [{at: 1s, crash: m1}]\n"+
			`redis: {user: "default on nopass ~* &* +@all `+denied+`"}`)
		if got := sim.New(plan, 1, sim.Options{}).Finish().Failovers; got != failovers {
			t.Errorf("%s: %d failovers, want %d", denied, got, failovers)
		}
	}
}
