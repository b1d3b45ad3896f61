package node_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// note is a journal entry, as "node kind text", that must first come in a window of seconds.
type note struct {
	text     string
	from, to float64
}

// never is an entry that must not come.
func never(text string) note { return note{text: text} }

type noteCase struct {
	scenario string
	notes    []note
}

func TestDataNodes(t *testing.T) {
	checkNotes(t, map[string]noteCase{
		"a short break resumes from the backlog": {
			"steps: [{at: 1s, command: CLIENT KILL TYPE replica, node: m1}]\nexpect: {lost-writes: 0}",
			[]note{{"r1 link-up partial", 1, 1.01}, never("r1 full-sync")},
		},
		"to resume takes five round trips": {
			"network: {latency: 50ms}\nsteps: [{at: 1s, command: CLIENT KILL TYPE master, node: r1}]",
			[]note{{"r1 link-up partial", 1.5, 1.501}},
		},
		"a diskless sync takes three more, for its own connection": {
			"network: {latency: 50ms}\nredis: {repl-diskless-sync-delay: 0}\nsteps: [{at: 1s, restart: r1}]",
			[]note{{"r1 link-up full", 1.8, 1.82}},
		},
		"a latecomer shares a snapshot on disk": {
			"redis: {data-size: 1000mb, sync-rate: 100mb, repl-diskless-sync: no}\n" +
				"steps: [{at: 1s, restart: r1}, {at: 5s, restart: r2}]",
			[]note{{"r2 loading", 11, 11.2}},
		},
		"a silent link stays up for repl-timeout": {
			"steps: [{at: 1s, cut: [m1, r1]}]",
			[]note{{"r1 link-down repl-timeout", 60, 63}, {"m1 replica-lost repl-timeout", 60, 63}},
		},
		"a break that outlasts the backlog needs a full sync": {
			"redis: {repl-backlog-size: 16kb, repl-timeout: 15}\nclient: {value-size: 1000}\n" +
				"steps: [{at: 1s, cut: [m1, r1]}, {at: 20s, heal: all}]",
			[]note{{"r1 link-up full", 24, 28}, never("r1 link-up partial")},
		},
		"6.2 starts a full sync at once": {
			"version: redis-6.2\nsteps: [{at: 1s, restart: r1}]",
			[]note{{"r1 link-up full", 1, 1.1}},
		},
		"min-replicas fences after the lag, and lifts after an ACK": {
			"redis: {min-replicas-to-write: 2, min-replicas-max-lag: 3}\nsteps: [{at: 1s, cut: [m1, r1]}, {at: 7s, heal: all}]",
			[]note{{"m1 writes-refused NOREPLICAS", 3, 6}, {"m1 writes-accepted", 7, 17}},
		},
		"a crashed replica is uncounted at once": {
			"redis: {min-replicas-to-write: 2}\nsteps: [{at: 1s, crash: r1}]",
			[]note{{"m1 writes-refused NOREPLICAS", 1, 1.001}},
		},
		"an AOF survives a crash whole": {
			"redis: {appendonly: yes}\nsteps: [{at: 5s, restart: m1}]\nexpect: {lost-writes: 0}",
			[]note{never("m1 data-discarded"), {"r1 link-up full", 9, 13}},
		},
		"a power cut takes the AOF's last second": {
			"redis: {appendonly: yes}\nclient: {write-every: 1ms}\nsteps: [{at: 5s, power-off: m1}, {at: 6s, restart: m1}]\n" +
				"expect: {lost-writes: {max: 1010}}",
			[]note{{"m1 data-discarded restart", 6, 6}},
		},
		"an old snapshot rolls the replicas back": {
			"redis: {save: 3600 1}\nsteps: [{at: 2s, command: SAVE, node: m1}, {at: 5s, restart: m1}]\n" +
				"expect: {lost-writes: {min: 29, max: 31}}",
			[]note{{"r1 data-discarded full sync", 9, 13}},
		},
		"save points count from the start of the process": {
			"redis: {save: 30 1}\nsteps: [{at: 12s, restart: m1}]\nexpect: {lost-writes: {min: 49, max: 81}}",
			[]note{{"m1 data-discarded restart", 12, 12}},
		},
		"a save point is acted on within a tick": {
			"redis: {save: 10 30}\nsteps: [{at: 3.2s, restart: m1}, {at: 3.2s, crash: c1}]\nexpect: {lost-writes: {max: 3}}",
			nil,
		},
		"a replica dials before its restarted master listens": {
			"steps: [{at: 1s, restart: m1}]",
			[]note{{"r1 sync-refused connection refused", 1, 1.001}},
		},
		"a graceful stop saves, so replicas resume": {
			"redis: {save: 3600 1}\nsteps: [{at: 5s, stop: m1}, {at: 7s, restart: m1}]\nexpect: {lost-writes: 0}",
			[]note{{"m1 stopped stop", 5, 6.3}, {"r1 link-up partial", 7, 8.1}},
		},
		"a stop waits for a replica that is behind": {
			"steps: [{at: 1s, cut: [m1, r1]}, {at: 5s, stop: m1}]",
			[]note{{"m1 stopped stop", 15, 15.21}},
		},
		"a replica's stop waits for its own replicas": {
			"steps: [{at: 1s, command: REPLICAOF r1 6379, node: r2}, {at: 2s, pause: r2, for: 30s}, {at: 5s, stop: r1}]",
			[]note{{"r1 stopped stop", 15, 15.21}},
		},
		"a stop does not wait for a replica that has gone": {
			"steps: [{at: 1s, pause: r1, for: 30s}, {at: 5s, stop: m1}, {at: 7s, crash: r1}]",
			[]note{{"m1 stopped stop", 7, 7.11}},
		},
		"size makes syncing and loading take time": {
			"redis: {data-size: 1000mb, sync-rate: 100mb, load-rate: 50mb, repl-diskless-sync: no}\nsteps: [{at: 1s, restart: r1}]",
			[]note{{"r1 loading", 11, 11.1}, {"r1 link-up full", 31, 31.1}},
		},
		"a sync that overflows the output buffer never ends": {
			"redis: {data-size: 1000mb, sync-rate: 100mb, client-output-buffer-limit: replica 2mb 0 0}\n" +
				"client: {value-size: 100000}\nsteps: [{at: 1s, restart: r1}]",
			[]note{{"m1 replica-lost client-output-buffer-limit", 6, 11}, never("r1 link-up")},
		},
		"two nodes that follow each other both stay down": {
			"steps: [{at: 1s, crash: r1}, {at: 2s, command: REPLICAOF r1 6379, node: m1}, {at: 3s, restart: r1}]",
			[]note{{"r1 sync-refused NOMASTERLINK", 3, 3.1}, {"m1 sync-refused NOMASTERLINK", 3, 4.1}, never("m1 link-up")},
		},
		"a wrong masterauth fails the handshake": {
			"steps: [{at: 1s, command: CONFIG SET requirepass a, node: m1}, {at: 2s, restart: r1, set: {masterauth: b}}]",
			[]note{{"r1 sync-refused WRONGPASS", 2, 2.1}, never("r1 link-up"), never("r2 link-down")},
		},
		"a replica cannot sync fully while its disk fails": {
			"steps: [{at: 1s, fail-disk: r1, for: 20s}, {at: 2s, restart: r1}]",
			[]note{{"r1 sync-refused the snapshot cannot be stored", 7, 7.1}, {"r1 link-up full", 25, 28}},
		},
		"a failing disk stops writes until a save works": {
			"redis: {save: 1 1}\nsteps: [{at: 1s, fail-disk: m1, for: 10s}]",
			[]note{{"m1 writes-refused MISCONF", 1, 4}, {"m1 writes-accepted", 11, 18}},
		},
		"a paused replica confirms no write until the pause ends": {
			"client: {wait-replicas: 2}\nsteps: [{at: 1s, command: CLIENT PAUSE 3000 WRITE, node: r1}]\n" +
				"expect: {write-outage: {min: 2900ms, max: 3200ms}}",
			[]note{never("r1 link-down")},
		},
		"a paused replica that loses its link cannot resume": {
			"steps: [{at: 1s, command: CLIENT PAUSE 3000 WRITE, node: r1}, {at: 2s, command: CLIENT KILL TYPE replica, node: m1}]",
			[]note{{"r1 link-up full", 6, 9}, never("r1 link-up partial"), {"r2 link-up partial", 2, 2.01}},
		},
		"a busy replica confirms no write until the script ends": {
			"redis: {busy-reply-threshold: 500}\nclient: {wait-replicas: 2}\nsteps: [{at: 1s, busy: r1, for: 3s}]\n" +
				"expect: {write-outage: {min: 2900ms, max: 3100ms}}",
			[]note{never("r1 link-down")},
		},
		"a write that is released together with a demotion gets no reply": {
			"nodes: {s1: &quick {down-after-milliseconds: 3000}, s2: *quick, s3: *quick}\n" +
				"client: {kind: pinned, timeout: 30s}\nsteps: [{at: 1s, command: CLIENT PAUSE 20000 WRITE, node: m1}, " +
				"{at: 2s, command: SENTINEL FAILOVER mymaster, node: s1}]\nexpect: {lost-writes: 0}",
			[]note{{"m1 became-replica", 21, 21.11}},
		},
		"a pause holds writes and loses none": {
			"client: {timeout: 10s}\nsteps: [{at: 1s, command: CLIENT PAUSE 3000 WRITE, node: m1}]\n" +
				"expect: {lost-writes: 0, write-outage: {min: 2900ms, max: 3101ms}}",
			[]note{{"m1 writes-accepted", 4, 4.101}},
		},
	})
}

func checkNotes(t *testing.T, cases map[string]noteCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			plan := quietPlan(t, c.scenario)
			for seed := range uint64(5) {
				result := sim.Record(plan, seed)
				for _, failure := range result.Failures {
					t.Errorf("seed %d: %s: %s, expected %s", seed, failure.Check, failure.Seen, failure.Expected)
				}
				for _, want := range c.notes {
					at, found := first(result, want.text)
					if found != (want.to > 0) || at.Seconds() < want.from || at.Seconds() > want.to {
						t.Errorf("seed %d: %q found: %v, at %v; want %v to %v s", seed, want.text, found, at, want.from, want.to)
					}
				}
			}
		})
	}
}

// One tick in ten runs the cron, and if that is the overdue one, it finds every ACK too old.
func TestAResumedMasterSometimesCountsItsReplicasBeforeItReads(t *testing.T) {
	plan := quietPlan(t, "redis: {min-replicas-to-write: 1, min-replicas-max-lag: 2}\nsteps: [{at: 1s, pause: m1, for: 5s}]")
	refusing := 0
	for seed := range uint64(200) {
		world := sim.New(plan, seed, sim.Options{})
		world.RunUntil(6001 * time.Millisecond)
		if m1, _ := world.Node("m1"); m1.Data.Refusal == "NOREPLICAS" {
			refusing++
		}
	}
	if refusing < 7 || refusing > 36 {
		t.Errorf("%d of 200 refuse writes, want about 20", refusing)
	}
}

func TestASnapshotOnDiskIsSentAtTheNextTick(t *testing.T) {
	plan := quietPlan(t, "redis: {repl-diskless-sync: no}\nsteps: [{at: 1s, restart: r1}]")
	var waited time.Duration
	for seed := range uint64(20) {
		result := sim.Record(plan, seed)
		started, _ := first(result, "r1 full-sync")
		linked, _ := first(result, "r1 link-up")
		waited += linked - started
	}
	if mean := waited / 20; mean < 30*time.Millisecond || mean > 70*time.Millisecond {
		t.Errorf("it takes %v on average, want half a tick", mean)
	}
}

func TestWaitTimesOutOnlyWhenTheServerWakes(t *testing.T) {
	plan := quietPlan(t, "client: {write-every: 1ms, wait-replicas: 3, wait-timeout: 10ms}")
	// Ten ticks a second and the sentinels' requests wake it. On time, over 6000 would fail.
	if failed := sim.New(plan, 1, sim.Options{}).Finish().Writes.Failed; failed < 700 || failed > 1400 {
		t.Errorf("%d writes failed, want 10 to 20 a second", failed)
	}
}

// quietPlan is a cluster whose sentinels never act.
func quietPlan(t *testing.T, rest string) *scenarios.Plan {
	t.Helper()
	const common = "duration: 70s\ncluster: {clients: 1}\nsentinel: {down-after-milliseconds: 600000}\n"
	return resolve(t, common+rest)
}

func resolve(t *testing.T, text string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func first(result *record.History, text string) (time.Duration, bool) {
	for _, entry := range result.Journal {
		if strings.HasPrefix(fmt.Sprintln(entry.Node, entry.Kind, entry.Text), text) {
			return entry.At, true
		}
	}
	return 0, false
}
