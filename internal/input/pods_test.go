package input

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func TestFaultsOfBudgetsAndStartScriptsAreFound(t *testing.T) {
	const asking = "$(redis-cli -h cache -p 26379 sentinel get-master-addr-by-name cache | head -1)"
	byAddress := func(edits ...string) string {
		return sample(t, "pods.yaml", append(edits, "# rules", apart, "-hostnames yes", "-hostnames no", "=cache-0.cache", "=$(getent hosts cache-0.cache | awk '{print $1}')")...)
	}
	for _, test := range []struct {
		input  string
		fault  audit.Fault
		cause  diagnose.Cause
		advice string
	}{
		{sample(t, "pods.yaml"), audit.Drain, diagnose.NoBudget, ""},
		{byAddress(asking, ""), audit.DeletePod, diagnose.FixedMaster, "redis-cli -h cache -p 26379 sentinel get-master-addr-by-name cache"},
		{byAddress("  replicas: 3", "  replicas: 3\n  minReadySeconds: 20"), audit.Rollout, diagnose.Moved, ""},
		{sample(t, "pods.yaml", "# rules", apart, asking, ""), audit.DeletePod, diagnose.NoPreStop, "s() { redis-cli -p 26379"},
	} {
		causes, advice := audited(t, test.input, audit.Options{Faults: []audit.Fault{test.fault}})
		if lines := strings.Join(advice, "\n"); !slices.Contains(causes, test.cause) || !strings.Contains(lines, test.advice) {
			t.Errorf("%s: want %s and %q; got %v and:\n%s", test.fault, test.cause, test.advice, causes, lines)
		}
	}
}

func TestSpreadingPodsIsNotChargedWithAnOutageThatWasThereBefore(t *testing.T) {
	imported, err := piped(sample(t, "pods.yaml", "# rules", prefer))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := imported.Scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	report, err := audit.Run(t.Context(), plan, audit.Options{Seeds: 3, Faults: []audit.Fault{audit.PowerOff, audit.Pair}})
	if err != nil {
		t.Fatal(err)
	}
	for _, cost := range report.Sections[0].Advice[0].Costs {
		if cost.Pair && cost.Measure == audit.Outage {
			t.Errorf("losing two hosts stopped writes already, and is listed as a cost: %v", cost.Failures)
		}
	}
}

func TestAnAddedPodChangesTheBudgetAndKeepsTheSpread(t *testing.T) {
	const budget = "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: cache}\nspec: {selector: {matchLabels: {app: cache}}, %s}\n"
	for rule, want := range map[string]int{"": 3, "minAvailable: 1": 2, "maxUnavailable: 1": 1, "maxUnavailable: 50%": 2} {
		text := sample(t, "pods.yaml", "# rules", apart+"\n      "+zones, "replicas: 3", "replicas: 2")
		if rule != "" {
			text += fmt.Sprintf(budget, rule)
		}
		imported, err := piped(text)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := imported.Scenario.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		options := audit.Options{Seeds: 2, Faults: []audit.Fault{audit.PowerOff}, Load: audit.Load{Client: "sentinel"}}
		imported.Inform(&options)
		report, err := audit.Run(t.Context(), plan, options)
		if err != nil {
			t.Fatal(err)
		}
		advised := report.Sections[0].Advised
		if advised == nil {
			t.Fatalf("%q: it tried %+v", rule, report.Sections[0].Advice)
		}
		if w := advised.Workloads[0]; len(w.Pods) != 3 || *w.MaxUnavailable != want || len(advised.Zones) != 3 {
			t.Errorf("%q: want 3 pods in 3 zones, and maxUnavailable %d:\n%s", rule, want, advised.Marshal(nil))
		}
	}
}
