package html

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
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
	must(0, WriteRun(&page, historyOf(plan)))
	return page.Bytes()
}

func historyOf(plan *scenarios.Plan) *record.History {
	h := sim.New(plan, plan.Seed, sim.Options{Playback: true}).History()
	h.Replay = "sentsim run example"
	return h
}

func contentOf(plan *scenarios.Plan) *playback {
	h := historyOf(plan)
	return must(playbackOf(h, diagnose.ByGroup(h)))
}

func TestThePageShowsTheCutsInForce(t *testing.T) {
	for _, plan := range []*scenarios.Plan{planOf("testdata/odd.yaml"), planOf("split-brain"), planOf("testdata/hour.yaml", "duration=3m")} {
		networks, world := networksOf(historyOf(plan)), sim.New(plan, plan.Seed, sim.Options{})
		for now := time.Duration(0); now < plan.Scenario.Duration; now += plan.Scenario.Duration / 100 {
			world.RunUntil(now)
			for len(networks) > 1 && networks[1].At <= microsOf(now) {
				networks = networks[1:]
			}
			for _, node := range world.State() {
				var shown []string
				for _, cut := range networks[0].Cuts {
					if slices.Contains(networks[0].Sides[cut[0]], node.Name) {
						shown = append(shown, networks[0].Sides[cut[1]]...)
					}
				}
				if !slices.Equal(slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(node.CutFrom))) {
					t.Fatalf("at %v the page cuts %s off from %v, want %v", now, node.Name, shown, node.CutFrom)
				}
			}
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

func TestTooEventfulARunIsRefused(t *testing.T) {
	h := historyOf(planOf("crash"))
	h.Clients[0].Spans = append(h.Clients[0].Spans, slices.Repeat(h.Clients[0].Spans[:1], MostEntries+1-entriesOf(h))...)
	var page bytes.Buffer
	if err := WriteRun(&page, h); err == nil || !strings.Contains(err.Error(), "shorten its duration") || page.Len() > 0 {
		t.Errorf("wrote %d bytes, with the error %v", page.Len(), err)
	}
}

func TestIntervalsDoNotOverlap(t *testing.T) {
	interval := func(kind record.IntervalKind, from, to micros) span { return span{stretch{from, to}, string(kind), ""} }
	got := withoutOverlaps([]span{
		interval(record.TwoMasters, 10, 50), interval(record.TwoWritable, 10, 20), interval(record.TwoWritable, 30, 40), interval(record.NoMaster, 60, 70),
	})
	want := []span{
		interval(record.TwoMasters, 20, 30), interval(record.TwoMasters, 40, 50),
		interval(record.TwoWritable, 10, 20), interval(record.TwoWritable, 30, 40), interval(record.NoMaster, 60, 70),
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
	unpacked := must(json.Marshal(contentOf(plan)))
	for name, content := range map[string][]byte{"page": pageOf(plan), "playback": unpacked} {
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
				must(0, WriteRun(io.Discard, historyOf(plan)))
			}
			b.ReportMetric(float64(len(pageOf(plan))), "page-bytes")
		})
	}
}
