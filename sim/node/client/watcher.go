package client

import (
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// watcher starts look-ups that no write waits for, by the clock or after events. It acts on the
// answer to every look-up, which for some libraries means connecting to the nodes first.
type watcher struct {
	client      *Client
	lookup      *scenarios.Lookup
	poll, delay *clock.Timer
	probes      []*probe
	watcherState
}

type watcherState struct {
	polling    bool
	again      bool // an event came during the look-up
	masterless bool // the last survey did not reach the master

	// The survey under way.
	master, informant sentinel.Addr
	pending           int
	reached           []sentinel.Addr
}

func (w *watcher) init(c *Client) {
	w.client, w.lookup = c, &c.config.Lookup
	w.poll, w.delay = c.m.NewTimer(w.refresh), c.m.NewTimer(w.refresh)
}

func (w *watcher) forget() {
	for _, p := range w.probes {
		p.forget()
	}
	w.watcherState = watcherState{}
}

// interferes reports whether a write may not simply be sent.
func (w *watcher) interferes() bool {
	return w.masterless || w.client.finder.running && w.lookup.HoldsWrites
}

// prompt hears of an event.
func (w *watcher) prompt() {
	if !w.delay.Armed() {
		w.client.m.Clock.After(w.delay, clock.Of(w.client.config.Subscription.Delay))
	}
}

func (w *watcher) refresh() {
	w.again = w.client.finder.running && w.lookup.HoldsWrites
	w.client.finder.find()
}

func (w *watcher) answered(found *wire.Found, informant sentinel.Addr) {
	w.master, w.informant = found.Listed, informant
	if w.lookup.Reads == scenarios.Address {
		w.master = found.Announced
	}
	switch {
	case w.lookup.Survey == scenarios.SurveyAll:
		// A frozen node can hold up this survey for long, and a later look-up does not wait for it.
		w.client.finder.running = false
		sound := slices.DeleteFunc(slices.Clone(found.Replicas), func(addr sentinel.Addr) bool { return slices.Contains(found.Failing, addr) })
		w.survey(append(sound, w.master)...)
	case w.lookup.Survey == scenarios.SurveyNewMaster && w.master != w.client.master:
		w.survey(w.master)
	default:
		w.conclude(true)
	}
}

func (w *watcher) survey(nodes ...sentinel.Addr) {
	for len(w.probes) < len(nodes) {
		p := &probe{watcher: w}
		p.initForData(w.client.m, p)
		w.probes = append(w.probes, p)
	}
	w.pending, w.reached = len(nodes), w.reached[:0]
	for i, p := range w.probes {
		if p.close(); i < len(nodes) {
			p.left, p.greeting, p.greetings = w.lookup.Connections, w.client.link.greeting, w.client.link.greetings
			p.open(nodes[i], p.connectDeadline())
		}
	}
}

func (w *watcher) surveyed() {
	if w.pending--; w.pending > 0 {
		return
	}
	c, found := w.client, slices.Contains(w.reached, w.master)
	if w.lookup.Survey == scenarios.SurveyNewMaster {
		w.conclude(found)
		return
	}
	if len(w.reached) > 0 && !c.link.asking {
		w.masterless = !found
		if !slices.Contains(w.reached, c.link.addr) {
			if c.link.abandon(causeSwitched); c.stage != idle {
				c.fail(causeSwitched)
			}
		}
	}
	w.act(found)
}

// conclude ends a look-up.
func (w *watcher) conclude(found bool) {
	w.client.finder.running = false
	if w.again && found {
		w.refresh()
		return
	}
	w.again = false
	w.act(found)
}

func (w *watcher) act(found bool) {
	c := w.client
	if every := clock.Of(w.lookup.Every); every > 0 {
		if !w.polling {
			every = clock.Time(c.m.Random.Below(int64(every))) // so that polls are out of step with the scenario
		}
		w.polling = true
		c.m.Clock.After(w.poll, sleep(c.m, every))
	}
	if found {
		c.adopt(w.master, c.name(w.informant))
	}
	c.link.lookedUp(found)
	if found {
		c.connected()
	} else if c.stage == queued && c.link.ready {
		c.fail(causeNoMaster) // it was held back for this look-up
	}
}

// probe connects to a node, for so many times in a row.
type probe struct {
	socket
	watcher *watcher
	left    int
}

func (p *probe) opened() {
	p.close()
	if p.left--; p.left > 0 {
		p.open(p.addr, p.connectDeadline())
		return
	}
	p.watcher.reached = append(p.watcher.reached, p.addr)
	p.watcher.surveyed()
}

func (p *probe) received(wire.Message) {}

func (p *probe) ended(string) { p.watcher.surveyed() }
