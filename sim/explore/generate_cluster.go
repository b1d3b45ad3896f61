package explore

import (
	"fmt"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// Cluster draws a healthy cluster and its settings, as a scenario without steps. Its time-outs are
// short, so that much happens in little simulated time.
func (s Space) Cluster(chooser Chooser) *scenarios.Scenario {
	c := clusterDraw{dice: dice{chooser}, Scenario: &scenarios.Scenario{
		Duration: time.Minute,
		Sentinel: scenarios.Settings{}, Redis: scenarios.Settings{}, Client: scenarios.Settings{},
	}}
	if s.Stageable {
		c.stageable()
	} else {
		c.anyCluster()
	}
	dropEmptySettings(c.Scenario)
	return c.Scenario
}

// dropEmptySettings keeps empty sections out of the scenario's file.
func dropEmptySettings(scenario *scenarios.Scenario) {
	for _, settings := range []*scenarios.Settings{&scenario.Sentinel, &scenario.Redis, &scenario.Client} {
		if len(*settings) == 0 {
			*settings = nil
		}
	}
	if len(scenario.Nodes) == 0 {
		scenario.Nodes = nil
	}
}

func (c *clusterDraw) anyCluster() {
	if version := pick(c.dice, sentinel.Versions...); version != sentinel.Redis8 {
		c.Version = version.String()
	}
	c.size(pick(c.dice, 3, 3, 3, 3, 3, 5, 5, 2, 4, 1), pick(c.dice, 2, 2, 2, 1, 1, 3), pick(c.dice, 0, 1, 1, 2), c.oneIn(10))
	c.ColdStart = c.oneIn(16)
	c.sentinelSettings()
	c.dataSettings()
	c.clientSettings()
	c.access()
	c.placement()
	c.network()
}

type clusterDraw struct {
	dice
	*scenarios.Scenario
	sentinels, data, clients []string
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

func (c *clusterDraw) size(sentinels, replicas, clients int, twoGroups bool) {
	c.Cluster = scenarios.Cluster{Sentinels: scenarios.Count(sentinels), Replicas: scenarios.Count(replicas)}
	if clients > 0 {
		c.Cluster.Clients = scenarios.Count(clients)
	}
	c.sentinels = numbered("s", sentinels)
	prefixes := []string{""}
	if twoGroups {
		c.Groups, prefixes = []scenarios.Group{{Name: "a"}, {Name: "b"}}, []string{"a-", "b-"}
	}
	for _, prefix := range prefixes {
		c.data = append(append(c.data, prefix+"m1"), numbered(prefix+"r", replicas)...)
		c.clients = append(c.clients, numbered(prefix+"c", clients)...)
	}
}

// maybe gives a setting one of the values, once in so many times.
func (c *clusterDraw) maybe(odds int, settings scenarios.Settings, name string, values ...string) bool {
	chosen := c.oneIn(odds)
	if chosen {
		settings[name] = pick(c.dice, values...)
	}
	return chosen
}

// override is maybe for each of some nodes.
func (c *clusterDraw) override(odds int, nodes []string, name string, values ...string) {
	for _, node := range nodes {
		if !c.oneIn(odds) {
			continue
		}
		if c.Nodes == nil {
			c.Nodes = map[string]scenarios.Settings{}
		}
		if c.Nodes[node] == nil {
			c.Nodes[node] = scenarios.Settings{}
		}
		c.Nodes[node][name] = pick(c.dice, values...)
	}
}

func (c *clusterDraw) stageable() {
	c.size(pick(c.dice, 3, 3, 5), pick(c.dice, 2, 2, 3), pick(c.dice, 1, 2), false)
	c.Sentinel["down-after-milliseconds"] = pick(c.dice, "2000", "1000", "3000")
	c.Sentinel["failover-timeout"] = pick(c.dice, "10000", "5000")
	c.maybe(4, c.Sentinel, "parallel-syncs", "2")
	if c.maybe(4, c.Redis, "min-replicas-to-write", "1") {
		c.Redis["min-replicas-max-lag"] = pick(c.dice, "2", "5")
	}
	c.override(5, c.data[1:], "replica-priority", "10", "0")
	c.override(2, c.clients[1:], "kind", "pinned")
}

func (c *clusterDraw) sentinelSettings() {
	c.Sentinel["down-after-milliseconds"] = pick(c.dice, "1000", "2000", "500", "3000", "5000")
	c.Sentinel["failover-timeout"] = pick(c.dice, "5000", "3000", "2000", "12000")
	if c.oneIn(3) {
		c.Sentinel["quorum"] = strconv.Itoa(1 + c.IntN(len(c.sentinels)))
	}
	c.maybe(4, c.Sentinel, "parallel-syncs", "2", "3")
	c.maybe(24, c.Sentinel, "stale-sentinels", "1", "2")
	c.maybe(24, c.Sentinel, "notification-script", "/bin/notify")
	c.maybe(10, c.Sentinel, "save-time", "5ms", "40ms")
	if c.Version != sentinel.Redis62.String() {
		c.maybe(8, c.Sentinel, "master-reboot-down-after-period", "1000", "100")
	}
	c.override(16, c.sentinels, "down-after-milliseconds", "700", "4000")
}

// access draws passwords, renames and announced addresses that fit each other. See mistake for the rest.
func (c *clusterDraw) access() {
	if c.maybe(10, c.Redis, "requirepass", "secret") {
		c.Sentinel["auth-pass"], c.Redis["masterauth"] = "secret", "secret"
	}
	c.maybe(12, c.Sentinel, "requirepass", "other-secret")
	if c.maybe(12, c.Redis, "rename-command", "CONFIG HIDDEN", "SLAVEOF HIDDEN", "CLIENT HIDDEN INFO SHOWN") {
		c.Sentinel["rename-command"] = c.Redis["rename-command"]
	}
	for _, node := range c.sentinels {
		c.override(24, []string{node}, "announce-ip", node)
	}
	for _, node := range c.data {
		c.override(24, []string{node}, "replica-announce-ip", node)
	}
}

func (c *clusterDraw) dataSettings() {
	if c.maybe(4, c.Redis, "min-replicas-to-write", "1", "2") {
		c.maybe(2, c.Redis, "min-replicas-max-lag", "2", "5")
	}
	c.maybe(5, c.Redis, "appendonly", "yes")
	c.maybe(5, c.Redis, "save", "5 1", "3600 1")
	c.maybe(4, c.Redis, "repl-diskless-sync", "no", "yes")
	c.maybe(4, c.Redis, "repl-diskless-sync-delay", "0", "1")
	c.maybe(6, c.Redis, "repl-backlog-size", "16kb")
	c.maybe(6, c.Redis, "repl-timeout", "15")
	c.maybe(12, c.Redis, "replica-serve-stale-data", "no")
	c.maybe(8, c.Redis, "data-size", "50mb", "500mb")
	c.maybe(8, c.Redis, "busy-reply-threshold", "500")
	c.override(6, c.data, "replica-priority", "10", "0", "200")
	c.override(32, c.data, "config-writable", "no")
	c.override(48, c.data, "replica-read-only", "no")
}

func (c *clusterDraw) clientSettings() {
	if len(c.clients) == 0 {
		return
	}
	c.Client["write-every"] = pick(c.dice, "500ms", "1s", "200ms")
	c.maybe(8, c.Client, "wait-replicas", "1")
	c.override(2, c.clients, "kind", scenarios.ClientKinds...)
}

// placement deals the servers out to hosts, to zones or to both.
func (c *clusterDraw) placement() {
	deal := func(prefix string, count int, lists ...[]string) []scenarios.Place {
		places := make([]scenarios.Place, count)
		for i := range places {
			places[i].Name = fmt.Sprint(prefix, i+1)
		}
		for _, list := range lists {
			for i, member := range list {
				places[i%count].Members = append(places[i%count].Members, member)
			}
		}
		return places
	}
	members := [][]string{c.data, c.sentinels}
	room := max(len(c.data), len(c.sentinels))
	if c.oneIn(5) {
		room = min(room, pick(c.dice, 3, 2))
		c.Hosts = deal("host", room, members...)
		members = [][]string{numbered("host", room)}
	}
	if c.oneIn(6) {
		c.Zones = deal("zone", min(room, pick(c.dice, 2, 3)), members...)
		c.Network.CrossZone.Latency = new(pick(c.dice, time.Millisecond, 30*time.Millisecond))
	}
}

func (c *clusterDraw) network() {
	if c.oneIn(3) {
		c.Network.Latency = new(pick(c.dice, 2*time.Millisecond, 10*time.Millisecond, 40*time.Millisecond))
	}
	if c.oneIn(6) {
		c.Network.Jitter = new(pick(c.dice, time.Millisecond, 20*time.Millisecond))
	}
	if c.oneIn(12) {
		c.DNS = &scenarios.DNS{Lookup: new(pick(c.dice, 0, time.Millisecond))}
		c.Sentinel["resolve-hostnames"], c.Sentinel["announce-hostnames"] = "yes", "yes"
	}
}
