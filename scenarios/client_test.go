package scenarios

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

func clientFrom(t *testing.T, text string) (*ClientConfig, error) {
	t.Helper()
	scenario, err := Parse("client.yaml", []byte("duration: 1s\ncluster: {clients: 1}\n"+text))
	if err != nil {
		return nil, err
	}
	plan, err := scenario.Resolve()
	if err != nil {
		return nil, err
	}
	return plan.Nodes[len(plan.Nodes)-1].Client, nil
}

func TestClientSettingsOverrideThePresetFromAnyLevel(t *testing.T) {
	for _, text := range []string{
		"client: {backoff: 7ms, timeout: none}\nnodes: {c1: {kind: go-redis}}",
		"client: {kind: Go-Redis}\nnodes: {c1: {backoff: 7ms, timeout: 0}}",
		"client: {kind: jedis, backoff: 7ms}\nnodes: {c1: {kind: go-redis, timeout: None}}",
	} {
		want := clientPreset("go-redis")
		want.Backoff.Base, want.Timeout = 7*time.Millisecond, 0
		if got, err := clientFrom(t, text); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s\ngives %+v, %v\nwant %+v", text, got, err, want)
		}
	}
}

func TestBadClientSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"kind: goredis":      "go-redis",
		"timeout: 5":         "needs a unit",
		"keepalive: 30s":     "such as 30s 5s 3",
		"keepalive: 30 5 3":  "such as 30s 5s 3",
		"retries: -1":        "from 0 to",
		"subscribe: yes":     "all",
		"sentinels: [s1,r1]": "r1",
		"pinned-to: s1":      "s1",
		"write-every: 1us":   "100us",
	} {
		if _, err := clientFrom(t, "client: {"+setting+"}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", setting, err, want)
		}
	}
}

// Giving a kind the default that the manual lists for it must change nothing.
func TestTheManualHasEachClientSettingAndItsDefaults(t *testing.T) {
	manual, err := os.ReadFile("../docs/clients.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range clientSettings.names() {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
	_, table, _ := strings.Cut(strings.NewReplacer("`", "", "\r", "").Replace(string(manual)), "| setting | sentinel |")
	table, _, _ = strings.Cut("| setting | sentinel |"+table, "\n\n")
	rows := strings.Split(table, "\n")
	cells := func(row string) []string { return strings.Split(strings.Trim(row, "| "), " | ") }
	for _, row := range rows[2:] {
		for i, kind := range cells(rows[0])[1:] {
			name, value, config := cells(row)[0], cells(row)[i+1], clientPreset(kind)
			if value == "as timeout" {
				continue
			}
			if err := clientSettings.find(name).apply(&config, value); err != nil || !reflect.DeepEqual(config, clientPreset(kind)) {
				t.Errorf("%s is not %s's default %s (%v)", value, kind, name, err)
			}
		}
	}
}
