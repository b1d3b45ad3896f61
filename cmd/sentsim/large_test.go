package main

import (
	"regexp"
	"testing"

	"github.com/sentsim/sentsim/sim"
)

func TestALongRunTellsHowFarItIsAndStaysTheSame(t *testing.T) {
	plan, _, err := new(scenarioFlags).load("split-brain")
	if err != nil {
		t.Fatal(err)
	}
	var told []string
	world := sim.New(plan, 1, sim.Options{})
	runWithProgress(world.RunUntil, plan.Scenario.Duration, 0, func(s string) { told = append(told, s) })
	got := world.Finish()
	if want := sim.New(plan, 1, sim.Options{}).Finish(); got.Digest != want.Digest {
		t.Errorf("digest %s, want %s", got.Digest, want.Digest)
	}
	notice := regexp.MustCompile(`^[\d.]+% of the run is done; at this pace the rest takes \d\w+$`)
	if len(told) == 0 || len(told) > 64 || !notice.MatchString(told[0]) {
		t.Errorf("told %q", told)
	}
}
