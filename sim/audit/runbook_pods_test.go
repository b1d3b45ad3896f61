package audit

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

const chartWithLogin = `
duration: 60s
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000, auth-pass: old}
redis: {appendonly: yes, requirepass: old, masterauth: old}
workloads: {cache: {chart: bitnami-redis}}
dns: {}
`

func TestARollingUpgradeDeletesTheMastersPodLast(t *testing.T) {
	t.Parallel()
	for _, chart := range []string{scenarios.BitnamiRedis, scenarios.RedisHA} {
		report := auditRunbook(t, strings.Replace(chartWithLogin, "bitnami-redis", chart, 1), Runbook{Builtin: "rolling-upgrade"}, Options{PlainOnly: true})
		var deleted []string
		for _, step := range report.Scenario.Steps {
			if step.Action == scenarios.DeletePod {
				deleted = append(deleted, step.Targets...)
			}
		}
		if report.Faults != nil || report.Plain.Failovers != 1 || !slices.Equal(deleted, []string{"cache-1", "cache-2", "cache-0"}) {
			t.Errorf("%s: deleted %v, with %d failovers and the faults %v", chart, deleted, report.Plain.Failovers, report.Faults)
		}
	}
}

func TestSettledWaitsForLinksToAPodsOldAddress(t *testing.T) {
	t.Parallel()
	slow := strings.NewReplacer("3000", "60000", "10000", "180000").Replace(chartWithLogin)
	report := auditRunbook(t, "version: valkey"+slow, Runbook{Builtin: "rolling-upgrade"}, Options{PlainOnly: true})
	steps := ownSteps(report.Plain)
	if took := steps[len(steps)-2].At - steps[len(steps)-3].At; report.Faults != nil || took > 30*time.Second {
		t.Errorf("the failover took %v, with the faults %v", took, report.Faults)
	}
}

func TestRunbookAuditsThatMeanNothingAreRefused(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ deployment, runbook, want string }{
		{chartWithLogin, "host-migration", "--faults drain"},
		{chartWithLogin, "password-rotation", "Secret"},
		{threeHosts, "rolling-upgrade", "none of the --faults"},
		{threeHosts, "upgrade", `no built-in runbook "upgrade": give one of host-migration, password-rotation, rolling-upgrade`},
	} {
		_, err := RunRunbook(t.Context(), planOf(t, test.deployment), Runbook{Builtin: test.runbook}, Options{Faults: []Fault{DeletePod}})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.runbook, err, test.want)
		}
	}
}

func TestEachFailureOfPodsHasItsOwnNameInARunbook(t *testing.T) {
	t.Parallel()
	d, err := newDeployment(planOf(t, "cluster: {clients: 1}"+chartWithLogin).Scenario, habits{})
	if err != nil {
		t.Fatal(err)
	}
	w := sim.New(d.Plan, 1, sim.Options{})
	w.RunUntil(faultAt)
	for fault, want := range map[Fault]string{
		Crash: "the master restarts at once", DeletePod: "the master's pod is deleted", Drain: "the master's host is drained",
		Liveness: "the master hangs, and a probe kills it", Rollout: "a rollout replaces every pod", AllPods: "all pods restart together",
	} {
		if trials := trialsAt(w, d, nil, 0, []Fault{fault}); len(trials) == 0 || trials[0].class != want {
			t.Errorf("%s: the first of %d trials is not %q", fault, len(trials), want)
		}
	}
}
