package scenarios_test

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

func smallPlan(t testing.TB) *scenarios.Plan {
	plan, err := (&scenarios.Scenario{Duration: time.Minute}).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestAStepNeedsNoBraces(t *testing.T) {
	for _, text := range []string{"pause: m1, for: 3s", " {pause: m1, for: 3s}\r\n", "Pause: m1\r\nfor: 3s\r\n", `{"pause": ["m1"], "for": "3s"}`} {
		step, err := smallPlan(t).ParseStep(text)
		if err != nil || step.Action != scenarios.Pause || step.Targets[0] != "m1" || step.For != 3*time.Second {
			t.Errorf("%q gives %+v (%v)", text, step, err)
		}
	}
}

func FuzzParsePart(f *testing.F) {
	for _, text := range []string{"crash: m1", "partition: [[m1], [others]]", "When: +sdown, crash: m1", "+sdown", "event: -sdown, count: 2", "[", "~"} {
		f.Add(text)
	}
	plan := smallPlan(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = plan.ParseEvent(text)
		if step, err := plan.ParseStep(text); err == nil && (plan.CheckStep(step) != nil || step.At != 0 || step.Every != 0 || step.When != nil) {
			t.Errorf("%q gives %+v, which cannot be applied at once", text, step)
		}
	})
}
