package lab

import (
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
)

func TestStageable(t *testing.T) {
	for text, want := range map[string]string{
		"steps: [{at: 1s, crash: current-master}, {when: +odown, pause: event-node, for: 1s}]":      "",
		"cluster: {clients: 1}\nclient: {kind: go-redis, retries: 0}":                               "",
		"cluster: {clients: 1}\nclient: {kind: jedis, retries: 1}":                                  "c1: the real jedis client has no setting retries",
		"cluster: {clients: 1}\nclient: {subscribe: all}":                                           "c1: the real sentinel client has no setting subscribe",
		"cluster: {clients: 1}\nclient: {value-size: 1mb}":                                          "c1: a real client may write 64mb",
		"cluster: {clients: 1}\nclient: {write-every: 1ms}":                                         "c1: a real client writes every 10ms",
		"cluster: {replicas: 40, sentinels: 30}":                                                    "71 nodes",
		"nodes: {r1: {data-size: 1gb}}":                                                             "r1: data-size",
		"steps: [{at: 1s, restart: r1, set: {load-rate: 1mb}}]":                                     "step 1",
		"sentinel: {save-time: 5ms}":                                                                "s3: save-time",
		"dns: {failure-time: 40s}":                                                                  "dns: a real look-up",
		"nodes: {r1: {appendonly: yes}}\nsteps: [{at: 1s, fail-disk: m1, for: 1s}]":                 "",
		"nodes: {r1: {appendonly: yes}}\nsteps: [{at: 1s, fail-disk: current-master, for: 1s}]":     "append-only",
		"steps: [{at: 1s, command: SENTINEL SET mymaster Notification-Script /bin/true, node: s1}]": "would run the script",
	} {
		scenario, err := scenarios.Parse("test.yaml", []byte("duration: 10s\n"+text))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := scenario.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		if err := Stageable(plan); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}
