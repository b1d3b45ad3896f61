package gateway

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/wire"
)

const controlCommand = "SENTSIM"

// DialControl makes a connection that reaches no node, so no step can break it. It takes SENTSIM,
// and what libraries send when they connect.
func (g *Gateway) DialControl(peer Peer) *Conn {
	c := &Conn{gateway: g, peer: peer, protocol: 2}
	g.ready = append(g.ready, c)
	return c
}

func (c *Conn) control(r *request) {
	c.backlog -= r.size
	switch control := c.gateway.options.Control; {
	case r.malformed != nil:
		c.deliver(output{bytes: protocolError(r.malformed)})
		c.end(wire.EndOfStream)
	case r.isControl() && control != nil:
		c.controlling = true
		control(r.Words[1:], func(value sentinel.Value) {
			c.controlling = false
			c.deliver(output{bytes: c.protocol.Value(value)})
			c.proceed()
		})
	case r.isControl():
		c.deliver(output{bytes: unknownCommand(r.Words)})
	case isHTTP(r.Words[0]):
		c.end(wire.EndOfStream)
	default:
		if c.deliver(output{bytes: c.greet(r.Words)}); strings.EqualFold(r.Words[0], "quit") {
			c.end(wire.EndOfStream)
		}
	}
}

// greet answers a library's handshake on a connection that has no server.
func (c *Conn) greet(words []string) resp.Reply {
	switch name := strings.ToLower(words[0]); {
	case name == "hello":
		if len(words) > 1 && words[1] == "3" {
			c.protocol = 3
		}
		return helloReply(c.protocol, c.gateway.plan.Version, 1, "standalone", "master")
	case name == "ping":
		return resp.Simple("PONG")
	case name == "info":
		return c.protocol.Text("# Server\r\nredis_version:" + versionNumber(c.gateway.plan.Version) + "\r\nloading:0\r\nrole:master\r\n")
	case name == "command":
		return resp.Array()
	case slices.Contains([]string{"auth", "client", "select", "quit"}, name):
		return resp.OK
	}
	return resp.Errorf("ERR this connection takes only %s commands", controlCommand)
}
