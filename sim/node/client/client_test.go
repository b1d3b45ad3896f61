package client_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

const (
	ms     = time.Millisecond
	second = time.Second
	minute = time.Minute
	seeds  = 8
)

// story is one client of a cluster whose failover takes 5.4 to 7.5 s.
type story struct {
	client   string // its settings
	steps    string
	duration string // 40s unless set
	more     string // further top-level keys
}

func (s story) plan(t *testing.T) *scenarios.Plan {
	t.Helper()
	if s.duration == "" {
		s.duration = "40s"
	}
	text := fmt.Sprintf("duration: %s\ncluster: {clients: 1}\nclient: {%s}\nsteps: [%s]\n%s\n", s.duration, s.client, s.steps, s.more)
	if !strings.Contains(s.more, "sentinel:") {
		text += "sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}\n"
	}
	scenario, err := scenarios.Parse("story.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// outcome is one run of a story.
type outcome struct {
	*testing.T
	record.ClientResult
	run *record.History
}

// each checks the runs of several seeds. It leaves out those with a split vote, which take a round longer.
func (s story) each(t *testing.T, check func(outcome)) {
	t.Helper()
	world := sim.New(s.plan(t), 0, sim.Options{Journal: true})
	for seed, checked := uint64(1), 0; checked < seeds; seed++ {
		world.Reset(seed)
		run := world.History()
		if run.SplitVotes > 0 && seed < 2*seeds {
			continue
		}
		checked++
		if check(outcome{t, run.Clients[0], run}); t.Failed() {
			t.Fatalf("with seed %d of %+v:\n%+v", seed, s, run.Clients[0])
		}
	}
}

func within[T int | int64 | time.Duration](o outcome, what string, got, low, high T) {
	o.Helper()
	if got < low || got > high {
		o.Errorf("%s is %v, want %v to %v", what, got, low, high)
	}
}

// tells compares the spans, such as "acked m1, failed closed, acked new", where new is the promoted replica.
func (o outcome) tells(want string) {
	o.Helper()
	var parts []string
	for _, span := range o.Spans {
		detail := span.Cause
		if detail == "" {
			detail = span.Node
		}
		if group := o.run.Groups[0]; detail == group.Master && group.Failovers > 0 {
			detail = "new"
		}
		parts = append(parts, string(span.Fate)+" "+detail)
	}
	if got := strings.Join(slices.Compact(parts), ", "); got != want {
		o.Errorf("the writes were %q, want %q", got, want)
	}
}

func (o outcome) noted(kind record.EntryKind) []record.Entry {
	return slices.DeleteFunc(slices.Clone(o.run.Journal), func(e record.Entry) bool { return e.Node != "c1" || e.Kind != kind })
}

const (
	crash    = "{at: 5s, crash: m1}"
	powerOff = "{at: 5s, power-off: m1}"
	freeze   = "{at: 5s, pause: m1, for: 25s}"
	manual   = "{at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}"
)

func TestAHealthyClientWritesOnEveryTick(t *testing.T) {
	for _, kind := range scenarios.ClientKinds {
		story{client: "kind: " + kind}.each(t, func(o outcome) {
			o.tells("acked m1")
			within(o, "acked", o.Writes.Acked, 399, 400)
			within(o, "the outage", o.Outage, 400*time.Microsecond, 25*ms) // Redisson first fills its pool
			within(o, "connections", len(o.noted(record.Connected)), 1, 1)
		})
	}
}

func TestTicksAreSkippedWhileAWriteIsInFlight(t *testing.T) {
	story{more: "network: {latency: 125ms}", duration: "31s"}.each(t, func(o outcome) {
		within(o, "acked", o.Writes.Acked, 100, 102)
		within(o, "spans", len(o.Spans), 1, 1)
	})
}

func TestAClosedConnectionCostsTheNextWrite(t *testing.T) {
	kill := "{at: 5s, command: CLIENT KILL TYPE normal, node: m1}"
	for kind, want := range map[string]string{
		"sentinel": "acked m1, failed closed, acked m1", "pinned": "acked m1, failed closed, acked m1",
		"jedis":    "acked m1, failed closed, acked m1",
		"go-redis": "acked m1", "lettuce": "acked m1", "ioredis": "acked m1",
	} {
		story{client: "kind: " + kind, steps: kill}.each(t, func(o outcome) {
			o.tells(want)
			within(o, "failed", o.Writes.Failed, 0, 1)
		})
	}
}

func TestATimeOutEndsOnTimeWhateverThePace(t *testing.T) {
	for client, cycle := range map[string]time.Duration{
		"timeout: 1s": 1100 * ms, "timeout: 250ms": 300 * ms, "timeout: 30ms": 100 * ms, "timeout: 1s, write-every: 3s": 3 * second,
	} {
		s := story{client: "kind: pinned, " + client, steps: powerOff}
		config := s.plan(t).Nodes[6].Client
		s.each(t, func(o outcome) {
			o.tells("acked m1, failed timeout")
			failed := o.Spans[len(o.Spans)-1]
			within(o, "the first failure", failed.From, o.OutageFrom+config.Timeout, o.OutageFrom+config.Timeout)
			within(o, "the time between failures", (failed.To-failed.From)/time.Duration(failed.Count-1), cycle, cycle)
			if !o.OutageOpen {
				o.Error("the outage has ended")
			}
		})
	}
}

func TestOnlyThePinnedKindStaysAfterReadOnly(t *testing.T) {
	demote := "{at: 5s, command: REPLICAOF r1 6379, node: m1}"
	story{client: "kind: pinned", steps: demote, duration: "10s"}.each(t, func(o outcome) {
		within(o, "connections", len(o.noted(record.Connected)), 1, 1)
		within(o, "failed", o.Writes.Failed, 49, 50)
	})
	story{steps: demote, duration: "10s"}.each(t, func(o outcome) {
		within(o, "connections", len(o.noted(record.Connected)), 49, 51)
	})
}

func TestAClientCanBePinnedToAReplica(t *testing.T) {
	story{client: "pinned-to: r1", steps: "{at: 2s, command: REPLICAOF NO ONE, node: r1}", duration: "5s"}.each(t, func(o outcome) {
		o.tells("failed READONLY, lost r1")
		within(o, "connections", len(o.noted(record.Connected)), 1, 1)
	})
}

func TestALookUpBeginsWithTheSentinelThatLastAnswered(t *testing.T) {
	story{steps: "{at: 0s, power-off: s1}, " + crash}.each(t, func(o outcome) {
		within(o, "the first acknowledgement", o.Spans[0].From, second, 1110*ms)
		within(o, "failed, with no wait for s1", o.Writes.Failed, 54, 75)
		if informant := o.noted(record.LookedUp)[1].Text; informant != "s2" {
			o.Errorf("%s named the new master, want s2", informant)
		}
	})
}

func TestItsOwnListOfSentinels(t *testing.T) {
	steps := "{at: 2s, crash: s3}, " + crash
	story{client: "sentinels: [s3]", steps: steps}.each(t, func(o outcome) { o.tells("acked m1, failed closed, failed no master") })
	story{client: "sentinels: [s3], learn-sentinels: yes", steps: steps}.each(t, func(o outcome) {
		o.tells("acked m1, failed closed, failed refused, acked new")
	})
}

func TestARoleCheckGetsPastAStaleSentinel(t *testing.T) {
	steps := "{at: 1s, partition: [[s1], [m1, r1, r2, s2, s3]]}, {at: 5s, command: SENTINEL FAILOVER mymaster, node: s2}"
	story{steps: steps}.each(t, func(o outcome) { o.tells("acked m1, lost m1, failed closed, failed READONLY") })
	story{client: "check-role: yes", steps: steps}.each(t, func(o outcome) {
		o.tells("acked m1, lost m1, failed closed, failed not master, acked new")
	})
}

func TestPasswords(t *testing.T) {
	const guarded = "redis: {requirepass: data, masterauth: data}\nsentinel: {auth-pass: data, requirepass: watch}"
	for client, want := range map[string]string{
		"": "acked m1", "kind: jedis": "acked m1", "password: wrong": "failed WRONGPASS", `password: ""`: "failed NOAUTH",
		"sentinel-password: wrong": "failed no master",
	} {
		story{client: client, more: guarded, duration: "2s"}.each(t, func(o outcome) { o.tells(want) })
	}
}

func TestANameLookUpDelaysOrFailsAConnection(t *testing.T) {
	story{client: "kind: pinned", more: "dns: {lookup-time: 300ms}", duration: "2s"}.each(t, func(o outcome) {
		within(o, "the outage", o.Outage, 300*ms, 305*ms)
	})
	story{client: "kind: pinned", more: "dns: {}", steps: "{at: 0s, dns: {fail: [m1]}}", duration: "2s"}.each(t, func(o outcome) {
		o.tells("failed unresolved")
	})
}

func TestWaitTurnsLostWritesIntoFailedOnes(t *testing.T) {
	split := "{at: 5s, partition: [[m1, c1], [r1, r2, s1, s2, s3]]}, {at: 15s, heal: all}"
	story{steps: split}.each(t, func(o outcome) { within(o, "lost", o.Writes.Lost, 190, 260) })
	story{client: "wait-replicas: 2, wait-timeout: 2s", steps: split}.each(t, func(o outcome) {
		within(o, "lost", o.Writes.Lost, 0, 0)
		if !slices.ContainsFunc(o.Spans, func(s record.WriteSpan) bool { return s.Cause == "WAIT" }) {
			o.Error("no write failed for want of replicas")
		}
	})
}

func TestLostWritesAreDatedAcrossAStall(t *testing.T) {
	story{client: "timeout: none", steps: freeze, duration: "50s"}.each(t, func(o outcome) {
		o.tells("acked m1, lost m1, failed closed, acked new")
		within(o, "the last kept write", o.Spans[0].To, 4900*ms, 5001*ms)
		within(o, "the first lost write", o.Spans[1].From, 30*second, 30*second+ms)
		within(o, "the outage", o.Outage, 24900*ms, 25001*ms)
	})
}

func TestARestartKeepsTheTalliesAndIsNoOutage(t *testing.T) {
	story{steps: "{at: 5s, crash: c1}, {at: 35s, restart: c1}"}.each(t, func(o outcome) {
		o.tells("acked m1")
		within(o, "acked", o.Writes.Acked, 98, 100)
		within(o, "the outage", o.Outage, 0, 5*ms)
	})
}

func TestSteadyWritingTakesNoMemory(t *testing.T) {
	for _, kind := range scenarios.ClientKinds {
		perMinute := func(every string) (allocations float64, spans int) {
			world := sim.New(story{client: "kind: " + kind + ", write-every: " + every, duration: "3m"}.plan(t), 1, sim.Options{})
			allocations = testing.AllocsPerRun(2, func() { world.RunUntil(world.Now() + minute) })
			return allocations, len(world.History().Clients[0].Spans)
		}
		few, _ := perMinute("1s")
		many, spans := perMinute("10ms")
		if many > few+60 || spans != 1 {
			t.Errorf("%s: 6000 writes take %v allocations and %d spans; 60 take %v allocations", kind, many, spans, few)
		}
	}
}
