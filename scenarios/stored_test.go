package scenarios_test

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// The file stands for failures that users have saved with sentsim fuzz. Never regenerate it.
func TestASavedFailureStillReadsWhole(t *testing.T) {
	saved := load(t, "testdata/saved-by-model-1.yaml")
	resolve(t, saved)
	check(t, "the saved failure", saved, &scenarios.Scenario{
		Name: "fuzz-no-dual-master", Description: "Fails no-dual-master.", Seed: new(uint64(789834)), Duration: 32 * time.Second,
		Steps: []scenarios.Step{
			{At: time.Second, Action: scenarios.Crash, Targets: []string{"m1"}},
			{At: 31 * time.Second, Action: scenarios.Restart, Targets: []string{"m1"}},
		},
		Expect: scenarios.Expect{Outcome: scenarios.Outcome{NoDualMaster: true}},
		Replay: &scenarios.Replay{Model: 1, Digest: "196d1ac516d046a4"},
	})
}

func TestAnyDirectiveOfAnInertFamilyStillOpens(t *testing.T) {
	scenario, err := scenarios.Parse("old.yaml", []byte("duration: 5s\nredis: {cluster-newer: 1, lazyfree-newer: yes}\nsentinel: {tls-newer: x}"))
	if err == nil {
		_, err = scenario.Resolve()
	}
	if err != nil {
		t.Error(err)
	}
}
