package scenarios

import "time"

// ClientKinds lists the values of a client's kind setting.
var ClientKinds = []string{"sentinel", "pinned", "go-redis", "jedis", "lettuce", "redis-py", "ioredis"}

// clientPreset is a kind of client with its defaults. The libraries' are those of the versions named.
func clientPreset(kind string) ClientConfig {
	c := ClientConfig{
		Kind: kind, WriteEvery: 100 * time.Millisecond, ValueSize: 1, Pipeline: 1, Timeout: time.Second,
		Backoff:      Backoff{Base: 10 * time.Millisecond, Max: time.Second},
		Subscription: Subscription{RetryIn: time.Second},
	}
	c.Lookup.Backoff = c.Backoff
	switch kind {
	case "pinned":
		c.Pinned, c.KeepOnReadOnly = true, true
	case "go-redis":
		c.likeGoRedis()
	case "jedis":
		c.likeJedis()
	case "lettuce":
		c.likeLettuce()
	case "redis-py":
		c.likeRedisPy()
	case "ioredis":
		c.likeIORedis()
	}
	return c
}

// likeGoRedis is go-redis 9.22's NewFailoverClient, on four CPUs.
func (c *ClientConfig) likeGoRedis() {
	c.Timeout, c.ConnectTimeout = 5*time.Second, 5*time.Second
	c.Handshake, c.NoticesClose = true, true
	c.Keepalive = Keepalive{Idle: 30 * time.Second, Interval: 5 * time.Second, Count: 3}
	c.Oversleep = time.Millisecond // Go's runtime waits for timers in whole milliseconds
	c.Retries, c.Backoff.Shape = 3, RandomAboveBase
	c.Dialing = Dialing{Retries: 4, Pause: 100 * time.Millisecond, CoversLookup: true, PoolSize: 40}
	c.Lookup = Lookup{Order: AllAtOnce, Learns: true, KeepsConnection: true, Retries: c.Retries, Backoff: c.Backoff}
	c.Subscription = Subscription{To: OneSentinel, RetryIn: 100 * time.Millisecond, PingEvery: 3 * time.Second}
}

// likeJedis is Jedis 7.5's JedisSentinelPool, with Linux's keepalive.
func (c *ClientConfig) likeJedis() {
	c.Timeout, c.ConnectTimeout = 2*time.Second, 2*time.Second
	c.Handshake, c.KeepOnReadOnly, c.ClosesByReset = true, true, true
	c.Keepalive = Keepalive{Idle: 2 * time.Hour, Interval: 75 * time.Second, Count: 9}
	c.Lookup.AtStart, c.Lookup.Order = true, AsListed
	c.Subscription = Subscription{To: EverySentinel, AsksFirst: true, RetryIn: 5 * time.Second, Grace: MaxWait}
}

// likeLettuce is Lettuce 7.7's connect with a sentinel URI.
func (c *ClientConfig) likeLettuce() {
	c.Timeout, c.ConnectTimeout = time.Minute, 10*time.Second
	c.Handshake, c.NoticesClose, c.KeepOnTimeout, c.KeepOnReadOnly = true, true, true, true
	c.Keepalive = Keepalive{Idle: 13 * time.Second, Interval: 13 * time.Second, Count: 3}
	c.Reconnects, c.Retries = true, Unlimited
	c.Backoff = Backoff{Base: time.Millisecond, Max: 30 * time.Second, Grain: 100 * time.Millisecond}
	c.Lookup.Order = AsListed
}

// likeRedisPy is redis-py 8.1's Sentinel.master_for.
func (c *ClientConfig) likeRedisPy() {
	c.Timeout, c.ConnectTimeout = 5*time.Second, 5*time.Second
	c.Handshake, c.NoticesClose = true, true
	c.Keepalive = Keepalive{Idle: 30 * time.Second, Interval: 5 * time.Second, Count: 3}
	c.Backoff.Shape = RandomFromZero
	c.Lookup = Lookup{Order: AnswerMovesFirst, SkipsDown: true, KeepsConnection: true, Retries: 10, Backoff: c.Backoff}
}

// likeIORedis is ioredis 6.0's sentinels option. Node.js sets the keepalive's interval and count, and
// the subscription is the failoverDetector, which is off.
func (c *ClientConfig) likeIORedis() {
	c.Timeout, c.ConnectTimeout = 0, 10*time.Second
	c.Handshake, c.NoticesClose, c.KeepOnTimeout, c.KeepOnReadOnly, c.CheckRole = true, true, true, true, true
	c.Keepalive = Keepalive{Idle: 30 * time.Second, Interval: time.Second, Count: 10}
	c.Reconnects, c.Retries = true, 20
	c.Backoff = Backoff{Base: 50 * time.Millisecond, Max: 5 * time.Second, Jitter: 200 * time.Millisecond}
	c.Lookup.Order, c.Lookup.Learns, c.Lookup.Persists = InTurn, true, true
	c.Subscription = Subscription{RetryIn: time.Minute, AnyGroup: true, Grace: 2 * time.Second}
}
