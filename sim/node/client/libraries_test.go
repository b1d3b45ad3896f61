package client_test

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/record"
)

func TestLibrariesAfterAFault(t *testing.T) {
	const silentSentinel = "{at: 5s, power-off: [m1, s1]}"
	const frozenSentinel = "{at: 1s, pause: s1, for: 1m}, " + crash
	for _, c := range []struct {
		why                     string
		client, steps, duration string
		writes                  string
		shortest, longest       time.Duration
	}{
		{"go-redis makes 4 times 5 dials for each write", "kind: go-redis", crash, "",
			"acked m1, failed refused, acked new", 5 * second, 7500 * ms},
		{"go-redis sits out a reply and a dial", "kind: go-redis", powerOff, "",
			"acked m1, acked new", 10100 * ms, 10200 * ms},
		{"go-redis drops a busy connection on +switch-master", "kind: go-redis", freeze, "",
			"acked m1, acked new", 5 * second, 9 * second},
		{"go-redis stays with a silent sentinel until its pool gives up", "kind: go-redis, sentinels: [s1], pool-size: 10", silentSentinel, "2m",
			"acked m1, failed no master, acked new", 80 * second, 85 * second},
		{"but a frozen one accepts its dials", "kind: go-redis, sentinels: [s1], pool-size: 2, connect-timeout: 1s", frozenSentinel, "",
			"acked m1, failed no master", 34 * second, 35 * second},
		{"valkey-go gives WAIT no time-out", "kind: valkey-go, timeout: 1s, wait-replicas: 1, wait-timeout: 500ms", freeze, "",
			"acked m1, failed WAIT, acked new", 25 * second, 26 * second},
		{"go-redis probes once a second after its pool has given up", "kind: go-redis, pool-size: 2", crash, "",
			"acked m1, failed refused, acked new", 5 * second, 8500 * ms},
		{"Jedis follows +switch-master once its call has timed out", "kind: jedis", powerOff, "",
			"acked m1, failed timeout, acked new", 6300 * ms, 8500 * ms},
		{"Jedis never asks after an error", "kind: jedis, subscribe: none", crash, "",
			"acked m1, failed closed, failed refused", 34 * second, 35 * second},
		{"Lettuce queues, and backs off past the failover", "kind: lettuce", crash, "",
			"acked m1, acked new", 8 * second, 10 * second},
		{"Lettuce stays with a silent master until TCP gives up", "kind: lettuce", powerOff, "17m",
			"acked m1, failed timeout, acked new", 15 * minute, 17 * minute},
		{"redis-py gets no address while the master is down", "kind: redis-py", crash, "",
			"acked m1, failed refused, failed no master, acked new", 5 * second, 7500 * ms},
		{"redis-py tries a silent sentinel 11 times", "kind: redis-py", silentSentinel, "90s",
			"acked m1, failed timeout, acked new", 60 * second, 70 * second},
		{"ioredis queues, and backs off", "kind: ioredis", crash, "",
			"acked m1, acked new", 6 * second, 13 * second},
		{"ioredis fails its queue after so many reconnects", "kind: ioredis, retries: 3", crash, "",
			"acked m1, failed refused, acked new", 6 * second, 13 * second},
		{"ioredis asks the sentinels in turn, and waits for ever on a frozen one", "kind: ioredis", "{at: 1s, pause: s3, for: 1m}, " + crash, "",
			"acked m1", 34 * second, 35 * second},
		{"ioredis waits out a frozen master", "kind: ioredis", freeze, "50s",
			"acked m1, lost m1, acked new", 24900 * ms, 25100 * ms},
		{"but not with its failover detector", "kind: ioredis, subscribe: all", freeze, "",
			"acked m1, acked new", 7500 * ms, 10 * second},
		{"nor with a time-out that closes", "kind: ioredis, timeout: 1s, close-on-timeout: yes", freeze, "",
			"acked m1, failed timeout, acked new", 5 * second, 11 * second},
		{"a time-out that keeps the connection does not help", "kind: ioredis, timeout: 1s", freeze, "50s",
			"acked m1, failed timeout, lost m1, acked new", 24900 * ms, 25100 * ms},
		{"ioredis's commandTimeout does not reach a frozen sentinel", "kind: ioredis, timeout: 1s", frozenSentinel, "",
			"acked m1, failed timeout", 34 * second, 35 * second},
		{"its sentinelCommandTimeout does", "kind: ioredis, sentinel-timeout: 1s", frozenSentinel, "",
			"acked m1, acked new", 5 * second, 14 * second},
		{"node-redis holds the write until the failover is over", "kind: node-redis", crash, "",
			"acked m1, acked new", 6 * second, 10100 * ms},
		{"node-redis leaves a frozen master", "kind: node-redis", freeze, "",
			"acked m1, acked new", 6 * second, 10100 * ms},
		{"node-redis waits for ever on a frozen first sentinel", "kind: node-redis", frozenSentinel, "",
			"acked m1", 34 * second, 35 * second},
		{"node-redis gives up after 17 rounds", "kind: node-redis", "{at: 5s, crash: [m1, r1, r2]}", "",
			"lost m1, failed no master", 34 * second, 35 * second},
		{"valkey-go fails each write until it hears of the switch", "kind: valkey-go", crash, "",
			"acked m1, failed closed, failed refused, acked new", 5 * second, 8500 * ms},
		{"valkey-go leaves a sentinel that answers no PING", "kind: valkey-go", frozenSentinel, "",
			"acked m1, failed closed, failed refused, acked new", 15 * second, 18 * second},
		{"MasterReplica looks 5 s after the election", "kind: lettuce-master-replica", crash, "",
			"acked m1, failed switch-master, acked new", 10 * second, 11500 * ms},
		{"a frozen old master holds up its first look", "kind: lettuce-master-replica", freeze, "",
			"acked m1, failed switch-master, acked new", 15 * second, 19 * second},
		{"Redisson polls, and sends the write again", "kind: redisson", freeze, "",
			"acked m1, acked new", 7 * second, 14 * second},
		{"without polling it never moves", "kind: redisson, ask-every: never", crash, "",
			"acked m1, failed refused", 34 * second, 35 * second},
	} {
		t.Run(c.why, func(t *testing.T) {
			story{client: c.client, steps: c.steps, duration: c.duration}.each(t, func(o outcome) {
				o.tells(c.writes)
				within(o, "the outage", o.Outage, c.shortest, c.longest)
			})
		})
	}
}

func TestKeepaliveNoticesASilentMasterOnlyWhileIdle(t *testing.T) {
	saved := 0
	story{client: "kind: lettuce, write-every: 2m", steps: "{at: 120s, power-off: m1}", duration: "5m"}.each(t, func(o outcome) {
		// The probes take up to 52 s, and a write that comes sooner suspends them.
		switch idleFor := o.Spans[0].From; {
		case idleFor > 53*second:
			saved++
			o.tells("acked m1, acked new")
		case idleFor < 26*second:
			o.tells("acked m1, failed timeout")
		}
	})
	if saved == 0 {
		t.Error("no client was idle for long enough")
	}
}

func TestOnlySubscribersLeaveAReachableOldMasterEarly(t *testing.T) {
	// s1 leads, and so switches last: once the other replica has synced.
	soon, withTheLeader, whenDemoted := [2]int64{1, 13}, [2]int64{10, 90}, [2]int64{100, 115}
	for client, lost := range map[string][2]int64{
		"kind: jedis": soon, "subscribe: all": soon, "kind: go-redis, sentinels: [s2]": soon,
		"subscribe: one": withTheLeader, "kind: go-redis, sentinels: [s1]": withTheLeader,
		"kind: sentinel": whenDemoted, "kind: lettuce": whenDemoted, "kind: redis-py": whenDemoted, "kind: ioredis": whenDemoted,
	} {
		story{client: client, steps: manual}.each(t, func(o outcome) { within(o, "lost", o.Writes.Lost, lost[0], lost[1]) })
	}
}

func TestAMissedSwitchIsMadeUpForByAskingOnSubscribe(t *testing.T) {
	const steps = "{at: 2s, partition: [[c1], [others]]}, {at: 15s, command: SENTINEL FAILOVER mymaster, node: s1}, {at: 40s, heal: all}"
	const jedis = "kind: jedis, keepalive: 5s 1s 3"
	story{client: jedis + ", ask-on-subscribe: no", steps: steps, duration: "60s"}.each(t, func(o outcome) {
		o.tells("acked m1, failed timeout, failed READONLY")
	})
	story{client: jedis, steps: steps, duration: "60s"}.each(t, func(o outcome) {
		within(o, "look-ups that changed the address", len(o.noted(record.LookedUp)), 2, 2)
		within(o, "the outage", o.Outage, 37*second, 47*second)
	})
}

func TestAStaleSentinelMovesJedisBack(t *testing.T) {
	const steps = "{at: 1s, crash: s3}, " + manual + ", {at: 20s, partition: [[s3], [m1, r1, r2, s1, s2]]}, {at: 21s, restart: s3}"
	story{client: "kind: jedis", steps: steps}.each(t, func(o outcome) { o.tells("acked m1, lost m1, acked new, failed READONLY") })
}

func TestGoRedisRetriesARefusalUnseen(t *testing.T) {
	const steps = "{at: 5s, command: CONFIG SET min-replicas-to-write 5, node: m1}, {at: 5020ms, command: CONFIG SET min-replicas-to-write 0, node: m1}"
	story{client: "kind: go-redis, write-every: 10ms", steps: steps, duration: "6s"}.each(t, func(o outcome) {
		o.tells("acked m1")
		within(o, "the outage", o.Outage, 10*ms, 100*ms)
	})
	story{client: "kind: redis-py, write-every: 10ms", steps: steps, duration: "6s"}.each(t, func(o outcome) {
		o.tells("acked m1, failed NOREPLICAS, acked m1")
	})
}

func TestIORedisGoesRoundTheSentinelsUntilOneAnswers(t *testing.T) {
	const steps = "{at: 0s, crash: [s1, s2, s3]}, {at: 20s, restart: s2}"
	story{client: "kind: ioredis, retries: 0", steps: steps}.each(t, func(o outcome) {
		o.tells("acked m1")
		within(o, "the first acknowledgement", o.Spans[0].From, 20*second, 21*second)
	})
}

func TestAnotherGroupsSwitchMovesNobody(t *testing.T) {
	const groups = "groups: {ours: {clients: [c1]}, theirs: {clients: 0}}"
	for _, client := range []string{"kind: ioredis, subscribe: all", "kind: go-redis", "kind: node-redis", "kind: lettuce-master-replica"} {
		story{client: client, steps: "{at: 5s, crash: theirs-m1}", duration: "20s", more: groups}.each(t, func(o outcome) {
			o.tells("acked ours-m1")
			within(o, "reconnects", len(o.noted(record.Disconnected)), 0, 0)
		})
	}
}
