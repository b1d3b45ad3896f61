package scenarios_test

import (
	"cmp"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
)

// trial is a variation of an incident: changes as for --set, and what must then hold.
type trial struct {
	name   string
	set    []string
	expect string  // empty: the incident's own, which state its failure
	share  percent // zero: always
	large  bool
}

var asReported = trial{name: "as reported"}

func (tr trial) on(share percent) trial {
	tr.share = share
	return tr
}

func (tr trial) costly() trial {
	tr.large = true
	return tr
}

var allSeeds = flag.Bool("all-seeds", false, "run the trials with 100 groups over 100 seeds too, and not 3")

func (tr trial) seeds() int {
	if tr.large && !*allSeeds {
		return 3
	}
	return 100
}

func with(name, expect string, set ...string) trial {
	return trial{name: name, set: set, expect: expect}
}

const promptFailover = "{failovers: 1, failover-time: {max: 8s}}"

var incidents = map[string][]trial{
	"minority-master": {
		asReported,
		with("two replicas to write bound the loss", "{clients: {c1: {lost-writes: {min: 80, max: 125}}}}", "redis.min-replicas-to-write=2"),
		with("one does not", "", "redis.min-replicas-to-write=1"),
	},
	"clusters-merge": {
		asReported,
		with("a password of its own", "{groups: {blog: {master: blog-m1, lost-writes: 0, converges: 20s}}, events: [{event: +fix-slave-config, never: true}]}",
			"groups.blog.redis.requirepass=blog", "groups.blog.redis.masterauth=blog", "groups.blog.sentinel.auth-pass=blog"),
		with("a port of its own", "{groups: {blog: {master: blog-m1, lost-writes: 0, converges: 20s}}}", "groups.blog.redis.port=6380"),
		with("another name leaves a fight for the replica", "{groups: {blog: {master: blog-m1, lost-writes: 0}}, events: [{event: +fix-slave-config, group: shop}]}",
			"groups.blog.master-name=blog"),
	},
	"prestop-loses-writes": {
		// Now and then the pod's sentinel stops before it has told the others, and the failover comes to nothing.
		asReported.on(percent{85, 100}),
		with("a pause first", "{failovers: 1, lost-writes: 0, write-outage: {max: 4s}}",
			"workloads.redis-node.redis.preStop=pause-and-failover", "workloads.redis-node.sentinel.preStop=wait").on(nearlyAlways),
	},
	"pod-returns-empty": {
		asReported,
		with("a claim", "{lost-writes: 0}", "workloads.valkey-node.redis.storage=claim"),
		with("the chart's hooks", "{failovers: 1, lost-writes: 0}", "workloads.valkey-node.redis.preStop=null", "workloads.valkey-node.sentinel.preStop=null"),
	},
	"dead-node": {
		asReported,
		with("no reset", "{failovers: 1, write-outage: {max: 70s}, settles: true}", "workloads.redis-node.scripts.resetPeers=false", "duration=200s").on(nearlyAlways),
	},
	"master-pod-deleted-often": {
		asReported.on(percent{85, 100}),
		with("fixed ids", "{failovers: 5, write-outage: {max: 8s}}", "workloads.redis.scripts.sentinelId=fixed").on(percent{85, 100}),
	},
	"two-boxes": {
		asReported,
		with("a third sentinel", "{failovers: 1, master: r1}", "cluster.sentinels=3", "sentinel.quorum=2"),
	},
	"ghost-sentinels": {
		with("a round is lost", "{events: [-failover-abort-not-elected, {event: +elected-leader, never: true}]}", "duration=140s").on(percent{20, 90}),
		with("only the newest sentinel can win", "{events: [{event: +elected-leader, node: s1, never: true}, {event: +elected-leader, node: s2, never: true}]}", "duration=180s"),
		with("ids that survive", promptFailover, "steps.0.disk=kept", "duration=135s").on(nearlyAlways),
		with("a reset of each", promptFailover, "duration=135s",
			"steps.2={at: 40s, command: SENTINEL RESET *, node: s1}",
			"steps.3={at: 70s, command: SENTINEL RESET *, node: s2}",
			"steps.4={at: 100s, command: SENTINEL RESET *, node: s3}").on(nearlyAlways),
	},
	"cloned-myid": {
		asReported,
		with("two of three", "{events: [{event: +sentinel-address-switch, node: s3, count: {min: 10}}]}", "nodes.s3.myid=other"),
		with("distinct ids", promptFailover, "sentinel.myid=null").on(nearlyAlways),
	},
	"empty-master-returns": {
		asReported,
		with("the reboot period does not help", "{lost-writes: {min: 145}}", "sentinel.master-reboot-down-after-period=5000"),
		with("kept down", "{master: r1, lost-writes: {max: 1}}", "steps.1.at=45s").on(nearlyAlways),
	},
	"loading-master": {
		asReported,
		with("the reboot period", "{master: r1, lost-writes: {max: 1}, failover-time: {max: 60s}}", "sentinel.master-reboot-down-after-period=5000", "duration=80s"),
	},
	"manual-failover-loses-writes": {
		asReported,
		with("a subscription shortens the window", "{lost-writes: {min: 1, max: 20}}", "client.subscribe=all").on(percent{50, 100}),
		with("a pause does not help a client that waits", "", "client.kind=lettuce", "expect.events=null",
			"steps.1={at: 4.9s, command: CLIENT PAUSE 15000 WRITE, node: m1}"),
		with("a master that steps down first", "{failovers: 1, lost-writes: 0}", "client.kind=lettuce",
			"steps.1={at: 4.8s, command: CONFIG SET min-replicas-to-write 99, node: m1}",
			"steps.2={at: 4.9s, command: REPLICAOF m1 6379, node: m1}"),
		with("a coordinated failover", "{failovers: 1, lost-writes: 0}", "version=valkey", "steps.0.command=SENTINEL FAILOVER mymaster COORDINATED"),
	},
	"client-waits-on-hung-master": {
		asReported.on(nearlyAlways),
		with("a subscription", "{write-outage: {max: 10s}}", "client.subscribe=all", "duration=30s").on(nearlyAlways),
		with("a time-out", "{write-outage: {max: 12s}}", "client.timeout=1s", "client.close-on-timeout=yes", "duration=30s").on(nearlyAlways),
	},
	"dns-tilt": {
		asReported,
		with("IP addresses", "{failovers: 1, events: [{event: +tilt, never: true}]}", "dns=null"),
		with("quick failures", "{failovers: 1, events: [{event: +tilt, never: true}]}", "dns.failure-time=5ms").on(nearlyAlways),
	},
	"reset-blind-window": {
		asReported.on(nearlyAlways),
		with("no reset", "{failovers: 1}", "steps.3=null", "duration=120s").on(nearlyAlways),
		with("resets 30 s apart", "{failovers: 1}", "duration=10m", `steps=[
			{at: 11s, command: SENTINEL RESET mymaster, node: s1}, {at: 41s, command: SENTINEL RESET mymaster, node: s2},
			{at: 71s, command: SENTINEL RESET mymaster, node: s3}, {at: 75s, power-off: m1}]`).on(percent{70, 100}),
	},
	"only-the-replica-returns": {
		asReported,
		with("a restarted replica is eligible", "{master: r1, clients: {c2: {lost-writes: 0}}, events: [{event: +promoted-slave, before: 60s}]}", "nodes.r1.replica-priority=100"),
		with("even an empty one", "{master: r1, lost-writes: {min: 45}}", "nodes.r1.replica-priority=100", "steps.1.disk=wiped"),
		with("the sentinels are told", "{master: r1, clients: {c2: {lost-writes: 0}}}",
			"steps.5={at: 61s, command: SENTINEL REMOVE mymaster, node: all-sentinels}",
			"steps.6={at: 62s, command: SENTINEL MONITOR mymaster r1 6379 2, node: all-sentinels}"),
	},
	"replication-loop": {
		asReported.on(nearlyAlways),
		with("with no eligible replica it lasts", "{master: r2, no-master: {min: 200s}, events: [-failover-abort-no-good-slave]}", "nodes.r1.replica-priority=0"),
		with("a file that records the promotion", "{write-outage: {max: 140s}, events: [{event: +odown, after: 180s, never: true}]}", "steps.4.config=rewritten"),
	},
	"master-returns-at-new-address": {
		asReported.on(nearlyAlways),
		with("a stable address", "{two-masters: {max: 30s}}", "steps.1.address=null"),
		with("a start as replica", "{two-masters: 0}", "steps.1.set.replicaof=current-master").on(nearlyAlways),
	},
	"split-vote": {
		with("the vote splits", "{failovers: 0, events: [{event: -failover-abort-not-elected, count: {min: 2}}]}", "duration=22s").on(percent{10, 90}),
		with("closer sentinels", "{failovers: 1}", "duration=14s", "network.cross-zone.latency=1ms").on(percent{90, 100}),
	},
	"renamed-config-command": {
		asReported.on(nearlyAlways),
		with("the sentinels are told", promptFailover, "sentinel.rename-command=CONFIG renamed-1", "duration=20s").on(nearlyAlways),
	},
	"missed-switch-message": {
		asReported,
		with("it asks again", "{write-outage: {max: 55s}}", "client.ask-on-subscribe=yes"),
	},
	"many-groups-one-epoch": {
		with("some groups are late", "{events: [-failover-abort-not-elected]}", "duration=50s").on(percent{60, 100}).costly(),
		with("one master alone", "{failovers: 1}", "duration=36s", "steps.0.power-off=shard1-m1").on(percent{80, 100}).costly(),
	},
	"unreachable-announced-address": {
		asReported.on(nearlyAlways),
		with("the sentinels' own addresses", "{events: [{event: +sdown, subject: m1}, {event: +odown, never: true}]}",
			"nodes={s1: {announce-ip: 172.17.0.4}, s2: {announce-ip: 172.17.0.5}, s3: {announce-ip: 172.17.0.6}}"),
		with("reachable addresses", promptFailover, "nodes=null").on(nearlyAlways),
	},
	"slow-command-failover": {
		asReported.on(nearlyAlways),
		with("a longer down-after", "{lost-writes: 0, events: [{event: +sdown, never: true}]}", "sentinel.down-after-milliseconds=15000"),
	},
}

func TestIncidentsAndTheirFixes(t *testing.T) {
	for name, trials := range incidents {
		for _, tr := range trials {
			t.Run(name+"/"+tr.name, func(t *testing.T) {
				t.Parallel()
				sweep(t, edited(t, name, tr.expect, tr.set...), tr.seeds(), sim.Options{}).hold(t, cmp.Or(tr.share, always))
			})
		}
	}
}

// Both reports show a candidate that has three votes, a majority of the living, and gives up.
func TestCandidatesAbortWithEnoughVotes(t *testing.T) {
	for name, duration := range map[string]string{"ghost-sentinels": "140s", "many-groups-one-epoch": "50s"} {
		world := sim.New(resolve(t, edited(t, name, "null", "duration="+duration)), 1, sim.Options{})
		found := false
		for seed := uint64(1); seed <= 20 && !found; seed++ {
			world.Reset(seed)
			for _, abort := range eventsOf(world.Finish(), sentinel.AbortNotElected) {
				candidate, _ := world.Node(abort.Node)
				others := func(b sentinel.Ballot) bool { return b.For != candidate.Sentinel.ID }
				found = found || 1+len(slices.DeleteFunc(slices.Clone(abort.Raw.Why.Ballots), others)) >= 3
			}
		}
		check(t, name, found, true)
	}
}

func TestIncidentsCreditTheirReports(t *testing.T) {
	docs := readText(t, "../docs/incidents.md")
	for name := range incidents {
		first, _, _ := strings.Cut(readText(t, "builtin/"+name+".yaml"), "\n")
		_, link, found := strings.Cut(strings.TrimSpace(first), "https://")
		if !found || !strings.Contains(docs, link) || !strings.Contains(docs, "`"+name+"`") {
			t.Errorf("%s must start with a link to its report, and docs/incidents.md must give both", name)
		}
	}
}
