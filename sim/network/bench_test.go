package network

import (
	"container/heap"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/wire"
)

// The load: ten actors, each with a timer that sets off a ping, which sets off a pong.
const (
	actors = 10
	hop    = 200 * clock.Microsecond
)

func period(r *random.Stream) clock.Time {
	return 50*clock.Millisecond + clock.Time(r.Below(int64(50*clock.Millisecond)))
}

// pingPong returns a function that runs at least so many more events, and tells how many.
func pingPong(route Route) func(events int) int {
	r, dice, count := connected(), random.Stream(1), 0
	r.routes = [2]Route{route, route}
	r.network.Reroute()
	r.client.conn.receiver = receiverFunc(func(wire.Message) { count++ })
	r.server.conn.receiver = receiverFunc(func(wire.Message) {
		count++
		r.server.conn.Send(wire.Pong)
	})
	timers := make([]clock.Timer, actors)
	for i := range timers {
		timers[i].Fire = func() {
			count++
			r.client.conn.Send(wire.Message{Kind: wire.Ping})
			r.After(&timers[i], period(&dice))
		}
		r.After(&timers[i], period(&dice))
	}
	return func(events int) int {
		for count = 0; count < events; {
			r.RunUntil(r.Now() + second)
		}
		return count
	}
}

func TestEventsDoNotAllocate(t *testing.T) {
	for _, route := range []Route{{Latency: hop}, {Latency: hop, Jitter: 50 * ms}, {Latency: hop, Loss: LossScale / 50}} {
		run := pingPong(route)
		run(100_000)
		if allocations := testing.AllocsPerRun(10, func() { run(10_000) }); allocations != 0 {
			t.Errorf("%+v: %v allocations in 10,000 events", route, allocations)
		}
	}
}

type heapEvent struct {
	at, order clock.Time
	fire      func()
}

type eventHeap []*heapEvent

func (h eventHeap) Len() int      { return len(h) }
func (h eventHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h eventHeap) Less(i, j int) bool {
	if h[i].at != h[j].at {
		return h[i].at < h[j].at
	}
	return h[i].order < h[j].order
}
func (h *eventHeap) Push(e any) { *h = append(*h, e.(*heapEvent)) }
func (h *eventHeap) Pop() any {
	e := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return e
}

// pingPongOnHeap is the same load on container/heap, with its closures made beforehand.
func pingPongOnHeap() func(events int) int {
	var queue eventHeap
	var now, order clock.Time
	r := random.Stream(1)
	after := func(delay clock.Time, fire func()) {
		order++
		heap.Push(&queue, &heapEvent{now + delay, order, fire})
	}
	ping := func() { after(hop, func() {}) }
	var tick func()
	tick = func() {
		after(hop, ping)
		after(period(&r), tick)
	}
	for range actors {
		after(period(&r), tick)
	}
	return func(events int) int {
		for range events {
			e := heap.Pop(&queue).(*heapEvent)
			now = e.at
			e.fire()
		}
		return events
	}
}

// BenchmarkAgainstHeap times both queues in turn, so that the ratio holds on a busy machine.
func BenchmarkAgainstHeap(b *testing.B) {
	var took [2]time.Duration
	var events [2]int
	for b.Loop() {
		for i, run := range []func(int) int{pingPong(Route{Latency: hop}), pingPongOnHeap()} {
			start := time.Now()
			events[i] += run(300_000)
			took[i] += time.Since(start)
		}
	}
	own, plain := float64(took[0])/float64(events[0]), float64(took[1])/float64(events[1])
	b.ReportMetric(own, "ns/clock-event")
	b.ReportMetric(plain, "ns/heap-event")
	b.ReportMetric(plain/own, "x-heap")
}
