package scenarios

import "time"

// ClientConfig is how a client finds the master and writes to it.
type ClientConfig struct {
	Kind       string
	Pinned     bool // it always writes to the group's first master
	WriteEvery time.Duration
	Timeout    time.Duration // for a reply; 0 is none
	ValueSize  int64
	Sentinels  []string // its own list; none: every sentinel present at the start
	Password   string   // for data nodes. Unless set, the master's requirepass
}

// MinWriteEvery limits a client to 10,000 writes a second.
const MinWriteEvery = 100 * time.Microsecond

var clientKinds = []string{"sentinel", "pinned"}

var clientSettings = table[ClientConfig]{noun: "client setting", settings: []setting[ClientConfig]{
	{name: "kind", doc: "How it finds the master.", schema: &schema{Enum: clientKinds}, apply: func(c *ClientConfig, text string) error {
		kind, err := parseChoice(text, clientKinds)
		c.Kind, c.Pinned = clientKinds[kind], clientKinds[kind] == "pinned"
		return err
	}},
	define("write-every", "The time between writes.", func(c *ClientConfig) *time.Duration { return &c.WriteEvery }, span(MinWriteEvery, MaxWait)),
	define("timeout", "How long it waits for a reply. 0 is for ever.", func(c *ClientConfig) *time.Duration { return &c.Timeout }, span(0, MaxWait)),
	define("value-size", "The size of each value written.", func(c *ClientConfig) *int64 { return &c.ValueSize }, size(0, 512<<20)),
	define("sentinels", "The sentinels that it asks, in order.", func(c *ClientConfig) *[]string { return &c.Sentinels }, words),
	define("password", "For data nodes. The master's requirepass by default.", func(c *ClientConfig) *string { return &c.Password }, word),
}}

// resolveClient makes a client's config from its layers of settings. The plan's data nodes and
// sentinels are complete by now.
func (p *Plan) resolveClient(group *GroupPlan, layers ...layer) (configured[ClientConfig], error) {
	defaults := ClientConfig{
		Kind: "sentinel", WriteEvery: 100 * time.Millisecond, Timeout: time.Second, ValueSize: 1,
		Password: p.Nodes[group.Master].Data.RequirePass,
	}
	client, err := clientSettings.overlay(configured[ClientConfig]{config: defaults}, p.Version, layers...)
	if err != nil {
		return client, err
	}
	for _, name := range client.config.Sentinels {
		if _, err := p.node(name, sentinelNode); err != nil {
			return client, within(origin("sentinels", layers), err)
		}
	}
	return client, nil
}
