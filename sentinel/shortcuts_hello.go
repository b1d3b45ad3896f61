package sentinel

import (
	"encoding/binary"
	"math/bits"
)

// Nearly every hello says what the one before it said, and is known by its pointer.

// cachedHello returns the same pointer for as long as nothing in the hello changes.
func (inst *instance) cachedHello() *Hello {
	g := inst.group
	if inst.sent != g.hello || g.hello == nil || g.hello.CurrentEpoch != g.sentinel.epoch {
		if hello := inst.ownHello(); g.hello == nil || *g.hello != hello {
			g.hello = new(hello)
		}
		inst.sent = g.hello
	}
	return g.hello
}

// heardHellos is a hash table, by peer id, of each peer's last hello. Every hello comes by many roads
// and most say the same as the one before, so nearly all are known by their pointer.
type heardHellos []heardHello

type heardHello struct {
	hello *Hello
	peer  *instance
}

func hashOf(id *ID) int { return int(binary.LittleEndian.Uint16(id[len(id)-2:])) }

// beforeHello deals with a hello that says nothing new, and reports whether there is more to do.
func (l *link) beforeHello(now Millis, hello *Hello) (more bool) {
	if now < l.lastHeard {
		l.changed()
		return true
	}
	return hello != l.group.hello && hello != nil && !l.group.takeRepeatedHello(now, hello)
}

// takeRepeatedHello notes the time, if this is the very hello that was last heard from its sender.
func (g *group) takeRepeatedHello(now Millis, hello *Hello) bool {
	peer := g.heard.senderOf(hello)
	if peer != nil {
		peer.lastHello = now
	}
	return peer != nil
}

// takeRepeatedName is the same where each hello takes a look-up. That may block, but the name tells the sender whatever it finds.
func (g *group) takeRepeatedName(now Millis, hello *Hello) bool {
	s, peer := g.sentinel, g.heardByName.senderOf(hello)
	if peer != nil {
		s.now = now
		s.host.Resolve(hello.From.Host, true)
		peer.lastHello = s.now
	}
	return peer != nil
}

func (h heardHellos) senderOf(hello *Hello) *instance {
	for i := hashOf(&hello.ID); len(h) > 0; i++ {
		if entry := &h[i&(len(h)-1)]; entry.hello == hello || entry.hello == nil {
			return entry.peer
		}
	}
	return nil
}

func (g *group) rememberHello(hello *Hello, peer *instance) {
	switch s := g.sentinel; {
	case s.thorough, hello.ID == s.id: // with its own id, one counts only if it comes by no subscription
	case !s.options.ResolveHostnames:
		g.heard.add(heardHello{hello, peer}, len(g.peers))
	case peer.name == hello.From.Host:
		g.heardByName.add(heardHello{hello, peer}, len(g.peers))
	}
}

func (h *heardHellos) add(heard heardHello, peers int) {
	if len(*h) < 2*peers {
		*h = make(heardHellos, 2<<bits.Len(uint(peers)))
	}
	for i := hashOf(&heard.hello.ID); ; i++ {
		if entry := &(*h)[i&(len(*h)-1)]; entry.peer == heard.peer || entry.peer == nil {
			*entry = heard
			return
		}
	}
}
