package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// unsent is what was written to a connection that is not yet established. A sentinel repeats the same
// three requests a hundred times to each dead address that it knows, so each is stored once.
type unsent struct {
	messages []wire.Message
	writes   []write
}

type write struct {
	after   uint32 // microseconds since the dial
	message uint32
}

func (u unsent) emptied() unsent { return unsent{u.messages[:0], u.writes[:0]} }

func (u *unsent) add(message wire.Message, after clock.Time) {
	const recent = 3
	i := max(0, len(u.messages)-recent)
	for i < len(u.messages) && u.messages[i] != message {
		i++
	}
	if i == len(u.messages) {
		u.messages = append(u.messages, message)
	}
	u.writes = append(u.writes, write{uint32(after), uint32(i)})
}
