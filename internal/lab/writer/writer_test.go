package writer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
)

func clientWith(t *testing.T, settings string) *scenarios.Node {
	t.Helper()
	scenario, err := scenarios.Parse("f.yaml", []byte("duration: 1s\ncluster: {clients: 1}\nclient: {"+settings+"}"))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return &plan.Nodes[plan.Groups[0].Clients[0]]
}

func TestEveryKindHasARealClient(t *testing.T) {
	for _, name := range scenarios.ClientKinds {
		if kinds[name].open == nil && kinds[name].language == nil {
			t.Errorf("%s has none", name)
		}
	}
}

func TestADriverGetsOnlyWhatTheScenarioSets(t *testing.T) {
	for settings, want := range map[string]string{
		"kind: jedis": ``,
		"kind: jedis, timeout: 1500ms, connect-timeout: none": `"timeout":1500,"connectTimeout":0,`,
		"kind: redisson, max-backoff: 3s":                     `"backoff":1000,"maxBackoff":3000,`,
		"kind: redis-py, timeout: 100us":                      `"timeout":1,`,
		"kind: node-redis, retries: 0, password: p":           `"password":"p","retries":0,`,
	} {
		node := clientWith(t, settings)
		line, err := json.Marshal(settingsOf(&Job{ClientConfig: *node.Client, Set: slices.Collect(maps.Keys(node.Settings))}))
		if _, got, _ := strings.Cut(string(line), `"group":"",`); err != nil || got != want+`"waitTimeout":0}` {
			t.Errorf("%s gives %s (%v), want %s", settings, got, err, want)
		}
	}
}

func TestWhatALibraryCannotDoIsRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"kind: jedis, retries: 2":       "no setting retries; it takes connect-timeout, ",
		"kind: ioredis, subscribe: one": "all sentinels or to none",
		"kind: lettuce":                 "not run with TLS",
	} {
		if err := Check(clientWith(t, settings), true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", settings, err, want)
		}
	}
}

func TestAMissingLibraryOrToolIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := Installed("redisson", t.TempDir()); err == nil || !strings.Contains(err.Error(), "--install") {
		t.Errorf("with no library: %v", err)
	}
	if err := Install(t.Context(), "redisson", t.TempDir(), t.Output()); err == nil || !strings.Contains(err.Error(), "needs mvn") {
		t.Errorf("with no Maven: %v", err)
	}
}
