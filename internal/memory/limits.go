package memory

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

type limits struct {
	tooLarge *TooLarge
	ceiling  uint64 // with a larger heap, the system is about to end the process
}

// findLimits takes GOMEMLIMIT or else three quarters of the machine.
func findLimits() limits {
	machine, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil { // an unknown size is no reason to refuse the work
		machine = math.MaxInt64
	}
	l := limits{&TooLarge{Limit: machine / 4 * 3, More: "use a machine with more"}, machine / 8 * 7}
	if given := debug.SetMemoryLimit(-1); given < math.MaxInt64 {
		l = limits{&TooLarge{Limit: uint64(given), More: "raise GOMEMLIMIT"}, max(l.ceiling, uint64(given))}
	}
	return l
}

// under lowers the limits to what the ulimits allow, given the bytes that Go has already mapped.
func (l limits) under(ulimits []ulimit, mapped uint64) limits {
	for _, u := range ulimits {
		// Go never gives addresses back, and a slice that grows leaves gaps that are too small for it.
		room := u.room + mapped
		if l.ceiling = min(l.ceiling, room/2); room/3 < l.tooLarge.Limit {
			l.tooLarge = &TooLarge{Limit: room / 3, More: "raise ulimit " + u.flag}
		}
	}
	return l
}

// ulimit is a limit of the process on its addresses.
type ulimit struct {
	flag string
	room uint64 // the bytes that it has not taken yet
}
