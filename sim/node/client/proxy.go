package client

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// HAProxy's defaults, which its checks of sentinels keep.
const usualRise, usualFall = 2, 3

// proxy is an HAProxy on the client's machine. It decides only where a new connection goes.
type proxy struct {
	client  *Client
	config  *scenarios.Proxy
	servers []*check // one for each data node
	votes   []*check // one for each data node and sentinel
	turns   int64
}

func (p *proxy) init(c *Client) {
	if p.client, p.config = c, &c.config.Proxy; !p.config.On {
		return
	}
	for _, node := range append([]int{c.group.Master}, c.group.Replicas...) {
		server := &check{proxy: p, asked: node, about: node, rise: p.config.Rise, fall: p.config.Fall}
		server.initForData(c.m, server)
		p.servers = append(p.servers, server)
		for _, asked := range c.finder.listed {
			if p.config.Votes > 0 {
				vote := &check{proxy: p, asked: asked, about: node, rise: usualRise, fall: usualFall}
				vote.initForSentinel(c.m, vote)
				p.votes = append(p.votes, vote)
			}
		}
	}
}

func (p *proxy) start() {
	for _, c := range slices.Concat(p.servers, p.votes) {
		c.start()
	}
}

func (p *proxy) forget() {
	p.turns = 0
	for _, c := range slices.Concat(p.servers, p.votes) {
		c.forget()
	}
}

// choose gives the client the address for a new connection, if any node is up.
func (p *proxy) choose() bool {
	var chosen *check
	if i := slices.IndexFunc(p.servers, p.elected); i >= 0 {
		chosen = p.servers[i]
	} else if chosen = p.firstInLine(); chosen == nil {
		return false
	} else {
		chosen.queueUp()
	}
	p.client.adopt(chosen.addr, "HAProxy")
	return true
}

func (p *proxy) firstInLine() (first *check) {
	for _, server := range p.servers {
		if server.up() && (first == nil || server.turn < first.turn) {
			first = server
		}
	}
	return first
}

func (p *proxy) elected(server *check) bool {
	votes := 0
	for _, vote := range p.votes {
		if vote.about == server.about && vote.up() {
			votes++
		}
	}
	return p.config.Votes > 0 && votes >= p.config.Votes && server.up()
}

// check asks a node, on a new connection each time, whether a data node is the master: that node
// itself, or a sentinel.
type check struct {
	socket
	proxy        *proxy
	asked, about int
	rise, fall   int

	health int // it is up from rise, and fall-1 above that at the most
	until  clock.Time
	pinged bool
	turn   int64 // its place in the round robin
}

func (c *check) up() bool { return c.health >= c.rise }

func (c *check) queueUp() {
	c.proxy.turns++
	c.turn = c.proxy.turns
}

func (c *check) start() {
	c.queueUp()
	config := c.proxy.config
	c.timeout = clock.Of(cmp.Or(config.CheckTimeout, config.Every))
	c.addr = c.m.Names.Addr(c.asked)
	c.addr.Host = c.m.Names.IP(c.asked) // HAProxy resolves names only at its start
	cycle := clock.Of(config.Every)
	switch {
	case c.m.Now() > 0 || c.m.Plan.Scenario.ColdStart:
		c.health = c.rise // a new HAProxy takes every node to be up, until one check fails
	case c.about == c.proxy.client.group.Master:
		c.health = c.rise + c.fall - 1
	default:
		c.health, cycle = 0, cycle+c.timeout
	}
	c.after(clock.Time(c.m.Random.Below(int64(cycle))), c.begin)
}

func (c *check) begin() {
	c.until, c.pinged = c.m.Now()+clock.Of(c.proxy.config.Every), false
	if c.proxy.config.CheckTimeout > 0 {
		c.until = min(c.until, c.connectDeadline())
	}
	c.open(c.addr, c.until)
}

func (c *check) opened() { c.send(wire.Message{Kind: wire.Ping}) }

func (c *check) send(request wire.Message) {
	if c.proxy.config.CheckTimeout > 0 {
		c.until = c.m.Now() + c.timeout
	}
	c.conn.Send(request)
	c.await()
}

// await also follows a wrong reply: HAProxy waits to the end, in case the right text is still to come.
func (c *check) await() { c.at(max(c.until, c.m.Now()), c.expire) }

func (c *check) received(reply wire.Message) {
	switch {
	case wire.Status(reply.N) != wire.OK, c.pinged && !c.namesMaster(reply):
		c.await()
	case c.pinged:
		c.close()
		if c.health++; c.health == c.rise {
			c.queueUp()
		}
		if c.up() {
			c.health = c.rise + c.fall - 1
		}
		c.after(clock.Of(c.proxy.config.Every), c.begin)
	case c.asked == c.about:
		c.pinged = true
		c.send(wire.Message{Kind: wire.GetInfo})
	default:
		c.pinged = true
		c.send(c.proxy.client.finder.request)
	}
}

func (c *check) namesMaster(reply wire.Message) bool {
	if c.asked == c.about {
		return reply.Body.Info.Role == sentinel.Master
	}
	found := foundIn(reply)
	return found != nil && c.m.Names.Owner(found.Announced) == c.about
}

func (c *check) ended(string) {
	c.after(clock.Of(c.proxy.config.Every), c.begin)
	wasUp := c.up()
	if c.health--; c.up() {
		return
	}
	c.health = 0
	if link := &c.proxy.client.link; wasUp && c.proxy.config.ShutsDown && link.conn != nil && link.addr == c.addr {
		if !link.ready {
			link.dialRetries = c.config.Dialing.Retries
		}
		link.end(wire.EndOfStream.String())
	}
}
