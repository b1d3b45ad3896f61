package sentinel

import (
	"cmp"
	"fmt"
)

// ownHello returns the same value for as long as nothing in it changes.
func (g *group) ownHello(over Socket) *Hello {
	s := g.sentinel
	from := Addr{s.options.AnnounceIP, cmp.Or(s.options.AnnouncePort, s.port)}
	if from.Host == "" {
		from.Host = over.LocalIP()
	}
	master := g.announced().addr
	if h := g.hello; h == nil || h.CurrentEpoch != s.epoch || h.ConfigEpoch != g.configEpoch || h.From != from || h.Master != master {
		g.hello = &Hello{From: from, ID: s.id, CurrentEpoch: s.epoch, Group: g.name, Master: master, ConfigEpoch: g.configEpoch}
	}
	return g.hello
}

// Hello takes a hello that a peer has published straight to this sentinel.
func (s *Sentinel) Hello(now Millis, hello *Hello) {
	s.now = now
	g := s.groupNamed(hello.Group)
	if g == nil {
		return
	}
	// Each hello comes by several roads, and most say the same as the last.
	for _, peer := range g.peers {
		if peer.heard == hello {
			peer.lastHello = now
			return
		}
	}
	peer := g.meet(hello)
	s.adoptEpoch(g, hello.CurrentEpoch)
	if peer == nil {
		return
	}
	peer.lastHello = now
	if !s.options.ResolveHostnames && !s.thorough {
		peer.heard = hello
	}
	if hello.ConfigEpoch > g.configEpoch {
		g.adoptConfig(peer, hello)
	}
}

func (s *Sentinel) groupNamed(name string) *group {
	if len(s.groups) == 1 && s.groups[0].name == name {
		return s.groups[0]
	}
	return s.byName[name]
}

// adoptConfig believes a newer configuration without looking at the node that it names.
func (g *group) adoptConfig(from *record, hello *Hello) {
	g.configEpoch = hello.ConfigEpoch
	g.changed()
	if g.sentinel.isAt(&g.master.location, hello.Master) {
		return
	}
	event := g.event(ConfigUpdateFrom, from, nil)
	event.Epoch = g.configEpoch
	g.sentinel.publish(g, event)
	old := g.master.addr
	g.switchMaster(hello.Master, hello.Master)
	g.runReconfigScript("observer", old, g.master.addr)
}

// meet finds the record of a hello's sender, or makes one. It returns nil for an unusable address.
func (g *group) meet(hello *Hello) *record {
	s := g.sentinel
	at, ok := s.locateLoosely(hello.From)
	if !ok {
		return nil
	}
	if peer := g.peerWithID(hello.ID); peer != nil && peer.same(&at) {
		return peer
	}
	moved := g.dropPeer(hello.ID)
	if moved {
		g.emitDetail(PeerAddressSwitch, g.master, fmt.Sprintf("ip %s port %d for %s", hello.From.Host, hello.From.Port, hello.ID))
	} else {
		g.evictPeerAt(&at)
	}
	peer := g.addPeer(at, hello.ID)
	if moved {
		peer.shareAddress()
	} else {
		g.emit(NewPeer, peer, nil)
	}
	g.save()
	return peer
}

// evictPeerAt deals with an id whose address another has taken.
func (g *group) evictPeerAt(at *location) {
	for _, old := range g.peers {
		if !old.same(at) {
			continue
		}
		g.emit(PeerInvalidAddr, old, nil)
		if g.sentinel.options.Version == Redis62 {
			// It is never dialled again, but still counts towards the majority.
			old.addr.Port, old.heard = 0, nil
			old.shareAddress()
			return
		}
		for _, other := range g.sentinel.groups {
			other.dropPeer(old.id)
		}
		return
	}
}

// shareAddress gives a peer's new address to its records in the other groups.
func (r *record) shareAddress() {
	r.link.close()
	for _, other := range r.link.users {
		other.location, other.heard = r.location, nil
		other.group.changed()
	}
	if others := len(r.link.users) - 1; others > 0 {
		r.group.emitDetail(PeerAddressUpdate, r, fmt.Sprintf("%d additional matching instances", others))
	}
}
