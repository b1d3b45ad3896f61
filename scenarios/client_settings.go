package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// MinWriteEvery limits a client to 10,000 writes a second.
const MinWriteEvery = 100 * time.Microsecond

// A client sends at most so many writes, with so many bytes of values, at one tick.
const (
	MaxPipeline = 1_000_000
	MaxTickSize = 512 << 20
)

const maxRetries = 1_000_000

var clientSettings = table[ClientConfig]{noun: "client setting", settings: []setting[ClientConfig]{
	define("kind", "The library that it behaves like, which gives the other settings their defaults.",
		func(c *ClientConfig) *string { return &c.Kind }, oneOf(ClientKinds...)),
	define("write-every", "The time between writes.",
		func(c *ClientConfig) *time.Duration { return &c.WriteEvery }, span(MinWriteEvery, MaxWait)),
	define("value-size", "The size of each value written.",
		func(c *ClientConfig) *int64 { return &c.ValueSize }, size(0, MaxTickSize)),
	define("pipeline", "How many writes it sends together each time. They succeed or fail together.",
		func(c *ClientConfig) *int64 { return &c.Pipeline }, counted[int64](1, "", 1, MaxPipeline)),
	define("wait-replicas", "Follow each write with WAIT, and count it as failed unless this many replicas have it.",
		func(c *ClientConfig) *int { return &c.WaitReplicas }, integer(0, MaxReplicas)),
	define("wait-timeout", "WAIT's time-out. 0 is for ever.",
		func(c *ClientConfig) *time.Duration { return &c.WaitTimeout }, timeLimit),
	define("username", "The ACL user for data nodes. By default, the first that may write to the master.",
		func(c *ClientConfig) *string { return &c.User }, word),
	define("sentinel-username", "The ACL user for sentinels. By default, the first that may ask them.",
		func(c *ClientConfig) *string { return &c.SentinelUser }, word),
	define("password", "For data nodes. The master's requirepass by default.",
		func(c *ClientConfig) *string { return &c.Password }, word).marked(sentinel.Secret),
	define("sentinel-password", "For sentinels. Their requirepass by default.",
		func(c *ClientConfig) *string { return &c.SentinelPassword }, word).marked(sentinel.Secret),

	define("timeout", "How long it waits for a reply. 0 is for ever.",
		func(c *ClientConfig) *time.Duration { return &c.Timeout }, timeLimit),
	define("sentinel-timeout", "How long it waits for a sentinel's reply. 0 is for ever.",
		func(c *ClientConfig) *time.Duration { return &c.SentinelTimeout }, converted(timeLimit, zeroAsLongest)),
	define("connect-timeout", "How long it waits for a connection. 0 is until the kernel gives up.",
		func(c *ClientConfig) *time.Duration { return &c.ConnectTimeout }, converted(timeLimit, zeroAsLongest)),
	define("close-on-timeout", "Whether a reply's time-out closes the connection.",
		func(c *ClientConfig) *bool { return &c.KeepOnTimeout }, converted(yesNo, func(closes bool) bool { return !closes })),
	define("on-readonly", "What becomes of the connection after READONLY.",
		func(c *ClientConfig) *bool { return &c.KeepOnReadOnly }, either("reconnect", "keep")),
	define("keepalive", "TCP keepalive's idle time, interval and count, such as 30s 5s 3; or off.",
		func(c *ClientConfig) *Keepalive { return &c.Keepalive }, syntax[Keepalive]{parse: parseKeepalive, schema: wordsSchema}),
	define("reconnect", "Whether it connects again for the next write, or at once while its write waits to be sent again.",
		func(c *ClientConfig) *bool { return &c.Reconnects }, either("on-write", "at-once")),
	define("retries", "How often it tries a write again or, with reconnect: at-once, how many reconnects the write sits out.",
		func(c *ClientConfig) *int { return &c.Retries }, retryCount),
	define("backoff", "The wait before the first retry or reconnect, which then doubles.",
		func(c *ClientConfig) *time.Duration { return &c.Backoff.Base }, span(time.Millisecond, MaxDelay)),
	define("max-backoff", "The most that this wait grows to.",
		func(c *ClientConfig) *time.Duration { return &c.Backoff.Max }, span(time.Millisecond, MaxDelay)),
	define("pool-size", "After this many failed dials, writes fail at once while a probe tries each second. 0 is never.",
		func(c *ClientConfig) *int { return &c.Dialing.PoolSize }, integer(0, maxRetries)),

	define("pinned-to", "The data node that it always writes to. For kind pinned, the group's first master by default.",
		func(c *ClientConfig) *string { return &c.PinnedTo }, word),
	define("sentinels", "The sentinels that it asks, in order.",
		func(c *ClientConfig) *[]string { return &c.Sentinels }, words),
	define("ask", "When it asks the sentinels for the master's address.",
		func(c *ClientConfig) *bool { return &c.Lookup.AtStart }, either("each-connection", "at-start")),
	define("ask-every", "How often it also asks in the background, or never.",
		func(c *ClientConfig) *time.Duration { return &c.Lookup.Every }, orWord(span(10*time.Millisecond, MaxWait), "never", 0)),
	define("sentinel-retries", "How often it tries one sentinel again before it turns to another.",
		func(c *ClientConfig) *int { return &c.Lookup.Retries }, integer(0, maxRetries)),
	define("learn-sentinels", "Whether it adds the sentinels that the one it asks knows.",
		func(c *ClientConfig) *bool { return &c.Lookup.Learns }, yesNo),
	define("check-role", "Whether it makes sure that a new connection leads to a master.",
		func(c *ClientConfig) *bool { return &c.CheckRole }, yesNo),
	define("subscribe", "At how many sentinels it listens for +switch-master.",
		func(c *ClientConfig) *SubscribeTo { return &c.Subscription.To }, choice[SubscribeTo]("none", "one", "all")),
	define("ask-on-subscribe", "Whether it asks for the master each time that it subscribes.",
		func(c *ClientConfig) *bool { return &c.Subscription.AsksFirst }, yesNo),
	define("resubscribe-after", "The wait before it renews a lost subscription.",
		func(c *ClientConfig) *time.Duration { return &c.Subscription.RetryIn }, span(time.Millisecond, MaxWait)),

	define("check-every", "For kind haproxy: the wait between two checks of a node, HAProxy's inter.",
		func(c *ClientConfig) *time.Duration { return &c.Proxy.Every }, span(10*time.Millisecond, MaxWait)),
	define("check-timeout", "For kind haproxy: how long a check waits for the right reply. With 0, the whole check has check-every.",
		func(c *ClientConfig) *time.Duration { return &c.Proxy.CheckTimeout }, span(0, MaxWait)),
	define("rise", "For kind haproxy: how many checks in a row mark a node up.",
		func(c *ClientConfig) *int { return &c.Proxy.Rise }, integer(1, maxRetries)),
	define("fall", "For kind haproxy: how many checks in a row mark a node down.",
		func(c *ClientConfig) *int { return &c.Proxy.Fall }, integer(1, maxRetries)),
	define("shutdown-sessions", "For kind haproxy: whether it closes the connections to a node that it marks down.",
		func(c *ClientConfig) *bool { return &c.Proxy.ShutsDown }, yesNo),
	define("sentinel-votes", "For kind haproxy: it prefers a master that this many sentinels name. With 0 it asks none.",
		func(c *ClientConfig) *int { return &c.Proxy.Votes }, integer(0, maxRetries)),
}}

var (
	timeLimit  = orWord(span(0, MaxWait), "none", 0)
	retryCount = orWord(integer(0, maxRetries), "unlimited", Unlimited)
)

func zeroAsLongest(limit time.Duration) time.Duration {
	if limit == 0 {
		return MaxWait
	}
	return limit
}

func converted[V, W any](from syntax[V], convert func(V) W) syntax[W] {
	parse := func(text string) (W, error) {
		value, err := from.parse(text)
		return convert(value), err
	}
	return syntax[W]{parse: parse, schema: from.schema}
}

// either is one of two words, and gives true for the second.
func either(no, yes string) syntax[bool] {
	return converted(choice[int](no, yes), func(i int) bool { return i == 1 })
}

// orWord lets a word stand for one value.
func orWord[V any](usual syntax[V], name string, value V) syntax[V] {
	parse := func(text string) (V, error) {
		if strings.EqualFold(oneWord(text), name) {
			return value, nil
		}
		return usual.parse(text)
	}
	return syntax[V]{parse: parse, schema: &schema{AnyOf: []*schema{usual.schema, {Enum: []string{name}}}}}
}

func parseKeepalive(text string) (Keepalive, error) {
	if slices.Contains([]string{"off", "no", "false", "none", "0"}, strings.ToLower(oneWord(text))) {
		return Keepalive{}, nil
	}
	if parts, err := words.parse(text); err == nil && len(parts) == 3 {
		period := span(time.Second, day)
		idle, idleErr := period.parse(parts[0])
		interval, intervalErr := period.parse(parts[1])
		count, countErr := integer(1, 127).parse(parts[2])
		if errors.Join(idleErr, intervalErr, countErr) == nil {
			return Keepalive{Idle: idle, Interval: interval, Count: count}, nil
		}
	}
	return Keepalive{}, errors.New("must be off, or an idle time and an interval of 1s to 1d and a count of 1 to 127, such as 30s 5s 3")
}

// resolveClient makes a client's config from its layers of settings, laid over the preset of the kind
// that they name. The plan's data nodes and sentinels are complete by now.
func (p *Plan) resolveClient(group *GroupPlan, layers ...layer) (configured[ClientConfig], error) {
	given, err := clientSettings.overlay(configured[ClientConfig]{}, p.Version, layers...)
	if err == nil {
		err = p.checkClient(group, &given.config, layers)
	}
	if err != nil {
		return given, err
	}
	own := p.ownSentinels(p.Nodes[group.Master].Group)
	if given.config.Sentinels == nil {
		given.config.Sentinels = own
	}
	pinned, usualKind := given.config.PinnedTo != "", "sentinel"
	if pinned {
		usualKind = "pinned"
	}
	preset, master := clientPreset(cmp.Or(given.config.Kind, usualKind)), &p.Nodes[group.Master]
	preset.Sentinels = own
	if preset.Password = master.Data.RequirePass; given.config.User+given.config.Password == "" {
		preset.User, preset.Password = FirstLogin(master.Data.Users, preset.Password, &ClientWrite)
	}
	if asked := p.SentinelsOf(&given.config); len(asked) > 0 {
		first := p.Nodes[asked[0]].Sentinel
		if preset.SentinelPassword = first.RequirePass; given.config.SentinelUser+given.config.SentinelPassword == "" {
			preset.SentinelUser, preset.SentinelPassword = FirstLogin(first.Users, first.RequirePass, &ClientLookup)
		}
	}
	client, err := clientSettings.overlay(configured[ClientConfig]{config: preset}, p.Version, layers...)
	if c := &client.config; pinned || c.Pinned {
		c.Pinned, c.PinnedTo = true, cmp.Or(c.PinnedTo, master.Name)
	}
	return client, err
}

func (p *Plan) checkClient(group *GroupPlan, client *ClientConfig, layers []layer) error {
	for _, name := range client.Sentinels {
		if _, err := p.node(name, sentinelNode); err != nil {
			return within(origin("sentinels", layers), err)
		}
	}
	if client.Pipeline*client.ValueSize > MaxTickSize {
		return faultAt(origin("pipeline", layers), "times value-size must be at most 512mb")
	}
	if client.PinnedTo == "" {
		return nil
	}
	i, err := p.node(client.PinnedTo, dataNode)
	if err == nil && i != group.Master && !slices.Contains(group.Replicas, i) {
		err = fmt.Errorf("%s is not in the client's group, %s", client.PinnedTo, group.Name)
	}
	return within(origin("pinned-to", layers), err)
}

// SentinelsOf lists the sentinels that a client is configured with, as indexes in Nodes.
func (p *Plan) SentinelsOf(client *ClientConfig) []int {
	var listed []int
	for _, name := range client.Sentinels {
		listed = append(listed, p.Members[name]...)
	}
	if len(listed) > 0 {
		return listed
	}
	last := &p.Groups[len(p.Groups)-1]
	for i := last.Master + len(last.Replicas) + 1; i < len(p.Nodes) && p.Nodes[i].Sentinel != nil; i++ {
		if !p.Nodes[i].Absent {
			listed = append(listed, i)
		}
	}
	return listed
}
