package clock

import (
	"container/heap"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/internal/ring"
	"github.com/sentsim/sentsim/sim/random"
)

func TestTimersFireInOrderAtTheirLastSetting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := New(-Second)
		timers, want := make([]Timer, 40), map[int]Time{}
		var fired []Time
		for i := range timers {
			timers[i].Fire = func() {
				if at, ok := want[i]; !ok || at != c.Now() {
					t.Fatalf("timer %d fired at %d, want %v", i, c.Now(), want)
				}
				delete(want, i)
				fired = append(fired, c.Now())
			}
		}
		for range 200 {
			i, delay := rapid.IntRange(0, len(timers)-1).Draw(t, "timer"), Time(rapid.IntRange(0, 50).Draw(t, "delay"))
			switch rapid.IntRange(0, 5).Draw(t, "move") {
			case 0:
				c.Stop(&timers[i])
				delete(want, i)
			case 1:
				c.RunUntil(c.Now() + delay/10)
			default:
				c.After(&timers[i], delay)
				want[i] = c.Now() + delay
			}
		}
		c.RunUntil(Second)
		if len(want) > 0 || !slices.IsSorted(fired) {
			t.Fatalf("never fired: %v; fired at: %v", want, fired)
		}
	})
}

// Each actor is a pair of timers, and a sender of traffic, with a script of its own. Small delays make many ties.
func TestOtherEventsNeverChangeTheOrderOfTwo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seeds := rapid.SliceOfN(rapid.Uint64(), 3, 12).Draw(t, "actors")
		run := func(skip int) (order []int) {
			c := New(0)
			traffic := newFixedDelay(c, 2)
			for i, seed := range seeds {
				if i == skip {
					continue
				}
				r := random.Stream(seed)
				timers := []Timer{{Phase: Phase(r.Below(3))}, {}}
				var act func()
				act = func() {
					order = append(order, i)
					if choice := r.Below(8); choice < 7 {
						c.After(&timers[choice%2], Time(r.Below(4)))
						return
					}
					traffic.add(act)
				}
				timers[0].Fire, timers[1].Fire = act, act
				act()
			}
			c.RunUntil(300)
			return order
		}
		other := rapid.IntRange(0, len(seeds)-1).Draw(t, "other")
		if with := slices.DeleteFunc(run(-1), func(i int) bool { return i == other }); !slices.Equal(with, run(other)) {
			t.Fatalf("actor %d changes the order of the others", other)
		}
	})
}

func TestTheOrderOfOneInstant(t *testing.T) {
	c, order := New(0), ""
	timer := func(name string, phase Phase) {
		c.Set(&Timer{Fire: func() { order += name }, Phase: phase}, 10)
	}
	timer("f", Last)
	timer("e", Late)
	timer("c", Normal)
	timer("d", Normal)
	traffic := newFixedDelay(c, 3)
	c.RunUntil(7)
	traffic.add(func() { order += "a" })
	traffic.add(func() { order += "b" })
	if c.RunUntil(10); order != "abcdef" {
		t.Errorf("got %s", order)
	}
}

func TestTrafficTakesTurnsWithTimersAndStopsAtTheLimit(t *testing.T) {
	c := New(0)
	var order []string
	traffic := newFixedDelay(c, 10)
	c.Set(&Timer{Fire: func() { order = append(order, "timer") }}, 12)
	for _, name := range []string{"a", "b", "c"} {
		traffic.add(func() { order = append(order, name) })
		c.RunUntil(c.Now() + 3)
	}
	c.RunUntil(15)
	if want := []string{"a", "timer", "b"}; !slices.Equal(order, want) || c.Next() != 16 {
		t.Errorf("got %v and next %d, want %v and 16", order, c.Next(), want)
	}
}

func TestInterruptReturnsAtTheEvent(t *testing.T) {
	c := New(0)
	c.Set(&Timer{Fire: c.Interrupt}, 5)
	if c.RunUntil(100) || c.Now() != 5 || !c.RunUntil(100) || c.Now() != 100 {
		t.Errorf("stands at %d", c.Now())
	}
}

func TestWallClockSteps(t *testing.T) {
	wall := NewWall(0)
	wall.Step(-10 * Second)
	if got, want := wall.Millis(1500*Millisecond), Origin.Add(-8500*time.Millisecond).UnixMilli(); got != want {
		t.Errorf("reads %d, want %d", got, want)
	}
}

// The load: ten actors, each with a timer that sets off a ping, which sets off a pong.
const (
	actors = 10
	hop    = 200 * Microsecond
)

func period(r *random.Stream) Time { return 50*Millisecond + Time(r.Below(int64(50*Millisecond))) }

// pingPong returns a function that runs at least so many more events, and tells how many.
func pingPong() func(events int) int {
	c, r, count := New(0), random.Stream(1), 0
	traffic := newFixedDelay(c, hop)
	pong := func() { count++ }
	ping := func() {
		count++
		traffic.add(pong)
	}
	timers := make([]Timer, actors)
	for i := range timers {
		timers[i].Fire = func() {
			count++
			traffic.add(ping)
			c.After(&timers[i], period(&r))
		}
		c.After(&timers[i], period(&r))
	}
	return func(events int) int {
		for count = 0; count < events; {
			c.RunUntil(c.Now() + Second)
		}
		return count
	}
}

func TestEventsDoNotAllocate(t *testing.T) {
	run := pingPong()
	run(10_000)
	if allocations := testing.AllocsPerRun(10, func() { run(10_000) }); allocations != 0 {
		t.Errorf("%v allocations in 10,000 events", allocations)
	}
}

type heapEvent struct {
	at, order Time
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
	var now, order Time
	r := random.Stream(1)
	after := func(delay Time, fire func()) {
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
		for i, run := range []func(int) int{pingPong(), pingPongOnHeap()} {
			start := time.Now()
			events[i] += run(300_000)
			took[i] += time.Since(start)
		}
	}
	clock, plain := float64(took[0])/float64(events[0]), float64(took[1])/float64(events[1])
	b.ReportMetric(clock, "ns/clock-event")
	b.ReportMetric(plain, "ns/heap-event")
	b.ReportMetric(plain/clock, "x-heap")
}

// fixedDelay is Traffic whose events all wait equally long.
type fixedDelay struct {
	clock  *Clock
	delay  Time
	events ring.Ring[heapEvent]
}

func newFixedDelay(c *Clock, delay Time) *fixedDelay {
	traffic := &fixedDelay{clock: c, delay: delay}
	c.Traffic = traffic
	return traffic
}

func (f *fixedDelay) add(fire func()) {
	f.events.Push(heapEvent{at: f.clock.Now() + f.delay, fire: fire})
}

func (f *fixedDelay) Next() Time {
	if f.events.Len() == 0 {
		return Never
	}
	return f.events.At(0).at
}

func (f *fixedDelay) Deliver() {
	for f.clock.Advance(f.Next()) {
		f.events.Pop().fire()
	}
}
