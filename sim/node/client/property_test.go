package client_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/simtest"
)

var overrides = [][]string{
	{"write-every", "30ms", "2s"}, {"timeout", "none", "20ms", "3s"}, {"connect-timeout", "none", "10ms"},
	{"close-on-timeout", "yes", "no"}, {"on-readonly", "keep", "reconnect"}, {"keepalive", "off", "1s 1s 1"},
	{"reconnect", "on-write", "at-once"}, {"retries", "0", "2", "unlimited"}, {"backoff", "20ms", "1s"},
	{"pool-size", "0", "1"}, {"ask", "each-connection", "at-start"}, {"sentinel-retries", "0", "2"},
	{"learn-sentinels", "yes", "no"}, {"check-role", "yes", "no"}, {"subscribe", "none", "one", "all"},
	{"ask-on-subscribe", "yes", "no"}, {"wait-replicas", "1"}, {"wait-timeout", "50ms"},
	{"sentinel-timeout", "none", "300ms"}, {"ask-every", "never", "200ms"}, {"check-timeout", "0", "500ms"},
	{"shutdown-sessions", "yes"}, {"sentinel-votes", "2"}, {"rise", "1"}, {"fall", "1"},
}

func TestAnyMixOfSettingsKeepsItsBooks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scenario := simtest.Scenarios(explore.Space{}).Draw(t, "scenario")
		scenario.Client = scenarios.Settings{"kind": rapid.SampledFrom(scenarios.ClientKinds).Draw(t, "kind")}
		for _, setting := range rapid.SliceOf(rapid.SampledFrom(overrides)).Draw(t, "settings") {
			scenario.Client[setting[0]] = rapid.SampledFrom(setting[1:]).Draw(t, setting[0])
		}
		plan, err := scenario.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		world := sim.New(plan, plan.Seed, sim.Options{})
		first := world.Finish()
		world.Reset(plan.Seed)
		if again := world.Finish(); !reflect.DeepEqual(first.Clients, again.Clients) {
			t.Fatalf("a world used again gives\n%+v\nand not\n%+v", again.Clients, first.Clients)
		}
		for _, client := range first.Clients {
			checkBooks(t, client)
		}
	})
}

func checkBooks(t *rapid.T, client record.ClientResult) {
	counts := map[record.Fate]int64{}
	for i, span := range client.Spans {
		counts[span.Fate] += span.Count
		if span.Count < 1 || span.From > span.To || i > 0 && span.From < client.Spans[i-1].To {
			t.Fatalf("span %d is empty or out of order: %+v", i, client.Spans)
		}
	}
	sum := record.Writes{Acked: counts[record.Kept] + counts[record.Lost] + counts[record.Unserved], Lost: counts[record.Lost], Unserved: counts[record.Unserved], Failed: counts[record.Failed]}
	if sum != client.Writes {
		t.Fatalf("the spans add up to %+v, and the tallies are %+v", sum, client.Writes)
	}
}
