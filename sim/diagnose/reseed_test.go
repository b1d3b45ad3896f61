package diagnose

import (
	"fmt"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

func TestAReseedIsNeverBlamed(t *testing.T) {
	for _, name := range []string{"vote-split", "split-brain", "tilt-pause", "trap-no-majority", "trap-false-alarm"} {
		scenario, err := scenarios.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		traps := func() (causes string) {
			plan, err := scenario.Resolve()
			if err != nil {
				t.Fatal(err)
			}
			h := sim.Record(plan, plan.Seed)
			for _, f := range Explain(h).Findings {
				if f.Kind == Stuck {
					causes += fmt.Sprint(f.Cause, " ")
				}
				for _, i := range f.Steps {
					if h.Steps[i].Action == scenarios.Reseed {
						t.Errorf("%s: %q blames the reseed", name, f.Text)
					}
				}
			}
			return causes
		}
		want := traps()
		if name == "trap-no-majority" && want == "" {
			t.Errorf("%s ends in no trap", name)
		}
		scenario.Steps = append(scenario.Steps, scenarios.Step{Action: scenarios.Reseed, Every: scenario.Duration / 20})
		if got := traps(); got != want {
			t.Errorf("%s: the traps are %q, and %q without the reseeds", name, got, want)
		}
	}
}
