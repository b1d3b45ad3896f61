package gateway

import (
	"slices"

	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/lua"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/wire"
)

// process is all that one start of a server holds for the application.
type process struct {
	gateway *Gateway
	machine *node.Machine

	keys *keyspace.Keyspace
	held *wire.Dataset // what the keys are made from. The model replaces it at each load

	scripts     map[string]*lua.Script
	lastID      int64
	sessions    []*session
	subscribers []*session
	blocked     []*session // in the order in which they began to wait
	watching    []*session
	tracking    []*session
}

func (g *Gateway) process(m *node.Machine) *process {
	if g.processes[m.Index] == nil {
		g.processes[m.Index] = &process{gateway: g, machine: m, scripts: map[string]*lua.Script{}}
	}
	return g.processes[m.Index]
}

func (p *process) accept(guest *node.Guest, conn *Conn) *session {
	p.lastID++
	s := &session{process: p, guest: guest, conn: conn, id: p.lastID, since: guest.Now(), settings: settings{protocol: 2}}
	p.sessions = append(p.sessions, s)
	return s
}

// keyspace gives the keys that come of the writes that the server holds.
func (p *process) keyspace(held *wire.Dataset) *keyspace.Keyspace {
	if p.held == held {
		return p.keys
	}
	g, loaded := p.gateway, p.held != nil
	p.keys, p.held = keyspace.New(int(g.plan.Seed)+p.machine.Index), held
	for _, numbers := range held.Held(g.ordinal) {
		for _, w := range g.writes[numbers.From:numbers.To] {
			p.replay(w)
		}
	}
	if loaded {
		p.touchAll()
	}
	return p.keys
}

func (p *process) replay(w *write) {
	for _, effect := range w.effects {
		if !isMessage(effect) {
			p.keys.Replay(w.wall, effect)
		}
	}
}

// replicate keeps a replica's keys up to date, so that its promotion takes no time. Making them anew after
// a load can take long, so that waits until somebody needs them.
func (p *process) replicate(held *wire.Dataset, w *write) {
	const few = 1000
	if p.held == held {
		p.replay(w)
	} else if w.number < few {
		p.keyspace(held)
	}
	if len(p.sessions) == 0 {
		return
	}
	for _, effect := range w.effects {
		if effect.Write {
			for _, key := range keyspace.Keys(effect.DB, effect.Call) {
				p.touch(key, nil)
			}
		}
	}
	p.announce(w.effects)
}

// commit makes one write of the model from all that a command has changed.
func (s *session) commit(r *request, pass *pass) {
	if len(pass.Effects) == 0 {
		return
	}
	if pass.Deletes || pass.Wrote { // else a replica has only published
		s.guest.Write(s.gateway.log(s, r, pass))
	}
	for _, change := range pass.Changes {
		s.touch(change.Key, s)
	}
	s.announce(pass.Effects)
}

// touch tells those who watch or cache a key that it has changed.
func (p *process) touch(key keyspace.Key, writer *session) {
	for _, s := range p.watching {
		if _, watched := s.watched[key]; watched {
			s.watchFailed = true
		}
	}
	for _, s := range p.tracking {
		s.invalidate(key.Name, writer)
	}
}

func (p *process) touchAll() {
	for _, s := range p.watching {
		for _, there := range s.watched {
			s.watchFailed = s.watchFailed || there
		}
	}
	for _, s := range p.tracking {
		clear(s.tracker.keys)
		s.push(resp.Bulk("invalidate"), s.protocol.Null())
	}
}

func isMessage(effect keyspace.Effect) bool { return effect.Name == "publish" }

// isForAllKeys finds FLUSHALL and its like.
func isForAllKeys(effect keyspace.Effect) bool {
	return effect.Write && effect.First == 0 && len(effect.Keys()) == 0
}

// announce delivers the messages among some effects, and serves those who wait for their keys.
func (p *process) announce(effects []keyspace.Effect) {
	for _, effect := range effects {
		switch {
		case isMessage(effect):
			p.publish(effect.Words[1], effect.Words[2])
		case isForAllKeys(effect):
			p.touchAll()
		}
	}
	for _, s := range slices.Clone(p.blocked) {
		if slices.ContainsFunc(effects, s.waitsFor) {
			s.guest.Unblock()
		}
	}
}
