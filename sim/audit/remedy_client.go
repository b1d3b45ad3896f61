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
				".withTimeout(Duration.ofMillis({ms})) // on RedisURI.Builder",
				"// No option closes the connection: on RedisCommandTimeoutException, close it and connect again.",
			},
			"redis-py": {"socket_timeout={s},  # in Sentinel(...), and in its sentinel_kwargs if you give any"},
			"ioredis":  {"socketTimeout: {ms}, sentinelCommandTimeout: {ms},"},
		},
	}
	shorterConnect = clientOption{
		text: "give up on connecting after {t}", settings: scenarios.Settings{"connect-timeout": "{t}"},
		needed: func(c *scenarios.ClientConfig, limit time.Duration) bool { return c.ConnectTimeout > limit },
		lines: map[string][]string{
			plainClient: nil,
			"go-redis":  {"DialTimeout: {ms} * time.Millisecond, // in redis.FailoverOptions"},
			"jedis":     {".connectionTimeoutMillis({ms}) // on DefaultJedisClientConfig.builder(), for the master and the sentinels"},
			"lettuce":   {".socketOptions(SocketOptions.builder().connectTimeout(Duration.ofMillis({ms})).build()) // on ClientOptions.builder()"},
			"redis-py":  {"socket_connect_timeout={s},  # in Sentinel(...), and in its sentinel_kwargs if you give any"},
			"ioredis":   {"connectTimeout: {ms},"},
		},
	}
	otherOptions = []clientOption{{
		text: "follow +switch-master", settings: scenarios.Settings{"subscribe": "all"},
		needed: func(c *scenarios.ClientConfig, _ time.Duration) bool {
			return c.Subscription.To == scenarios.NoSentinel
		},
		lines: map[string][]string{
			plainClient: nil,
			"lettuce":   {"MasterReplica.connect(client, StringCodec.UTF8, sentinelUri) // in place of client.connect; sentsim models only its listening"},
			"ioredis":   {"failoverDetector: true,"},
		},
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
			plainClient: {"WAIT 1 {ms}"},
			"go-redis":  {`pipe.Do(ctx, "WAIT", 1, {ms}) // in the same pipeline as the writes`},
			"jedis":     {"jedis.waitReplicas(1, {ms}); // on the same Jedis as the writes"},
			"lettuce":   {"commands.waitForReplication(1, {ms}); // on the same connection as the writes"},
			"redis-py":  {"pipe.wait(1, {ms})  # in the same pipeline(transaction=False) as the writes"},
			"ioredis":   {"await redis.wait(1, {ms});"},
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
	c.Text = "have " + text.Names(kinds) + " " + fill(o.text)
	return remedy{c}
}

// quickerClients is all that can move the clients to a new master sooner.
func quickerClients(d *deployment, timeout time.Duration) remedy {
	r := slices.Concat(shorterTimeout.change(d, timeout), shorterConnect.change(d, timeout))
	for _, option := range otherOptions {
		r = append(r, option.change(d, 0)...)
	}
	return r
}
