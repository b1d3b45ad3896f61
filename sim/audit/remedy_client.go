package audit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// clientOption is something that an application can change in its client.
type clientOption struct {
	text, caveat string
	settings     scenarios.Settings
	needed       func(c *scenarios.ClientConfig, limit time.Duration) bool
	// lines say how, for each library that can do it. {t} is the time limit, and {ms} and {s} its number in those units.
	lines map[string][]string
}

const (
	lettuceTimeout = ".withTimeout(Duration.ofMillis({ms})) // on RedisURI.Builder"
	lettuceConnect = ".socketOptions(SocketOptions.builder().connectTimeout(Duration.ofMillis({ms})).build()) // on ClientOptions.builder()"
)

var (
	shorterTimeout = clientOption{
		text: "give up on a connection that is silent for {t}", caveat: "A command that takes longer then fails.",
		settings: scenarios.Settings{"timeout": "{t}", "close-on-timeout": "yes"},
		needed: func(c *scenarios.ClientConfig, limit time.Duration) bool {
			return c.Timeout == 0 || c.Timeout > limit || c.KeepOnTimeout
		},
		lines: map[string][]string{
			plainClient: nil,
			"go-redis":  {"ReadTimeout: {ms} * time.Millisecond, // in redis.FailoverOptions"},
			"jedis":     {".socketTimeoutMillis({ms}) // on DefaultJedisClientConfig.builder(), for the master and the sentinels"},
			"lettuce": {
				lettuceTimeout,
				"// No option closes the connection: on RedisCommandTimeoutException, close it and connect again.",
			},
			"redis-py":   {"socket_timeout={s},  # in Sentinel(...), and in its sentinel_kwargs if you give any"},
			"ioredis":    {"commandTimeout: {ms}, socketTimeout: {ms},"},
			"valkey-go":  {"ConnWriteTimeout: {ms} * time.Millisecond, // in valkey.ClientOption"},
			"node-redis": {"socket: { socketTimeout: {ms} }, // in nodeClientOptions"},
			proxied:      nil,
		},
	}
	// These libraries keep the connection, and leave it only when a sentinel names another master.
	shorterReplyTimeout = clientOption{
		text: "wait at most {t} for a reply", caveat: shorterTimeout.caveat, settings: scenarios.Settings{"timeout": "{t}"},
		needed: func(c *scenarios.ClientConfig, limit time.Duration) bool { return c.Timeout == 0 || c.Timeout > limit },
		lines: map[string][]string{
			"lettuce-master-replica": {lettuceTimeout},
			"redisson":               {".setTimeout({ms}) // on useSentinelServers()"},
		},
	}
	shorterSentinelTimeout = clientOption{
		text: "give up on a sentinel that is silent for {t}", settings: scenarios.Settings{"sentinel-timeout": "{t}"},
		needed: func(c *scenarios.ClientConfig, limit time.Duration) bool { return c.SentinelTimeout > limit },
		lines: map[string][]string{
			plainClient:  nil,
			"jedis":      {".socketTimeoutMillis({ms}) // on DefaultJedisClientConfig.builder(), for the sentinels"},
			"redis-py":   {`"socket_timeout": {s},  # in sentinel_kwargs`},
			"ioredis":    {"sentinelCommandTimeout: {ms},"},
			"node-redis": {"socket: { socketTimeout: {ms} }, pingInterval: {ms} / 2, // in sentinelClientOptions"},
		},
	}
	shorterConnect = clientOption{
		text: "give up on connecting after {t}", settings: scenarios.Settings{"connect-timeout": "{t}"},
		needed: func(c *scenarios.ClientConfig, limit time.Duration) bool { return c.ConnectTimeout > limit },
		lines: map[string][]string{
			plainClient:              nil,
			"go-redis":               {"DialTimeout: {ms} * time.Millisecond, // in redis.FailoverOptions"},
			"jedis":                  {".connectionTimeoutMillis({ms}) // on DefaultJedisClientConfig.builder(), for the master and the sentinels"},
			"lettuce":                {lettuceConnect},
			"lettuce-master-replica": {lettuceConnect},
			"redisson":               {".setConnectTimeout({ms}) // on useSentinelServers()"},
			"valkey-go":              {"Dialer: net.Dialer{Timeout: {ms} * time.Millisecond}, // in valkey.ClientOption and in its Sentinel"},
			"node-redis":             {"socket: { connectTimeout: {ms} }, // in nodeClientOptions and in sentinelClientOptions"},
			proxied:                  {"timeout connect {ms}  # in haproxy.cfg"},
			"redis-py":               {"socket_connect_timeout={s},  # in Sentinel(...), and in its sentinel_kwargs if you give any"},
			"ioredis":                {"connectTimeout: {ms},"},
		},
	}
	otherOptions = []clientOption{{
		text: "follow +switch-master", settings: scenarios.Settings{"subscribe": "all"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool {
			return c.Subscription.To == scenarios.NoSentinel
		},
		lines: map[string][]string{
			plainClient: nil,
			"ioredis":   {"failoverDetector: true,"},
		},
	}, {
		text: "follow the sentinels' events, as kind lettuce-master-replica", settings: scenarios.Settings{"kind": "lettuce-master-replica"},
		needed: func(*scenarios.ClientConfig, time.Duration) bool { return true },
		lines:  map[string][]string{"lettuce": {"MasterReplica.connect(client, StringCodec.UTF8, sentinelUri) // in place of client.connect"}},
	}, {
		text: "ask the sentinels every 200ms, and retry as often", settings: scenarios.Settings{"ask-every": "200ms", "backoff": "200ms", "max-backoff": "200ms", "retries": "40"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return c.Backoff.Max > 200*time.Millisecond },
		lines: map[string][]string{"redisson": {
			".setScanInterval(200).setRetryAttempts(40) // on useSentinelServers()",
			".setRetryDelay(new EqualJitterDelay(Duration.ofMillis(200), Duration.ofMillis(200)))",
		}},
	}, {
		text: "check every 500ms, and believe one good check", settings: scenarios.Settings{"check-every": "500ms", "rise": "1"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return c.Proxy.Every > 500*time.Millisecond },
		lines:  map[string][]string{proxied: {"inter 500 rise 1  # on each server line"}},
	}, {
		text: "close the connections to a node that it marks down", settings: scenarios.Settings{"shutdown-sessions": "yes"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return !c.Proxy.ShutsDown },
		lines:  map[string][]string{proxied: {"on-marked-down shutdown-sessions  # on each server line"}},
	}, {
		text: "connect again after READONLY", settings: scenarios.Settings{"on-readonly": "reconnect"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return c.KeepOnReadOnly },
		lines: map[string][]string{
			plainClient: nil,
			"lettuce":   {"// No option does it: on RedisReadOnlyException, close the connection and connect again."},
			"ioredis":   {`reconnectOnError: (err) => err.message.includes("READONLY"),`},
		},
	}, {
		text: "ask the sentinels again after READONLY", settings: scenarios.Settings{"on-readonly": "reconnect", "ask": "each-connection"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return c.Lookup.AtStart },
		lines: map[string][]string{
			plainClient: nil,
			"jedis":     {"// No option does it: on a READONLY error, close the JedisSentinelPool and make a new one."},
		},
	}, {
		text: "wait at most 500ms between reconnects", settings: scenarios.Settings{"max-backoff": "500ms"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool {
			return c.Reconnects && c.Backoff.Max > time.Second
		},
		lines: map[string][]string{
			plainClient: nil,
			"lettuce":   {".reconnectDelay(Delay.exponential(Duration.ZERO, Duration.ofMillis(500), 2, TimeUnit.MILLISECONDS)) // on ClientResources.builder()"},
			"ioredis":   {"retryStrategy: (times) => Math.min(50 * 2 ** (times - 1), 500),"},
		},
	}, {
		text: "turn to the next sentinel when one does not answer", settings: scenarios.Settings{"sentinel-retries": "0"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return c.Lookup.Retries > 0 },
		lines: map[string][]string{
			plainClient: nil,
			"redis-py":  {`"retry": Retry(NoBackoff(), 0),  # in sentinel_kwargs`},
		},
	}, {
		text: "keep a pool of 4 connections", settings: scenarios.Settings{"pool-size": "4"},
		caveat: "It asks a silent sentinel about once for each. A small pool also limits the commands in flight.",
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return c.Dialing.PoolSize > 4 },
		lines:  map[string][]string{"go-redis": {"PoolSize: 4, // in redis.FailoverOptions"}},
	}}
	waitForReplica = clientOption{
		text: "follow each write with WAIT 1 {ms}, and count a 0 as a failed write", settings: scenarios.Settings{"wait-replicas": "1", "wait-timeout": "{t}"},
		caveat: "A choice: each write then takes a round trip to a replica, and fails while none is in sync.",
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool { return c.WaitReplicas == 0 },
		lines: map[string][]string{
			plainClient:              {"WAIT 1 {ms}"},
			"go-redis":               {`pipe.Do(ctx, "WAIT", 1, {ms}) // in the same pipeline as the writes`},
			"jedis":                  {"jedis.waitReplicas(1, {ms}); // on the same Jedis as the writes"},
			"lettuce":                {"commands.waitForReplication(1, {ms}); // on the same connection as the writes"},
			"redis-py":               {"pipe.wait(1, {ms})  # in the same pipeline(transaction=False) as the writes"},
			"ioredis":                {"await redis.wait(1, {ms});"},
			"node-redis":             {"await sentinel.wait(1, {ms});"},
			"valkey-go":              {"client.B().Wait().Numreplicas(1).Timeout({ms}).Build(), // in the same DoMulti as the writes"},
			"lettuce-master-replica": {"commands.waitForReplication(1, {ms}); // on the same connection as the writes"},
			"redisson":               {"redisson.createBatch(BatchOptions.defaults().sync(1, Duration.ofMillis({ms}))) // and read getSyncedSlaves()"},
			proxied:                  {"WAIT 1 {ms}"},
		},
	}
)

// change applies the option to the clients that need it and can do it. It is nil if there are none.
func (o clientOption) change(d *deployment, limit time.Duration) remedy {
	fill := strings.NewReplacer("{t}", text.Duration(limit), "{ms}", fmt.Sprint(limit.Milliseconds()), "{s}", strconv.FormatFloat(limit.Seconds(), 'f', -1, 64)).Replace
	c, kinds := Change{Caveat: o.caveat, sets: o.text}, []string{}
	for _, client := range d.clients {
		kind := client.Client.Kind
		if _, can := o.lines[kind]; !can || !o.needed(client.Client, limit) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(o.settings)) {
			c.edits = append(c.edits, setOn(client.Name, name, fill(o.settings[name])))
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
			for _, line := range o.lines[kind] {
				c.Lines = append(c.Lines, fill(line))
			}
		}
	}
	if len(kinds) == 0 {
		return nil
	} else if i := slices.Index(kinds, plainClient); i >= 0 {
		kinds[i] = "the client"
	}
	if i := slices.Index(kinds, proxied); i >= 0 && !strings.Contains(strings.Join(o.lines[proxied], ""), "#") {
		kinds[i] = "the client behind haproxy"
	}
	c.Text = "have " + text.Names(kinds) + " " + fill(o.text)
	return remedy{c}
}

func shorterTimeouts(d *deployment, limit time.Duration) remedy {
	return slices.Concat(shorterTimeout.change(d, limit), shorterReplyTimeout.change(d, limit), shorterSentinelTimeout.change(d, limit))
}

// quickerClients is all that can move the clients to a new master sooner.
func quickerClients(d *deployment, timeout time.Duration) remedy {
	r := slices.Concat(shorterTimeouts(d, timeout), shorterConnect.change(d, timeout))
	for _, option := range otherOptions {
		r = append(r, option.change(d, 0)...)
	}
	return r
}
