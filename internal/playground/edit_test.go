package playground

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

func add(seconds float64, action scenarios.Action, nodes ...string) *Edit {
	return &Edit{Add: &NewStep{At: micros(seconds * 1e6), Action: action, Nodes: nodes}}
}

func set(path, value string) *Edit { return &Edit{Set: &Set{path, value}} }

func TestEdits(t *testing.T) {
	const head = "duration: 60s\nsentinel: {down-after-milliseconds: 5000}\n"
	const runbook = "steps:\n  - {at: 5s, stop: r1}\n  - {after: 2s, restart: r1}\n  - {wait-for: settled, stop: r2}\n"
	for name, c := range map[string]struct {
		text string
		edit *Edit
		want string // the text, or the error
		note string
	}{
		"the first step": {head, add(5, "crash", "m1"), head + "steps:\n  - {at: 5s, crash: m1}\n", ""},
		"in order of time": {
			head + "steps:\n  - {at: 5s, crash: m1} # first\n  # later\n  - {at: 30s, restart: m1}\n", add(10, "heal"),
			head + "steps:\n  - {at: 5s, crash: m1} # first\n  - {at: 10s, heal: all}\n  # later\n  - {at: 30s, restart: m1}\n", "",
		},
		"near the end": {
			head, add(58, "crash", "m1"), strings.Replace(head, "60s", "80s", 1) + "steps:\n  - {at: 58s, crash: m1}\n", "now lasts 80s",
		},
		"with details": {
			head, &Edit{Add: &NewStep{At: 1500, Action: "restart", Nodes: []string{"r1", "r2"}, With: map[string]string{"disk": "wiped"}}},
			head + "steps:\n  - {at: 1.5ms, restart: [r1, r2], disk: wiped}\n", "",
		},
		"a value": {
			head, &Edit{Add: &NewStep{Action: "network", Value: "{loss: 5%}"}}, head + "steps:\n  - {at: 0s, network: {loss: 0.05}}\n", "",
		},
		"after a runbook":      {head + runbook, add(1, "crash", "s1"), head + runbook + "  - {at: 1s, crash: s1}\n", ""},
		"a runbook's start":    {head + runbook, &Edit{Move: &Move{0, 9e6}}, head + strings.Replace(runbook, "5s", "9s", 1), ""},
		"a step that follows":  {head + runbook, &Edit{Move: &Move{1, 9e6}}, "this step has no time of its own: it follows the step above it", ""},
		"dragged past the end": {head + runbook, &Edit{Move: &Move{0, 1 << 62}}, head + strings.Replace(runbook, "5s", "60s", 1), ""},
		"handing on the time": {
			head + runbook, &Edit{Remove: new(0)}, head + "steps:\n  - {at: 7s, restart: r1}\n  - {wait-for: settled, stop: r2}\n", "time of its own",
		},
		"no such step":    {head, &Edit{Remove: new(0)}, "the scenario has no step 0", ""},
		"no such node":    {head, add(1, "crash", "x"), `steps.0.crash: unknown node "x"; choose from m1, r1, r2, s1, s2, s3`, ""},
		"before it joins": {head + "steps: [{at: 9s, join: s3}]\n", add(1, "crash", "s3"), "s3 has not joined by then", ""},
		"a saved run":     {head + "replay: {model: 1, digest: abc}\n", set("seed", "2"), "seed: 2\n" + head, "saved run"},
		"fewer nodes": {
			head + "cluster: {clients: 1}\nhosts:\n  a: [m1, s1]\n  c: [r2]\nnodes:\n  r2: {replica-priority: 0}\nsteps:\n" +
				"  - {at: 1s, power-off: c} # goes\n  - {at: 2s, crash: [r1, r2]} # stays\n  - {at: 3s, command: REPLICAOF r2 6379, node: r1}\n" +
				"  - {at: 4s, partition: [[m1], [r2], [others]]}\nexpect: {master: [r1, r2], events: [{event: +sdown, subject: r2}]}\n",
			set("cluster.replicas", "1"),
			head + "cluster: {clients: 1, replicas: 1}\nhosts:\n  a: [m1, s1]\nsteps:\n" +
				"  - {at: 2s, crash: r1} # stays\n  - {at: 4s, partition: [[m1], [others]]}\nexpect: {master: r1}\n",
			"Removed 2 steps",
		},
		"more nodes": {
			head + "steps:\n  - {at: 1s, partition: [[r1, s2, s3], [m1, r2, s1]]}\n  - {at: 2s, partition: [[m1], [r1]]}\n", set("cluster.sentinels", "4"),
			"duration: 60s\ncluster: {sentinels: 4}\nsentinel: {down-after-milliseconds: 5000}\n" +
				"steps:\n  - {at: 1s, partition: [[r1, s2, s3, s4], [m1, r2, s1]]}\n  - {at: 2s, partition: [[m1], [r1]]}\n",
			"s4 joined",
		},
		"named nodes": {head + "cluster: {replicas: [a, b]}\n", set("cluster.replicas", "3"), head + "cluster: {replicas: [a, b, r3]}\n", ""},
		"fewer pods": {
			head + "cluster: {sentinels: 2}\nworkloads: {w: {}}\nsteps:\n  - {at: 1s, delete-pod: w-2}\n  - {at: 2s, rollout: w}\n", set("cluster.replicas", "1"),
			head + "cluster: {sentinels: 2, replicas: 1}\nworkloads: {w: {}}\nsteps:\n  - {at: 2s, rollout: w}\n", "w-2",
		},
		"more pods": {
			head + "cluster: {replicas: 1, sentinels: 2}\nworkloads: {w: {pods: [[m1, s1], [r1], [s2]]}}\n", set("cluster.replicas", "2"),
			head + "cluster: {replicas: 2, sentinels: 2}\nworkloads: {w: {pods: [[m1, s1], [r1], [s2, r2]]}}\n", "",
		},
		"one of several groups": {
			withGroups, set("groups.queue.clients", "0"), "duration: 20s\ngroups:\n  cache: {count: 2}\n  queue: {replicas: 1, clients: 0, sentinel: {quorum: 3}}\n", "",
		},
	} {
		d, err := open(c.text)
		if err == nil {
			err = d.apply(*c.edit)
		}
		got, notes := d.text, strings.Join(d.notes, " ")
		if err != nil {
			got = err.Error()
		}
		if got != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got\n%s\nwant\n%s\nnotes %q, want %q", name, got, c.want, notes, c.note)
		}
	}
}

func commentsOf(text string) (comments []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			comments = append(comments, line)
		}
	}
	return comments
}

func TestEveryBuiltinTakesOtherNumbersOfNodes(t *testing.T) {
	for _, b := range builtins() {
		for _, edit := range []*Edit{set("cluster.replicas", "1"), set("cluster.replicas", "4"), set("cluster.sentinels", "2"), set("cluster.sentinels", "6"), set("cluster.clients", "0")} {
			d, _ := open(string(b.Text))
			err := d.apply(*edit)
			if b.Name == "clusters-merge" && edit.Set.Value == "2" && strings.Contains(fmt.Sprint(err), "no sentinel would be left to watch blog") {
				continue
			}
			if err != nil || !slices.Equal(commentsOf(d.text), commentsOf(string(b.Text))) {
				t.Errorf("%s with %v: %v\n%s", b.Name, *edit.Set, err, d.text)
			}
		}
	}
}

// pastOf tells of every message and event before a time.
func pastOf(plan *scenarios.Plan, before time.Duration) (past []string) {
	world := sim.New(plan, plan.Seed, sim.Options{Trace: func(m record.Message) { past = append(past, fmt.Sprint(m.At, m.From, m.To, m.Kind)) }})
	world.RunUntil(before - time.Microsecond)
	for _, event := range world.FinishNow().Events {
		past = append(past, fmt.Sprint(event.At, event.Node, event.Kind, event.Subject))
	}
	return past
}

func TestAStepLeavesThePastAsItWas(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for _, b := range builtins() {
		d, _ := open(string(b.Text))
		if len(d.plan.Nodes) > 20 {
			continue
		}
		for range 3 {
			old, steps := d.plan, d.plan.Scenario.Steps
			at := microsOf(time.Duration(random.Int64N(int64(min(old.Scenario.Duration, 40*time.Second)))))
			edit, changesAt := randomStep(random, old, at), at.duration()
			if i := random.IntN(2 * max(len(steps), 1)); i < len(steps) && hasOwnTime(&steps[i]) {
				edit, changesAt = Edit{Move: &Move{i, at}}, min(changesAt, steps[i].At)
			}
			if err := d.apply(edit); err != nil && !strings.Contains(err.Error(), "join") {
				t.Fatalf("%s: %v", b.Name, err)
			} else if err != nil || changesAt == 0 {
				continue
			}
			if compared++; !slices.Equal(pastOf(old, changesAt), pastOf(d.plan, changesAt)) {
				t.Errorf("%s: the past before %s changed with\n%s", b.Name, changesAt, d.text)
			}
		}
	}
	if compared < 120 {
		t.Errorf("only %d edits were compared", compared)
	}
}

func randomStep(random *rand.Rand, plan *scenarios.Plan, at micros) Edit {
	n := nodesOf(plan)[random.IntN(len(plan.Nodes))]
	step := NewStep{At: at, Action: n.Actions[random.IntN(len(n.Actions))], Nodes: []string{n.Name}, Command: "PING"}
	needs := actions()[slices.IndexFunc(actions(), func(a action) bool { return a.Action == step.Action })].Needs
	if needs != "" {
		step.With = map[string]string{needs: "3s"}
	}
	switch random.IntN(8) {
	case 0:
		step = NewStep{At: at, Action: scenarios.Partition, Sides: [][]string{{n.Name}, {scenarios.Others}}}
	case 1:
		step = NewStep{At: at, Action: scenarios.SetNetwork, Value: "{latency: 900ms, jitter: 5ms, loss: 1%}"}
	}
	return Edit{Add: &step}
}

// FuzzEdit looks for an edit that panics, or whose text does not load.
func FuzzEdit(f *testing.F) {
	for i, edit := range []string{
		`{"add": {"at": 5, "action": "partition", "sides": [["m1"], ["others"]]}}`, `{"add": {"action": "network", "value": "&a {links: [*a]}"}}`,
		`{"add": {"action": "at", "with": {"crash": "m1"}}}`, `{"move": {"index": 0, "at": -1}}`, `{"remove": 0}`,
		`{"set": {"path": "cluster.clients", "value": "3000"}}`, `{"set": {"path": "cluster.master", "value": "boss"}}`,
		`{"set": {"path": "groups.a.count", "value": "2"}}`, `{"set": {"path": "cluster.sentinels", "value": "0"}}`,
	} {
		for _, b := range []int{i, i + 20, i + 30} {
			f.Add(string(builtins()[b].Text), edit)
		}
	}
	f.Fuzz(func(t *testing.T, text, request string) {
		var edit Edit
		if json.Unmarshal([]byte(request), &edit) != nil {
			return
		}
		if changed, err := edit.Apply(text); err == nil {
			plan, err := load(changed)
			if err != nil {
				t.Fatal(err)
			}
			settingsOf(plan)
			nodesOf(plan)
			plan.Scenario.Shareable([]byte(changed))
		}
	})
}
