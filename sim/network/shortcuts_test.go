package network

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/wire"
)

type receiverFunc func(wire.Message)

func (f receiverFunc) Receive(m wire.Message) { f(m) }

func TestPacketsArriveByTimeAndThenAsTheyWereSent(t *testing.T) {
	type sending struct {
		at     clock.Time
		number int64
	}
	rapid.Check(t, func(t *rapid.T) {
		c := clock.New(-ms)
		n := New(c, nil)
		var sent, got []sending
		to := &Conn{home: &Endpoint{}, receiver: receiverFunc(func(m wire.Message) { got = append(got, sending{c.Now(), m.N}) })}
		r := random.Stream(rapid.Uint64().Draw(t, "seed"))
		spans := rapid.SliceOfN(rapid.SampledFrom([]int64{1, 5, 100, 1e4, 1e7, 1e10}), 1, 3).Draw(t, "spans")
		draw := func() clock.Time { return clock.Time(r.Below(spans[r.Below(int64(len(spans)))])) }
		for number := range int64(500) {
			p := n.add(c.Now() + 1 + draw())
			p.to, p.message = to, wire.Message{Kind: wire.Write, N: number}
			sent = append(sent, sending{p.at, number})
			if r.Below(20) == 0 {
				c.RunUntil(c.Now() + draw())
			}
		}
		for c.Next() != clock.Never {
			before := len(got)
			if c.RunUntil(c.Next()); len(got) == before {
				t.Fatalf("nothing at %d", c.Now())
			}
		}
		slices.SortStableFunc(sent, func(a, b sending) int { return cmp.Compare(a.at, b.at) })
		if !slices.Equal(got, sent) {
			t.Fatalf("got %v, want %v", got, sent)
		}
	})
}

// Both ends reply, hang up and fail at random, also while a packet lands.
func TestALonePacketFaresAsInATransfer(t *testing.T) {
	play := func(seed uint64, thorough bool) (log []string) {
		r, dice := newRig(seed, func(r *rig) { r.network.Thorough = thorough }), random.Stream(seed)
		pick := func(among ...clock.Time) clock.Time { return among[dice.Below(int64(len(among)))] }
		r.RunUntil(second)
		ends := []*end{&r.client, &r.server}
		act := func(e *end) {
			switch move := dice.Below(1000); {
			case move < 550:
				for range pick(1, 1, 1, 1, 1, 1, 2, 4) {
					e.send(int(move))
				}
			case move == 550:
				e.conn.Close()
			case move == 551:
				e.conn.Abort()
			case move == 552:
				e.host.PowerOff()
			}
		}
		for i, e := range ends {
			e.conn.SetKeepalive(Keepalive{Idle: second, Interval: second, Count: 9})
			e.conn.receiver = receiverFunc(func(m wire.Message) {
				log = append(log, fmt.Sprint(i, r.Now(), m.Kind, m.N))
				if m.Kind == wire.Closed {
					e.conn.Close()
				} else if dice.Below(2) == 0 {
					act(ends[pick(0, 0, 0, 0, 1)^clock.Time(i)])
				}
			})
		}
		for step := range 200 {
			if step%25 == 0 {
				for i := range r.routes {
					r.routes[i] = Route{
						Latency: pick(ms, ms, ms, 120*ms, 300*ms), Jitter: pick(0, 2*ms),
						Loss: uint64(pick(0, LossScale/50, LossScale/5)), Cut: dice.Below(15) == 0,
					}
				}
				r.network.Reroute()
			}
			act(ends[dice.Below(2)])
			r.RunUntil(r.Now() + pick(0, ms/2, ms, 100*ms, second))
		}
		r.RunUntil(2000 * second)
		return log
	}
	for seed := range uint64(2000) {
		if quick, plain := play(seed, false), play(seed, true); !reflect.DeepEqual(quick, plain) {
			t.Fatalf("seed %d:\n%v with the shortcut,\n%v without", seed, quick, plain)
		}
	}
}
