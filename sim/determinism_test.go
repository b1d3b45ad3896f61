package sim

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
)

// eachPlan covers every built-in, on its own network and on a rough one.
func eachPlan(t *testing.T, do func(name string, plan *scenarios.Plan)) {
	for _, builtin := range scenarios.Builtins() {
		// The start of a large cluster's run is enough, since all of it takes seconds.
		plan := load(t, builtin.Name)
		if len(plan.Nodes) > 100 {
			plan.Scenario.Duration = 12 * time.Second
			do(builtin.Name, plan)
			continue
		}
		do(builtin.Name, plan)
		do(builtin.Name+"+rough", load(t, builtin.Name, "network.jitter=3ms", "network.loss=0.02"))
	}
}

func TestGoldenDigests(t *testing.T) {
	const file = "testdata/digests.txt"
	got := fmt.Sprintf("model %d\n", ModelVersion)
	eachPlan(t, func(name string, plan *scenarios.Plan) {
		got += fmt.Sprintln(name, New(plan, 1, Options{}).Finish().Digest)
	})
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(got) {
		if !strings.Contains(strings.ReplaceAll(string(want), "\r", ""), line) {
			t.Errorf("%s is not in %s. If the model was meant to change, raise ModelVersion and run make golden", strings.TrimSpace(line), file)
		}
	}
}

func TestOnlyScenarioAndSeedDecideARun(t *testing.T) {
	eachPlan(t, func(name string, plan *scenarios.Plan) {
		want := New(plan, 2, Options{}).Finish()
		same := func(how string, got *Result) {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s %s: digest %s, want %s", name, how, got.Digest, want.Digest)
			}
		}
		same("without shortcuts", New(plan, 2, Options{thorough: true}).Finish())

		reused := New(plan, 3, Options{})
		if other := reused.Finish(); other.Digest == want.Digest {
			t.Errorf("%s: seeds 2 and 3 give the same run", name)
		}
		reused.Reset(4)
		reused.RunUntil(plan.Scenario.Duration / 3)
		reused.Reset(2)
		same("in a used world", reused.Finish())

		watched := New(plan, 2, Options{
			Playback: true, Trace: func(record.Message) {},
			Invariants: []Invariant{{Name: "holds", Check: func(*World) error { return nil }}},
		})
		for watched.Now() < 20*time.Second && watched.Step() {
		}
		watched.State()
		same("watched and stepped", watched.Finish())
	})
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysFlatOverADay(t *testing.T) {
	world := New(load(t, "testdata/standard.yaml", "duration=24h"), 1, Options{})
	world.RunUntil(2 * time.Hour) // the backlogs are full by then
	before := liveBytes()
	world.RunUntil(24 * time.Hour)
	if grown := liveBytes() - before; grown > 64<<10 {
		t.Errorf("grew by %d bytes", grown)
	}
	if acked := world.Finish().Writes.Acked; acked < 860_000 {
		t.Errorf("only %d writes", acked)
	}
}

// Skipped ticks meet pauses, clock steps and commands in more ways than the built-ins show.
func TestShortcutsChangeNothingUnderFaults(t *testing.T) {
	faults := []string{
		"pause: s1, for: 150ms", "pause: s2, for: 1950ms", "clock-jump: s1, by: -30ms", "clock-jump: s3, by: 1920ms", "stop: s2",
		"restart: s2", "cut: [s1, m1]", "heal: all", "crash: current-master", "restart: m1", "network: {latency: 70ms}",
		"command: SENTINEL FAILOVER mymaster, node: s3", "command: SENTINEL RESET *, node: s1",
		"command: SENTINEL SET mymaster down-after-milliseconds 300, node: s1", "command: SENTINEL DEBUG tilt-trigger 90, node: s2",
		"restart: r1, address: new", "power-off: s3", "power-off: r2", "restart: r2", "pause: r1, for: 20s",
	}
	checkShortcuts(t, faults)
}

// Groups share the links to peers, and any of them may be the one that sends a PING.
func TestShortcutsChangeNothingWithSharedLinks(t *testing.T) {
	faults := []string{
		"pause: s1, for: 150ms", "pause: s2, for: 7s", "power-off: s3", "restart: s3", "restart: s2, myid: new", "crash: a-m1", "cut: [s1, s2]",
		"heal: all", "clock-jump: s1, by: -30ms", "network: {latency: 70ms}",
	}
	for _, group := range []string{"a", "b", "c"} {
		for _, command := range []string{"RESET %s", "REMOVE %s", "SET %s down-after-milliseconds 300", "SET %s down-after-milliseconds 9000"} {
			faults = append(faults, "node: s1, command: SENTINEL "+fmt.Sprintf(command, group))
		}
	}
	checkShortcuts(t, faults, "groups={a: {}, b: {}, c: {sentinel: {down-after-milliseconds: 700}}}", "cluster={replicas: 1}")
}

// A tick that is skipped at the very instant of a step must be as past as one that is not.
func TestStepsAtTheInstantOfATick(t *testing.T) {
	plan := load(t, "testdata/standard.yaml", "duration=3s", `steps=[{at: 3s, reseed: 1}, {at: 3s, pause: s1, for: 10ms}, {at: 3s, stop: s1},
		{at: 3s, clock-jump: s1, by: 3s}, {at: 3s, command: SENTINEL RESET *, node: s1}]`)
	for plain := New(plan, 1, Options{thorough: true}); plain.Step() && plain.Now() < 500*time.Millisecond; {
		for _, step := range plan.Scenario.Steps {
			digest := func(options Options) string {
				w := New(plan, 1, options)
				w.RunUntil(plain.Now())
				if err := w.Apply(step); err != nil {
					t.Fatal(err)
				}
				return w.Finish().Digest
			}
			if digest(Options{}) != digest(Options{thorough: true}) {
				t.Errorf("shortcuts change the run after a %s at %v", step.Action, plain.Now())
			}
		}
	}
}

func TestShortcutsChangeNothingInRareCases(t *testing.T) {
	for name, settings := range map[string][]string{
		"a look-up blocks a tick between two users of a link": {
			"groups={a: {}, b: {}}", "sentinel.resolve-hostnames=yes", "sentinel.announce-hostnames=yes", "dns={}",
			"steps=[{at: 1s, crash: b-r1}, {at: 1s, dns: {fail: b-r1, failure-time: 500ms}}]",
		},
		"the first PING on a new link falls due in a blocked tick": {
			"groups={a: {}, b: {}}", "sentinel.resolve-hostnames=yes", "sentinel.announce-hostnames=yes", "dns={lookup-time: 15ms}",
			"sentinel.down-after-milliseconds=2000", "sentinel.quorum=4", "steps=[{at: 0s, crash: a-m1}, {at: 0s, crash: b-m1}, {every: 3s, restart: s3}]",
		},
		"two sentinels have one id": {"steps=[{at: 1s, restart: s2, myid: s1}]"},
	} {
		plan := load(t, "testdata/standard.yaml", append(settings, "duration=20s")...)
		for seed := range uint64(10) {
			quick, plain := New(plan, seed, Options{}), New(plan, seed, Options{thorough: true})
			if quick.Finish().Digest != plain.Finish().Digest || !reflect.DeepEqual(quick.State(), plain.State()) {
				t.Errorf("%s: seed %d goes otherwise", name, seed)
			}
		}
	}
}

func checkShortcuts(t *testing.T, faults []string, settings ...string) {
	rapid.Check(t, func(t2 *rapid.T) {
		var steps []string
		for _, fault := range rapid.SliceOfN(rapid.SampledFrom(faults), 1, 8).Draw(t2, "faults") {
			steps = append(steps, fmt.Sprintf("{at: %dms, %s}", rapid.IntRange(0, 30_000).Draw(t2, "at"), fault))
		}
		plan, seed := load(t, "testdata/standard.yaml", append(settings, "duration=70s", "steps=["+strings.Join(steps, ", ")+"]")...), rapid.Uint64().Draw(t2, "seed")
		if quick, plain := New(plan, seed, Options{}).Finish(), New(plan, seed, Options{thorough: true}).Finish(); quick.Digest != plain.Digest {
			t2.Fatalf("%v: %s with shortcuts, %s without", steps, quick.Digest, plain.Digest)
		}
	})
}

// A PING or a write in a lull leaves times and offsets behind, which no digest covers.
func TestLullsChangeNothing(t *testing.T) {
	settings := []string{
		"network.jitter=400us", "network.jitter=20ms", "network.loss=3%", "network.latency=24ms", "cluster.clients=3", "cluster.replicas=4",
		"client.write-every=7ms", "client.timeout=400us", "client.kind=go-redis", "client.kind=lettuce", "client.kind=ioredis", "client.wait-replicas=1",
		"redis.requirepass=p; redis.masterauth=p; sentinel.auth-pass=p; client.password=p", "redis.requirepass=q",
		"redis.timeout=1", "redis.maxmemory=4kb", "redis.save=1 5", "redis.min-replicas-to-write=2", "nodes.r2.replicaof=r1",
		"nodes.s2.known-replica=m1", "sentinel.down-after-milliseconds=300", "version=valkey", "redis.user=default on nopass ~* &* +@all -ping",
	}
	faults := []string{
		"pause: r1, for: 2s", "pause: s2, for: 1500ms", "busy: r2, for: 8s", "clock-jump: s1, by: -30ms", "power-off: r1", "restart: r1", "crash: m1",
		"restart: m1", "cut: [s1, m1]", "heal: all", "network: {loss: 10%}", "command: CLIENT PAUSE 1500, node: m1", "command: CONFIG SET maxmemory 1, node: m1",
	}
	compare := func(failf func(string, ...any), seed uint64, chosen []string, steps ...string) {
		sets := strings.Split(strings.Join(append(chosen, "duration=30s", "steps=["+strings.Join(steps, ", ")+"]"), "; "), "; ")
		plan := load(t, "testdata/standard.yaml", sets...)
		quick, plain := New(plan, seed, Options{Journal: true}), New(plan, seed, Options{Journal: true, thorough: true})
		for at := time.Duration(0); at < plan.Scenario.Duration; at += 1300 * time.Millisecond {
			quick.RunUntil(at)
			if plain.RunUntil(at); !reflect.DeepEqual(quick.State(), plain.State()) {
				failf("%v: the states differ at %v", sets, at)
			}
		}
		if !reflect.DeepEqual(quick.Finish(), plain.Finish()) || !reflect.DeepEqual(quick.History().Journal, plain.History().Journal) {
			failf("%v: the results differ", sets)
		}
	}
	for _, setting := range settings {
		compare(t.Fatalf, 1, []string{setting})
	}
	for _, fault := range faults {
		compare(t.Fatalf, 1, nil, "{at: 3s, "+fault+"}")
	}
	rapid.Check(t, func(t2 *rapid.T) {
		var steps []string
		for _, fault := range rapid.SliceOfN(rapid.SampledFrom(faults), 1, 4).Draw(t2, "faults") {
			steps = append(steps, fmt.Sprintf("{at: %dms, %s}", rapid.IntRange(0, 15_000).Draw(t2, "at"), fault))
		}
		compare(t2.Fatalf, rapid.Uint64().Draw(t2, "seed"), rapid.SliceOfN(rapid.SampledFrom(settings), 0, 4).Draw(t2, "settings"), steps...)
	})
}

// Loss and jitter bring the kernel's coarse timers, and so ties.
func TestIdleTimersAndStepsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t2 *rapid.T) {
		network := rapid.SampledFrom([]string{"{}", "{loss: 0.2}", "{loss: 0.05, jitter: 5us}"}).Draw(t2, "network")
		steps := "{at: 1s, pause: s1, for: 1s}, {at: 2s, power-off: m1}, {when: {event: +sdown, after: 200us}, pause: s2, for: 1s}"
		seed := rapid.Uint64().Draw(t2, "seed")
		world := func(more string) *World {
			return New(load(t, "testdata/standard.yaml", "duration=20s", "network="+network, "steps=["+steps+more+"]"), seed, Options{})
		}
		plain, busy := world(""), world(fmt.Sprintf(", {at: %dms, clock-jump: c1, by: 1us}", rapid.IntRange(0, 20_000).Draw(t2, "at")))
		for _, period := range rapid.SliceOfN(rapid.IntRange(1, 3000), 0, 4).Draw(t2, "periods") {
			var timers [2]clock.Timer
			for i := range timers {
				timers[i].Fire = func() { busy.env.Clock.After(&timers[1-i], clock.Time(period)*4*clock.Millisecond) }
			}
			timers[0].Fire()
		}
		if !reflect.DeepEqual(plain.Finish().Events, busy.Finish().Events) || plain.env.Network.Digest() != busy.env.Network.Digest() {
			t2.Fatal("the run has changed")
		}
	})
}

// The settings that turn nodes away or change a sync meet faults in more ways than examples can show.
func TestRefusalsAndLimitsBreakNoInvariant(t *testing.T) {
	settings := []string{
		"redis.timeout=1", "sentinel.timeout=1", "redis.maxmemory=4kb", "redis.repl-diskless-load=swapdb", "redis.repl-diskless-load=on-empty-db",
		"redis.data-size=200mb", "redis.repl-diskless-sync=no", "redis.repl-diskless-sync-delay=0", "redis.appendonly=yes", "redis.save=1 1",
		"redis.busy-reply-threshold=0", "redis.repl-timeout=4", "nodes.r1.protected-mode=yes", "nodes.s1.bind=127.0.0.1", "nodes.r2.replicaof=r1",
		"nodes.r2.tls-replication=yes", "nodes.r1.port=7000", "nodes.s2.known-replica=m1", "nodes.s3.monitor=r1", "version=redis-6.2", "version=valkey",
	}
	for _, rule := range []string{"psync", "replconf", "multi", "exec", "info", "publish", "subscribe", "ping"} {
		settings = append(settings, "redis.user=default on nopass ~* &* +@all -"+rule)
	}
	faults := []string{
		"crash: current-master", "power-off: current-master", "restart: m1", "restart: r1", "restart: r2", "pause: current-master, for: 4s", "busy: r1, for: 6s",
		"cut: [m1, r1]", "heal: all", "command: SENTINEL FAILOVER mymaster, node: s1", "command: FAILOVER, node: current-master",
		"command: FAILOVER TO r2 6379 FORCE TIMEOUT 300, node: m1", "command: FAILOVER ABORT, node: m1", "command: CONFIG SET requirepass p, node: r1",
	}
	rapid.Check(t, func(t2 *rapid.T) {
		var steps []string
		for _, fault := range rapid.SliceOfN(rapid.SampledFrom(faults), 1, 6).Draw(t2, "faults") {
			steps = append(steps, fmt.Sprintf("{at: %dms, %s}", 100*rapid.IntRange(0, 200).Draw(t2, "at"), fault))
		}
		sets := append(rapid.SliceOfN(rapid.SampledFrom(settings), 1, 5).Draw(t2, "settings"), "duration=50s", "steps=["+strings.Join(steps, ", ")+"]")
		plan, seed := load(t, "testdata/standard.yaml", sets...), rapid.Uint64().Draw(t2, "seed")
		quick, plain := New(plan, seed, Options{}).Finish(), New(plan, seed, Options{thorough: true, Journal: true}).Finish()
		if quick.Digest != plain.Digest {
			t2.Fatalf("%s with shortcuts, %s without", quick.Digest, plain.Digest)
		}
		for _, failure := range quick.Failures {
			if strings.HasPrefix(failure.Check, "I") {
				t2.Fatalf("%v: %s: %s, expected %s", sets, failure.Check, failure.Seen, failure.Expected)
			}
		}
	})
}
