package sentinel

import (
	"cmp"
	"fmt"
)

// ownHello is what this sentinel publishes on an instance.
func (inst *instance) ownHello() Hello {
	g, s := inst.group, inst.group.sentinel
	return Hello{
		From: Addr{cmp.Or(s.options.AnnounceIP, inst.link.commands.socket.LocalIP()), cmp.Or(s.options.AnnouncePort, s.options.PortFor(s.options.TLSReplication))},
		ID:   s.id, CurrentEpoch: s.epoch, Group: g.name, Master: g.announced().addr, ConfigEpoch: g.configEpoch,
	}
}

// Hello takes a hello that a peer has published straight to this sentinel.
func (s *Sentinel) Hello(now Millis, hello *Hello) {
	if g := s.groupNamed(hello.Group); g != nil && !g.takeRepeatedHello(now, hello) && !g.takeRepeatedName(now, hello) {
		s.now = now
		g.readHello(hello)
	}
}

func (g *group) readHello(hello *Hello) {
	s := g.sentinel
	peer := g.findSender(hello)
	s.adoptEpoch(g, hello.CurrentEpoch)
	if peer == nil {
		return
	}
	peer.lastHello = s.now
	g.rememberHello(hello, peer)
	if hello.ConfigEpoch > g.configEpoch {
		g.adoptConfig(peer, hello)
	}
}

// adoptConfig believes a newer configuration without looking at the node that it names.
func (g *group) adoptConfig(from *instance, hello *Hello) {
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

// findSender finds the instance of a hello's sender, or makes one. It returns nil for an unusable address,
// and the sender's old instance is lost all the same. Each step has a look-up of its own, which may block.
func (g *group) findSender(hello *Hello) *instance {
	s := g.sentinel
	at, usable := s.locateOrKeepName(hello.From)
	if peer := g.peerWithID(hello.ID); usable && peer != nil && peer.same(&at) {
		return peer
	}
	moved := g.dropPeer(hello.ID)
	if moved {
		g.emitDetail(PeerAddressSwitch, g.master, fmt.Sprintf("ip %s port %d for %s", hello.From.Host, hello.From.Port, hello.ID))
	} else if at, usable = s.locateOrKeepName(hello.From); usable {
		g.evictPeerAt(&at)
	}
	if at, usable = s.locateOrKeepName(hello.From); !usable {
		return nil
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
			old.addr.Port = 0
			old.shareAddress()
			return
		}
		for _, other := range g.sentinel.groups {
			other.dropPeer(old.id)
		}
		return
	}
}

// shareAddress gives a peer's new address to its instances in the other groups.
func (inst *instance) shareAddress() {
	inst.link.close()
	for _, other := range inst.link.users {
		other.location = inst.location
		other.group.changed()
	}
	if others := len(inst.link.users) - 1; others > 0 {
		inst.group.emitDetail(PeerAddressUpdate, inst, fmt.Sprintf("%d additional matching instances", others))
	}
}
