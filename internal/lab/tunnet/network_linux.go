package tunnet

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Route decides the fate of one packet between two ports, named by their owners, as it is sent.
type Route func(from, to int, packet []byte) (delay time.Duration, arrives bool)

// Network carries packets between ports. It lasts as long as the process.
type Network struct {
	// Go's own timers round short waits up to a millisecond, which is five times a LAN's latency.
	timer int

	mu       sync.Mutex
	route    Route
	ports    map[netip.Addr]*Port
	inFlight []packet // by due time
	lateness Lateness
	silent   bool
}

type packet struct {
	due  time.Time
	to   netip.Addr
	data []byte
}

// Lateness is how long after their time packets were delivered.
type Lateness struct {
	Packets      int64
	Total, Worst time.Duration
}

// New starts an empty network.
func New(route Route) (*Network, error) {
	timer, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("make a timer: %w", err)
	}
	n := &Network{timer: timer, route: route, ports: map[netip.Addr]*Port{}}
	go readEach(os.NewFile(uintptr(timer), "timer"), func([]byte) { n.deliver() })
	return n, nil
}

// Attach makes a port with a fresh network stack.
func (n *Network) Attach(owner int, addr netip.Addr) (*Port, error) {
	p, err := openPort(owner, addr)
	if err != nil {
		return nil, err
	}
	n.Change(func() { n.ports[addr] = p })
	go readEach(p.tun, func(data []byte) { n.send(p, data) })
	return p, nil
}

// Detach silences a port for good.
func (n *Network) Detach(p *Port) {
	n.Change(func() { delete(n.ports, p.Addr) })
	// The kernel takes tens of milliseconds to remove a device, and meanwhile makes no new one.
	time.AfterFunc(time.Second/3, func() { _, _ = p.tun.Close(), p.namespace.Close() })
}

// Change runs f while no packet is being routed, so that f may change what the Route reads.
func (n *Network) Change(f func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f()
}

// ForgetLateness begins a new measurement.
func (n *Network) ForgetLateness() { n.Change(func() { n.lateness = Lateness{} }) }

// Silence drops every packet from now on, and tells how late the others were.
func (n *Network) Silence() (lateness Lateness) {
	n.Change(func() { n.silent, lateness = true, n.lateness })
	return lateness
}

func (n *Network) send(from *Port, data []byte) {
	const ipv4HeaderSize, destinationOffset = 20, 16
	if len(data) < ipv4HeaderSize || data[0]>>4 != 4 {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	to := n.ports[netip.AddrFrom4([4]byte(data[destinationOffset:]))]
	if n.silent || to == nil || n.ports[from.Addr] != from {
		return
	}
	delay, arrives := n.route(from.owner, to.owner, data)
	if !arrives {
		return
	}
	p := packet{due: time.Now().Add(delay), to: to.Addr, data: slices.Clone(data)}
	place := sort.Search(len(n.inFlight), func(i int) bool { return n.inFlight[i].due.After(p.due) })
	n.inFlight = slices.Insert(n.inFlight, place, p)
	if place == 0 {
		n.setTimer()
	}
}

func (n *Network) setTimer() {
	armTimer(n.timer, max(time.Until(n.inFlight[0].due), 1)) // 0 would stop it
}

func (n *Network) deliver() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for ; len(n.inFlight) > 0; n.inFlight = n.inFlight[1:] {
		p := n.inFlight[0]
		late := time.Since(p.due)
		if late < 0 {
			n.setTimer()
			return
		}
		n.lateness = Lateness{Packets: n.lateness.Packets + 1, Total: n.lateness.Total + late, Worst: max(n.lateness.Worst, late)}
		if to := n.ports[p.to]; to != nil && !n.silent {
			write(to.tun, p.data)
		}
	}
}
