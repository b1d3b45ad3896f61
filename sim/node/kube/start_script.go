package kube

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// The waits in the scripts that the settings stand for.
const (
	askTries, askPause, askLimit = 2, 5 * clock.Second, 90 * clock.Second // Bitnami's
	resetPause                   = 5 * clock.Second
	pingTries, failoverWait      = 3, 10 * clock.Second // redis-ha's
)

const scriptFails = "failing to start: its script exits, having found no master that answers"

// growingPause is redis-ha's.
func growingPause(failures int) clock.Time { return seconds(3 + failures) }

// choice is whom a script takes for master.
type choice struct {
	master sentinel.Addr // zero: it leaves that to the config file
	// follows makes the data node a replica even if the master is itself.
	follows bool
	why     string
}

// script is one run of a script in a pod.
type script struct {
	*task
	*pod
	from *container
}

// runStartScript gives nil if the script exits with an error.
func (p *pod) runStartScript(t *task, from *container, then func(*choice)) {
	s := script{t, p, from}
	choose := func() {
		switch p.Scripts.Master {
		case scenarios.MasterAsk, scenarios.MasterAskOrExit:
			s.ask(then)
		case scenarios.MasterAskAndPing:
			s.askAndPing(then)
		default:
			then(s.asConfigured())
		}
	}
	if *p.Scripts.ResetPeers && p.sentinel != nil && (from == p.sentinel || *p.Scripts.InitContainer) {
		s.resetPeers(p.k.sentinelsOf(p.group), choose)
	} else {
		choose()
	}
}

// asConfigured asks nobody. No file is made with a pod's address in it, so a fresh one is taken to name the first
// master's pod, even where the sentinels go by addresses.
func (s script) asConfigured() *choice {
	names, first := s.from.Names, s.pod.k.containers[s.from.Plan.Groups[s.group].Master]
	fresh := s.Scripts.Master == scenarios.MasterFromOriginal || !s.from.hasConfig
	if !fresh || names.InUse() || first == nil || first.firstIP == names.IP(first.Index) {
		return &choice{}
	}
	return &choice{master: names.Addr(first.Index)}
}

func (s script) resetPeers(peers []*container, then func()) {
	if len(peers) == 0 {
		then()
		return
	}
	next := func() { s.resetPeers(peers[1:], then) }
	if peers[0] == s.sentinel || !peers[0].isPublished() {
		next()
		return
	}
	s.command(peers[0], "SENTINEL RESET *", record.StartScript, "the pod "+s.name+" is starting its sentinel", func(string) { s.sleep(resetPause, next) })
}

func (c *container) isPublished() bool { return c.Names.Resolves(c.Node.Name) }

// queryOf is a query to a container: over the loopback address if it is in the same pod.
func (s script) queryOf(to *container, request *wire.Message) query {
	if to.pod == s.pod {
		return query{from: to, to: to.local(), request: request}
	}
	return query{from: s.from, to: to.local(), request: request}
}

// command gives the first line of the reply, which is empty if the server was not reached.
func (s script) command(to *container, line string, actor record.Actor, reason string, then func(reply string)) {
	if to == nil {
		s.sleep(commandLaunch, func() { then("") })
		return
	}
	s.call(s.queryOf(to, getInfo), func(reply *wire.Message) {
		if reply == nil || !to.Running() {
			then("")
			return
		}
		then(to.take(scenarios.Step{Action: scenarios.Command, Command: line}, actor, reason))
	})
}

// service picks a sentinel as the Service in front of them does.
func (s script) service() *container { return s.pod.k.endpointAmong(s.pod.k.sentinelsOf(s.group)) }

func (p *pod) masterName() string { return p.k.Plan.Groups[p.group].MasterName }

// lookUp asks one sentinel, and gives a zero address if it names none.
func (s script) lookUp(asked *container, limit clock.Time, then func(sentinel.Addr)) {
	if asked == nil {
		s.sleep(commandLaunch, func() { then(sentinel.Addr{}) })
		return
	}
	q := s.queryOf(asked, &wire.Message{Kind: wire.FindMaster, Body: &wire.Body{Group: s.masterName()}})
	q.limit = limit
	s.call(q, func(reply *wire.Message) {
		if !isOK(reply) || reply.Body == nil || reply.Body.Found == nil {
			then(sentinel.Addr{})
			return
		}
		then(reply.Body.Found.Announced)
	})
}

// keepAsking goes through the Service.
func (s script) keepAsking(tries int, pause func(int) clock.Time, limit clock.Time, then func(sentinel.Addr)) {
	var master sentinel.Addr
	s.retry(tries, pause, func(done func(bool)) {
		s.lookUp(s.service(), limit, func(named sentinel.Addr) {
			master = named
			done(named.Host != "")
		})
	}, func(bool) { then(master) })
}

func (s script) named(master sentinel.Addr) *choice {
	if s.isOwn(master) {
		return &choice{master: master, why: "the sentinels still name " + s.data.Node.Name + " as the master"}
	}
	name := s.from.Names.Name(master)
	if s.from.endpoint(master).Host != name && s.from.Names.Owner(master) >= 0 {
		name = "an old address of " + name
	}
	return &choice{master: master, why: "the sentinels name " + name + " as the master"}
}

// isOwn reports whether an address is the one that the pod's data node has now.
func (p *pod) isOwn(addr sentinel.Addr) bool {
	return p.data != nil && addr.Host == p.k.Names.Addr(p.data.Index).Host
}

func (s script) ask(then func(*choice)) {
	s.keepAsking(askTries, always(askPause), askLimit, func(master sentinel.Addr) {
		switch {
		case master.Host == "":
			then(s.fallback("no ready sentinel answers"))
		case s.Scripts.Master == scenarios.MasterAsk:
			then(s.named(master))
		default:
			s.call(query{from: s.from, to: master, request: ping}, func(reply *wire.Message) {
				if reply == nil {
					then(nil)
					return
				}
				then(s.named(master))
			})
		}
	})
}

func (s script) fallback(why string) *choice {
	names, plan := s.from.Names, s.from.Plan
	if s.Scripts.Fallback == scenarios.FallbackFirstPod || s.data == nil {
		first := plan.Groups[s.group].Master
		return &choice{master: names.Addr(first), why: why + record.ScriptGuesses + "the first master, " + plan.Nodes[first].Name}
	}
	if s.sentinel != nil && s.sentinel.hasConfig {
		if host, ok := s.sentinel.Process.(*node.Sentinel); ok {
			if saved := host.SavedMaster(s.masterName()); saved.Host != "" {
				return &choice{master: saved, why: why + record.ScriptGuesses + names.Name(saved) + " from its sentinel's file for the master"}
			}
		}
	}
	return &choice{master: names.Addr(s.data.Index), why: why + record.ScriptGuesses + "its own pod for the master"}
}

func (s script) askAndPing(then func(*choice)) {
	follow := func(master sentinel.Addr) {
		chosen := s.named(master)
		chosen.follows = true
		then(chosen)
	}
	s.keepAsking(pingTries, growingPause, 0, func(first sentinel.Addr) {
		if first.Host == "" {
			then(s.fallback("no ready sentinel answers"))
			return
		}
		s.keepPinging(first, func(answered bool) {
			if answered {
				follow(first) // the script learns of a later answer only in a subshell
				return
			}
			reason := "the pod " + s.name + " is starting, and the master does not answer it"
			s.command(s.service(), "SENTINEL FAILOVER "+s.masterName(), record.StartScript, reason, func(reply string) {
				if strings.HasPrefix(reply, "NOGOODSLAVE") {
					then(s.fallback("the master does not answer and no replica is fit"))
					return
				}
				s.sleep(failoverWait, func() {
					s.lookUp(s.service(), 0, func(master sentinel.Addr) {
						if master.Host == "" {
							then(nil)
						} else {
							follow(master)
						}
					})
				})
			})
		})
	})
}

// keepPinging asks anew who the master is before each try but the first.
func (s script) keepPinging(master sentinel.Addr, then func(answered bool)) {
	tries := 0
	s.retry(pingTries, growingPause, func(done func(bool)) {
		try := func(master sentinel.Addr) {
			s.call(query{from: s.from, to: master, request: ping}, func(reply *wire.Message) {
				if !isOK(reply) {
					s.noteHeld("kept waiting by its start script, since the master that the sentinels name does not answer")
				}
				done(isOK(reply))
			})
		}
		if tries++; tries == 1 {
			try(master)
		} else {
			s.lookUp(s.service(), 0, try)
		}
	}, then)
}

// writeConfig is what the script does to the container's config file.
func (c *container) writeConfig(boot *scenarios.Boot, chosen *choice) {
	p, master := c.pod, c.endpoint(chosen.master)
	anew := p.Scripts.Master != scenarios.MasterFromConfig
	if c.Node.Data == nil {
		anew = p.Scripts.Master == scenarios.MasterFromOriginal || p.Scripts.Peers != scenarios.Saved
		boot.Watch = &scenarios.WatchEdit{Group: p.masterName(), SavedState: scenarios.SavedState{Monitor: master}}
		if p.Scripts.Peers == scenarios.PeersListed {
			c.listPeers(&boot.Watch.SavedState)
		}
	} else if _, given := boot.Set["replicaof"]; master.Host != "" && !given {
		if boot.Set == nil {
			boot.Set = scenarios.Settings{}
		}
		if boot.Set["replicaof"] = master.Host + " " + strconv.Itoa(master.Port); p.isOwn(chosen.master) && !chosen.follows {
			boot.Set["replicaof"] = scenarios.NoOne
		}
	}
	boot.OriginalConfig = (boot.OriginalConfig || anew) && !boot.WipeDisk
}

// endpoint names the node that has an address now, so that steps read well.
func (c *container) endpoint(addr sentinel.Addr) scenarios.Endpoint {
	if i := c.Names.Owner(addr); i >= 0 && c.Names.Addr(i).Host == addr.Host {
		addr.Host = c.Plan.Nodes[i].Name
	}
	return scenarios.Endpoint{Host: addr.Host, Port: addr.Port}
}

func (c *container) listPeers(saved *scenarios.SavedState) {
	k := c.pod.k
	for _, peer := range k.sentinelsOf(c.pod.group) {
		if peer != c && peer.isPublished() && peer.Node.Sentinel.MyID != "" {
			saved.KnownSentinels = append(saved.KnownSentinels, scenarios.Endpoint{Host: peer.Node.Name, ID: peer.Node.Sentinel.MyID})
		}
	}
	group := &c.Plan.Groups[c.pod.group]
	for _, i := range slices.Concat([]int{group.Master}, group.Replicas) {
		if other := k.containers[i]; other != nil && other.isPublished() && other.Node.Name != saved.Monitor.Host {
			saved.KnownReplicas = append(saved.KnownReplicas, scenarios.Endpoint{Host: other.Node.Name})
		}
	}
}
