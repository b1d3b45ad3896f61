package sentinel

import (
	"encoding/binary"
	"math/bits"
)

// heardHellos remembers each peer's last hello. Every hello comes by many roads and most say the same
// as the one before, so nearly all are known by their pointer and need no further look. It is a hash
// table by peer id, to be dropped whenever a hello could mean something new.
type heardHellos []heardHello

type heardHello struct {
	hello *Hello
	peer  *instance
}

func (h heardHellos) start(id *ID) int { return int(binary.LittleEndian.Uint16(id[len(id)-2:])) }

// sender returns the instance of the peer whose last hello this is, or nil.
func (h heardHellos) sender(hello *Hello) *instance {
	if len(h) == 0 {
		return nil
	}
	for i := h.start(&hello.ID); ; i++ {
		if entry := &h[i&(len(h)-1)]; entry.hello == hello || entry.hello == nil {
			return entry.peer
		}
	}
}

func (g *group) remember(hello *Hello, peer *instance) {
	if len(g.heard) < 2*len(g.peers) {
		g.heard = make(heardHellos, 2<<bits.Len(uint(len(g.peers))))
	}
	for i := g.heard.start(&hello.ID); ; i++ {
		if entry := &g.heard[i&(len(g.heard)-1)]; entry.peer == peer || entry.peer == nil {
			*entry = heardHello{hello, peer}
			return
		}
	}
}
