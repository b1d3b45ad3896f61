package html

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// planOf loads a scenario, with settings given as PATH=VALUE.
func planOf(source string, sets ...string) *scenarios.Plan {
	scenario := must(scenarios.Load(source))
	for _, set := range sets {
		path, value, _ := strings.Cut(set, "=")
		must(0, scenario.Set(path, value))
	}
	return must(scenario.Resolve())
}

func pageOf(plan *scenarios.Plan) []byte {
	var page bytes.Buffer
	must(0, WriteRun(&page, plan, plan.Seed, "sentsim run example"))
	return page.Bytes()
}

func journalOf(plan *scenarios.Plan) *record.History {
	return sim.Record(plan, plan.Seed)
}

func filmOf(plan *scenarios.Plan) *film {
	f, _, err := shoot(plan, plan.Seed)
	return must(f, err)
}

func inForce[T any](track []T, at func(T) micros, now time.Duration) T {
	next := slices.IndexFunc(track, func(item T) bool { return at(item) > microsOf(now) })
	if next < 0 {
		next = len(track)
	}
	return track[next-1]
}

// The tracks are sampled only where the journal has an entry, so this fails if a node changes unnoted.
func TestTracksHoldTheStateAtAnyTime(t *testing.T) {
	sources := []string{"testdata/odd.yaml"}
	for _, builtin := range scenarios.Builtins() {
		sources = append(sources, builtin.Name)
	}
	for _, source := range sources {
		t.Run(source, func(t *testing.T) {
			plan := planOf(source)
			if len(plan.Groups) > 10 {
				plan = planOf("testdata/groups.yaml", "groups.shard.count=10", "steps=[{at: 5s, crash: [shard1-m1, shard2-m1, shard3-m1]}]")
			}
			actors, networks := trackStates(newTappedWorld(plan, plan.Seed, nil), plan, journalOf(plan))
			world := sim.New(plan, plan.Seed, sim.Options{})
			for now := time.Microsecond - 1; now < plan.Scenario.Duration && !t.Failed(); now += plan.Scenario.Duration / 100 {
				world.RunUntil(now)
				nodes := world.State()
				shown := inForce(networks, func(n network) micros { return n.At }, now)
				if want := networkOf(shown.At, nodes); fmt.Sprint(shown) != fmt.Sprint(want) {
					t.Errorf("at %v the page shows the cuts %v, want %v", now, shown, want)
				}
				for i, node := range nodes {
					checkActor(t, actors[i], node, world)
				}
			}
		})
	}
}

func checkActor(t *testing.T, a actor, node record.NodeState, world *sim.World) {
	t.Helper()
	now := world.Now()
	shown := inForce(a.States, func(s state) micros { return s.At }, now)
	want := stateOf(node, shown.IsMaster)
	if want.At = shown.At; shown != want {
		t.Errorf("at %v the page shows %s as %+v, want %+v", now, a.Name, shown, want)
	}
	beliefs := beliefsOf(now, node, world.Directory())
	for _, w := range a.Watches {
		shown, want := inForce(w.Beliefs, func(b belief) micros { return b.At }, now), beliefs[w.Group]
		// The script lets a hold-off run out by itself, and a clock is read in whole milliseconds.
		if max(shown.RetryAt, microsOf(now))-max(want.RetryAt, microsOf(now)) <= 1000 && want.RetryAt-shown.RetryAt <= 1000 {
			want.RetryAt = shown.RetryAt
		}
		if want.At = shown.At; shown != want {
			t.Errorf("at %v the page shows that %s believes %+v, want %+v", now, a.Name, shown, want)
		}
	}
}

func TestTwoMinutesTakeUnderAMegabyte(t *testing.T) {
	for name, plan := range map[string]*scenarios.Plan{
		"split brain":  planOf("split-brain", "duration=2m"),
		"fast writers": planOf("split-brain", "duration=2m", "client.write-every=1ms", "network.jitter=200us"),
		"20 nodes":     planOf("testdata/hour.yaml", "duration=2m"),
		"100 groups":   planOf("testdata/groups.yaml", "groups.shard.replicas=1"),
	} {
		size := len(pageOf(plan))
		t.Logf("%s: %d bytes", name, size)
		if size >= 1_000_000 {
			t.Errorf("%s: the page has %d bytes", name, size)
		}
	}
}

func TestAShortRunKeepsEveryMessage(t *testing.T) {
	plan := planOf("split-brain")
	sent := 0
	sim.New(plan, plan.Seed, sim.Options{Trace: func(record.Message) { sent++ }}).Finish()
	if kept := len(filmOf(plan).Traffic.Gap); kept != sent || sent == 0 {
		t.Errorf("the page has %d of %d messages", kept, sent)
	}
}

func TestALongRunKeepsTheMessagesOfEveryElection(t *testing.T) {
	plan := planOf("testdata/hour.yaml", "duration=10m")
	f := filmOf(plan)
	if len(f.Groups[0].Elections) < 5 || len(f.Traffic.Recorded) < 5 {
		t.Fatalf("%d elections in %d windows", len(f.Groups[0].Elections), len(f.Traffic.Recorded))
	}
	for _, election := range f.Groups[0].Elections {
		if !slices.ContainsFunc(f.Traffic.Recorded, func(s stretch) bool { return s.From <= election.From && election.To <= s.To }) {
			t.Errorf("no messages for the election of epoch %d", election.Epoch)
		}
	}
}

func TestTooEventfulARunIsRefused(t *testing.T) {
	plan := planOf("crash", "duration=10m", "steps=[{every: 1ms, heal: all}]")
	var page bytes.Buffer
	if err := WriteRun(&page, plan, 1, ""); err == nil || !strings.Contains(err.Error(), "shorten its duration") || page.Len() > 0 {
		t.Errorf("wrote %d bytes, with the error %v", page.Len(), err)
	}
}

func TestSpellsDoNotOverlap(t *testing.T) {
	spell := func(kind record.IntervalKind, from, to micros) span { return span{stretch{from, to}, string(kind), ""} }
	got := withoutOverlaps([]span{
		spell(record.TwoMasters, 10, 50), spell(record.TwoWritable, 10, 20), spell(record.TwoWritable, 30, 40), spell(record.NoMaster, 60, 70),
	})
	want := []span{
		spell(record.TwoMasters, 20, 30), spell(record.TwoMasters, 40, 50),
		spell(record.TwoWritable, 10, 20), spell(record.TwoWritable, 30, 40), spell(record.NoMaster, 60, 70),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPasswordsStayOut(t *testing.T) {
	plan := must(must(scenarios.Parse("secret.yaml", []byte(`
duration: 20s
cluster: {clients: 1}
sentinel: {auth-pass: hunter2, down-after-milliseconds: 2000}
redis: {requirepass: hunter2, masterauth: hunter2}
steps:
  - {at: 1s, command: SENTINEL SET mymaster auth-pass hunter2, node: s1}
  - {at: 2s, command: CONFIG SET masterauth hunter2, node: r1}
  - {at: 3s, crash: m1}
  - {at: 9s, restart: m1, set: {masterauth: hunter2}}
`))).Resolve())
	unpacked := must(json.Marshal(filmOf(plan)))
	for name, content := range map[string][]byte{"page": pageOf(plan), "film": unpacked} {
		if bytes.Contains(content, []byte("hunter2")) || !bytes.Contains(content, []byte("auth-pass")) {
			t.Errorf("the %s should name the setting and hide its value", name)
		}
	}
}

func TestARunAlwaysGivesTheSamePage(t *testing.T) {
	plan := planOf("testdata/odd.yaml")
	if first, second := pageOf(plan), pageOf(plan); !bytes.Equal(first, second) {
		t.Error("two pages of one run differ")
	}
}

func BenchmarkWriteRun(b *testing.B) {
	for _, source := range []string{"split-brain", "testdata/hour.yaml", "testdata/groups.yaml", "many-groups-one-epoch"} {
		b.Run(source, func(b *testing.B) {
			plan := planOf(source)
			for b.Loop() {
				must(0, WriteRun(io.Discard, plan, plan.Seed, ""))
			}
			b.ReportMetric(float64(len(pageOf(plan))), "page-bytes")
		})
	}
}
