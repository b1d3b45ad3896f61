package scenarios_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim"
)

// Each document of testdata/upstream.yaml is one case, and runs on the set-up that the suites share.
func TestUpstreamCases(t *testing.T) {
	const setUp = `
cluster: {replicas: 4, sentinels: 5}
sentinel: {quorum: 3, down-after-milliseconds: 2000, failover-timeout: 10000, parallel-syncs: 10}
`
	shared := parse(t, "duration: 1s"+setUp)
	for _, text := range strings.Split(readText(t, "testdata/upstream.yaml"), "\n---")[1:] {
		s := parse(t, text)
		s.Cluster.Replicas, s.Cluster.Sentinels = shared.Cluster.Replicas, shared.Cluster.Sentinels
		own := s.Sentinel
		s.Sentinel = maps.Clone(shared.Sentinel)
		maps.Copy(s.Sentinel, own)
		t.Run(s.Name, func(t *testing.T) { sweep(t, s, 10, sim.Options{}).hold(t, always) })
	}
}

func TestUpstreamHiddenReplicas(t *testing.T) {
	result, err := sim.Run(parse(t, `
duration: 30s
cluster: {replicas: 4}
steps:
  - {at: 0s, every: 14s, command: SENTINEL REPLICAS mymaster, node: s1}
  - {at: 1s, command: CONFIG SET replica-announced no, node: [r1, r2]}
  - {at: 15s, command: CONFIG SET replica-announced yes, node: [r1, r2]}
`))
	if err != nil {
		t.Fatal(err)
	}
	var listed []int
	for _, reply := range result.Replies {
		if reply.Node == "s1" {
			listed = append(listed, strings.Count(strings.Join(reply.Lines, " "), "master-link-status"))
		}
	}
	check(t, "replicas listed", listed, []int{4, 2, 4})
}
