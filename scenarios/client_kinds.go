package scenarios

import "time"

// ClientKinds lists the values of a client's kind setting.
var ClientKinds = []string{
	"sentinel", "pinned", "go-redis", "valkey-go", "jedis", "lettuce", "lettuce-master-replica", "redisson", "redis-py", "ioredis", "node-redis", "haproxy",
}

// clientPreset is a kind of client with its defaults. The libraries' are those of the versions named.
func clientPreset(kind string) ClientConfig {
	c := ClientConfig{
		Kind: kind, WriteEvery: 100 * time.Millisecond, ValueSize: 1, Pipeline: 1, Timeout: time.Second,
		Backoff:      Backoff{Base: 10 * time.Millisecond, Max: time.Second},
		Subscription: Subscription{RetryIn: time.Second},
		Retried:      []string{"READONLY", "LOADING", "MASTERDOWN", "NOREPLICAS"},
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
	case "valkey-go":
		c.likeValkeyGo()
	case "lettuce-master-replica":
		c.likeLettuceMasterReplica()
	case "redisson":
		c.likeRedisson()
	case "node-redis":
		c.likeNodeRedis()
	case "haproxy":
		c.likeHAProxy()
	}
	return c
}

// likeGoRedis is go-redis 9.22's NewFailoverClient, on four CPUs.
func (c *ClientConfig) likeGoRedis() {
	c.Timeout, c.ConnectTimeout = 5*time.Second, 5*time.Second
	c.Handshake, c.NoticesClose = 2, true // HELLO; CLIENT SETINFO
	c.Keepalive = Keepalive{Idle: 30 * time.Second, Interval: 5 * time.Second, Count: 3}
	c.Oversleep = time.Millisecond // Go's runtime waits for timers in whole milliseconds
	c.Retries, c.Backoff.Shape = 3, RandomAboveBase
	c.Dialing = Dialing{Retries: 4, Pause: 100 * time.Millisecond, CoversLookup: true, PoolSize: 40}
	c.Lookup = Lookup{Order: AllAtOnce, Learns: true, KeepsConnection: true, Retries: c.Retries}
	c.Lookup.ExtraTrips = 1 // SENTINEL SENTINELS
	c.Subscription = Subscription{To: OneSentinel, RetryIn: 100 * time.Millisecond, PingEvery: 3 * time.Second, Awaited: true}
}

// likeValkeyGo is valkey-go 1.0.81's NewClient with a MasterSet. It sends no write twice.
func (c *ClientConfig) likeValkeyGo() {
	c.Timeout, c.ConnectTimeout = 10*time.Second, 5*time.Second
	c.Handshake, c.KeepOnReadOnly, c.Dialing.CoversHandshake, c.WaitBlocks = 1, true, true, true
	c.Keepalive = Keepalive{Idle: time.Second, Interval: 15 * time.Second, Count: 9}
	c.Lookup.AtStart, c.Lookup.Learns, c.Lookup.Persists = true, true, true
	c.Lookup.ExtraTrips = 2 // UNSUBSCRIBE; ROLE, of the master
	c.Subscription = Subscription{
		To: OneSentinel, RetryIn: time.Second, PingEvery: time.Second, AwaitsPong: true, OnLoss: AskAgain, Grace: time.Second,
	}
}

// likeJedis is Jedis 7.5's JedisSentinelPool, with Linux's keepalive.
func (c *ClientConfig) likeJedis() {
	c.Timeout, c.ConnectTimeout = 2*time.Second, 2*time.Second
	c.Handshake, c.AuthAlone = 1, true // CLIENT SETINFO
	c.KeepOnReadOnly, c.ClosesByReset = true, true
	c.Keepalive = Keepalive{Idle: 2 * time.Hour, Interval: 75 * time.Second, Count: 9}
	c.Lookup.AtStart, c.Lookup.Order = true, AsListed
	c.Subscription = Subscription{To: EverySentinel, AsksFirst: true, RetryIn: 5 * time.Second, Grace: MaxWait}
}

// likeLettuce is Lettuce 7.7's connect with a sentinel URI.
func (c *ClientConfig) likeLettuce() {
	c.Timeout, c.ConnectTimeout = time.Minute, 10*time.Second
	c.Handshake = 3 // HELLO; CLIENT SETINFO; CLIENT MAINT_NOTIFICATIONS
	c.NoticesClose, c.KeepOnTimeout, c.KeepOnReadOnly = true, true, true
	c.Keepalive = Keepalive{Idle: 13 * time.Second, Interval: 13 * time.Second, Count: 3}
	c.Reconnects, c.ConnectsFirst, c.Retries = true, true, Unlimited
	c.Backoff = Backoff{Base: time.Millisecond, Max: 30 * time.Second, Grain: 100 * time.Millisecond}
	c.Lookup.Order = AsListed
}

// likeLettuceMasterReplica is Lettuce 7.7's MasterReplica.connect with a sentinel URI.
func (c *ClientConfig) likeLettuceMasterReplica() {
	c.likeLettuce()
	c.Lookup.AtStart, c.Lookup.Reads, c.Lookup.Survey, c.Lookup.Connections = true, Listing, SurveyAll, 1
	c.Lookup.ExtraTrips = 1 // PING, to each node
	c.Subscription = Subscription{To: EverySentinel, RetryIn: time.Second, Heeds: TopologyEvents, Delay: 5 * time.Second, Grace: MaxWait, Awaited: true}
}

// likeRedisson is Redisson 4.7's useSentinelServers.
func (c *ClientConfig) likeRedisson() {
	c.Timeout, c.ConnectTimeout = 3*time.Second, 10*time.Second
	c.Handshake, c.AuthAlone = 1, true // PING
	c.NoticesClose, c.KeepOnTimeout, c.KeepOnReadOnly = true, true, true
	c.Keepalive = Keepalive{Idle: 2 * time.Hour, Interval: 75 * time.Second, Count: 9}
	c.Oversleep = 30 * time.Millisecond // its timer's tick is drawn from 10 to 49 ms
	c.Retries, c.Retried, c.Dialing.Paced = 4, append(c.Retried, "BUSY"), true
	c.Backoff = Backoff{Base: time.Second, Max: 2 * time.Second, Shape: RandomFromHalf}
	c.Lookup = Lookup{
		AtStart: true, Every: time.Second, Order: Shuffled, Learns: true, Forgets: true, KeepsConnection: true,
		Retries: 1, Survey: SurveyNewMaster, Connections: 23, // the pool's 24th is the one that it writes on
	}
	c.Subscription.Grace = MaxWait
}

// likeRedisPy is redis-py 8.1's Sentinel.master_for.
func (c *ClientConfig) likeRedisPy() {
	c.Timeout, c.ConnectTimeout = 5*time.Second, 5*time.Second
	c.Handshake, c.NoticesClose = 4, true // HELLO; CLIENT MAINT_NOTIFICATIONS; CLIENT SETINFO twice
	c.Keepalive = Keepalive{Idle: 30 * time.Second, Interval: 5 * time.Second, Count: 3}
	c.Backoff.Shape, c.Retried = RandomFromZero, []string{"READONLY", "LOADING"}
	c.Lookup = Lookup{Order: AnswerMovesFirst, Reads: ListingUnlessDown, KeepsConnection: true, Retries: 10, Backoff: c.Backoff}
}

// likeIORedis is ioredis 6.2's sentinels option. Node.js sets the keepalive's interval and count, and
// the subscription is the failoverDetector, which is off.
func (c *ClientConfig) likeIORedis() {
	c.Timeout, c.SentinelTimeout, c.ConnectTimeout = 0, MaxWait, 10*time.Second
	c.Handshake, c.NoticesClose, c.KeepOnTimeout, c.KeepOnReadOnly, c.CheckRole = 1, true, true, true, true
	c.Keepalive = Keepalive{Idle: 30 * time.Second, Interval: time.Second, Count: 10}
	c.Reconnects, c.Retries = true, 20
	c.Backoff = Backoff{Base: 50 * time.Millisecond, Max: 5 * time.Second, Jitter: 200 * time.Millisecond}
	c.Lookup.Order, c.Lookup.Learns, c.Lookup.Persists = InTurn, true, true
	c.Lookup.ExtraTrips = 1 // SENTINEL SENTINELS
	c.Subscription = Subscription{RetryIn: time.Minute, Always: true, Grace: 2 * time.Second}
}

// likeNodeRedis is node-redis 6.4's createSentinel. Its own command time-out ends once a command is sent.
func (c *ClientConfig) likeNodeRedis() {
	c.Timeout, c.SentinelTimeout, c.ConnectTimeout = 0, MaxWait, 5*time.Second
	c.Handshake, c.NoticesClose = 1, true
	c.Keepalive = Keepalive{Idle: 30 * time.Second, Interval: time.Second, Count: 10}
	c.Retries, c.Retried, c.RetriesAtOnce = 16, []string{"READONLY"}, true
	c.Backoff = Backoff{Base: time.Second, Max: time.Second}
	c.Lookup.Order, c.Lookup.Reads, c.Lookup.Learns, c.Lookup.HoldsWrites = AsListed, ListingOnceSettled, true, true
	c.Lookup.RoundPause = time.Second
	c.Subscription = Subscription{To: OneSentinel, RetryIn: time.Second, AwaitsPong: true, OnLoss: AskAnother, Heeds: HealthEvents}
}

// likeHAProxy is the plain client behind HAProxy 2.6, with HAProxy's defaults.
func (c *ClientConfig) likeHAProxy() {
	c.Proxy = Proxy{On: true, Every: 2 * time.Second, Rise: 2, Fall: 3}
	c.Dialing = Dialing{Retries: 3, Pause: time.Second}
}
