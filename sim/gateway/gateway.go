// Package gateway puts a real Redis client's bytes on a simulated client's connections.
//
// A Conn reads commands from the bytes and sends each across the simulated network. The server at the
// other end decides, as for any client, whether the command may run and when. A session then runs it on
// that server's keyspace. What it changed becomes one write of the model, which replicates it, saves it
// or loses it. A server's keys are always those that come of the writes which the model says it holds.
//
// A Gateway has no clock, socket or goroutine of its own, and is not safe for concurrent use. The same
// bytes at the same simulated times give the same run.
package gateway

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/lua"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
)

// DefaultClient is the name of the application in a scenario that has no client.
const DefaultClient = "app"

// Options are all optional.
type Options struct {
	Playback bool // as in sim.Options
	Values   bool // the History shows the values in commands, and not only their keys
	// Context is as in sim.Options.
	Context context.Context
	// Rewrite changes each address that a reply or an event names.
	Rewrite func(sentinel.Addr) sentinel.Addr
	// Told is given each address that a reply names, before Rewrite changes it.
	Told func(sentinel.Addr)
	// Control gets the words after SENTSIM, from any connection, once the commands before have their
	// replies. They do not cross the network. It may call Apply, and may reply at once or later.
	Control func(words []string, reply func(sentinel.Value))
}

// Gateway is a simulated cluster that real clients can connect to.
type Gateway struct {
	options Options
	plan    *scenarios.Plan
	world   *sim.World
	env     *node.Env
	clients []string // the names of the players
	players []*player
	ready   []*Conn // they have something to do that must not be done inside an event
	ended   bool

	epoch      time.Time
	wallAtZero clock.Wall

	lastConn  int64
	unheard   map[int64]*Conn // those that have sent a command, until a server reads it
	sessions  map[*node.Guest]*session
	processes []*process // by node; nil until it has to do with the application
	engine    *lua.Engine
	ledger
}

// New returns a settled cluster at time 0. It runs until History is called, whatever the scenario's duration.
func New(scenario *scenarios.Scenario, options Options) (*Gateway, error) {
	plan, err := planWithClient(scenario)
	if err != nil {
		return nil, err
	}
	clients := playedClients(plan)
	if options.Rewrite == nil {
		options.Rewrite = func(addr sentinel.Addr) sentinel.Addr { return addr }
	}
	g := &Gateway{
		options: options, plan: plan, epoch: clock.Origin, clients: clients, players: make([]*player, len(clients)),
		unheard: map[int64]*Conn{}, sessions: map[*node.Guest]*session{}, processes: make([]*process, len(plan.Nodes)),
		ledger: ledger{latest: make([]latestWrites, len(plan.Groups))},
	}
	g.world = sim.New(plan, plan.Seed, sim.Options{Journal: true, Playback: options.Playback, Application: (*hooks)(g), Context: options.Context})
	g.wallAtZero = *g.players[0].Wall
	return g, nil
}

func planWithClient(scenario *scenarios.Scenario) (*scenarios.Plan, error) {
	scenario = scenario.Clone()
	if len(scenario.Groups) > 0 && scenario.Groups[0].Count > 1 && scenario.Cluster.Clients == nil && scenario.Groups[0].Clients == nil {
		scenario.Groups[0].Clients = scenarios.Count(1) // groups that are alike cannot share a name
	}
	plan, err := scenario.Resolve()
	// Without a client, the error may be only that the scenario speaks of the application.
	if err == nil && len(clientNames(plan)) > 0 || err != nil && listsClients(scenario) {
		return plan, err
	}
	if len(scenario.Groups) == 0 {
		scenario.Cluster.Clients = scenarios.Named(DefaultClient)
	} else {
		scenario.Groups[0].Clients = scenarios.Named(DefaultClient)
	}
	return scenario.Resolve()
}

func listsClients(scenario *scenarios.Scenario) bool {
	some := func(nodes *scenarios.Nodes) bool { return nodes != nil && nodes.Count+len(nodes.Names) > 0 }
	return some(scenario.Cluster.Clients) || slices.ContainsFunc(scenario.Groups, func(g scenarios.Group) bool { return some(g.Clients) })
}

func clientNames(plan *scenarios.Plan) (names []string) {
	for i := range plan.Nodes {
		if plan.Nodes[i].Client != nil {
			names = append(names, plan.Nodes[i].Name)
		}
	}
	return names
}

func playedClients(plan *scenarios.Plan) []string {
	if named := slices.DeleteFunc(clientNames(plan), func(name string) bool { return !strings.HasPrefix(name, DefaultClient) }); len(named) > 0 {
		return named
	}
	return clientNames(plan)[:1]
}

// SetEpoch says what the servers' clocks read at time 0, for TIME, EXPIREAT and the ids of stream entries.
func (g *Gateway) SetEpoch(epoch time.Time) { g.epoch = epoch }

// timeAt is what a server's clock reads for the application, clock jumps included.
func (g *Gateway) timeAt(m *node.Machine) time.Time {
	return g.epoch.Add((m.Now() + g.wallAtZero.When(0) - m.Wall.When(0)).Duration())
}

// Plan is the scenario's, with the application in it.
func (g *Gateway) Plan() *scenarios.Plan { return g.plan }

// Clients are the nodes that the application plays: those whose names begin with "app", or else the
// scenario's first client, or else a new one.
func (g *Gateway) Clients() []string { return g.clients }

// World is for looking at the cluster. Only the Gateway may run it.
func (g *Gateway) World() *sim.World { return g.world }

// Now is the time since time 0.
func (g *Gateway) Now() time.Duration { return g.world.Now() }

// Next is the time at which something happens next.
func (g *Gateway) Next() time.Duration {
	if len(g.ready) > 0 {
		return g.Now()
	}
	return g.env.Clock.Next().Duration()
}

// RunUntil runs up to and including a time.
func (g *Gateway) RunUntil(at time.Duration) {
	if g.ended {
		return
	}
	g.world.RunUntil(at)
	for len(g.ready) > 0 {
		c := g.ready[0]
		g.ready = g.ready[1:]
		c.proceed()
	}
}

// Apply carries out a step's action now.
func (g *Gateway) Apply(step scenarios.Step) error { return g.world.Apply(step) }

// History ends the run now, and returns all that was recorded.
func (g *Gateway) History() *record.History {
	g.ended = true
	g.plan.Scenario.Duration = g.world.FinishNow().Duration // the scenario is the Gateway's own copy
	return g.world.History()
}

// Addr is a node's IP address and port.
func (g *Gateway) Addr(name string) (sentinel.Addr, bool) {
	i, ok := g.env.Names.Index(name)
	if !ok {
		return sentinel.Addr{}, false
	}
	return sentinel.Addr{Host: g.env.Names.IP(i), Port: g.env.Names.Addr(i).Port}, true
}

// NodeAt is the node that an address or a host name belongs to, or last did; empty if there is none.
func (g *Gateway) NodeAt(addr sentinel.Addr) string { return g.nodeName(g.env.Names.Owner(addr)) }

func (g *Gateway) nodeName(index int) string {
	if index == network.Nobody {
		return ""
	}
	return g.plan.Nodes[index].Name
}
