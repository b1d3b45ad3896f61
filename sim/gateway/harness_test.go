package gateway_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/gateway"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/wire"
)

const quickCluster = "duration: 1m\nsentinel: {down-after-milliseconds: 1000}\n"

// cluster is a Gateway under test.
type cluster struct {
	*gateway.Gateway
	t testing.TB
}

func newCluster(t testing.TB, text string, options gateway.Options) cluster {
	t.Helper()
	scenario, err := scenarios.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	g, err := gateway.New(scenario, options)
	if err != nil {
		t.Fatal(err)
	}
	return cluster{g, t}
}

func (c cluster) sleep(length time.Duration) { c.RunUntil(c.Now() + length) }

// step applies a step that is written as in a scenario.
func (c cluster) step(text string) {
	c.t.Helper()
	scenario, err := scenarios.Parse("step", []byte("duration: 1s\nsteps:\n- {at: 0s, "+text+"}"))
	if err == nil {
		err = c.Apply(scenario.Steps[0])
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

// client is the application's end of one connection.
type client struct {
	cluster
	conn     *gateway.Conn
	received []byte
	ending   string
}

func (c cluster) dial(from, node string) *client {
	addr, _ := c.Addr(node)
	k := &client{cluster: c}
	k.conn = c.Dial(from, addr, k)
	return k
}

func (k *client) Connected()             {}
func (k *client) Received(b []byte)      { k.received = append(k.received, b...) }
func (k *client) Closed(why wire.Ending) { k.ending = "(" + why.String() + ")" }

func encode(words ...string) []byte { return resp.Array(resp.Each(words, resp.Bulk)...) }

// send writes commands, with " ; " between them, all at once.
func (k *client) send(lines string) {
	k.t.Helper()
	for line := range strings.SplitSeq(lines, " ; ") {
		words, err := redistext.Split(line)
		if err != nil {
			k.t.Fatal(err)
		}
		k.conn.Write(encode(words...))
	}
}

// read gives what has come since the last time, with spaces for the ends of lines.
func (k *client) read() string {
	text := strings.TrimSpace(strings.ReplaceAll(string(k.received), "\r\n", " ") + k.ending)
	k.received, k.ending = nil, ""
	return text
}

func (k *client) do(lines string) string {
	k.send(lines)
	k.sleep(5 * time.Millisecond)
	return k.read()
}
