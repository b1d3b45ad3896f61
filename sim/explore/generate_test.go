package explore

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

func TestDrawnScenariosAreValidAndSurviveAFile(t *testing.T) {
	drawn := map[scenarios.Action]bool{}
	for seed := range uint64(1000) {
		scenario := Generate(seed, Space{})
		if seed%podOdds == 0 {
			scenario = (&Fuzzer{FuzzJob: FuzzJob{Seed: 1}}).draw(seed)
		}
		text := scenario.Marshal(nil)
		if _, err := scenario.Resolve(); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		read, err := scenarios.Parse("drawn", text)
		if err != nil || !reflect.DeepEqual(read.Marshal(nil), text) {
			t.Fatalf("read back: %v\n%s", err, text)
		}
		for _, step := range scenario.Steps {
			drawn[step.Action] = true
		}
	}
	for _, kind := range FaultKinds {
		if !drawn[kind] && kind != Rebuild {
			t.Errorf("no schedule has a step of the kind %s", kind)
		}
	}
}

func TestStageableScenariosArePlainAndShort(t *testing.T) {
	kinds := []scenarios.Action{scenarios.Crash, scenarios.Restart, scenarios.Partition, scenarios.Cut, scenarios.Command}
	for seed := range uint64(300) {
		scenario := Generate(seed, Space{Stageable: true, Actions: kinds, MaxSteps: 3})
		plan, err := scenario.Resolve()
		if err != nil || scenario.Duration > 45*time.Second || len(scenario.Steps) > 3 {
			t.Fatalf("%v\n%s", err, scenario.Marshal(nil))
		}
		for _, step := range scenario.Steps {
			names := slices.Concat(step.Targets, slices.Concat(step.Sides...))
			byRole := slices.ContainsFunc(names, func(name string) bool { return plan.Members[name] == nil })
			if byRole || step.When != nil || step.Every != 0 || !slices.Contains(kinds, step.Action) {
				t.Fatalf("real servers cannot stage %q in\n%s", step.Describe(), scenario.Marshal(nil))
			}
		}
	}
}
