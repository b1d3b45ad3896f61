package playground

import (
	"fmt"
	"strings"
	"testing"
)

func TestCompareTellsWhatDiffersInMeaning(t *testing.T) {
	const steps = "steps: [{at: 5s, crash: m1}, {at: 9s, restart: m1}]\n"
	const pinned = "duration: 60s\nsentinel: {quorum: 2}\n" + steps
	for text, want := range map[string]string{
		"# the same\nname: other\nduration: 1m\nseed: 1\nsentinel:\n  parallel-syncs: 1\n" + steps: "[] []",
		"duration: 60s\nsentinel: {quorum: 3}\n" + steps:                                           "[{sentinel.quorum 2 3}] []",
		pinned + "redis: {replica-priority: 5}":                                                    "[{redis.replica-priority 100 5}] []",
		pinned + "zones: {east: [m1, s1]}":                                                         "[{zones.east  [m1, s1]}] []",
		"duration: 60s\nsteps: [{at: 7s, crash: m1}, {at: 9s, pause: s1, for: 2s}]":                "[] [{crash m1 at 5s at 7s} {restart m1 at 9s } {pause s1, for 2s  at 9s}]",
		"duration: 60s\nsteps: [{at: 9s, restart: m1}, {at: 5s, crash: m1}]":                       "[] [{the same steps in one order in another}]",
	} {
		reply, err := compare(t.Context(), compareRequest{pinned, text}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(reply.Settings, reply.Steps); got != want {
			t.Errorf("%s\ndiffers by %s, want %s", text, got, want)
		}
	}
}

func TestCompareShowsNoPassword(t *testing.T) {
	reply, err := compare(t.Context(), compareRequest{"duration: 9s", `
duration: 9s
redis: {requirepass: hunter2}
steps: [{at: 1s, command: CONFIG SET masterauth hunter2, node: r1}]`}, nil)
	if got := fmt.Sprint(reply); err != nil || strings.Contains(got, "hunter2") || !strings.Contains(got, "requirepass") || !strings.Contains(got, "masterauth") {
		t.Errorf("got %s and %v, want the settings without their values", got, err)
	}
}
