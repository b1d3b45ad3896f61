package playground

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
)

func digestOf(t *testing.T, text string) string {
	t.Helper()
	scenario, err := scenarios.Parse("text", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(scenario)
	if err != nil {
		t.Fatal(err)
	}
	return result.Digest
}

func TestTheFirstVisitIsCalm(t *testing.T) {
	start, _ := ask(t.Context(), t, map[string]string{"ask": "start"})
	if reply := askRun(t, start.Text, nil); start.Given || len(start.Builtins) < 50 || reply.Error != nil || len(reply.Steps) != 0 {
		t.Errorf("start: given %v with %d built-ins; run: %v with %d steps", start.Given, len(start.Builtins), reply.Error, len(reply.Steps))
	}
}

func TestErrorsCarryTheirLine(t *testing.T) {
	for text, want := range map[string]fault{
		"duration: 60s\nsteps:\n  - {at: 5s, crash: m9}\n": {`steps.0.crash: unknown node "m9"; did you mean "m1"?`, 3},
		"duration: 60s\r\nsentinel:\r\n\tquorum: 2\r\n":    {"this line is indented with a tab; YAML needs spaces", 3},
	} {
		for _, edit := range []*Edit{nil, add(1, "crash", "m1")} {
			if got := askRun(t, text, edit).Error; got == nil || *got != want {
				t.Errorf("%q gives %v, want %v", text, got, want)
			}
		}
	}
}

func TestBadRequestsAreAnswered(t *testing.T) {
	for _, request := range []any{"run", map[string]any{"ask": "fly"}, map[string]any{"ask": "run", "text": 7}, map[string]any{"ask": "builtin", "name": "../go.mod"}} {
		if reply, _ := ask(t.Context(), t, request); reply.Error == nil || strings.Contains(reply.Error.Message, "bug") {
			t.Errorf("%v gives %v", request, reply.Error)
		}
	}
}

func TestStepsSayWhenTheyFired(t *testing.T) {
	reply := askRun(t, `duration: 30s
sentinel: {down-after-milliseconds: 2000}
steps:
  - {at: 5s, crash: m1}
  - {after: 10s, restart: m1}
  - {when: +tilt, crash: s1}
`, nil)
	s := reply.Steps
	if len(s) != 3 || s[0] != (step{0, scenarios.Crash, "crash m1", 4, 5e6, true, true}) ||
		s[1].At < 15e6 || s[1].At > 16e6 || s[1].Draggable || s[2].Fired || s[2].Draggable || s[2].Line != 6 {
		t.Errorf("steps are %+v", s)
	}
}

func TestAHeavyRunTellsItsProgressAndStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var lines []string
	err := New("", "").Ask(ctx, []byte(`{"ask": "run", "text": "duration: 30d"}`), writerFunc(func(line []byte) {
		lines = append(lines, string(line))
		cancel()
	}))
	if err != nil || len(lines) < 2 || !strings.HasPrefix(lines[0], `{"progress":`) || !strings.Contains(lines[len(lines)-1], "canceled") {
		t.Errorf("got %q and %v", lines, err)
	}
}

func TestARunTooLongForAPageIsRefusedEarly(t *testing.T) {
	plan, err := load("duration: 1d\nsteps: [{every: 60s, restart: s1}]")
	if err == nil {
		_, err = explore.Guard(0, func() (any, error) { return simulate(t.Context(), plan, 100, func(any) {}), nil })
	}
	if err == nil || !strings.Contains(err.Error(), "has over 100 events") {
		t.Errorf("got %v", err)
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(line []byte) (int, error) {
	f(line)
	return len(line), nil
}

const withSecrets = `# The old password was hunter0.
description: Moves from hunter1 to "hunter2".
duration: 30s
cluster: {clients: 1}
redis:
  requirepass: hunter1
  masterauth: hunter1
  tls-key-file-pass: hunter5
  user: [app on >hunter3 ~* +@all]
  rename-command: FLUSHALL hunter6
sentinel: {auth-pass: hunter1, sentinel-pass: hunter7, down-after-milliseconds: 2000}
steps:
  - {at: 2s, command: ACL SETUSER default >hunter2, node: [m1, r1]}
  - {at: 3s, command: SENTINEL SET mymaster auth-pass hunter2, node: [s1, s2]}
  - {at: 4s, command: CONFIG SET masterauth hunter4, node: r2}
  - {at: 5s, restart: c1, set: {password: hunter2}}
  - {at: 9s, crash: m1}
`

func TestTheShareableTextHoldsNoPassword(t *testing.T) {
	for _, text := range []string{
		withSecrets,
		"duration: 5s\nredis:\n  # requirepass: hunter1\n  hz: 10\n",
		"# from redis://:hunter1@cache\nduration: 5s\n",
		"duration: 5s\nredis: {<<: {requirepass: hunter1}, requirepass: \"\"}\n",
	} {
		reply := askRun(t, text, set("seed", "3"))
		if reply.Error != nil {
			t.Fatal(reply.Error)
		}
		shown := []string{reply.Shareable}
		for _, step := range reply.Steps {
			shown = append(shown, step.Text)
		}
		if all := strings.Join(shown, "\n"); strings.Contains(all, "hunter") || !strings.Contains(reply.Text, "hunter1") {
			t.Errorf("shared:\n%s\nkept:\n%s", all, reply.Text)
		}
		if digest := digestOf(t, reply.Shareable); digest != reply.Digest {
			t.Errorf("the shareable text gives %s, want %s:\n%s", digest, reply.Digest, reply.Shareable)
		}
	}
	if text := "# A comment.\nduration: 5s\n"; askRun(t, text, nil).Shareable != text {
		t.Error("a text without secrets was changed")
	}
}

const withGroups = `duration: 20s
groups:
  cache: {count: 2}
  queue: {replicas: 1, clients: 1, sentinel: {quorum: 3}}
nodes:
  queue-c1: {kind: jedis}
`

func TestSettingsShowWhatHolds(t *testing.T) {
	got := map[string]setting{}
	for _, s := range askRun(t, withGroups, nil).Settings {
		if got[s.Path] = s; s.Doc == "" || s.Value == "" {
			t.Errorf("%+v has no value or no description", s)
		}
		if changed, err := set(s.Path, s.Value).Apply(withGroups); err != nil || digestOf(t, changed) != digestOf(t, withGroups) {
			t.Errorf("setting %s to the %s that is shown gives another run, or %v", s.Path, s.Value, err)
		}
	}
	if got["groups.queue.sentinel.quorum"].Value != "3" || got["groups.queue.replicas"].Scope != "queue" ||
		!slices.Equal(got["nodes.queue-c1.kind"].Choices, scenarios.ClientKinds) {
		t.Errorf("settings are %+v", got)
	}
}

func TestEachOfferedActionIsTaken(t *testing.T) {
	const text = "duration: 60s\ncluster: {clients: 1}\nworkloads: {cache: {pods: [[m1, s1], [r1, s2]]}}\n"
	reply := askRun(t, text, nil)
	for _, n := range reply.Nodes {
		inPod := slices.Contains([]string{"m1", "s1", "r1", "s2"}, n.Name)
		if slices.Contains(n.Actions, scenarios.DeletePod) != inPod || slices.Contains(n.Actions, scenarios.Busy) != (n.Kind == "data") ||
			slices.Contains(n.Commands, "SENTINEL FAILOVER mymaster") != (n.Kind == "sentinel") {
			t.Errorf("%s is offered %v and %q", n.Name, n.Actions, n.Commands)
		}
		for _, name := range n.Actions {
			edit := add(5, name, n.Name)
			switch a := reply.Actions[slices.IndexFunc(reply.Actions, func(a action) bool { return a.Action == name })]; {
			case a.Needs == "for":
				edit.Add.For = 1e6
			case a.Needs == "by":
				edit.Add.By = -1e6
			case a.Takes == "command":
				edit.Add.Command = n.Commands[0]
			}
			if _, err := edit.Apply(text); err != nil {
				t.Errorf("%s on %s: %v", name, n.Name, err)
			}
		}
	}
}
