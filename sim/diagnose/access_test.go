package diagnose

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhoTurnsWhomAway(t *testing.T) {
	const (
		frame   = "duration: 50s\ncluster: {clients: 1}\nsentinel: {down-after-milliseconds: 3000, failover-timeout: 30000%s}\n%s"
		crash   = "\nsteps: [{at: 5s, crash: m1}]"
		watcher = ", auth-user: w, auth-pass: hunter2"
	)
	user := func(rules string) string { return `redis: {user: "w on >hunter2 ` + rules + `"}` + crash }
	for name, c := range map[string]struct {
		sentinel, rest string
		want           []lesson
	}{
		"protected":          {"", "redis: {protected-mode: yes}", []lesson{{NoFailover, ProtectedMode, "DENIED"}, {Sync, ProtectedMode, "r1 and r2"}, {Outage, ProtectedMode, ""}}},
		"protected replicas": {"", "nodes: {r1: {protected-mode: yes}, r2: {protected-mode: yes}}" + crash, []lesson{{NoFailover, NoGoodReplica, "protected-mode"}}},
		"protected peers":    {", protected-mode: yes", crash, []lesson{{NoFailover, ProtectedMode, ""}}},
		"loopback":           {"", "redis: {bind: 127.0.0.1}" + crash, []lesson{{NoFailover, NotListening, "bind"}}},
		"source":             {`, bind: "127.0.0.1 self"`, "version: redis-6.2" + crash, []lesson{{NoFailover, NotListening, "first address"}}},
		"wrong port":         {", monitor: m1 6380", "", []lesson{{NoFailover, NotListening, "port 6380"}}},
		"TLS only":           {"", "redis: {port: 0, tls-port: 6379, tls-replication: yes}" + crash, []lesson{{NoFailover, TLSMismatch, "tls-replication"}}},
		"user off":           {", auth-pass: hunter2", `redis: {user: "default off >hunter2 ~* &* +@all", masterauth: hunter2}`, []lesson{{NoFailover, UserOff, "default is off"}}},
		"no such user":       {watcher, "redis: {requirepass: hunter2, masterauth: hunter2}", []lesson{{NoFailover, WrongPassword, "auth-user"}}},
		"no channel":         {watcher, user("+@all"), []lesson{{NoFailover, NoPermission, "channel"}}},
		"no SLAVEOF":         {watcher, user("&* +@all -slaveof"), []lesson{{NoFailover, OrderRefused, "may not run SLAVEOF"}}},
		"no INFO":            {watcher, user("&* +@all -info"), []lesson{{NoFailover, NoKnownReplica, "may not run INFO"}}},
		"no REPLCONF":        {"", `redis: {user: "r on >hunter2 +psync", masteruser: r, masterauth: hunter2}` + crash, []lesson{{NoFailover, NoGoodReplica, "REPLCONF"}}},
		"no ask":             {`, user: "default on nopass &* +@all -sentinel|is-master-down-by-addr"`, crash, []lesson{{NoFailover, NoPermission, "IS-MASTER-DOWN"}}},
		"own replica":        {"", "nodes: {s1: {known-replica: m1}}", []lesson{{Sync, ReplicationLoop, "known-replica"}}},
		"one address":        {"", "redis: {replica-announce-ip: m1}", []lesson{{Sync, ReplicationLoop, "replica-announce-ip"}}},
		"watches a replica":  {", monitor: r1", crash, []lesson{{Membership, WrongAddress, "monitor"}}},
		"watches nothing":    {", monitor: 192.0.2.9", crash, []lesson{{NoFailover, WrongAddress, "never reached"}}},
		"chain":              {"", "nodes: {r2: {replicaof: r1}}\nsteps: [{at: 5s, crash: [m1, r1]}]", []lesson{{Membership, ChainedReplica, "r2"}, {NoFailover, NoGoodReplica, "replicaof"}}},
		"FAILOVER":           {"", "steps: [{at: 5s, command: FAILOVER, node: m1}]", []lesson{{Detection, ClaimsReplica, "operator's FAILOVER"}}},
		"full":               {"", "redis: {maxmemory: 10kb}", []lesson{{Refusal, OutOfMemory, "maxmemory"}, {NoFailover, StillAnswers, "OOM"}}},
		"does not start":     {"", "nodes: {m1: {tls-port: 6379}}", []lesson{{Step, Exited, "tls-port"}, {NoFailover, Exited, "tls-port"}}},
		"fixed meanwhile": {
			"", "nodes: {r1: {protected-mode: yes}}\nsteps: [{at: 5s, command: CONFIG SET protected-mode no, node: r1}]",
			[]lesson{{Membership, ProtectedMode, "until "}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := parse(t, fmt.Sprintf(frame, c.sentinel, c.rest))
			for seed := uint64(1); seed <= 5; seed++ {
				_, story := checkRun(t, plan, seed)
				for _, want := range c.want {
					if !want.in(story.Findings) || strings.Contains(fmt.Sprint(story.Findings), "hunter2") {
						t.Fatalf("seed %d does not tell %v, or tells the password:\n%s", seed, want, told(story))
					}
				}
			}
		})
	}
}
