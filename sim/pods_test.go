package sim

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

func planFrom(t *testing.T, text string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// taken is a step of the controller's: its action and nodes, and between which seconds it comes.
type taken struct {
	what     string
	from, to float64
}

// The rules are those of docs/kubernetes.md. Each case lists every step that the controller takes with the named actions.
func TestTheController(t *testing.T) {
	const ready20 = "readinessProbe: {initialDelaySeconds: 20, periodSeconds: 1}"
	for name, c := range map[string]struct {
		scenario, actions string
		want              []taken
	}{
		"restarts back off": {
			"duration: 150s\nworkloads: {w: {}}\nsteps: [{at: 1s, crash: r1}, {at: 5s, crash: r1}, {at: 20s, crash: r1}, {at: 50s, crash: r1}]", "restart",
			[]taken{{"restart r1", 1, 2}, {"restart r1", 15, 16}, {"restart r1", 40, 41}, {"restart r1", 90, 91}}},
		"ten good minutes end the back-off": {
			"duration: 620s\nworkloads: {w: {}}\nsteps: [{at: 1s, crash: r1}, {at: 610s, crash: r1}]", "restart",
			[]taken{{"restart r1", 1, 2}, {"restart r1", 610, 611}}},
		"a frozen server fails its liveness probe, and needs SIGKILL": {
			"duration: 90s\nworkloads: {w: {redis: {livenessProbe: {periodSeconds: 5}}}}\nsteps: [{at: 10s, pause: r1, for: 80s}]", "stop crash restart",
			[]taken{{"stop r1", 21, 26.1}, {"crash r1", 51, 56.1}, {"restart r1", 51, 57.1}}},
		"it passes a tcp probe": {
			"duration: 90s\nworkloads: {w: {redis: {livenessProbe: tcp}}}\nsteps: [{at: 10s, pause: r1, for: 70s}]", "stop", nil},
		"a cut does not stop a probe": {
			"duration: 60s\nworkloads: {w: {redis: {livenessProbe: ping}}}\nsteps: [{at: 1s, partition: [[r1], [others]]}]", "stop", nil},
		"a long load fails a probe that wants PONG": {
			"duration: 45s\nredis: {appendonly: yes, data-size: 8gb}\nworkloads: {w: {redis: {livenessProbe: ping}}}\nsteps: [{at: 1s, crash: r1}]", "stop",
			[]taken{{"stop r1", 21, 32.1}}},
		"a start-up probe holds that back": {
			"duration: 120s\nredis: {appendonly: yes, data-size: 8gb}\nworkloads: {w: {redis: {livenessProbe: ping, startupProbe: {failureThreshold: 10}}}}\nsteps: [{at: 1s, crash: r1}]", "stop", nil},
		"the grace period cuts a hook short": {
			"duration: 30s\nworkloads: {w: {terminationGracePeriodSeconds: 8, redis: {preStop: sleep, preStopSeconds: 60}}}\nsteps: [{at: 1s, delete-pod: r1}]", "stop leave",
			[]taken{{"stop s2", 1, 1.2}, {"stop r1", 9, 9}, {"leave r1 s2", 9, 9.2}}},
		"force leaves it a second": {
			"duration: 30s\nworkloads: {w: {redis: {preStop: sleep}}}\nsteps: [{at: 1s, force-delete: r1}]", "stop",
			[]taken{{"stop s2", 1, 1.2}, {"stop r1", 2, 2}}},
		"a rollout goes down the ordinals, and waits for readiness": {
			"duration: 120s\nworkloads: {w: {minReadySeconds: 10, redis: {" + ready20 + "}}}\nsteps: [{at: 1s, rollout: w}]", "delete-pod",
			[]taken{{"delete-pod r2 s3", 1, 1}, {"delete-pod r1 s2", 34, 36.5}, {"delete-pod m1 s1", 67, 72}}},
		"OnDelete replaces nothing": {
			"duration: 30s\nworkloads: {w: {updateStrategy: OnDelete}}\nsteps: [{at: 1s, rollout: w}]", "delete-pod", nil},
		"Recreate replaces all at once": {
			"duration: 30s\nworkloads: {w: {kind: Deployment, updateStrategy: Recreate, pods: [s1, s2]}}\nsteps: [{at: 1s, rollout: w}]", "delete-pod",
			[]taken{{"delete-pod s2", 1, 1}, {"delete-pod s1", 1, 1}}},
		"pods are created in order": {
			"duration: 90s\nworkloads: {w: {pods: [r1, r2], redis: {" + ready20 + "}}}\nsteps: [{at: 1s, delete-pod: w}]", "restart",
			[]taken{{"restart r1", 4, 5.5}, {"restart r2", 27, 30.5}}},
		"a drain keeps to the budget": {
			"duration: 90s\nhosts: {h: [w-1, w-2]}\nworkloads: {w: {maxUnavailable: 1, redis: {" + ready20 + "}}}\nsteps: [{at: 1s, drain: h}]", "delete-pod",
			[]taken{{"delete-pod r1 s2", 1, 1}, {"delete-pod r2 s3", 26, 31}}},
		"with no spare host, a pod waits for its own": {
			"duration: 60s\nhosts: {h: [r1]}\nworkloads: {w: {pods: [r1], spareHosts: false}}\nsteps: [{at: 1s, drain: h}, {at: 40s, uncordon: h}]", "restart",
			[]taken{{"restart r1", 43, 44}}},
		"a pod that has moved outlives its old host": {
			"duration: 400s\nhosts: {h: [r1]}\nworkloads: {w: {pods: [r1]}}\nsteps: [{at: 1s, drain: h}, {at: 10s, power-off: h}]", "delete-pod",
			[]taken{{"delete-pod r1", 1, 1}}},
		"a lost StatefulSet pod stays until it is forced": {
			"duration: 520s\nworkloads: {w: {pods: [r1]}}\nsteps: [{at: 1s, power-off: r1}, {at: 500s, force-delete: r1}]", "delete-pod restart",
			[]taken{{"delete-pod r1", 341, 356}, {"restart r1", 503, 504}}},
		"a Deployment replaces it": {
			"duration: 400s\nworkloads: {w: {kind: Deployment, pods: [s1]}}\nsteps: [{at: 1s, power-off: s1}]", "restart",
			[]taken{{"restart s1", 344, 360}}},
		"a host that returns in time keeps its pods": {
			"duration: 400s\nworkloads: {w: {pods: [r1]}}\nsteps: [{at: 1s, power-off: r1}, {at: 100s, restart: r1}]", "delete-pod restart",
			[]taken{{"restart r1", 103, 104}}},
		"Docker restarts after a failure only, if told so": {
			"duration: 30s\nworkloads: {c: {kind: Container, pods: [r1, r2], restartPolicy: on-failure}}\nsteps: [{at: 1s, crash: r1}, {at: 2s, crash: r1}, {at: 5s, stop: r2}]", "leave restart",
			[]taken{{"leave r1", 1, 1}, {"restart r1", 1.1, 1.1}, {"leave r1", 2, 2}, {"restart r1", 2.2, 2.2}, {"leave r2", 5, 5.2}}},
		"a step can wait for a rollout": {
			"duration: 90s\nworkloads: {w: {pods: [r1], redis: {" + ready20 + "}}}\nsteps: [{at: 1s, rollout: w}, {after: 0s, delete-pod: r1}]", "stop",
			[]taken{{"stop r1", 1, 1.2}, {"stop r1", 24, 29}}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []record.FiredStep
			var told []string
			for _, step := range New(planFrom(t, c.scenario), 1, Options{}).Finish().Steps {
				if step.Actor != "" && strings.Contains(c.actions, string(step.Action)) {
					got, told = append(got, step), append(told, fmt.Sprint(step.At, " ", step.Text))
				}
			}
			fits := len(got) == len(c.want)
			for i := 0; fits && i < len(got); i++ {
				what, at := string(got[i].Action)+" "+strings.Join(got[i].Nodes, " "), got[i].At.Seconds()
				fits = what == c.want[i].what && at >= c.want[i].from && at <= c.want[i].to
			}
			if !fits {
				t.Errorf("want %v, got:\n%s", c.want, strings.Join(told, "\n"))
			}
		})
	}
}

func TestWhatANewPodKeeps(t *testing.T) {
	for workload, want := range map[string]struct{ address, id, data bool }{
		"{}":                    {},
		"{stableAddress: true}": {address: true},
		"{redis: {storage: claim}, sentinel: {storage: claim}}": {id: true, data: true},
		"{scripts: {sentinelId: fixed}}":                        {id: true},
	} {
		// The cut keeps the new pod from copying the data again.
		h := Record(planFrom(t, "duration: 20s\ncluster: {clients: 1}\nredis: {appendonly: yes}\nworkloads: {w: "+workload+
			"}\nsteps: [{at: 5s, delete-pod: r1}, {at: 6s, cut: [r1, m1]}]"), 1)
		r1, _ := h.Plan.Index("r1")
		s2, _ := h.Plan.Index("s2")
		got := want
		got.address, got.id, got.data = h.Final[r1].Addr == h.Initial[r1].Addr, h.Final[s2].Sentinel.ID == h.Initial[s2].Sentinel.ID, h.Final[r1].Data.Writes > 0
		if got != want {
			t.Errorf("%s keeps %+v; want %+v", workload, got, want)
		}
	}
}

func TestANameResolvesAsItsServiceSays(t *testing.T) {
	for workload, want := range map[string][3]bool{ // with no pod, with one that is not ready, and with one that is
		"{publishNotReadyAddresses: true":  {false, true, true},
		"{publishNotReadyAddresses: false": {false, false, true},
		"{stableAddress: true":             {true, true, true},
		"{kind: Container, startTime: 3s":  {false, true, true},
	} {
		w := New(planFrom(t, "duration: 60s\ndns: {}\nworkloads: {w: "+workload+", pods: [r1], redis: {readinessProbe: {initialDelaySeconds: 20}}}}\nsteps: [{at: 1s, delete-pod: r1}]"), 1, Options{})
		for i, at := range []time.Duration{2 * time.Second, 10 * time.Second, 50 * time.Second} {
			if w.RunUntil(at); w.env.Names.Resolves("r1") != want[i] || w.PodsSettled() != (i == 2) {
				t.Errorf("%s} at %v: resolves %v, settled %v", workload, at, !want[i], w.PodsSettled())
			}
		}
	}
}

func TestClientsFindNewPodsThroughTheService(t *testing.T) {
	const rollout = "duration: 150s\ncluster: {clients: 1}\nworkloads: {w: {chart: bitnami-redis}}\nsteps: [{at: 1s, rollout: w}, {at: 120s, delete-pod: current-master}]\n"
	if outage := New(planFrom(t, rollout), 1, Options{}).Finish().Outage; outage > 5*time.Second {
		t.Errorf("through the Service, the outage is %v", outage)
	}
	if !New(planFrom(t, rollout+"client: {sentinels: [s1, s2, s3]}"), 1, Options{}).Finish().Unrecovered {
		t.Error("a client that knows only the first pods' addresses has recovered")
	}
}
