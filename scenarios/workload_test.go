package scenarios_test

import (
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
)

func TestBadWorkloads(t *testing.T) {
	for text, want := range map[string]string{
		"workloads: {w: {chart: bitnami}}":                                "workloads.w.chart: must be bitnami-redis, bitnami-valkey or redis-ha",
		"workloads: {w: {gracePeriodSeconds: 5}}":                         `did you mean "terminationGracePeriodSeconds"?`,
		"workloads: {w: {pods: [[m1, r1]]}}":                              "workloads.w.pods.0: r1 is its second data node",
		"workloads: {w: {pods: [m1, m1]}}":                                "m1 is already in the pod w-0",
		"workloads: {a: {}, b: {}}":                                       "workloads.b: has no pods",
		"workloads: {m1: {}}":                                             "m1 is already a data node",
		"workloads: {w: {restartPolicy: no}}":                             "a StatefulSet always restarts its containers",
		"workloads: {w: {redis: {livenessProbe: {successThreshold: 2}}}}": ":2: workloads.w.redis.livenessProbe.successThreshold: must be 1",
		"workloads: {w: {scripts: {peers: listed}}}":                      "add sentinelId: fixed",
		"workloads: {w: {}}\nhosts: {a: [m1], b: [s1]}":                   "s1 is already on host a",
		"workloads: {w: {}}\nsteps: [{at: 1s, join: s3}]":                 "s3 is in a pod",
		"workloads: {w: {pods: [m1]}}\nsteps: [{at: 1s, rollout: s1}]":    "s1 is in no pod",
		"steps: [{at: 1s, drain: m1}]":                                    "the scenario has no pods",
	} {
		if err := problem("duration: 9s\n" + text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAWorkloadsKeysWinOverItsChart(t *testing.T) {
	s := parse(t, "duration: 9s\nworkloads: {My.App: {chart: Bitnami-Redis, termination-grace-period-seconds: 50, redis: {livenessProbe: none}}}")
	for _, path := range []string{"workloads.My.App.terminationgraceperiodseconds", "workloads.My.App.sentinel.readinessProbe.periodSeconds"} {
		if err := s.Set(path, "40"); err != nil {
			t.Fatal(err)
		}
	}
	w := resolve(t, parse(t, string(s.Marshal(nil)))).Workloads[0]
	check(t, "the hook's wait", *w.Redis.PreStopSeconds, 30)
	check(t, "the liveness probe", w.Redis.LivenessProbe.Check, scenarios.None)
	check(t, "the readiness probe", [2]int{w.Sentinel.ReadinessProbe.PeriodSeconds, w.Sentinel.ReadinessProbe.FailureThreshold}, [2]int{40, 6})
	check(t, "the pods", w.Pods, [][]string{{"m1", "s1"}, {"r1", "s2"}, {"r2", "s3"}})
}
