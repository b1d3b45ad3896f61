package network

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/wire"
)

const (
	ms     = clock.Millisecond
	second = clock.Second
)

// rig is a client, node 0, that has just dialled a server, node 1.
type rig struct {
	*clock.Clock
	network        *Network
	routes         [2]Route // by sender
	client, server end
}

type end struct {
	clock *clock.Clock
	host  *Endpoint
	conn  *Conn
	got   []string
	at    []clock.Time
}

func (e *end) Receive(m wire.Message) {
	text := fmt.Sprint(m.N)
	switch m.Kind {
	case wire.Connected:
		text = "connected"
	case wire.Closed:
		text = wire.Ending(m.N).String()
		e.conn.Close()
	}
	e.got, e.at = append(e.got, text), append(e.at, e.clock.Now())
}

func (e *end) send(n int) { e.conn.Send(wire.Message{Kind: wire.Write, N: int64(n)}) }

// expect checks all that the end has received, and when the last of it came.
func (e *end) expect(t *testing.T, want string, from, to clock.Time) {
	t.Helper()
	if got := strings.Join(e.got, " "); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	if n := len(e.at); n > 0 && (e.at[n-1] < from || e.at[n-1] > to) {
		t.Errorf("the last came at %v, want %v to %v", e.at[n-1].Duration(), from.Duration(), to.Duration())
	}
}

func newRig(seed uint64, before func(*rig)) *rig {
	r := &rig{Clock: clock.New(0), routes: [2]Route{{Latency: ms}, {Latency: ms}}}
	r.network = New(r.Clock, func(from, _ int) Route { return r.routes[from] })
	r.network.Reset(random.New(seed, ""))
	for i, e := range []*end{&r.client, &r.server} {
		e.clock, e.host = r.Clock, r.network.Endpoint(fmt.Sprint(i))
		e.host.Node = i
		e.host.PowerOn()
	}
	r.server.host.Listen(onPort1(func(c *Conn) Receiver {
		r.server.conn = c
		return &r.server
	}))
	if before != nil {
		before(r)
	}
	r.client.conn = r.client.host.Dial("1", Dialling{Port: 1}, &r.client)
	return r
}

func connected() *rig {
	r := newRig(1, nil)
	r.RunUntil(second)
	r.client.got = nil
	r.client.at = nil
	return r
}

func (r *rig) cut(out, back bool) {
	r.routes[0].Cut, r.routes[1].Cut = out, back
	r.network.Reroute()
}

func TestConnectTakesARoundTripAndThenSendsWhatWaited(t *testing.T) {
	r := newRig(1, nil)
	r.client.send(7)
	r.RunUntil(second)
	r.client.expect(t, "connected", 2*ms, 2*ms)
	r.server.expect(t, "7", 3*ms, 3*ms)
}

func TestADeadProcessRefusesAndADeadHostIsSilent(t *testing.T) {
	r := newRig(1, func(r *rig) { r.server.host.Kill() })
	r.RunUntil(second)
	r.client.expect(t, "refused", 2*ms, 2*ms)

	r = newRig(1, func(r *rig) { r.server.host.PowerOff() })
	r.RunUntil(200 * second)
	r.client.expect(t, "timeout", 131*second, 140*second)
}

func TestSynIsRepeatedAsTheKernelDoes(t *testing.T) {
	for linear, want := range map[int]clock.Time{4: 11 * second, 0: 15 * second} {
		r := newRig(1, func(r *rig) { r.network.SynLinearTimeouts, r.routes[1].Cut = linear, true })
		r.RunUntil(8 * second)
		r.cut(false, false)
		r.RunUntil(60 * second)
		r.client.expect(t, "connected", want, want+want/16)
	}
}

func TestAHostThatComesUpAnswersTheSynThatWouldHaveCrossedAHealedCut(t *testing.T) {
	for _, back := range []clock.Time{ms / 2, 300 * ms, 8 * second, 50 * second, 65 * second} {
		cut := newRig(1, func(r *rig) { r.routes[1].Cut = true })
		down := newRig(1, func(r *rig) { r.server.host.up = false })
		for _, r := range []*rig{cut, down} {
			for _, n := range []int{1, 2, 1, 3, 4, 5, 1} {
				r.client.send(n)
			}
			r.RunUntil(back)
			r.cut(false, false)
			r.server.host.PowerOn()
			r.RunUntil(200 * second)
		}
		down.server.expect(t, "1 2 1 3 4 5 1", cut.server.at[6], cut.server.at[6])
	}
}

func TestAfterAHealDataWaitsForTheNextRetransmission(t *testing.T) {
	r := connected()
	r.cut(true, true)
	r.client.send(1)
	r.RunUntil(16 * second)
	r.cut(false, false)
	r.client.send(2)
	r.RunUntil(60 * second)
	r.server.expect(t, "1 2", 27*second, 29*second)
}

func TestASenderGivesUpAfterAQuarterOfAnHour(t *testing.T) {
	r := connected()
	r.server.host.PowerOff()
	r.client.send(1)
	r.RunUntil(2000 * second)
	r.client.expect(t, "timeout", 924*second, 1050*second)
}

func TestClosingDoesNotRecallData(t *testing.T) {
	for heal, want := range map[clock.Time]string{10 * second: "1 closed", 150 * second: ""} {
		r := connected()
		r.cut(true, true)
		r.client.send(1)
		r.client.conn.Close()
		r.RunUntil(heal)
		r.cut(false, false)
		r.RunUntil(400 * second)
		r.server.expect(t, want, 14*second, 15*second)
	}
}

func TestARebootedHostResets(t *testing.T) {
	r := connected()
	r.server.host.PowerOff()
	r.server.host.PowerOn()
	r.RunUntil(10 * second)
	r.client.expect(t, "", 0, 0)
	r.client.send(1)
	r.RunUntil(11 * second)
	r.client.expect(t, "reset", 10*second+2*ms, 10*second+2*ms)
}

func TestAStoppedProcessBuffersAndItsDeathResets(t *testing.T) {
	r := connected()
	r.server.host.Freeze()
	r.client.send(1)
	r.client.send(2)
	r.RunUntil(5 * second)
	r.server.host.Thaw()
	r.server.expect(t, "1 2", 5*second, 5*second)

	r.server.host.Freeze()
	r.client.send(3)
	r.RunUntil(6 * second)
	r.server.host.Kill()
	r.RunUntil(7 * second)
	r.client.expect(t, "reset", 6*second+ms, 6*second+ms)
}

func TestABacklogIsReadOneConnectionAtATime(t *testing.T) {
	r := connected()
	old := r.client.conn
	other := r.client.host.Dial("1", Dialling{Port: 1}, &r.client)
	r.RunUntil(2 * second)
	r.server.host.Freeze()
	unaccepted := r.client.host.Dial("1", Dialling{Port: 1}, &r.client)
	for i, c := range []*Conn{unaccepted, other, old, other, unaccepted, old} {
		c.Send(wire.Message{Kind: wire.Write, N: int64(i)})
		r.RunUntil(r.Now() + second)
	}
	r.server.host.Thaw()
	r.server.expect(t, "1 3 2 5 0 4", 8*second, 8*second)
}

func TestAPassTakesLateInputOnlyFromConnectionsNotYetRead(t *testing.T) {
	r := connected()
	first := r.client.conn
	second := r.client.host.Dial("1", Dialling{Port: 1}, &r.client)
	r.RunUntil(2 * clock.Second)
	host := r.server.host
	send := func(c *Conn, n int64) {
		c.Send(wire.Message{Kind: wire.Write, N: n})
		r.RunUntil(r.Now() + clock.Second)
	}
	host.Freeze()
	send(first, 1)
	send(second, 2)
	host.network.Tap = func(*Conn, wire.Message, clock.Time) { host.Freeze() }
	host.Thaw()
	host.network.Tap = nil
	send(first, 3)
	send(second, 4)
	host.Thaw()
	r.server.expect(t, "1 2 4", 4*clock.Second, 6*clock.Second)
}

func TestAPathWithJitterForgetsItsLosses(t *testing.T) {
	r := connected()
	r.routes[0].Jitter = ms
	r.cut(true, true)
	r.client.send(1)
	r.RunUntil(2 * second)
	r.cut(false, false)
	r.RunUntil(10 * second)
	r.client.send(2)
	r.RunUntil(11 * second)

	// With the window open again, all four leave before the first time-out.
	r.cut(false, true)
	for i := range 4 {
		r.client.send(3 + i)
		r.RunUntil(r.Now() + 10*ms)
	}
	r.server.expect(t, "1 2 3 4 5 6", 11*second, 11*second+40*ms)
}

func TestASuddenlySlowPathHoldsDataBackForOneRoundTrip(t *testing.T) {
	r := connected()
	r.routes = [2]Route{{Latency: 600 * ms}, {Latency: 600 * ms}}
	r.network.Reroute()
	for i, want := range []struct {
		got string
		at  clock.Time
	}{{"0 0", 2800 * ms}, {"0 0 1 1", 12_300 * ms}} {
		r.client.send(i)
		r.RunUntil(r.Now() + 700*ms)
		r.client.send(i)
		r.RunUntil(11 * second * clock.Time(i+1))
		r.server.expect(t, want.got, want.at, want.at+ms)
	}
}

func TestAOneWayCutStallsTheOtherWayToo(t *testing.T) {
	r := connected()
	r.cut(true, false)
	for i := range 3 {
		r.server.send(i)
		r.RunUntil(r.Now() + second)
	}
	r.client.expect(t, "0", second+ms, second+ms)
}

func TestKeepaliveFindsASilentPeer(t *testing.T) {
	r := connected()
	r.server.conn.SetKeepalive(Keepalive{Idle: 300 * second, Interval: 100 * second, Count: 3})
	r.client.host.PowerOff()
	r.RunUntil(2000 * second)
	r.server.expect(t, "timeout", 600*second, 601*second)
}

func TestMessagesArriveOnceAndInOrderWhateverThePathDoes(t *testing.T) {
	route := rapid.Custom(func(t *rapid.T) Route {
		return Route{
			Latency: rapid.SampledFrom([]clock.Time{0, ms, 80 * ms}).Draw(t, "latency"),
			Jitter:  rapid.SampledFrom([]clock.Time{0, 0, 30 * ms}).Draw(t, "jitter"),
			Loss:    rapid.SampledFrom([]uint64{0, 0, LossScale / 3}).Draw(t, "loss"),
			Cut:     rapid.IntRange(0, 4).Draw(t, "cut") == 4,
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(rapid.Uint64().Draw(t, "seed"), nil)
		r.RunUntil(second)
		want := [2][]string{nil, {"connected"}}
		for i := range 80 {
			switch move := rapid.IntRange(0, 6).Draw(t, "move"); {
			case move < 4:
				[]*end{&r.client, &r.server}[move%2].send(i)
				want[move%2] = append(want[move%2], fmt.Sprint(i))
			case move < 6:
				r.RunUntil(r.Now() + rapid.SampledFrom([]clock.Time{1, ms, 79 * ms, second}).Draw(t, "wait"))
			default:
				r.routes = [2]Route{route.Draw(t, "out"), route.Draw(t, "back")}
				r.network.Reroute()
			}
		}
		r.routes = [2]Route{{Latency: ms}, {Latency: ms}}
		r.network.Reroute()
		r.RunUntil(500 * second)
		if !slices.Equal(r.server.got, want[0]) || !slices.Equal(r.client.got, want[1]) || r.Next() != clock.Never {
			t.Fatalf("got %v and %v, want %v; next event at %d", r.server.got, r.client.got, want, r.Next())
		}
	})
}

func TestALossRightAfterAProbeGetsNoProbe(t *testing.T) {
	r := connected()
	r.routes[0].Loss = 1 // next to none, but not a reliable path
	for i, want := range []clock.Time{200 * ms, 400 * ms} {
		start := r.Now()
		r.cut(true, false)
		r.client.send(i)
		r.cut(false, false)
		r.RunUntil(start + second)
		r.server.got, r.server.at = r.server.got[i:], r.server.at[i:]
		r.server.expect(t, fmt.Sprint(i), start+want, start+want+30*ms)
	}
}

type onPort1 func(*Conn) Receiver

func (onPort1) Listens(dialled *Conn) bool     { return dialled.Port == 1 }
func (accept onPort1) Accept(c *Conn) Receiver { return accept(c) }
