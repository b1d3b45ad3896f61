package postmortem

import (
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/scenarios"
)

// Configured is what config files say of the incident's group.
type Configured struct {
	Sentinel, Redis     scenarios.Settings
	Sentinels, Replicas int
}

// carried are the data nodes' directives that change how a failover goes. The rest say who can connect,
// and the logs show that they could.
var carried = []string{
	"min-replicas-to-write", "min-replicas-max-lag", "replica-priority", "replica-read-only", "replica-serve-stale-data", "repl-timeout", "repl-ping-replica-period",
	"repl-backlog-size", "repl-diskless-sync", "repl-diskless-sync-delay", "client-output-buffer-limit", "save", "appendonly", "appendfsync", "tcp-keepalive",
}

// Configure takes the settings of one group from an imported plan: of the group with that name, or of
// the only one. It gives nil if there is neither. Without sentinelFiles, the plan only assumes the sentinels.
func Configure(plan *scenarios.Plan, group string, sentinelFiles bool) *Configured {
	index := slices.IndexFunc(plan.Groups, func(g scenarios.GroupPlan) bool { return g.Name == group })
	if index < 0 && len(plan.Groups) > 1 {
		return nil
	}
	g := plan.Groups[max(index, 0)]
	c := &Configured{Sentinel: scenarios.Settings{}, Replicas: len(g.Replicas)}
	for _, name := range carried {
		value, given := plan.Nodes[g.Master].Settings[name]
		if given && !slices.ContainsFunc(g.Replicas, func(i int) bool { return plan.Nodes[i].Settings[name] != value }) {
			c.Redis = withSetting(c.Redis, name, value)
		}
	}
	for _, node := range plan.Nodes {
		if node.Sentinel == nil || !sentinelFiles {
			continue
		}
		for _, watch := range node.Sentinel.Watches {
			if watch.Group == max(index, 0) && len(c.Sentinel) == 0 {
				c.Sentinel[quorum], c.Sentinel["parallel-syncs"] = strconv.Itoa(watch.Quorum), strconv.Itoa(watch.ParallelSyncs)
				c.Sentinel[downAfter], c.Sentinel[failoverTimeout] = strconv.FormatInt(int64(watch.DownAfter), 10), strconv.FormatInt(int64(watch.FailoverTimeout), 10)
				if watch.RebootDownAfter > 0 {
					c.Sentinel["master-reboot-down-after-period"] = strconv.FormatInt(int64(watch.RebootDownAfter), 10)
				}
			}
			c.Sentinels += oneIf(watch.Group == max(index, 0))
		}
	}
	return c
}
