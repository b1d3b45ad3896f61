package fidelity

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

// standInDelay is how much later than the model a real run may be: the kubelet's stand-in and the
// scripts' own subprocesses add up over a rollout. docs/kubernetes.md says so too.
const standInDelay = 2500

func compareChart(t *testing.T, dir string, sets ...string) *Comparison {
	t.Helper()
	scenario, err := scenarios.Load(filepath.Join(dir, "scenario.yaml"))
	for i := 0; i < len(sets) && err == nil; i++ {
		path, value, _ := strings.Cut(sets[i], "=")
		err = scenario.Set(path, value)
	}
	if err != nil {
		t.Fatal(err)
	}
	runs, err := ReadRecording(filepath.Join(dir, "runs.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	comparison, err := Verify(t.Context(), scenario, runs, explore.FirstSeeds(40))
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

// misses lists the measures whose real median no simulated run comes near, or whose counts are spread otherwise.
func misses(c *Comparison) (names []string) {
	for _, m := range c.Measures {
		early, late := m.Unit.slack(), m.Unit.slack()
		if m.Unit == Millis && (strings.HasPrefix(m.Name, "first ") || strings.HasPrefix(m.Name, "last ")) {
			late = standInDelay
		} else if m.Differs {
			names = append(names, m.Name)
			continue
		}
		if median := m.Real.Quantile(0.5); median < m.Simulated[0]-early || median > m.Simulated[len(m.Simulated)-1]+late {
			names = append(names, m.Name)
		}
	}
	return names
}

// TestCharts holds each preset to the runs of its chart's own scripts. With -v it prints the rows of the page's table.
func TestCharts(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/kubernetes.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, chart := range scenarios.Charts {
		for _, fault := range []string{"delete", "rollout"} {
			c := compareChart(t, fmt.Sprintf("%s/charts/%s-%s", recordings, chart, fault))
			for _, name := range misses(c) {
				m, _ := c.Measure(name)
				t.Errorf("%s, %s: %v", chart, fault, m)
			}
			row := fmt.Sprintf("| `%s` | %s | %d |", chart, fault, c.RealRuns)
			for _, name := range []string{"failovers", "writes lost", "c1 outage", "first +switch-master"} {
				m, _ := c.Measure(name)
				row += fmt.Sprintf(" %s / %s |", m.Unit.Format(m.Real.Quantile(0.5)), m.Unit.Format(m.Simulated.Quantile(0.5)))
			}
			if !strings.Contains(string(manual), row) {
				t.Errorf("docs/kubernetes.md lacks the row\n%s", row)
			}
		}
	}
}

func TestTheChartsRecordingsTellAWrongPreset(t *testing.T) {
	for dir, set := range map[string]string{
		"bitnami-redis-delete":   "workloads.node.redis.preStop=failover",
		"bitnami-valkey-rollout": "workloads.node.sentinel.readinessProbe.initialDelaySeconds=30",
		"redis-ha-delete":        "workloads.server.sentinel.preStop=wait",
	} {
		if misses(compareChart(t, recordings+"/charts/"+dir, set)) == nil {
			t.Errorf("%s agrees even with %s", dir, set)
		}
	}
}
