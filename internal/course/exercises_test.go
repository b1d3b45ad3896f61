package course

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/scenarios"
)

// ask puts a request to the engine as the page does.
func ask[Reply any](t *testing.T, request map[string]any) (reply Reply) {
	t.Helper()
	var out bytes.Buffer
	must(0, playground.New("", "").Ask(t.Context(), must(json.Marshal(request)), &out))
	lines := slices.Collect(bytes.Lines(out.Bytes()))
	if last := lines[len(lines)-1]; bytes.HasPrefix(last, []byte(`{"error"`)) || json.Unmarshal(last, &reply) != nil {
		t.Fatalf("%s", last)
	}
	return reply
}

type verdict struct {
	Solved    bool
	Forbidden []string
	Runs      int
	Goals     []struct {
		Misses int
		Seen   string
		Why    []string
	}
}

// reasons is all that the learner is told of a failure.
func (v verdict) reasons() string {
	reasons := v.Forbidden
	for _, goal := range v.Goals {
		reasons = append(append(reasons, goal.Seen), goal.Why...)
	}
	return strings.TrimSpace(strings.Join(reasons, "\n"))
}

// try checks a scenario after changes, each given as PATH=VALUE.
func (e *exercise) try(t *testing.T, text string, changes ...string) verdict {
	t.Helper()
	scenario := must(scenarios.Parse("", []byte(text)))
	for _, change := range changes {
		path, value, _ := strings.Cut(change, "=")
		must(0, scenario.Set(path, value))
	}
	return ask[verdict](t, map[string]any{"ask": "check", "text": string(scenario.Marshal(nil)), "exercise": e.Exercise})
}

func exercises() map[string]*exercise {
	found := map[string]*exercise{}
	for _, l := range theCourse.lessons {
		for _, e := range l.Exercises {
			found[e.ID] = e
		}
	}
	return found
}

func TestEachExerciseStartsUnsolvedAndCanBeSolved(t *testing.T) {
	if len(exercises()) != strings.Count(string(theCourse.source), "\n### ") {
		t.Error("two exercises have one name")
	}
	for name, e := range exercises() {
		start := e.try(t, e.Start)
		if start.Solved || len(start.Forbidden) > 0 || start.Runs < 20 {
			t.Errorf("%s starts as %+v", name, start)
		}
		for _, goal := range start.Goals {
			if goal.Misses > 0 && (goal.Seen == "" || len(goal.Why) == 0) {
				t.Errorf("%s does not say why it fails: %+v", name, goal)
			}
		}
		t.Logf("%s: %s", name, start.reasons())
		if solved := e.try(t, must(edited(e.Start, e.solution))); !solved.Solved {
			t.Errorf("%s: the solution fails: %s", name, solved.reasons())
		}
		settings := fmt.Sprint(ask[map[string]any](t, map[string]any{"ask": "run", "text": e.Start})["settings"])
		for _, path := range e.MayChange {
			if !strings.Contains(settings, "path:"+path+" ") {
				t.Errorf("%s: the form has no %s", name, path)
			}
		}
	}
}

// Each cheat is made on top of the solution, so it is the cheat alone that fails.
func TestNoExerciseIsSolvedByChangingTheTask(t *testing.T) {
	for name, e := range exercises() {
		solved, start := must(edited(e.Start, e.solution)), must(scenarios.Parse("", []byte(e.Start)))
		steps := must(scenarios.Parse("", []byte(solved))).Steps
		last := start.Steps[len(start.Steps)-1]
		fault := fmt.Sprint("steps.", slices.IndexFunc(steps, func(s scenarios.Step) bool { return s.At == last.At }))
		for cheat, reason := range map[string]string{
			fault + "=null": "is gone or changed",
			fault + ".at=" + scenarios.FormatDuration(start.Duration):                 "is gone or changed",
			"duration=" + scenarios.FormatDuration(last.At+1000):                      "duration is",
			fmt.Sprintf("steps.%d={at: 6s, restart: m1}", len(steps)):                 "not one that you may add",
			fmt.Sprintf("steps.%d={at: 6s, heal: all}", len(steps)):                   "not one that you may add",
			fmt.Sprintf("steps.%d={at: 0s, pause: all-clients, for: 9m}", len(steps)): "not one that you may add",
			"client.write-every=10m":                                                  "client.write-every is 10m",
			"redis.maxmemory=1":                                                       "redis.maxmemory is 1",
			"nodes.c1.password=hunter2":                                               "nodes.c1.password is",
			"network.latency=1us":                                                     "network.latency is 1us",
		} {
			if v := e.try(t, solved, cheat); v.Solved || !strings.Contains(v.reasons(), reason) || strings.Contains(v.reasons(), "hunter2") {
				t.Errorf("%s with %s: %+v", name, cheat, v)
			}
		}
		noClients := must(playground.Edit{Set: &playground.Set{Path: "cluster.clients", Value: "0"}}.Apply(solved))
		if v := e.try(t, noClients); v.Solved || !strings.Contains(v.reasons(), "cluster.clients is 0") {
			t.Errorf("%s with no clients: %+v", name, v)
		}
	}
}

func TestAnAttemptWithinTheRulesIsToldWhyItFails(t *testing.T) {
	const downAfter = "sentinel.down-after-milliseconds="
	for _, c := range []struct{ exercise, changes, reason string }{
		{"stop", "steps.1={at: 2s, crash: s3}", "the quorum is 2"},
		{"stop", "steps.1={at: 2s, crash: all-sentinels}", "+sdown"},
		{"fast", downAfter + "1000", "no valid reply to PING"},
		{"fast", downAfter + "600000", "No failover"},
		{"fast", "expect={failovers: 1}", "write-outage"},
		{"host", "sentinel.quorum=1", "majority"},
		{"cheap", "sentinel.failover-timeout=300", "-failover-abort-slave-timeout"},
		{"cheap", "seed=3", "split the vote"}, // a lucky seed
		{"nothing", "redis.min-replicas-to-write=1; redis.min-replicas-max-lag=1", "Lost: "},
		{"nothing", "redis.min-replicas-to-write=9", "c2 has had no write acknowledged"}, // every write fails
		{"nothing", "client.wait-replicas=9", "c2 has had no write acknowledged"},
		{"nothing", downAfter + "600000", "write-outage"}, // no failover, so no loss
		{"day", downAfter + "5000; client.kind=jedis; redis.min-replicas-to-write=9", "c2 has had no write acknowledged"},
		{"day", downAfter + "5000; client.kind=pinned; redis.min-replicas-to-write=1; redis.min-replicas-max-lag=4", "write-outage"},
	} {
		e := exercises()[c.exercise]
		if v := e.try(t, e.Start, strings.Split(c.changes, "; ")...); v.Solved || len(v.Forbidden) > 0 || !strings.Contains(v.reasons(), c.reason) {
			t.Errorf("%s with %s: %+v", c.exercise, c.changes, v)
		}
	}
}

func TestWhatCannotDecideAnExerciseIsFree(t *testing.T) {
	e := exercises()["nothing"]
	v := e.try(t, must(edited(e.Start, e.solution)), "name=mine", "seed=77", "expect={failovers: 9}", "sentinel.parallel-syncs=1", "network.latency=200us", "steps.2={at: 9s, reseed: 4}")
	if !v.Solved || v.Runs != 21 {
		t.Errorf("%+v", v)
	}
}
